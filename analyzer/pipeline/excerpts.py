"""The source lines behind a manifest's locations, where the source is at hand. No remote is ever contacted."""

import re
from contextlib import suppress
from typing import Self

from analyzer.errors import CallpathError
from analyzer.manifest.location import Location
from analyzer.manifest.model import Manifest
from analyzer.pipeline.opening import directory_tree
from analyzer.pipeline.program import Program
from analyzer.pipeline.selection import Selection, is_directory
from analyzer.source.commit import CommitTree
from analyzer.source.directory import DirectoryTree
from analyzer.source.tree import FileTree
from analyzer.source.urls import is_url

_COMMIT = re.compile("[0-9a-f]{40}|[0-9a-f]{64}")


class Excerpts:
    """Use it in a `with` block. `version` is the VERSION that gave the manifest, which matters for a directory."""

    def __init__(self, manifest: Manifest, selection: Selection, version: str = "") -> None:
        self._source = manifest.source
        self._version = version
        self._program = Program(selection._replace(offline=True))
        self._trees: dict[str, FileTree | None] = {}
        self._lines: dict[tuple[str, str], list[str]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._program.repositories.close()

    def around(self, location: Location, before: int = 0, after: int = 0) -> list[tuple[int, str]]:
        """The number and text of the location's line and its neighbours; empty if the source is not at hand."""
        lines = self._file(location.module, location.file)
        if not 1 <= location.line <= len(lines):
            return []
        first = max(1, location.line - before)
        return list(enumerate(lines[first - 1 : location.line + after], first))

    def _file(self, module: str, path: str) -> list[str]:
        if (module, path) not in self._lines:
            self._lines[module, path] = []
            with suppress(CallpathError):
                if module not in self._trees:
                    self._trees[module] = None
                    self._trees[module] = self._followed_tree(module) if module else self._own_tree()
                if tree := self._trees[module]:
                    text = tree.read(path).decode("utf-8-sig", errors="replace")
                    self._lines[module, path] = re.split("\r?\n", text.removesuffix("\n").removesuffix("\r"))
        return self._lines[module, path]

    def _own_tree(self) -> FileTree | None:
        if is_directory(self._version):
            return directory_tree(self._program, self._version)[0]
        profile = self._program.named_profile
        given = self._program.selection.repo or (profile.repo if profile else None)
        return self._commit_tree(given, self._source.repo, self._source.commit)

    def _followed_tree(self, path: str) -> FileTree | None:
        module = next((module for module in self._source.modules if module.path == path), None)
        profile = self._program.named_profile
        given = self._program.supplied_modules.get(path) or (profile.follow.get(path) if profile else None)
        if module is None:
            return None
        if module.commit is None:
            return DirectoryTree(given) if given and not is_url(given) else None
        return self._commit_tree(given, module.repo, module.commit)

    def _commit_tree(self, given: str | None, recorded: str | None, commit: str | None) -> FileTree | None:
        # A stored manifest is anyone's: it may name a public repository, but no directory of this machine.
        public = recorded if recorded and recorded.startswith(("https://", "http://")) else None
        if commit and _COMMIT.fullmatch(commit):
            for place in filter(None, (given, public)):
                with suppress(CallpathError):
                    return CommitTree(self._program.repositories.open(place), commit)
        return None
