"""Find and read the files that `--config` names."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from analyzer.deployment.notice import Notice
from analyzer.deployment.unknown import OpenMap, Origin, Unknown, pattern_of, without_placeholders
from analyzer.documents import Map, Seq, Tagged, line_of, parse_documents
from analyzer.errors import CallpathError

MAX_FILES = 10_000
"""In one directory, at any depth."""

TERRAFORM_SUFFIXES = (".tf", ".tofu")
_SUFFIXES = (".yaml", ".yml", ".json", *TERRAFORM_SUFFIXES)


class File(NamedTuple):
    path: Path
    named: bool
    """False for one that was only found in a directory, and so may be about something else."""
    within: Path
    """The directory outside which nothing that it refers to is read."""


class Document(NamedTuple):
    value: Any
    at: Origin
    named: bool

    def inner(self, value: object) -> "Document":
        return Document(value, Origin(self.at.file, line_of(value, default=0) or self.at.line), self.named)


class Written(Map):
    """A map that still knows its file after values have been merged."""

    at: Origin


def files_in(path: Path, notices: list[Notice]) -> list[File]:
    """The file itself, or the YAML, JSON and Terraform files under a directory, apart from hidden ones."""
    if not os.path.isdir(path):
        return [File(path, True, path.parent)]
    files = []
    top = path.resolve()
    for found in _walk(path):
        if not Path(os.path.realpath(found)).is_relative_to(top):
            notices.append(Notice("ambiguous-input", "not read: it links outside the directory", Origin(str(found))))
        elif os.path.isfile(found) and found.suffix.lower() in _SUFFIXES:
            files.append(File(found, False, path))
        if len(files) > MAX_FILES:
            raise CallpathError(f"{path} holds more than the limit of {MAX_FILES:,} files", "name a smaller directory")
    if not files:
        raise CallpathError(f"{path} holds no YAML, JSON or Terraform file")
    return files


def _walk(top: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise CallpathError(f"cannot read {error.filename}: {error.strerror}")

    for directory, subdirectories, names in os.walk(top, onerror=refuse):
        subdirectories[:] = sorted(name for name in subdirectories if not name.startswith("."))
        entries = [*sorted(name for name in names if name.lower().endswith(_SUFFIXES)), *subdirectories]
        yield from (Path(directory, name) for name in entries if not name.startswith("."))


def settled(value: Any, file: str) -> Any:
    """A copy in which placeholders and tagged values are Unknown."""
    if isinstance(value, str):
        return without_placeholders(value)
    if isinstance(value, Tagged):
        return Unknown(f"is tagged {value.tag[:60]}")
    if isinstance(value, list):
        items = Seq(line_of(value, default=0))
        items.lines = value.lines if isinstance(value, Seq) else []
        items += (settled(item, file) for item in value)
        return items
    if not isinstance(value, dict):
        return value
    entries = Written(line_of(value, default=0))
    entries.at = Origin(file, entries.line or None)
    entries.lines = value.lines if isinstance(value, Map) else {}
    rest = value.rest if isinstance(value, OpenMap) else None
    for key, inner in value.items():
        name = without_placeholders(key)
        if isinstance(name, Unknown):
            rest = Unknown(name.why)
        else:
            entries[name] = settled(inner, file)
    return OpenMap(entries, rest) if rest else entries


def embedded(text: object, at: Origin) -> Sequence[Any]:
    """The documents of YAML text that starts at `at` inside another file."""
    if not isinstance(text, str | Unknown):
        return [] if text is None else [text]
    source = without_placeholders(text) if isinstance(text, str) else text
    if isinstance(source, str):
        return parse_documents(source, at.file, at.line or 1)
    # A template need not be valid YAML until it is filled in.
    for attempt in (pattern_of(text), source.pattern):
        with suppress(CallpathError):
            documents = parse_documents(attempt, at.file, at.line or 1)
            return [document if isinstance(document, dict) else Unknown(source.why) for document in documents]
    return [Unknown(source.why)]


def value_origin(container: object, key: str, at: Origin) -> Origin:
    """Where the text of a map's value starts."""
    return Origin(at.file, container.value_lines.get(key, at.line) if isinstance(container, Map) else at.line)
