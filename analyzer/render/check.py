"""`callpath check` as text, Markdown and JSON."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from analyzer.iam.findings import SEVERITIES, Finding, Review, Size
from analyzer.manifest.location import Location
from analyzer.manifest.model import SCHEMA_VERSION, Manifest
from analyzer.render.columns import labelled, wrapped
from analyzer.render.needs import failure
from analyzer.render.style import Style
from analyzer.render.templates import render_template

_LOOKS = {"error": ("red", "bold"), "warning": ("yellow", "bold"), "note": ("cyan",)}


class Entry(NamedTuple):
    """Findings that differ only in their action, shown as one."""

    first: Finding
    actions: list[str]

    @property
    def summary(self) -> str:
        """What is wrong, to be read after the actions."""
        return f"each {self.first.summary}" if len(self.actions) > 1 else self.first.summary

    @property
    def symptom(self) -> str | None:
        return symptom(self.first) if len(self.actions) < 2 or self.first.kind == "latent" else None

    @property
    def where(self) -> str:
        return where(self.first.at)


def entries(findings: Iterable[Finding]) -> list[Entry]:
    grouped: dict[object, Entry] = {}
    for each in findings:
        # An error keeps its own symptom and evidence.
        alone = each.action if each.severity == "error" else symptom(each) if each.kind == "latent" else None
        key = (each.kind, each.severity, each.summary, each.fixes, each.accepted, each.at and each.at.file, alone)
        grouped.setdefault(key, Entry(each, [])).actions.extend(filter(None, [each.action]))
    return list(grouped.values())


def symptom(finding: Finding) -> str | None:
    """What the operator sees when the call is denied."""
    if not finding.use or finding.kind in ("broad", "unused"):
        return None
    fatal = " (fatal)" if finding.use.on_denied.effect == "crash" else ""
    return failure(finding.use) + fatal


def message(finding: Finding) -> str:
    """The whole finding in a few sentences."""
    sentences = [f"{finding.action} {finding.summary}" if finding.action else finding.summary]
    sentences += [f"If denied, {effect}."] if (effect := symptom(finding)) else []
    sentences += [f"Fix: {'; or '.join(finding.fixes)}.".replace("?.", "?")] if finding.fixes else []
    return " ".join(sentences)


def where(at: Location | None) -> str:
    return "" if at is None else str(at) if at.line else at.file


def check_json(manifest: Manifest, review: Review) -> str:
    result = {
        "schema_version": SCHEMA_VERSION,
        "generator": manifest.generator,
        "source": manifest.source,
        "chosen": review.chosen,
        "granted": review.granted,
        "findings": [finding_json(finding) for finding in review.findings],
        "accepted": [{**finding_json(finding), "reason": finding.accepted} for finding in review.accepted],
        "sizes": review.sizes,
        "notes": review.notes,
        "gaps": manifest.gaps,
    }
    return json.dumps(msgspec.to_builtins(result), indent=2) + "\n"


def finding_json(finding: Finding) -> dict[str, object]:
    return {
        "kind": finding.kind,
        "severity": finding.severity,
        "action": finding.action,
        "message": message(finding),
        "at": finding.at,
        "on_denied": finding.use and finding.use.on_denied,
        "evidence": finding.evidence,
        "fixes": finding.fixes,
    }


def check_markdown(manifest: Manifest, review: Review) -> str:
    return render_template(
        "check.md.j2",
        title=_title(manifest, review),
        review=review,
        standing=entries(review.findings),
        accepted=entries(review.accepted),
        notes=_notes(review),
    )


def check_text(manifest: Manifest, review: Review, style: Style) -> str:
    lines = wrapped("", 0, review.chosen)
    for entry in entries((*review.findings, *review.accepted)):
        finding = entry.first
        looks = ("dim",) if finding.accepted else _LOOKS[finding.severity]
        label = style(f"{'accepted' if finding.accepted else finding.severity}[{finding.kind}]", *looks)
        lines += ["", f"{label} {style(entry.where, 'bold')}".rstrip()]
        lines += wrapped("  ", 2, f"{', '.join(entry.actions)}{':' * (len(entry.actions) > 1)} {entry.summary}".strip())
        lines += labelled(list(_details(entry)), "    ", style)
    lines += ["", style("Notes", "bold"), *(line for note in _notes(review) for line in wrapped("  - ", 4, note))]
    return "\n".join([*lines, "", style(_title(manifest, review), "bold")]) + "\n"


def _details(entry: Entry) -> Iterator[tuple[str, str]]:
    finding = entry.first
    if finding.accepted:
        yield "because", finding.accepted
        return
    if entry.symptom:
        yield "if denied", entry.symptom
    if finding.evidence and len(entry.actions) < 2:
        yield "evidence", finding.evidence.url or str(finding.evidence)
    for index, fix in enumerate(finding.fixes):
        yield "or" if index else "fix", fix


def _title(manifest: Manifest, review: Review) -> str:
    source = manifest.source
    counts = Counter(entry.first.severity for entry in entries(review.findings))
    tally = [f"{counts[each]} {each}{'s' * (counts[each] != 1)}" for each in SEVERITIES]
    tally += [f"{len(review.accepted)} accepted"] if review.accepted else []
    return f"{' '.join(filter(None, (source.target or source.main, source.ref)))}: {', '.join(tally)}"


def _notes(review: Review) -> list[str]:
    sizes = [f"Characters without white space: {'; '.join(map(_size, review.sizes))}."] if review.sizes else []
    return [*review.notes, *sizes]


def _size(size: Size) -> str:
    return f"{size.document} {'' if size.exact else 'at least '}{size.characters:,} of {size.limit:,}"
