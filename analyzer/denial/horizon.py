"""Shorten a long function to the part that one call can change, so that tracing all its calls takes linear time.

The *spine* is the chain of guards that the function's end lies behind. A *cut* is the first effect of a statement on
the spine, so all later effects lie behind that statement's guard. The function is shortened at a near cut that only
success reaches, or else at the first one past the last use of the call's results. Of the rest, only the first return of
each form and the calls that the tracer asks for are kept.

Not seen: that a constant rules out some of the rest, and how two of its returns differ beyond their form.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import accumulate, chain, takewhile
from operator import is_not
from typing import NamedTuple

from msgspec.structs import astuple, replace

from analyzer.golang import ir
from analyzer.graph.model import Instance, Invocation

_Effect = ir.Call | ir.Store | ir.Send | ir.Return
_NEAR_CUTS = 4


class Shortened(NamedTuple):
    body: ir.Body
    cut: ir.Term
    """The guard of the cut."""
    kept: list[_Effect]
    """What `body` has from behind the cut."""
    rest: list[Invocation]
    """Every call behind the cut."""


class Horizons:
    def __init__(self, instance: Instance, is_wanted: Callable[[Invocation], bool]) -> None:
        self._body = body = instance.body
        effects: list[_Effect] = [*body.calls, *body.stores, *body.sends, *body.returns]
        self._effects = effects = sorted((each for each in effects if each.guard is not ir.FALSE), key=_order)
        spine = list(ir.chain(effects[-1].guard))[::-1]
        depth_of = {guard: depth for depth, guard in enumerate(spine)}
        depths = [next((depth_of[it] for it in ir.chain(each.guard) if it in depth_of), 0) for each in effects]
        floors = list(accumulate(reversed(depths), min))[::-1]
        self._guard_of = dict(_cuts(effects, [spine[floor] for floor in floors]))
        self._cuts, self._last_use = list(self._guard_of), _last_uses(effects, spine, floors)
        self._calls = [instance.invocations[each] for each in effects if each in instance.invocations]
        self._deferred = [call for call in body.calls if call.mode == "defer"]
        self._wanted = [it.effect for it in self._calls if type(it.effect) is ir.Call and is_wanted(it)]
        self._returns: dict[Hashable, list[ir.Return]] = {}
        for statement in body.returns:
            self._returns.setdefault(tuple(map(_form, statement.values)), []).append(statement)

    def around(self, call: ir.Call, follows_denial: Callable[[ir.Term], bool]) -> Shortened | None:
        near_cuts = _from(self._cuts, call.order + 1, _NEAR_CUTS)
        candidates = (each for each in near_cuts if not follows_denial(self._guard_of[each]))
        cut = next(chain(candidates, _from(self._cuts, self._last_use.get(call, math.inf) + 1, 1)), None)
        if cut is None:
            return None
        start, end = (bisect_left(self._effects, each.order, key=_order) for each in (call, cut))
        returns = (each for statements in self._returns.values() for each in _from(statements, cut.order, 1))
        kept: list[_Effect] = [*_from(self._wanted, cut.order, len(self._wanted)), *sorted(returns, key=_order)]
        near = [*(each for each in self._deferred if each.order < call.order), *self._effects[start:end], *kept]
        body = replace(
            self._body,
            calls=[each for each in near if type(each) is ir.Call],
            stores=[each for each in near if type(each) is ir.Store],
            sends=[each for each in near if type(each) is ir.Send],
            returns=[each for each in near if type(each) is ir.Return],
        )
        first = bisect_left(self._calls, cut.order, key=lambda each: getattr(each.effect, "order", 0))
        return Shortened(body, self._guard_of[cut], kept, self._calls[first:])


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


def _form(term: ir.Term) -> Hashable:
    return term.value if type(term) is ir.Const else (type(term), bool(getattr(term, "entries", None)))
