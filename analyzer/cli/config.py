"""The CONFIG options, which every command that judges one deployment shares."""

import argparse
from pathlib import Path

from analyzer.evidence.inputs import Config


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


def config_of(args: argparse.Namespace) -> Config:
    return Config(args.config, args.set, args.flag, args.defaults, dict(getattr(args, "var", ())))
