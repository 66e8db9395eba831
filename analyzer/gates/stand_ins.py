"""Find what the program builds in place of the object that calls AWS, such as a no-op provider.

It is shown to readers and decides nothing. Not seen: one that is built outside start-up, or off the given paths.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from analyzer.gates.logic import FALSE, Formula
from analyzer.gates.settings import SettingsEvaluator
from analyzer.graph.model import Edge, Instance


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


def is_no_op(method: Instance) -> bool:
    """Whether it returns without calling or changing anything, and without using a channel."""
    body, source = method.body, method.function.syntax.text if method.function else b""
    return bool(body.returns) and not (body.calls or body.stores or b"<-" in source)
