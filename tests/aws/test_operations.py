import re

import botocore.session
import pytest
from botocore.exceptions import DataNotFoundError

from analyzer.aws.catalog import entry_of, prefixes
from analyzer.aws.facts import load_facts
from analyzer.aws.operations import access_level, actions_of, denial_code, prefix_of, waiter_operation


@pytest.mark.parametrize(
    ("package", "operation", "actions"),
    [
        ("ec2", "DescribeInstances", ("ec2:DescribeInstances",)),
        ("arczonalshift", "GetManagedResource", ("arc-zonal-shift:GetManagedResource",)),
        ("elbv2", "AddTags", ("elasticloadbalancing:AddTags",)),
        ("elasticloadbalancingv2", "AddTags", ("elasticloadbalancing:AddTags",)),
        ("resourcegroupstaggingapi", "GetResources", ("tag:GetResources",)),
        ("wafregional", "AssociateWebACL", ("waf-regional:AssociateWebACL",)),
        ("opensearch", "DescribeDomain", ("es:DescribeDomain",)),
        ("s3", "CopyObject", ("s3:GetObject", "s3:PutObject")),
        ("s3", "GetBucketCors", ("s3:GetBucketCORS",)),
        ("s3control", "GetPublicAccessBlock", ("s3:GetAccountPublicAccessBlock",)),
        ("sqs", "DeleteMessageBatch", ("sqs:DeleteMessage",)),
        ("apigateway", "UpdateStage", ("apigateway:PATCH",)),
        ("sts", "GetCallerIdentity", ()),
        ("sts", "AssumeRoleWithWebIdentity", ()),
        ("ec2", "Options", None),
        ("imds", "GetRegion", None),
        ("../services", "Get", None),
    ],
)
def test_actions_of(package, operation, actions):
    assert actions_of(package, operation) == actions


def test_waiters_denial_codes_and_levels():
    assert waiter_operation("ec2", "InstanceRunning") == "DescribeInstances"
    assert waiter_operation("elbv2", "TargetInService") == "DescribeTargetHealth"
    assert waiter_operation("ec2", "Forever") is None
    assert [denial_code(package) for package in ("ec2", "iam", "eks")] == [
        "UnauthorizedOperation",
        "AccessDenied",
        "AccessDeniedException",
    ]
    assert [access_level(action) for action in ("EC2:createtags", "ec2:RunInstances", "ec2:Nothing")] == [
        "Tagging",
        "Write",
        None,
    ]


def test_the_tables_name_only_what_iam_lists():
    stated = {action for table in load_facts("operations", dict).values() for action in table} - {"none"}
    assert [action for action in stated if not entry_of(action)] == []
    assert set(load_facts("services", dict)["prefixes"]) <= prefixes()


def test_every_operation_and_waiter_of_botocore():
    """Each maps to real actions, needs none, or is unknown. `pytest -s` shows the shares."""
    session = botocore.session.get_session()
    operations, waiters = [], []
    for service in session.get_available_services():
        loader = botocore.loaders.Loader()  # A fresh one, since each keeps every model that it has read.
        model = loader.load_service_model(service, "service-2")
        package = re.sub("[^a-z0-9]", "", model["metadata"]["serviceId"].lower())
        operations += [actions_of(package, operation) for operation in model["operations"]]
        try:
            polled = loader.load_service_model(service, "waiters-2")["waiters"]
        except DataNotFoundError:
            continue
        for name, waiter in polled.items():
            assert waiter_operation(package, name) in (waiter["operation"], None), (package, name)
            waiters.append(prefix_of(package) and waiter_operation(package, name))
    assert all(entry_of(action) for actions in operations for action in actions or ())
    known = sum(actions is not None for actions in operations)
    print(f"operations: {known} of {len(operations)}; waiters: {sum(map(bool, waiters))} of {len(waiters)}")
    assert known / len(operations) > 0.88
    assert sum(map(bool, waiters)) / len(waiters) > 0.9
