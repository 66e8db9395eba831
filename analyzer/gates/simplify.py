"""Turn a formula into the shortest gate that says the same, using what atoms imply about each other."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import permutations, starmap

from msgspec.structs import replace

from analyzer.gates.logic import SECOND, Formula, Logic, bits
from analyzer.manifest.gate import ANY_ELEMENT, Atom, Gate, Subject
from analyzer.manifest.location import Location
from analyzer.manifest.model import Setting
from analyzer.manifest.wording import gate_text

Term = frozenset[Atom]


class Gates:
    def __init__(self, logic: Logic, settings: Mapping[str, Setting], always_set: Callable[[Subject], bool]) -> None:
        self._logic, self._settings, self._always_set = logic, settings, always_set
        self.of = cache(self._gate)

    def _gate(self, formula: Formula) -> Gate:
        atoms = self._logic.atoms
        places: dict[Subject, set[Location]] = {}
        for number, at in (self._logic.evidence[bit] for bit in bits(formula.evidence)):
            places.setdefault(_unmarked(atoms[number].subject), set()).add(at)
        terms = [{replace(atoms[bit // 2], negated=bool(bit % 2)) for bit in bits(term)} for term in formula.terms]
        possible = [term for term in map(self._possible, map(_of_one_resource, terms)) if term is not None]
        any_of = tuple(
            tuple(replace(atom, at=_in_order(places.get(atom.subject, ()))) for atom in term)
            for term in _minimised(possible)
        )
        return Gate(gate_text(any_of, self._settings), any_of, formula.widened)

    def _possible(self, atoms: set[Atom]) -> Term | None:
        """The term without what goes without saying, or None if it cannot hold."""
        given = {atom for atom in atoms if atom.test in ("set", "present") and self._always_set(atom.subject)}
        if any(atom.negated for atom in given) or any(starmap(_excludes, _related_pairs(atoms))):
            return None
        rest = atoms - given
        return frozenset(rest - {atom for other, atom in _related_pairs(rest) if _implies(other, atom)})


def _related_pairs(atoms: set[Atom]) -> Iterator[tuple[Atom, ...]]:
    """Only atoms about the same setting or kind can bear on each other."""
    groups: dict[object, list[Atom]] = {}
    for atom in atoms:
        groups.setdefault((atom.subject.setting, atom.subject.kind), []).append(atom)
    return (pair for group in groups.values() for pair in permutations(group, 2))


def _of_one_resource(atoms: set[Atom]) -> set[Atom]:
    """A gate speaks of one resource of each kind. Of two, the one that was given is kept, which widens it."""
    kinds = {atom.subject.kind for atom in atoms}
    kept = (it for it in atoms if not (it.subject.kind.endswith(SECOND) and _unmarked(it.subject).kind in kinds))
    return {replace(atom, subject=_unmarked(atom.subject)) for atom in kept}


def _unmarked(subject: Subject) -> Subject:
    return replace(subject, kind=subject.kind.removesuffix(SECOND))


def _minimised(terms: Iterable[Term]) -> list[list[Atom]]:
    kept = _sorted(terms)
    while True:
        for term in kept:
            others = [other for other in kept if other is not term]
            if any(_covers(other, term) for other in others):
                kept = others
                break
            needless = (atom for atom in sorted(term, key=_order) if _is_needless(atom, term, others))
            if atom := next(needless, None):
                kept = _sorted([*others, term - {atom}])
                break
        else:
            return [sorted(term, key=_order) for term in kept]


def _is_needless(atom: Atom, term: Term, others: list[Term]) -> bool:
    """Whether another term takes over wherever this one fails for that atom alone."""
    return any(_covers(other, term - {atom} | {_opposite(atom)}) for other in others)


def _covers(wider: Term, narrower: Term) -> bool:
    return all(any(_implies(given, wanted) for given in narrower) for wanted in wider)


def _opposite(atom: Atom) -> Atom:
    return replace(atom, negated=not atom.negated)


def _excludes(first: Atom, second: Atom) -> bool:
    return ANY_ELEMENT not in second.subject.path and _implies(first, _opposite(second))


def _implies(first: Atom, second: Atom) -> bool:
    if first == second:
        return True
    inner, outer = first.subject, second.subject
    if (inner.setting, inner.kind) != (outer.setting, outer.kind):
        return False
    if inner == outer:
        return _entails(first, second) or _entails(_opposite(second), _opposite(first))
    if _contains(outer, inner) and second.test in ("set", "present") and not second.negated:
        return _needs_value(first) or ANY_ELEMENT in inner.path[len(outer.path) :]
    if _contains(inner, outer) and first.test in ("set", "present") and first.negated:
        return _needs_value(_opposite(second)) and ANY_ELEMENT not in outer.path[len(inner.path) :]
    return False


def _entails(first: Atom, second: Atom) -> bool:
    """For two atoms about one subject."""
    if _needs_value(first) and not second.negated:
        return second.test == "present" or (second.test == "set" and first.test != "present")
    return (
        first.test == second.test == "equals" and not first.negated and second.negated and first.value != second.value
    )


def _needs_value(atom: Atom) -> bool:
    """Whether the atom fails when its subject is absent."""
    return not atom.negated and (atom.test in ("set", "present") or (atom.test == "equals" and bool(atom.value)))


def _contains(outer: Subject, inner: Subject) -> bool:
    return not outer.part and inner.path[: len(outer.path)] == outer.path and outer != inner


def _order(atom: Atom) -> tuple[object, ...]:
    subject = atom.subject
    return subject.kind, subject.setting, subject.path, subject.part or (), atom.test, str(atom.value), atom.negated


def _sorted(terms: Iterable[Term]) -> list[Term]:
    return sorted(set(terms), key=lambda term: (len(term), sorted(map(_order, term))))


def _in_order(places: Iterable[Location]) -> tuple[Location, ...]:
    return tuple(sorted(places, key=lambda at: at.order))
