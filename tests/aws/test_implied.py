import pytest

from analyzer.aws.catalog import entry_of
from analyzer.aws.facts import load_facts
from analyzer.aws.implied import account_notes, implied_actions
from analyzer.manifest.request import Request

UNSEEN = Request()


def seen(*fields):
    return Request(fields=dict.fromkeys(fields, ((None,),)), complete=True)


@pytest.mark.parametrize(
    ("action", "request_", "implied"),
    [
        ("ec2:CreateFleet", UNSEEN, ["ec2:CreateTags", "ec2:RunInstances", "iam:PassRole"]),
        ("ec2:RunInstances", seen("LaunchTemplate.Version"), ["ec2:CreateTags", "iam:PassRole"]),
        ("ec2:RunInstances", seen("ImageId"), []),
        ("ec2:CreateLaunchTemplate", seen("TagSpecifications.Tags.Key"), ["ec2:CreateTags"]),
        ("ec2:CreateLaunchTemplate", seen("LaunchTemplateData.TagSpecifications.Tags.Key"), []),
        ("iam:CreateInstanceProfile", seen("Tags"), ["iam:TagInstanceProfile"]),
        ("iam:CreateInstanceProfile", UNSEEN, ["iam:TagInstanceProfile"]),
        ("iam:CreateInstanceProfile", seen("InstanceProfileName"), []),
        ("iam:AddRoleToInstanceProfile", seen("RoleName"), ["iam:PassRole"]),
        ("elasticloadbalancing:CreateTargetGroup", UNSEEN, ["elasticloadbalancing:AddTags"]),
        ("acm:RequestCertificate", seen("Tags"), ["acm:AddTagsToCertificate"]),
        ("sqs:CreateQueue", seen("Tags"), ["sqs:TagQueue"]),
        ("ecr:CreateRepository", seen("Tags"), ["ecr:TagResource"]),
        ("events:PutTargets", seen("Targets.RoleArn"), ["iam:PassRole"]),
        ("sts:AssumeRole", seen("RoleArn"), []),
        ("sts:AssumeRole", UNSEEN, []),
        ("sts:AssumeRole", seen("Tags"), ["sts:TagSession"]),
        ("ec2:CreateTags", UNSEEN, []),
        ("ec2:DescribeInstances", UNSEEN, []),
    ],
)
def test_implied_actions(action, request_, implied):
    assert [action for action, _ in implied_actions(action, request_)] == implied


def test_account_notes():
    assert any("iam:CreateServiceLinkedRole" in note for note in account_notes(["ec2:CreateFleet"]))
    assert account_notes(["ec2:DescribeImages"]) == []


def test_the_facts_name_only_what_iam_lists():
    facts = load_facts("implied", dict)
    named = [action for rule in facts["rules"] for action in (*rule["of"], rule["needs"])]
    named += [action for note in facts["on_behalf"] for action in (*note["of"], *note["may_need"])]
    named += [f"{prefix}:{name}" for prefix, name in facts["tag_on_create"]["actions"].items() if name]
    assert [action for action in named if "*" not in action and not entry_of(action)] == []
