"""Between the command line and the Python API: options in, and a result out."""

import shutil
import sys
from argparse import Namespace
from typing import TYPE_CHECKING

from analyzer import api
from analyzer.cli.output import output_style, write_output
from analyzer.errors import CallpathError
from analyzer.evidence.inputs import Config, Policy
from analyzer.render.style import is_terminal
from analyzer.render.terminal import WIDTH

if TYPE_CHECKING:
    from analyzer.api import Result

_WIDTHS = 72, 140


def config_of(args: Namespace) -> Config:
    return Config(args.config, args.set, args.flag, args.defaults, dict(args.var))


def policy_of(args: Namespace) -> Policy | None:
    if not args.policy and (args.select or args.boundary):
        raise CallpathError("--select and --boundary need a --policy")
    if not args.policy:
        return None
    return Policy(args.policy, args.select, args.boundary, dict(args.var), args.region, args.account)


def write_result(result: "Result", args: Namespace) -> None:
    """Text is fitted to a terminal, and is the same everywhere else."""
    width = WIDTH
    if args.output in (None, "-") and is_terminal(sys.stdout):
        width = min(max(shutil.get_terminal_size().columns, _WIDTHS[0]), _WIDTHS[1])
    write_output(api.formatted(result, args.format, style=output_style(args.output), width=width), args.output)
