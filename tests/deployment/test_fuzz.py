"""Damaged files and charts give a result or a clear error. CALLPATH_FUZZ_SECONDS runs each test for longer."""

import json
import random
import re
import textwrap
from contextlib import suppress
from pathlib import Path

import msgspec
import pytest
import yaml
from msgspec.structs import replace

from analyzer.deployment.crds import read_crds
from analyzer.deployment.load import load_deployment
from analyzer.deployment.needs import needs
from analyzer.errors import CallpathError
from analyzer.manifest.chart import Chart
from analyzer.render.needs import needs_json, needs_text
from analyzer.render.style import Style
from analyzer.source.directory import DirectoryTree
from analyzer.targets.profile import Profile
from tests.deployment import test_chart, test_wrappers
from tests.deployment.made_up import SETTINGS, WIDGET, chart_in, machine, workload
from tests.fuzzing import seeds

QUICK_ROUNDS = 150
VALUES = "{settings: {queue: q, groups: [{name: a}], featureGates: {reserved: false}}, controller: {extraArgs: {a: b}, env: [{name: A, value: b}], envFrom: [{prefix: X, configMapRef: {name: map}}]}}"  # noqa: E501
SAMPLES = [
    VALUES,
    machine("{role: r, reservations: [{id: x}], ports: [{}], disk: {}}"),
    json.dumps({"apiVersion": "v1", "kind": "List", "items": [yaml.safe_load(machine("{role: r}"))]}),
    workload(
        "{command: [sh, -c, w -q a], args: [--group, $(A)], env: [{name: A, valueFrom: {secretKeyRef: {key: q}}}]}"
    ),
    test_wrappers.flux(
        f"values: {VALUES}\n  valuesFrom: [{{kind: Secret, name: secret, valuesKey: q, targetPath: a.b}}]"
    ),
    test_wrappers.argo("values: 'a: b'\nvalueFiles: [1.yaml]\nparameters: [{name: 'a[1].b', value: '{x,y}'}]"),
    test_wrappers.crossplane("valuesFrom: [{configMapKeyRef: {name: map}}]\n    set: [{name: a, value: b}]"),
    "{kind: Kustomization, configMapGenerator: [{name: map, files: [1.yaml]}], patches: [{target: {kind: Machine}}]}",
    *textwrap.dedent(test_wrappers.STORES).split("---"),
    textwrap.dedent(test_wrappers.COMPOSITION),
]
TERRAFORM = test_wrappers.terraform(
    test_wrappers.HEREDOC % "queue: ${var.q}" + '\nset = [{name = "a.b", value = [1]}]\nset_list {\nname = "c"\n}',
    'resource "kubernetes_manifest" "m" {\nmanifest = {kind = "Machine", spec = {(var.k) = module.m, role = 1}}\n}',
)["main.tf"]
ODD = [
    None,
    True,
    0,
    -1,
    1e308,
    10**30,
    "",
    "x",
    "${X}",
    "{{ x }}",
    "\ue000",
    "a=b,c",
    "a[9]",
    [],
    [[]],
    [None],
    {},
    {"${K}": 1},
]
WORDS = [
    *"{}[]:,-\"'|#\n\t\\$.()=",
    "{{",
    "}}",
    "---\n",
    "!t ",
    "&a ",
    "*a",
    "${",
    "null",
    "{{ end }}",
    "{{ else }}",
    "  ",
]


def rounds():
    return map(random.Random, seeds(QUICK_ROUNDS))


def garbled(text, chance):
    tokens = re.findall(r"\w+|\s+|.", text)
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(tokens))
        tokens[start : start + chance.randint(0, 2)] = [chance.choice(chance.choice([WORDS, tokens, [""]]))]
    return "".join(tokens)


def reshaped(value, chance):
    """The value with one part replaced by something of another shape."""
    if not value or not isinstance(value, dict | list) or chance.random() < 0.15:
        return chance.choice(ODD)
    result = value.copy()
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    result[key] = reshaped(value[key], chance)
    return result


def damaged(text, chance):
    if chance.random() < 0.3:
        return garbled(text, chance)
    return yaml.dump(reshaped(yaml.load(text, yaml.CSafeLoader), chance), Dumper=yaml.CSafeDumper)


def judged(manifest, paths, sets=()):
    """1 for a result and 0 for a clear error. Any other exception fails the test."""
    with suppress(CallpathError):
        deployment = load_deployment(manifest, paths, sets)
        found = needs(manifest, deployment)
        assert json.loads(needs_json(deployment, found))["actions"]["ec2:DescribeSubnets"]["need"] == "required"
        assert needs_text(deployment, found, Style())
        return 1
    return 0


@pytest.mark.usefixtures("write")
def test_configuration(widget):
    results = 0
    for chance in rounds():
        for name in ("1.yaml", "2.yaml", "3.yaml"):
            text = chance.choice(SAMPLES)
            Path(name).write_text(damaged(text, chance) if chance.random() < 0.6 else text)
        sets = [garbled("settings.groups[0].name={a,b},controller.env=c", chance)] if chance.random() < 0.2 else []
        results += judged(widget, chance.choice([["."], ["1.yaml", "2.yaml", "3.yaml"]]), sets)
    assert results > QUICK_ROUNDS / 3


@pytest.mark.usefixtures("write")
def test_terraform(widget):
    results = 0
    for chance in rounds():
        Path("main.tf").write_text(garbled(TERRAFORM, chance))
        results += judged(widget, ["main.tf"])
    assert results > QUICK_ROUNDS / 10


def test_charts_and_crds(widget, write):
    files = {str(path.relative_to(WIDGET)): path.read_text() for path in sorted(WIDGET.rglob("*.*"))}
    files["chart/templates/settings.yaml"] = textwrap.dedent(test_chart.FLATTENED["settings.yaml"])
    write(files | {"crds/machines.yaml": "", "values.yaml": VALUES})
    for chance in rounds():
        name = chance.choice(sorted(files))
        Path(name).write_text((garbled if "templates" in name else damaged)(files[name], chance))
        Path("crds/machines.yaml").write_text(damaged(textwrap.dedent(test_chart.CRD), chance))
        chart, settings = chart_in(".", SETTINGS | test_chart.KEYS)
        stored = msgspec.json.decode(msgspec.json.encode(chart), type=Chart)
        assert judged(replace(widget, chart=stored, settings=settings), [], ["settings.queue=q"])
        assert read_crds(DirectoryTree("."), Profile(crds=("crds",)), {"Machine": "v1"}).keys() <= {"Machine"}
        Path(name).write_text(files[name])
