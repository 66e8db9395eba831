"""Monotone formulas in disjunctive form. A term is a bit set of literals: bit 2n is atom n, and bit 2n+1 its negation.

There is no NOT. Conditions on run-time data are neither true nor false, so the evaluator keeps one formula for "may
be true" and another for "may be false". Dropping a literal only widens a formula, which is how size is bounded.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache, reduce
from operator import and_, or_

from msgspec import Struct

from analyzer.manifest.gate import ANY_ELEMENT, Atom
from analyzer.manifest.location import Location

SECOND = "'"
"""Marks the kind in an atom about another resource than the one that the code was given."""
_MAX_TERMS = 48
_REMEMBERED = 4096


class Formula(Struct, frozen=True):
    terms: frozenset[int]
    evidence: int = 0
    """A bit set of the places where its atoms are tested."""
    widened: bool = False


TRUE = Formula(frozenset({0}))
FALSE = Formula(frozenset())


def bits(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


class Logic:
    def __init__(self) -> None:
        self.atoms: list[Atom] = []
        self.evidence: list[tuple[int, Location]] = []
        self._numbers: dict[Atom, int] = {}
        self._places: dict[tuple[int, Location], int] = {}
        self._exclusive = 0
        """The positive literals that contradict their negations: all but those about some element of a list."""

    def literal(self, atom: Atom, negated: bool, at: Location | None) -> Formula:
        number = self._numbers.setdefault(atom, len(self.atoms))
        if number == len(self.atoms):
            self.atoms.append(atom)
            self._exclusive |= (ANY_ELEMENT not in atom.subject.path) << 2 * number
        if at and self._places.setdefault((number, at), len(self.evidence)) == len(self.evidence):
            self.evidence.append((number, at))
        return Formula(frozenset({1 << 2 * number + negated}), 1 << self._places[number, at] if at else 0)

    def both(self, left: Formula, right: Formula) -> Formula:
        if left is TRUE or right is FALSE or left is right:
            return right
        if right is TRUE or left is FALSE:
            return left
        return _formula(_product(left.terms, right.terms, self._exclusive), left, right)

    def either(self, left: Formula, right: Formula) -> Formula:
        if left is FALSE or right is TRUE or left is right:
            return right
        if right is FALSE or left is TRUE:
            return left
        return _formula(_shortened(left.terms | right.terms), left, right)

    def any(self, formulas: Iterable[Formula]) -> Formula:
        return reduce(self.either, formulas, FALSE)


_Terms = tuple[frozenset[int], bool]
"""With whether they were widened."""


def _formula(result: _Terms, left: Formula, right: Formula) -> Formula:
    terms, widened = result[0], result[1] or left.widened or right.widened
    if not widened and terms == TRUE.terms:
        return TRUE
    return Formula(terms, left.evidence | right.evidence, widened) if terms else FALSE


@lru_cache(maxsize=_REMEMBERED)
def _product(left: frozenset[int], right: frozenset[int], exclusive: int) -> _Terms:
    terms = (a | b for a in left for b in right)
    literals = reduce(or_, left)
    if not (literals | literals << 1 | literals >> 1) & reduce(or_, right):  # No atom is shared, so nothing reduces.
        return _fitted(list(terms))
    return _shortened(frozenset(term for term in terms if not term & term >> 1 & exclusive))


@lru_cache(maxsize=_REMEMBERED)
def _shortened(terms: frozenset[int]) -> _Terms:
    return _fitted(_reduced(terms))


def _fitted(terms: list[int]) -> _Terms:
    return frozenset(_widen(terms)), len(terms) > _MAX_TERMS


def _reduced(terms: Iterable[int]) -> list[int]:
    """Drop terms that others cover, and literals as in `a or (not a and b)`, until neither applies."""
    kept = sorted(terms, key=lambda term: (term.bit_count(), term))
    changed = len(kept) > 1
    while changed and len(kept) <= 8 * _MAX_TERMS:
        changed = False
        result: list[int] = []
        for term in kept:
            for other in result:
                extra = other & ~term
                if not extra:
                    break
                if extra & extra - 1 == 0 and term & (opposite := extra << 1 if extra.bit_length() % 2 else extra >> 1):
                    term &= ~opposite
                    changed = True
            else:
                result.append(term)
        kept = sorted(set(result), key=lambda term: (term.bit_count(), term))
    return kept


def _widen(terms: list[int]) -> list[int]:
    """Merge neighbours into what they share until the terms fit."""
    while len(terms) > _MAX_TERMS:
        terms = sorted(terms)
        terms = _reduced({reduce(and_, terms[index : index + 2]) for index in range(0, len(terms), 2)})
    return terms
