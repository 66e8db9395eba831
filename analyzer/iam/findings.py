"""What checking a policy finds."""

from typing import Literal, get_args

from msgspec import Struct

from analyzer.manifest.location import Location
from analyzer.manifest.model import Use

Kind = Literal[
    "missing", "blocked", "mismatch", "too-large", "ignored-setting", "unverified", "broad", "latent", "unused"
]
Severity = Literal["error", "warning", "note"]
KINDS: tuple[Kind, ...] = get_args(Kind)
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
"""Worst first."""


class Finding(Struct, frozen=True):
    kind: Kind
    severity: Severity
    action: str | None
    summary: str
    """What is wrong, in words that follow the action's name."""
    at: Location | None
    """In the user's files; line 0 stands for a whole file or an option."""
    fixes: tuple[str, ...] = ()
    """Any one of them will do."""
    use: Use | None = None
    """The call that fails worst."""
    gap: Location | None = None
    accepted: str | None = None
    """The reason for which the user accepts it."""

    @property
    def evidence(self) -> Location | None:
        """In the program's source."""
        return self.use.site if self.use else self.gap


class Size(Struct, frozen=True):
    """A document's length without white space."""

    document: str
    characters: int
    limit: int
    exact: bool
    """False when unknown parts can make it longer."""


class Review(Struct, frozen=True):
    granted: tuple[str, ...]
    findings: tuple[Finding, ...]
    """Worst first."""
    chosen: str
    at: Location | None
    """The first document."""
    sizes: tuple[Size, ...]
    notes: tuple[str, ...]
    """What was assumed, and what was not checked."""
    accepted: tuple[Finding, ...] = ()

    def fails(self, threshold: Severity = "error") -> bool:
        return any(SEVERITIES.index(each.severity) <= SEVERITIES.index(threshold) for each in self.findings)


def worst_first(finding: Finding) -> tuple[int, int, str]:
    return SEVERITIES.index(finding.severity), KINDS.index(finding.kind), finding.action or ""
