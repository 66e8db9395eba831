"""The program's own words, where its source is at hand: what it logs and tests, and what its comments say."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile

from analyzer.manifest.location import Location
from analyzer.manifest.model import Manifest, Use
from analyzer.pipeline.entries import SECTION
from analyzer.pipeline.fingerprint import analyzer_fingerprint
from analyzer.pipeline.selection import Selection
from analyzer.source.cache import Cache, digest

Quotes = dict[tuple[str, Location], str]
"""By what is quoted (a key of `_READERS`) and where."""

_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"|`([^`]*)`')
_CONDITION = re.compile(r"(?:\} else )?((?:if|for|switch|case) .{1,80}?)(?: \{|:)")
_COMMENT = re.compile(r"\s*(?://|#)(?: (?:-- )?\s*(.*\S))?")
"""Its text, unless it is a directive such as `//nolint`. helm-docs starts a description with `--`."""
_METHOD = re.compile(r"func \((?:\w+ )?\*?(\w+)")
_MAX_LENGTH = 400
_LINES_OF_A_CALL = 4


def quotes_of(manifest: Manifest, uses: Iterable[Use], selection: Selection, version: str) -> Quotes:
    """Cached for commits, since starting git takes longer than all the rest of an answer."""
    wanted = list(dict.fromkeys(each for use in uses for each in _quotable(manifest, use)))
    if not wanted:
        return {}
    source, cache = manifest.source, Cache(selection.cache_dir)
    key = digest("quotes", analyzer_fingerprint(), source, wanted)
    texts = cache.load(SECTION, key, list[str])
    if texts is None:
        from analyzer.pipeline.excerpts import Excerpts

        with Excerpts(manifest, selection, version) as excerpts:
            around = (excerpts.around(at, at.line, _LINES_OF_A_CALL * (kind == "message")) for kind, at in wanted)
            found = [[text for _, text in lines] for lines in around]
        texts = [
            _shortened(_READERS[kind](lines[at.line - 1 :] if kind in ("message", "test") else lines)) if lines else ""
            for (kind, at), lines in zip(wanted, found, strict=True)
        ]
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


def comment_above(lines: list[str]) -> str:
    """The Go or YAML comment that stands directly above the last of these lines."""
    comment = list(takewhile(_COMMENT.match, reversed(lines[:-1])))
    return " ".join(filter(None, (match[1] for line in reversed(comment) if (match := _COMMENT.match(line)))))


def enclosing_comment(lines: list[str]) -> str:
    """The comment above the function in which these lines end. gofmt starts a declaration in the first column."""
    start = max((index for index, line in enumerate(lines) if line.startswith("func ")), default=0)
    return "" if "}" in lines[start:] else comment_above(lines[: start + 1])


def receiver_comment(lines: list[str]) -> str:
    """The comment on the type of the method that the last of these lines declares, if the type is among them."""
    method = _METHOD.match(lines[-1])
    ends = (index for index, line in enumerate(lines, 1) if method and line.startswith(f"type {method[1]} "))
    return comment_above(lines[: next(ends, 0)])


_READERS: dict[str, Callable[[list[str]], str]] = {
    "message": message_in,
    "test": condition_in,
    "declaration": comment_above,
    "comment": enclosing_comment,
    "root": receiver_comment,
}


def _quotable(manifest: Manifest, use: Use) -> Iterator[tuple[str, Location]]:
    holdups = [each for found in manifest.while_not_ready.values() for each in found if use.on_denied.kind]
    yield from (("message", log) for log in (use.on_denied.log, *(each.log for each in holdups)) if log)
    for atom in (atom for term in use.gate.any_of for atom in term):
        yield from (("test", at) for at in atom.at)
        if (setting := manifest.settings.get(atom.subject.setting)) and setting.helm_at:
            yield "declaration", setting.helm_at
    for write in use.unlocks:
        yield "comment", write.at
        yield from (("declaration", each.declared_at) for each in write.only_if if each.declared_at)
    if use.unlocks and use.root in manifest.roots:
        yield "root", manifest.roots[use.root].at


def _shortened(text: str) -> str:
    return text if len(text) <= _MAX_LENGTH else f"{text[:_MAX_LENGTH]}…"
