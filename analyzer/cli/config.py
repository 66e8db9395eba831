"""The CONFIG options, which every command that judges one deployment shares."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from analyzer.deployment.model import Deployment
    from analyzer.manifest.model import Manifest


def add_config_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("configuration", "What is not given stays open, and counts as needed.")
    group.add_argument(
        "-c",
        "--config",
        action="append",
        type=Path,
        default=[],
        metavar="FILE|DIR",
        help="Helm values, custom resources or a rendered Deployment, also inside Flux, Argo CD, Crossplane or "
        "Terraform; repeatable",
    )
    group.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="a Helm value, as Helm takes it; repeatable"
    )
    group.add_argument(
        "--flag", action="append", default=[], metavar="NAME=VALUE", help="one of the program's own flags; repeatable"
    )
    group.add_argument("--defaults", action="store_true", help="every setting that is not given has its default")


def config_given(args: argparse.Namespace) -> bool:
    return bool(args.config or args.set or args.flag or args.defaults)


def deployment_from(args: argparse.Namespace, manifest: "Manifest", *, strict: bool = True) -> "Deployment":
    """The deployment that the options describe. Printing its `warnings` is left to the caller.

    Pass `strict=False` for a version that may predate a `--flag`, such as the old side of a diff.
    """
    from analyzer.deployment.load import load_deployment

    variables = dict(getattr(args, "var", ()))
    return load_deployment(
        manifest, args.config, args.set, args.flag, defaults=args.defaults, variables=variables, strict=strict
    )
