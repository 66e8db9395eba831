"""What the program holds up while a resource is not ready.

Each function that tests Ready is evaluated with "denied" standing for not ready: once with the condition False, and
once with it Unknown. Only what happens in both is reported.

Not seen: a test whose result is returned or stored, and a comparison of the condition's Status field.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from analyzer.denial.evaluator import (
    DENIED,
    GRANTED,
    DenialEvaluator,
    after_denial,
    only_after_denial,
    only_after_success,
)
from analyzer.denial.readiness import Readiness, Unready
from analyzer.denial.unlocks import kinds_of_write
from analyzer.gates.logic import FALSE, TRUE
from analyzer.gates.values import Frame
from analyzer.golang import ir
from analyzer.graph.model import Instance, Invocation
from analyzer.manifest.model import Holdup

_STATES = {"is-ready": "True", "is-true": "True", "is-false": "False", "is-unknown": "Unknown"}

_Tests = dict[ir.Call, str]
"""Calls, each with the state of Ready for which it returns true."""


class _Outcome(NamedTuple):
    skipped: list[Invocation]
    possible: list[Invocation]
    caused: list[Invocation]
    marked: list[Unready]
    is_filtered: bool


def holdups(evaluator: DenialEvaluator, readiness: Readiness, kinds: Iterable[str]) -> dict[str, tuple[Holdup, ...]]:
    """For these kinds, and for those that they make not ready in turn."""
    tests: dict[str, dict[Instance, _Tests]] = {}
    for invocation, called in list(evaluator.flow.library_calls):
        if (state := _STATES.get(called.behaviour.signal or "")) and type(call := invocation.effect) is ir.Call:
            for kind in readiness.tested_by(invocation.instance, call):
                tests.setdefault(kind, {}).setdefault(invocation.instance, {})[call] = state
    found: dict[str, tuple[Holdup, ...]] = {}
    queue = list(kinds)
    for kind in queue:
        if kind in tests and kind not in found:
            each = (_holdup(evaluator, readiness, kind, *place) for place in tests[kind].items())
            by_line = {it.at.order: it for it in each if it}
            found[kind] = tuple(by_line[line] for line in sorted(by_line))
            queue += [it.kind for it in found[kind] if it.kind]
    return {kind: found[kind] for kind in sorted(found) if found[kind]}


def _holdup(
    evaluator: DenialEvaluator, readiness: Readiness, kind: str, instance: Instance, tests: _Tests
) -> Holdup | None:
    unknown, false = (_outcome(evaluator, readiness, instance, tests, state) for state in ("Unknown", "False"))
    writes = kinds_of_write(evaluator.flow, [each for each in unknown.skipped if each in false.skipped])
    possible = dict.fromkeys(unknown.possible + false.possible if writes else ())
    anyway = {(write.verb, write.kind) for write in kinds_of_write(evaluator.flow, list(possible))}
    writes = tuple(write for write in writes if (write.verb, write.kind) not in anyway)
    spread = (it for it in unknown.marked if it.kind not in (kind, None) and any(it[1:] == f[1:] for f in false.marked))
    marked, is_filtered = next(spread, None), unknown.is_filtered and false.is_filtered
    if not (writes or marked or is_filtered):
        return None
    at = instance.file.location(min(call.line for call in tests))
    condition, other = marked[1:] if marked else (None, None)
    logs = (it.location for it in unknown.caused if it in false.caused and any(c.behaviour.logs for c in it.libraries))
    return Holdup(instance.lineage[-1].name, at, is_filtered, writes, condition, other, next(logs, None))


def _outcome(
    evaluator: DenialEvaluator, readiness: Readiness, instance: Instance, tests: _Tests, state: str
) -> _Outcome:
    evaluator.taints = {}
    frame = Frame(instance)
    for call, asked in tests.items():
        frame.values[call] = evaluator.union([{asked == state: DENIED}, {asked == "True": GRANTED}])
    reached = {each: evaluator.reached(frame, each.effect.guard) for each in list(instance.invocations.values())}
    possible = [each for each, when in reached.items() if after_denial(when)]
    caused = [each for each in possible if only_after_denial(reached[each]) and _is_certain(evaluator, frame, each)]
    confirmed = {found[1:] for each in possible if (found := readiness.set_by(frame, each, True))}
    is_filter = any(edge.library and edge.library.behaviour.computes == "filter" for edge in instance.callers)
    keeps = FALSE
    if is_filter and instance.body.result_types:
        keeps = evaluator.test(evaluator.returned(frame, 0), lambda it: evaluator.is_set(it, evaluator.at(frame, 0)))[0]
    return _Outcome(
        [each for each, when in reached.items() if only_after_success(when)],
        possible,
        caused,
        [found for each in caused if (found := readiness.set_by(frame, each, False)) and found[1:] not in confirmed],
        only_after_success(keeps),
    )


def _is_certain(evaluator: DenialEvaluator, frame: Frame, call: Invocation) -> bool:
    """Whether no test, from that of Ready on, can keep an unready resource from the call."""
    tests = (each for each in ir.passed(call.effect.guard) if evaluator.reached(frame, each) is not TRUE)
    return all(evaluator.is_passed_after_denial(frame, each) for each in tests)
