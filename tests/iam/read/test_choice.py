import json

import pytest

from analyzer.errors import CallpathError

NEEDED = ["ec2:A", "ec2:B", "ec2:C", "sqs:D"]
HINTS = {"program": "scaler", "needed": NEEDED}


def policy(name, *actions, more=""):
    document = json.dumps({"Statement": [{"Effect": "Allow", "Action": actions, "Resource": "*"}]})
    return (
        f'resource "aws_iam_policy" "{name}" {{\n  name = "{name}"\n  policy = jsonencode({document})\n  {more}\n}}\n'
    )


def role(name, *arns):
    attachments = (
        f'resource "aws_iam_role_policy_attachment" "{name}{n}" {{\n'
        f"role = aws_iam_role.{name}.id\n policy_arn = {arn}\n}}\n"
        for n, arn in enumerate(arns)
    )
    return f'resource "aws_iam_role" "{name}" {{}}\n' + "".join(attachments)


def test_unrelated_policies_are_listed_and_not_merged(read):
    files = {"main.tf": policy("dns", "route53:X") + policy("disks", "ec2:A")}
    for hints in ({}, HINTS):
        with pytest.raises(CallpathError, match="2 unrelated") as raised:
            read(files, **hints)
        assert raised.value.hint == "choose with --select: aws_iam_policy.dns or aws_iam_policy.disks"
    assert read(files, select=["dns"]).granted == ["route53:X"]
    assert read(files, select=["aws_iam_policy.disks", "DNS"]).granted == ["ec2:A", "route53:X"]
    with pytest.raises(CallpathError, match='no identity policy is named "other"'):
        read(files, select=["other"])


@pytest.mark.parametrize(
    ("source", "granted"),
    [
        (policy("dns", "route53:X") + policy("main", "ec2:A", "ec2:B"), ["ec2:A", "ec2:B"]),
        (policy("dns", "route53:X") + policy("scaler", "ec2:A"), ["ec2:A"]),
        (policy("scaler_node", "ecr:X") + policy("main", *NEEDED), NEEDED),
        (policy("pipeline", "ec2:*", "sqs:*") + policy("scaler", "ec2:A"), ["ec2:A"]),
        (
            policy("scaler_1", "ec2:A") + policy("scaler_2", "sqs:D") + policy("scaler_node", "ecr:X"),
            ["ec2:A", "sqs:D"],
        ),
        (policy("scaler_1", *NEEDED) + policy("scaler_2", "newer:X"), [*NEEDED[:3], "newer:X", "sqs:D"]),
        (policy("p1", "ec2:A", "ec2:B") + policy("p2", "route53:X"), ["ec2:A", "ec2:B"]),
    ],
)
def test_the_evident_policy(read, source, granted):
    assert read({"main.tf": source}, **HINTS).granted == granted


@pytest.mark.parametrize(
    "source",
    [
        policy("scaler_v1", *NEEDED) + policy("scaler_v2", *NEEDED[:3]),
        policy("pipeline", "ec2:*", "sqs:*") + policy("dns", "route53:X"),
    ],
)
def test_nothing_is_evident(read, source):
    with pytest.raises(CallpathError, match="2 unrelated"):
        read({"main.tf": source}, **HINTS)


def test_a_roles_policies_belong_together(read):
    source = policy("a", "ec2:A") + policy("b", "s3:X") + policy("c", "ecr:X")
    files = {
        "main.tf": source
        + role("scaler", "aws_iam_policy.a.arn", "aws_iam_policy.b.arn")
        + role("node", "aws_iam_policy.c.arn")
    }
    assert read(files, **HINTS).granted == read(files, select=["scaler"]).granted == ["ec2:A", "s3:X"]
    assert "aws_iam_role.scaler holds more" in read(files, select=["a"]).chosen


def test_an_attached_policy_that_is_elsewhere_may_grant_anything(read):
    policies = read(
        {"main.tf": policy("a", "ec2:A") + role("r", "aws_iam_policy.a.arn", '"arn:aws:iam::aws:policy/X"')}
    )
    assert (policies.statements[1].effect, bool(policies.statements[1].actions.more)) == ("Allow", True)
    assert "policy/X: it is attached too" in policies.unevaluated[0].reason


def test_a_named_file_narrows_its_module(read):
    files = {"a.tf": policy("a", "ec2:A"), "b.tf": policy("b", "ec2:B")}
    assert read(files).granted == ["ec2:A"]
    with pytest.raises(CallpathError, match="2 unrelated"):
        read(files, path=".")


def test_a_boundary_is_not_a_grant(read):
    holder = 'resource "aws_iam_role" "r" { permissions_boundary = aws_iam_policy.cap.arn }'
    assert read({"main.tf": policy("cap", "*") + policy("a", "ec2:A") + holder}).granted == ["ec2:A"]


def test_a_policy_that_is_switched_off_is_not_replaced_by_another(read):
    switch = (
        'variable "on" { default = false }\nvariable "create" { default = true }\n'
        "locals { on = var.create && var.on }\n"
    )
    files = {
        "main.tf": switch + policy("dns", "route53:X") + policy("scaler", *NEEDED, more="count = local.on ? 1 : 0")
    }
    with pytest.raises(CallpathError, match=r"main.tf:12: aws_iam_policy.scaler .* count is 0") as raised:
        read(files, **HINTS)
    assert raised.value.hint == "set --var on=true"
    assert read(files, variables={"on": "true"}, **HINTS).granted == NEEDED


def test_a_policy_in_an_unseen_module_is_not_replaced_by_another(read):
    with pytest.raises(CallpathError, match="does not seem to be in") as raised:
        read({"main.tf": policy("dns", "route53:X") + 'module "scaler" { source = "a/b/aws" }'}, **HINTS)
    assert "terraform init" in raised.value.hint


def test_a_directory_is_searched(read):
    files = {
        "live/main.tf": 'module "m" {\n source = "../modules/m"\n action = "ec2:B"\n}',
        "modules/m/main.tf": 'variable "action" {}\n' + policy("p", "ec2:A", "${var.action}"),
        "docs/other.json": '{"Statement": {"Effect": "Allow", "Action": "s3:X", "Resource": "*"}}',
    }
    assert read(files, path=".", **HINTS).granted == ["ec2:A", "ec2:B"]
    assert read(files, path=".", select=["other.json"]).granted == ["s3:X"]


def test_a_variable_that_nothing_uses_is_named(read):
    assert "No policy file uses --var typo." in read({"main.tf": policy("a", "ec2:A")}, variables={"typo": "1"}).chosen
