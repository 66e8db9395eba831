"""Print a result of the Python API."""

import shutil
import sys
from argparse import Namespace
from typing import TYPE_CHECKING

from analyzer import api
from analyzer.cli.output import output_style, write_output
from analyzer.render.style import is_terminal
from analyzer.render.terminal import WIDTH

if TYPE_CHECKING:
    from analyzer.api import Result

_WIDTHS = 72, 140


def write_result(result: "Result", args: Namespace) -> None:
    """Text is fitted to a terminal, and is the same everywhere else."""
    width = WIDTH
    if args.output in (None, "-") and is_terminal(sys.stdout):
        width = min(max(shutil.get_terminal_size().columns, _WIDTHS[0]), _WIDTHS[1])
    write_output(api.formatted(result, args.format, style=output_style(args.output), width=width), args.output)
