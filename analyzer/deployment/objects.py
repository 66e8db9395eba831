"""Kubernetes objects out of the lists and Crossplane resources that wrap them."""

import base64
from collections.abc import Iterator, Sequence
from typing import Any

from analyzer.compositions import field_steps, patch_sets, patches_of, stages
from analyzer.deployment.files import Document, settled
from analyzer.deployment.helm.values import MAX_INDEX, Path, assigned, index_total
from analyzer.deployment.unknown import ANY_TEXT, SOME_TEXT, Unknown, child, dig, listed
from analyzer.documents import MAX_DEPTH, Map, line_of
from analyzer.errors import CallpathError

_PATCHES_IN = (
    None,
    "FromCompositeFieldPath",
    "CombineFromComposite",
    "FromEnvironmentFieldPath",
    "CombineFromEnvironment",
)
MAX_PATCHES = 5_000
"""In one Composition or Object, with patch sets expanded."""


def group_of(api_version: object) -> str:
    return api_version.rpartition("/")[0] if isinstance(api_version, str) else ""


def is_a(document: Document, group_suffix: str, *kinds: str) -> bool:
    return child(document.value, "kind") in kinds and group_of(child(document.value, "apiVersion")).endswith(
        group_suffix
    )


def unwrapped(document: Document) -> Iterator[Document]:
    """The document, or what it wraps. A Composition is kept too, for the steps that cannot be followed."""
    value, kind = document.value, child(document.value, "kind")
    if isinstance(value, Map) and {"kind", "apiVersion"} & set(value.repeated):
        raise CallpathError(
            f"{document.at.file}:{line_of(value, 'kind')}: a second object starts inside the first",
            "put a line of --- between them",
        )
    if isinstance(value, list) and value and all(child(item, "kind") for item in value):
        inner = value
    elif isinstance(kind, str) and kind.endswith("List") and "items" in value:
        shared = {"apiVersion": child(value, "apiVersion"), "kind": kind.removesuffix("List")}
        inner = [
            shared | item if isinstance(item, dict) and "kind" not in item else item for item in listed(value, "items")
        ]
    elif is_a(document, "crossplane.io", "Object"):
        inner = [_manifest(document)]
    elif is_a(document, "crossplane.io", "Composition"):
        yield document
        inner = list(_composed(document))
    else:
        yield document
        return
    for item in inner:
        if isinstance(item, dict | Unknown):
            yield from unwrapped(document.inner(item))


def _manifest(document: Document) -> Any:
    manifest = dig(document.value, "spec", "forProvider", "manifest")
    for count, reference in enumerate(listed(document.value, "spec", "references")):
        _check_count(count, document)
        if source := child(reference, "patchesFrom"):
            path = child(reference, "toFieldPath") or child(source, "fieldPath")
            manifest = _patched(manifest, path, reference, document)
    return manifest


def _composed(document: Document) -> Iterator[Any]:
    """Each resource's base, with the patches that write to it."""
    count = 0
    for stage in stages(child(document.value, "spec")):
        sets = patch_sets(stage)
        for resource in listed(stage, "resources"):
            base = child(resource, "base")
            for patch in patches_of(resource, sets):
                _check_count(count := count + 1, document)
                if child(patch, "type") in _PATCHES_IN:
                    base = _patched(base, child(patch, "toFieldPath") or child(patch, "fromFieldPath"), patch, document)
            yield base


def _check_count(count: int, document: Document) -> None:
    if count > MAX_PATCHES:
        raise CallpathError(f"{document.at}: more than the limit of {MAX_PATCHES:,} patches")


def _patched(base: object, field_path: object, patch: object, document: Document) -> Any:
    """A patched field counts as set, though its value is not known."""
    path: Path = ()
    steps = field_steps(field_path) if isinstance(field_path, str) else []
    for bracketed, plain in steps[:MAX_DEPTH]:
        is_index = bracketed.isascii() and bracketed.isdigit()
        if bracketed == "*" or (is_index and (len(bracketed) > 9 or index_total((*path, int(bracketed))) > MAX_INDEX)):
            break
        path = (*path, int(bracketed) if is_index else plain or bracketed.strip("'\""))
    if not path:
        return base
    line = line_of(patch, "toFieldPath", 0)
    sure = len(path) == len(steps) and not isinstance(dig(base, *map(str, path)), bool)
    return assigned(
        base, path, Unknown(f"is patched at {document.at.file}:{line}", SOME_TEXT if sure else ANY_TEXT), line
    )


class Stores:
    """The ConfigMaps and Secrets among the user's files."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._data: dict[int, Any] = {}
        self._by_name: dict[tuple[str, str], list[Document]] = {}
        for document in documents:
            kind, name = child(document.value, "kind"), dig(document.value, "metadata", "name")
            if kind in ("ConfigMap", "Secret") and isinstance(name, str):
                self._by_name.setdefault((kind, name), []).append(document)

    def find(self, kind: object, name: object) -> Document | None:
        """The one of that name. Of several, any could be meant."""
        found = self._by_name.get((str(kind), str(name)), [])
        return found[0] if len(found) == 1 else None

    def data(self, kind: str, name: object) -> Any:
        document = self.find(kind, name)
        if document is None:
            return Unknown(f"its {kind} was not given")
        if id(document) not in self._data:
            self._data[id(document)] = settled(raw_data(document), document.at.file)
        return self._data[id(document)]


def raw_data(store: Document) -> dict[str, Any]:
    data, plain = (
        value if isinstance(value := child(store.value, key), dict) else {} for key in ("data", "stringData")
    )
    if child(store.value, "kind") != "Secret":
        return data
    return {key: _decoded(text) for key, text in data.items()} | plain


def _decoded(text: object) -> str | Unknown:
    try:
        return base64.b64decode(str(text), validate=True).decode()
    except ValueError:
        return Unknown("is encrypted, or not base64")
