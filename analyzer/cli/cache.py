"""`callpath cache`"""

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from analyzer.cli.options import add_cache_option
from analyzer.cli.output import write_output
from analyzer.render.style import harmless
from analyzer.source.cache import SECTIONS, Cache


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("show", "clear"), default="show", help="default: show")
    parser.add_argument("--keep-clones", action="store_true", help="clear analyses only, so nothing is fetched again")
    add_cache_option(parser)


def run(args: Namespace) -> int:
    cache = Cache(args.cache_dir)
    if args.action == "clear":
        for section in SECTIONS:
            if not (args.keep_clones and section == "repositories"):
                cache.clear(section)
    lines = [harmless(cache.root)]
    for section in SECTIONS:
        contents = cache.contents(section)
        count = sum(path.suffix in (".git", ".entry") for path in contents)
        lines.append(f"  {section:<13}{count:>5}{sum(map(_size, contents)) / 2**20:>9.1f} MiB")
    write_output("\n".join(lines) + "\n", None)
    return 0


def _size(path: Path) -> int:
    total = 0
    for file in path.rglob("*") if path.is_dir() else [path]:
        with suppress(OSError):  # Another run may be replacing it.
            total += file.lstat().st_size
    return total
