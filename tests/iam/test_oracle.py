"""The evaluator against @cloud-copilot/iam-simulate, on generated policies and requests.

No pattern has a wildcard inside an ARN's resource type, as in `*/*`: EC2's guide uses that form, and the simulator
never matches it.
"""

import json
import os
import random
import subprocess

from analyzer.iam.access import Access, Tag, Tags
from analyzer.iam.evaluate import Layer, permitted
from analyzer.iam.policy import Condition, Statement, Values, text
from analyzer.manifest.location import Location

CASES = int(os.environ.get("CALLPATH_ORACLE_CASES", "1500"))
ACCOUNT = "111122223333"
HERE = Location("generated", 1, None)
SIMULATE = """
const { runUnsafeSimulation } = require(process.argv[1]);
const cases = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(cases.map((each) => runUnsafeSimulation(each, {}))));
"""
ACTIONS = ["ec2:RunInstances", "ec2:CreateTags", "ec2:TerminateInstances"]
ACTION_PATTERNS = [*ACTIONS, "*", "ec2:*", "ec2:*", "EC2:run*", "ec2:*Instances", "ec2:Create?ags", "s3:*"]
RESOURCES = [
    f"arn:aws:ec2:{region}:{ACCOUNT}:{name}"
    for region in ("us-east-1", "eu-west-1")
    for name in ("instance/i-1", "volume/vol-1")
]
RESOURCE_PATTERNS = [
    *RESOURCES[:2],
    *["*"] * 4,
    "arn:aws:ec2:*:*:instance/*",
    "arn:*:ec2:us-*:*:*",
    "arn:aws:ec2:*:*:Instance/*",
    "arn:aws:ec2:*::volume/*",
    "arn:aws:ec2:*:*:volume/???-1",
]
STRINGS = ["Equals", "NotEquals", "Like", "NotLike", "EqualsIgnoreCase", "NotEqualsIgnoreCase"]
WORDS = ["team", "Team", "env", "t*", "e?v", "*", "us-east-1", "eu-*"]
SINGLE_KEYS = ["aws:RequestTag/team", "aws:requesttag/env", "aws:ResourceTag/team", "aws:RequestedRegion"]


def condition(pick):
    suffix = pick.choice(["", "", "IfExists"])
    words = pick.sample(WORDS, pick.randint(1, 3))
    return pick.choice(
        [
            (f"String{pick.choice(STRINGS)}{suffix}", pick.choice(SINGLE_KEYS), words),
            (f"String{pick.choice(STRINGS)}{suffix}", pick.choice(SINGLE_KEYS), words),
            (f"{pick.choice(['ForAllValues', 'ForAnyValue'])}:String{pick.choice(STRINGS)}", "aws:TagKeys", words),
            ("Null", pick.choice([*SINGLE_KEYS, "aws:TagKeys"]), [pick.choice(["true", "false"])]),
            (f"Bool{suffix}", "aws:SecureTransport", [pick.choice(["true", "false"])]),
            (f"Arn{pick.choice(STRINGS[:4])}{suffix}", "aws:SourceArn", pick.sample(RESOURCE_PATTERNS[6:], 2)),
        ]
    )


def document(pick):
    statements = []
    for index in range(pick.randint(1, 4)):
        conditions = {}
        for operator, key, values in (condition(pick) for _ in range(pick.choice([0, 1, 1, 2]))):
            conditions.setdefault(operator, {})[key] = values
        statements.append(
            {
                "Effect": "Deny" if index and pick.random() < 0.3 else "Allow",
                "NotAction" if pick.random() < 0.15 else "Action": pick.sample(ACTION_PATTERNS, 2),
                "NotResource" if pick.random() < 0.15 else "Resource": pick.sample(RESOURCE_PATTERNS, 2),
                **({"Condition": conditions} if conditions else {}),
            }
        )
    return {"Version": "2012-10-17", "Statement": statements}


def layer(policy):
    def values(strings):
        return Values(tuple(map(text, strings)))

    return Layer(
        Statement(
            at=HERE,
            effect=each["Effect"],
            actions=values(each.get("Action") or each["NotAction"]),
            not_action="NotAction" in each,
            resources=values(each.get("Resource") or each["NotResource"]),
            not_resource="NotResource" in each,
            conditions=tuple(
                Condition((operator,), (key,), values(strings), HERE)
                for operator, keys in each.get("Condition", {}).items()
                for key, strings in keys.items()
            ),
        )
        for each in policy["Statement"]
    )


def case(pick):
    sent, held = (
        {key: pick.choice(WORDS[:3]) for key in pick.sample(["team", "env"], pick.randint(0, 2))} for _ in "12"
    )
    action, resource = pick.choice(ACTIONS), pick.choice(RESOURCES)
    keys = {
        "aws:RequestedRegion": resource.split(":")[3],
        "aws:SecureTransport": pick.choice(["true", "false", None]),
        "aws:SourceArn": pick.choice([*RESOURCES, None]),
    }
    identity, boundary, scp = document(pick), *(document(pick) if pick.random() < 0.3 else None for _ in "12")
    access = Access(
        action,
        (resource,),
        "",
        *(Tags(tuple(Tag((key,), (value,)) for key, value in tags.items())) for tags in (sent, held)),
        tuple((key.lower(), value and (value,)) for key, value in keys.items()),
    )
    context = {
        **{key: value for key, value in keys.items() if value},
        **{f"aws:RequestTag/{key}": value for key, value in sent.items()},
        **{f"aws:ResourceTag/{key}": value for key, value in held.items()},
        **({"aws:TagKeys": list(sent)} if sent else {}),
    }
    simulation = {
        "request": {
            "principal": f"arn:aws:iam::{ACCOUNT}:role/controller",
            "action": action,
            "resource": {"resource": resource, "accountId": ACCOUNT},
            "contextVariables": context,
        },
        "identityPolicies": [{"name": "identity", "policy": identity}],
        "serviceControlPolicies": [{"orgIdentifier": "r-1", "policies": [{"name": "scp", "policy": scp}]}]
        if scp
        else [],
        "resourceControlPolicies": [],
        **({"permissionBoundaryPolicies": [{"name": "boundary", "policy": boundary}]} if boundary else {}),
    }
    return permitted([layer(each) for each in (identity, boundary, scp) if each], access).value, simulation


def test_the_evaluators_agree(program, node_module):
    command = [program("node"), "-e", SIMULATE, node_module("@cloud-copilot/iam-simulate")]
    ours, simulations = zip(*(case(random.Random(seed)) for seed in range(CASES)), strict=True)
    theirs = json.loads(
        subprocess.run(command, input=json.dumps(simulations), stdout=subprocess.PIPE, text=True, check=True).stdout
    )
    differing = [
        each for each, one, other in zip(simulations, ours, theirs, strict=True) if one is not (other == "Allowed")
    ]
    assert not differing, f"{len(differing)} differ, such as {min(map(json.dumps, differing), key=len)}"
    assert 0.2 < sum(ours) / CASES < 0.8
