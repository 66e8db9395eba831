"""A user's own files and values: the command line's CONFIG and POLICY options."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from analyzer.deployment.model import Deployment
from analyzer.errors import CallpathError
from analyzer.manifest.model import Manifest

if TYPE_CHECKING:
    from analyzer.iam.findings import Review


class _Options(Struct, frozen=True):
    def __post_init__(self) -> None:
        for name in ("files", "set", "flags", "select", "boundaries"):
            if isinstance(getattr(self, name, None), str | Path):
                raise TypeError(f"{name} takes a list, even of one")


class Config(_Options, frozen=True):
    """One deployment. What is not given stays open, and counts as needed."""

    files: Sequence[str | Path] = ()
    set: Sequence[str] = ()
    flags: Sequence[str] = ()
    defaults: bool = False
    variables: Mapping[str, str] = {}
    """For Terraform among the files."""

    def deployment(self, manifest: Manifest, *, strict: bool = True) -> Deployment:
        """Unless `strict`, a flag that this version lacks is only a warning."""
        if not (self.files or self.set or self.flags or self.defaults):
            return Deployment(manifest)
        from analyzer.deployment.load import load_deployment

        return load_deployment(
            manifest, self.files, self.set, self.flags, defaults=self.defaults, variables=self.variables, strict=strict
        )

    def rollout(self, manifests: Sequence[Manifest]) -> list[Deployment]:
        """One deployment for each version. Some may predate a flag, but one that all lack is an error."""
        for flag in self.flags:
            errors = []
            for manifest in manifests:
                try:
                    Config(flags=[flag]).deployment(manifest)
                except CallpathError as error:
                    errors.append(error)
            if len(errors) == len(manifests):
                raise errors[-1]
        return [self.deployment(manifest, strict=False) for manifest in manifests]


class Policy(_Options, frozen=True):
    """One role's policies, and the boundaries and service control policies over it."""

    files: Sequence[str | Path]
    select: Sequence[str] = ()
    boundaries: Sequence[str | Path] = ()
    variables: Mapping[str, str] = {}
    region: str | None = None
    account: str | None = None

    def review(self, deployment: Deployment) -> "Review":
        from analyzer.iam.check import check_policies
        from analyzer.iam.place import Place
        from analyzer.iam.read import load_boundaries, load_policies

        if not self.files:
            raise CallpathError("no policy was given", "name a file or directory with --policy")
        manifest, paths = deployment.manifest, [*map(Path, self.files)]
        policies = load_policies(
            paths, self.select, self.variables, program=manifest.source.target, needed=list(manifest.actions)
        )
        ceilings = load_boundaries([*map(Path, self.boundaries)], self.variables)
        return check_policies(manifest, deployment, policies, ceilings, Place.of(self.region, self.account))
