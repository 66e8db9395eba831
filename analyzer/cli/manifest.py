"""`callpath manifest`"""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from analyzer.cli.options import VERSION_HELP, add_source_options, load_manifest, load_outcomes
from analyzer.cli.output import write_output
from analyzer.errors import CallpathError, TransientError
from analyzer.manifest.store import dump_manifest
from analyzer.pipeline.selection import is_range, is_stored
from analyzer.render.style import tell


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("versions", metavar="VERSION", nargs="*", help=f"{VERSION_HELP}; or a range, OLD..NEW")
    parser.add_argument("--all", action="store_true", help="every tag")
    parser.add_argument("--schema", action="store_true", help="write the manifest's JSON Schema instead")
    parser.add_argument("--format", choices=("json", "yaml"), help="default: json, or yaml for -o FILE.yaml")
    parser.add_argument("-o", "--output", metavar="FILE|DIR", help="a file; for several versions, a directory")
    add_source_options(parser)


def run(args: Namespace) -> int:
    if args.schema:
        from analyzer.manifest.schema import dump_schema

        write_output(dump_schema(), args.output)
        return 0
    if not args.versions and not args.all:
        raise CallpathError("no version given", "name one, as in `callpath manifest latest`, or give --all")
    output = args.output or ""
    several = args.all or len(args.versions) > 1 or is_range(args.versions[0])
    if several and (output in ("", "-") or is_stored(output)):
        raise CallpathError("several manifests need a directory to go in", "add -o DIR")
    if several or output.endswith("/") or os.path.isdir(output):
        return _write_directory(args)
    format = args.format or ("yaml" if output.lower().endswith((".yaml", ".yml")) else "json")
    write_output(dump_manifest(load_manifest(args, args.versions[0]), format), args.output)
    return 0


def _write_directory(args: Namespace) -> int:
    from analyzer.pipeline.publishing import ManifestDirectory

    directory = ManifestDirectory(Path(args.output), args.format or "json")
    made = skipped = failed = 0
    for version, manifest, error in load_outcomes(args, args.versions, args.all):
        if manifest:
            directory.add(version, manifest)
            made += 1
        elif error:
            directory.skip(version, error)
            # Among all tags, some predate the program. A version that was asked for by name has no such excuse.
            excused = not args.versions and not isinstance(error, TransientError)
            skipped, failed = skipped + 1, failed + (not excused)
            tell("warning" if excused else "error", f"no manifest for {version}: {error.message}")
            if error.hint and not excused:
                tell("hint", error.hint)
    if not made:
        raise CallpathError("no version gave a manifest")
    directory.finish()
    if not args.quiet:
        tell(
            "note",
            f"{args.output}: {directory.written} written, {made - directory.written} unchanged, {skipped} skipped",
        )
    return 2 if failed else 0
