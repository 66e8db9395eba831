"""A place in analysed source."""

from msgspec import Struct


class Location(Struct, frozen=True, omit_defaults=True):
    """A line of a file, with a permalink pinned to its repository's commit."""

    file: str
    line: int
    url: str | None
    module: str = ""
    """The followed module that holds the file; empty for the program's own repository."""

    @property
    def order(self) -> tuple[str, str, int]:
        return self.module, self.file, self.line

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"
