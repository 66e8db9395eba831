"""Findings about needed actions that the files neither allow nor deny for certain."""

from collections.abc import Iterable, Iterator, Sequence

from analyzer.iam.evaluate import Layer
from analyzer.iam.findings import Finding, Severity
from analyzer.iam.matching import IAM_PATH, Hole
from analyzer.iam.outcome import Doubt
from analyzer.iam.policy import ACCOUNT, Text, show
from analyzer.iam.probes import Probe

_SHOWN = 4


def unverified(doubted: Iterable[tuple[Doubt, Probe]], identity: Layer) -> Iterator[Finding]:
    """One finding for each action and unknown. Those of one unknown share their words, to be shown as one."""
    groups: dict[tuple[str, str], list[tuple[Doubt, Probe]]] = {}
    for doubt, probe in doubted:
        groups.setdefault((doubt.source, doubt.name), []).append((doubt, probe))
    for group in groups.values():
        by_action: dict[str, list[tuple[Doubt, Probe]]] = {}
        for doubt, probe in group:
            by_action.setdefault(probe.action, []).append((doubt, probe))
        wanted = [doubt.wants for doubt, _ in group if doubt.wants]
        for action, own in by_action.items():
            doubt, probe = own[0]
            is_error = doubt.source == "statement" and _hinges(identity, action, [probe for _, probe in own])
            severity: Severity = "error" if is_error else "warning"
            summary, fixes = _words(doubt, wanted)
            yield Finding("unverified", severity, action, summary, doubt.at, fixes, probe.use)


def _words(doubt: Doubt, wanted: Sequence[Text]) -> tuple[str, tuple[str, ...]]:
    tested = f" The policy tests {doubt.test}." if doubt.test else ""
    match doubt.source:
        case "statement":
            return f"may be denied, since what this statement does turns on {doubt.name}.", ()
        case "policy":
            spelt = [show(piece for piece in value if piece is not IAM_PATH) for value in wanted if _is_given(value)]
            values = " and ".join(list(dict.fromkeys(spelt))[:_SHOWN])
            summary = f"turns on {doubt.name}, which the policy's files do not give."
            return summary + (f" It must match {values}." if values else ""), ("give its value with --var",)
        case "place":
            option = "--account" if doubt.name == ACCOUNT else "--region"
            return f"turns on the deployment's {doubt.name}.", (f"give it with {option}",)
        case "config":
            summary = f"turns on what the configuration does not settle: {doubt.name}.{tested}"
            return summary, ("give it with -c or --set",)
    return f"turns on what is known only at run time: {doubt.name}.{tested}", ()


def _is_given(value: Text) -> bool:
    return not any(isinstance(piece, Hole) and piece is not IAM_PATH and piece.source != "config" for piece in value)


def _hinges(identity: Layer, action: str, probes: Sequence[Probe]) -> bool:
    """Whether no statement that is sure to exist can allow one of the requests."""
    sure = Layer(statement for statement, named in identity.naming(action) if named.value)
    return any(sure.allows(option).value is False for probe in probes for option in probe.options)
