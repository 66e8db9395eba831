"""Build a Deployment from a user's files and options."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from analyzer.deployment.container import Inputs
from analyzer.deployment.model import Deployment, Process
from analyzer.deployment.notice import Notice
from analyzer.deployment.settings import flags_from_options, resolve
from analyzer.errors import CallpathError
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
    if paths or sets:
        raise CallpathError("--config and --set are not read yet")
    notices: list[Notice] = []
    overrides = flags_from_options(flags, manifest, strict, notices)
    processes = [Process("defaults", resolve(manifest, Inputs(), overrides, notices))] if flags or defaults else []
    return Deployment(manifest, tuple(processes), (), tuple(notices))
