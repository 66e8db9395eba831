"""Match a policy's pattern against a request's value, when either may have unknown parts.

Both become tokens, and a search walks pairs of positions, so its time is bounded by the product of their lengths.
A match is certain if it holds with every unknown left opaque, and impossible if it fails with every unknown free to
be any text. Unknowns vary independently there, which errs toward undecided.
"""

import re
from collections.abc import Collection, Iterator
from enum import Enum
from functools import lru_cache

from msgspec.structs import replace

from analyzer.iam.outcome import NO, YES, Doubt, Outcome, Source, undecided
from analyzer.iam.policy import ACCOUNT, DNS_SUFFIX, PARTITION, REGION, Text, Unknown, text

PLACE = (PARTITION, REGION, ACCOUNT, DNS_SUFFIX)
WORD = ":/"
_SPECIAL = re.compile(r"\$\{([^{}]+)\}|([*?])")


class Hole(Unknown):
    """Text of a request that the source and the configuration do not give."""

    __slots__ = ("lacks", "source")

    def __init__(self, name: str, source: Source = "run-time", *, lacks: str = "") -> None:
        super().__init__(name)
        self.source: Source = source
        self.lacks = lacks
        """Characters that it cannot hold. A `WORD` is not empty either."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hole) and (other.name, other.source, other.lacks) == (
            self.name,
            self.source,
            self.lacks,
        )

    __hash__ = Unknown.__hash__


IAM_PATH = Hole("the IAM path")
"""The path before a role's or instance profile's name: none, unless the pattern spells one."""


class _Wild(Enum):
    MANY = "*"
    ONE = "?"


_Token = str | _Wild | Unknown
_Tokens = tuple[_Token, ...]
_Step = tuple[_Token | None, str, bool]
"""A token, the characters that it cannot match, and whether it matches any number of times."""
_END = None


@lru_cache(maxsize=2**16)
def match(pattern: Text, value: Text, *, wildcards: bool = True, fold: bool = False) -> Outcome:
    """`fold` ignores letter case."""
    left, right = tuple(_pattern_tokens(pattern, wildcards)), _tokens(value)
    if fold:
        start, end = _shared_ends(_lower(left), _lower(right))
    else:
        start, end = _shared_ends(left, right)
    left, right = left[start : len(left) - end], right[start : len(right) - end]
    wanted = text(*(token for token in right if not isinstance(token, _Wild)))
    if fold:
        left, right = _lower(left), _lower(right)
    if _meet(left, right, ()):
        return YES
    free = dict.fromkeys(token for token in (*left, *right) if isinstance(token, Unknown))
    if not free or not _meet(left, right, free):
        return NO
    if own := [each for each in free if each in left and each.name not in PLACE]:
        if len(left) == 1 and not own[0].origin:
            return undecided(replace(doubt_about(own[0]), wants=wanted))
        return undecided(*map(doubt_about, own))
    blamed = [each for each in free if not _meet(left, right, free.keys() - {each})]
    return undecided(*map(doubt_about, blamed or free))


def doubt_about(unknown: Unknown) -> Doubt:
    if isinstance(unknown, Hole):
        return Doubt(unknown.source, unknown.name)
    cause = unknown.origin or unknown
    name = f"the expression at {cause.at}" if "#" in cause.name else cause.name
    return Doubt("place" if unknown.name in PLACE else "policy", name)


def _pattern_tokens(pattern: Text, wildcards: bool) -> Iterator[_Token]:
    for piece in pattern:
        if isinstance(piece, Unknown):
            yield piece
            continue
        position = 0
        for special in _SPECIAL.finditer(piece):
            yield from piece[position : special.start()]
            position = special.end()
            variable, wild = special.groups()
            if wild:
                yield _Wild(wild) if wildcards else wild
            else:
                yield variable if variable in ("*", "?", "$") else Unknown(variable)
        yield from piece[position:]


def _tokens(value: Text) -> _Tokens:
    return tuple(token for piece in value for token in (piece if isinstance(piece, str) else (piece,)))


def _lower(tokens: _Tokens) -> _Tokens:
    return tuple(token.lower() if isinstance(token, str) else token for token in tokens)


def _shared_ends(left: _Tokens, right: _Tokens) -> tuple[int, int]:
    shortest = min(len(left), len(right))
    start = next((i for i in range(shortest) if left[i] != right[i]), shortest)
    return start, next((i for i in range(shortest - start) if left[-1 - i] != right[-1 - i]), shortest - start)


def _meet(pattern: _Tokens, value: _Tokens, free: Collection[Unknown]) -> bool:
    """Whether some text for the free unknowns makes the two match."""
    mine, theirs = _steps(pattern, free), _steps(value, free)
    pending, seen = [(0, 0)], set()
    while pending:
        state = pending.pop()
        if state in seen:
            continue
        seen.add(state)
        i, j = state
        (left, left_lacks, left_repeats), (right, right_lacks, right_repeats) = mine[i], theirs[j]
        if left is _END and right is _END:
            return True
        if left_repeats:
            pending.append((i + 1, j))
        if right_repeats or right is IAM_PATH:
            pending.append((i, j + 1))
        if left is _END or right is _END:
            continue
        if right is IAM_PATH:
            if IAM_PATH in free:
                pending += [(k + 1, j + 1) for k in range(i, len(mine)) if mine[k][0] == "/"]
        elif _same(left, left_lacks, right, right_lacks):
            pending.append((i + (not left_repeats), j + (not right_repeats)))
    return False


def _steps(tokens: _Tokens, free: Collection[Unknown]) -> list[_Step]:
    steps: list[_Step] = []
    for token in tokens:
        if isinstance(token, Unknown) and token in free and token is not IAM_PATH:
            lacks = token.lacks if isinstance(token, Hole) else WORD if token.name in PLACE else ""
            steps += [(_Wild.ONE, lacks, False)] * (lacks == WORD) + [(_Wild.MANY, lacks, True)]
        else:
            steps.append((token, "", token is _Wild.MANY))
    return [*steps, (_END, "", False)]


def _same(left: object, left_lacks: str, right: object, right_lacks: str) -> bool:
    """Whether two steps can stand for the same character, or the left for the whole of an opaque unknown."""
    if isinstance(left, _Wild):
        return right not in left_lacks if isinstance(right, str) else left is _Wild.MANY or isinstance(right, _Wild)
    if isinstance(right, _Wild):
        return left not in right_lacks if isinstance(left, str) else right is _Wild.MANY
    return left == right
