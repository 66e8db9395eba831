"""Evaluate terms lazily, in frames.

Only what a guard on the way to AWS depends on is ever evaluated. A term that depends on itself, a call that nests too
deep and anything else that cannot be followed is unknown, and a test of an unknown may go either way. So evaluation
ends, and errs toward "may happen".
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from msgspec.structs import replace

from analyzer.gates.logic import FALSE, TRUE, Formula, Logic
from analyzer.gates.operators import COMPARISONS, MAYBE, NO, YES, Operators, Truth, deeper, negated
from analyzer.gates.values import (
    ANYTHING,
    BOXED_NIL,
    ZERO,
    Code,
    Collection,
    Entries,
    Frame,
    Input,
    Item,
    Named,
    Object,
    Pieces,
    Pointer,
    Value,
    constant,
)
from analyzer.golang import ir
from analyzer.golang.program import Builtin, Foreign, Function, Global
from analyzer.golang.types import SCALARS, UNIVERSE, Type
from analyzer.graph import library
from analyzer.graph.callgraph import CallGraph
from analyzer.manifest.location import Location

WIDE_NUMBERS = ("int", "int64", "Duration", "float64")


class Evaluator(Operators):
    """Expressions and guards. `Memory` adds reads of the heap, and `Activations` calls."""

    skips_validation = True

    def __init__(self, graph: CallGraph, logic: Logic) -> None:
        super().__init__(logic)
        self.graph, self.flow = graph, graph.flow
        self._by_kind: dict[type, Callable[[Frame, Any], Value]] = {
            kind: getattr(self, f"_{kind.__name__.lower()}")
            for kind in (
                ir.Const, ir.Name, ir.Parameter, ir.Outer, ir.Select, ir.Index, ir.Element, ir.Key, ir.Slice, ir.Assert,
                ir.Ok, ir.Address, ir.Deref, ir.Not, ir.Binary, ir.Composite, ir.Zero, ir.Cell, ir.Closure, ir.Choice,
                ir.Call, ir.Result, ir.Received, ir.Loop,
            )
        }  # fmt: skip

    def field(self, frame: Frame, term: ir.Select) -> Value:
        raise NotImplementedError

    def objects(self, frame: Frame, term: ir.Term) -> Value:
        raise NotImplementedError

    def variable(self, frame: Frame, variable: Global) -> Value:
        raise NotImplementedError

    def pointee(self, frame: Frame, term: ir.Term) -> Value:
        raise NotImplementedError

    def result(self, frame: Frame, call: ir.Call, index: int) -> Value:
        raise NotImplementedError

    def entry(self, frame: Frame, term: ir.Index, entries: Entries, key: str) -> Value:
        raise NotImplementedError

    def outer_frame(self, frame: Frame) -> Frame:
        raise NotImplementedError

    def appended(self, frame: Frame, call: ir.Call) -> list[Item]:
        raise NotImplementedError

    def value(self, frame: Frame, term: ir.Term) -> Value:
        known = frame.values.get(term)
        if known is None:
            if frame.origin and _outlives_iteration(term):
                return self.value(frame.origin, term)
            frame.values[term] = ANYTHING
            evaluate = self._by_kind.get(type(term))
            known = frame.values[term] = evaluate(frame, term) if evaluate else ANYTHING
        return known

    def later(self, frame: Frame, term: ir.Term) -> Callable[[], Value]:
        return partial(self.value, frame, term)

    def at(self, frame: Frame, line: int) -> Callable[[], Location]:
        return partial(frame.instance.file.location, line)

    def truth(self, frame: Frame, term: ir.Term, line: int) -> Truth:
        if type(term) is ir.Not:
            return self.truth(frame, term.base, term.line)[::-1]
        at = self.at(frame, line)
        if type(term) is ir.Iterates and term not in frame.values:
            return self.logic.any(item.when for item in self.items(self.value(frame, term.base), at)), TRUE
        return self.test(self.value(frame, term), lambda each: self.is_set(each, at))

    def reached(self, frame: Frame, guard: ir.Term) -> Formula:
        """When the frame may get as far as this guard."""
        known = frame.guards.get(guard)
        if known is None:
            frame.guards[guard] = TRUE
            if type(guard) is ir.Guard:
                known = self.reached(frame, guard.before)
                # That the settings are valid would otherwise be part of the condition of everything that is stored.
                if known is not FALSE and not (
                    guard.validates and (frame.is_open or frame.depth) and self.skips_validation
                ):
                    known = self.both(known, self.truth(frame, guard.test, guard.line)[not guard.holds])
            elif type(guard) is ir.Either:
                known = self.logic.any([self.reached(frame, each) for each in guard.guards])
            else:
                known = FALSE if guard is ir.FALSE else TRUE
            frame.guards[guard] = known
        return known

    def _const(self, frame: Frame, term: ir.Const) -> Value:
        return {term.value: TRUE}

    def _name(self, frame: Frame, term: ir.Term) -> Value:
        meaning = frame.instance.file.meaning(term)
        if type(meaning) is Global:
            return self.variable(frame, meaning)
        if type(meaning) is Function:
            return {Code(meaning, None): TRUE}
        if type(meaning) is Foreign:
            return {library.constant(meaning.package, meaning.name) or Named(meaning.package, meaning.name): TRUE}
        return ANYTHING

    def _parameter(self, frame: Frame, term: ir.Parameter) -> Value:
        if term.index not in frame.used:
            frame.used[term.index] = ANYTHING
            frame.used[term.index] = frame.argument(term.index) if frame.argument else ANYTHING
        return frame.used[term.index]

    def _outer(self, frame: Frame, term: ir.Outer) -> Value:
        return self.value(self.outer_frame(frame), term.term)

    def _select(self, frame: Frame, term: ir.Select) -> Value:
        return self._name(frame, term) if frame.instance.file.meaning(term) else self.field(frame, term)

    def _index(self, frame: Frame, term: ir.Index) -> Value:
        if frame.instance.file.meaning(term):
            return self._name(frame, term)

        def look_up(each: Hashable, key: Hashable) -> Value:
            if type(each) is Entries and type(key) is str:
                return self.entry(frame, term, each, key)
            if type(each) is Pieces and type(key) is int:
                part = replace(each.input.subject, part=(each.separator, key))
                return {Input(part, UNIVERSE["string"]): TRUE}
            if type(each) is Input and each.type.kind == "map" and type(key) is str:
                return {Input(deeper(each.subject, key), each.type.element): TRUE}
            if type(each) is Input and each.type.kind == "slice":
                return self.elements(self.items({each: TRUE}, self.at(frame, term.line)))
            if type(each) is Collection:
                items = self._items_with_key(each, key, self.at(frame, term.line))
                is_list = bool(each.items) and all(item.key is None for item in each.items)
                found = any(item.certain and item.key and constant(item.key()) == key for item in items)
                return self.union([self.elements(items), {} if is_list or found else {ZERO: TRUE}])
            return ANYTHING

        base = self.value(frame, term.base)
        if base is ANYTHING:
            return ANYTHING
        return self.map(base, lambda each: self.map(self.value(frame, term.key), partial(look_up, each)))

    def _items_with_key(self, collection: Collection, key: Hashable, at: Callable[[], Location]) -> list[Item]:
        found = []
        for item in collection.items:
            matches = self.compare("==", {key: TRUE}, item.key(), at)[0] if item.key else TRUE
            if (when := self.both(item.when, matches)) is not FALSE:
                found.append(Item(when, item.value, item.key, item.certain))
        return found

    def _items_of(self, frame: Frame, term: ir.Element | ir.Key) -> list[Item]:
        line = term.iteration.line if term.iteration else frame.instance.body.line
        return self.items(self.value(frame, term.base), self.at(frame, line))

    def _element(self, frame: Frame, term: ir.Element) -> Value:
        return self.elements(self._items_of(frame, term))

    def _key(self, frame: Frame, term: ir.Key) -> Value:
        items = self._items_of(frame, term)
        return self.union(self.under(item.when, item.key() if item.key else ANYTHING) for item in items)

    def _slice(self, frame: Frame, term: ir.Slice) -> Value:
        """A slice of a slice may reach past its length, so only an input's elements are sure to stay the same."""

        def part(each: Hashable) -> Value:
            if type(each) is not Input or each.type.kind != "slice":
                return ANYTHING
            return {Collection(self.items({each: TRUE}, self.at(frame, term.line))): TRUE}

        return self.map(self.value(frame, term.base), part)

    def _assert(self, frame: Frame, term: ir.Assert) -> Value:
        wanted = frame.instance.file.type(term.type)
        if term.form == "declared" or wanted.changes_itself:
            return self.assigned(frame, term.base, wanted)

        def narrow(each: Hashable) -> Value:
            holds, fails = self.has_type(each, wanted)
            fails = fails if term.form == "comma-ok" else FALSE
            return self.union([self.under(holds, {each: TRUE}), self.under(fails, {ZERO: TRUE})])

        return self.map(self.value(frame, term.base), narrow) or ANYTHING

    def assigned(self, frame: Frame, term: ir.Term, type_: Type) -> Value:
        """A term's value once it is in a variable, parameter, result or field of this type."""
        if type_.changes_itself:
            return ANYTHING
        # Resources are told from the program's own literals as early as possible, before the two mix.
        value = self.objects(frame, term) if type_.pointee.is_resource else self.value(frame, term)
        if type_.kind == "number" and type_.name not in WIDE_NUMBERS and not type_.package:
            return self.map(value, lambda each: {each: TRUE} if type(each) is Input or each in (0, 1) else ANYTHING)
        if type_.kind not in ("interface", "any", "foreign") or type_.is_error or value is ANYTHING:
            return value
        # In an interface a nil pointer is not nil, and a constant is equal only to one of its own type.
        written = frame.instance.type_of(term) if term is not ir.NIL else None
        if written is None or written.kind in ("interface", "any", "foreign"):
            return value
        if written.kind in SCALARS and (written.package or type(term) is ir.Call):
            return ANYTHING
        boxed: Value = {**ANYTHING, BOXED_NIL: TRUE}
        return self.map(value, lambda each: boxed if each is None or each is ZERO else {each: TRUE})

    def has_type(self, each: Hashable, wanted: Type) -> Truth:
        if not _is_struct(each):
            return MAYBE
        assert isinstance(each, Object | Input)
        held = each.type.pointee
        if wanted.pointee.kind != "struct":
            return NO if wanted.kind == "interface" and not held.may_implement(wanted) else MAYBE
        if held is not wanted.pointee:
            return NO if held.name and wanted.pointee.name else MAYBE
        is_same = type(each) is Object and each.is_pointer == (wanted.kind == "pointer") and not held.generic
        return YES if is_same else MAYBE

    def _ok(self, frame: Frame, term: ir.Ok) -> Value:
        tested = term.base
        if type(tested) is ir.Assert:
            wanted = frame.instance.file.type(tested.type)
            return self.boolean(self.test(self.value(frame, tested.base), lambda each: self.has_type(each, wanted)))
        if type(tested) is not ir.Index:
            return ANYTHING

        def has(each: Hashable, key: Hashable) -> Truth:
            if type(each) is Input and each.type.kind == "map" and type(key) is str:
                return self.atom(deeper(each.subject, key), "present", frame.instance.file.location(term.line))
            if type(each) is Collection:
                items = self._items_with_key(each, key, self.at(frame, term.line))
                return self.logic.any(item.when for item in items), TRUE
            return NO if each is None else MAYBE

        keys = self.value(frame, tested.key)
        return self.boolean(self.test(self.value(frame, tested.base), lambda each: self.test(keys, partial(has, each))))

    def _address(self, frame: Frame, term: ir.Address) -> Value:
        if type(term.base) is ir.Composite and frame.instance.file.type(term.base.type).kind in ("struct", "foreign"):
            made = self.value(frame, term.base)
            return {
                replace(each, is_pointer=True) if type(each) is Object else each: when for each, when in made.items()
            }
        if type(term.base) is ir.Composite:
            return ANYTHING
        return {Pointer(partial(self.addressed, frame, term.base)): TRUE}

    def addressed(self, frame: Frame, term: ir.Term) -> Value:
        """What a pointer to the term may point at, whenever it is read."""
        return self.objects(frame, term)

    def _deref(self, frame: Frame, term: ir.Deref) -> Value:
        return self.pointee(frame, term.base)

    def _not(self, frame: Frame, term: ir.Not) -> Value:
        return self.boolean(self.truth(frame, term, term.line))

    def _binary(self, frame: Frame, term: ir.Binary) -> Value:
        if term.operator in ("&&", "||"):
            is_or = term.operator == "||"  # `a || b` is `!(!a && !b)`.
            goes_on, stops = negated(self.truth(frame, term.left, term.line), is_or)
            agrees, differs = negated(self.truth(frame, term.right, term.line), is_or) if goes_on is not FALSE else NO
            both = self.both(goes_on, agrees), self.either(stops, self.both(goes_on, differs))
            return self.boolean(negated(both, is_or))
        left = self.value(frame, term.left)
        if term.operator in COMPARISONS:
            if left is ANYTHING or self._is_set_by_linker(frame, term.left):
                return ANYTHING
            return self.boolean(
                self.compare(term.operator, left, self.value(frame, term.right), self.at(frame, term.line))
            )
        return self.arithmetic(term.operator, left, self.value(frame, term.right))

    def _is_set_by_linker(self, frame: Frame, term: ir.Term) -> bool:
        """`go build -ldflags -X` can set a string variable, which is what one that is never assigned is for."""
        variable = frame.instance.file.meaning(term)
        if type(variable) is not Global or variable.syntax.constant or self.flow.variable(variable).writers:
            return False
        return type(constant(self.value(frame, term))) is str

    def _closure(self, frame: Frame, term: ir.Closure) -> Value:
        return {Code(term, frame): TRUE}

    def _choice(self, frame: Frame, term: ir.Choice) -> Value:
        if not term.looped:
            return self.union(self._options(frame, term.options))
        starts, appends = _accumulation(frame, term)
        value = self.union(self._options(frame, starts))
        if not appends:
            return value
        items = self.items(value, self.at(frame, appends[0].line))
        for call in appends:
            if (when := self.reached(frame, call.guard)) is not FALSE:
                added = self.appended(frame, call)
                items += [Item(self.both(when, each.when), each.value) for each in added]
        return {Collection(items): TRUE}

    def _options(self, frame: Frame, options: list[tuple[ir.Term, ir.Term]]) -> list[Value]:
        reached = [(self.reached(frame, guard), value) for guard, value in options]
        return [self.under(when, self.value(frame, value)) for when, value in reached if when is not FALSE]

    def _call(self, frame: Frame, term: ir.Call) -> Value:
        return self.result(frame, term, 0)

    def _result(self, frame: Frame, term: ir.Result) -> Value:
        return self.result(frame, term.call, term.index)

    def _received(self, frame: Frame, term: ir.Received) -> Value:
        return {not (frame.is_idle and (frame.instance, term) in self.graph.triggers): TRUE}

    def _loop(self, frame: Frame, term: ir.Loop) -> Value:
        return {True: TRUE}


def _is_struct(each: Hashable) -> bool:
    return isinstance(each, Object | Input) and each.type.pointee.kind == "struct"


def _outlives_iteration(term: ir.Term) -> bool:
    """Whether other iterations of a loop have a say in the term's value."""
    if type(term) is ir.Call:
        return type(term.callee) is ir.Name and term.callee.name in ("make", "new")
    return isinstance(term, ir.Cell | ir.Composite | ir.Zero) or (type(term) is ir.Choice and term.looped)


def _accumulation(frame: Frame, head: ir.Choice) -> tuple[list[tuple[ir.Term, ir.Term]], list[ir.Call]]:
    """What a loop's variable is set to, and what is appended to it, without going round the loop."""
    starts: list[tuple[ir.Term, ir.Term]] = [head.options[0]]
    appends: list[ir.Call] = []
    seen: set[ir.Term] = {head}
    options = head.options[1:]
    for guard, term in options:
        if type(term) is ir.Choice:
            options += term.options if term not in seen else []
            seen.add(term)
        elif type(term) is ir.Call and term.arguments and frame.instance.file.meaning(term.callee) == Builtin("append"):
            if term not in seen:
                seen.add(term)
                appends.append(term)
                options.append((term.guard, term.arguments[0]))
        else:
            starts.append((guard, term))
    return starts, appends
