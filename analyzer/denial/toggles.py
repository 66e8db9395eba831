"""The switches that stand between a call's success and a write, such as a dry-run flag.

A test counts if every way to the write passes it, and it is of a setting or of a package variable that never changes.
A parameter stands for what its one caller passes. Any other test, and recursion, is taken to let the write through.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from analyzer.gates.settings import SettingsEvaluator
from analyzer.gates.values import Input, constant
from analyzer.golang import ir
from analyzer.golang.program import Global
from analyzer.graph.flow import owner_of
from analyzer.graph.model import Edge, Instance, Invocation
from analyzer.manifest.gate import Atom, Subject
from analyzer.manifest.location import Location
from analyzer.manifest.model import Toggle

Tested = dict[Atom, Toggle]


class Toggles:
    """Of the calls that `skipped` leads to, which are all in `reached`."""

    def __init__(self, gates: SettingsEvaluator, skipped: Iterable[Invocation], reached: Iterable[Invocation]) -> None:
        self._gates, self._reached = gates, set(reached)
        self._outermost = {each.instance for each in skipped}
        self._on_entry: dict[Instance, Tested | None] = {each: {} for each in self._outermost}

    def shared_by(self, calls: Iterable[Invocation]) -> Tested | None:
        """What every way to any of these calls tests. None if fixed variables rule them all out."""
        ways = [tested for tested in map(self._before, calls) if tested is not None]
        return {key: it for key, it in ways[0].items() if all(key in way for way in ways)} if ways else None

    def _before(self, call: Invocation) -> Tested | None:
        instance = call.instance
        if instance not in self._on_entry:
            self._on_entry[instance] = {}
            self._on_entry[instance] = self.shared_by(edge.origin for edge in self._callers(instance))
        earlier = self._on_entry[instance]
        own = [
            found
            for guard in ir.passed(call.effect.guard)
            for term, wanted in ir.required(guard.test, guard.holds)
            for found in self._toggles(instance, term, wanted, instance.file.location(guard.line))
        ]
        if earlier is None or not all(is_open for _, is_open in own):
            return None
        return earlier | {toggle.atom: toggle for toggle, _ in own}

    def _callers(self, instance: Instance) -> list[Edge]:
        return [edge for edge in instance.callers if edge.origin in self._reached]

    def _toggles(self, instance: Instance, term: ir.Term, wanted: bool, at: Location) -> Iterator[tuple[Toggle, bool]]:
        """The toggle that a test is, if any, and whether it may have the wanted outcome."""
        equals = None
        if type(term) is ir.Binary and term.operator in ("==", "!=") and type(term.right) is ir.Const:
            fixed = term.right.value
            wanted = wanted == (term.operator == "==") if fixed else wanted != (term.operator == "==")
            term, equals = term.left, fixed if fixed and fixed is not True else None
        instance, term = self._passed(instance, term)
        if not isinstance(term, ir.Name | ir.Select | ir.Deref):
            return
        value, variable = self._gates.value(self._gates.open(instance), term), instance.file.meaning(term)
        if type(variable) is Global and type(fixed := constant(value)) is bool:
            name = f"{variable.file.package.path}.{variable.syntax.names[variable.index]}"
            yield Toggle(name, wanted, at, variable.file.location(variable.syntax.line)), fixed == wanted
        elif (
            len(value) == 1
            and type(only := next(iter(value))) is Input
            and only.subject == Subject(only.subject.setting)
        ):
            yield Toggle(only.subject.setting, wanted, at, equals=equals), True

    def _passed(self, instance: Instance, term: ir.Term) -> tuple[Instance, ir.Term]:
        """What a parameter is given, if one call alone gives it. Any call may have made a closure that captures it."""
        seen: set[Instance] = set()
        is_on_the_way = True
        while True:
            is_on_the_way &= type(term) is not ir.Outer and instance not in self._outermost
            instance, term = owner_of(instance, term)
            edges = self._callers(instance) if is_on_the_way else instance.callers
            if type(term) is not ir.Parameter or instance in seen or len(edges) != 1 or edges[0].library:
                return instance, term
            seen.add(instance)
            call, position = edges[0].origin.effect, term.index - edges[0].shift
            if type(call) is not ir.Call or position < 0 or not (given := call.argument(position)):
                return instance, term
            instance, term = edges[0].caller, given
