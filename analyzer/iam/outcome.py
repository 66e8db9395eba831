"""True, false or undecided, where an undecided outcome remembers what it turns on."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from analyzer.iam.policy import Text
from analyzer.manifest.location import Location

Source = Literal["statement", "policy", "place", "config", "run-time"]
"""What could settle a doubt: whether a statement exists and what it names, a value in the policy's files, the
deployment's region or account, its configuration, or nothing short of asking AWS."""


class Doubt(Struct, frozen=True):
    source: Source
    name: str
    at: Location | None = None
    """The line of the policy that turns on it."""
    wants: Text | None = None
    """The value with which the policy's unknown would match, if there is just one."""
    test: str = ""
    """What that line demands, in words."""


class Outcome(Struct, frozen=True):
    value: bool | None
    doubts: tuple[Doubt, ...] = ()

    def __invert__(self) -> "Outcome":
        return self if self.value is None else known(not self.value)

    def __and__(self, other: "Outcome") -> "Outcome":
        return every((self, other))

    def __or__(self, other: "Outcome") -> "Outcome":
        return some((self, other))

    def placed(self, at: Location, test: str) -> "Outcome":
        """With a line of the policy for each doubt that has none yet."""
        if not self.doubts:
            return self
        return undecided(*(each if each.at else replace(each, at=at, test=test) for each in self.doubts))


YES = Outcome(True)
NO = Outcome(False)


def known(value: bool) -> Outcome:
    return YES if value else NO


def undecided(*doubts: Doubt) -> Outcome:
    return Outcome(None, tuple(dict.fromkeys(doubts)))


def some(outcomes: Iterable[Outcome]) -> Outcome:
    doubts: list[Doubt] = []
    for outcome in outcomes:
        if outcome.value:
            return YES
        doubts += outcome.doubts
    return undecided(*doubts) if doubts else NO


def every(outcomes: Iterable[Outcome]) -> Outcome:
    return ~some(~outcome for outcome in outcomes)
