"""A user's configuration, and what `check` finds in their policy, as `diff` and `report` show them."""

from collections.abc import Iterable, Iterator

from analyzer.evidence.upgrade import Side
from analyzer.iam.findings import Finding
from analyzer.render.check import entries
from analyzer.render.document import Fact, Line, Span, code, codes, strong
from analyzer.render.needs import input_lines


def configuration_facts(side: Side) -> Iterator[Fact]:
    yield from (Fact(label[0].upper() + label[1:], [text]) for label, text in input_lines(side.deployment))
    if side.review:
        yield Fact("Policy", [side.review.chosen])


def finding_lines(findings: Iterable[Finding]) -> list[Line]:
    """Findings that differ only in their action share a line."""
    lines: list[Line] = []
    for entry in entries(findings):
        first = entry.first
        line: list[Span | str] = [strong(first.kind)]
        line += [" in ", code(entry.where), ": "] if entry.where else [": "]
        line += [*codes(entry.actions), " " * bool(entry.actions), entry.summary]
        if entry.symptom and first.use:
            line += [" If denied, ", Span(entry.symptom, at=first.use.on_denied.at), "."]
        line += [f" Fix: {'; or '.join(first.fixes)}"] if first.fixes else []
        lines.append(line)
    return lines


def policy_facts(side: Side, action: str) -> Iterator[Fact]:
    if side.is_granted(action):
        yield Fact("Your policy", ["grants it"])
    yield from (Fact("Your policy", [code(action), f" {each.summary}"]) for each in side.findings_on(action))
