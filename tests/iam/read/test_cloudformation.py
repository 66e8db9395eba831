import json

import msgspec
import pytest

from analyzer.errors import CallpathError
from analyzer.iam.policy import Unknown, show
from analyzer.iam.read.published import published_documents, read_published
from analyzer.manifest.location import Location
from analyzer.manifest.published import PublishedPolicy
from analyzer.targets.profile import Profile

TEMPLATE = """\
Parameters:
  Cluster: {Type: String}
  Spot: {Type: String, Default: "no"}
Conditions:
  HasSpot: !Equals [!Ref Spot, "yes"]
  IsProd: !And [!Not [!Condition HasSpot], !Equals [!Ref Cluster, prod]]
Resources:
  Queue:
    Type: AWS::SQS::Queue
    Properties: {QueueName: !Sub "q-${Cluster}"}
  QueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      PolicyDocument: {Statement: [{Effect: Deny, Action: "sqs:*", Principal: "*", Resource: "*"}]}
  Events:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      ManagedPolicyName: !Sub "ScalerControllerEvents-${Cluster}"
      PolicyDocument: !Sub |
        {"Statement": [
          {"Effect": "Allow", "Action": "sqs:Receive*", "Resource": "${Queue.Arn}",
           "Condition": {"StringEquals": {"tag/${Cluster}": "${!aws:username}"}}}
        ]}
  Launch:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      ManagedPolicyName: ScalerControllerLaunch
      PolicyDocument:
        Statement:
          - Effect: Allow
            Action: [ec2:Run, !If [HasSpot, ec2:Spot, !Ref AWS::NoValue]]
            Resource: !Join [":", [arn, !Ref AWS::Partition, {"Fn::Select": [1, !Split [",", "a,b"]]}]]
"""
PROD = """\
          - !If [IsProd, {Effect: Allow, Action: ec2:Prod, Resource: "*"}, !Ref AWS::NoValue]
"""


def test_a_split_policy_with_json_inside_sub(read):
    policies = read({"t.yaml": TEMPLATE})
    events, launch = policies.statements
    assert [(each.name, each.kind) for each in policies.documents] == [("Events", "managed"), ("Launch", "managed")]
    assert (events.at.line, launch.at.line, policies.granted) == (21, 30, ["ec2:Run", "sqs:Receive*"])
    assert show(events.resources.items[0]) == "arn:${partition}:sqs:${region}:${account}:q-${Cluster}"
    assert (events.conditions[0].key, events.conditions[0].values.items) == (
        ("tag/", Unknown("Cluster")),
        (("${aws:username}",),),
    )
    assert launch.resources.items == (("arn:", Unknown("partition"), ":b"),)


def test_conditions_follow_parameters(read):
    files = {"t.yaml": TEMPLATE + PROD}
    assert read(files).statements[-1].only_if == Unknown("condition IsProd")
    assert read(files, variables={"Cluster": "prod"}).statements[-1].only_if is None
    assert read(files, variables={"Spot": "yes"}).granted == ["ec2:Run", "ec2:Spot", "sqs:Receive*"]


def test_a_false_condition_names_its_parameter(read):
    with pytest.raises(CallpathError, match="since HasSpot is false") as raised:
        read({"t.yaml": TEMPLATE.replace("  Launch:\n", "  Launch:\n    Condition: HasSpot\n")}, select=["Launch"])
    assert raised.value.hint == "set --var Spot=..."


def test_a_role_in_json_holds_inline_attached_and_separate_policies(read):
    def policy(action):
        return {
            "PolicyName": action[2:],
            "PolicyDocument": {"Statement": [{"Effect": "Allow", "Action": action, "Resource": "*"}]},
        }

    resources = {
        "Role": {
            "Type": "AWS::IAM::Role",
            "Properties": {"Policies": [policy("a:own")], "ManagedPolicyArns": [{"Ref": "Managed"}]},
        },
        "Managed": {"Type": "AWS::IAM::ManagedPolicy", "Properties": policy("a:managed")},
        "Inline": {"Type": "AWS::IAM::Policy", "Properties": {**policy("a:inline"), "Roles": [{"Ref": "Role"}]}},
    }
    for template in ({"Resources": resources}, {"TemplateBody": json.dumps({"Resources": resources})}):
        documents = read({"t.json": json.dumps(template)}).documents
        assert [(each.name, each.kind) for each in documents] == [
            ("Role/own", "inline-role"),
            ("Managed", "managed"),
            ("Inline", "inline-role"),
        ]


@pytest.mark.parametrize(
    "resource", ["!ImportValue x", '"{{resolve:ssm:x}}"', "!Cidr [a]", "!FindInMap [a, b, c]", "!Ref Other"]
)
def test_what_is_only_known_at_deployment_is_unknown(read, resource):
    source = TEMPLATE + f"          - Effect: Allow\n            Action: a:b\n            Resource: {resource}\n"
    resources = read({"t.yaml": source}).statements[-1].resources
    assert isinstance(resources.more or resources.items[0][0], Unknown)


class Tree:
    def __init__(self, **files):
        self.contents = {f"docs/{name}": text for name, text in files.items()}

    def files(self, directory):
        return self.contents

    def read(self, path):
        return self.contents[path].encode()

    def location(self, path, line):
        return Location(path, line, f"https://example.com/{path}#L{line}")


PROFILE = Profile(name="scaler", published_policy=("docs/absent", "docs/policy"))


def test_a_published_policy_survives_the_manifest():
    published = read_published(Tree(policy=TEMPLATE), PROFILE, ["sqs:ReceiveMessage", "ec2:New"])
    assert (published.only_in_policy, published.only_in_code) == (("ec2:Run",), ("ec2:New",))
    events, launch = published_documents(msgspec.json.decode(msgspec.json.encode(published), type=PublishedPolicy))
    (statement,) = events.statements
    assert (launch.name, statement.at.url) == ("Launch", "https://example.com/docs/policy#L21")
    assert statement.resources.items == ((Unknown("Queue.Arn"),),)
    assert (statement.conditions[0].key, statement.conditions[0].values.items) == (
        ("tag/", Unknown("Cluster")),
        (("${aws:username}",),),
    )


@pytest.mark.parametrize("tree", [Tree(), Tree(policy="a: [b"), Tree(policy="a: b"), Tree(policy=TEMPLATE + PROD)])
def test_an_unreadable_published_policy_is_none(tree):
    assert read_published(tree, PROFILE, []) is None
