"""Policies in Crossplane Compositions and managed resources.

A patch sets its field to the text that it would produce, in which each field of the composite is a named unknown.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from analyzer.compositions import field_steps, patch_sets, patches_of, stages
from analyzer.errors import CallpathError
from analyzer.iam.policy import Kind
from analyzer.iam.read.candidates import Candidate, Findings
from analyzer.iam.read.embedded import Context, find_policies
from analyzer.manifest.location import Location
from analyzer.partial import (
    REGION,
    Entry,
    Placeholders,
    Unknown,
    Value,
    is_known,
    mappings,
    place_of,
    placed_like,
    placed_map,
    section,
)

_VERB = re.compile(r"%(?:\[(\d{1,3})\])?([a-z%])")
_KINDS: dict[str, Kind] = {"Policy": "managed", "RolePolicy": "inline-role", "Role": "inline-role"}
MAX_PATCHED = 5_000_000
"""The characters of all the patches of one Composition, each counted as often as it is applied."""

_MOST_STEPS = 32
_LONGEST_TEXT = 2**16


class _Resource(NamedTuple):
    name: str
    manifest: dict[str, Value]
    at: Location


def is_resource(document: Value) -> bool:
    return isinstance(document, dict) and isinstance(document.get("apiVersion"), str) and "kind" in document


def read_resources(documents: list[Value], at: Location, findings: Findings) -> None:
    resources = [resource for document in documents for resource in _unpack(document, at, findings)]
    iam = [each for each in resources if str(each.manifest.get("apiVersion")).startswith("iam.")]
    index = _Index(iam)
    for resource in resources:
        is_iam = str(resource.manifest.get("apiVersion")).startswith("iam.")
        kind = str(resource.manifest.get("kind")) if is_iam else ""
        fields = section(section(resource.manifest, "spec"), "forProvider")
        holders = index.targets(fields, "Role", "role", "roleName") if kind.startswith("RolePolicy") else []
        if kind == "RolePolicyAttachment":
            policies = index.targets(fields, "Policy", "policyArn")
            findings.attach(holders, [Entry(0, policy) for policy in policies], resource.at)
            continue
        holder = next(iter(holders), resource.name)
        context = Context(
            resource.name,
            resource.at,
            _KINDS.get(kind, "unstated"),
            holder,
            (resource.name,) if is_iam else (),
            resource.name,
        )
        if kind in ("Policy", "RolePolicy") and (patched := findings.placeholders.sole(fields.get("policy"))):
            inline = holder if kind == "RolePolicy" else None
            findings.add(
                Candidate(
                    name=resource.name, at=resource.at, kind=_KINDS[kind], holder=inline, identities=context.identities
                ),
                patched,
            )
        find_policies({k: v for k, v in resource.manifest.items() if k != "metadata"}, context, findings)


class _Index:
    """Resources by kind and name, and by kind and label."""

    def __init__(self, resources: list[_Resource]) -> None:
        self.names: dict[tuple[str, ...], list[str]] = {}
        for resource in resources:
            kind, metadata = str(resource.manifest.get("kind")), section(resource.manifest, "metadata")
            external = section(metadata, "annotations").get("crossplane.io/external-name")
            labels = [(kind, key, str(value)) for key, value in section(metadata, "labels").items()]
            for key in {(kind,), (kind, str(metadata.get("name"))), (kind, str(external)), *labels}:
                self.names.setdefault(key, []).append(resource.name)

    def targets(self, fields: dict[str, Value], kind: str, *keys: str) -> list[Value]:
        """What a field, its `Ref` or its `Selector` points at: resources' names, or else the field's own text."""
        for key in keys:
            if written := fields.get(key) or section(fields, f"{key}Ref").get("name"):
                return list(self.names.get((kind, str(written)), [str(written)]))
            if f"{key}Selector" in fields:
                labels = section(section(fields, f"{key}Selector"), "matchLabels")
                chosen = [self.names.get((kind, label, str(value)), []) for label, value in labels.items()]
                first, *others = chosen or [self.names.get((kind,), [])]
                # Of several matches Crossplane takes any one.
                matches = sorted(set(first).intersection(*others))
                return [matches[0] if len(matches) == 1 else f"the {kind} that {key}Selector picks ({labels})"]
        return []


def _unpack(document: Value, at: Location, findings: Findings) -> Iterator[_Resource]:
    at, spec = place_of(document, at), section(document, "spec")
    if document.get("kind") != "Composition" and "compositeTypeRef" not in spec:
        if isinstance(document.get("items"), list):
            yield from (each for item in document["items"] if is_resource(item) for each in _unpack(item, at, findings))
        else:
            yield _Resource(str(section(document, "metadata").get("name") or document["kind"]), document, at)
        return
    applied = 0
    for inputs in stages(spec):
        sets = patch_sets(inputs)
        if inputs is not spec and "resources" not in inputs:
            sentences = findings.skipped if "Statement" in str(inputs) else findings.unread
            sentences.append(
                f"What the pipeline step at {place_of(inputs, at)} makes is not valid until its function renders it; "
                "give the output of `crossplane render`."
            )
        for number, resource in enumerate(mappings(inputs.get("resources"))):
            manifest = section(resource, "base")
            for patch in patches_of(resource, sets):
                applied += len(str(patch))
                if applied > MAX_PATCHED:
                    raise CallpathError(f"{at}: patches expand past the limit of {MAX_PATCHED:,} characters")
                manifest = _patched(manifest, patch, findings.placeholders, place_of(patch, at))
            yield _Resource(str(resource.get("name") or f"resources[{number}]"), manifest, place_of(resource, at))


def _patched(manifest: Value, patch: dict[str, Value], placeholders: Placeholders, at: Location) -> Value:
    def field(source: dict[str, Value]) -> str:
        path = str(source.get("fromFieldPath"))
        return placeholders.of(Unknown(REGION if path.endswith(".region") else path, place_of(source, at)))

    kind = str(patch.get("type", "FromCompositeFieldPath"))
    if kind.startswith(("To", "CombineTo")):
        return manifest
    if not kind.startswith(("From", "CombineFrom")):
        raise CallpathError(f'{at}: Crossplane has no patch of type "{kind}" here')
    if combine := section(patch, "combine"):
        value = _printf(section(combine, "string").get("fmt"), list(map(field, mappings(combine.get("variables")))), at)
    else:
        value = field(patch)
    for transform in mappings(patch.get("transforms")):
        value = value and _transformed(value, transform, at)
    value = value or placeholders.of(Unknown(f"the patch at {at}", at))
    path = field_steps(str(patch.get("toFieldPath") or patch.get("fromFieldPath")))
    return (
        _with(manifest, [bracketed or plain for bracketed, plain in path[:_MOST_STEPS]], value, at)
        if path
        else manifest
    )


def _transformed(value: str, transform: dict[str, Value], at: Location) -> str | None:
    string = section(transform, "string")
    if string.get("type", "Format") == "Format" and "fmt" in string:
        return _printf(string["fmt"], [value], at)
    if isinstance(mapped := section(transform, "map").get(value), str) and is_known(value):
        return mapped
    return value if section(transform, "convert").get("toType") == "string" else None


def _printf(form: Value, arguments: list[str], at: Location) -> str | None:
    if not isinstance(form, str) or form.count("%") * max(map(len, arguments), default=0) > _LONGEST_TEXT:
        return None
    position = 0

    def fill(verb: re.Match[str]) -> str:
        nonlocal position
        if verb[2] == "%":
            return "%"
        position = int(verb[1]) if verb[1] else position + 1
        argument = arguments[position - 1] if 0 < position <= len(arguments) else f"%!{verb[2]}(MISSING)"
        return f'"{argument}"' if verb[2] == "q" else argument

    return placed_like(_VERB.sub(fill, form), form, at)


def _with(container: Value, path: list[str], value: Value, at: Location) -> Value:
    if not path:
        return value
    key, *rest = path
    if re.fullmatch("[0-9]{1,3}", key) and not isinstance(container, dict):
        items = list(container) if isinstance(container, list) else []
        items += [None] * (int(key) + 1 - len(items))
        items[int(key)] = _with(items[int(key)], rest, value, at)
        return items
    fields = container if isinstance(container, dict) else {}
    return placed_map({**fields, key: _with(fields.get(key), rest, value, at)}, place_of(container, at))
