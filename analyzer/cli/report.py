"""`callpath report`: the security review."""

from argparse import ArgumentParser, Namespace

from analyzer import api
from analyzer.cli.config import add_config_options, config_of
from analyzer.cli.options import VERSION_HELP, add_source_options, report_gaps, selection_of
from analyzer.cli.policies import add_policy_options, policy_of
from analyzer.cli.results import write_result
from analyzer.render.style import showing_progress


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("version", metavar="VERSION", help=VERSION_HELP)
    add_config_options(parser)
    add_policy_options(parser)
    parser.add_argument("--format", choices=("html", "markdown"), help="default: html, or markdown for -o FILE.md")
    parser.add_argument("-o", "--output", metavar="FILE", help="write here instead of standard output")
    add_source_options(parser)


def run(args: Namespace) -> int:
    args.format = args.format or ("markdown" if (args.output or "").lower().endswith(".md") else "html")
    with showing_progress(args.quiet):
        review = api.report(args.version, config_of(args), policy_of(args), program=selection_of(args))
    report_gaps(review.manifest)
    write_result(review, args)
    return 0
