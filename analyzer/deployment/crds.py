"""Read what a version's CustomResourceDefinitions say of every valid resource: defaults, and fields never empty."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from analyzer.deployment.unknown import child, dig
from analyzer.documents import decode_text, parse_documents
from analyzer.errors import CallpathError
from analyzer.manifest.gate import ANY_ELEMENT
from analyzer.source.workspace import Tree
from analyzer.targets.profile import Profile

FieldPath = tuple[str, ...]

# Descriptions are most of a CRD's bytes, and parsing dominates the cost.
_DESCRIPTION = re.compile(r"^( +)description: [^\n{][^\n]*+\n(?:(?:\1 [^\n]*+)?\n)*+", re.MULTILINE)
_NON_EMPTY_RULE = re.compile(r"""(?:self\.size\(\)|size\(self\))(?:!=0|>0|>=[1-9][0-9]*)|self!=(?:''|"")""")


class Crd(NamedTuple):
    api_version: str
    defaults: tuple[tuple[FieldPath, Any], ...]
    """Outer fields first. Each applies where its parent is present and the field is not."""
    always_set: frozenset[FieldPath]


def read_crds(tree: Tree, profile: Profile, kinds: Mapping[str, str]) -> dict[str, Crd]:
    """The CRD of each kind that has one. `kinds` gives the version that the program reads, such as `v1beta1`."""
    crds: dict[str, Crd] = {}
    files = _files(tree, profile)
    # Generators name a file after the plural, so the likely ones go first and the rest are rarely read.
    for file in sorted(files, key=lambda file: not any(kind.lower()[:-1] in file.lower() for kind in kinds)):
        wanted = kinds.keys() - crds.keys()
        if not wanted:
            break
        for document in _documents(tree, file, wanted):
            kind = dig(document, "spec", "names", "kind")
            if child(document, "kind") == "CustomResourceDefinition" and isinstance(kind, str) and kind in wanted:
                crds.update((kind, crd) for crd in _versions(document, kinds[kind]))
    return dict(sorted(crds.items()))


def preload_crds(tree: Tree, profile: Profile) -> None:
    """Parse now, for the versions that follow to share."""
    for file in _files(tree, profile):
        with suppress(CallpathError):
            _parsed(decode_text(tree.read(file), file))


def _files(tree: Tree, profile: Profile) -> list[str]:
    return [file for directory in profile.crds for file in tree.files(directory) if file.endswith((".yaml", ".yml"))]


@lru_cache(maxsize=16)
def _parsed(source: str) -> list[Any]:
    return parse_documents(_DESCRIPTION.sub(r"\1description: ''\n", source), "a CRD")


def _documents(tree: Tree, file: str, kinds: set[str]) -> list[Any]:
    try:
        source = decode_text(tree.read(file), file)
        if not re.search(rf"\n +kind: ['\"]?(?:{'|'.join(map(re.escape, kinds))})\b", source):
            return []
        return _parsed(source)
    except CallpathError:
        # With no CRD the kind has no apiVersion and nothing is taken to be always set.
        return []


def _versions(document: object, name: str) -> Iterator[Crd]:
    for version in _list(dig(document, "spec", "versions")):
        if child(version, "name") == name:
            schema = dig(version, "schema", "openAPIV3Schema")
            api_version = f"{dig(document, 'spec', 'group')}/{name}"
            yield Crd(api_version, tuple(_defaults(schema, ())), frozenset(_always_set(schema, ())))


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _properties(schema: object) -> dict[str, Any]:
    properties = child(schema, "properties")
    return properties if isinstance(properties, dict) else {}


def _defaults(schema: object, path: FieldPath) -> Iterator[tuple[FieldPath, Any]]:
    if child(schema, "default") is not None and path[-1:] != (ANY_ELEMENT,):
        yield path, _plain(child(schema, "default"))
    for name, inner in _properties(schema).items():
        yield from _defaults(inner, (*path, name))
    if elements := child(schema, "items") or child(schema, "additionalProperties"):
        yield from _defaults(elements, (*path, ANY_ELEMENT))


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    return list(map(_plain, value)) if isinstance(value, list) else value


def _always_set(schema: object, path: FieldPath) -> Iterator[FieldPath]:
    # Many CRDs do not require `spec`, but a resource without one is of no use, and a gate without an atom holds more.
    required = _list(child(schema, "required")) + ([] if path else ["spec"])
    for name, inner in _properties(schema).items():
        if (name in required or child(inner, "default") is not None) and not child(inner, "nullable"):
            if _never_empty(inner):
                yield (*path, name)
            yield from _always_set(inner, (*path, name))


def _never_empty(schema: object) -> bool:
    choices = _list(child(schema, "enum"))
    rules = [str(child(each, "rule")).replace(" ", "") for each in _list(child(schema, "x-kubernetes-validations"))]
    return bool(
        any(child(schema, least) for least in ("minItems", "minLength", "minProperties"))
        or (choices and all(choices))
        or any(_NON_EMPTY_RULE.fullmatch(rule) for rule in rules)
    )
