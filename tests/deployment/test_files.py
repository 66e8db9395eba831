import json
import os

import pytest
import yaml

from analyzer.deployment import files
from analyzer.errors import CallpathError
from tests.deployment.made_up import field, gate, machine, value_of, warnings_of, workload
from tests.deployment.test_wrappers import flux

ROLE = gate([field("Machine.spec.role")])
WITH, WITHOUT = machine("{role: r}", "a"), machine("{}", "b")
ITEMS = [yaml.safe_load(text) for text in (WITHOUT, WITH)]


@pytest.mark.parametrize(
    "text",
    [
        f"# two\n---\n{WITHOUT}---\n---\n{WITH}...\n",
        f"\ufeff{WITHOUT}---\n{WITH}".replace("\n", "\r\n").encode(),
        f"{WITHOUT}---\n{WITH}".encode("utf-16"),
        yaml.dump({"apiVersion": "v1", "kind": "List", "items": ITEMS}),
        json.dumps(ITEMS, indent="\t"),
        json.dumps({"apiVersion": "widget.example.com/v1", "kind": "MachineList", "items": [{"spec": {"role": "r"}}]}),
    ],
)
def test_resources_as_people_save_them(deploy, text):
    deployment = deploy(text)
    assert (deployment.evaluate(ROLE).holds, deployment.warnings) == (True, ())


def test_a_directory_is_read_at_any_depth_without_hidden_or_other_files(deploy):
    texts = {"d/a/b/m.YML": WITHOUT, "d/.git/m.yaml": WITH, "d/README.md": "{", "d/.hidden.yaml": "{"}
    assert deploy(files=texts, paths=["d"]).evaluate(ROLE).holds is False


def test_another_charts_templates_are_passed_over_unless_they_name_a_kind(deploy):
    texts = {"d/m.yaml": WITHOUT, "d/other/templates/role.yaml": "{{- if .Values.x }}\nkind: Role\n{{- end }}"}
    assert deploy(files=texts, paths=["d"]).evaluate(ROLE).holds is False
    with pytest.raises(CallpathError, match=r"templates/m\.yaml:1"):
        deploy(files={"d/other/templates/m.yaml": f"{{{{- if .Values.x }}}}\n{WITH}"}, paths=["d"])


def test_a_link_out_of_a_directory_is_not_followed(deploy, write):
    write({"secret.yaml": "settings: {queue: q}", "d/m.yaml": WITHOUT})
    os.symlink("../secret.yaml", "d/values.yaml")
    deployment = deploy(paths=["d"])
    assert value_of(deployment, "queue") == "?"
    assert warnings_of(deployment) == ["d/values.yaml: not read: it links outside the directory"]


def test_a_kind_of_the_same_name_in_another_group_is_not_ours(deploy):
    assert deploy(WITHOUT.replace("widget.example.com", "cluster.x-k8s.io")).evaluate(ROLE).holds is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("settings:\n  queue: [a\n", r"1.yaml:3: not valid YAML"),
        ("just words", "1.yaml:1: Helm values must be a map"),
        ("- a\n- b", "1.yaml:1: Helm values must be a map"),
        ('{"Version": "2012-10-17", "Statement": []}', "1.yaml:1: neither Kubernetes objects nor values"),
        (WITH + WITHOUT, "1.yaml:6: a second object starts inside the first"),
        (WITH.replace("kind:", "Kind:"), "1.yaml:2: Kind must be spelt kind"),
        (WITH.replace("kind: Machine\n", ""), "1.yaml:1: this object has no kind"),
        (
            WITH.replace("Machine", "".join(chr(ord(letter) + 0xFEE0) for letter in "Machine")),
            "1.yaml:1: there is no kind",
        ),
        (WITH.replace("Machine", "machine"), "1.yaml:1: there is no kind machine"),
    ],
)
def test_a_malformed_file_is_an_error_with_its_line(deploy, text, message):
    with pytest.raises(CallpathError, match=message):
        deploy(text)


def test_missing_files_and_empty_directories_are_errors(deploy):
    os.mkdir("empty")
    for path, message in (("absent.yaml", "cannot read"), ("empty", "holds no YAML")):
        with pytest.raises(CallpathError, match=message):
            deploy(paths=[path])


def test_too_many_files_are_refused(deploy, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILES", 2)
    with pytest.raises(CallpathError, match="limit of 2 files"):
        deploy(files={f"d/{number}.yaml": WITH for number in range(3)}, paths=["d"])


def test_variables_that_double_each_other_stop_growing(deploy):
    env = [{"name": "V0", "value": "x" * 100}]
    env += [{"name": f"V{n + 1}", "value": f"$(V{n})$(V{n})"} for n in range(60)] + [
        {"name": "QUEUE", "value": "$(V60)"}
    ]
    assert value_of(deploy(json.dumps({"controller": {"env": env}})), "queue") == "?"


PATCHES = {
    "patchSets": [{"name": "s", "patches": [{}] * 100}],
    "resources": [{"patches": [{"patchSetName": "s"}] * 100}],
}


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"apiVersion": "apiextensions.crossplane.io/v1", "kind": "Composition", "spec": PATCHES}),
        json.dumps({"controller": {"env": [{}] * 5001}}),
        "---\n".join(["replicas: 1\n"] * 1001),
        "---\n".join([workload("{image: widget}")] * 31),
        "---\n".join([flux("values: {}")] * 201),
    ],
    ids=["patches", "variables", "layers", "workloads", "releases"],
)
def test_input_past_a_limit_is_refused(deploy, text):
    with pytest.raises(CallpathError, match="more than the limit"):
        deploy(text)
