"""Calls: which callee runs when, with which arguments, and what it returns."""

from __future__ import annotations

from collections.abc import Collection as Names
from collections.abc import Hashable, Iterator
from functools import cached_property, partial

from analyzer.gates.evaluator import WIDE_NUMBERS
from analyzer.gates.logic import FALSE, TRUE, Formula, Logic
from analyzer.gates.memory import Memory
from analyzer.gates.values import (
    ANYTHING,
    CONSTANTS,
    FOREIGN,
    UNKNOWN,
    ZERO,
    Code,
    Collection,
    Frame,
    Input,
    Item,
    Length,
    Named,
    Object,
    Pointer,
    Text,
    Value,
    anything,
)
from analyzer.golang import ir
from analyzer.golang.program import Builtin
from analyzer.golang.types import Type
from analyzer.graph.callgraph import CallGraph
from analyzer.graph.calls import COPYING_METHODS
from analyzer.graph.model import Edge, Func, Instance, Invocation, LibraryCall, Thing
from analyzer.graph.solver import EMPTY

_MAX_CALLERS = 16
_SHORT_FUNCTION = 10
_NEW_ERRORS = ("New", "Errorf", "Wrap", "Wrapf")


class Activations(Memory):
    max_depth = 6
    """How many calls deep a value is followed."""
    max_callees = 8

    def __init__(self, graph: CallGraph, logic: Logic, created_kinds: Names[str]) -> None:
        super().__init__(graph, logic, created_kinds)
        self._open: dict[Instance, Frame] = {}
        self._running: dict[Instance, Formula] = dict.fromkeys(self.flow.entries, TRUE)

    def library_result(self, frame: Frame, call: ir.Call, called: LibraryCall, index: int) -> Value:
        raise NotImplementedError

    def open(self, instance: Instance) -> Frame:
        """The frame that stands for all of an instance's activations."""
        if instance not in self._open:
            joins = self.follows(instance) and 0 < len(instance.callers) <= _MAX_CALLERS
            self._open[instance] = Frame(
                instance, partial(self._from_callers, instance) if joins else None, is_open=True
            )
        return self._open[instance]

    def running(self, instance: Instance) -> Formula:
        """When an instance may run at all."""
        if instance not in self._running:
            self._running[instance] = TRUE
            if 0 < len(instance.callers) <= _MAX_CALLERS:
                self._running[instance] = self.logic.any([self._taken(edge) for edge in instance.callers])
        return self._running[instance]

    def _taken(self, edge: Edge) -> Formula:
        if not self.follows(edge.caller) and self.follows(edge.callee):
            return TRUE
        frame = self.open(edge.caller)
        when = self.both(self.running(edge.caller), self.reached(frame, edge.origin.effect.guard))
        return self.both(when, self.logic.any(chosen for _, chosen in self.enter(frame, edge, 0)))

    def _from_callers(self, instance: Instance, index: int) -> Value:
        values = []
        for edge in instance.callers:
            if edge.kind == "handoff":
                continue
            if not self.follows(edge.caller):
                return ANYTHING
            when = self._taken(edge) if len(instance.callers) > 1 else TRUE
            for frame, _ in self.enter(self.open(edge.caller), edge, 0) if when is not FALSE else ():
                values.append(self.under(when, frame.argument(index) if frame.argument else ANYTHING))
        return self.union(values)

    def enter(self, frame: Frame, edge: Edge, depth: int) -> Iterator[tuple[Frame, Formula]]:
        """The callee's frames for one edge, each with the condition under which the call goes there."""
        call, callee = edge.origin.effect, edge.callee
        if edge.kind == "handoff":
            yield Frame(callee, None, None, depth, frame.is_open), TRUE
            return
        argument = None if edge.library else partial(self._argument, frame, edge)
        if edge.library:
            chosen = self._handed(frame, edge)
            if type(call) is ir.Call and edge.library.behaviour.each and call.arguments:
                items = self.items(self.value(frame, call.arguments[0]), self.at(frame, call.line))
                argument = partial(self.item_argument, items)
                chosen = self.under(self.logic.any(item.when for item in items), chosen)
            elif type(call) is ir.Call and (count := edge.library.behaviour.times) is not None:
                runs = self.compare(
                    ">", self.value(frame, call.argument(count) or ir.UNTRACKED), {0: TRUE}, self.at(frame, call.line)
                )
                chosen = self.under(runs[0], chosen)
        elif type(call) is not ir.Call or (edge.kind == "static" and not callee.parent and not edge.shift):
            chosen = ANYTHING
        elif edge.via is not None:
            chosen = {UNKNOWN: self.logic.any(self._receiver(frame, edge).values()) if edge.kind != "static" else TRUE}
        else:
            chosen = self._matching(self.objects(frame, call.callee), edge)
        parents = self.union({each.frame if type(each) is Code else None: when} for each, when in chosen.items())
        held = frame.held.union(frame.instance.resources_given) if not edge.root else frozenset()
        is_idle = bool(callee.body.waits) and type(call) is not ir.Send
        for parent, when in parents.items():
            if when is not FALSE:
                assert parent is None or type(parent) is Frame
                yield Frame(callee, argument, parent, depth, frame.is_open, is_idle and not frame.is_open, held), when

    def item_argument(self, items: list[Item], index: int) -> Value:
        """What a callback gets from a loop over these items: an element, or a key and a value."""

        def part(item: Item) -> Value:
            parts = [item.key, item.value] if item.key else [item.value] if item.value is not anything else []
            return self.under(item.when, parts[index]() if index < len(parts) else ANYTHING)

        return self.union(map(part, items))

    def _matching(self, value: Value, edge: Edge) -> Value:
        """The functions in a value that this edge may stand for."""
        callee = edge.callee

        def matches(each: Hashable) -> bool:
            if type(each) is Code:
                made_there = not each.frame or each.frame.instance is callee.parent
                return each.code is (callee.closure or callee.function) and made_there
            return each is not None and each is not ZERO and type(each) is not Pointer

        return {each: when for each, when in value.items() if matches(each)}

    def _handed(self, frame: Frame, edge: Edge) -> Value:
        """The function or object that a library calls back, if it is plainly one of the library's arguments."""
        call, callee = edge.origin.effect, edge.callee
        subject = edge.subjects[0] if edge.subjects else None
        found = []
        for term in call.arguments if type(call) is ir.Call else ():
            for token in self.flow.tokens(frame.instance, term):
                if subject and token is subject:
                    value = self.objects(frame, term)
                    found.append(
                        {
                            e: w
                            for e, w in value.items()
                            if e is not None and (type(e) is not Object or e.thing is subject)
                        }
                    )
                elif type(token) is Func and token.code is (callee.closure or callee.function):
                    found.append(self._matching(self.objects(frame, term), edge))
        return self.union(found) if found else ANYTHING

    def receivers(self, frame: Frame, callee: ir.Select, via: tuple[str, ...]) -> tuple[dict[Type, Value], Value]:
        """What a method is called on: the structs by type, and everything else."""
        if (callee, via) not in frame.receivers:
            value = self.objects(frame, callee.base)
            for name in via:
                value = self.member(value, name)
            structs: dict[Type, Value] = {}
            others: Value = {}
            for each, when in self.without_pointers(value).items():
                is_struct = isinstance(each, Object | Input) and each.type.pointee.kind == "struct"
                (structs.setdefault(each.type.pointee, {}) if is_struct else others)[each] = when  # type: ignore[attr-defined]
            frame.receivers[callee, via] = structs, others
        return frame.receivers[callee, via]

    def _receiver(self, frame: Frame, edge: Edge) -> Value:
        call = edge.origin.effect
        if edge.via is None or type(call) is not ir.Call or type(call.callee) is not ir.Select:
            return ANYTHING
        wanted, tokens = edge.subjects[-1].type, edge.receiver.tokens
        structs, others = self.receivers(frame, call.callee, edge.via)
        if wanted.kind != "struct":
            if wanted.changes_itself or wanted.kind == "any":
                return ANYTHING
            return others
        # Only a value with a type has methods: a nil or zero one that is declared so, or was put in an interface.
        is_typed = edge.kind == "static" or any(type(it) is Thing and not it.instance for it in tokens)
        declared = frame.instance.type_of(call.callee.base) if not is_typed and ZERO in others else None
        in_interface = bool(edge.via) or (declared is not None and declared.kind in ("interface", "foreign"))
        is_any = edge.receiver is EMPTY
        left_out = [FOREIGN, *(() if is_typed else (None, ZERO) if in_interface else (None,))]
        flowing = {
            each: when
            for each, when in structs.get(wanted, {}).items()
            if is_any or type(each) is not Object or each.thing in tokens
        }
        return flowing | {each: when for each, when in others.items() if each not in left_out}

    def _argument(self, frame: Frame, edge: Edge, index: int) -> Value:
        call, body = edge.origin.effect, edge.callee.body
        if index < edge.shift:
            return self._receiver(frame, edge)
        assert type(call) is ir.Call
        position = index - edge.shift
        if body.variadic and index == len(body.parameters) - 1 and not call.spread:
            if len(call.arguments) == 1 and self._has_several_results(frame, call.arguments[0]):
                return ANYTHING
            items = [Item(TRUE, self.later(frame, term), certain=True) for term in call.arguments[position:]]
            return {Collection(items): TRUE}
        term = call.argument(position)
        type_ = edge.callee.file.type(body.parameter_types[index])
        return self.assigned(frame, term, type_) if term else ANYTHING

    def _has_several_results(self, frame: Frame, term: ir.Term) -> bool:
        invocation = frame.instance.invocations.get(term)
        return bool(invocation) and any(len(e.callee.body.result_types) > 1 for e in invocation.edges.values())  # type: ignore[union-attr]

    def result(self, frame: Frame, call: ir.Call, index: int) -> Value:
        meaning = frame.instance.file.meaning(call.callee)
        if isinstance(meaning, Type):
            return self._converted(frame, call, meaning)
        if type(meaning) is Builtin:
            return self._builtin(frame, call, meaning.name)
        invocation = frame.instance.invocations.get(call)
        if invocation is None or invocation.sites:
            return ANYTHING
        if type(call.callee) is ir.Select and call.callee.name in COPYING_METHODS and not invocation.edges:
            return self.value(frame, call.callee.base)
        edges = [edge for edge in invocation.edges.values() if not edge.library]
        if len(edges) > self.max_callees or (edges and frame.depth >= self.max_depth):
            return ANYTHING
        values = [self.library_result(frame, call, called, index) for called in invocation.libraries[:8]]
        if any(UNKNOWN in value for value in values) or not (values or edges):
            return self.union(values) or ANYTHING
        for edge in edges:
            types = edge.callee.body.result_types
            if index >= len(types) or not self.wants(frame, call, edge.callee.file.type(types[index])):
                return ANYTHING
            if frame.depth and not frame.is_open and self._is_remote(edge.callee, frame.depth):
                return ANYTHING
            if edge not in frame.callees:
                frame.callees[edge] = list(self.enter(frame, edge, frame.depth + 1))
            values += [
                self.under(when, self.returned(callee, index, call.checked)) for callee, when in frame.callees[edge]
            ]
        return self.union(values)

    def _is_remote(self, callee: Instance, depth: int) -> bool:
        """Long or looping code far from AWS and the user's resources works on run-time data: not worth following."""
        body, package = callee.body, callee.file.package.path
        if package in self.flow.near_sdk:
            return False
        loops = depth > 1 and bool(body.iterations or body.closures) and package not in self._resource_packages
        return loops or len(body.calls) > _SHORT_FUNCTION

    @cached_property
    def _resource_packages(self) -> set[str]:
        return {type_.package for type_ in self.flow.resource_types()}

    def wants(self, frame: Frame, call: ir.Call, type_: Type) -> bool:
        """Whether a result is worth following. Any call may fail, so an error is no gate."""
        return not type_.is_error and not type_.changes_itself

    def returns(self, frame: Frame, checked: bool) -> list[ir.Return]:
        """What comes back beside an error does not count where the caller goes no further on one."""
        body = frame.instance.body
        if not checked or len(body.result_types) < 2 or not frame.instance.file.type(body.result_types[-1]).is_error:
            return body.returns
        return [each for each in body.returns if not _is_failing(each)]

    def returned(self, frame: Frame, index: int, checked: bool = False) -> Value:
        instance = frame.instance
        if any(
            call.mode == "defer" and _recovers(made)
            for call in instance.body.calls
            if (made := instance.invocations.get(call))
        ):
            return ANYTHING
        type_ = instance.file.type(instance.body.result_types[index])
        values = []
        for statement in self.returns(frame, checked):
            if index < len(statement.values) and (when := self.reached(frame, statement.guard)) is not FALSE:
                values.append(self.under(when, self.assigned(frame, statement.values[index], type_)))
        return self.union(values)

    def _converted(self, frame: Frame, call: ir.Call, type_: Type) -> Value:
        if len(call.arguments) != 1 or type_.changes_itself or type_.pointee.kind == "struct":
            return ANYTHING

        def convert(each: Hashable) -> Value:
            if type_.kind == "string":
                same = isinstance(each, str | Text | Named) or (type(each) is Input and each.type.kind == "string")
            elif type_.kind == "number":  # A narrower type would wrap around.
                same = (type(each) is int and (0 <= each < 128 or type_.name in WIDE_NUMBERS)) or (
                    isinstance(each, Input | Length)
                    and type_.name in WIDE_NUMBERS
                    and getattr(each, "type", type_).name in WIDE_NUMBERS
                )
            else:
                same = type_.kind == "bool" or (not isinstance(each, (*CONSTANTS, Text)) and type(each) is not Input)
            return {each: TRUE} if same else ANYTHING

        return self.map(self.value(frame, call.arguments[0]), convert)

    def _builtin(self, frame: Frame, call: ir.Call, name: str) -> Value:
        if not call.arguments:
            return ANYTHING
        first = call.arguments[0]
        written = frame.instance.file.meaning(first)
        if name == "len":
            value = self.value(frame, first)
            return ANYTHING if value is ANYTHING else {Length(value): TRUE}
        if name == "append":
            items = self.items(self.value(frame, first), self.at(frame, call.line)) + self.appended(frame, call)
            return self.with_writes(frame, call, self.flow.scratch(frame.instance, call), items, False)
        if name == "make" and isinstance(written, Type) and written.kind in ("slice", "map"):
            length = call.arguments[1] if written.kind == "slice" and len(call.arguments) > 1 else ir.NIL
            when = self.truth(frame, length, call.line)[0]
            zero: Value = {ZERO: TRUE} if written.element.kind not in ("struct", "foreign", "array") else ANYTHING
            return self.container(frame, call, written, [Item(when, zero.copy)] if when is not FALSE else [])
        if name == "new" and isinstance(written, Type):
            if written.kind == "struct":
                return self.made(frame, call, written)
            return self.new_variable(frame, call, lambda: {ZERO: TRUE} if written.kind != "any" else ANYTHING)
        if name == "new" and written is None:
            return self.new_variable(frame, call, self.later(frame, first))
        return ANYTHING

    def appended(self, frame: Frame, call: ir.Call) -> list[Item]:
        if call.spread:
            return self.items(self.value(frame, call.arguments[-1]), self.at(frame, call.line))
        return [Item(TRUE, self.later(frame, term), certain=True) for term in call.arguments[1:]]


def _is_failing(statement: ir.Return) -> bool:
    """Whether it returns an error that was just made, or just found not to be nil."""
    first, error = statement.values[0], statement.values[-1]
    tests = [guard.test for guard in ir.passed(statement.guard) if guard.holds]
    is_tested = any(type(it) is ir.Binary and it.operator == "!=" and it.left is error for it in tests)
    is_new = type(error) is ir.Call and type(error.callee) is ir.Select and error.callee.name in _NEW_ERRORS
    return (is_tested or is_new) and first is not error


def _recovers(deferred: Invocation) -> bool:
    called = (call.callee for edge in deferred.edges.values() for call in edge.callee.body.calls)
    is_handler = any("Recover" in each.name or "Crash" in each.name for each in deferred.libraries)
    return is_handler or any(type(callee) is ir.Name and callee.name == "recover" for callee in called)
