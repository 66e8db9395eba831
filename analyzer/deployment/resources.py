"""The custom resources among a user's documents, as the API server would hand them to the program."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from unicodedata import normalize

from analyzer.deployment.files import Document, settled
from analyzer.deployment.helm.values import assigned, merged
from analyzer.deployment.model import Resource
from analyzer.deployment.notice import Notice, nearest
from analyzer.deployment.objects import group_of, is_a
from analyzer.deployment.unknown import OpenMap, Origin, Unknown, child, dig, listed
from analyzer.documents import line_of
from analyzer.errors import CallpathError
from analyzer.manifest.gate import ANY_ELEMENT
from analyzer.manifest.model import Manifest


def read_resources(manifest: Manifest, documents: Sequence[Document], notices: list[Notice]) -> list[Resource]:
    """Those of the kinds that the program reads, and of other kinds in the same API groups."""
    groups = {group_of(kind.api_version) for kind in manifest.kinds.values()} - {""}
    tested = _tested_paths(manifest)
    resources = []
    for document in documents:
        kind, version = child(document.value, "kind"), child(document.value, "apiVersion")
        if isinstance(kind, str) and kind in manifest.kinds:
            expected = manifest.kinds[kind].api_version
            if not expected or not _of_another_project(version, expected):
                resources.append(_resource(manifest, document, tested.get(kind, []), notices))
        elif group_of(version) in groups:
            if close := nearest(str(kind), manifest.kinds, cutoff=0.85):
                raise CallpathError(f"{document.at}: there is no kind {kind} in {version}", f"did you mean {close}?")
            resources.append(
                Resource(str(kind), _name(document), settled(document.value, document.at.file), document.at)
            )
    return [*resources, *_overlays(resources), *_unseen(manifest, documents, notices)]


def _of_another_project(version: object, expected: str) -> bool:
    """Names such as NodePool are common. A group that is only misspelt, or a placeholder, is not another's."""
    group = group_of(version)
    return "." in group and not nearest(group, [group_of(expected)]) and "{" not in group


def _name(document: Document) -> str:
    name = dig(document.value, "metadata", "name")
    return name if isinstance(name, str) else ""


def _resource(manifest: Manifest, document: Document, tested: list[tuple[str, ...]], notices: list[Notice]) -> Resource:
    name, version = document.value["kind"], child(document.value, "apiVersion")
    kind = manifest.kinds[name]
    body = settled(document.value, document.at.file)
    if kind.api_version and version != kind.api_version:
        message = f"this {name} is {version or 'without an apiVersion'} and the code reads {kind.api_version}"
        notices.append(
            Notice("other-version", f"{message}, so gates on it stay open", document.at, "conversion can add fields")
        )
        return Resource(name, _name(document), Unknown(f"is given as {version}"), document.at)
    for path in tested:
        body = _with_misspellings_unknown(body, path, document.at, notices)
    for path, default in kind.defaults:
        body = _with_default(body, path, default)
    return Resource(name, _name(document), body, document.at)


def _tested_paths(manifest: Manifest) -> dict[str, list[tuple[str, ...]]]:
    gates = [use.gate for action in manifest.actions.values() for use in action.uses]
    gates += [each.gate for action in manifest.actions.values() for each in action.implied_by]
    gates += [assumption.only_if for assumption in manifest.assumptions]
    paths: dict[str, list[tuple[str, ...]]] = {}
    for subject in dict.fromkeys(atom.subject for gate in gates for term in gate.any_of for atom in term):
        paths.setdefault(subject.kind, []).append(subject.path)
    return paths


def _with_default(value: Any, path: Sequence[str], default: object) -> Any:
    if not path:
        return default if value is None else value
    if path[0] == ANY_ELEMENT:
        return _each(value, lambda item: _with_default(item, path[1:], default))
    if not isinstance(value, dict) or (child(value, path[0]) is None and path[1:]):
        return value
    return assigned(value, (path[0],), _with_default(child(value, path[0]), path[1:], default))


def _with_misspellings_unknown(value: Any, path: Sequence[str], at: Origin, notices: list[Notice]) -> Any:
    """Kubernetes drops or refuses a key in the wrong case, but whoever wrote it meant to set the field."""
    if not path:
        return value
    key = path[0]
    if key == ANY_ELEMENT:
        return _each(value, lambda item: _with_misspellings_unknown(item, path[1:], at, notices))
    if not isinstance(value, dict):
        return value
    if key in value:
        return (
            assigned(value, (key,), _with_misspellings_unknown(value[key], path[1:], at, notices))
            if path[1:]
            else value
        )
    written = next((other for other in value if _folded(other) == _folded(key)), None)
    if written is None:
        return value
    where = Origin(at.file, line_of(value, written, 0) or at.line)
    notices.append(
        Notice("unknown-value", f"there is no field {written}, so {key} counts as unknown", where, f"write {key}")
    )
    return assigned(value, (key,), Unknown(f"is spelt {written}"))


def _folded(key: str) -> str:
    return re.sub(r"[\s_-]", "", normalize("NFKC", key)).lower()


def _each(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, list):
        return [change(item) for item in value]
    if not isinstance(value, dict):
        return value
    changed = {key: change(item) for key, item in value.items()}
    return OpenMap(changed, value.rest) if isinstance(value, OpenMap) else changed


def _overlays(resources: Sequence[Resource]) -> Iterator[Resource]:
    """Two documents of one name may be a base and its kustomize patch, so what they make together counts too."""
    first: dict[tuple[str, str], Resource] = {}
    for resource in resources:
        base = first.setdefault((resource.kind, resource.name), resource)
        if base is not resource and resource.name:
            body = merged(base.body, resource.body)
            if body not in (base.body, resource.body):
                yield Resource(resource.kind, resource.name, body, resource.at)


def _unseen(manifest: Manifest, documents: Sequence[Document], notices: list[Notice]) -> Iterator[Resource]:
    """Resources that something which is not followed may make or change."""
    for document in documents:
        if is_a(document, "crossplane.io", "Composition"):
            inputs = (child(step, "input") for step in listed(document.value, "spec", "pipeline"))
            text, cause = (
                str([each for each in inputs if not listed(each, "resources")]),
                "a function of this Composition",
            )
        elif isinstance(child(document.value, "kind"), Unknown):
            supplied = [name for name, kind in manifest.kinds.items() if not kind.created_by_program]
            text, cause = str(supplied), "a manifest that cannot be evaluated"
        else:
            text, cause = str(patch_targets(document)), "a kustomize patch"
        for kind in manifest.kinds:
            if kind in text:
                notices.append(
                    Notice(
                        "unknown-value",
                        f"{cause} may write {kind}, so gates on that kind stay open",
                        document.at,
                        "render it first",
                    )
                )
                yield Resource(kind, "", Unknown(f"may be written by {cause}"), document.at)


def patch_targets(document: Document) -> list[Any]:
    """What each patch of a kustomization says of its target: the selector, or else the patch's own text."""
    if child(document.value, "kind") not in ("Kustomization", "Component", None):
        return []
    holders = (document.value, child(document.value, "spec"))
    patches = [each for holder in holders for key in ("patches", "patchesJson6902") for each in listed(holder, key)]
    return [child(patch, "target") or child(patch, "patch") for patch in patches]
