"""Read users' text, YAML and JSON files into plain values that remember their lines.

Mappings are `Map` (a dict with string keys) and sequences `Seq` (a list). Plain YAML scalars are typed as Helm and
kubectl type them: `yes` and `off` are booleans, while dates and `12:30` are strings. A value with a local tag, such
as CloudFormation's `!Sub`, is a `Tagged`. Aliases share their anchor's value, so copy before changing one.

Values are built from a flat stream of events and counted as they come, so input past a limit is refused early.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from analyzer.errors import CallpathError

MAX_BYTES = 32 * 2**20
MAX_DEPTH = 100
MAX_VALUES = 1_000_000
"""In one file, with aliases expanded. Collections and long strings count for more, as they take more memory."""

_CHARACTERS_PER_VALUE = 64
_COLLECTION_WEIGHT = 3
_TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH}"
_TOO_MANY = f"more than the limit of {MAX_VALUES:,} values, with aliases expanded"
_CORE_TAG = "tag:yaml.org,2002:"
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[{}\[\]\n]|[^\s,:{}\[\]"]+')
_SURROGATE = re.compile("[\ud800-\udfff]")
_INTEGER = re.compile(
    r"[-+]?(?:(?P<octal>0[0-7]{1,21})|0|[1-9][0-9]{0,19}|0x[0-9a-fA-F]{1,16}|0o[0-7]{1,21}|0b[01]{1,64})"
)
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]++(?:\.[0-9]*+)?)(?:[eE][-+]?[0-9]{1,2})?")
_YAML_HINTS = {
    "```": "remove the Markdown fence (```)",
    "\xa0": "replace the no-break spaces (U+00A0) with plain ones",
    "{{": "if this is a template ({{ ... }}), render it first",
    "\t": "indent with spaces, not tabs",
}
_WORDS = {
    spelling: value
    for value, words in ((True, "y yes true on"), (False, "n no false off"), (None, "~ null "))
    for word in words.split(" ")
    for spelling in (word, word.title(), word.upper())
}


class Map(dict[str, Any]):
    """A mapping. Of a repeated key the last value is kept, as Helm keeps it."""

    def __init__(self, line: int = 1) -> None:
        self.line = line
        self.lines: dict[str, int] = {}
        """The line of each key."""
        self.value_lines: dict[str, int] = {}
        """The line on which each value's text starts: for a `|` block, the one after its key."""
        self.repeated: list[str] = []


class Seq(list[Any]):
    def __init__(self, line: int = 1) -> None:
        self.line = line
        self.lines: list[int] = []


class Tagged(NamedTuple):
    tag: str
    """With its `!`."""
    value: Any
    line: int
    """Where the value's text starts."""


def line_of(container: object, key: str | int | None = None, default: int = 1) -> int:
    """The line of a key or item; failing that, of the container; failing that, `default`."""
    if isinstance(container, Map) and isinstance(key, str):
        return container.lines.get(key, container.line)
    if isinstance(container, Seq) and isinstance(key, int) and key < len(container.lines):
        return container.lines[key]
    return container.line if isinstance(container, Map | Seq | Tagged) else default


def read_bytes(path: str | Path) -> bytes:
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise CallpathError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise CallpathError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MiB")
    return data


def read_text(path: str | Path) -> str:
    return decode_text(read_bytes(path), str(path))


def decode_text(data: bytes, name: str) -> str:
    """UTF-8 or UTF-16 text, without its byte order mark and with `\\n` line ends."""
    try:
        return data.decode(json.detect_encoding(data)).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise CallpathError(f"{name}:{line}: not valid {error.encoding.upper()} text", "save it as UTF-8") from None


def load_documents(path: str | Path) -> list[Any]:
    """Each non-empty document of a YAML or JSON file."""
    return parse_documents(read_text(path), str(path))


def parse_documents(text: str, name: str, first_line: int = 1) -> list[Any]:
    """Each non-empty document of YAML or JSON text that starts at `first_line` of the file `name`."""
    if text.lstrip().startswith(("{", "[")):
        if name.lower().endswith(".json"):
            return [parse_json(text, name, first_line)]
        # Tabs and surrogate pairs are valid in JSON only; unquoted keys in YAML only.
        with suppress(_NotJsonError):
            return [parse_json(text, name, first_line)]
    return _parse_yaml(text, _Builder(name), first_line)


class _NotJsonError(CallpathError):
    pass


def parse_json(text: str, name: str, first_line: int = 1) -> Any:
    """One value in strict JSON."""
    builder = _Builder(name)
    if len(text) > 2 * MAX_VALUES:
        # json.loads has no limit of its own, and can take thirty times the text's size in memory.
        values = (match for match in _JSON_TOKEN.finditer(text) if match[0] not in "}]\n")
        if next(islice(values, MAX_VALUES, None), None):
            raise builder.error(first_line, _TOO_MANY)
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        raise _NotJsonError(f"{name}:{first_line + error.lineno - 1}: not valid JSON: {error.msg}") from None
    except RecursionError:
        raise builder.error(first_line, _TOO_DEEP) from None
    except ValueError:
        raise builder.error(first_line, "a number is too long") from None
    line = first_line
    for match in _JSON_TOKEN.finditer(text):
        token = match[0]
        if token == "\n":
            line += 1
        elif token in "{[":
            builder.open(Map(line) if token == "{" else Seq(line))
        elif token in "}]":
            builder.close()
        else:
            value = json.loads(token)
            if isinstance(value, str) and _SURROGATE.search(value):
                raise builder.error(line, "a string holds half of a surrogate pair")
            builder.add(_Value(value, line, _weight(token)))
    return builder.documents[0]


class _Value(NamedTuple):
    value: Any
    line: int
    weight: int
    height: int = 0


class _Open:
    """A collection whose end has not come yet."""

    def __init__(self, collection: Map | Seq, tag: str | None, anchor: str | None, count: int) -> None:
        self.collection = collection
        self.tag = tag
        self.anchor = anchor
        self.count_before = count
        self.height = 1
        self.key: _Value | None = None


class _Builder:
    def __init__(self, name: str) -> None:
        self.name = name
        self.documents: list[Any] = []
        self.anchors: dict[str, _Value] = {}
        self.stack: list[_Open] = []
        self.count = 0

    def error(self, line: int, message: str) -> CallpathError:
        return CallpathError(f"{self.name}:{line}: {message}")

    def expects_key(self) -> bool:
        return bool(self.stack) and isinstance(self.stack[-1].collection, Map) and self.stack[-1].key is None

    def open(self, collection: Map | Seq, tag: str | None = None, anchor: str | None = None) -> None:
        self.stack.append(_Open(collection, tag, anchor, self.count))
        self._check_limits(collection.line, 0)

    def close(self) -> None:
        done = self.stack.pop()
        weight, self.count = self.count - done.count_before + _COLLECTION_WEIGHT, done.count_before
        line = done.collection.line
        self.add(_Value(_tagged(done.tag, done.collection, line), line, weight, done.height), done.anchor)

    def add(self, item: _Value, anchor: str | None = None) -> None:
        self.count += item.weight
        self._check_limits(item.line, item.height)
        if anchor:
            self.anchors[anchor] = item
        if not self.stack:
            self.documents.append(item.value)
            return
        parent = self.stack[-1]
        parent.height = max(parent.height, item.height + 1)
        if isinstance(parent.collection, Seq):
            parent.collection.append(item.value)
            parent.collection.lines.append(item.line)
        elif parent.key is None:
            parent.key = item
        else:
            self._put(parent.collection, parent.key, item)
            parent.key = None

    def _put(self, mapping: Map, key: _Value, item: _Value) -> None:
        if isinstance(key.value, Map | Seq | Tagged):
            raise CallpathError(f"{self.name}:{key.line}: a key must be plain text", _YAML_HINTS["{{"])
        if key.value is _MERGE:
            self._merge(mapping, item)
            return
        name = str(key.value)
        if mapping.lines.get(name, 0) >= mapping.line:
            mapping.repeated.append(name)
        mapping[name], mapping.lines[name], mapping.value_lines[name] = item.value, key.line, item.line

    def _merge(self, mapping: Map, item: _Value) -> None:
        for source in item.value if isinstance(item.value, Seq) else [item.value]:
            if not isinstance(source, Map):
                raise self.error(item.line, "`<<` takes a mapping or a list of mappings")
            for name, value in source.items():
                if name not in mapping:
                    mapping[name] = value
                    mapping.lines[name], mapping.value_lines[name] = source.lines[name], source.value_lines[name]

    def _check_limits(self, line: int, height: int) -> None:
        if len(self.stack) + height > MAX_DEPTH:
            raise self.error(line, _TOO_DEEP)
        if self.count > MAX_VALUES:
            raise self.error(line, _TOO_MANY)


_MERGE = object()


def _parse_yaml(text: str, builder: _Builder, first_line: int) -> list[Any]:
    for kind, event in _yaml_events(text, builder, first_line):
        line = first_line + event.start_mark.line
        if kind == "ScalarEvent":
            line += event.style in ("|", ">")
            value = _scalar(event, builder.expects_key())
            builder.add(_Value(_tagged(event.tag, value, line), line, _weight(event.value)), event.anchor)
        elif kind in ("MappingStartEvent", "SequenceStartEvent"):
            builder.open(Map(line) if kind == "MappingStartEvent" else Seq(line), event.tag, event.anchor)
        elif kind in ("MappingEndEvent", "SequenceEndEvent"):
            builder.close()
        elif kind == "AliasEvent":
            if event.anchor not in builder.anchors:
                message = f"{builder.name}:{line}: alias *{event.anchor} has no finished anchor before it"
                raise CallpathError(message, "quote a value that starts with *")
            builder.add(builder.anchors[event.anchor]._replace(line=line))
    return [document for document in builder.documents if document is not None]


def _yaml_events(text: str, builder: _Builder, first_line: int) -> Iterator[tuple[str, Any]]:
    import yaml

    try:
        for event in yaml.parse(text.encode(errors="replace"), yaml.CSafeLoader):
            yield type(event).__name__, event
    except yaml.MarkedYAMLError as error:
        line = first_line + (error.problem_mark.line if error.problem_mark else 0)
        message = f"{builder.name}:{line}: not valid YAML: {error.problem} {error.context or ''}".rstrip()
        raise CallpathError(message, _yaml_hint(text.split("\n")[: line - first_line + 1][-2:])) from None
    except UnicodeDecodeError:
        raise CallpathError(f"{builder.name}: not valid YAML: a tag's %-escapes are not UTF-8") from None
    except yaml.reader.ReaderError as error:
        line = first_line + text.encode(errors="replace").count(b"\n", 0, error.position)
        raise builder.error(line, f"not valid YAML: {error.reason}") from None


def _yaml_hint(lines: list[str]) -> str | None:
    """What pasting or templating left at the error, or on the line before it."""
    return next((hint for sign, hint in _YAML_HINTS.items() if any(sign in line for line in lines)), None)


def _scalar(event: Any, is_key: bool) -> Any:
    text, tag = event.value, event.tag
    plain = not event.style and not tag
    if is_key:
        return _MERGE if plain and text == "<<" else text
    if plain or (tag and tag.removeprefix(_CORE_TAG) in ("bool", "int", "float", "null")):
        return plain_scalar(text)
    return text


def plain_scalar(text: str) -> Any:
    """The value of unquoted YAML text."""
    if text in _WORDS:
        return _WORDS[text]
    digits = text if text.startswith("_") else text.replace("_", "")
    if integer := _INTEGER.fullmatch(digits):
        return int(digits, 8 if integer["octal"] else 0)
    return float(digits) if _FLOAT.fullmatch(digits) else text


def _tagged(tag: str | None, value: Any, line: int) -> Any:
    return Tagged(tag, value, line) if tag and tag != "!" and not tag.startswith(_CORE_TAG) else value


def _weight(text: str) -> int:
    return 1 + len(text) // _CHARACTERS_PER_VALUE
