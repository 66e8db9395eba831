"""`callpath check`: a policy against the code."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from analyzer.cli.config import add_config_options, config_of
from analyzer.cli.options import VERSION_HELP, add_output_options, add_source_options, load_manifest
from analyzer.cli.output import output_style, write_output
from analyzer.cli.policies import add_policy_options, policy_of
from analyzer.errors import CallpathError
from analyzer.iam.accepted import accept, load_acceptances
from analyzer.iam.findings import SEVERITIES
from analyzer.render.check import check_json, check_markdown, check_text


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("version", metavar="VERSION", help=VERSION_HELP)
    add_policy_options(parser, required=True)
    add_config_options(parser)
    parser.add_argument(
        "--fail-on", choices=SEVERITIES, default="error", help="the least severity that exits with 1; default: error"
    )
    parser.add_argument("--accept", type=Path, metavar="FILE", help="findings that you accept, each with its reason")
    add_output_options(parser, ("text", "markdown", "json", "sarif"))
    add_source_options(parser)


def run(args: Namespace) -> int:
    acceptances = load_acceptances(args.accept) if args.accept else []
    manifest = load_manifest(args, args.version)
    policy = policy_of(args)
    assert policy, "--policy is required"
    review, stale = accept(policy.review(config_of(args).deployment(manifest)), acceptances)
    if args.format == "text":
        write_output(check_text(manifest, review, output_style(args.output)), args.output)
    elif args.format == "sarif":
        from analyzer.render.sarif import check_sarif

        write_output(check_sarif(manifest, review), args.output)
    else:
        write_output((check_json if args.format == "json" else check_markdown)(manifest, review), args.output)
    if stale:
        raise CallpathError(f"{', '.join(stale)}: accepts a finding that is not there", "remove the entry")
    return int(review.fails(args.fail_on))
