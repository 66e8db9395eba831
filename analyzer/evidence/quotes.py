"""The program's own words, where its source is at hand: what it logs, tests, and says of a write."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from analyzer.manifest.location import Location
from analyzer.manifest.model import Manifest, Use
from analyzer.pipeline.entries import SECTION
from analyzer.pipeline.fingerprint import analyzer_fingerprint
from analyzer.pipeline.selection import Selection
from analyzer.source.cache import Cache, digest

Quotes = dict[tuple[str, Location], str]
"""By what is quoted (`message`, `test` or `comment`) and where."""

_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"|`([^`]*)`')
_CONDITION = re.compile(r"(?:\} else )?((?:if|for|switch|case) .{1,80}?)(?: \{|:)")
_MAX_LENGTH = 400
_LINES_OF_A_CALL = 4


def quotes_of(manifest: Manifest, uses: Iterable[Use], selection: Selection, version: str) -> Quotes:
    """Cached for commits, since starting git takes longer than all the rest of an answer."""
    wanted = list(dict.fromkeys(each for use in uses for each in _quotable(use)))
    if not wanted:
        return {}
    source, cache = manifest.source, Cache(selection.cache_dir)
    key = digest("quotes", analyzer_fingerprint(), source, wanted)
    texts = cache.load(SECTION, key, list[str])
    if texts is None:
        from analyzer.pipeline.excerpts import Excerpts

        with Excerpts(manifest, selection, version) as excerpts:
            found = [
                [
                    text
                    for _, text in excerpts.around(
                        at, at.line * (kind == "comment"), _LINES_OF_A_CALL * (kind == "message")
                    )
                ]
                for kind, at in wanted
            ]
        readers = {"message": message_in, "test": condition_in, "comment": enclosing_comment}
        texts = [_shortened(readers[kind](lines)) for (kind, _), lines in zip(wanted, found, strict=True)]
        if all(found) and source.commit and all(module.commit for module in source.modules):
            cache.store(SECTION, key, texts)
    return {key: text for key, text in zip(wanted, texts, strict=True) if text}


def message_in(lines: list[str]) -> str:
    """The wordiest string of the Go statement that starts these lines."""
    strings: list[str] = []
    for line in lines:
        strings += [re.sub(r'\\(["\\])', r"\1", quoted) or raw for quoted, raw in _STRING.findall(line)]
        if not line.rstrip().endswith(("(", ",", ".", "+")):
            break
    return max(strings, key=lambda text: (text.count(" "), len(text)), default="")


def condition_in(lines: list[str]) -> str:
    """A test, if it is whole on its line and short enough to read in a sentence."""
    match = _CONDITION.fullmatch("".join(lines).strip())
    return match[1] if match else ""


def enclosing_comment(lines: list[str]) -> str:
    """The comment above the function in which these lines end. gofmt starts a declaration in the first column."""
    start = max((index for index, line in enumerate(lines) if line.startswith("func ")), default=0)
    if "}" in lines[start:]:
        return ""
    comment = list(takewhile(lambda line: line.startswith("//"), reversed(lines[:start])))
    return " ".join(line[3:].strip() for line in reversed(comment) if line.startswith("// "))


def _quotable(use: Use) -> Iterator[tuple[str, Location]]:
    if use.on_denied.log:
        yield "message", use.on_denied.log
    yield from (("test", at) for term in use.gate.any_of for atom in term for at in atom.at)
    yield from (("comment", write.at) for write in use.unlocks)


def _shortened(text: str) -> str:
    return text if len(text) <= _MAX_LENGTH else f"{text[:_MAX_LENGTH]}…"
