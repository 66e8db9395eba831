"""`callpath needs`: what one deployment needs now, and what is latent."""

from argparse import ArgumentParser, Namespace

from analyzer.cli.config import add_config_options, config_of
from analyzer.cli.options import VERSION_HELP, add_output_options, add_source_options, load_manifest
from analyzer.cli.output import output_style, write_output
from analyzer.deployment.needs import needs
from analyzer.render.needs import needs_json, needs_markdown, needs_text
from analyzer.render.style import tell


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("version", metavar="VERSION", help=VERSION_HELP)
    add_config_options(parser)
    add_output_options(parser, ("text", "markdown", "json"))
    add_source_options(parser)


def run(args: Namespace) -> int:
    manifest = load_manifest(args, args.version)
    deployment = config_of(args).deployment(manifest)
    for warning in deployment.warnings:
        tell("warning", str(warning))
    found = needs(manifest, deployment)
    if args.format == "text":
        write_output(needs_text(deployment, found, output_style(args.output)), args.output)
    else:
        write_output((needs_json if args.format == "json" else needs_markdown)(deployment, found), args.output)
    return 0
