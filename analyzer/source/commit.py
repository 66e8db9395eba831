"""The files of one commit, read by hash with no checkout."""

from collections.abc import Mapping

from analyzer.source.repository import Repository
from analyzer.source.tree import EntryKind, FileTree
from analyzer.source.urls import permalink

_LINK_MODE = "120000"


class CommitTree(FileTree):
    def __init__(self, repository: Repository, commit: str, address: str | None = None, module: str = "") -> None:
        super().__init__(module)
        self.address = address
        """The web address that permalinks start with."""
        self.commit = commit
        self._repository = repository
        self._blobs: dict[str, str] = {}
        self._directories: dict[str, dict[str, EntryKind]] = {"": {}}
        for mode, blob, path in repository.listing(commit):
            self._blobs[path] = blob
            self._enter(path, "link" if mode == _LINK_MODE else "file")

    def _enter(self, path: str, kind: EntryKind) -> None:
        directory, _, name = path.rpartition("/")
        while directory not in self._directories:
            self._directories[directory] = {name: kind}
            (directory, _, name), kind = directory.rpartition("/"), "directory"
        self._directories[directory][name] = kind

    def _entries(self, directory: str) -> Mapping[str, EntryKind]:
        return self._directories[directory]

    def _link_target(self, path: str) -> str:
        return self._content(path).decode(errors="replace")

    def _hash(self, path: str) -> str:
        return self._blobs[path]

    def _content(self, path: str) -> bytes:
        return self._repository.read(self._blobs[path], path, self.commit)

    def _url(self, path: str, line: int) -> str | None:
        return permalink(self.address, self.commit, path, line)
