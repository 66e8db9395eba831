"""Find the program's container among rendered workloads."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from analyzer.deployment.files import Document
from analyzer.deployment.unknown import child, dig, listed
from analyzer.errors import CallpathError
from analyzer.manifest.model import Manifest

MAX_WORKLOADS = 30

_POD_SPECS = {
    "Pod": ("spec",),
    "CronJob": ("spec", "jobTemplate", "spec", "template", "spec"),
} | dict.fromkeys(
    ("Deployment", "DaemonSet", "StatefulSet", "ReplicaSet", "Job", "Rollout"), ("spec", "template", "spec")
)
_COMMON_NAMES = frozenset(("", "cmd", "main", "controller", "manager", "operator", "server", "app"))


def program_containers(manifest: Manifest, documents: Sequence[Document]) -> list[tuple[Document, Any]]:
    """Each workload that runs the program, with its container.

    One that bears the program's name wins. Failing that, only a file that was named outright is trusted, since
    another program's container would give every setting its default.
    """
    names = _program_names(manifest)
    workloads = [(document, containers) for document in documents if (containers := _containers(document))]
    ranked = [
        (
            document,
            max(containers, key=lambda each: (_settings_named(manifest, each)[0], _bears(names, *_own_names(each)))),
        )
        for document, containers in workloads
    ]
    by_container = [pair for pair in ranked if _bears(names, *_own_names(pair[1]))]
    by_workload = [pair for pair in ranked if _bears(names, *_workload_names(pair[0]))]
    named = [pair for pair in ranked if pair[0].named]
    by_settings = [pair for pair in named if _mostly_settings(manifest, pair[1])]
    alone = named if len(named) == 1 and not manifest.source.target else []
    return list(_with_overlays(by_container or by_workload or by_settings or alone, by_workload))


def _with_overlays(
    found: Sequence[tuple[Document, Any]], namesakes: Sequence[tuple[Document, Any]]
) -> Iterator[tuple[Document, Any]]:
    """Another workload of the same name may be a kustomize patch, so what the two make together counts too."""
    if max(len(found), len(namesakes)) > MAX_WORKLOADS:
        raise CallpathError(
            f"{found[0][0].at}: more than the limit of {MAX_WORKLOADS} workloads run this program",
            "name the files that apply",
        )
    for document, container in found:
        yield document, container
        for other, patch in namesakes:
            if other is not document and dig(other.value, "metadata", "name") == dig(
                document.value, "metadata", "name"
            ):
                yield other, container | patch | {"env": listed(container, "env") + listed(patch, "env")}


def _containers(document: Document) -> list[Any]:
    path = _POD_SPECS.get(str(child(document.value, "kind")))
    return [each for each in listed(document.value, *path, "containers") if isinstance(each, dict)] if path else []


def _program_names(manifest: Manifest) -> set[str]:
    source = manifest.source
    if source.target:
        return {source.target}
    return {path.rpartition("/")[2] for path in (source.main, source.repo or "")} - _COMMON_NAMES


def _own_names(container: object) -> Iterator[object]:
    yield child(container, "name")
    yield from listed(container, "command")[:1]
    yield child(container, "image")


def _workload_names(document: Document) -> Iterator[object]:
    metadata = child(document.value, "metadata")
    yield child(metadata, "name")
    yield from (dig(metadata, "labels", label) for label in ("app.kubernetes.io/name", "app", "k8s-app"))


def _bears(names: set[str], *texts: object) -> bool:
    """Whether a name ends a text or one of its path segments: `aws-NAME` is the program, and `NAME-exporter` is not."""
    segments = [segment for text in texts if isinstance(text, str) for segment in re.split("[/:@]", text)]
    return any(
        segment.removesuffix("-controller") == name or segment == name or segment.endswith(f"-{name}")
        for segment in segments
        for name in names
    )


def _settings_named(manifest: Manifest, container: object) -> tuple[int, int]:
    """How many of the container's flags and variables are settings, and how many it has."""
    words = [str(word) for key in ("command", "args") for word in listed(container, key)]
    given = {word.lstrip("-").partition("=")[0] for word in words if word.startswith("-")}
    given |= {str(child(entry, "name")) for entry in listed(container, "env")}
    known = {name for setting in manifest.settings.values() for name in (setting.flag, setting.env)}
    return len(given & known), len(given)


def _mostly_settings(manifest: Manifest, container: object) -> bool:
    known, given = _settings_named(manifest, container)
    return known > 0 and 2 * known >= given
