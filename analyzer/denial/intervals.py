"""How often a root asks to run again when all goes well."""

from __future__ import annotations

from collections.abc import Iterator

from analyzer.gates.settings import SettingsEvaluator
from analyzer.gates.values import Input, Value
from analyzer.golang import ir
from analyzer.graph.model import Edge, Instance

_NANOSECONDS = 10**9
_AT_ONCE = 10**6


def interval_seconds(evaluator: SettingsEvaluator, edge: Edge) -> int | float | None:
    """The shortest requeue of the root and its sub-reconcilers, or a polling loop's period. Settings take defaults."""
    is_loop = edge.root is not None and edge.root.kind == "loop"
    values = _periods(evaluator, edge) if is_loop else _requeues(evaluator, edge.callee, {edge.callee})
    # Of a requeue's alternatives the longest is the steady state.
    periods = [max(found) for value in values if (found := list(_durations(evaluator, value)))]
    if not periods:
        return None
    seconds, rest = divmod(min(periods), _NANOSECONDS)
    return min(periods) / _NANOSECONDS if rest else seconds


def _requeues(evaluator: SettingsEvaluator, instance: Instance, seen: set[Instance]) -> Iterator[Value]:
    results = [each.values[0] for each in instance.body.returns[-1:] if each.values]
    if results and type(results[0]) is ir.Composite:
        frame = evaluator.open(instance)
        yield from (evaluator.value(frame, entry.value) for entry in results[0].entries if entry.name == "RequeueAfter")
        return
    for edge in (edge for invocation in instance.invocations.values() for edge in invocation.edges.values()):
        callee = edge.callee
        returned = [callee.file.type(each).name for each in callee.body.result_types]
        is_reconciler = callee.name.endswith(".Reconcile") or edge.origin.effect in results
        if returned == ["Result", "error"] and is_reconciler and callee not in seen:
            seen.add(callee)
            yield from _requeues(evaluator, callee, seen)


def _periods(evaluator: SettingsEvaluator, edge: Edge) -> Iterator[Value]:
    """The durations that the looping function, or the one around it, sleeps or ticks by."""
    for owner in edge.caller.lineage[:2]:
        for call, invocation in owner.invocations.items():
            for called in invocation.libraries if not edge.library or invocation is edge.origin else ():
                is_timer = called.package == "time" and called.name in ("Sleep", "After", "Tick", "NewTicker")
                if type(call) is ir.Call and (is_timer or called.behaviour.root == "loop"):
                    yield from (evaluator.value(evaluator.open(owner), term) for term in call.arguments)


def _durations(evaluator: SettingsEvaluator, value: Value) -> Iterator[int]:
    for each in value:
        setting = evaluator.settings.get(each.subject.setting) if type(each) is Input else None
        duration = setting.default if setting and setting.type == "duration" else each
        if type(duration) is int and duration > _AT_ONCE:
            yield duration
