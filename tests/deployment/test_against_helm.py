"""Real `helm template` is the oracle: values must give the settings that its output gives."""

import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from analyzer.deployment.helm.values import assigned
from analyzer.deployment.load import load_deployment
from analyzer.deployment.unknown import Unknown
from analyzer.pipeline.manifests import get_manifest
from analyzer.pipeline.opening import open_workspace
from analyzer.pipeline.selection import Selection
from tests.deployment.made_up import WIDGET
from tests.deployment.test_scenarios import KARPENTER

pytestmark = pytest.mark.skipif(not shutil.which("helm"), reason="needs helm on PATH")

ROUNDS = int(os.environ.get("CALLPATH_HELM_ROUNDS", "12"))
SAMPLES = {
    "bool": [True, False, "true", "false", "True", 0, 1, "", None],
    "string": ["a", "b-1", "", "false", 0, 12, 1234567, None],
    "int": [0, "0", 3, "4", 1000000, None],
    "float": [0, 0.1, "0.2", None],
    "duration": ["90s", "1h", "", 0, None],
}
SPELLINGS = {True: "true", False: "false", None: "null"}


def compare(manifest, chart, fixed, seed):
    """Render random layers of values both ways. Gives the number of settings whose known values were compared."""
    chance = random.Random(seed)
    settings = manifest.settings.values()
    choices = {setting.helm: SAMPLES[setting.type] for setting in settings if setting.helm and setting.type in SAMPLES}
    # Old spellings, and values that only a template's conditions read.
    choices = {
        path: ["x", "", True, None] for path in manifest.chart.reads if path.startswith("settings.aws.")
    } | choices
    choices = {
        path: samples for path, samples in choices.items() if path.startswith("settings.") and "tags" not in path
    }
    variables = [setting for setting in settings if setting.env and setting.type in ("bool", "string")]
    files = ["first.yaml", "second.yaml"]
    for file in files:
        values = {}
        for path in chance.sample(sorted(choices), len(choices) // 3):
            values = assigned(values, tuple(path.split(".")), chance.choice(choices[path]))
        if variables and chance.random() < 0.5:
            env = [{"name": each.env, "value": "true"} for each in chance.choices(variables, k=2)]
            values = assigned(values, ("controller", "env"), env)
        Path(file).write_text(yaml.dump(plain(values)))
    sets = [f"{path}={spelt(chance.choice(choices[path]))}" for path in chance.sample(sorted(choices), 2)] + fixed

    options = [word for option, given in (("-f", files), ("--set", sets)) for each in given for word in (option, each)]
    helm = subprocess.run(["helm", "template", "r", chart, *options], capture_output=True, text=True, check=True)
    Path("rendered.yaml").write_text(helm.stdout)
    (ours,) = load_deployment(manifest, files, sets).processes
    (theirs,) = load_deployment(manifest, ["rendered.yaml"]).processes
    ours, theirs = (
        {n: "?" if isinstance(v, Unknown) else v for n, v in each.settings.items()} for each in (ours, theirs)
    )
    from_values = [name for name, setting in manifest.settings.items() if setting.helm]
    assert {name: ours[name] for name in from_values} == {name: theirs[name] for name in from_values}, (seed, sets)
    assert all(ours[name] in ("?", theirs[name]) for name in ours), (seed, sets)
    return sum(ours[name] != "?" for name in from_values)


def plain(value):
    return {key: plain(inner) for key, inner in value.items()} if isinstance(value, dict) else value


def spelt(value):
    return SPELLINGS[value] if value is None or isinstance(value, bool) else value


def test_a_made_up_chart(widget, write):
    compared = sum(compare(widget, WIDGET / "chart", ["settings.clusterName=c"], seed) for seed in range(ROUNDS))
    assert compared > 6 * ROUNDS


@pytest.mark.parametrize("tag", ["v1.14.1", "v0.33.1", "v0.32.1", "v0.27.3", "v0.19.0"])
def test_karpenters_chart(upstream, write, tag):
    for url in KARPENTER:
        upstream(url)
    manifest = get_manifest(tag, Selection())
    with open_workspace(tag) as (workspace, _):
        for path in workspace.tree.walk(manifest.chart.path):
            if "/crds/" not in path:
                write({path: workspace.tree.read(path)})
    fixed = ["settings.clusterName=c"]
    compared = sum(compare(manifest, manifest.chart.path, fixed, seed) for seed in range(ROUNDS))
    assert compared > 5 * ROUNDS
