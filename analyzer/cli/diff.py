"""`callpath diff`: what an upgrade changes."""

from argparse import ArgumentParser, Namespace

from analyzer import api
from analyzer.cli.config import add_config_options, config_of
from analyzer.cli.options import VERSION_HELP, add_output_options, add_source_options, report_gaps, selection_of
from analyzer.cli.policies import add_policy_options, policy_of
from analyzer.cli.results import write_result
from analyzer.render.style import showing_progress


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help=f"the version that you run: {VERSION_HELP}")
    parser.add_argument("new", metavar="NEW", help="the version that you move to")
    add_config_options(parser)
    add_policy_options(parser)
    add_output_options(parser, ("text", "markdown", "json"))
    add_source_options(parser)


def run(args: Namespace) -> int:
    with showing_progress(args.quiet):
        upgrade = api.diff(args.old, args.new, config_of(args), policy_of(args), program=selection_of(args))
    report_gaps(upgrade.old.manifest)
    report_gaps(upgrade.new.manifest)
    write_result(upgrade, args)
    return 0
