"""The POLICY options, which every command that judges a policy shares."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path

from analyzer.errors import CallpathError
from analyzer.evidence.inputs import Policy


def add_policy_options(parser: ArgumentParser, *, required: bool = False) -> None:
    group = parser.add_argument_group("policy")
    group.add_argument(
        "--policy",
        action="append",
        type=Path,
        default=[],
        required=required,
        metavar="FILE|DIR",
        help="IAM JSON, Terraform source or plan, CloudFormation or a Crossplane Composition; repeatable",
    )
    group.add_argument(
        "--select", action="append", default=[], metavar="NAME", help="which document, of several; repeatable"
    )
    group.add_argument(
        "--boundary",
        action="append",
        type=Path,
        default=[],
        metavar="FILE",
        help="a permissions boundary or service control policy; repeatable",
    )
    add_value_options(parser)


def add_value_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("values that the files leave open")
    group.add_argument(
        "--var",
        action="append",
        type=_assignment,
        default=[],
        metavar="NAME=VALUE",
        help="a Terraform variable, a CloudFormation parameter or another unknown; repeatable",
    )
    region = _matching(r"[a-z]{2,4}(-[a-z]+)+-[0-9]+", "a region, such as eu-west-1")
    group.add_argument("--region", type=region, help="the deployment's region")
    group.add_argument("--account", type=_matching("[0-9]{12}", "12 digits"), metavar="ID", help="its AWS account")


def policy_of(args: Namespace) -> Policy | None:
    if not args.policy and (args.select or args.boundary):
        raise CallpathError("--select and --boundary need a --policy")
    if not args.policy:
        return None
    return Policy(args.policy, args.select, args.boundary, dict(args.var), args.region, args.account)


def _assignment(argument: str) -> tuple[str, str]:
    name, equals, value = argument.partition("=")
    if not (name and equals):
        raise ArgumentTypeError(f"expected NAME=VALUE, not {argument!r}")
    return name, value


def _matching(pattern: str, expected: str) -> Callable[[str], str]:
    def checked(argument: str) -> str:
        if not re.fullmatch(pattern, argument):
            raise ArgumentTypeError(f"expected {expected}, not {argument!r}")
        return argument

    return checked
