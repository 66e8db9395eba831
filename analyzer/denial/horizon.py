"""Shorten a long function to the part that one call can change, so that tracing all its calls takes linear time.

The *spine* is the chain of guards that the function's end lies behind. A *cut* is the first effect of a statement on
the spine, so all later effects lie behind that statement's guard. The function is shortened at a near cut that only
success reaches, or else at the first one past the last use of the call's results and of the tests before it. Of the
rest, only the first return of each value and the calls that may set a condition are kept.

Not seen: that a test before the call rules out some of what only success reaches, which adds to `unlocks`. Near dead
code, or a named result that a closure shares, the effect can differ either way from that of the whole function.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from itertools import accumulate, takewhile
from operator import is_not
from typing import NamedTuple

from msgspec.structs import astuple, replace

from analyzer.denial.evaluator import (
    DenialEvaluator,
    after_denial,
    assumed_before,
    only_after_denial,
    only_after_success,
)
from analyzer.denial.readiness import sets_condition
from analyzer.gates.logic import FALSE
from analyzer.gates.values import Frame, Object
from analyzer.golang import ir
from analyzer.graph.model import Instance, Invocation

_Effect = ir.Call | ir.Store | ir.Send | ir.Return
_NEAR_CUTS = 4


class Shortened(NamedTuple):
    body: ir.Body
    rest: list[Invocation]
    """The calls that are left out, if only success gets there."""


class Horizons:
    def __init__(self, evaluator: DenialEvaluator, instance: Instance) -> None:
        self._evaluator, self._body, body, plain = evaluator, instance.body, instance.body, Frame(instance)
        effects: list[_Effect] = [*body.calls, *body.stores, *body.sends, *body.returns]
        effects = [each for each in sorted(effects, key=_order) if evaluator.reached(plain, each.guard) is not FALSE]
        self._effects = effects
        spine = list(ir.chain(effects[-1].guard if effects else ir.TRUE))[::-1]
        depth_of = {guard: depth for depth, guard in enumerate(spine)}
        depths = [next((depth_of[it] for it in ir.chain(each.guard) if it in depth_of), 0) for each in effects]
        floors = list(accumulate(reversed(depths), min))[::-1]
        self._guard_of = dict(_cuts(effects, [spine[floor] for floor in floors]))
        self._cuts, self._last_use = list(self._guard_of), _last_uses(effects, spine, floors)
        self._calls = [instance.invocations[each] for each in effects if each in instance.invocations]
        self._deferred = [call for call in body.calls if call.mode == "defer"]
        self._wanted = [it.effect for it in self._calls if type(it.effect) is ir.Call and _may_set_condition(it)]
        self._returns: dict[Hashable, list[ir.Return]] = {}
        for statement in (each for each in effects if type(each) is ir.Return):
            values = tuple(frozenset(map(_form, evaluator.value(plain, term))) for term in statement.values)
            self._returns.setdefault(values, []).append(statement)

    def around(self, frame: Frame, call: ir.Call) -> Shortened:
        """For a frame that is focused on the call, which is told when the kept returns are reached."""
        cut = self._cut(frame, call)
        if cut is None or only_after_denial(when := self._evaluator.reached(frame, self._guard_of[cut])):
            return Shortened(self._body, [])
        start, end = (bisect_left(self._effects, each.order, key=_order) for each in (call, cut))
        returns = [each for statements in self._returns.values() for each in _from(statements, cut.order, 1)]
        frame.guards.update({each.guard: when for each in returns})
        kept = [*_from(self._wanted, cut.order, len(self._wanted)), *sorted(returns, key=_order)]
        near = [*(each for each in self._deferred if each.order < call.order), *self._effects[start:end], *kept]
        body = replace(
            self._body,
            calls=[each for each in near if type(each) is ir.Call],
            stores=[each for each in near if type(each) is ir.Store],
            sends=[each for each in near if type(each) is ir.Send],
            returns=[each for each in near if type(each) is ir.Return],
        )
        first = bisect_left(self._calls, cut.order, key=lambda each: getattr(each.effect, "order", 0))
        return Shortened(body, self._calls[first:] if only_after_success(when) else [])

    def _cut(self, frame: Frame, call: ir.Call) -> _Effect | None:
        if call not in self._last_use:  # It seemed to be dead code.
            return None
        for cut in _from(self._cuts, call.order + 1, _NEAR_CUTS):
            if not after_denial(self._evaluator.reached(frame, self._guard_of[cut])):
                return cut
        last_use = max(self._last_use.get(term, 0) for term in (call, *dict(assumed_before(call))))
        return next(iter(_from(self._cuts, last_use + 1, 1)), None)


def _cuts(effects: list[_Effect], floors: list[ir.Term]) -> Iterator[tuple[_Effect, ir.Term]]:
    """Each effect that lies behind its floor by no test, or by one that no earlier effect lies behind."""
    met: set[ir.Term] = set()
    for effect, floor in zip(effects, floors, strict=True):
        between = list(takewhile(partial(is_not, floor), ir.chain(effect.guard)))
        if not between or (type(between[-1]) is ir.Guard and between[-1].test not in met):
            yield effect, floor
        met.update(guard.test for guard in between if type(guard) is ir.Guard)


def _last_uses(effects: list[_Effect], spine: list[ir.Term], floors: list[int]) -> dict[object, int]:
    """The order of the last effect that each term bears on. A test on the spine counts until it is behind a cut."""
    last: dict[object, int] = dict.fromkeys(spine, 0)
    for position in reversed(range(len(effects))):
        entered = spine[floors[position - 1] + 1 if position else 0 : floors[position] + 1]
        parts: list[object] = [effects[position], *(astuple(guard) for guard in entered)]
        while parts:
            part = parts.pop()
            if isinstance(part, list | tuple):
                parts += part
            elif isinstance(part, ir.Term | ir.Entry | ir.Body) and part not in last:
                last[part] = effects[position].order
                parts += astuple(part)
    return last


def _order(effect: _Effect) -> int:
    return effect.order


def _from(effects: Sequence[_Effect], order: float, count: int) -> Sequence[_Effect]:
    first = bisect_left(effects, order, key=_order)
    return effects[first : first + count]


def _may_set_condition(invocation: Invocation) -> bool:
    inner = (each for edge in invocation.edges.values() for each in edge.callee.invocations.values())
    return any(map(sets_condition, (invocation, *inner)))


def _form(each: Hashable) -> Hashable:
    """Literals differ only in their type, and in which of their fields are set."""
    if type(each) is Object and type(each.term) is ir.Composite:
        return each.type, tuple(
            (it.name, it.value.value if type(it.value) is ir.Const else True) for it in each.term.entries
        )
    return each
