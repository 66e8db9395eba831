"""Find what the program builds in place of the object that calls AWS, such as a no-op provider."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from analyzer.gates.logic import FALSE, Formula
from analyzer.gates.settings import SettingsEvaluator
from analyzer.graph.model import Edge


def stand_ins(evaluator: SettingsEvaluator, path: Iterable[Edge], gate: Formula) -> Iterator[tuple[Edge, Formula]]:
    """Other callees of a path's calls, on objects that start-up builds only where `gate` fails, and when it does."""
    for other in (other for edge in path if edge.kind == "dynamic" for other in edge.origin.edges.values()):
        if other.callee in evaluator.graph.leads_to_aws or not other.subjects:
            continue
        thing = other.subjects[0]
        if thing.instance and evaluator.follows(thing.instance):
            built = evaluator.made_when(evaluator.open(thing.instance), thing.term)
            if built is not FALSE and evaluator.both(built, gate) is FALSE:
                yield other, built
