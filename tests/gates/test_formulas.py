"""Formulas and gates against truth tables."""

import itertools
import random

import pytest

from analyzer.gates.logic import FALSE, TRUE, Logic, bits
from analyzer.gates.simplify import Gates
from analyzer.manifest.gate import Atom, Subject

NAME = Subject("name")
ATOMS = [*(Atom(Subject(name)) for name in "abc"), Atom(NAME), Atom(NAME, "equals", "x"), Atom(NAME, "equals", "y")]
WORLDS = [dict(zip("abc", flags, strict=True), name=name)
          for flags in itertools.product((False, True), repeat=3) for name in ("", "x", "y", "z")]  # fmt: skip


def holds(atom, world):
    value = world[atom.subject.setting]
    return (value == atom.value if atom.test == "equals" else bool(value)) != atom.negated


def random_formula(logic, rng, depth):
    """A formula, and the worlds in which it should hold."""
    if depth == 0:
        atom, negated = rng.choice(ATOMS), rng.random() < 0.5
        return logic.literal(atom, negated, None), {
            n for n, world in enumerate(WORLDS) if holds(atom, world) != negated
        }
    (left, a), (right, b) = (random_formula(logic, rng, rng.randrange(depth)) for _ in range(2))
    return (logic.both(left, right), a & b) if rng.random() < 0.5 else (logic.either(left, right), a | b)


@pytest.mark.parametrize("seed", range(8))
def test_a_gate_holds_exactly_where_its_formula_does(seed):
    rng, logic = random.Random(seed), Logic()
    gates = Gates(logic, {}, lambda _: False)
    for _ in range(60):
        formula, worlds = random_formula(logic, rng, 6)
        any_of = gates.of(formula).any_of
        found = {n for n, world in enumerate(WORLDS) if any(all(holds(it, world) for it in term) for term in any_of)}
        assert found == worlds


def test_a_formula_too_large_is_widened_and_says_so():
    logic, rng = Logic(), random.Random(0)
    formula = TRUE
    for n in range(20):
        pair = (logic.literal(Atom(Subject(f"{side}{n}")), False, None) for side in "ab")
        formula = logic.both(formula, logic.any(pair))
    assert Gates(logic, {}, lambda _: False).of(formula).widened
    for _ in range(200):
        chosen = {2 * n + rng.randrange(2) for n in range(20)}
        assert any(all(bit // 2 in chosen for bit in bits(term)) for term in formula.terms)


def test_two_elements_of_a_list_can_differ():
    logic = Logic()
    atom = Atom(Subject(kind="Widget", path=("spec", "terms", "[]", "id")))
    assert logic.both(logic.literal(atom, False, None), logic.literal(atom, True, None)) is not FALSE


def test_what_the_crd_requires_goes_without_saying():
    logic = Logic()
    required, optional = (Subject(kind="Widget", path=("spec", name)) for name in ("zones", "role"))
    gates = Gates(logic, {}, lambda subject: subject == required)
    both = logic.both(logic.literal(Atom(required), False, None), logic.literal(Atom(optional), False, None))
    assert gates.of(both).text == "Widget.spec.role is set"
    assert gates.of(logic.literal(Atom(required), True, None)).text == "never"


@pytest.mark.parametrize(
    ("terms", "text"),
    [
        ("a b|a c", "a is set and (b is set or c is set)"),
        ("a|!a b", "a is set or b is set"),
        ("d|a b|a c", "d is set or (a is set and (b is set or c is set))"),
        ("a b|c d", "(a is set and b is set) or (c is set and d is set)"),
    ],
)
def test_wording(terms, text):
    logic = Logic()
    formula = FALSE
    for term in terms.split("|"):
        product = TRUE
        for name in term.split():
            product = logic.both(product, logic.literal(Atom(Subject(name[-1])), name[0] == "!", None))
        formula = logic.either(formula, product)
    assert Gates(logic, {}, lambda _: False).of(formula).text == text
