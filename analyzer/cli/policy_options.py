"""The POLICY options, which `check`, `diff` and `report` share."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from analyzer.errors import CallpathError

if TYPE_CHECKING:
    from analyzer.iam.policy import PolicySet
    from analyzer.manifest.model import Manifest


def add_policy_options(parser: argparse.ArgumentParser, *, required: bool = False) -> None:
    group = parser.add_argument_group("policy")
    group.add_argument(
        "--policy",
        action="append",
        type=Path,
        default=[],
        required=required,
        metavar="FILE|DIR",
        help="the role's policy: IAM JSON, Terraform, `terraform show -json`, CloudFormation or Crossplane; repeatable",
    )
    group.add_argument(
        "--select", action="append", default=[], metavar="NAME", help="which document, if there are several; repeatable"
    )
    group.add_argument(
        "--var",
        action="append",
        type=_assignment,
        default=[],
        metavar="K=V",
        help="a Terraform variable, a template's parameter, or region, account or partition; repeatable",
    )
    group.add_argument(
        "--var-file",
        action="extend",
        dest="var",
        type=_assignments_in,
        metavar="FILE",
        help="a .tfvars file, read as so many --var; repeatable",
    )
    group.add_argument(
        "--boundary",
        action="append",
        type=Path,
        default=[],
        metavar="FILE",
        help="a permissions boundary or service control policy; repeatable",
    )


def policies_from(args: argparse.Namespace, manifest: "Manifest") -> "PolicySet | None":
    """The role's documents, or None if no `--policy` was given."""
    if not args.policy:
        return None
    from analyzer.iam.read import load_policies

    return load_policies(
        args.policy, args.select, dict(args.var), program=manifest.source.target, needed=manifest.actions.keys()
    )


def boundaries_from(args: argparse.Namespace) -> "tuple[PolicySet, ...]":
    from analyzer.iam.read import load_boundaries

    return load_boundaries(args.boundary, dict(args.var))


def _assignment(argument: str) -> tuple[str, str]:
    name, equals, value = argument.partition("=")
    if not name or not equals:
        raise argparse.ArgumentTypeError(f"{argument!r} is not of the form K=V")
    return name, value


def _assignments_in(file: str) -> list[tuple[str, str]]:
    from analyzer.terraform.variables import read_variables

    try:
        return list(read_variables(Path(file)).items())
    except CallpathError as error:
        raise argparse.ArgumentTypeError(error.message) from None
