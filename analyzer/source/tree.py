"""What a commit and a directory have in common: listing, and symbolic links that cannot lead outside."""

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from typing import Literal

from analyzer.errors import CallpathError
from analyzer.manifest.location import Location

EntryKind = Literal["file", "directory", "link"]

_MAX_LINKS = 40


def join(*parts: str) -> str:
    """A normal path, in which the root is the empty string."""
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def ancestors(directory: str) -> Iterator[str]:
    """The directory itself, then each above it, ending with the root."""
    while directory.strip("/"):
        yield directory
        directory = posixpath.dirname(directory)
    yield ""


class FileTree(ABC):
    """Implements `Tree`. The abstract methods are only ever given paths that pass through no link."""

    def __init__(self, module: str) -> None:
        self._module = module
        self._real_paths: dict[str, tuple[str, EntryKind] | None] = {"": ("", "directory")}
        self._files: dict[str, Mapping[str, str]] = {}

    @abstractmethod
    def _entries(self, directory: str) -> Mapping[str, EntryKind]: ...

    @abstractmethod
    def _link_target(self, path: str) -> str: ...

    @abstractmethod
    def _hash(self, path: str) -> str: ...

    @abstractmethod
    def _content(self, path: str) -> bytes: ...

    def _url(self, path: str, line: int) -> str | None:
        return None

    def files(self, directory: str) -> Mapping[str, str]:
        if directory not in self._files:
            real_paths = {path: real for path in self._children(directory) if (real := self._real(path, "file"))}
            self._files[directory] = _Hashes(real_paths, self._hash)
        return self._files[directory]

    def broken_links(self, directory: str) -> list[str]:
        """Those that dangle, loop or lead outside the tree."""
        return [path for path in self._children(directory) if not self.has(path) and self._real_paths[path] is None]

    def directories(self, directory: str) -> list[str]:
        """Links to directories are left out, as Go's `./...` leaves them."""
        entries = self._entries_through_links(directory)
        return [join(directory, name) for name in sorted(entries) if entries[name] == "directory"]

    def walk(self, directory: str) -> list[str]:
        found: list[str] = []
        pending = [directory]
        while pending:
            found += self.files(current := pending.pop())
            pending += self.directories(current)
        return sorted(found)

    def has(self, path: str) -> bool:
        return self._real(path, "file") is not None

    def read(self, path: str) -> bytes:
        real = self._real(path, "file")
        if real is None:
            raise CallpathError(f"{path} is not a file of the analysed source")
        return self._content(real)

    def location(self, path: str, line: int) -> Location:
        real = self._real(path, "file") or path
        return Location(real, line, self._url(real, line), self._module)

    def _entries_through_links(self, directory: str) -> Mapping[str, EntryKind]:
        real = self._real(directory, "directory")
        return {} if real is None else self._entries(real)

    def _children(self, directory: str) -> list[str]:
        return [join(directory, name) for name in sorted(self._entries_through_links(directory))]

    def _real(self, path: str, kind: EntryKind) -> str | None:
        if path not in self._real_paths:
            self._real_paths[path] = self._resolve(path)
        found = self._real_paths[path]
        return found[0] if found and found[1] == kind else None

    def _resolve(self, path: str) -> tuple[str, EntryKind] | None:
        """Follow a path as the system would, giving up where it leaves the tree."""
        if path.startswith("/"):
            return None
        real, links, pending = "", 0, path.split("/")[::-1]
        kind: EntryKind = "directory"
        while pending:
            name = pending.pop()
            if kind != "directory" or (name == ".." and not real):
                return None
            if name in ("", ".", ".."):
                real = join(real, name)
                continue
            entry, child = self._entries(real).get(name), f"{real}/{name}" if real else name
            if entry is None:
                return None
            if entry != "link":
                real, kind = child, entry
                continue
            target, links = self._link_target(child), links + 1
            if target.startswith("/") or links > _MAX_LINKS:
                return None
            pending += target.split("/")[::-1]
        return real, kind


class _Hashes(Mapping[str, str]):
    """Hashes on demand, so that a built binary beside the source is never read."""

    def __init__(self, real_paths: dict[str, str], hash_of: Callable[[str], str]) -> None:
        self._real_paths = real_paths
        self._hash_of = hash_of

    def __getitem__(self, path: str) -> str:
        return self._hash_of(self._real_paths[path])

    def __contains__(self, path: object) -> bool:
        return path in self._real_paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._real_paths)

    def __len__(self) -> int:
        return len(self._real_paths)
