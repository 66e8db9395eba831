"""Each way in which the user's files and `--set` install the chart, as layers of values."""

from collections.abc import Mapping, Sequence

from analyzer.deployment.files import Document, settled
from analyzer.deployment.helm.values import Layer, parse_set
from analyzer.deployment.notice import Notice, nearest
from analyzer.deployment.releases import Release
from analyzer.deployment.unknown import Origin, Unknown
from analyzer.documents import Map, line_of
from analyzer.errors import CallpathError
from analyzer.manifest.chart import Chart

MAX_ALTERNATIVES = 200


def installations(
    chart: Chart,
    releases: Sequence[Release],
    loose: Mapping[str, list[Document]],
    sets: Sequence[str],
    notices: list[Notice],
) -> list[Release]:
    """`loose` holds the files that may be values and that no release refers to.

    Named files and `--set` apply on top of each release. Values that were only found in a directory stand alone.
    """
    files = {file: documents for file, documents in loose.items() if _are_values(chart, file, documents, notices)}
    named = [file for file, documents in files.items() if all(document.named for document in documents)]
    found = [file for file in files if file not in named]
    assignments = [
        Layer(value, Origin("--set"), path) for source in sets for path, value in parse_set(source, Origin("--set"))
    ]

    def over(base: Release | None, chosen: Sequence[str]) -> Release:
        order = [file for file in files if file in chosen]
        layers = [Layer(document.value, document.at) for file in order for document in files[file]]
        sources = [*([base.source] if base else []), *order, *(["--set"] if sets else [])]
        layers = [*(base.layers if base else []), *layers, *assignments]
        at = base.at if base else Origin(sources[-1])
        return Release(", ".join(sources), at, [_own(chart, layer) for layer in layers])

    choices = [[file] for file in found] + ([found] if found[1:] else [])
    if len(found) + len(releases) > MAX_ALTERNATIVES:
        message = f"found more than the limit of {MAX_ALTERNATIVES} releases and values files of the {chart.name} chart"
        raise CallpathError(message, "name those that apply")
    if found[1:]:
        message = f"{len(found)} values files were found, in no stated order, so each alone and all together count"
        notices.append(Notice("ambiguous-input", message, Origin(found[0]), "name them with -c, in Helm's order"))
    if not choices and not releases and (named or sets):
        choices = [[]]
    return [*(over(release, named) for release in releases), *(over(None, [*named, *each]) for each in choices)]


def _top_keys(chart: Chart) -> set[str]:
    return {read.partition(".")[0] for read in chart.reads}


def _own(chart: Chart, layer: Layer) -> Layer:
    """The layer with its placeholders unknown, and without the key that a parent chart puts around its values."""
    value, path = settled(layer.value, layer.at.file), layer.path
    if chart.name not in _top_keys(chart):
        if path and path[1:] and path[0] == chart.name:
            path = path[1:]
        elif path is None and isinstance(value, dict) and isinstance(value.get(chart.name), dict):
            value = value[chart.name]
    if path is None and not isinstance(value, dict | Unknown):
        raise CallpathError(f"{layer.at}: Helm values must be a map")
    return Layer(value, layer.at, path)


def _are_values(chart: Chart, file: str, documents: Sequence[Document], notices: list[Notice]) -> bool:
    known = _top_keys(chart)
    named = all(document.named for document in documents)
    layers = [Layer(each.value, each.at) for each in documents if named or isinstance(each.value, dict)]
    maps = [value for layer in layers if isinstance(value := _own(chart, layer).value, dict)]
    keys = {key for values in maps for key in values}
    if not named:
        # Keys such as `logLevel` and `resources` are in every chart, so a stranger's values could pass for these.
        is_ours = 2 * len(keys & known) > len(keys) and any(_sets_a_setting(chart, values) for values in maps)
        if not (is_ours or any(chart.name in layer.value and keys & known for layer in layers)):
            return False
    elif keys and "" not in known and not keys & known:
        close = next(filter(None, (nearest(key, known) for key in sorted(keys)[:20])), None)
        hint = f"did you mean the key {close}?" if close else "a Kubernetes object needs apiVersion and kind"
        raise CallpathError(f"{documents[0].at}: neither Kubernetes objects nor values of the {chart.name} chart", hint)
    if not documents:
        notices.append(
            Notice("ambiguous-input", "has no entries, and is read as values that change nothing", Origin(file))
        )
    for layer in layers:
        notices += _repeats(layer.value, file)
    return True


def _sets_a_setting(chart: Chart, values: Mapping[str, object]) -> bool:
    """Whether it gives a nested value that the chart's rules read, or names the chart."""
    nested = (
        isinstance(inner := values.get(key), dict) and (not default or not default.keys().isdisjoint(inner))
        for key, default in chart.defaults.items()
        if isinstance(default, dict)
    )
    return any(nested) or chart.name in str(values)


def _repeats(value: object, file: str) -> list[Notice]:
    if not isinstance(value, Map):
        return []
    notices = [
        Notice(
            "ignored-setting",
            f"{key} is given more than once, and Helm keeps only this last one",
            Origin(file, line_of(value, key)),
        )
        for key in value.repeated
    ]
    return notices + [notice for inner in value.values() for notice in _repeats(inner, file)]
