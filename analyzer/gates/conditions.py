"""Name the tests of run-time state that stand on a path, such as that a group uses a launch template.

They are shown to readers and decide nothing: such a test may always pass.
"""

from __future__ import annotations

from collections.abc import Iterable

from analyzer.gates.settings import SettingsEvaluator
from analyzer.gates.values import UNKNOWN, Frame
from analyzer.golang import ir
from analyzer.graph.model import Invocation
from analyzer.manifest.model import Condition

_DELETION = ("DeletionTimestamp", "GetDeletionTimestamp")


def run_time_conditions(evaluator: SettingsEvaluator, path: Iterable[Invocation]) -> tuple[Condition, ...]:
    found = {}
    for origin in path:
        for guard in reversed(ir.passed(origin.effect.guard)):
            for test, holds in ir.required(guard.test, guard.holds) if not guard.validates else ():
                if text := _worded(evaluator, origin, test, holds):
                    found[text] = Condition(text, origin.instance.file.location(guard.line))
    return tuple(found.values())


def _worded(evaluator: SettingsEvaluator, origin: Invocation, test: ir.Term, holds: bool) -> str | None:
    if type(test) is ir.Call and type(test.callee) is ir.Select and test.callee.name == "IsZero" and not holds:
        return "the resource is being deleted" if _last_name(test.callee.base) in _DELETION else None
    if type(test) is ir.Binary and test.operator == ("!=" if holds else "==") and type(test.left) is ir.Select:
        is_zero = type(test.right) is ir.Const and not test.right.value
        if is_zero and test.left.name[:1].isupper() and _is_run_time(evaluator, origin, test.left):
            return f"{test.left.name} is set"
    return None


def _is_run_time(evaluator: SettingsEvaluator, origin: Invocation, field: ir.Select) -> bool:
    instance = origin.instance
    if instance.file.meaning(field) or field.name in ("Err", "Error"):
        return False
    value = evaluator.value(Frame(instance), field)
    return UNKNOWN in value and all(not hasattr(each, "subject") for each in value)


def _last_name(term: ir.Term) -> str:
    named = term.callee if type(term) is ir.Call else term
    return named.name if type(named) is ir.Select else ""
