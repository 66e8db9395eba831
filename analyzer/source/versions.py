"""Tags as versions: their order, their spellings, and which of them are releases."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from analyzer.errors import CallpathError
from analyzer.source.repository import Repository

LATEST = "latest"
_VERSION = re.compile(r"v?(\d{1,18})\.(\d{1,18})(?:\.(\d{1,18}))?(?:-([\w.-]+))?(?:\+[\w.-]+)?")


class Version(NamedTuple):
    """Sorts in semantic versioning's order."""

    numbers: tuple[int, ...]
    is_release: bool
    label: tuple[tuple[bool, int, str], ...]


class Revision(NamedTuple):
    ref: str
    commit: str


def parse_version(text: str) -> Version | None:
    match = _VERSION.fullmatch(text)
    if not match:
        return None
    label = tuple((not part.isdigit(), len(part) * part.isdigit(), part) for part in (match[4] or "").split("."))
    return Version(tuple(int(number or 0) for number in match.groups()[:3]), not match[4], label)


def version_order(ref: str) -> tuple[tuple[Version, ...], str]:
    """A sort key for refs of any prefix."""
    version = parse_version(re.sub(r"^\D*", "", ref))
    return (version,) if version else (), ref


class Versions:
    """One program's versions in a repository. Its tags start with the first of `prefixes` that any version has."""

    def __init__(self, repository: Repository, prefixes: Sequence[str]) -> None:
        repository.refresh()
        self._repository = repository
        self._commits = repository.tags()
        self._prefix = next((prefix for prefix in prefixes if self._versions_after(prefix)), prefixes[-1])
        self._versions = self._versions_after(self._prefix)

    def _versions_after(self, prefix: str) -> dict[str, Version]:
        tags = (tag for tag in self._commits if tag.startswith(prefix))
        found = [(version, tag) for tag in tags if (version := parse_version(tag.removeprefix(prefix)))]
        return {tag: version for version, tag in sorted(found)}

    def tags(self) -> list[str]:
        """In version order. With no prefix to tell whose they are, tags that are not versions follow, by name."""
        return [*self._versions, *sorted(() if self._prefix else self._commits.keys() - self._versions.keys())]

    def releases(self, first: str = "", last: str = "") -> list[str]:
        """From `first` to `last` inclusive; an empty end is open."""
        low, high = (self._version_of(end) if end else None for end in (first, last))
        if low and high and low > high:
            raise CallpathError(f"the range {first}..{last} runs backwards", f"write {last}..{first}")
        return [
            tag
            for tag, version in self._versions.items()
            if version.is_release and (low or version) <= version <= (high or version)
        ]

    def resolve(self, name: str) -> Revision:
        if name == LATEST and (releases := self.releases()):
            name = releases[-1]
        bare = name.removeprefix(self._prefix).removeprefix("v")
        spellings = [tag for tag in (self._prefix + bare, f"{self._prefix}v{bare}") if tag in self._versions]
        for tag in [name] if name in self._versions else [*spellings, name]:
            if tag in self._commits:
                return Revision(tag, self._commits[tag])
        if commit := self._repository.commit(name):
            return Revision(name, commit)
        raise CallpathError(f'no tag, branch or commit "{name}" in {self._repository.name}', self._hint(name, bare))

    def _version_of(self, end: str) -> Version:
        tag = self.resolve(end).ref
        if tag not in self._versions:
            raise CallpathError(f'"{end}" is not a version tag, so it cannot end a range')
        return self._versions[tag]

    def _hint(self, name: str, bare: str) -> str:
        import difflib

        if os.path.isdir(name):
            return f"to analyse that directory, write ./{name}"
        if self._repository.is_shallow():
            return "it is a shallow clone: run `git fetch --unshallow --tags` there"
        wanted = parse_version(bare)
        if wanted and self._versions:
            closest = min(self._versions, key=lambda tag: _distance(wanted, self._versions[tag]))
            return f"the closest tag is {closest}"
        names = [ref.split("/", 2)[2] for ref in self._repository.refs()]
        if close := difflib.get_close_matches(name, names, 1):
            return f"the closest is {close[0]}"
        return (
            f"the newest tag is {[*self._versions][-1]}" if self._versions else "it has no version tags: give a branch"
        )


def _distance(wanted: Version, other: Version) -> tuple[int, ...]:
    """Once a number differs, the versions nearest to that side come first."""
    distance, side = [], 0
    for ours, theirs in zip(wanted.numbers, other.numbers, strict=True):
        distance.append(side * theirs if side else abs(theirs - ours))
        side = side or (theirs > ours) - (theirs < ours)
    return (*distance, other.is_release != wanted.is_release)
