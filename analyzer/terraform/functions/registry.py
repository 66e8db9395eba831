"""The table of Terraform's functions, and how much each needs to know of its arguments."""

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeVar

from analyzer.manifest.location import Location
from analyzer.partial import Value
from analyzer.terraform.values import EvaluationError, Run


class Site(NamedTuple):
    """Where a function is called."""

    run: Run
    at: Location


class UndecidedError(Exception):
    """The result turns on the unknown part of an argument."""


Needs = Literal["all", "shape", "nothing"]
"""What must be known of each argument: every part; that it is a string, a list or a map; or nothing."""

FUNCTIONS: dict[str, tuple[Callable[..., Value], Needs]] = {}

_Implementation = TypeVar("_Implementation", bound=Callable[..., Value])


def function(*names: str, needs: Needs) -> Callable[[_Implementation], _Implementation]:
    def register(implementation: _Implementation) -> _Implementation:
        FUNCTIONS.update(dict.fromkeys(names, (implementation, needs)))
        return implementation

    return register


def as_list(value: Value) -> list[Value]:
    if not isinstance(value, list):
        raise EvaluationError("a list is required")
    return value


def as_map(value: Value) -> dict[str, Value]:
    if not isinstance(value, dict):
        raise EvaluationError("a map is required")
    return value
