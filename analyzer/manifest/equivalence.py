"""Whether one gate holds wherever another does, however each is written.

Atoms are taken as independent, so two gates that agree only through what their values mean count as different.
"""

from collections.abc import Iterable

from analyzer.manifest.gate import ANY_ELEMENT, Atom, Gate

_Literal = tuple[object, bool]
_Term = frozenset[_Literal]
_MAX_SPLITS = 12


def implies(narrow: Iterable[Gate], wide: Iterable[Gate]) -> bool:
    """Each side is the OR of its gates. False when that cannot be shown in a few steps."""
    cover = _terms(wide)
    return all(_always(_given(cover, term), _MAX_SPLITS) for term in _terms(narrow))


def _terms(gates: Iterable[Gate]) -> set[_Term]:
    return {frozenset(map(_literal, term)) for gate in gates for term in gate.any_of}


def _literal(atom: Atom) -> _Literal:
    # "Some element fails" is not the opposite of "some element passes".
    is_own_test = atom.negated and ANY_ELEMENT in atom.subject.path
    return (atom.subject, atom.test, atom.value, is_own_test), is_own_test or not atom.negated


def _given(terms: set[_Term], known: _Term) -> set[_Term]:
    contrary = {(test, not truth) for test, truth in known}
    return {term - known for term in terms if not term & contrary}


def _always(terms: set[_Term], splits: int) -> bool:
    if frozenset() in terms:
        return True
    literals = {literal for term in terms for literal in term}
    both_ways = [test for test, truth in literals if truth and (test, False) in literals]
    if not both_ways or not splits:
        return False
    test = min(both_ways, key=repr)
    return all(_always(_given(terms, frozenset([(test, truth)])), splits - 1) for truth in (True, False))
