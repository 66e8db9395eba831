"""What one function does with a denial that reaches one of its calls."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import cache, partial
from itertools import starmap
from typing import NamedTuple

from msgspec import Struct

from analyzer.denial.evaluator import (
    DENIED,
    GRANTED,
    DenialEvaluator,
    Failure,
    Hollow,
    Taints,
    after_denial,
    only_after_denial,
    only_after_success,
)
from analyzer.denial.horizon import Horizons, Shortened
from analyzer.denial.readiness import Readiness, Unready
from analyzer.gates.logic import FALSE, TRUE, Formula
from analyzer.gates.values import ANYTHING, SOMETHING, UNKNOWN, Collection, Frame, Object, Value, constant
from analyzer.golang import ir
from analyzer.golang.program import Builtin, Global
from analyzer.golang.types import Type
from analyzer.graph.model import CONTENT, Instance, Invocation, LibraryCall, Place
from analyzer.manifest.location import Location

_MAX_HELPER_DEPTH = 3
_LONG_FUNCTION = 100
"""Calls."""


class Signal(NamedTuple):
    """A denial on its way up: the results of a call, and where else the error now is."""

    code: str
    results: tuple[Value, ...]
    taints: Taints
    wrappers: frozenset[Type | Global] = frozenset()
    is_terminal: bool = False
    unread: bool = False
    """It has been stored, and nothing has looked there yet."""


class Step(Struct, eq=False):
    at: Location
    """The return that the denial leads to, or else the call that brought it."""
    signal: Signal
    """What the function's callers get."""
    crash: Location | None = None
    unready: Unready | None = None
    log: Location | None = None
    wording: Location | None = None
    requeued: Location | None = None
    handed_on: Location | None = None
    """Where it gives the error to a library that has no model."""
    returns_early: bool = False
    fails: bool = False
    """It returns the error."""
    skipped: list[Invocation] = []
    """The calls that it makes only after success."""


class Stepper:
    def __init__(self, evaluator: DenialEvaluator, readiness: Readiness) -> None:
        self._evaluator, self._flow, self._readiness = evaluator, evaluator.flow, readiness
        self._horizons = cache(partial(Horizons, evaluator))

    def step(self, origin: Invocation, signal: Signal) -> Step:
        evaluator, instance, effect = self._evaluator, origin.instance, origin.effect
        evaluator.code, evaluator.taints, evaluator.wrappers = signal.code, signal.taints, set(signal.wrappers)
        evaluator.read_taints, evaluator.is_terminal = set(), signal.is_terminal
        order = getattr(effect, "order", 0)
        frame = evaluator.focused(instance, effect, signal.results)
        body, rest = Shortened(instance.body, [])
        if type(effect) is ir.Call and len(body.calls) > _LONG_FUNCTION and not signal.taints:
            body, rest = self._horizons(instance).around(frame, effect)
        stored = self._stored(frame, body, order)
        if stored and body is not instance.body:  # Any later line may read it.
            frame, body, rest = evaluator.focused(instance, effect, signal.results), instance.body, []
            stored = self._stored(frame, body, order)
        if stored:
            evaluator.taints = {**signal.taints, **stored}
            frame = evaluator.focused(instance, effect, signal.results)
        step = Step(origin.location, signal)
        results = self._results(frame, body, order, step)
        self._scan(frame, body, step, order, False)
        step.skipped += rest
        if signal.results:
            self._find_dereference(frame, [effect], step)
        unread = (signal.unread or any(map(evaluator.carries, stored.values()))) and not evaluator.read_taints
        taints = evaluator.taints if not step.fails or unread or instance.parent else {}
        taints = {place: value for place, value in taints.items() if place not in instance.owned.values() or unread}
        step.signal = Signal(
            signal.code, results, taints, frozenset(evaluator.wrappers), evaluator.is_terminal, unread and bool(taints)
        )
        return step

    def _stored(self, frame: Frame, body: ir.Body, order: int) -> Taints:
        evaluator, instance = self._evaluator, frame.instance
        found: Taints = {}
        writes: list[ir.Store | ir.Send] = [*body.stores, *body.sends]
        for write in writes:
            if write.order < order or not after_denial(when := evaluator.reached(frame, write.guard)):
                continue
            value = evaluator.value(frame, write.value)
            if only_after_denial(when) and SOMETHING in value:
                value = evaluator.error()
            flag = constant(value) if only_after_denial(when) else None
            if evaluator.carries(value) or type(flag) is bool:
                kept: Value = (
                    {flag: DENIED, not flag: GRANTED} if type(flag) is bool else evaluator.under(DENIED, value)
                )
                is_sent = isinstance(write, ir.Send)
                found |= dict.fromkeys(
                    self._places(instance, write.channel if isinstance(write, ir.Send) else write.target, is_sent), kept
                )
        for call in body.calls:
            invocation = instance.invocations.get(call)
            appends = invocation and any(called.behaviour.signal == "appends-error" for called in invocation.libraries)
            may_yield = type(call.callee) is ir.Parameter
            if (
                call.order > order
                and (appends or may_yield)
                and any(map(evaluator.carries, evaluator.given(frame, call)))
            ):
                target = ir.Deref(call.arguments[0], call.guard, call.line) if appends else call.callee
                found |= {
                    place: {Failure(evaluator.code): DENIED} for place in self._places(instance, target, may_yield)
                }
        return found

    def _places(self, instance: Instance, term: ir.Term, inside: bool) -> list[Place]:
        """The places that a term stands for, or the content of the containers that it is."""
        places: list[Place] = []
        if inside:
            self._flow.contents(self._flow.node(instance, term), CONTENT, places.append)
        else:
            self._flow.places(instance, term, places.append)
        self._flow.solve()
        return places

    def _results(self, frame: Frame, body: ir.Body, order: int, step: Step) -> tuple[Value, ...]:
        evaluator, instance = self._evaluator, frame.instance
        types = [instance.file.type(each) for each in body.result_types]
        exits = [(each, evaluator.reached(frame, each.guard)) for each in body.returns if each.order > order]
        exits = [(statement, when) for statement, when in exits if when is not FALSE]
        failing = len(types) - 1 if types and types[-1].is_error else None
        errors = {} if failing is None else self._errors(frame, exits, failing)
        for statement, when in exits:
            fails = Failure(evaluator.code) in errors.get(statement, ())
            if fails:
                evaluator.note_sentinels(instance, statement.values[-1:])
            if (fails and not step.fails) or (only_after_denial(when) and not step.fails and not step.returns_early):
                step.at = instance.file.location(statement.line)
            step.fails |= fails
            step.returns_early |= only_after_denial(when)
        if failing is not None:  # Other reasons to fail are not this denial's doing.
            exits = [(s, when) for s, when in exits if None in errors[s] or Failure(evaluator.code) in errors[s]]
        results: list[Value] = []
        for index in range(len(types)):
            if index == failing:
                value = evaluator.union(errors[statement] for statement, _ in exits)
                results.append(
                    evaluator.error(not after_denial(value.get(None, FALSE))) if step.fails else {None: TRUE}
                )
            else:
                value = evaluator.union(evaluator.under(w, evaluator.value(frame, s.values[index])) for s, w in exits)
                results.append(self._summarised(value))
        return tuple(results)

    def _errors(self, frame: Frame, exits: list[tuple[ir.Return, Formula]], index: int) -> dict[ir.Return, Value]:
        """Each return's error. A new one stands for the denial if only the denial leads there, or nowhere else."""
        evaluator = self._evaluator
        values = {
            s: evaluator.under(when, evaluator.as_error(evaluator.value(frame, s.values[index]), []))
            for s, when in exits
        }
        succeeds = evaluator.logic.any(
            when for value in values.values() for each, when in value.items() if each is None or each is UNKNOWN
        )

        def meaning(each: Hashable, when: Formula) -> Value:
            is_caused = type(each) is Failure or only_after_denial(when) or only_after_success(succeeds)
            if each is not None and after_denial(when) and is_caused:
                return {Failure(evaluator.code): DENIED}
            return {None: when} if each is None or each is UNKNOWN else {}

        return {statement: evaluator.union(starmap(meaning, value.items())) for statement, value in values.items()}

    def _summarised(self, value: Value) -> Value:
        """Keep only what the denial has changed, so that equal denials meet on their way up."""
        evaluator = self._evaluator
        if evaluator.carries(value):
            return value
        if all(isinstance(each, bool | int) for each in value) and any(when is not TRUE for when in value.values()):
            return value
        if all(when is TRUE and not _is_emptied(each) for each, when in value.items()):
            return ANYTHING
        after: Value = {}
        has_success = any(map(only_after_success, value.values()))
        for each, when in value.items():
            if after_denial(when):
                is_empty = type(each) is Collection and (_is_emptied(each) or not each.items)
                is_result = (
                    type(each) is Object and each.type.kind == "foreign" and (only_after_denial(when) or has_success)
                )
                is_plain = each is None or isinstance(each, bool | str | int) or type(each) is Hollow
                after[Collection([]) if is_empty else each if is_plain or is_result else UNKNOWN] = DENIED
        return evaluator.union([after, {UNKNOWN: GRANTED}]) if set(after) != {UNKNOWN} else ANYTHING

    def _scan(self, frame: Frame, body: ir.Body, step: Step, order: int, caused: bool) -> None:
        """Look at the calls after the denial, and into those that it causes or is handed to."""
        evaluator, instance = self._evaluator, frame.instance
        confirmed: set[str] = set()
        unconfirmed: list[Unready] = []
        for call in body.calls:
            if call.order <= order and call.mode != "defer":
                continue
            when = evaluator.reached(frame, call.guard)
            invocation = instance.invocations.get(call)
            for found in (
                self._confirmations(frame, invocation, 1 if only_after_success(when) else 0) if invocation else ()
            ):
                confirmed.update([found.condition] if after_denial(when) else [])
                unconfirmed += [found] if only_after_success(when) else []
            if invocation and only_after_success(when) and frame.depth == 0:
                step.skipped.append(invocation)
            if after_denial(when):
                is_caused = only_after_denial(when) or (caused and self._follows_from_call(frame, call))
                given = evaluator.given(frame, call)
                carrying = any(map(evaluator.carries, given))
                if invocation and (unready := self._readiness.set_by(frame, invocation, False)):
                    is_driven = is_caused or any(self._turns_on_denial(frame, it.test) for it in ir.passed(call.guard))
                    step.unready = step.unready or (unready if is_driven else None)
                if is_caused or carrying or any(map(evaluator.depends, given)) or _calls_own_closure(invocation):
                    self._consider(frame, call, step, is_caused, carrying)
        for found in unconfirmed:
            if found.condition not in confirmed:
                step.unready = step.unready or found._replace(at=step.at)

    def _follows_from_call(self, frame: Frame, call: ir.Call) -> bool:
        """Whether a helper that the denial causes goes on to this call. A getter's panic is only an assertion."""
        is_panic = frame.instance.file.meaning(call.callee) == Builtin("panic")
        if frame.depth == 1 and not (is_panic and frame.instance.body.result_types):
            return True
        tests = (each for each in ir.passed(call.guard) if type(each.test) is not ir.Loop)
        return all(self._evaluator.is_passed_after_denial(frame, each) for each in tests)

    def _turns_on_denial(self, frame: Frame, test: ir.Term) -> bool:
        if type(test) is ir.Binary and test.operator in ("&&", "||"):
            return self._turns_on_denial(frame, test.left) or self._turns_on_denial(frame, test.right)
        return type(test) is not ir.Loop and any(map(only_after_success, self._evaluator.truth(frame, test, 0)))

    def _confirmations(self, frame: Frame, invocation: Invocation, depth: int) -> Iterator[Unready]:
        """The conditions that a call sets to true, itself or through so many helpers."""
        if found := self._readiness.set_by(frame, invocation, True):
            yield found
        for edge in invocation.edges.values() if depth else ():
            for entered, _ in self._evaluator.enter(frame, edge, frame.depth + 1) if not edge.library else ():
                for inner in list(entered.instance.invocations.values()):
                    yield from self._confirmations(entered, inner, depth - 1)

    def _consider(self, frame: Frame, call: ir.Call, step: Step, caused: bool, carrying: bool) -> None:
        instance = frame.instance
        at = instance.file.location(call.line)
        if instance.file.meaning(call.callee) == Builtin("panic") and (caused or carrying):
            step.crash = step.crash or at
        invocation = instance.invocations.get(call)
        if invocation is None:
            return
        is_refuted = any(only_after_denial(value.get(False, FALSE)) for value in self._evaluator.given(frame, call))
        for called in invocation.libraries:
            self._consider_library(called, at, step, caused, carrying or (is_refuted and bool(called.behaviour.exits)))
        for edge in invocation.edges.values() if frame.depth < _MAX_HELPER_DEPTH else ():
            for entered, _ in self._evaluator.enter(frame, edge, frame.depth + 1) if not edge.library else ():
                before = step.unready, step.crash
                if caused or carrying or edge.callee.parent is instance:
                    self._scan(entered, entered.instance.body, step, 0, caused)
                self._find_dereference(entered, [*entered.instance.body.parameters[edge.shift :]], step)
                # The line that decides is the one that calls the helper.
                step.unready = step.unready._replace(at=at) if step.unready and not before[0] else step.unready
                step.crash = at if step.crash and not before[1] else step.crash

    def _consider_library(self, called: LibraryCall, at: Location, step: Step, caused: bool, carrying: bool) -> None:
        """The call is caused by the denial, or given its error, or else given something that it has changed."""
        model = called.behaviour
        if (model.exits and carrying) or (model.exits == "always" and (caused or not model.logs)):
            step.crash = step.crash or at
        if model.logs and carrying:
            step.log = step.log or at
        elif (model.logs and caused) or (model.computes == "error" and carrying):
            step.wording = step.wording or at
        if model.signal == "requeues" and caused:
            step.requeued = step.requeued or at
        if carrying and (not model.modelled or model.access == "keeps") and not model.computes:
            step.handed_on = step.handed_on or at

    def _find_dereference(self, frame: Frame, sources: list[ir.Term], step: Step) -> None:
        evaluator = self._evaluator
        for use in frame.instance.body.dereferences if not step.crash else ():
            if not _derives_from(use.base, sources) or not evaluator.is_nil_after_denial(
                evaluator.value(frame, use.base)
            ):
                continue
            if after_denial(evaluator.reached(frame, use.guard)):
                step.crash = frame.instance.file.location(use.line)
                return


def _calls_own_closure(invocation: Invocation | None) -> bool:
    """A closure sees the error without being given it."""
    return invocation is not None and any(edge.callee.parent is edge.caller for edge in invocation.edges.values())


def _is_emptied(each: object) -> bool:
    """Whether it is a collection that only success fills."""
    return type(each) is Collection and bool(each.items) and not any(after_denial(item.when) for item in each.items)


def _derives_from(term: ir.Term, sources: list[ir.Term], depth: int = 0) -> bool:
    while isinstance(term, ir.Select | ir.Deref | ir.Assert):
        term = term.base
    if type(term) is ir.Choice and depth < _MAX_HELPER_DEPTH:
        return any(_derives_from(value, sources, depth + 1) for _, value in term.options)
    return (term.call if type(term) is ir.Result else term) in sources
