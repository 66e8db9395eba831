"""Go's operators over abstract values. A test gives two formulas: when it may be true, and when it may be false."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterable
from typing import Any

from msgspec.structs import replace

from analyzer.gates.logic import FALSE, TRUE, Formula, Logic
from analyzer.gates.values import (
    ANYTHING,
    CONSTANTS,
    SOMETHING,
    UNKNOWN,
    ZERO,
    Code,
    Collection,
    Input,
    Item,
    KeyOf,
    Length,
    Object,
    Parsed,
    Pointer,
    Text,
    Value,
    anything,
)
from analyzer.golang.types import ANY_TYPE, CONTAINERS
from analyzer.manifest.gate import ANY_ELEMENT, Atom, Subject, Test
from analyzer.manifest.location import Location

Truth = tuple[Formula, Formula]
MAYBE: Truth = TRUE, TRUE
YES: Truth = TRUE, FALSE
NO: Truth = FALSE, TRUE

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}
_AS_ATOM: dict[str, tuple[Test, bool]] = {
    ">": ("greater", False), "<=": ("greater", True), "<": ("less", False), ">=": ("less", True),
}  # fmt: skip
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "<<": lambda left, right: left << min(abs(right), 64),
}  # fmt: skip
_MAX_ALTERNATIVES = 256
_MAX_POINTERS = 2


class Operators:
    def __init__(self, logic: Logic) -> None:
        self.logic = logic
        self.both, self.either = logic.both, logic.either

    def under(self, condition: Formula, value: Value) -> Value:
        if condition is TRUE:
            return value
        return {each: both for each, when in value.items() if (both := self.both(condition, when)) is not FALSE}

    def union(self, values: Iterable[Value]) -> Value:
        result: Value = {}
        for value in values:
            if not result:
                result = value.copy()
                continue
            for each, when in value.items():
                result[each] = self.either(result[each], when) if each in result else when
        return result

    def map(self, value: Value, function: Callable[[Any], Value]) -> Value:
        if len(value) == 1:
            ((each, when),) = value.items()
            return self.under(when, function(each))
        return self.union(self.under(when, function(each)) for each, when in value.items())

    def without_pointers(self, value: Value, depth: int = _MAX_POINTERS) -> Value:
        if Pointer not in map(type, value):
            return value

        def follow(each: Hashable) -> Value:
            if type(each) is not Pointer:
                return {each: TRUE}
            return self.without_pointers(each.target(), depth - 1) if depth else ANYTHING

        return self.map(value, follow)

    def test(self, value: Value, function: Callable[[Any], Truth]) -> Truth:
        may_hold = may_fail = FALSE if value else TRUE
        for each, when in value.items():
            holds, fails = function(each)
            may_hold = self.either(may_hold, self.both(when, holds))
            may_fail = self.either(may_fail, self.both(when, fails))
        return may_hold, may_fail

    def boolean(self, truth: Truth) -> Value:
        return {outcome: when for outcome, when in zip((True, False), truth, strict=True) if when is not FALSE}

    def atom(self, subject: Subject, test: Test, at: Location, value: Any = None) -> Truth:
        atom = Atom(subject, test, value)
        return self.logic.literal(atom, False, at), self.logic.literal(atom, True, at)

    def is_set(self, each: Hashable, at: Callable[[], Location]) -> Truth:
        """Whether it is true, not empty, or otherwise not its type's zero."""
        if each is None or each is ZERO or isinstance(each, CONSTANTS):
            return YES if each and each is not ZERO else NO
        if type(each) is Input and (each.subject.setting or each.subject.path) and each.type.kind != "struct":
            return self.atom(each.subject, "present" if each.type.kind == "pointer" else "set", at())
        if type(each) is Parsed:
            return self.is_set(each.input, at)[0], TRUE
        if type(each) is Collection:
            may_be_empty = not any(item.certain and item.when is TRUE for item in each.items)
            return self.logic.any(item.when for item in each.items), TRUE if may_be_empty else FALSE
        if type(each) is Length:
            return self.test(each.of, lambda inner: self.is_set(inner, at))
        if type(each) is Text and any(type(piece) is str for piece in each.pieces):
            return YES
        return MAYBE

    def items(self, value: Value, at: Callable[[], Location]) -> list[Item]:
        """What a loop over the value meets. Each item's condition includes that there is one."""
        found = []
        for each, when in value.items():
            if type(each) is Collection:
                found += [
                    Item(both, item.value, item.key, item.certain and len(value) == 1)
                    for item in each.items
                    if (both := self.both(when, item.when)) is not FALSE
                ]
            elif type(each) is Input and each.type.kind == "number":
                found.append(Item(self.both(when, self.atom(each.subject, "greater", at(), 0)[0]), anything))
            elif (both := self.both(when, self.is_set(each, at)[0])) is FALSE:
                continue
            elif type(each) is Input and each.type.kind in CONTAINERS:
                element: Value = {Input(deeper(each.subject, ANY_ELEMENT), each.type.element): TRUE}
                key: Value = {KeyOf(each.subject): TRUE}
                found.append(Item(both, element.copy, key.copy if each.type.kind == "map" else None))
            else:
                found.append(Item(both, anything))
        if len(value) < 2:
            return found
        # Alternatives share most items. Without merging them, each conditional append would double the list.
        merged: dict[object, Item] = {}
        for item in found:
            known = merged.setdefault((item.value, item.key), item)
            known.when = self.either(known.when, item.when)
        return list(merged.values())

    def elements(self, items: list[Item]) -> Value:
        return self.union(self.under(item.when, item.value()) for item in items)

    def compare(self, symbol: str, left: Value, right: Value, at: Callable[[], Location]) -> Truth:
        if len(left) * len(right) > _MAX_ALTERNATIVES:
            return MAYBE
        return self.test(left, lambda a: self.test(right, lambda b: self._compare(symbol, a, b, at)))

    def arithmetic(self, symbol: str, left: Value, right: Value) -> Value:
        if symbol not in _ARITHMETIC or len(left) * len(right) > _MAX_ALTERNATIVES:
            return ANYTHING
        return self.map(left, lambda a: self.map(right, lambda b: {_combine(symbol, a, b): TRUE}))

    def _compare(self, symbol: str, left: Any, right: Any, at: Callable[[], Location]) -> Truth:
        if type(right) is Input and right.type.kind == "bool" and type(left) is Input:
            return self.compare(symbol, {left: TRUE}, self.boolean(self.is_set(right, at)), at)
        if not _is_fixed(right):
            if not _is_fixed(left):
                return MAYBE
            symbol, left, right = _MIRRORED.get(symbol, symbol), right, left
        if symbol == "!=":
            return self._compare("==", left, right, at)[::-1]
        holds = COMPARISONS[symbol]
        if _is_fixed(left):
            if symbol == "==" and ZERO in (left, right):
                return YES if all(not side or side is ZERO for side in (left, right)) else NO
            comparable = symbol == "==" or (_is_number(left) and _is_number(right))
            return (YES if holds(left, right) else NO) if comparable else MAYBE
        if right is None:
            return self._is_present(left, at)[::-1]
        if type(left) is Length and _is_number(right):
            some, none = self.is_set(left, at)
            outcomes = {holds(length, right) for length in (1, max(1, right), max(1, right) + 1)}
            return (
                self.either(some if True in outcomes else FALSE, none if holds(0, right) else FALSE),
                self.either(some if False in outcomes else FALSE, FALSE if holds(0, right) else none),
            )
        if symbol == "==" and isinstance(left, Input | Parsed | Text) and (right is True or not right or right is ZERO):
            return negated(self.is_set(left, at), right is not True)
        if type(left) is Input and left.type.kind in ("string", "number") and right is not ZERO:
            if symbol == "==":
                return self.atom(left.subject, "equals", at(), right)
            if _is_number(right):
                test, is_negated = _AS_ATOM[symbol]
                return negated(self.atom(left.subject, test, at(), right), is_negated)
        return MAYBE

    def _is_present(self, each: Hashable, at: Callable[[], Location]) -> Truth:
        if each is SOMETHING or isinstance(each, Object | Pointer | Code | Text):
            return YES
        if type(each) is Collection:
            return TRUE, self.is_set(each, at)[1]
        if type(each) is Input and each.subject.path and each.type.kind in ("pointer", *CONTAINERS):
            return self.atom(each.subject, "present", at())
        return MAYBE


def negated(truth: Truth, really: bool) -> Truth:
    return truth[::-1] if really else truth


def deeper(subject: Subject, *keys: str) -> Subject:
    return replace(subject, path=(*subject.path, *keys))


def pieces_of(each: Hashable) -> tuple[str | Subject | None, ...]:
    if type(each) is str:
        return (each,) if each else ()
    if type(each) is Input and each.type.pointee.kind in ("string", ANY_TYPE.kind):
        return (each.subject,)
    return each.pieces if type(each) is Text else (None,)


def text_of(pieces: Iterable[str | Subject | None]) -> Hashable:
    merged: list[str | Subject | None] = []
    for piece in pieces:
        if merged and type(piece) is str and type(merged[-1]) is str:
            merged[-1] += piece
        elif piece != "" and not (piece is None and merged[-1:] == [None]):
            merged.append(piece)
    if all(type(piece) is str for piece in merged):
        return merged[0] if merged else ""
    return UNKNOWN if merged == [None] else Text(tuple(merged))


def _combine(symbol: str, left: Any, right: Any) -> Hashable:
    if type(left) is int and type(right) is int:  # What is negative or large may have wrapped around.
        result: int = _ARITHMETIC[symbol](left, right)
        return result if 0 <= result < 1 << 63 else UNKNOWN
    if symbol == "+" and (isinstance(left, str | Text) or isinstance(right, str | Text)):
        pieces = (*pieces_of(left), *pieces_of(right))
        return text_of(pieces) if sum(len(piece) if type(piece) is str else 64 for piece in pieces) < 4096 else UNKNOWN
    return UNKNOWN


def _is_fixed(each: Hashable) -> bool:
    return each is None or each is ZERO or isinstance(each, CONSTANTS)


def _is_number(each: Hashable) -> bool:
    return type(each) in (int, float)
