"""Warnings about a user's configuration."""

from collections.abc import Iterable
from typing import Literal
from unicodedata import normalize

from msgspec import Struct

from analyzer.deployment.unknown import Origin


class Notice(Struct, frozen=True):
    kind: Literal["ignored-setting", "unknown-value", "other-version", "ambiguous-input"]
    message: str
    at: Origin
    hint: str | None = None

    def __str__(self) -> str:
        return f"{self.at}: {self.message}" + (f"; {self.hint}" if self.hint else "")


def nearest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The known name that `name` most resembles, whatever its letter case."""
    from difflib import get_close_matches

    by_lower = {candidate.lower(): candidate for candidate in sorted(known)}
    matches = get_close_matches(normalize("NFKC", name[:200]).lower(), by_lower, n=1, cutoff=cutoff)
    return by_lower[matches[0]] if matches else None
