"""Actions by version, and what changed from each version to the next."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from analyzer.errors import CallpathError
from analyzer.evidence.explanation import program_name
from analyzer.manifest.compare import Comparison, compare
from analyzer.manifest.model import Gap, Manifest
from analyzer.pipeline.manifests import Outcome
from analyzer.pipeline.selection import is_stored


class Step(NamedTuple):
    """A version that differs from the one before it."""

    version: str
    comparison: Comparison
    old: Manifest
    new: Manifest
    """Both are cut down to the actions that differ, and those that imply them."""


class History(NamedTuple):
    program: str
    versions: list[str]
    """Those that have a manifest, oldest first."""
    actions: dict[str, list[str]]
    """The versions that need each action."""
    steps: list[Step]
    skipped: dict[str, CallpathError]
    gaps: dict[str, tuple[Gap, ...]]
    action: str | None = None
    """The one action that was asked about."""

    def only(self, action: str) -> "History":
        steps = [step._replace(comparison=_only(step.comparison, action)) for step in self.steps]
        steps = [step for step in steps if not step.comparison.is_same]
        return self._replace(actions={action: self.actions[action]}, steps=steps, action=action)


def minor_of(version: str) -> str:
    """`v1.2` of `v1.2.3`, whatever the tag's prefix."""
    match = re.search(r"v?\d+\.\d+", version)
    return match[0] if match else version


def in_order(versions: Sequence[str]) -> list[str]:
    """A directory that `manifest -o` wrote stands for its manifests. Files named for versions go in version order,
    which a shell's `*` does not give; anything else stays as it was given."""
    from analyzer.pipeline.publishing import INDEX
    from analyzer.source.versions import version_order

    names = []
    for version in versions:
        folder = Path(version)
        if os.path.isfile(folder / INDEX) and not os.path.exists(folder / "go.mod"):
            names += [str(path) for path in sorted(folder.iterdir()) if is_stored(str(path)) and path.name != INDEX]
        elif not (folder.name == INDEX and len(versions) > 1):
            names.append(version)
    orders = {name: version_order(Path(name).stem) for name in names}
    return sorted(names, key=orders.__getitem__) if all(is_stored(n) and orders[n][0] for n in names) else names


def history_of(outcomes: Iterable[Outcome]) -> History:
    history = History("", [], {}, [], {}, {})
    previous = None
    for given, manifest, error in outcomes:
        if manifest is None:
            history.skipped[given] = error or CallpathError("it has no manifest")
            continue
        ref = manifest.source.ref
        version = ref if ref and ref not in history.versions else given
        history.versions.append(version)
        for action in manifest.actions:
            history.actions.setdefault(action, []).append(version)
        if manifest.gaps:
            history.gaps[version] = manifest.gaps
        if previous and not (comparison := compare(previous, manifest)).is_same:
            history.steps.append(Step(version, comparison, _cut(previous, comparison), _cut(manifest, comparison)))
        previous = manifest
    if previous is None:
        raise next(iter(history.skipped.values()), CallpathError("there is no version to list"))
    return history._replace(program=program_name(previous), actions=dict(sorted(history.actions.items())))


def _cut(manifest: Manifest, comparison: Comparison) -> Manifest:
    differing = {*comparison.added, *comparison.removed, *(change.action for change in comparison.changed)}
    differing |= {
        each.action for name in differing & manifest.actions.keys() for each in manifest.actions[name].implied_by
    }
    actions = {name: action for name, action in manifest.actions.items() if name in differing}
    return replace(manifest, actions=actions, chart=None, published_policy=None)


def _only(comparison: Comparison, action: str) -> Comparison:
    added, removed = ((action,) if action in names else () for names in (comparison.added, comparison.removed))
    return Comparison(added, removed, tuple(each for each in comparison.changed if each.action == action), (), {})
