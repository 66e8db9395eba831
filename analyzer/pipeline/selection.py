"""Which program is meant, and where its source may come from."""

from typing import NamedTuple


class Selection(NamedTuple):
    """The command line's options of the same names."""

    target: str | None = None
    repo: str | None = None
    main: str | None = None
    follow: tuple[str, ...] = ()
    cache_dir: str | None = None
    offline: bool = False
