"""`callpath explain`: why an action is needed, and what a denial does."""

from argparse import ArgumentParser, Namespace

from analyzer import api
from analyzer.cli.options import VERSION_HELP, add_output_options, add_source_options, report_gaps, selection_of
from analyzer.cli.results import write_result
from analyzer.render.style import showing_progress


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("version", metavar="VERSION", help=VERSION_HELP)
    parser.add_argument("action", metavar="ACTION", help="an IAM action, in any letter case")
    parser.add_argument(
        "--all", action="store_true", help="show the path of every root, even of those that share a call"
    )
    add_output_options(parser, ("text", "markdown"))
    add_source_options(parser)


def run(args: Namespace) -> int:
    with showing_progress(args.quiet):
        explanation = api.explain(args.version, args.action, every_path=args.all, program=selection_of(args))
    report_gaps(explanation.manifest)
    write_result(explanation, args)
    return 0
