"""Find the main package to analyse."""

import posixpath
import re
import warnings
from collections.abc import Sequence

from analyzer.errors import CallpathError, CallpathWarning
from analyzer.source.gomod import module_directory
from analyzer.source.tree import FileTree, join

_HEADER = re.compile(
    rb"(?:\xef\xbb\xbf)?(?P<comments>(?:\s++|//[^\n]*+|/\*.*?\*/)*+)package\s+(?P<name>\w+)", re.DOTALL
)
_NEVER_BUILT = re.compile(rb"^//(?:go:build| ?\+build) +(?:ignore|tools|generate|mage)\s*$", re.MULTILINE)
_FUNC_MAIN = re.compile(rb"\bfunc\s+main\s*\(")
# By convention, programs below these directories serve a project's developers and are not what it ships.
_AUXILIARY = frozenset(["doc", "docs", "e2e", "example", "examples", "hack", "scripts", "test", "tests", "tools"])
_LISTED = 20


def named_main(tree: FileTree, candidates: Sequence[str], name: str) -> str:
    """The first of the candidate directories that holds a main package."""
    for candidate in candidates:
        if is_main_package(tree, directory := join(candidate.replace("\\", "/"))):
            return directory
    others = main_packages(tree)
    raise CallpathError(f"no main package in {' or '.join(candidates)} of {name}", _choices(others) if others else None)


def only_main(tree: FileTree, name: str) -> str:
    """The program that the source ships, if that is evident."""
    found = main_packages(tree)
    if not found:
        raise CallpathError(f"no main package in {name}", "callpath analyses programs: give one that uses this code")
    shipped = [main for main in found if _AUXILIARY.isdisjoint(main.split("/"))] or found
    if len(shipped) > 1 and shipped[0] == "":
        # The package at the root is the one that `go install MODULE` builds.
        message = f"analysing the main package at the root of {name}; for another, {_choices(shipped[1:])}"
        warnings.warn(CallpathWarning(message), stacklevel=1)
    elif len(shipped) > 1:
        raise CallpathError(f"{name} has {len(found)} main packages", _choices(shipped + sorted({*found} - {*shipped})))
    return shipped[0]


def main_packages(tree: FileTree) -> list[str]:
    found, pending = [], [""]
    while pending:
        if is_main_package(tree, directory := pending.pop()):
            found.append(directory)
        pending += filter(_is_searched, tree.directories(directory))
    # Programs outside every module cannot be built, but are worth an error of their own when there is no other.
    return sorted([main for main in found if module_directory(tree, main) is not None] or found)


def is_go_source(path: str) -> bool:
    return path.endswith(".go") and not path.endswith("_test.go") and not _is_hidden(path)


def is_main_package(tree: FileTree, directory: str) -> bool:
    """One file of another package settles it, so most directories cost one read."""
    for path in filter(is_go_source, tree.files(directory)):
        header = _HEADER.match(data := tree.read(path))
        if not header or _NEVER_BUILT.search(header["comments"]):
            continue
        if header["name"] == b"main" and _FUNC_MAIN.search(data):
            return True
        if header["name"] != b"main" and b"build " not in header["comments"]:
            break
    return False


def _is_searched(directory: str) -> bool:
    return not _is_hidden(directory) and posixpath.basename(directory) not in ("node_modules", "testdata", "vendor")


def _is_hidden(path: str) -> bool:
    return posixpath.basename(path).startswith((".", "_"))


def _choices(mains: Sequence[str]) -> str:
    more = f", and {len(mains) - _LISTED} more" if len(mains) > _LISTED else ""
    return f"choose one with --main: {', '.join(main or '.' for main in mains[:_LISTED])}{more}"
