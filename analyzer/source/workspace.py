"""What analysis needs of source: trees of files, and where each import path is."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from analyzer.manifest.location import Location
from analyzer.manifest.model import Source


class Tree(Protocol):
    """The regular files of one commit or directory. Paths start at the repository's root and use `/`."""

    def files(self, directory: str) -> Mapping[str, str]:
        """The path and content hash of each file directly in `directory`, sorted; empty if there is none."""

    def walk(self, directory: str) -> Sequence[str]:
        """The path of each file at any depth under `directory`, sorted."""

    def read(self, path: str) -> bytes: ...

    def location(self, path: str, line: int) -> Location: ...


class PackageDirectory(NamedTuple):
    tree: Tree
    directory: str


class Workspace(Protocol):
    """One version of one program."""

    @property
    def source(self) -> Source: ...

    @property
    def tree(self) -> Tree: ...

    def locate(self, import_path: str) -> PackageDirectory | None:
        """Where a package of the main module or a followed one is; None for unseen code."""
