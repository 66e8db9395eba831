"""The `callpath` command: choose a subcommand, run it, and turn errors into messages."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NamedTuple

from analyzer import __version__
from analyzer.errors import CallpathError
from analyzer.render.style import tell, terminal_messages


class Command(NamedTuple):
    summary: str
    example: str


COMMANDS = {
    "manifest": Command("write the permission manifest of a version", "v1.14.1 -o v1.14.1.json"),
    "explain": Command("show why an action is needed, and what a denial does", "v1.14.1 ec2:DescribeInstanceStatus"),
    "needs": Command("list what one deployment needs now, and what is latent", "v1.14.1 -c values.yaml -c nodes/"),
    "diff": Command("show what an upgrade changes", "v1.2.0 v1.14.1 -c values.yaml --format markdown"),
    "history": Command("list actions by version", "v1.0.0..v1.14.1 --action ec2:DescribeInstanceStatus"),
    "report": Command("write the security review", "v1.14.1 -o review.html"),
    "check": Command("check a policy against the code", "v1.14.1 --policy iam.tf -c values.yaml"),
    "policy": Command("write the least-privilege policy", "v1.14.1 -c values.yaml --format terraform"),
    "cache": Command("show or clear the cache", "show"),
}


def main(argv: Sequence[str] | None = None) -> int:
    if argv is not None:
        return _status_of(list(argv))
    # The process is ours, and short. Freeing an analysis just before it ends would add a third to the time.
    gc.disable()
    status = _status_of(sys.argv[1:])
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)


def _status_of(arguments: list[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        with terminal_messages():
            status = _run(arguments)
        sys.stdout.flush()
    except CallpathError as error:
        tell("error", error.message)
        if error.hint:
            tell("hint", error.hint)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141
    except Exception:
        # Python's own status for an exception, 1, would read as "check found an error".
        import traceback

        traceback.print_exc()
        tell("error", "this is a bug in callpath; please report it with the lines above")
        return 2
    return status


def _run(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in COMMANDS:
        overview = _overview()
        overview.parse_args(arguments[:1])
        overview.print_help(sys.stderr)
        return 2
    name = arguments[0]
    module = import_module(f"analyzer.cli.{name}")
    parser = argparse.ArgumentParser(
        prog=f"callpath {name}",
        description=f"{COMMANDS[name].summary.capitalize()}.",
        epilog=f"example:\n  callpath {name} {COMMANDS[name].example}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    module.configure(parser)
    status: int = module.run(parser.parse_intermixed_args(arguments[1:]))
    return status


def _overview() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="callpath",
        description="The IAM permissions that a Go program needs, when it needs them, and what breaks without them.",
        epilog=f"example:\n  callpath explain {COMMANDS['explain'].example}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"callpath {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, command in COMMANDS.items():
        commands.add_parser(name, help=command.summary)
    return parser
