"""Values that a user's files do not settle."""

import re
from typing import Any, NamedTuple

from msgspec import Struct

from analyzer.documents import Map, line_of
from analyzer.manifest.go_values import printed

# Private-use characters mark the holes in a partly known string, so that it can be joined and split like any other.
ANY_TEXT = "\ue000"
SOME_TEXT = "\ue001"
_HOLE = re.compile(f"[{ANY_TEXT}{SOME_TEXT}]+")

# envsubst and Terraform, Go and Jinja templates, a shell, SOPS, and a blank left for the reader. A `$(NAME)` is
# left for the container's own variables to fill.
_PLACEHOLDER = re.compile(
    r"[$%]\{[^{}]*\}|\$\([^()\s]*\s[^()]*\)|\{\{(?:(?!\{\{|\}\})[\s\S])*+\}\}|\{%[^{}]*%\}|\$[A-Za-z_]\w*|\AENC\[.*\]\Z|<[A-Za-z][^<>]*>"
)
# A branch or loop, or a placeholder inside another: the text between the holes may not be kept either.
_CONTROL = re.compile(r"\{%|%\{|\{\{-?\s*+(?:if|with|range)\b|\$\{[^${}]*+\$\{")


class Unknown(Struct, frozen=True):
    """A value of any type that is not known, or a string of which only parts are.

    A gate asks only whether a value may be empty or may equal some text, so this holds a pattern. Policies must tell
    whether two unknowns are the same thing, so `partial.Unknown` holds a name instead.
    """

    why: str
    pattern: str = ANY_TEXT

    @property
    def is_set(self) -> bool:
        """Whether it is known not to be empty."""
        return bool(self.pattern.replace(ANY_TEXT, "").strip())

    @property
    def pieces(self) -> tuple[str | None, ...]:
        """The known text, with None for each hole."""
        first, *rest = _HOLE.split(self.pattern)
        return tuple(piece for piece in [first, *(p for text in rest for p in (None, text))] if piece != "")


Text = str | Unknown


class OpenMap(Map):
    """A map that may hold more keys than are listed. From a file, its `lines` hold the unknown keys as written too."""

    def __init__(self, known: dict[str, Any], rest: Unknown) -> None:
        super().__init__(line_of(known, default=0))
        self.update(known)
        self.lines = known.lines if isinstance(known, Map) else {}
        self.rest = rest


class Origin(NamedTuple):
    """A line of a user's file, or a command-line option."""

    file: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


def text_of(value: object) -> Text:
    """A value as a template prints it."""
    if isinstance(value, Unknown):
        return value
    if isinstance(value, str | int | float):
        return printed(value)
    return "" if value is None else Unknown("is a list or a map", SOME_TEXT)


def pattern_of(text: Text) -> str:
    return text if isinstance(text, str) else text.pattern


def from_pattern(pattern: str, *sources: object) -> Text:
    """The text that `pattern` spells. Its holes, if it has any, come from `sources`."""
    if not _HOLE.search(pattern):
        return pattern
    return Unknown(next((source.why for source in sources if isinstance(source, Unknown)), "not known"), pattern)


def joined(pieces: list[Text], separator: str = "") -> Text:
    return from_pattern(separator.join(map(pattern_of, pieces)), *pieces)


def without_placeholders(text: str) -> Text:
    """`text`, with a hole for each part that some other tool has yet to fill in."""
    found = _PLACEHOLDER.search(text)
    if not found:
        return from_pattern(text, Unknown("holds a placeholder"))
    pattern = ANY_TEXT if _CONTROL.search(text) else _PLACEHOLDER.sub(ANY_TEXT, text)
    return Unknown(f"holds the placeholder {found[0][:60]}", pattern)


def child(value: object, key: str) -> Any:
    """A map's entry: None if it has none, and Unknown if it may."""
    if isinstance(value, Unknown):
        return Unknown(value.why)
    if isinstance(value, OpenMap):
        return value.get(key, value.rest)
    return value.get(key) if isinstance(value, dict) else None


def dig(value: object, *keys: str) -> Any:
    for key in keys:
        value = child(value, key)
    return value


def unknown_in(value: object) -> Unknown | None:
    """The first unknown at any depth."""
    if isinstance(value, Unknown | OpenMap):
        return value if isinstance(value, Unknown) else value.rest
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return next(filter(None, map(unknown_in, inner)), None)


def listed(value: object, *keys: str) -> list[Any]:
    """The list at a path, or an empty one."""
    found = dig(value, *keys)
    return found if isinstance(found, list) else []
