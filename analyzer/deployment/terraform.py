"""The Helm releases and Kubernetes manifests that Terraform source declares.

Not seen: what a module declares unless its source is in the given tree, and resources of other providers' types.
"""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from typing import Any, NamedTuple

from analyzer import partial
from analyzer.deployment.files import Document, File, embedded
from analyzer.deployment.helm.values import Layer, parse_path
from analyzer.deployment.releases import Release, assignment, installs
from analyzer.deployment.unknown import ANY_TEXT, OpenMap, Origin, Unknown, child, from_pattern
from analyzer.errors import CallpathError
from analyzer.manifest.location import Location
from analyzer.terraform.blocks import Instance
from analyzer.terraform.module import Module, load_module
from analyzer.terraform.values import Lazy

_MANIFEST_ARGUMENTS = {"kubectl_manifest": "yaml_body", "kubernetes_manifest": "manifest"}
_SETTERS = ("set", "set_list", "set_sensitive", "set_wo")


class Declared(NamedTuple):
    file: File
    releases: list[Release]
    manifests: list[Document]


def read_terraform(files: Sequence[File], chart_name: str | None, variables: Mapping[str, str]) -> Iterator[Declared]:
    """What each root module declares. A directory that another module calls is not a root."""
    by_directory = {file.path.parent.resolve(): file for file in files}
    walks = {
        path: list(load_module(file.path, variables, within=file.within).walk()) for path, file in by_directory.items()
    }
    called = {module.directory.resolve() for modules in walks.values() for module in modules[1:]}
    for path, file in by_directory.items():
        if path not in called:
            readers = [_Reader(module) for module in walks[path]]
            releases = [each for reader in readers if chart_name for each in reader.releases(chart_name)]
            yield Declared(file, releases, [each for reader in readers for each in reader.manifests(file.named)])


class _Reader:
    def __init__(self, module: Module) -> None:
        self._module = module

    def releases(self, chart_name: str) -> Iterator[Release]:
        for release in self._module.instances("helm_release"):
            chart, name = (self._converted(release.get(argument)) for argument in ("chart", "name"))
            if installs(chart_name, chart, name, release.address):
                at = _origin(release.at)
                yield Release(f"{release.address} at {at}", at, list(self._layers(release)))

    def manifests(self, named: bool) -> Iterator[Document]:
        for kind, argument in _MANIFEST_ARGUMENTS.items():
            for each in self._module.instances(kind):
                for value, at in self._documents(each.get(argument), each.place(argument)):
                    yield Document(value, at, named)

    def _layers(self, release: Instance) -> Iterator[Layer]:
        place = release.place("values")
        texts = release.get("values")
        for text in texts if isinstance(texts, list) else [texts]:
            yield from (Layer(value, at) for value, at in self._documents(text, place))
        for setter in _SETTERS:
            for entry, at, doubt in self._settings(release, setter):
                name, value = child(entry, "name"), self._converted(doubt) if doubt else child(entry, "value")
                if isinstance(value, list) and isinstance(name, str):
                    yield Layer(value, at, parse_path(name, at))
                else:
                    yield from assignment(name, value, at, as_string=child(entry, "type") in ("string", "literal"))
        if release.blocks("postrender") or release.get("postrender"):
            yield Layer(Unknown("a post-renderer may change it"), _origin(release.at))

    def _settings(self, release: Instance, setter: str) -> Iterator[tuple[Any, Origin, partial.Unknown | None]]:
        """Blocks in version 2 of the provider, and a list in version 3; each with the reason why it may not exist."""
        for block in release.blocks(setter):
            entry = {argument: block.get(argument) for argument in ("name", "value", "type")}
            yield self._converted(entry), _origin(block.at), block.only_if
        entries, rest = partial.entries(release.get(setter))
        for _, entry, only_if in [*entries, *([partial.Entry(None, rest)] if rest else [])]:
            yield self._converted(entry), _origin(getattr(entry, "at", None) or release.place(setter)), only_if

    def _documents(self, value: partial.Value, place: Location) -> list[tuple[Any, Origin]]:
        """YAML text or an object, as documents."""
        if isinstance(value, partial.Encoded):
            value = value.value
        at = _origin(value.at if isinstance(value, partial.Placed | partial.PlacedMap) else place)
        if not isinstance(value, str):
            return [] if value is None else [(self._converted(value), at)]
        if isinstance(value, partial.Placed) and value.lines:
            at = at._replace(line=value.lines[0])
        try:
            return [(self._converted(document), at) for document in embedded(value, at)]
        except CallpathError:
            if partial.is_known(value):
                raise
            return [(Unknown(f"the YAML at {at} cannot be read until Terraform runs"), at)]

    def _converted(self, value: partial.Value) -> Any:
        """The value, with Terraform's unknowns as this stage's."""
        if isinstance(value, partial.Blank):
            value = value.unknown
        if isinstance(value, Lazy):
            value = partial.Unknown(value.address)
        if isinstance(value, partial.Unknown):
            text = self._module.run.placeholders.of(value)
            return text if partial.is_known(text) else Unknown(f"comes from {value.name}")
        if isinstance(value, str):
            cause = self._module.run.placeholders.first(value)
            return from_pattern(partial.PLACEHOLDER.sub(ANY_TEXT, value), cause and self._converted(cause))
        if isinstance(value, list):
            return [self._converted(item) for item in value]
        if not isinstance(value, dict):
            return value
        entries = copy(value)
        entries.clear()
        entries.update((str(key), self._converted(item)) for key, item in value.items() if partial.is_known(key))
        return entries if len(entries) == len(value) else OpenMap(entries, Unknown("a key is not known"))


def _origin(location: Location) -> Origin:
    return Origin(location.file, location.line)
