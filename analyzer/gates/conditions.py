"""Name the tests of run-time state that stand on a path, such as that a group uses a launch template.

They are shown to readers and decide nothing: such a test may always pass.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from analyzer.gates.settings import SettingsEvaluator
from analyzer.gates.values import UNKNOWN, Frame
from analyzer.golang import ir
from analyzer.graph.model import Instance, Invocation
from analyzer.manifest.model import Condition

_DELETION = ("DeletionTimestamp", "GetDeletionTimestamp")


class Conditions:
    def __init__(self, evaluator: SettingsEvaluator) -> None:
        self._evaluator = evaluator
        self._before = cache(self._tested_before)

    def on(self, path: Iterable[Invocation]) -> tuple[Condition, ...]:
        found = (each for origin in path for each in self._before(origin.instance, origin.effect.guard))
        return tuple({each.text: each for each in found}.values())

    def _tested_before(self, instance: Instance, guard: ir.Term) -> tuple[Condition, ...]:
        earlier = self._before(instance, guard.before) if isinstance(guard, ir.Guard | ir.Either) else ()
        if type(guard) is not ir.Guard or guard.validates:
            return earlier
        texts = (_worded(self._evaluator, instance, *part) for part in ir.required(guard.test, guard.holds))
        return earlier + tuple(Condition(text, instance.file.location(guard.line)) for text in texts if text)


def _worded(evaluator: SettingsEvaluator, instance: Instance, test: ir.Term, holds: bool) -> str | None:
    if type(test) is ir.Call and type(test.callee) is ir.Select and test.callee.name == "IsZero" and not holds:
        return "the resource is being deleted" if _last_name(test.callee.base) in _DELETION else None
    if type(test) is ir.Binary and test.operator == ("!=" if holds else "==") and type(test.left) is ir.Select:
        is_zero = type(test.right) is ir.Const and not test.right.value
        if is_zero and test.left.name[:1].isupper() and _is_run_time(evaluator, instance, test.left):
            return f"{test.left.name} is set"
    return None


def _is_run_time(evaluator: SettingsEvaluator, instance: Instance, field: ir.Select) -> bool:
    if instance.file.meaning(field) or field.name in ("Err", "Error"):
        return False
    value = evaluator.value(Frame(instance), field)
    return UNKNOWN in value and all(not hasattr(each, "subject") for each in value)


def _last_name(term: ir.Term) -> str:
    named = term.callee if type(term) is ir.Call else term
    return named.name if type(named) is ir.Select else ""
