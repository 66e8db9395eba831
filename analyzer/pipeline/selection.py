"""What the user asked for: which program, and which form of VERSION."""

import os
from typing import NamedTuple


class Selection(NamedTuple):
    """The command line's options of the same names."""

    target: str | None = None
    repo: str | None = None
    main: str | None = None
    follow: tuple[str, ...] = ()
    cache_dir: str | None = None
    offline: bool = False


def is_stored(version: str) -> bool:
    return version.lower().endswith((".json", ".yaml", ".yml")) and not os.path.isdir(version)


def is_range(version: str) -> bool:
    return ".." in version and version != ".." and not version.startswith(("./", "../", "/")) and not is_stored(version)


def is_directory(version: str) -> bool:
    return version.startswith((".", "/")) and not is_stored(version) and not is_range(version)
