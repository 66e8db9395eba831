"""Manifests of real releases, against what reading their source gave."""

import json
from pathlib import Path

import pytest
import yaml

from analyzer.manifest.model import EFFECTS

EXPECTED = yaml.safe_load(Path(__file__).with_name("expected.yaml").read_text())
EXAMPLES = Path(__file__).parents[2] / "examples" / "manifests"
KARPENTER = "https://github.com/aws/karpenter-provider-aws", "https://github.com/kubernetes-sigs/karpenter"
AUTOSCALER = "https://github.com/kubernetes/autoscaler"
BALANCER = "https://github.com/kubernetes-sigs/aws-load-balancer-controller"


@pytest.fixture
def run(callpath, upstream):
    def run(command, version, *more):
        if version.startswith("cluster-autoscaler"):
            urls, program = [AUTOSCALER], [version, "--target", "cluster-autoscaler"]
        elif version.startswith("aws-load-balancer"):
            urls, program = [BALANCER], [version.rpartition("-")[2], "--repo", BALANCER]
        else:
            urls, program = KARPENTER, [version]
        for url in urls:
            upstream(url)
        result = callpath(command, *program, "--format", "json", *more)
        assert result.status == 0, result.err
        return result

    return run


def short(root):
    if root.startswith("sigs.k8s.io/karpenter/"):
        return "core"
    return root.split("/", 2 if root.startswith("k8s.io/") else 3)[-1]


def effects(manifest):
    """The worst effect of each action and root."""
    found = {}
    for name, action in manifest["actions"].items():
        for use in action["uses"]:
            found.setdefault((name, short(use["root"])), []).append(use["on_denied"]["effect"])
    return {pair: min(all_, key=EFFECTS.index) for pair, all_ in found.items()}


@pytest.mark.parametrize("version", ["v1.14.1", "v0.33.1", "cluster-autoscaler-1.23.0"])
def test_sites_roots_and_effects(run, version):
    manifest, actions = run("manifest", version).json, EXPECTED[version]["actions"]
    sites = {
        name: {"{file}:{line}".format(**use["site"]) for use in action["uses"]}
        for name, action in manifest["actions"].items()
        if action["uses"]
    }
    assert sites == {name: set(action["sites"]) for name, action in actions.items()}
    assert manifest["gaps"] == []

    wanted = {(name, root): effect for name, action in actions.items() for root, effect in action["roots"].items()}
    found = effects(manifest)
    assert wanted.keys() <= found.keys()
    assert len(found) <= 1.1 * len(wanted)
    wrong = {pair: found[pair] for pair, effect in wanted.items() if found[pair] != effect}
    assert len(wrong) <= 0.1 * len(wanted), wrong
    assert not any(found[pair] == "tolerated" and wanted[pair] in ("crash", "not-ready") for pair in wrong)


def test_the_load_balancer_controller_needs_no_profile(run):
    version = "aws-load-balancer-controller-v3.5.0"
    manifest = run("manifest", version).json
    assert (
        sorted(name for name, action in manifest["actions"].items() if action["uses"]) == EXPECTED[version]["actions"]
    )


@pytest.mark.parametrize(
    ("version", "name"), [(version, name) for version, facts in EXPECTED.items() for name in facts.get("scenarios", ())]
)
def test_what_a_scenario_calls_is_never_latent(run, version, name):
    scenario = EXPECTED[version]["scenarios"][name]
    flags = [
        f"--flag={flag}={str(value).lower() if isinstance(value, bool) else value}"
        for flag, values in scenario["flags"].items()
        for value in (values if isinstance(values, list) else [values])
    ]
    latent = {name for name, it in run("needs", version, *flags).json["actions"].items() if it["need"] == "latent"}
    assert latent & set(EXPECTED[version]["actions"]) <= set(scenario["not_called"])
    if version.startswith("cluster-autoscaler"):
        assert latent == set(scenario["not_called"])


@pytest.mark.parametrize("version", ["v1.11.3", "v1.14.1"])
def test_the_example_manifests_are_current(run, version):
    """examples/README.md has the command that regenerates them. The IAM data's version is no reason to."""
    stored = json.loads((EXAMPLES / f"karpenter-{version}.json").read_bytes())
    assert {**run("manifest", version).json, "generator": None} == {**stored, "generator": None}
