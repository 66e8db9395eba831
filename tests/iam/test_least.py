import json
import subprocess
from pathlib import Path

import msgspec
import pytest

from analyzer.aws.catalog import action_names, entry_of
from analyzer.manifest.gate import ALWAYS
from analyzer.manifest.model import Gap
from tests.iam.launcher import CALLS, at, ec2, launcher, published, sends, statements

FILES = {"json": "out.json", "terraform": "out.tf", "cloudformation": "out.yaml"}
PLACE = ("--region", "eu-west-1", "--account", "111122223333")


def many_actions():
    names = [entry_of(name).name for name in action_names("ec2") if ":describe" in name or ":get" in name]
    return launcher({**CALLS, **{f"ec2:{name}": (ALWAYS, "retries", sends()) for name in names}})


@pytest.mark.parametrize("form", FILES)
@pytest.mark.parametrize("options", [(), ("--flag", "queue=q", *PLACE)])
@pytest.mark.parametrize("manifest", [launcher, many_actions])
def test_check_passes_what_policy_writes(callpath, given, form, options, manifest):
    arguments = (*given(manifest=manifest(), spot=True, image="/my/image"), *options)
    assert callpath("policy", *arguments, "--format", form, "-o", FILES[form]).status == 0
    result = callpath("check", *arguments, "--policy", FILES[form], "--format", "json")
    assert [each["message"] for each in result.json["findings"] if each["kind"] != "latent"] == []
    assert (len(result.json["sizes"]) > 1) == (manifest is many_actions)


def test_what_is_not_needed_is_dropped(callpath, given):
    least, most = callpath("policy", *given()).out, callpath("policy", given()[0]).out
    for word in ("sqs:", "spot-instances-request", "placement-group"):
        assert word not in least
        assert word in most
    assert "aws:ResourceTag/owner/c" in least


def test_parameters_take_the_deployments_values(callpath, given):
    result = callpath("policy", *given({"role": "a"}, {"role": "b*"}), "--flag", "queue=q", *PLACE)
    by_sid = {each["Sid"]: each for each in result.json["Statement"]}
    assert by_sid["Queue"]["Resource"] == "arn:aws:sqs:eu-west-1:111122223333:q"
    assert [arn.partition(":role/")[2] for arn in by_sid["Pass"]["Resource"]] == ["a", "*/a", "b${*}", "*/b${*}"]
    assert "warning" not in result.err


def test_a_role_that_is_not_known_is_left_to_fill_in(callpath, given):
    result = callpath("policy", *given({}))
    assert '"${NodeRole.Arn}"' in result.out
    assert "--var NodeRole.Arn=" in result.err
    assert "${" not in callpath("policy", *given({}), "--var", "NodeRole.Arn=arn:aws:iam::111122223333:role/x").out


def test_what_upstream_forgot_is_added_under_its_conditions(callpath, given):
    upstream = statements()
    upstream["TagNew"]["Resource"].remove(*ec2("spot-instances-request"))
    del upstream["Read"]
    result = callpath("policy", *given(manifest=launcher(published_policy=published(upstream)), spot=True))
    [tagging] = [each for each in result.json["Statement"] if each.get("Sid") == "TagNew"]
    assert any("spot-instances-request" in arn for arn in tagging["Resource"])
    assert "Added ec2:CreateTags on" in result.err
    assert "lacks them: ec2:DescribeInstances, pricing:GetProducts" in result.err


def test_without_a_published_policy_it_says_so(callpath, given):
    arguments = given(manifest=launcher(published_policy=None))
    result = callpath("policy", *arguments, "-o", "out.json")
    assert "No policy is published" in result.err
    assert callpath("check", *arguments, "--policy", "out.json").status == 0


def test_a_gap_keeps_every_grant(callpath, given):
    result = callpath("policy", *given(manifest=launcher(gaps=(Gap("unresolved-call", at(9), "f"),))))
    assert "sqs:ReceiveMessage" in result.out


def test_several_versions_give_the_union(callpath, given):
    old, *options = given()
    calls = {name.replace("DescribeInstances", "DescribeImages"): call for name, call in CALLS.items()}
    Path("v2.json").write_bytes(msgspec.json.encode(launcher(calls, "v2")))
    assert callpath("policy", old, "v2.json", *options, "-o", "out.json").status == 0
    assert [callpath("check", each, *options, "--policy", "out.json").status for each in (old, "v2.json")] == [0, 0]
    sids = [each.get("Sid") for each in json.loads(Path("out.json").read_text())["Statement"]]
    assert len(set(sids)) == len(sids) == len(statements()) - 1


@pytest.mark.parametrize("form", FILES)
def test_a_name_stays_a_name(callpath, given, form):
    arguments = given(cluster='a"%{if}\\é')
    callpath("policy", *arguments, "--format", form, "-o", FILES[form])
    assert callpath("check", *arguments, "--policy", FILES[form], "--fail-on", "warning").status == 0


@pytest.mark.parametrize(
    ("form", "names", "options"),
    [
        ("terraform", ("tofu", "terraform"), ("fmt", "-check", "-diff")),
        ("cloudformation", ("cfn-lint",), ("--ignore-checks", "W3037", "--")),
    ],
)
def test_the_formats_own_tools_accept_it(callpath, given, program, monkeypatch, form, names, options):
    monkeypatch.setenv("CHECKPOINT_DISABLE", "1")
    callpath("policy", *given(cluster='a"%{if}'), "--format", form, "-o", f"a-{FILES[form]}")
    callpath("policy", given(manifest=many_actions())[0], "--format", form, "-o", f"b-{FILES[form]}")
    command = [program(*names), *options, f"a-{FILES[form]}", f"b-{FILES[form]}"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize(("flag", "status"), [("enable-zonal-shift=true", 0), ("enable-zonal-shfit=true", 2)])
def test_a_rollout_takes_a_flag_that_some_version_has(callpath, flag, status):
    stored = sorted((Path(__file__).parents[2] / "examples/manifests").glob("*.json"))
    result = callpath("policy", *stored, "--flag", flag)
    assert (result.status, "arc-zonal-shift:GetManagedResource" in result.out) == (status, status == 0)
