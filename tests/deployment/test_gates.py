import itertools
import json
import random
from pathlib import Path

import pytest

from analyzer.deployment.needs import needs
from tests.deployment.made_up import field, gate, machine, setting

RESERVATIONS = "ec2:DescribeCapacityReservations"


def verdicts(deployment):
    return {name: need.need for name, need in needs(deployment.manifest, deployment).items()}


def test_what_is_not_given_stays_open(deploy):
    found = verdicts(deploy())
    assert found.pop("ec2:DescribeSubnets") == "required"
    assert set(found.values()) == {"depends"}


def test_settings_alone_leave_resources_open(deploy):
    found = verdicts(deploy("settings: {}"))
    assert (found["sqs:ReceiveMessage"], found["pricing:GetProducts"]) == ("latent", "required")
    assert found["iam:CreateInstanceProfile"] == found[RESERVATIONS] == "depends"


def test_resources_alone_leave_settings_open(deploy):
    found = verdicts(deploy(machine("{role: r}")))
    assert (found["sqs:ReceiveMessage"], found["iam:TagInstanceProfile"]) == ("depends", "required")


def test_a_latent_action_says_what_switches_it_on_and_what_it_assumes(deploy, widget):
    need = needs(widget, deploy(machine("{}"), defaults=True, flags=["feature-gates.Reserved=true"]))[RESERVATIONS]
    (switch,) = need.switches
    assert (need.need, need.uses, switch.text) == ("latent", (), "Machine.spec.reservations is set")
    assert [use.on_denied.effect for use in switch.uses] == ["not-ready", "retries"]
    assert [each.name for each in need.verdict.assumptions] == ["reserved-claims"]


def test_given_claims_replace_the_assumption(deploy):
    claim = "apiVersion: widget.example.com/v1\nkind: Claim\nmetadata: {labels: {reservation: cr-1}}"
    assert verdicts(deploy(machine("{}"), claim))[RESERVATIONS] == "required"


def test_an_implied_action_fails_as_the_call_that_implies_it(deploy, widget):
    for spec, need in (("{role: r}", "required"), ("{}", "latent")):
        found = needs(widget, deploy(machine(spec)))["iam:TagInstanceProfile"]
        assert (found.need, found.on_denied.condition) == (need, "ProfileReady")


def test_a_term_must_hold_within_one_resource(deploy):
    both = gate([field("Machine.spec.a"), field("Machine.spec.b")])
    assert deploy(machine("{a: 1}", "x"), machine("{b: 1}", "y")).evaluate(both).holds is False
    assert deploy(machine("{a: 1}", "x"), machine("{a: 1, b: 1}", "y")).evaluate(both).holds is True


def test_a_base_and_its_patch_count_together(deploy):
    both = gate([field("Machine.spec.a"), field("Machine.spec.b")])
    assert deploy(machine("{a: 1}"), machine("{b: 1}")).evaluate(both).holds is True


def test_a_setting_with_its_default_value_may_or_may_not_be_present(deploy):
    absent = gate([setting("queue", "present", negated=True)])
    assert [deploy(flags=[flag]).evaluate(absent).holds for flag in ("queue=", "queue=q")] == [None, False]


@pytest.mark.parametrize(
    ("atom", "spec", "expected"),
    [
        (field("Machine.spec.a"), "{a: []}", False),
        (field("Machine.spec.a", "present"), "{a: []}", True),
        (field("Machine.spec.a", "present"), "{a: null}", False),
        (field("Machine.spec.a"), "{a: '${A}'}", None),
        (field("Machine.spec.a"), "{a: 'x-${A}'}", True),
        (field("Machine.spec.a"), "{a: '{{ if .x }}a{{ end }}'}", None),
        (field("Machine.spec.a"), "{a: '${A:-${B}}'}", None),
        (field("Machine.spec.a"), "{a: !secret x}", None),
        (field("Machine.spec.a"), "'${SPEC}'", None),
        (field("Machine.spec.a"), "[a]", None),
        (field("Machine.spec.a"), "{'${KEY}': 1}", None),
        (field("Machine.spec.a", "equals", ""), "{}", True),
        (field("Machine.spec.a", "equals", "x"), "{a: 'y${A}'}", False),
        (field("Machine.spec.a", "equals", "x"), "{a: 1}", None),
        (field("Machine.spec.a", "greater", 1), "{a: 2}", True),
        (field("Machine.spec.a", "less", 1), "{}", True),
        (field("Machine.spec.a.[].id"), "{a: [{id: x}, {}]}", True),
        (field("Machine.spec.a.[].id", negated=True), "{a: [{id: x}, {}]}", True),
        (field("Machine.spec.a.[].id", negated=True), "{a: [{id: x}]}", False),
        (field("Machine.spec.a.[].id", negated=True), "{}", False),
        (field("Machine.spec.a.[]", "equals", "x"), "{a: {k: x}}", True),
        (field("Machine.spec.a", "equals", "al2", part=("@", 0)), "{a: al2@latest}", True),
        (field("Machine.spec.a", "equals", "al2", part=("@", 0)), "{a: 'bottle@${V}'}", False),
        (field("Machine.spec.a", "equals", "v1", part=("@", 1)), "{a: '${F}@v2'}", None),
        (field("Machine.spec.disk.size", "equals", 20), "{}", True),
        (field("Machine.spec.disk.size", "equals", 20), "{disk: {size: 0}}", False),
        (field("Machine.spec.ports.[].protocol", "equals", "TCP"), "{ports: [{}]}", True),
        (field("Machine.status.ready"), "{}", True),
        (field("Machine.status.ready", negated=True), "{}\nstatus: {ready: true}", True),
        (field("Machine.metadata.deletionTimestamp"), "{}", True),
        (field("Claim.spec.anything"), "{}", True),
    ],
)
def test_atoms_on_fields(deploy, atom, spec, expected):
    assert deploy(machine(spec)).evaluate(gate([atom])).holds is expected


@pytest.mark.parametrize(
    ("requirements", "expected"),
    [
        ("null", True),
        ("[{key: other, operator: DoesNotExist}]", True),
        ("[{key: type, operator: In, values: [spot, od]}]", True),
        ("[{key: type, operator: In, values: [od]}]", False),
        ("[{key: type, operator: NotIn, values: [spot]}]", False),
        ("[{key: type, operator: NotIn, values: [od]}]", True),
        ("[{key: type, operator: Exists}, {key: type, operator: In, values: [od]}]", False),
        ("[{key: type, operator: DoesNotExist}]", False),
        ("[{key: type, operator: Gt, values: ['1']}]", False),
        ("[{key: type, operator: In, values: ['${T}']}]", None),
        ("[{key: type, operator: In, values: '${T}'}]", None),
        ("[{key: '${K}', operator: In, values: [od]}]", None),
        ("[{key: type, operator: in, values: [od]}]", None),
    ],
)
def test_allows(deploy, requirements, expected):
    allows = gate([field("Machine.spec.requirements", "allows", "type=spot")])
    assert deploy(machine(f"{{requirements: {requirements}}}")).evaluate(allows).holds is expected


def test_a_verdict_holds_however_the_unknowns_are_filled_in(deploy):
    """Against a plain truth table: false and true are never wrong, and with no unknown nothing is open."""
    chance = random.Random(1)
    for _ in range(150):
        given = {name: chance.choice(["", "x", "${X}"]) for name in ("queue", "a", "b")}
        terms = [
            [(name, chance.random() < 0.5) for name in chance.sample(sorted(given), chance.randint(1, 3))]
            for _ in range(chance.randint(1, 3))
        ]
        atoms = [
            [setting(n, negated=no) if n == "queue" else field(f"Machine.spec.{n}", negated=no) for n, no in term]
            for term in terms
        ]
        spec = json.dumps({"a": given["a"], "b": given["b"]})
        verdict = deploy(machine(spec), f"settings: {{queue: '{given['queue']}'}}").evaluate(gate(*atoms))
        worlds = itertools.product(*([False, True] if "$" in text else [bool(text)] for text in given.values()))
        truths = {
            any(all(dict(zip(given, world, strict=True))[name] != no for name, no in term) for term in terms)
            for world in worlds
        }
        assert truths == {verdict.holds} or (verdict.holds is None and "${X}" in given.values())


def test_filling_an_empty_list_is_one_switch(callpath, tmp_path):
    node_class = tmp_path / "class.yaml"
    node_class.write_text("apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nspec: {role: r}")
    stored = Path(__file__).parents[2] / "examples/manifests/karpenter-v1.14.1.json"
    actions = callpath("needs", stored, "--defaults", "-c", node_class, "--format", "json").json["actions"]
    (switch,) = actions["ec2:DescribeCapacityReservations"]["switched_on_by"]
    assert switch["text"] == "EC2NodeClass.spec.capacityReservationSelectorTerms is set"
    assert [use["on_denied"]["effect"] for use in switch["uses"]] == ["not-ready", "retries"]
