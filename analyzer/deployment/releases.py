"""The values that a Flux HelmRelease, an Argo CD Application or a Crossplane Release gives to the program's chart."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from analyzer.deployment.files import Document, embedded, value_origin
from analyzer.deployment.helm.values import Layer, parse_path, parse_set
from analyzer.deployment.notice import Notice
from analyzer.deployment.objects import Stores, is_a, raw_data
from analyzer.deployment.unknown import Origin, Unknown, child, dig, listed, pattern_of, text_of


class Release(NamedTuple):
    source: str
    at: Origin
    layers: list[Layer]
    """Lowest precedence first."""


def installs(chart_name: str, chart: object, *names: object) -> bool:
    """Whether a release is of this chart: by the chart that it names or, if it names none, by its other names."""
    if isinstance(chart, str) and chart.strip("./") and "{" not in chart:
        last = PurePosixPath(chart).name
        return re.fullmatch(rf"{re.escape(chart_name)}(?:[-:@]v?[0-9].*|@sha256:.*)?", last) is not None
    texts = [pattern_of(name) for name in names if isinstance(name, str | Unknown)]
    return any(chart_name in text and not re.search(r"-crds?\b", text) for text in texts)


def assignment(name: object, value: object, at: Origin, *, as_string: bool = False) -> list[Layer]:
    """One name and value, given to Helm as by `--set`."""
    key, text = text_of(name), text_of(value)
    if isinstance(key, Unknown) or "{{" in key or "${" in key:
        return [Layer(Unknown("the name of a value is not known"), at)]
    if isinstance(text, Unknown) or "{{" in text or "${" in text:
        return [Layer(text, at, parse_path(key, at))]
    # These tools keep a comma that is not in a list.
    escaped = text if text.startswith("{") and text.endswith("}") else re.sub(r"(?<!\\),|\A\{", r"\\\g<0>", text)
    return [Layer(item, at, path) for path, item in parse_set(f"{key}={escaped}", at, as_string=as_string)]


class ReleaseReader:
    def __init__(
        self, chart_name: str, documents: Sequence[Document], plain: Mapping[str, list[Document]], notices: list[Notice]
    ) -> None:
        """`plain` holds the documents that are not Kubernetes objects, by file."""
        self.claimed: set[str] = set()
        """The files that a release or its ConfigMap or Secret turned out to refer to."""
        self._chart_name = chart_name
        self._documents = documents
        self._plain = plain
        self._stores = Stores(documents)
        self._notices = notices

    def releases(self) -> Iterator[Release]:
        """A later one of the same name may be a kustomize patch of the first, so it also counts on top of that."""
        first: dict[str, Release] = {}
        for name, release in self._each():
            yield release
            base = first.setdefault(name, release)
            if base.at != release.at:
                yield release._replace(layers=[*base.layers, *release.layers])

    def _each(self) -> Iterator[tuple[str, Release]]:
        for document in self._documents:
            name = dig(document.value, "metadata", "name")
            if is_a(document, "fluxcd.io", "HelmRelease"):
                found = self._flux(document, name)
            elif is_a(document, "argoproj.io", "Application", "ApplicationSet"):
                found = self._argo(document, name)
            elif is_a(document, "crossplane.io", "Release"):
                found = self._crossplane(document, name)
            else:
                continue
            yield from (
                (str(name), Release(f"{document.value['kind']} at {document.at}", document.at, each)) for each in found
            )

    def _flux(self, document: Document, name: object) -> Iterator[list[Layer]]:
        spec = child(document.value, "spec")
        chart = dig(spec, "chart", "spec", "chart")
        if not installs(self._chart_name, chart, dig(spec, "chartRef", "name") or name):
            return
        files = listed(spec, "chart", "spec", "valuesFiles")
        if not files and dig(spec, "chart", "spec", "sourceRef", "kind") in ("GitRepository", "Bucket"):
            files = [f"{chart}/values.yaml"]
        below = [layer for file in files for layer in self._file(file, document.at)]
        above: list[Layer] = []
        for reference in listed(spec, "valuesFrom"):
            at = document.inner(reference).at
            stored = self._stored(child(reference, "kind"), child(reference, "name"), child(reference, "valuesKey"), at)
            if target := child(reference, "targetPath"):
                above += assignment(
                    target, stored.value if isinstance(stored.value, str) else Unknown("comes from valuesFrom"), at
                )
            else:
                below += _embedded_layers(stored.value, stored.at)
        if re.search(r"\b(env|envFrom|args|command|data)\b", str(child(spec, "postRenderers"))):
            above.append(
                self._missing(
                    "its postRenderers may change settings", document.at, "give the rendered Deployment instead"
                )
            )
        yield [*below, *_inline(spec, "values", document), *above]

    def _argo(self, document: Document, name: object) -> Iterator[list[Layer]]:
        spec = dig(document.value, "spec", "template", "spec") or child(document.value, "spec")
        for source in listed(spec, "sources") or [child(spec, "source")]:
            helm, chart, path = (child(source, key) for key in ("helm", "chart", "path"))
            url = child(source, "repoURL")
            if not chart and isinstance(url, str) and url.startswith("oci://"):
                chart, path = url, None
            if not (chart or helm) or not installs(self._chart_name, chart or path, child(helm, "releaseName"), name):
                continue
            at = document.inner(source).at
            files = [*([] if chart else [f"{path}/values.yaml"]), *listed(helm, "valueFiles")]
            layers = [layer for file in files for layer in self._file(file, at)]
            layers += _inline(helm, "valuesObject" if child(helm, "valuesObject") else "values", document)
            for each in listed(helm, "parameters"):
                as_string = child(each, "forceString") is True
                layers += assignment(
                    child(each, "name"), child(each, "value"), document.inner(each).at, as_string=as_string
                )
            for each in listed(helm, "fileParameters"):
                layers += assignment(child(each, "name"), Unknown("comes from fileParameters"), document.inner(each).at)
            yield layers

    def _crossplane(self, document: Document, name: object) -> Iterator[list[Layer]]:
        spec = dig(document.value, "spec", "forProvider")
        chart = dig(spec, "chart", "name") or dig(spec, "chart", "url")
        if not installs(self._chart_name, chart, name, dig(spec, "chart", "repository")):
            return
        layers = []
        for source in listed(spec, "valuesFrom"):
            stored = self._key_reference(source, document.inner(source).at)
            layers += _embedded_layers(stored.value, stored.at)
        layers += _inline(spec, "values", document)
        for each in listed(spec, "set"):
            at = document.inner(each).at
            source = child(each, "valueFrom")
            layers += assignment(
                child(each, "name"), self._key_reference(source, at).value if source else child(each, "value"), at
            )
        if child(spec, "patchesFrom"):
            layers.append(
                self._missing(
                    "its patchesFrom may change settings", document.at, "give the rendered Deployment instead"
                )
            )
        yield layers

    def _key_reference(self, source: object, at: Origin) -> Layer:
        kind, key = ("Secret", "secretKeyRef") if child(source, "secretKeyRef") else ("ConfigMap", "configMapKeyRef")
        return self._stored(kind, dig(source, key, "name"), dig(source, key, "key"), at)

    def _stored(self, kind: object, name: object, key: object, at: Origin) -> Layer:
        """One entry of a ConfigMap or Secret."""
        entry = str(key or "values.yaml")
        store = self._stores.find(kind, name)
        if store and entry in (data := raw_data(store)):
            self.claimed.add(store.at.file)
            return Layer(data[entry], value_origin(data, entry, store.at))
        generated = self._generated(f"{'secret' if kind == 'Secret' else 'configMap'}Generator", name, entry)
        if len(generated) == 1:
            self.claimed.add(generated[0].at.file)
            return Layer(generated[0].value, generated[0].at)
        return self._missing(f"{entry} of {kind} {name} is not among the files given", at, "add it with -c")

    def _generated(self, generator: str, name: object, entry: str) -> list[Document]:
        """The file that a kustomization turns into that entry."""
        kustomizations = [*self._documents, *(document for documents in self._plain.values() for document in documents)]
        paths = {
            os.path.normpath(os.path.join(os.path.dirname(document.at.file), file.rpartition("=")[2]))
            for document in kustomizations
            for each in listed(document.value, generator)
            if child(each, "name") == name
            for file in map(str, listed(each, "files"))
            if PurePosixPath(file.partition("=")[0]).name == entry
        }
        return [document for file in self._plain if os.path.normpath(file) in paths for document in self._plain[file]]

    def _file(self, reference: object, at: Origin) -> list[Layer]:
        """The given file whose path ends most like the reference. Nothing else on disk is opened."""
        wanted = [part for part in str(reference).split("/") if part not in ("", ".", "..") and part[0] != "$"][::-1]
        scores = {}
        for file, documents in self._plain.items():
            score = len(list(takewhile(bool, map(str.__eq__, wanted, os.path.abspath(file).split(os.sep)[::-1]))))
            if score and (score == len(wanted) or all(document.named for document in documents)):
                scores[file] = score
        highest = max(scores.values(), default=0)
        best = [file for file, score in scores.items() if score == highest]
        if len(best) != 1:
            problem = "matches several of the files given" if best else "is not among the files given"
            return [self._missing(f"values file {reference} {problem}", at, "name it with -c")]
        self.claimed.add(best[0])
        return [Layer(document.value, document.at) for document in self._plain[best[0]]]

    def _missing(self, reason: str, at: Origin, hint: str) -> Layer:
        self._notices.append(Notice("unknown-value", f"{reason}, so what it could set counts as unknown", at, hint))
        return Layer(Unknown(reason), at)


def _inline(parent: object, key: str, document: Document) -> list[Layer]:
    return _embedded_layers(child(parent, key), value_origin(parent, key, document.at))


def _embedded_layers(value: Any, at: Origin) -> list[Layer]:
    return [Layer(each, at) for each in embedded(value, at)]
