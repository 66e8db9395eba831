"""What a denial does to each use. The result is plain data, so that another process can work it out."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, reduce
from typing import NamedTuple

from analyzer.denial.evaluator import DenialEvaluator
from analyzer.denial.holdups import holdups
from analyzer.denial.readiness import Readiness
from analyzer.denial.trace import Denials, Verdict, worst
from analyzer.denial.unlocks import writes_of
from analyzer.gates.settings import SettingsEvaluator
from analyzer.gates.walk import Walk
from analyzer.graph.model import Instance
from analyzer.graph.sdk import Operation
from analyzer.manifest.model import Denial, Holdup, Write
from analyzer.pipeline.drafts import Drafts, Line


class Consequences(NamedTuple):
    of_uses: list[tuple[Denial, tuple[Write, ...]]]
    """In the order of the drafts."""
    while_not_ready: dict[str, tuple[Holdup, ...]]


def consequences_of(drafts: Drafts, gates: SettingsEvaluator, walk: Walk) -> Consequences:
    evaluator = DenialEvaluator(gates.graph)
    readiness = Readiness(gates, evaluator)
    denials = cache(Denials(evaluator, readiness, walk.taken).of)
    own = {
        key: reduce(worst, (denials(site).get(root) or Verdict("unknown", key[1][0]) for root, site in each.contexts))
        for key, each in drafts.items()
    }
    verdicts = list(_shared(drafts, own))
    unlocked = cache(lambda skipped: writes_of(gates, skipped))
    return Consequences(
        [(each.denial(), unlocked(each.skipped)) for each in verdicts],
        holdups(evaluator, readiness, dict.fromkeys(each.kind for each in verdicts if each.kind)),
    )


def _shared(drafts: Drafts, verdicts: dict[tuple[str, Line], Verdict]) -> Iterator[Verdict]:
    """Denied credentials fail every call; a denial that is swallowed comes back where the function tries again."""
    functions = {key: (key[0], key[1][1], each.site.origin.instance.lineage[-1]) for key, each in drafts.items()}
    retried: dict[tuple[str, Operation, Instance], Verdict] = {}
    for key, verdict in verdicts.items():
        if verdict.effect != "tolerated":
            retried[functions[key]] = worst(retried.get(functions[key]), verdict)
    for key, verdict in verdicts.items():
        if drafts[key].site.is_credential:
            yield reduce(worst, (each for (root, _), each in verdicts.items() if root == key[0]))
        else:
            yield retried.get(functions[key], verdict) if verdict.effect == "tolerated" else verdict
