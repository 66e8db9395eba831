"""Options that several commands share, and the manifests that they select."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from analyzer.manifest.model import Manifest
from analyzer.pipeline.manifests import Outcome, get_manifest, get_outcomes
from analyzer.pipeline.selection import Selection
from analyzer.render.style import showing_progress, tell

VERSION_HELP = (
    "a tag, branch, commit or `latest`; a directory of Go source (./dir); or a stored manifest (*.json, *.yaml)"
)


def add_source_options(parser: ArgumentParser) -> None:
    """The options that say which program is meant, and where its source comes from."""
    group = parser.add_argument_group("which program")
    group.add_argument("--target", metavar="NAME|FILE", help="karpenter (the default), cluster-autoscaler or a profile")
    group.add_argument("--repo", metavar="URL|DIR", help="the git repository of any other program, or of a fork")
    group.add_argument("--main", metavar="DIR", help="the main package, from the repository's root")
    group.add_argument(
        "--follow",
        metavar="MODULE[=URL|DIR]",
        action="append",
        default=[],
        help="also analyse this imported module, optionally from that repository or directory (repeatable)",
    )
    add_cache_option(parser)
    parser.add_argument("--offline", action="store_true", help="never contact a remote")
    parser.add_argument("-q", "--quiet", action="store_true", help="show no progress")


def add_cache_option(parser: ArgumentParser) -> None:
    parser.add_argument("--cache-dir", metavar="DIR", help="default: $CALLPATH_CACHE, or the user's cache directory")


def add_output_options(parser: ArgumentParser, formats: Sequence[str]) -> None:
    """`--format`, whose default is the first of `formats`, and `-o`."""
    parser.add_argument("--format", choices=formats, default=formats[0], help=f"default: {formats[0]}")
    parser.add_argument("-o", "--output", metavar="FILE", help="write here instead of standard output")


def selection_of(args: Namespace) -> Selection:
    return Selection(args.target, args.repo, args.main, tuple(args.follow), args.cache_dir, args.offline)


def load_manifest(args: Namespace, version: str) -> Manifest:
    """The manifest of one VERSION, with its gaps repeated on standard error."""
    with showing_progress(args.quiet):
        manifest = get_manifest(version, selection_of(args))
    report_gaps(manifest)
    return manifest


def load_outcomes(args: Namespace, versions: Sequence[str], every_tag: bool = False) -> Iterator[Outcome]:
    """The outcome of each VERSION, and of each release of a range, in order and with gaps repeated."""
    with showing_progress(args.quiet):
        for outcome in get_outcomes(versions, selection_of(args), every_tag):
            if outcome.manifest:
                report_gaps(outcome.manifest)
            yield outcome


def report_gaps(manifest: Manifest) -> None:
    version = f" in {manifest.source.ref}" if manifest.source.ref else ""
    for gap in manifest.gaps:
        tell("warning", f"{gap.at}: {gap.reason} ({gap.kind} gap{version})")
