"""Build a Deployment from a user's files and options.

Each release, rendered workload or set of values is one process. What any of them needs is needed, so giving more
can only add permissions.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from analyzer.deployment.container import Given, Inputs, inputs_of
from analyzer.deployment.files import TERRAFORM_SUFFIXES, Document, File, files_in, settled
from analyzer.deployment.helm.render import render
from analyzer.deployment.helm.values import coalesced
from analyzer.deployment.ignored import ignored_values, ignored_variables
from analyzer.deployment.installs import installations
from analyzer.deployment.model import NOT_GIVEN, Deployment, Process
from analyzer.deployment.notice import Notice
from analyzer.deployment.objects import Stores, raw_data, unwrapped
from analyzer.deployment.releases import Release, ReleaseReader
from analyzer.deployment.resources import patch_targets, read_resources
from analyzer.deployment.settings import Flags, flags_from_options, resolve
from analyzer.deployment.unknown import Origin, Unknown, child, dig
from analyzer.deployment.workloads import program_containers
from analyzer.documents import line_of, parse_documents, read_text
from analyzer.errors import CallpathError
from analyzer.manifest.chart import Chart
from analyzer.manifest.model import Manifest


def load_deployment(
    manifest: Manifest,
    paths: Sequence[str | Path] = (),
    sets: Sequence[str] = (),
    flags: Sequence[str] = (),
    *,
    defaults: bool = False,
    variables: Mapping[str, str] | None = None,
    strict: bool = True,
) -> Deployment:
    """`paths`, `sets`, `flags` and `defaults` are the CONFIG options; `variables` are Terraform's.

    Unless `strict`, a flag that this version lacks is only a warning.
    """
    notices: list[Notice] = []
    overrides = flags_from_options(flags, manifest, strict, notices)
    groups = [(path, files_in(Path(path), notices)) for path in paths]
    loader = _Loader(manifest, overrides, notices)
    loader.read([file for _, files in groups for file in files], variables or {})
    processes = loader.processes(sets, assume_defaults=defaults or bool(flags))
    resources = read_resources(manifest, loader.documents, notices)
    used = loader.used | {resource.at.file for resource in resources}
    for path, files in groups:
        if not any(str(file.path) in used for file in files):
            message = "holds no values, workload or custom resource of this program"
            notices.append(Notice("ambiguous-input", message, Origin(str(path))))
    return Deployment(manifest, tuple(processes), tuple(resources), tuple(dict.fromkeys(notices)))


class _Loader:
    def __init__(self, manifest: Manifest, overrides: Flags, notices: list[Notice]) -> None:
        self.used: set[str] = set()
        """The files that have given settings."""
        self._manifest = manifest
        self._overrides = overrides
        self._notices = notices
        self._objects: list[Document] = []
        self._plain: dict[str, list[Document]] = {}
        self._releases: list[Release] = []
        self._stores = Stores([])

    @property
    def documents(self) -> list[Document]:
        return [*self._objects, *(document for documents in self._plain.values() for document in documents)]

    def read(self, files: Sequence[File], variables: Mapping[str, str]) -> None:
        named = {file.path.absolute() for file in files if file.named}
        # A file that is given twice counts where it comes last, as with Helm's -f.
        unique = {
            file.path.absolute(): file for file in reversed(files) if file.named or file.path.absolute() not in named
        }
        for file in reversed(unique.values()):
            if file.path.suffix.lower() not in TERRAFORM_SUFFIXES:
                self._sort(file)
        if sources := [file for file in files if file.path.suffix.lower() in TERRAFORM_SUFFIXES]:
            self._read_terraform(sources, variables)
        self._stores = Stores(self._objects)

    def _read_terraform(self, files: Sequence[File], variables: Mapping[str, str]) -> None:
        from analyzer.deployment.terraform import read_terraform

        chart = self._manifest.chart
        for file, releases, documents in read_terraform(files, chart.name if chart else None, variables):
            self._releases += releases
            self._objects += [inner for document in documents for inner in unwrapped(document)]
            if releases or documents:
                self.used.add(str(file.path))

    def _sort(self, file: File) -> None:
        name = str(file.path)
        text = read_text(file.path)
        if not file.named and "templates" in file.path.parts and "{{" in text and not self._is_mentioned(text):
            return
        values = parse_documents(text, name)
        # Comments alone are values that change nothing. A blank file may be a failed export, and says nothing.
        if file.named and text.strip() and not values:
            self._plain[name] = []
        for value in values:
            for document in unwrapped(Document(value, Origin(name, line_of(value)), file.named)):
                if _is_object(document):
                    self._objects.append(document)
                else:
                    self._plain.setdefault(name, []).append(document)

    def _is_mentioned(self, text: str) -> bool:
        """Whether another chart's template, which is not YAML until it is rendered, could matter here."""
        return any(name in text for name in (self._manifest.source.target or "", *self._manifest.kinds))

    def processes(self, sets: Sequence[str], assume_defaults: bool) -> list[Process]:
        chart = self._manifest.chart
        if not chart:
            self._refuse_values(sets)
        installed = [self._installed(chart, release) for release in self._installations(chart, sets)] if chart else []
        config_maps = self._settings_config_maps()
        rendered = list(self._rendered(config_maps, assume_defaults))
        if installed and rendered:
            message = "both Helm values and a rendered workload were given, so what either needs counts"
            self._notices.append(Notice("ambiguous-input", message, Origin(rendered[0].source), "--flag changes both"))
        if not rendered:
            unseen = () if assume_defaults or installed else (Given(NOT_GIVEN, Origin("")),)
            rendered = [
                self._process(f"ConfigMap at {each.at}", Inputs(unseen, data=each.value)) for each in config_maps
            ]
        processes = [*installed, *rendered]
        if not processes and assume_defaults:
            processes = [self._process("--flag" if self._overrides else "defaults", Inputs())]
        return processes and [*processes, *self._patched()]

    def _refuse_values(self, sets: Sequence[str]) -> None:
        named = [each.at for documents in self._plain.values() for each in documents if each.named]
        if named or sets:
            what = f"{named[0]}: not a Kubernetes object" if named else "--set gives a Helm value"
            raise CallpathError(
                f"{what}, and no Helm chart is known for this version",
                "use --flag, or give the output of helm template",
            )

    def _installations(self, chart: Chart, sets: Sequence[str]) -> list[Release]:
        reader = ReleaseReader(chart.name, self._objects, self._plain, self._notices)
        releases = [*reader.releases(), *self._releases]
        loose = {file: documents for file, documents in self._plain.items() if file not in reader.claimed}
        found = installations(chart, releases, loose, sets, self._notices)
        self.used |= reader.claimed | {file for file, documents in loose.items() if not documents}
        self.used |= {at.file for each in found for at in (each.at, *(layer.at for layer in each.layers))}
        return found

    def _installed(self, chart: Chart, release: Release) -> Process:
        for layer in release.layers:
            self._notices += ignored_values(self._manifest, chart, layer)
        container, data = render(chart, coalesced(chart.defaults, release.layers))
        inputs = self._inputs(container, data, release.at._replace(line=None))
        origins = {".".join(path): at for layer in release.layers for path, at in layer.leaves()}
        return self._process(release.source, inputs, origins)

    def _rendered(self, config_maps: Sequence[Document], assume_defaults: bool) -> Iterator[Process]:
        absent = None if assume_defaults else Unknown("its ConfigMap was not given")
        for document, container in program_containers(self._manifest, self._objects):
            self.used.add(document.at.file)
            for data in [each.value for each in config_maps] or [absent]:
                inputs = self._inputs(settled(container, document.at.file), data, document.at)
                yield self._process(f"{document.value['kind']} at {document.at}", inputs)

    def _inputs(self, container: object, data: object, at: Origin) -> Inputs:
        inputs = inputs_of(container, data, self._data_of, at)
        self._notices += ignored_variables(self._manifest, inputs.env, str(container))
        return inputs

    def _data_of(self, kind: str, name: object) -> object:
        if store := self._stores.find(kind, name):
            self.used.add(store.at.file)
        return self._stores.data(kind, name)

    def _settings_config_maps(self) -> list[Document]:
        keys = {setting.config_map_key for setting in self._manifest.settings.values()} - {None}
        name = self._manifest.chart.config_map if self._manifest.chart else None
        found = [
            document._replace(value=settled(raw_data(document), document.at.file))
            for document in self._objects
            if child(document.value, "kind") == "ConfigMap"
            and (dig(document.value, "metadata", "name") == name if name else not keys.isdisjoint(raw_data(document)))
        ]
        self.used |= {document.at.file for document in found}
        return found

    def _patched(self) -> Iterator[Process]:
        """A process of unknown settings for each inline kustomize patch that may reach the program."""
        program = self._manifest.source.target
        for document in self.documents:
            for target in patch_targets(document):
                text = str(target)
                is_aimed = any(kind in text for kind in ("HelmRelease", "Deployment", "Application"))
                if is_aimed and (not program or program in text or "name" not in text):
                    reason = "a kustomize patch may change it"
                    message = "a kustomize patch may change settings, so they count as unknown"
                    self._notices.append(Notice("unknown-value", message, document.at, "render it first"))
                    yield Process(f"patch at {document.at}", dict.fromkeys(self._manifest.settings, Unknown(reason)))
                    break

    def _process(self, source: str, inputs: Inputs, origins: Mapping[str, Origin] | None = None) -> Process:
        return Process(source, resolve(self._manifest, inputs, self._overrides, origins or {}, self._notices))


def _is_object(document: Document) -> bool:
    """Whether it is a Kubernetes object. One that nearly is would be lost in silence, so it is an error."""
    if isinstance(child(document.value, "kind"), Unknown):
        return True
    if not isinstance(document.value, dict):
        return False
    keys = {key.lower(): key for key in document.value}
    for proper in ("kind", "apiVersion"):
        written = keys.get(proper.lower(), proper)
        if written != proper and "metadata" in keys:
            raise CallpathError(
                f"{document.at.file}:{line_of(document.value, written)}: {written} must be spelt {proper}"
            )
    kind = child(document.value, "kind")
    if not isinstance(kind, str) and {"apiversion", "spec"} <= keys.keys():
        raise CallpathError(f"{document.at}: this object has no kind")
    return isinstance(kind, str) and not keys.keys().isdisjoint(("apiversion", "metadata", "spec"))
