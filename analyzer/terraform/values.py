"""Terraform's values and conversions, over partly known data, and the budget of one evaluation."""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable

from analyzer.errors import CallpathError
from analyzer.manifest.location import Location
from analyzer.partial import PLACEHOLDER, Either, Entry, Placeholders, Some, Unknown, Value, entries, is_known

MAX_STEPS = 250_000
MAX_VALUE_SIZE = 4_000_000
"""In characters, with every repeat counted."""
_ELEMENT_SIZE = 16
MAX_BUILT = 50_000_000
_LONGEST_NAME = 160


class EvaluationError(Exception):
    """What Terraform itself would reject, and `try` would catch."""


class Set(list[Value]):
    """A set: its elements are their own keys."""


class Positive(Unknown):
    """A length that is at least one."""

    __slots__ = ()


class Lazy(ABC):
    """An object whose attributes are evaluated one by one: a resource, a module call, `var`, `local`."""

    address: str

    @abstractmethod
    def attribute(self, name: str, at: Location) -> Value: ...

    def __repr__(self) -> str:
        return self.address


def make_set(items: Iterable[Value]) -> Set:
    distinct = list({repr(item): item for item in items}.values())
    sortable = all(isinstance(item, str) for item in distinct) or all(is_number(item) for item in distinct)
    return Set(sorted(distinct) if sortable else distinct)


def is_number(value: Value) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def to_number(value: Value) -> int | float:
    if not is_number(value) and not isinstance(value, str):
        raise EvaluationError("a number is required")
    try:
        number = float(value)
    except (ValueError, OverflowError):
        raise EvaluationError("a number is required") from None
    if not math.isfinite(number):
        raise EvaluationError("a number is out of range")
    return int(number) if number.is_integer() else number


def iterate(collection: Value) -> tuple[list[Entry], Unknown | None]:
    """A collection's entries in Terraform's order, and the unknown that may hold more."""
    if isinstance(collection, Set):
        return [Entry(item, item) for item in collection], None
    if isinstance(collection, dict):
        return [Entry(key, collection[key]) for key in sorted(collection)], None
    if isinstance(collection, Lazy):
        return [], Unknown(collection.address)
    if not isinstance(collection, list | Unknown):
        raise EvaluationError("a collection is required")
    return entries(collection)


class Run:
    """What one evaluation shares: its placeholders, and a budget that keeps hostile input from running long."""

    def __init__(self, placeholders: Placeholders) -> None:
        self.placeholders = placeholders
        self._steps = 0
        self._built = 0
        self._sizes: dict[int, tuple[int, Value]] = {}
        self.json_texts: dict[int, tuple[str, Value]] = {}
        """By `id`. As in `_sizes`, the value is kept so that its id is not used again."""
        self._serial = 0

    def spend(self, steps: int, at: Location) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise CallpathError(f"{at}: evaluation takes more than {MAX_STEPS:,} steps")

    def allow(self, size: int, at: Location) -> None:
        """Account for a value of this size that is about to be built."""
        self._built += size
        if size > MAX_VALUE_SIZE or self._built > MAX_BUILT:
            raise CallpathError(
                f"{at}: values grow past the limit of {MAX_VALUE_SIZE:,} characters in one, or {MAX_BUILT:,} in all"
            )

    def size(self, value: Value) -> int:
        if isinstance(value, str):
            return len(value) + _ELEMENT_SIZE
        if not isinstance(value, list | dict | Either | Some):
            return _ELEMENT_SIZE
        if id(value) not in self._sizes:
            parts: Iterable[Value] = value  # type: ignore[assignment]
            if isinstance(value, dict):
                parts = (*value, *value.values())
            elif isinstance(value, Either):
                parts = value.options
            elif isinstance(value, Some):
                parts = (entry.value for entry in value.entries)
            self._sizes[id(value)] = _ELEMENT_SIZE + sum(map(self.size, parts)), value
        return self._sizes[id(value)][0]

    def string(self, value: Value) -> str:
        if isinstance(value, str):
            return self.placeholders.fill(value)
        if isinstance(value, Unknown):
            return self.placeholders.of(value)
        if isinstance(value, bool):
            return "true" if value else "false"
        if is_number(value):
            return str(value).removesuffix(".0")
        raise EvaluationError("a string is required, not " + ("null" if value is None else "a collection"))

    def boolean(self, value: Value) -> bool | Unknown:
        if isinstance(value, bool | Unknown):
            return value
        if isinstance(value, str) and (unknown := self.placeholders.first(value)):
            return unknown
        if value not in ("true", "false", "1", "0"):
            raise EvaluationError("true or false is required")
        return value in ("true", "1")

    def equal(self, left: Value, right: Value) -> bool | None:
        """None when that cannot be told."""
        if isinstance(left, Unknown) or isinstance(right, Unknown):
            if None in (left, right) and isinstance(left or right, Some):
                return False
            return left == right or None
        if isinstance(left, list) and isinstance(right, list) and len(left) == len(right):
            return self._all_equal(zip(left, right, strict=True))
        if isinstance(left, dict) and isinstance(right, dict) and left.keys() == right.keys():
            return self._all_equal((left[key], right[key]) for key in left)
        if isinstance(left, str) and isinstance(right, str) and left != right:
            return None if _may_match(left, right) else False
        if any(isinstance(side, str) and PLACEHOLDER.fullmatch(side) for side in (left, right)):
            return left == right or None
        return left == right and isinstance(left, bool) == isinstance(right, bool)

    def _all_equal(self, pairs: Iterable[tuple[Value, Value]]) -> bool | None:
        results = {self.equal(left, right) for left, right in pairs}
        return False if False in results else None if None in results else True

    def name(self, form: str, *parts: Value) -> str:
        """A name for the result of an operation, such that equal names mean equal values."""
        if sum(map(self.size, parts)) <= 2 * _LONGEST_NAME:
            name = form.format(*map(self._describe, parts))
            if len(name) <= _LONGEST_NAME:
                return name
        self._serial += 1
        return f"{form.format(*['...'] * len(parts))[:_LONGEST_NAME]}#{self._serial}"

    def derived(self, at: Location, form: str, *parts: Value) -> Unknown:
        """The unknown result of an operation."""
        return Unknown(self.name(form, *parts), at).caused_by(next(filter(None, map(self._cause, parts)), None))

    def _cause(self, value: Value) -> Unknown | None:
        if isinstance(value, str):
            return None if is_known(value) else self.placeholders.first(value)
        return value if isinstance(value, Unknown) else None

    def failure(self, at: Location, reason: str) -> Unknown:
        """The value of an expression that cannot be evaluated."""
        self._serial += 1
        return Unknown(f"expression#{self._serial}", at, reason)

    def collection(self, found: list[Entry], rest: Unknown | None, sources: Iterable[Value] = ()) -> Value:
        """A list, if each entry is sure to be there, at a known index: none of what it was made from is unknown."""
        doubts = (rest, *(entry.only_if for entry in found), *sources)
        cause = next((each for each in doubts if isinstance(each, Unknown)), None)
        if cause is None:
            return [entry.value for entry in found]
        self._serial += 1
        return Some(f"collection#{self._serial}", found, rest, cause.at).caused_by(cause)

    def either(self, condition: Unknown, then: Value, otherwise: Value) -> Value:
        if self.equal(then, otherwise):
            return then
        result = Either(self.name("({} ? {} : {})", condition, then, otherwise), condition, (then, otherwise))
        # Choices between lists double with each condition, unless their entries are pooled.
        if any(isinstance(each, Either | Some) for each in result.options) and _is_list(result):
            return self.collection(*entries(result), [condition])
        return result

    def _describe(self, value: Value) -> str:
        if isinstance(value, Unknown):
            return value.name
        if isinstance(value, str):
            if unknown := self.placeholders.sole(value):
                return unknown.name
            return self.placeholders.show(json.dumps(value, ensure_ascii=False))
        if isinstance(value, list):
            return f"[{', '.join(map(self._describe, value))}]"
        if isinstance(value, dict):
            return "{" + ", ".join(f"{self._describe(k)} = {self._describe(v)}" for k, v in value.items()) + "}"
        return value.address if isinstance(value, Lazy) else json.dumps(value)


def _is_list(value: Value) -> bool:
    if isinstance(value, Either):
        return all(map(_is_list, value.options))
    if isinstance(value, Some):
        return all(isinstance(entry.key, int) for entry in value.entries)
    return type(value) is list


def _may_match(left: str, right: str) -> bool:
    """Whether filling in the placeholders could make two different strings equal, judging by their ends."""
    if is_known(left) and is_known(right):
        return False
    if is_known(left):
        left, right = right, left
    ours, theirs = PLACEHOLDER.split(left), PLACEHOLDER.split(right)
    if is_known(right):
        return right.startswith(ours[0]) and right.endswith(ours[-1]) and sum(map(len, ours)) <= len(right)
    starts = ours[0].startswith(theirs[0]) or theirs[0].startswith(ours[0])
    return starts and (ours[-1].endswith(theirs[-1]) or theirs[-1].endswith(ours[-1]))
