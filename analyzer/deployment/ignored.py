"""Warnings for values and variables that this version does not read."""

import re
from collections.abc import Iterator, Mapping

from analyzer.deployment.container import Given
from analyzer.deployment.helm.values import Layer
from analyzer.deployment.notice import Notice, nearest
from analyzer.deployment.unknown import Unknown, without_placeholders
from analyzer.manifest.chart import Chart
from analyzer.manifest.model import Manifest

MAX_HINTS = 50
"""Looking for the nearest name is slow, so only the first few warnings about a file get one."""

# Read by the AWS SDK, client-go, Go's runtime or an injected agent, none of which is in the program's own source.
_LIBRARY_VARIABLE = re.compile(
    r"(?:AWS|KUBE|KUBERNETES|POD|NODE|OTEL|DD|SSL_CERT|GRPC)_.*|(?i:(?:https?|no|all)_proxy)|TZ|HOME|PATH|KUBECONFIG"
    r"|GO(?:GC|DEBUG|MAXPROCS|MEMLIMIT|TRACEBACK)"
)


def ignored_values(manifest: Manifest, chart: Chart, layer: Layer) -> Iterator[Notice]:
    if "" in chart.reads:
        return
    reads = {tuple(read.split(".")) for read in chart.reads}
    parents = {read[:length] for read in reads for length in range(len(read))}
    count = 0
    for path, at in layer.leaves():
        # A parent chart reads `enabled` to decide whether to install this one.
        if path in parents or path[0] == "global" or path == ("enabled",):
            continue
        if not any(path[:length] in reads for length in range(1, len(path) + 1)):
            count += 1
            close = _nearest_value(path, manifest, chart) if count <= MAX_HINTS else None
            message = f"{'.'.join(path)} is not read by this version's chart, so it has no effect"
            if isinstance(without_placeholders(path[-1]), Unknown):
                message += " unless a placeholder in its name is filled in"
            yield Notice("ignored-setting", message, at, f"did you mean {close}?" if close else None)


def _nearest_value(path: tuple[str, ...], manifest: Manifest, chart: Chart) -> str | None:
    """Values are mostly moved or renamed, so the last key counts most. Settings win ties."""
    settings = [setting.helm for setting in manifest.settings.values() if setting.helm]
    nearby = [read for read in chart.reads if read.partition(".")[0] == path[0]]
    by_last = {read.rpartition(".")[2]: read for read in (*nearby, *settings)}
    close = nearest(path[-1], by_last, cutoff=0.7)
    return by_last[close] if close else nearest(".".join(path), chart.reads, cutoff=0.8)


def ignored_variables(manifest: Manifest, env: Mapping[str, Given], referenced: str) -> Iterator[Notice]:
    """`referenced` is text in which a variable may be used as `$(NAME)`."""
    read = {setting.env for setting in manifest.settings.values() if setting.env}
    from_chart = {rule.name for rule in (manifest.chart.rules if manifest.chart else ()) if rule.section == "env"}
    used = set(re.findall(r"\$\(([\w.-]+)\)", referenced))
    expected = read | from_chart | used
    unread = [name for name in env if name not in expected and not _LIBRARY_VARIABLE.fullmatch(name)]
    for count, name in enumerate(unread):
        close = nearest(name, read, cutoff=0.65) if count < MAX_HINTS else None
        message = f"no variable {name} was found in this version's source"
        yield Notice("ignored-setting", message, env[name].at, f"did you mean {close}?" if close else None)
