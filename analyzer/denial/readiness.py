"""Status conditions: those that Ready depends on, and the calls that set or test them.

Not seen: a condition whose name is no constant, and helpers of libraries that have no model.
"""

from __future__ import annotations

from typing import NamedTuple

from analyzer.gates.evaluator import Evaluator
from analyzer.gates.settings import SettingsEvaluator
from analyzer.gates.values import Frame, constant
from analyzer.golang import ir
from analyzer.graph.model import Instance, Invocation, Thing
from analyzer.manifest.location import Location

READY = "Ready"


class Unready(NamedTuple):
    at: Location
    condition: str
    kind: str | None


class Readiness:
    def __init__(self, gates: SettingsEvaluator, evaluator: Evaluator) -> None:
        self._evaluator, self._kinds = evaluator, _kinds_by_condition(gates)

    def set_by(self, frame: Frame, invocation: Invocation, to_true: bool) -> Unready | None:
        """The condition that a call sets to true, or to anything else, if Ready depends on it."""
        call, signals = invocation.effect, _signals(invocation)
        if type(call) is not ir.Call or not call.arguments:
            return None
        named = call.arguments[0]
        if "standard-condition" in signals and type(literal := call.arguments[-1]) is ir.Composite:
            fields = {entry.name: entry.value for entry in literal.entries}
            named = fields.get("Type", ir.UNTRACKED)
            signals = {
                "condition-true" if getattr(fields.get("Status"), "name", "") == "ConditionTrue" else "condition-false"
            }
        if ("condition-true" if to_true else "condition-false") not in signals:
            return None
        name = constant(self._evaluator.value(frame, named))
        if type(name) is not str or (name not in self._kinds and name != READY):
            return None
        owners = self._owners(frame.instance, call)
        if name == READY:
            return Unready(invocation.location, name, next(iter(owners), None))
        kinds = [kind for kind in self._kinds[name] if kind in owners or not owners]
        return Unready(invocation.location, name, kinds[0]) if kinds else None

    def tested_by(self, instance: Instance, call: ir.Call) -> list[str]:
        """The kinds whose Ready a call such as IsTrue asks about. It may name the condition, or be made on it."""
        base = call.callee.base if type(call.callee) is ir.Select else None
        getter = instance.invocations.get(base) if base else None
        if not call.arguments and getter and "gets-condition" in _signals(getter) and type(base) is ir.Call:
            call = base
        elif not call.arguments and "is-ready" not in _signals(instance.invocations[call]):
            return []
        names = [constant(self._evaluator.value(Frame(instance), term)) for term in call.arguments[-1:]]
        return self._owners(instance, call) if names in ([], [READY]) else []

    def _owners(self, instance: Instance, call: ir.Call) -> list[str]:
        """The kinds in `x.Conditions().Set(...)`, or in `Set(&x.Status.Conditions, ...)`."""
        if type(call.callee) is ir.Select and (getter := instance.invocations.get(call.callee.base)):
            return [edge.subjects[-1].type.name for edge in getter.edges.values() if edge.subjects]
        term = call.argument(0) or ir.NIL
        while isinstance(term, ir.Select | ir.Address):
            term = term.base
            tokens = self._evaluator.flow.tokens(instance, term)
            if kinds := [token.type.name for token in tokens if type(token) is Thing and token.type.is_resource]:
                return kinds
        return []


def sets_condition(invocation: Invocation) -> bool:
    return bool(_signals(invocation) & {"condition-true", "condition-false", "standard-condition"})


def _signals(invocation: Invocation) -> set[str | None]:
    return {called.behaviour.signal for called in invocation.libraries}


def _kinds_by_condition(gates: SettingsEvaluator) -> dict[str, list[str]]:
    """The kinds whose Ready depends on each condition. The program's own kinds are work in progress, not readiness."""
    found: dict[str, list[str]] = {}
    for invocation, called in gates.flow.library_calls:
        call, instance = invocation.effect, invocation.instance
        kind = instance.function.syntax.receiver if instance.function else ""
        if called.behaviour.signal != "readiness" or type(call) is not ir.Call or kind in gates.created_kinds:
            continue
        frame = gates.open(instance)
        values = [gates.value(frame, term) for term in call.arguments]
        if call.spread:
            values = [item.value() for item in gates.items(values[-1], gates.at(frame, call.line))]
        for name in (each for value in values for each in value if type(each) is str):
            found[name] = sorted({*found.get(name, ()), kind})
    return found
