"""The manifest of a made-up program that launches machines, and a policy that fits it."""

import copy

from analyzer.aws.implied import implied_actions
from analyzer.manifest.gate import ALWAYS, Atom, Gate, Subject
from analyzer.manifest.location import Location
from analyzer.manifest.model import (
    Action,
    Assumption,
    Denial,
    Generator,
    Implication,
    Kind,
    Manifest,
    Setting,
    Source,
    Use,
)
from analyzer.manifest.published import PublishedPolicy, PublishedStatement
from analyzer.manifest.request import Request, Tag, Tagging

CLUSTER, QUEUE, STATIC = (Subject(setting=name) for name in ("cluster", "queue", "static-prices"))
ROLE, TAGS, GROUP, SPOT, IMAGE = (
    Subject(kind="Machine", path=("spec", name)) for name in ("role", "tags", "group", "spot", "image")
)


def at(line):
    return Location("main.go", line, f"https://example.com/launcher/blob/abc/main.go#L{line}")


def when(subject, negated=False):
    name = subject.setting or subject.path[-1]
    return Gate(f"{name} is {'not ' * negated}set", ((Atom(subject, negated=negated),),))


def tagging(resource_type, field="TagSpecifications", always=True):
    tags = (Tag(("owner/", CLUSTER), ("owned",), True), Tag(("pool",), (None,), True))
    return Tagging(field, resource_type, always, tags, (TAGS,), True, at(1))


def sends(*taggings, regions=(), **fields):
    return Request(taggings, {name.replace("_", "."): tuple(values) for name, values in fields.items()}, True, regions)


INNER = "LaunchTemplateData.TagSpecifications"
LATE_TAGS = (Tag(("Name",), (None,), False), Tag(("claim",), (None,), False))
CALLS = {
    "ec2:DescribeInstances": (ALWAYS, "stops", sends()),
    "pricing:GetProducts": (when(STATIC, True), "crash", sends(regions=("ap-south-1", "us-east-1"))),
    "ssm:GetParameter": (ALWAYS, "not-ready", sends(Name=[("/aws/service/image/", None), (IMAGE,)])),
    "sqs:GetQueueUrl": (when(QUEUE), "crash", sends(QueueName=[(QUEUE,)])),
    "sqs:ReceiveMessage": (when(QUEUE), "retries", sends(QueueUrl=[(None,)])),
    "iam:AddRoleToInstanceProfile": (
        when(ROLE),
        "not-ready",
        sends(RoleName=[(ROLE,)], InstanceProfileName=[(CLUSTER, "_", None)]),
    ),
    "ec2:CreateLaunchTemplate": (
        ALWAYS,
        "retries",
        sends(
            tagging("launch-template"),
            tagging("network-interface", INNER),
            tagging("spot-instances-request", INNER, always=False),
            LaunchTemplateData_Placement_GroupId=[(None,)],
        ),
    ),
    "ec2:CreateFleet": (
        ALWAYS,
        "retries",
        sends(*map(tagging, ("instance", "volume", "fleet")), LaunchTemplateConfigs_Overrides_SubnetId=[(None,)]),
    ),
    "ec2:CreateTags": (ALWAYS, "retries", sends(Tagging("Tags", "", True, LATE_TAGS, (), True, at(1)))),
    "ec2:TerminateInstances": (ALWAYS, "retries", sends(InstanceIds=[(None,)])),
}


def ec2(*types):
    return [f"arn:aws:ec2:*:*:{name}/*" for name in types]


def allow(sid, actions, resources, **conditions):
    named = {operator.replace("_", ":"): keys for operator, keys in conditions.items()}
    return {"Sid": sid, "Effect": "Allow", "Action": actions.split(), "Resource": resources, "Condition": named}


CREATED = ec2("fleet", "instance", "volume", "network-interface", "launch-template", "spot-instances-request")
OWNED = {"aws:ResourceTag/owner/c": ["owned"]}
_STATEMENTS = [
    allow("Read", "ec2:DescribeInstances pricing:GetProducts", ["*"]),
    allow("Images", "ssm:GetParameter", ["arn:aws:ssm:*::parameter/aws/service/*"]),
    allow("Queue", "sqs:GetQueueUrl sqs:ReceiveMessage", ["arn:aws:sqs:*:*:q"]),
    allow("Profile", "iam:AddRoleToInstanceProfile", ["arn:aws:iam::*:instance-profile/c_*"]),
    allow(
        "Pass",
        "iam:PassRole",
        ["arn:aws:iam::*:role/node"],
        StringEquals={"iam:PassedToService": ["ec2.amazonaws.com"]},
    ),
    allow("Use", "ec2:RunInstances ec2:CreateFleet", ec2("image", "subnet", "security-group", "placement-group")),
    allow("Template", "ec2:RunInstances ec2:CreateFleet", ec2("launch-template"), StringEquals=OWNED),
    allow(
        "Create",
        "ec2:RunInstances ec2:CreateFleet ec2:CreateLaunchTemplate",
        CREATED,
        StringEquals={"aws:RequestTag/owner/c": ["owned"]},
        StringLike={"aws:RequestTag/pool": ["*"]},
    ),
    allow(
        "TagNew",
        "ec2:CreateTags",
        CREATED,
        StringEquals={"ec2:CreateAction": ["RunInstances", "CreateFleet", "CreateLaunchTemplate"]},
    ),
    allow(
        "TagOld",
        "ec2:CreateTags",
        ec2("instance"),
        StringEquals=OWNED,
        ForAllValues_StringEquals={"aws:TagKeys": ["Name", "claim"]},
    ),
    allow("Delete", "ec2:TerminateInstances", ec2("instance"), StringEquals=OWNED),
]


def statements():
    """By Sid; each caller gets its own copy."""
    return {statement["Sid"]: copy.deepcopy(statement) for statement in _STATEMENTS}


def published(by_sid):
    """As upstream would write it, with parameters."""

    def spelt(string):
        whole = {"arn:aws:sqs:*:*:q": "${Queue.Arn}", "arn:aws:iam::*:role/node": "${NodeRole.Arn}"}
        string = whole.get(string, string).replace("arn:aws:ec2:*", "arn:${partition}:ec2:${region}")
        return string.replace("owner/c", "owner/${ClusterName}").replace("/c_", "/${ClusterName}_")

    stored = [
        PublishedStatement(
            document="Policy",
            line=line,
            sid=each["Sid"],
            effect=each["Effect"],
            actions=tuple(each["Action"]),
            resources=tuple(map(spelt, each["Resource"])),
            conditions={
                operator: {spelt(key): tuple(values) for key, values in keys.items()}
                for operator, keys in each["Condition"].items()
            },
        )
        for line, each in enumerate(by_sid.values(), 1)
    ]
    return PublishedPolicy(at(1), (), (), tuple(stored))


def launcher(calls=CALLS, ref="v1", **changes):
    uses, implied = {}, {}
    for line, (name, (gate, effect, request)) in enumerate(calls.items(), 10):
        uses[name] = (Use("startup", at(line), name[4:], (), gate, Denial(effect, at(line)), None, request=request),)
        for other, reason in implied_actions(name, request):
            implied.setdefault(other, []).append(Implication(name, at(line), reason, gate))
    actions = {
        name: Action(
            None, calls[name][0] if name in calls else ALWAYS, tuple(implied.get(name, ())), uses.get(name, ())
        )
        for name in sorted({*uses, *implied})
    }
    parts = {
        "gaps": (),
        "settings": {
            "cluster": Setting("string", "", at(2), flag="cluster"),
            "queue": Setting("string", "", at(3), flag="queue"),
            "static-prices": Setting("bool", False, at(4), flag="static-prices"),
        },
        "kinds": {"Machine": Kind("example.com/v1")},
        "assumptions": (
            Assumption("spot", "Spot is chosen.", when(SPOT), at(5), resource_type="spot-instances-request"),
            Assumption("group", "A group is chosen.", when(GROUP), at(6), resource_type="placement-group"),
            Assumption("ids", "IDs are instances.", ALWAYS, at(7), resource_type="instance", action="ec2:CreateTags"),
        ),
        "published_policy": published(statements()),
    }
    source = Source("https://example.com/launcher", ref, "abc", main="example.com/launcher")
    return Manifest(1, Generator("0", "0"), source, actions, **(parts | changes))
