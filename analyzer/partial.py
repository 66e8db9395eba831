"""Values that a user's files give only in part.

A value is JSON-like data in which any node may be an `Unknown`. Inside a string, each unknown stretch is one
private-use character, a placeholder, so that the string can still be joined, formatted and parsed as JSON or YAML.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from analyzer.documents import Map, Seq, Tagged
from analyzer.errors import CallpathError
from analyzer.manifest.location import Location

PARTITION = "partition"
REGION = "region"
ACCOUNT = "account"
DNS_SUFFIX = "dns_suffix"
"""Every format's way of asking for the deployment's own partition, region, account or domain gets these names."""

_FIRST, _LAST = 0xF0000, 0x10FFFD
PLACEHOLDER = re.compile(f"[{chr(_FIRST)}-{chr(_LAST)}]")

Value = Any


class Unknown:
    """What the files do not give. Unknowns of one name are equal, and stand for the same thing.

    The name is the source's own: `var.cluster_name`, `aws_iam_role.node.name`, `ClusterName`, `Queue.Arn`. In an
    ARN it may stand for several segments, or for all of them.
    """

    __slots__ = ("at", "name", "origin", "reason")

    def __init__(self, name: str, at: Location | None = None, reason: str | None = None) -> None:
        self.name = name
        self.at = at
        self.reason = reason
        """Why it is unknown, where that is not just for want of an input."""
        self.origin: Unknown | None = None
        """For the result of an operation, the input to blame."""

    def caused_by(self, cause: "Unknown | None") -> "Unknown":
        self.origin = cause and (cause.origin or cause)
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Unknown) and other.name == self.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return f"Unknown({self.name!r})"


class Either(Unknown):
    """One of two values, by a condition that is not known."""

    __slots__ = ("condition", "options")

    def __init__(self, name: str, condition: Unknown, options: tuple[Value, Value]) -> None:
        super().__init__(name, condition.at)
        self.caused_by(condition)
        self.condition = condition
        self.options = options


class Entry(NamedTuple):
    key: Value
    value: Value
    only_if: Unknown | None = None
    """Set when the entry may not exist."""


class Some(Unknown):
    """A collection of which some entries are known. Their positions are not."""

    __slots__ = ("entries", "rest")

    def __init__(self, name: str, entries: Iterable[Entry], rest: Unknown | None, at: Location | None = None) -> None:
        self.entries = tuple(entries)
        self.rest = rest
        cause = rest or next((entry.only_if for entry in self.entries if entry.only_if), Unknown(name, at))
        super().__init__(name, cause.at)
        self.caused_by(cause)


class Placed(str):
    """A string that knows where it was written."""

    at: Location
    lines: tuple[int, ...] = ()
    """For text of several lines, the line of the file that each came from."""

    def place(self, offset: int) -> Location:
        """Where the text's line of this index was written."""
        return Location(self.at.file, self.lines[min(offset, len(self.lines) - 1)], None) if self.lines else self.at


class Blank(str):
    """An input's default of "". A reusable module or template says "the caller fills this in" that way, so it is
    empty in tests and unknown where it is put to use."""

    unknown: Unknown


class PlacedMap(dict[str, Value]):
    at: Location
    repeated: tuple[str, ...] = ()
    """Keys that were written more than once."""


class Encoded(str):
    """JSON or YAML text, with the value that it encodes and the places in it."""

    value: Value


def placed(string: str, at: Location, lines: tuple[int, ...] = ()) -> Placed:
    result = Placed(string)
    result.at, result.lines = at, lines
    return result


def placed_like(string: str, original: Value, default: Location) -> Placed:
    """A string that was made from another, line for line."""
    return placed(string, original.at, original.lines) if isinstance(original, Placed) else placed(string, default)


def blank(unknown: Unknown) -> Blank:
    result = Blank()
    result.unknown = unknown
    return result


def encoded(string: str, value: Value) -> Encoded:
    result = Encoded(string)
    result.value = value
    return result


def placed_map(items: Mapping[str, Value], at: Location) -> PlacedMap:
    result = PlacedMap(items)
    result.at = at
    return result


def from_document(document: Any, file: str, text: Placed | None = None) -> Value:
    """A parsed document in which each string and mapping has its place. `!Name x` becomes `{"!Name": x}`.

    `text` is the string inside `file` that it was parsed from, starting at that string's line.
    """

    def place(line: int) -> Location:
        return Location(file, line, None) if text is None else text.place(line - text.at.line)

    def convert(value: Any, line: int, own_lines: bool) -> Value:
        if isinstance(value, Map):
            starts = value.value_lines
            items = {key: convert(item, starts[key], starts[key] > value.lines[key]) for key, item in value.items()}
            result = placed_map(items, place(value.line))
            result.repeated = tuple(value.repeated)
            return result
        if isinstance(value, Seq):
            in_yaml = not file.endswith(".json")
            return [convert(item, start, in_yaml) for item, start in zip(value, value.lines, strict=True)]
        if isinstance(value, Tagged):
            return placed_map({value.tag: convert(value.value, value.line, own_lines)}, place(line))
        if isinstance(value, str):
            count = value.count("\n") if own_lines else 0
            return placed(value, place(line), tuple(place(line + n).line for n in range(count + 1)) if count else ())
        return value

    return convert(document, text.at.line if text else 1, False)


def place_of(value: Value, default: Location) -> Location:
    return getattr(value, "at", None) or default


def section(parent: Value, name: str) -> dict[str, Value]:
    """The mapping under a key; empty if there is none."""
    found = parent.get(name) if isinstance(parent, dict) else None
    return found if isinstance(found, dict) else {}


def mappings(value: Value) -> list[dict[str, Value]]:
    """The mappings in a list; none if it is no list."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def is_known(value: Value) -> bool:
    """Whether all of the value is known, at every depth."""
    if isinstance(value, str):
        return value.isascii() or not PLACEHOLDER.search(value)
    if isinstance(value, list):
        return all(map(is_known, value))
    if isinstance(value, dict):
        return all(map(is_known, value)) and all(map(is_known, value.values()))
    return not isinstance(value, Unknown)


def entries(value: Value) -> tuple[list[Entry], Unknown | None]:
    """What is known of a collection's entries, and the unknown that may hold more. A scalar is its one entry."""
    if isinstance(value, Some):
        return list(value.entries), value.rest
    if isinstance(value, Either):
        (left, left_rest), (right, right_rest) = (entries(option) for option in value.options)
        sure = {_identity(entry) for entry in left if not entry.only_if}
        sure &= {_identity(entry) for entry in right if not entry.only_if}
        on_the_left = set(map(_identity, left))
        found = [
            entry if _identity(entry) in sure else entry._replace(only_if=entry.only_if or value.condition)
            for entry in (*left, *(entry for entry in right if _identity(entry) not in on_the_left))
        ]
        return found, left_rest or right_rest
    if isinstance(value, Unknown):
        return [], value
    if isinstance(value, dict):
        return [Entry(key, item) for key, item in value.items()], None
    if isinstance(value, list):
        return [Entry(index, item) for index, item in enumerate(value)], None
    return ([] if value is None else [Entry(0, value)]), None


def _identity(entry: Entry) -> str:
    return repr((isinstance(entry.key, str) and entry.key, entry.value))


class Placeholders:
    """The unknowns of one reading, each with the character that stands for it in strings."""

    def __init__(self, given: Mapping[str, str] | None = None) -> None:
        self.given = given or {}
        self.asked: set[str] = set()
        """Every name that the files would have taken a value for."""
        self._characters: dict[str, str] = {}
        self._unknowns: dict[str, Unknown] = {}

    def of(self, unknown: Unknown) -> str:
        """The text for an unknown: its placeholder, unless the user has supplied it by name."""
        self.asked.add(unknown.name)
        if unknown.name in self.given:
            return self.given[unknown.name]
        if unknown.name not in self._characters:
            if len(self._characters) > 0xFFFD:
                raise CallpathError(f"{unknown.at}: more than 65,534 distinct unknown values")
            character = chr(_FIRST + len(self._characters))
            self._characters[unknown.name] = character
            self._unknowns[character] = unknown
        return self._characters[unknown.name]

    def fill(self, string: str) -> str:
        return self.of(string.unknown) if isinstance(string, Blank) else string

    def pieces(self, string: str) -> tuple[str | Unknown, ...]:
        parts = [string] if string.isascii() else re.split(f"({PLACEHOLDER.pattern})", string)
        return tuple(self._unknowns.get(part) or str(part) for part in parts if part)

    def first(self, string: str) -> Unknown | None:
        return next((piece for piece in self.pieces(string) if isinstance(piece, Unknown)), None)

    def sole(self, value: Value) -> Unknown | None:
        """The unknown, if the value is a string with nothing else in it."""
        return self._unknowns.get(value) if isinstance(value, str) else None

    def show(self, string: str) -> str:
        """The string for a person, with each unknown as `${name}`."""
        return "".join(piece if isinstance(piece, str) else f"${{{piece.name}}}" for piece in self.pieces(string))
