"""Findings that a user accepts, each with a reason, in a file kept beside the policy."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from analyzer.documents import line_of, load_documents
from analyzer.errors import CallpathError
from analyzer.iam.findings import Finding, Kind, Review

_SHAPE = "the file is a list of entries with `kind` and `reason`, and `action` or `contains` to say which finding"


class Acceptance(Struct, frozen=True, forbid_unknown_fields=True):
    kind: Kind
    reason: str
    action: str | None = None
    contains: str | None = None

    def covers(self, finding: Finding) -> bool:
        is_action = self.action is None or self.action.lower() == (finding.action or "").lower()
        return self.kind == finding.kind and is_action and (self.contains or "") in finding.summary


def load_acceptances(path: Path) -> list[tuple[str, Acceptance]]:
    """Each entry, after its file and line."""
    found = []
    for document in load_documents(path):
        if not isinstance(document, list):
            raise CallpathError(f"{path}:{line_of(document)}: expected a list of accepted findings", _SHAPE)
        for index, entry in enumerate(document):
            at = f"{path}:{line_of(document, index)}"
            try:
                acceptance = msgspec.convert(entry, Acceptance)
            except msgspec.ValidationError as error:
                raise CallpathError(f"{at}: {error}", _SHAPE) from None
            if not acceptance.reason.strip():
                raise CallpathError(f"{at}: the reason is empty", _SHAPE)
            if not (acceptance.action or acceptance.contains):
                raise CallpathError(
                    f"{at}: this would accept every `{acceptance.kind}` finding, future ones too", _SHAPE
                )
            found.append((at, acceptance))
    return found


def accept(review: Review, acceptances: Sequence[tuple[str, Acceptance]]) -> tuple[Review, list[str]]:
    """The review with its accepted findings set aside, and the place of each entry that matches none."""
    judged = [
        replace(finding, accepted=next((each.reason for _, each in acceptances if each.covers(finding)), None))
        for finding in review.findings
    ]
    stale = [at for at, each in acceptances if not any(map(each.covers, review.findings))]
    standing = tuple(finding for finding in judged if not finding.accepted)
    return replace(review, findings=standing, accepted=tuple(each for each in judged if each.accepted)), stale
