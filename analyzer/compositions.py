"""The shape of a Crossplane Composition, for the readers of both configuration and policies."""

import re
from collections.abc import Iterator

from analyzer.partial import Value, mappings, section

_FIELD_STEP = re.compile(r"\[([^\[\]]*+)\]|([^.\[\]]++)")

Patch = dict[str, Value]


def stages(spec: Value) -> list[Value]:
    """What may list `resources`: the spec itself, then the input of each step of its pipeline."""
    steps = mappings(spec.get("pipeline")) if isinstance(spec, dict) else []
    return [spec, *(section(step, "input") for step in steps)]


def patch_sets(stage: Value) -> dict[str, list[Patch]]:
    declared = mappings(stage.get("patchSets")) if isinstance(stage, dict) else []
    return {str(each.get("name")): mappings(each.get("patches")) for each in declared}


def patches_of(resource: Value, sets: dict[str, list[Patch]]) -> Iterator[Patch]:
    """In order, with patch sets expanded. There may be very many, so callers count them."""
    for patch in mappings(resource.get("patches")) if isinstance(resource, dict) else []:
        yield from sets.get(str(patch["patchSetName"]), []) if "patchSetName" in patch else [patch]


def field_steps(path: str) -> list[tuple[str, str]]:
    """Each step of a field path such as `spec.tags[0]`: its text in brackets, or else its plain name."""
    return _FIELD_STEP.findall(path)
