import random
from itertools import product

import pytest
from msgspec.structs import replace

from analyzer.manifest.calls import fold, root_names
from analyzer.manifest.chart import Chart
from analyzer.manifest.compare import compare
from analyzer.manifest.equivalence import implies
from analyzer.manifest.gate import Atom, Subject
from analyzer.manifest.model import Kind, Module
from tests.evidence.made_up import GROUP, NEW, PRICES, QUEUE, SETTINGS, SHIFT, action, at, gate, manifest, use

SUBNETS, VPCS = "ec2:DescribeSubnets", "ec2:DescribeVpcs"


def having(*uses, **more):
    names = {each.operation for each in uses}
    return manifest("v1", {f"ec2:{n}": action(*(u for u in uses if u.operation == n)) for n in names}, **more)


def subnets(root="a.Controller", *arguments, **more):
    return use(root, "DescribeSubnets", *arguments, **more)


def what(old, new):
    return {change.action: change.what for change in compare(old, new).changed}


def negated(atom):
    return replace(atom, negated=True)


def test_moved_lines_renamed_functions_and_more_sites_are_no_change():
    moved = replace(subnets(when=[replace(QUEUE, at=(at("other.go", 99),))], line=77), path=())
    assert compare(having(subnets(when=[QUEUE])), having(moved, subnets(when=[QUEUE], line=78))).is_same


@pytest.mark.parametrize("name", ["a.Reconciler", "elsewhere/a.Controller", "b.Loop"])
def test_a_renamed_or_moved_root_is_no_change(name):
    assert compare(having(subnets()), having(subnets(name))).is_same


def test_roots_with_the_same_actions_are_paired_by_their_gates_and_effects():
    old = having(subnets("a.A", "stops", [QUEUE]), subnets("b.B", "retries", [SHIFT]))
    new = having(subnets("z.Z", "stops", [QUEUE]), subnets("y.Y", "retries", [SHIFT]))
    assert compare(old, new).is_same


def test_a_renamed_root_does_not_hide_its_new_effect():
    assert what(having(subnets()), having(subnets("b.Loop", "crash"))) == {SUBNETS: ("on_denied",)}


def test_an_unlike_root_is_another_root():
    old = having(subnets(), use("a.Controller", "DescribeVpcs"), use("c.C", "DescribeVpcs"))
    new = having(subnets("b.Loop"), use("c.C", "DescribeVpcs"))
    assert what(old, new) == {SUBNETS: ("roots",), VPCS: ("roots",)}


def test_start_up_is_never_a_renamed_root():
    assert what(having(subnets()), having(subnets("startup"))) == {SUBNETS: ("roots",)}


def test_a_change_in_one_root_counts_though_the_whole_is_the_same():
    fatal = subnets("startup", "crash")
    old = having(fatal, subnets(when=[QUEUE]))
    assert what(old, having(fatal, subnets(when=[SHIFT]))) == {SUBNETS: ("gate",)}
    assert what(old, having(fatal, subnets("a.Controller", "stops", [QUEUE]))) == {SUBNETS: ("on_denied",)}


def test_a_gate_is_wider_or_narrower():
    gated, always = having(subnets(when=[QUEUE])), having(subnets())
    assert [compare(*pair).changed[0].gate.wider for pair in ((gated, always), (always, gated))] == [True, False]


@pytest.mark.parametrize(
    ("of", "edit"),
    [
        ("program", {"settings": {**SETTINGS, "queue": replace(SETTINGS["queue"], default="q")}}),
        ("Helm path", {"settings": {**SETTINGS, "queue": replace(SETTINGS["queue"], helm="queue")}}),
        ("chart", {"chart": Chart("c", defaults={"settings": {"queue": "q"}})}),
        ("CRD", {"kinds": {"Machine": Kind("v1", defaults=((("spec", "group"), "g"),))}}),
    ],
)
def test_a_default_counts_only_for_the_actions_that_it_gates(of, edit):
    uses = subnets(when=[QUEUE, GROUP]), use("a.Controller", "DescribeVpcs", when=[PRICES])
    old = having(*uses, chart=Chart("c", defaults={"settings": {"queue": ""}}))
    (change,) = compare(old, replace(old, **edit)).changed
    assert (change.action, change.what, [each.of for each in change.defaults]) == (SUBNETS, ("gate",), [of])


def test_implication_agrees_with_truth_tables():
    chance, atoms = random.Random(4), [QUEUE, SHIFT, PRICES, GROUP]

    def formula():
        terms = (chance.sample(atoms, chance.randint(1, 2)) for _ in range(chance.randint(0, 5)))
        return gate(*([replace(atom, negated=chance.random() < 0.5) for atom in term] for term in terms))

    def table(made):
        worlds = [dict(zip((a.subject for a in atoms), row, strict=True)) for row in product((False, True), repeat=4)]
        return [any(all(world[a.subject] != a.negated for a in term) for term in made.any_of) for world in worlds]

    for _ in range(500):
        narrow, wide = formula(), formula()
        assert implies([narrow], [wide]) == all(a <= b for a, b in zip(table(narrow), table(wide), strict=True))


def test_some_element_passes_or_fails_only_if_there_is_one():
    entry = Atom(Subject(kind="Machine", path=("terms", "[]", "id")))
    assert implies([gate([])], [gate([QUEUE], [negated(QUEUE)])])
    assert not implies([gate([])], [gate([entry], [negated(entry)])])


def test_roots_that_share_a_call_and_its_effect_are_folded():
    calls = fold(NEW.actions["ec2:DescribePlacementGroups"].uses)
    assert [(call.lead.on_denied.effect, len(call.others)) for call in calls] == [("not-ready", 0), ("tolerated", 4)]


def test_short_names_stay_distinct():
    made = having(*map(subnets, ["x/gc.C", "y/gc.C", "core/x/gc.C", "z/tags.C", "startup"]))
    made = replace(made, source=replace(made.source, modules=(Module("example.com/w/core", "v1", None, None),)))
    assert sorted(root_names(made).values()) == [
        "start-up",
        "tags.C",
        "x/gc.C",
        "x/gc.C (example.com/w/core)",
        "y/gc.C",
    ]
