"""`needs` on real Karpenter, against what reading its source gives."""

import json
from pathlib import Path

import pytest
import yaml

KARPENTER = ("https://github.com/aws/karpenter-provider-aws", "https://github.com/kubernetes-sigs/karpenter")
FACTS = yaml.safe_load(Path(__file__).with_name("scenarios.yaml").read_text())


@pytest.fixture
def needs(upstream, callpath, write):
    for url in KARPENTER:
        upstream(url)

    def run(tag, name, given_as="values"):
        scenario = FACTS[tag]["scenarios"][name]
        write({"resources.yaml": yaml.dump_all(scenario["resources"]), "values.yaml": yaml.dump(scenario["values"])})
        flags = [f"--flag={flag}={json.dumps(value).strip(chr(34))}" for flag, value in scenario["flags"].items()]
        settings = flags if given_as == "flags" else ["-c", "values.yaml"]
        result = callpath("needs", tag, "-c", "resources.yaml", *settings, "--format", "json")
        assert result.status == 0, result.err
        return result.json["actions"]

    return run


@pytest.mark.parametrize("given_as", ["values", "flags"])
@pytest.mark.parametrize("tag", FACTS)
def test_nothing_called_is_latent_and_nearly_all_else_is(needs, tag, given_as):
    unsound, missed, total = [], [], 0
    for name, scenario in FACTS[tag]["scenarios"].items():
        latent = {action for action, found in needs(tag, name, given_as).items() if found["need"] == "latent"}
        not_called = set(scenario["not_called"]) - set(scenario["implied"])
        needed = {*FACTS[tag]["actions"], *scenario["implied"]} - not_called - set(scenario.get("unsure", ()))
        unsound += [(name, action) for action in sorted(needed & latent)]
        missed += [(name, action) for action in sorted(not_called - latent)]
        total += len(not_called)
    assert unsound == []
    assert len(missed) <= 0.05 * total, missed


def test_the_upgrade_to_v1_14_1(needs):
    actions = needs("v1.14.1", "upgrade-pr")

    status = actions["ec2:DescribeInstanceStatus"]
    assert (status["need"], status["gate"]["text"], status["on_denied"]["effect"]) == ("required", "always", "stops")
    assert [use["interval_seconds"] for use in status["uses"]] == [60]

    for action, switch, effect in (
        ("ec2:DescribeCapacityReservations", "EC2NodeClass.spec.capacityReservationSelectorTerms", "not-ready"),
        ("ec2:DescribePlacementGroups", "EC2NodeClass.spec.placementGroupSelector", "not-ready"),
        ("arc-zonal-shift:GetManagedResource", "settings.enableZonalShift", "crash"),
    ):
        assert (actions[action]["need"], actions[action]["on_denied"]["effect"]) == ("latent", effect)
        assert switch in actions[action]["switched_on_by"][0]["text"]
    assert "settings.featureGates.reservedCapacity" in actions["ec2:DescribeCapacityReservations"]["gate"]["text"]


def test_run_instances_outlives_the_dry_run(needs):
    run_instances = needs("v1.14.1", "disable-dry-run")["ec2:RunInstances"]
    assert (run_instances["need"], run_instances["uses"]) == ("required", [])
    assert run_instances["implied_by"] == ["ec2:CreateFleet"]
