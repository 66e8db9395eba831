"""What examples/README.md says of the example controller."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
SCHEDULE, PRUNE = (f"example.com/snapshotter/internal/{name}.Controller" for name in ("schedule", "prune"))


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(EXAMPLES / "controller", tmp_path / "controller"))


def line_at(location):
    return Path(location["file"]).read_text().splitlines()[location["line"] - 1]


def test_manifest(callpath):
    manifest = callpath("manifest", ".").json
    uses = {name: use for name, action in manifest["actions"].items() for use in action["uses"]}
    assert manifest["gaps"] == []
    assert {
        name: [(use["root"], use["gate"]["text"], use["on_denied"]["effect"]) for use in action["uses"]]
        for name, action in manifest["actions"].items()
    } == {
        "eks:DescribeCluster": [("startup", "always", "crash")],
        "ec2:DescribeVolumes": [(SCHEDULE, "always", "not-ready")],
        "ec2:CreateSnapshot": [(SCHEDULE, "always", "retries")],
        "ec2:CreateTags": [],
        "ec2:ModifySnapshotAttribute": [(SCHEDULE, "SnapshotSchedule.spec.shareWith is set", "retries")],
        "sns:Publish": [(SCHEDULE, "settings.notifyTopic is set", "tolerated")],
        "ec2:DescribeSnapshots": [(PRUNE, "always", "stops")],
        "ec2:DeleteSnapshot": [(PRUNE, "settings.archive is false", "retries")],
        "ec2:ModifySnapshotTier": [(PRUNE, "settings.archive is true", "retries")],
    }
    for name, use in uses.items():
        assert name.partition(":")[2] in line_at(use["site"])
    assert [each["action"] for each in manifest["actions"]["ec2:CreateTags"]["implied_by"]] == ["ec2:CreateSnapshot"]
    assert uses["ec2:DescribeVolumes"]["on_denied"]["condition"] == "VolumesFound"
    poll = uses["ec2:DescribeSnapshots"]
    assert poll["interval_seconds"] == 3600
    assert "none will be pruned" in line_at(poll["on_denied"]["log"])
    assert {write["verb"] for write in poll["unlocks"]} == {"ec2:DeleteSnapshot", "ec2:ModifySnapshotTier"}


@pytest.mark.parametrize(
    ("config", "latent"),
    [
        ("", set()),
        ("--defaults", {"ec2:ModifySnapshotTier", "sns:Publish"}),
        ("-c deploy", {"ec2:ModifySnapshotTier", "ec2:ModifySnapshotAttribute"}),
        ("-c deploy --set settings.archive=true", {"ec2:DeleteSnapshot", "ec2:ModifySnapshotAttribute"}),
    ],
)
def test_needs(callpath, config, latent):
    actions = callpath("needs", ".", *config.split(), "--format", "json").json["actions"]
    assert {name for name, each in actions.items() if each["need"] == "latent"} == latent


def test_the_policy_lacks_one_action(callpath):
    check = ("check", ".", "-c", "deploy", "--policy", "policy.json", "--format", "json")
    errors = [
        (each["kind"], each["action"]) for each in callpath(*check).json["findings"] if each["severity"] == "error"
    ]
    assert errors == [("missing", "ec2:DescribeSnapshots")]

    policy = json.loads(Path("policy.json").read_text())
    policy["Statement"].append({"Effect": "Allow", "Action": "ec2:DescribeSnapshots", "Resource": "*"})
    Path("policy.json").write_text(json.dumps(policy))
    assert callpath(*check).status == 0


@pytest.mark.skipif(not shutil.which("gofmt"), reason="needs gofmt on PATH")
def test_source_is_formatted():
    assert subprocess.check_output(["gofmt", "-l", "."], text=True) == ""
