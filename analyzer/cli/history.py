"""`callpath history`: actions by version."""

from argparse import ArgumentParser, Namespace

from analyzer import api
from analyzer.cli.options import add_output_options, add_source_options, selection_of
from analyzer.cli.results import write_result
from analyzer.errors import TransientError
from analyzer.render.style import showing_progress, tell


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "versions",
        metavar="OLD..NEW",
        nargs="*",
        help="a range, several versions, or a directory that `manifest -o` wrote; default: every release",
    )
    parser.add_argument("--action", metavar="NAME", help="only this action, with the changes to each of its roots")
    add_output_options(parser, ("text", "markdown", "json"))
    add_source_options(parser)


def run(args: Namespace) -> int:
    with showing_progress(args.quiet):
        history = api.history(*args.versions, action=args.action, program=selection_of(args))
    if history.gaps:
        tell("warning", f"gaps could hide calls in {len(history.gaps)} of these versions; --format json lists them")
    write_result(history, args)
    # A release that predates the program is history. One that could not be fetched is a hole in it.
    failed = {version: error for version, error in history.skipped.items() if isinstance(error, TransientError)}
    for version, error in failed.items():
        tell("error", f"no manifest for {version}: {error.message}")
    return 2 if failed else 0
