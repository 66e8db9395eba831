"""Evaluate a function in two worlds at once: one in which a call is denied, and one in which it succeeds.

The only atom is "denied", so a formula says whether code may run in both worlds, in neither, only after the denial
(`DENIED`), or only after success (`GRANTED`). Every other call is taken to succeed.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from itertools import islice
from typing import NamedTuple

from analyzer.gates.helpers import Helpers
from analyzer.gates.logic import FALSE, TRUE, Formula, Logic
from analyzer.gates.operators import MAYBE, NO, YES, Truth
from analyzer.gates.values import (
    ANYTHING,
    SOMETHING,
    UNKNOWN,
    ZERO,
    Collection,
    Frame,
    Item,
    Named,
    Object,
    Pointer,
    Value,
)
from analyzer.golang import ir
from analyzer.golang.program import Foreign, Global
from analyzer.golang.types import Type
from analyzer.graph import sdk
from analyzer.graph.callgraph import CallGraph
from analyzer.graph.library import behaviour
from analyzer.graph.model import CONTENT, Effect, Instance, LibraryCall, Place, Writer
from analyzer.manifest.gate import Atom, Subject
from analyzer.manifest.location import Location

_LOGIC = Logic()
DENIED, GRANTED = (_LOGIC.literal(Atom(Subject("denied")), negated, None) for negated in (False, True))
_MAX_NESTING = 3
_MAX_ASSUMED = 64
"""Of the tests before a call. Earlier ones may have gone either way."""
_ERROR_TEXT = (
    "operation error: https response error StatusCode: 403, api error {code}: You are not authorized to perform this "
    "operation. User: arn:aws:sts:: is not authorized to perform: because no identity-based policy allows the action; "
    "status code: 403"
)
_LOADS = (ir.Cell, ir.Select, ir.Name, ir.Deref, ir.Index, ir.Element, ir.Receive, ir.Key)


class Failure(NamedTuple):
    """The denial's error, or something made from it."""

    code: str


class Hollow(NamedTuple):
    """The result that SDK v1 returns beside an error: there, but with every field nil."""

    of: str = ""


Taints = dict[Place | Instance, Value]
"""Where the error has been stored. An instance stands for the error groups that it waits on."""


def after_denial(when: Formula) -> bool:
    return when is not FALSE and when.terms != GRANTED.terms


def only_after_denial(when: Formula) -> bool:
    return when.terms == DENIED.terms


def only_after_success(when: Formula) -> bool:
    return when.terms == GRANTED.terms


def assumed_before(effect: Effect) -> Iterator[tuple[ir.Term, bool]]:
    """How tests came out if an effect has run."""
    for guard in _nearest_tests(effect):
        test, holds = guard.test, guard.holds
        while type(test) is ir.Not:
            test, holds = test.base, not holds
        if type(test) is not ir.Loop:
            yield test, holds


def _nearest_tests(effect: Effect) -> list[ir.Guard]:
    return [guard for guard in islice(ir.chain(effect.guard), _MAX_ASSUMED) if type(guard) is ir.Guard]


class DenialEvaluator(Helpers):
    sees_sdk_data = True
    skips_validation = False
    max_depth = 4

    def __init__(self, graph: CallGraph) -> None:
        super().__init__(graph, _LOGIC, ())
        self.code = ""
        self.taints: Taints = {}
        self.read_taints: set[Place | Instance] = set()
        self.wrappers: set[Type | Global] = set()
        """The program's own error types that the error has been put into, and the sentinels that it now matches."""
        self.is_terminal = False
        self._focus: ir.Term | None = None

    def focused(self, instance: Instance, effect: Effect, results: tuple[Value, ...]) -> Frame:
        """A frame in which `effect` is known to have run, and to have given these results."""
        frame = Frame(instance)
        self._focus = effect
        if type(effect) is ir.Call:
            frame.values.update({effect.result(index): value for index, value in enumerate(results)})
        frame.guards[effect.guard] = TRUE
        for guard in _nearest_tests(effect):
            frame.guards[guard] = frame.guards[guard.before] = TRUE
        for test, holds in assumed_before(effect):
            frame.values.setdefault(test, {holds: TRUE})
        return frame

    def follows(self, instance: Instance) -> bool:
        return False

    def may_name_resources(self, frame: Frame) -> bool:
        return False

    def objects(self, frame: Frame, term: ir.Term) -> Value:
        return self.value(frame, term)

    def bound(self, writer: Writer) -> Value | None:
        return None

    def entry(self, *_: object) -> Value:
        return ANYTHING

    def carries(self, value: Value, depth: int = 0) -> bool:
        """Whether the error may be in a value, however wrapped."""
        for each, when in value.items():
            if not after_denial(when):
                continue
            if type(each) is Failure:
                return True
            if depth < _MAX_NESTING and any(self.carries(inner, depth + 1) for inner in self._inside(each)):
                return True
        return False

    def _inside(self, each: Hashable) -> list[Value]:
        if type(each) is Collection:
            return [self.under(item.when, item.value()) for item in each.items]
        if type(each) is Object and each.type.kind == "struct":
            fields = each.type.fields.items()
            return [
                self.member({each: TRUE}, n) for n, f in fields if f.type.leaf.kind in ("any", "struct", "interface")
            ]
        return [each.target()] if type(each) is Pointer else []

    def error(self, certain: bool = True) -> Value:
        return {Failure(self.code): DENIED, None: GRANTED if certain else TRUE}

    def value(self, frame: Frame, term: ir.Term) -> Value:
        if self.taints and term not in frame.values and not frame.is_open and (stored := self._tainted(frame, term)):
            frame.values[term] = self.union([*stored, {} if all(map(_is_flag, stored)) else {UNKNOWN: GRANTED}])
        return super().value(frame, term)

    def _tainted(self, frame: Frame, term: ir.Term) -> list[Value]:
        instance = frame.instance
        places: list[Place] = []
        if isinstance(term, ir.Element | ir.Receive | ir.Key):
            for container in filter(None, (term.base, getattr(term, "iteration", None))):
                self.flow.contents(self.flow.node(instance, container), CONTENT, places.append)
        elif isinstance(term, _LOADS) and type(instance.file.meaning(term)) in (Global, type(None)):
            self.flow.places(instance, term, places.append)
        self.flow.solve()
        found = [place for place in places if place in self.taints]
        self.read_taints.update(found)
        return [self.taints[place] for place in found]

    def with_writes(self, frame: Frame, maker: ir.Term, thing: object, items: list[Item], is_map: bool) -> Value:
        place = thing.places.get(CONTENT)  # type: ignore[attr-defined]
        if place in self.taints:
            self.read_taints.add(place)
            return {Collection([*items, Item(DENIED, self.taints[place].copy)]): TRUE}
        return super().with_writes(frame, maker, thing, items, is_map)  # type: ignore[arg-type]

    def _member(self, name: str, each: Hashable) -> Value:
        if type(each) is Hollow:
            return {None: TRUE}
        return {each: TRUE} if type(each) is Failure else super()._member(name, each)

    def is_set(self, each: Hashable, at: Callable[[], Location]) -> Truth:
        if type(each) is Object and each.type.kind == "foreign":
            return YES if getattr(each.term, "entries", None) else NO
        return super().is_set(each, at)

    def compare(self, symbol: str, left: Value, right: Value, at: Callable[[], Location]) -> Truth:
        if right == {None: TRUE} and any(type(each) is Failure for each in left):
            failed = self.logic.any(when for each, when in left.items() if type(each) is Failure)
            fine = self.logic.any(when for each, when in left.items() if type(each) is not Failure)
            return (fine, failed) if symbol == "==" else (failed, fine)
        return super().compare(symbol, left, right, at)

    def _compare(self, symbol: str, left: Hashable, right: Hashable, at: Callable[[], Location]) -> Truth:
        for one, other in ((left, right), (right, left)):
            if symbol == "==" and type(one) is Hollow and other is None:
                return NO
            if symbol != "==" or type(other) is not Named:
                continue
            if one == other or (one == self.code and ("AccessDenied" in other.name or "Unauthorized" in other.name)):
                return YES
            if type(one) is Failure or (sdk.is_sdk(other.package) and (type(one) is Named or one == self.code)):
                return NO
        return super()._compare(symbol, left, right, at)

    def has_type(self, each: Hashable, wanted: Type) -> Truth:
        if type(each) is not Failure:
            return NO if each is None else super().has_type(each, wanted)
        named = wanted.pointee
        if named.kind == "foreign" and sdk.is_sdk(named.package):
            return NO if "/service/" in named.package and named.name != self.code else YES
        return MAYBE if named.kind != "struct" or named in self.wrappers else NO

    def _loop(self, frame: Frame, term: ir.Loop) -> Value:
        """A loop in which the denial happens is left only in the ways that its body allows."""
        loop = self._focus.loop if type(self._focus) is ir.Call and frame.depth == 0 else None
        while loop and loop is not term:
            loop = loop.outer
        return {True: self.logic.any([self.reached(frame, guard) for guard in term.exits]) if loop else TRUE}

    def wants(self, frame: Frame, call: ir.Call, type_: Type) -> bool:
        """Only calls that are given something of the denial's are followed."""
        return self.is_involved(frame, call)

    def is_involved(self, frame: Frame, call: ir.Call) -> bool:
        return frame.is_open or any(map(self.depends, self.given(frame, call)))

    def given(self, frame: Frame, call: ir.Call) -> list[Value]:
        is_method = type(call.callee) is ir.Select and not frame.instance.file.meaning(call.callee)
        terms = [call.callee.base] if is_method and type(call.callee) is ir.Select else []
        if len(call.arguments) == 1 and type(only := call.arguments[0]) is ir.Call:
            terms += [result for result in only.later_results.values() if result in frame.values]
        return [self.value(frame, term) for term in terms + call.arguments]

    def depends(self, value: Value) -> bool:
        return any(when is not TRUE and type(each) is not Collection for each, when in value.items()) or self.carries(
            value
        )

    def result(self, frame: Frame, call: ir.Call, index: int) -> Value:
        if type(call.callee) is ir.Select and any(
            type(each) is Failure for each in self.value(frame, call.callee.base)
        ):
            asked = behaviour("smithy-go", call.callee.name).computes
            answer = (
                self.code if asked == "error-code" else _CLIENT_FAULT if asked == "error-fault" else Failure(self.code)
            )
            return self.map(
                self.value(frame, call.callee.base), lambda e: {answer if type(e) is Failure else UNKNOWN: TRUE}
            )
        value = super().result(frame, call, index)
        invocation = frame.instance.invocations.get(call)
        for edge in invocation.edges.values() if invocation else ():
            types = edge.callee.body.result_types
            if not edge.library and index < len(types) and edge.callee.file.type(types[index]).is_error:
                return self.as_error(value, self.given(frame, call) if UNKNOWN in value else [])
        return value

    def as_error(self, value: Value, given: list[Value]) -> Value:
        """An error of the program's own type is the denial's if it holds it, or is made from it in a way not seen."""

        def unwrapped(each: Hashable) -> Value:
            if type(each) is Object and self.carries({each: TRUE}):
                self.wrappers.add(each.type)
                return {Failure(self.code): DENIED, SOMETHING: GRANTED}
            return self.error(certain=False) if each is UNKNOWN and any(map(self.carries, given)) else {each: TRUE}

        return self.map(value, unwrapped)

    def library_result(self, frame: Frame, call: ir.Call, called: LibraryCall, index: int) -> Value:
        model = called.behaviour
        if model.signal == "joins" and frame.instance in self.taints:
            self.read_taints.add(frame.instance)
            return self.error()
        if model.signal == "standard-condition":
            return ANYTHING
        if model.computes == "error-code" and not frame.is_open:  # On a variable that errors.As has filled.
            return {self.code: DENIED, UNKNOWN: GRANTED}
        if model.computes not in (None, "error"):
            return super().library_result(frame, call, called, index)
        given = self.given(frame, call)
        if not any(map(self.carries, given)) or model.logs:
            return super().library_result(frame, call, called, index)
        self.note_sentinels(frame.instance, call.arguments)
        self.is_terminal |= model.signal == "terminal"
        is_certain = any(not after_denial(value.get(None, FALSE)) and Failure(self.code) in value for value in given)
        return {Failure(self.code): DENIED, SOMETHING: GRANTED} if model.computes else self.error(is_certain)

    def compute_set(self, frame: Frame, call: ir.Call, index: int) -> Value:
        items = [Item(TRUE, self.later(frame, term), certain=True) for term in call.arguments]
        return {Collection(items): TRUE} if frame.is_open and not call.spread else ANYTHING

    def compute_contains(self, frame: Frame, call: ir.Call, index: int) -> Value:
        """An error's text holds its code, and says that the caller is not authorized."""
        text, part = (self.value(frame, term) for term in (call.arguments[0], call.arguments[-1]))
        if len(call.arguments) == 2 and Failure(self.code) in text and all(type(each) is str for each in part):
            said = _ERROR_TEXT.format(code=self.code)
            return self.boolean(self.test(part, lambda each: (DENIED, GRANTED) if each in said else NO))
        return super().compute_contains(frame, call, index)

    def compute_format(self, frame: Frame, call: ir.Call, index: int) -> Value:
        return self.error() if any(map(self.carries, self.given(frame, call))) else ANYTHING

    def compute_other_error(self, frame: Frame, call: ir.Call, index: int) -> Value:
        if not self.carries(self.value(frame, call.arguments[0])):
            return ANYTHING
        is_sentinel = frame.instance.file.meaning(call.arguments[-1]) in self.wrappers
        return {True: DENIED, False: GRANTED} if is_sentinel else {False: TRUE}

    def note_sentinels(self, instance: Instance, terms: list[ir.Term]) -> None:
        self.wrappers.update(each for each in map(instance.file.meaning, terms) if type(each) is Global)

    def returns(self, frame: Frame, checked: bool) -> list[ir.Return]:
        return frame.instance.body.returns

    def assigned(self, frame: Frame, term: ir.Term, type_: Type) -> Value:
        return self.value(frame, term)

    def compute_error_as(self, frame: Frame, call: ir.Call, index: int) -> Value:
        """`errors.As(err, &target)`, or `As[T](err)` with the value first."""
        error = self.value(frame, call.arguments[0])
        if not self.carries(error):
            return ANYTHING
        if type(call.callee) is ir.Index and index == 0:
            return error
        wanted = self._target_type(frame.instance, call)
        return self.boolean(self.test(error, lambda each: self.has_type(each, wanted) if wanted else MAYBE))

    def _target_type(self, instance: Instance, call: ir.Call) -> Type | None:
        if type(call.callee) is ir.Index:
            key = call.callee.key
            written = instance.file.meaning(key.base if type(key) is ir.Deref else key)
            if type(written) is Foreign:
                return self.flow.program.foreign_type(written)
            return written if isinstance(written, Type) else None
        target = call.arguments[-1]
        while isinstance(target, ir.Address | ir.Cell):
            target = target.base if type(target) is ir.Address else target.initial  # type: ignore[union-attr]
        return instance.file.type(target.type) if isinstance(target, ir.Zero | ir.Composite) else None

    def is_passed_after_denial(self, frame: Frame, guard: ir.Guard) -> bool:
        """Whether the test cannot come out the other way once the call is denied."""
        return not after_denial(self.truth(frame, guard.test, guard.line)[guard.holds])

    def is_nil_after_denial(self, value: Value) -> bool:
        """Whether the denial, and nothing else, leaves the value nil."""
        after = [each for each, when in value.items() if after_denial(when)]
        return bool(after) and all(each is None for each in after) and any(each not in (None, ZERO) for each in value)


def _is_flag(value: Value) -> bool:
    return all(type(each) is bool for each in value)


_CLIENT_FAULT = Named("github.com/aws/smithy-go", "FaultClient")
