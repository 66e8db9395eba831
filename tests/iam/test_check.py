import json
import os
import random
from pathlib import Path

import jsonschema
import pytest

from analyzer.manifest.model import Gap
from tests.iam.launcher import CALLS, allow, at, ec2, launcher, statements


@pytest.fixture
def check(callpath, given, save):
    """The findings other than notes, as `{(kind, action): messages}`."""

    def run(policy=None, *options, machines=(), notes=False, **spec):
        result = callpath("check", *given(*machines, **spec), "--policy", save(policy), *options, "--format", "json")
        found = {}
        for each in result.json["findings"]:
            if notes or each["severity"] != "note":
                key = (each["kind"], each["action"])
                found[key] = found.get(key, "") + each["message"]
        assert result.status == any(each["severity"] == "error" for each in result.json["findings"])
        return found

    return run


@pytest.fixture
def policy():
    return statements()


def deny(actions, resources=("*",), **conditions):
    return {**allow("No", actions, list(resources), **conditions), "Effect": "Deny"}


def test_a_policy_that_fits(check):
    assert check(None, "--flag", "queue=q", spot=True, group="g") == {}


def test_missing_gives_the_symptom_and_both_fixes(check, policy):
    policy["Read"]["Action"].remove("pricing:GetProducts")
    [(key, message)] = check(policy).items()
    assert key == ("missing", "pricing:GetProducts")
    assert "the process exits at start-up" in message
    assert "allow pricing:GetProducts on *; or set --static-prices=true" in message
    assert check(policy, "--flag", "static-prices=true") == {}


def test_an_implied_action_is_missing(check, policy):
    del policy["Pass"]
    assert "allow iam:PassRole on arn:aws:iam::*:role/node" in check(policy)["missing", "iam:PassRole"]


def test_latent_and_unused(check, policy):
    policy["Queue"]["Action"] = ["sqs:GetQueueUrl", "s3:GetObject", "ec2:DescribeInstance", "kms:Decrypt"]
    found = check(policy, notes=True)
    assert set(found) == {
        ("latent", "sqs:ReceiveMessage"),
        ("unused", "sqs:GetQueueUrl"),
        ("unused", "s3:GetObject"),
        ("unused", "ec2:DescribeInstance"),
    }
    assert "until --queue is set" in found["unused", "sqs:GetQueueUrl"]
    assert "no configuration" in found["unused", "s3:GetObject"]
    assert "the nearest is ec2:DescribeInstances" in found["unused", "ec2:DescribeInstance"]


def test_a_gap_is_unverified_and_nothing_is_unused(check):
    found = check(manifest=launcher(gaps=(Gap("unresolved-call", at(9), "cannot resolve f"),)), notes=True)
    assert list(found) == [("unverified", None)]


def test_letter_case_wildcards_and_not_action(check, policy):
    policy["Read"]["Action"] = ["EC2:describeINSTANCES", "pricing:Get?roducts"]
    assert check(policy) == {}
    policy["Read"]["Action"] = ["ec2:Describe*", "pricing:GetProducts"]
    assert "replace it with ec2:DescribeInstances" in check(policy)["broad", "ec2:Describe*"]
    everything_else = {"Effect": "Allow", "NotAction": "pricing:*", "Resource": "*"}
    assert set(check({"": everything_else})) == {("missing", "pricing:GetProducts"), ("broad", None)}


def test_a_launch_is_judged_type_by_type(check, policy):
    policy["Use"]["Resource"].remove(*ec2("security-group"))
    [(key, message)] = check(policy).items()
    assert key == ("mismatch", "ec2:RunInstances")
    assert "on security-group/* as part of ec2:CreateFleet" in message


@pytest.mark.parametrize(
    ("sid", "kind", "action", "spec"),
    [
        ("TagNew", "spot-instances-request", "ec2:CreateTags", {"spot": True}),
        ("Use", "placement-group", "ec2:RunInstances", {"group": "g"}),
    ],
)
def test_an_optional_type_counts_only_under_its_gate(check, policy, sid, kind, action, spec):
    policy[sid]["Resource"].remove(*ec2(kind))
    assert check(policy) == {}
    [(key, message)] = check(policy, **spec).items()
    assert key == ("mismatch", action)
    assert kind in message
    assert f"remove Machine.spec.{next(iter(spec))}" in message


def test_an_open_gate_leaves_the_type_unverified(callpath, given, save, policy):
    policy["TagNew"]["Resource"].remove(*ec2("spot-instances-request"))
    result = callpath("check", given()[0], "--policy", save(policy), "--format", "json")
    assert result.status == 0
    assert any("whether spot is set" in each["message"] for each in result.json["findings"])


def test_existing_resources_have_the_tags_that_created_them(check, policy):
    policy["Template"]["Condition"] = {"StringEquals": {"ec2:ResourceTag/team": "a"}}
    found = check(policy)
    assert set(found) == {("mismatch", "ec2:RunInstances"), ("mismatch", "ec2:CreateFleet")}
    assert "put team: a in Machine.spec.tags" in found["mismatch", "ec2:RunInstances"]
    assert "has that tag as b" in check(policy, tags={"team": "b"})["mismatch", "ec2:RunInstances"]
    assert check(policy, tags={"team": "a"}) == {}
    assert {kind for kind, _ in check(policy, tags={"team": "${TEAM}"})} == {"unverified"}
    two = [{"role": "node", "tags": {"team": "a"}}, {"role": "node"}]
    assert "for Machine m2:" in check(policy, machines=two)["mismatch", "ec2:RunInstances"]


def test_another_cluster_name(check):
    assert ("mismatch", "ec2:TerminateInstances") in check(cluster="d")


def test_a_key_that_the_allow_list_lacks(check, policy):
    policy["TagOld"]["Condition"]["ForAllValues:StringEquals"]["aws:TagKeys"] = ["Name"]
    assert "add claim to the aws:TagKeys list" in check(policy)["mismatch", "ec2:CreateTags"]


def test_a_value_of_run_time_is_unverified(check, policy):
    policy["Create"]["Condition"]["StringLike"] = {"aws:RequestTag/pool": "default"}
    assert {kind for kind, _ in check(policy)} == {"unverified"}


@pytest.mark.parametrize(
    ("resource", "kinds"),
    [
        ("role/node", set()),
        ("role/no*", set()),
        ("role/other", {"mismatch"}),
        ("role/my-node", {"mismatch"}),
        ("role/other-*", {"mismatch"}),
        ("role/team/node", {"unverified"}),
    ],
)
def test_the_role_that_is_passed(check, policy, resource, kinds):
    policy["Pass"]["Resource"] = [f"arn:aws:iam::111122223333:{resource}"]
    assert {kind for kind, _ in check(policy)} == kinds


def test_the_role_of_a_users_own_profile_is_unverified(check):
    assert list(check(machines=[{}])) == [("unverified", "iam:PassRole")]


def test_china_needs_both_names_for_ec2(check, policy):
    policy = json.loads(json.dumps(policy).replace("arn:aws:", "arn:aws-cn:"))
    assert "ec2.amazonaws.com.cn" in check(policy)["mismatch", "iam:PassRole"]
    policy["Pass"]["Condition"]["StringEquals"]["iam:PassedToService"].append("ec2.amazonaws.com.cn")
    assert check(policy) == {}


def test_the_queue_and_the_parameter_that_are_named(check):
    assert set(check(None, "--flag", "queue=r")) == {
        ("mismatch", "sqs:GetQueueUrl"),
        ("mismatch", "sqs:ReceiveMessage"),
    }
    assert "parameter/my/image" in check(image="/my/image")["mismatch", "ssm:GetParameter"]


def test_an_action_without_resource_types_needs_a_star(check, policy):
    policy["Read"]["Resource"] = ec2("instance")
    assert "authorized against *" in check(policy)["mismatch", "ec2:DescribeInstances"]


def test_a_deny_and_a_boundary(check, save, policy):
    assert list(check({**policy, "No": deny("ec2:Terminate*")})) == [("blocked", "ec2:TerminateInstances")]
    boundary = save({"": allow("Most", "ec2:* iam:* ssm:*", ["*"])}, "boundary.json")
    assert "boundary at boundary.json" in check(policy, "--boundary", boundary)["blocked", "pricing:GetProducts"]
    policy["Read"]["Action"].remove("pricing:GetProducts")
    assert "boundary at boundary.json" in check(policy, "--boundary", boundary)["missing", "pricing:GetProducts"]


def test_the_region_that_the_code_fixes(check, save):
    scp = save({"": deny("ec2:* pricing:*", StringNotEquals={"aws:RequestedRegion": "eu-west-1"})}, "scp.json")
    [(key, message)] = check(None, "--boundary", scp, "--region", "eu-west-1").items()
    assert key == ("blocked", "pricing:GetProducts")
    assert "ap-south-1, us-east-1" in message
    assert "--region" in check(None, "--boundary", scp)["unverified", "ec2:DescribeInstances"]


def test_a_key_that_only_aws_knows(check, save):
    scp = save({"": deny("ec2:RunInstances", Bool={"ec2:Encrypted": "false"})}, "scp.json")
    [(key, message)] = check(None, "--boundary", scp).items()
    assert key == ("unverified", "ec2:RunInstances")
    assert "ec2:Encrypted" in message


def test_an_unknown_is_never_a_pass(check, policy):
    policy["Delete"]["Condition"]["StringEquals"] = {"aws:ResourceTag/owner/${NAME}": "owned"}
    assert "It must match c." in check(policy)["unverified", "ec2:TerminateInstances"]
    assert check(policy, "--var", "NAME=c") == {}
    assert list(check(policy, "--var", "NAME=d")) == [("mismatch", "ec2:TerminateInstances")]


def test_an_unknown_action_is_never_missing(callpath, given, save, policy):
    policy["Read"]["Action"] = ["ec2:DescribeInstances", "${MORE}"]
    result = callpath("check", *given(), "--policy", save(policy), "--format", "json")
    errors = [(each["kind"], each["action"]) for each in result.json["findings"] if each["severity"] == "error"]
    assert (result.status, errors) == (1, [("unverified", "pricing:GetProducts")])


def test_a_write_on_everything(check, policy):
    policy["Delete"] = allow("Delete", "ec2:TerminateInstances", ["*"])
    assert "aws:ResourceTag/owner/c" in check(policy)["broad", "ec2:TerminateInstances"]


@pytest.mark.parametrize(("padding", "kinds"), [(0, set()), (5000, {"unverified"}), (9000, {"too-large"})])
def test_size(check, policy, padding, kinds):
    policy["Read"]["Sid"] += "x" * padding
    assert {kind for kind, _ in check(policy)} == kinds


def test_inputs_that_were_not_seen_whole_never_give_a_mismatch(check):
    unseen = {name: (gate, effect, type(request)()) for name, (gate, effect, request) in CALLS.items()}
    assert {kind for kind, _ in check(manifest=launcher(unseen))} == {"unverified"}


def test_fail_on_and_every_format(callpath, given, save):
    for form in ("text", "markdown", "json", "sarif"):
        arguments = ("check", *given(), "--policy", save(), "--format", form)
        assert [callpath(*arguments, "--fail-on", level).status for level in ("error", "warning", "note")] == [0, 0, 1]


def test_accepted_findings(callpath, given, save, policy):
    del policy["Pass"]
    arguments = ("check", *given(), "--policy", save(policy), "--accept", "accept.yaml", "--format", "json")
    entry = "- {kind: missing, action: iam:passrole, reason: granted elsewhere}\n"
    Path("accept.yaml").write_text(entry)
    result = callpath(*arguments)
    assert (result.status, result.json["accepted"][0]["reason"]) == (0, "granted elsewhere")
    for bad in (
        "- {kind: blocked, action: iam:PassRole, reason: stale}",
        "- {kind: missing, action: iam:PassRole}",
        "- {kind: missing, reason: everything}",
        "- {kind: absent, action: a, reason: b}",
    ):
        Path("accept.yaml").write_text(entry + bad)
        result = callpath(*arguments)
        assert result.status == 2
        assert "accept.yaml:2" in result.err


def test_users_text_stays_text(callpath, given, save, policy):
    policy["Read"]["Action"].append("s3:`[x](y)\x1b[31m")
    arguments = ("check", *given(cluster="[a](b)"), "--policy", save(policy))
    assert "\x1b" not in callpath(*arguments).out
    assert "owner/[a](b)" not in callpath(*arguments, "--format", "markdown").out


def test_sarif_fits_its_schema(callpath, given, save, policy, node_module):
    schema = json.loads(Path(node_module("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json")).read_text())
    del policy["Pass"]
    Path("accept.yaml").write_text("- {kind: unused, contains: until, reason: soon}")
    name = save(policy, "my policy.json")
    log = callpath("check", *given(), "--policy", name, "--accept", "accept.yaml", "--format", "sarif").json
    jsonschema.validate(log, schema)
    first, *_, last = log["runs"][0]["results"]
    assert first["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "my%20policy.json"
    assert (first["ruleId"], last["suppressions"][0]["justification"]) == ("missing", "soon")


def test_odd_policies_never_crash(callpath, given, save):
    odd = ["", "*", "?", "${X}", "${aws:a}", "arn:", "arn:aws:ec2", "${", ":", "aws:TagKeys", "aws:ResourceTag/", "é["]
    operators = ["Null", "StringNotLike", "ForAllValues:Bool", "ForAnyValue:ArnLikeIfExists", "NumericLessThan", "${X}"]
    arguments, generator, judged = given(spot=True), random.Random(7), 0
    for _ in range(int(os.environ.get("CALLPATH_FUZZ_CASES", "60"))):
        policy = statements()
        for each in generator.sample(list(policy.values()), 3):
            strings = generator.sample(odd, generator.randrange(1, 3))
            part = generator.choice(["Condition", "Condition", "Resource", "NotResource", "Effect", "Action"])
            if part == "Condition":
                each[part] = {generator.choice(operators): {generator.choice(odd): strings[1:]}}
            elif part.endswith("Resource"):
                del each["Resource"]
                each[part] = [f"arn:aws:{string}" for string in strings]
            else:
                each[part] = "Deny" if part == "Effect" else [*each[part], f"ec2:{strings[0]}*"]
        result = callpath("check", *arguments, "--policy", save(policy), "--boundary", save(policy, "b.json"))
        assert "Traceback" not in result.err, policy
        judged += result.status < 2
    assert judged > 10
