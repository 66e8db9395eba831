"""The files of a directory as they are on disk, with a record of all that was looked at."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from analyzer.documents import read_bytes
from analyzer.errors import CallpathError
from analyzer.source.repository import blob_hash
from analyzer.source.tree import EntryKind, FileTree


class Observations(Struct):
    """All that an analysis saw of a directory. While none of it changes, neither does the result."""

    root: str
    mount: str
    listings: dict[str, dict[str, EntryKind]] = {}
    links: dict[str, str] = {}
    hashes: dict[str, str] = {}

    def still_hold(self) -> bool:
        now = DirectoryTree(self.root, self.mount)
        try:
            return (
                all(now._entries(path) == entries for path, entries in self.listings.items())
                and all(now._link_target(path) == target for path, target in self.links.items())
                and all(now._hash(path) == content for path, content in self.hashes.items())
            )
        except CallpathError:
            return False


class DirectoryTree(FileTree):
    """`mount` is the directory's place in its repository, and so the start of every path."""

    def __init__(self, root: str, mount: str = "", module: str = "") -> None:
        super().__init__(module)
        if not os.path.isdir(root):
            raise CallpathError(f"{root} is not a directory")
        self.seen = Observations(os.path.realpath(root), mount)

    def _on_disk(self, path: str) -> Path:
        return Path(self.seen.root, path.removeprefix(self.seen.mount).lstrip("/"))

    def _entries(self, directory: str) -> Mapping[str, EntryKind]:
        if len(directory) < len(self.seen.mount):
            return {self.seen.mount.removeprefix(directory).lstrip("/").split("/")[0]: "directory"}
        if directory not in self.seen.listings:
            try:
                with os.scandir(self._on_disk(directory)) as entries:
                    self.seen.listings[directory] = {entry.name: kind for entry in entries if (kind := _kind(entry))}
            except OSError as error:
                raise _unreadable(error) from None
        return self.seen.listings[directory]

    def _link_target(self, path: str) -> str:
        link = self._on_disk(path)
        try:
            target = os.readlink(link)
        except OSError as error:
            raise _unreadable(error) from None
        self.seen.links[path] = os.path.relpath(target, link.parent) if os.path.isabs(target) else target
        return self.seen.links[path]

    def _hash(self, path: str) -> str:
        if path not in self.seen.hashes:
            try:
                with open(self._on_disk(path), "rb") as file:
                    header = b"blob %d\0" % os.fstat(file.fileno()).st_size
                    content = hashlib.file_digest(file, lambda: hashlib.sha1(header, usedforsecurity=False))
            except OSError as error:
                raise _unreadable(error) from None
            self.seen.hashes[path] = content.hexdigest()
        return self.seen.hashes[path]

    def _content(self, path: str) -> bytes:
        data = read_bytes(self._on_disk(path))
        content = blob_hash(data)
        if self.seen.hashes.setdefault(path, content) != content:
            raise CallpathError(f"{self._on_disk(path)} changed while it was being analysed", "run the command again")
        return data


def _kind(entry: os.DirEntry[str]) -> EntryKind | None:
    """None for git's own data, for pipes and devices, and for names that are not text."""
    if entry.name == ".git" or entry.name != entry.name.encode(errors="replace").decode():
        return None
    return "link" if entry.is_symlink() else "directory" if entry.is_dir() else "file" if entry.is_file() else None


def _unreadable(error: OSError) -> CallpathError:
    return CallpathError(f"cannot read {error.filename}: {error.strerror}")
