"""`check` and `policy` on real releases, public policies and publicly reported outages."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from tests.deployment.test_scenarios import FACTS, KARPENTER
from tests.iam.test_least import FILES

TEMPLATE = "website/content/en/preview/getting-started/getting-started-with-karpenter/cloudformation.yaml"
PROVIDER, EKS = "aws/karpenter-provider-aws", "terraform-aws-modules/terraform-aws-eks"


@pytest.fixture
def public(upstream, tmp_path, monkeypatch):
    """`public(repository, ref, path)` copies a file with its neighbours, and gives its path."""
    monkeypatch.chdir(tmp_path)

    def git(directory, *arguments):
        return subprocess.run(["git", "-C", directory, *arguments], capture_output=True, check=True).stdout

    def copy(repository, ref, path):
        place, top = upstream(f"https://github.com/{repository}"), Path(repository, ref)
        top.mkdir(parents=True, exist_ok=True)
        if not Path(place).is_dir():
            git(top, "init", "--bare")
            git(top, "fetch", "--depth=1", "--filter=blob:none", place, f"{ref}:refs/tags/wanted")
            place, ref = top, "wanted"
        (top / path).parent.mkdir(parents=True, exist_ok=True)
        listed = f"{Path(path).parent}/" if path.endswith(".tf") else path
        for name in git(place, "ls-tree", "--name-only", ref, listed).decode().splitlines():
            if name == path or name.endswith(".tf"):
                (top / name).write_bytes(git(place, "show", f"{ref}:{name}"))
        return str(top / path)

    return copy


@pytest.fixture
def check(callpath, public, upstream):
    for url in KARPENTER:
        upstream(url)

    def run(version, policy, *options):
        result = callpath("check", version, "--policy", policy, *options, "--format", "json")
        assert result.status < 2, result.err
        found = {}
        for each in result.json["findings"]:
            of_kind = found.setdefault(each["kind"], {})
            of_kind[each["action"]] = of_kind.get(each["action"], "") + each["message"]
        return {"errors": {each["action"] for each in result.json["findings"] if each["severity"] == "error"}, **found}

    return run


def saved(name, *documents):
    Path(name).write_text("\n---\n".join(map(json.dumps, documents)))
    return name


def scenario(name, tag="v1.14.1", **spec):
    facts = FACTS[tag]["scenarios"][name]
    resources = [
        {**each, "spec": {**each["spec"], **spec}} if each["kind"] == "EC2NodeClass" else each
        for each in facts["resources"]
    ]
    return ["-c", saved("values.yaml", facts["values"]), "-c", saved("resources.yaml", *resources)]


def scp(action, condition):
    statement = {"Effect": "Deny", "Action": action, "Resource": "*", "Condition": condition}
    return ["--boundary", saved("scp.json", {"Version": "2012-10-17", "Statement": [statement]})]


def test_an_upgrade_under_a_boundary(check, public):
    policy = public("streamnative/terraform-aws-cloud", "v4.8.0", "modules/iam/karpenter.tf")
    path = "modules/aws/vendor-access/files/permission_boundary_iam_policy.json.tpl"
    boundary = public("streamnative/terraform-managed-cloud", "v3.25.0", path)
    options = ["--var", "enable_karpenter=true", "--boundary", boundary, *scenario("upgrade-pr")]
    found = check("v1.14.1", policy, *options)
    assert found["errors"] == set(found["missing"]) == {"ec2:DescribeInstanceStatus"}
    assert set(found["latent"]) == {
        "arc-zonal-shift:GetManagedResource",
        "ec2:DescribeCapacityReservations",
        "ec2:DescribePlacementGroups",
    }
    assert "no configuration" in found["unused"]["ec2:DescribeAvailabilityZones"]
    found = check("v1.14.1", policy, *options, "--set", "settings.enableZonalShift=true")
    assert "boundary" in found["missing"]["arc-zonal-shift:GetManagedResource"]


def test_selectors_bring_in_their_resource_types(check, public):
    policy = public("streamnative/terraform-aws-cloud", "v4.8.0", "modules/iam/karpenter.tf")
    found = check("v1.14.1", policy, "--var", "enable_karpenter=true", *scenario("placement-group"))
    assert "placement-group/*" in found["mismatch"]["ec2:RunInstances"]
    old = public(PROVIDER, "v1.2.0", TEMPLATE)
    assert "mismatch" not in check("v1.14.1", old, *scenario("capacity-reservations-gate-off"))
    found = check("v1.14.1", old, *scenario("capacity-reservations"))
    assert "capacity-reservation/*" in found["mismatch"]["ec2:RunInstances"]


@pytest.mark.parametrize(
    ("module", "value", "fits"),
    [
        ("v19.13.1", None, False),
        ("v19.13.1", "shared", False),
        ("v19.13.1", "c", True),
        ("v19.14.0", "shared", False),
        ("v19.15.2", "shared", True),
    ],
)
def test_the_discovery_tag(check, public, module, value, fits):
    spec = {
        "subnetSelector": {"karpenter.sh/discovery": "c"},
        "tags": {"karpenter.sh/discovery": value} if value else {},
    }
    template = {"apiVersion": "karpenter.k8s.aws/v1alpha1", "kind": "AWSNodeTemplate", "metadata": {"name": "a"}}
    options = ["-c", saved("template.yaml", {**template, "spec": spec}), "--set", "settings.aws.clusterName=c"]
    options += ["--var", "cluster_name=c", "--var", 'irsa_tag_values=["shared"]']
    found = check("v0.27.3", public(EKS, module, "modules/karpenter/main.tf"), *options)
    if fits:
        assert found["errors"] == set()
    else:
        assert found["errors"] == {"ec2:RunInstances", "ec2:TerminateInstances", "ec2:DeleteLaunchTemplate"}
        assert re.search("launch-template.*karpenter.sh/discovery.*spec.tags", found["mismatch"]["ec2:RunInstances"])


def test_a_composition_as_policy_and_configuration(check, public):
    composition = public("upbound/configuration-aws-eks-karpenter", "v0.5.0", "apis/composition.yaml")
    found = check("v0.33.1", composition, "-c", composition)
    assert found["errors"] == {"ec2:CreateTags"}
    assert "spot-instances-request" in found["mismatch"]["ec2:CreateTags"]
    assert "interruptionQueueName" in found["ignored-setting"][None]
    never = {action for action, message in found["unused"].items() if "no configuration" in message}
    assert never == {"ec2:DescribeAvailabilityZones", "sqs:GetQueueAttributes"}


def test_instance_status_after_an_upgrade(check, public):
    found = check("v1.12.1", public(PROVIDER, "v1.9.0", TEMPLATE), *scenario("upgrade-pr"))
    assert found["errors"] == {"ec2:DescribeInstanceStatus"}
    assert "stops until the next restart" in found["missing"]["ec2:DescribeInstanceStatus"]
    assert set(found["latent"]) == {"arc-zonal-shift:GetManagedResource", "ec2:DescribePlacementGroups"}


def test_zonal_shift(check, public):
    nothing = saved("p.json", {"Statement": [{"Effect": "Allow", "Action": "ec2:*", "Resource": "*"}]})
    missing = check("v1.12.0", nothing, *scenario("minimal-zonal-shift"))["missing"]
    assert all("fatal" in missing[each] for each in ("eks:DescribeCluster", "arc-zonal-shift:GetManagedResource"))
    found = check("v1.12.0", public(PROVIDER, "v1.12.0", TEMPLATE), *scenario("minimal-zonal-shift"))
    assert set(found["mismatch"]) == {"arc-zonal-shift:GetManagedResource"}


def test_tag_keys_of_the_policy_before_v1(check, public):
    policy = public(EKS, "v20.24.0", "modules/karpenter/main.tf")
    options = ["--var", "cluster_name=c", "--set", "settings.clusterName=c"]
    assert "add eks:eks-cluster-name to" in check("v1.0.1", policy, *options)["mismatch"]["ec2:CreateTags"]
    assert check("v1.0.1", policy, *options, "--var", "enable_v1_permissions=true")["errors"] == set()


def test_tags_on_spot_requests(check, public):
    policy, options = public(PROVIDER, "v0.32.0", TEMPLATE), scenario("defaults-with-role", "v0.33.1")
    assert "spot-instances-request" in check("v0.33.0", policy, *options)["mismatch"]["ec2:CreateTags"]
    assert "spot-instances-request" not in str(check("v0.32.0", policy, *options))


def test_the_role_that_is_passed(check, public):
    options = ["--var", "ClusterName=c", *scenario("defaults-with-role", "v0.33.1", role="other")]
    found = check("v0.36.0", public(PROVIDER, "v0.36.0", TEMPLATE), *options)
    assert found["errors"] == {"iam:PassRole"}
    assert "role/other" in found["mismatch"]["iam:PassRole"]


def test_passing_the_role_in_china(check, public):
    options = ["--var", "ClusterName=c", "--region", "cn-north-1", *scenario("upgrade-pr")]
    assert (
        "amazonaws.com.cn"
        in check("v1.0.0", public(PROVIDER, "v1.0.0", TEMPLATE), *options)["mismatch"]["iam:PassRole"]
    )
    assert check("v1.14.1", public(PROVIDER, "v1.14.1", TEMPLATE), *options)["errors"] == set()


def test_the_finalizer_looks_up_a_generated_profile(callpath, check):
    options = scenario("instance-profile")
    policy = callpath("policy", "v1.13.1", *options).out.replace("instance-profile/*", "instance-profile/my-profile")
    Path("p.json").write_text(policy)
    assert "instance-profile/c_" in check("v1.13.1", "p.json", *options)["mismatch"]["iam:GetInstanceProfile"]


def test_an_scp_on_encryption(check, public):
    options = [*scenario("upgrade-pr"), *scp("ec2:RunInstances", {"Bool": {"ec2:Encrypted": "false"}})]
    found = check("v1.3.1", public(PROVIDER, "v1.3.1", TEMPLATE), "--var", "ClusterName=c", *options)
    assert found["errors"] == set()
    assert re.search("ec2:Encrypted.*not-ready", found["unverified"]["ec2:RunInstances"])


def test_an_scp_on_regions(check, public):
    policy = public(PROVIDER, "v0.27.3", TEMPLATE)
    options = [
        "--region",
        "eu-west-1",
        *scp(["ec2:*", "pricing:*"], {"StringNotEquals": {"aws:RequestedRegion": "eu-west-1"}}),
    ]
    found = check("v0.26.1", policy, *options, "--defaults")
    assert found["errors"] == {"pricing:GetProducts"}
    assert re.search("us-east-1.*isolatedVPC=true", found["blocked"]["pricing:GetProducts"])
    assert "fatal" not in found["blocked"]["pricing:GetProducts"]
    assert check("v0.26.1", policy, *options, "--set", "settings.aws.isolatedVPC=true")["errors"] == set()


def test_the_size_limit(check, public):
    policy = public(EKS, "v21.19.0", "modules/karpenter/policy.tf")
    options = ["--region", "us-east-1", "--var", f"cluster_name={'n' * 30}"]
    assert "10,240" in check("v1.12.0", policy, *options)["too-large"][None]
    assert "too-large" not in check("v1.12.0", policy, *options, "--var", "enable_inline_policy=true")
    assert "too-large" not in check("v1.12.0", policy, "--region", "us-east-1", "--var", "cluster_name=c")


def test_deleting_anything(check, public):
    broad = check("v0.28.1", public(PROVIDER, "v0.28.1", TEMPLATE))["broad"]
    for action in ("ec2:TerminateInstances", "ec2:DeleteLaunchTemplate"):
        assert "aws:ResourceTag/karpenter.sh/provisioner-name" in broad[action]


def test_kops(check, public, upstream):
    upstream("https://github.com/kubernetes/autoscaler")
    data = "tests/integration/update_cluster/many-addons-ccm-irsa/data/aws_"
    policy = f"{data}iam_role_policy_cluster-autoscaler.kube-system.sa.minimal.example.com_policy"
    addon = f"{data}s3_bucket_object_minimal.example.com-addons-cluster-autoscaler.addons.k8s.io-k8s-1.15_content"
    policy, addon = (public("kubernetes/kops", "v1.23.0", path) for path in (policy, addon))
    arguments = ["1.23.0", policy, "--target", "cluster-autoscaler", "-c", addon]
    found = check(*arguments)
    assert found["errors"] == {"ec2:DescribeInstanceTypes"}
    assert re.search("fatal.*--aws-use-static-instance-list=true", found["missing"]["ec2:DescribeInstanceTypes"])
    assert check(*arguments, "--flag", "aws-use-static-instance-list=true")["errors"] == set()


@pytest.mark.parametrize("form", FILES)
@pytest.mark.parametrize(("tag", "name"), [(tag, name) for tag in FACTS for name in FACTS[tag]["scenarios"]])
def test_the_round_trip(callpath, check, tag, name, form):
    options, path = scenario(name, tag), Path(FILES[form])
    written = callpath("policy", tag, *options, "--format", form).out
    path.write_text(written)
    found = check(tag, path, *options)
    assert (found["errors"], found.get("unused")) == (set(), None)
    needs = callpath("needs", tag, *options, "--format", "json").json["actions"]
    required = [action for action, each in needs.items() if each["need"] == "required"]
    for action in required if form == "json" or name == "upgrade-pr" else required[:: len(required) - 1]:
        path.write_text(written.replace(f'"{action}"', '"s3:GetObject"'))
        assert action in check(tag, path, *options)["missing"]


@pytest.mark.parametrize("tag", ["v1.0.0", "v1.3.1", "v1.12.0", "v1.13.1", "v1.14.1"])
def test_upstreams_own_template(check, public, tag):
    scoped_to_the_cluster = {"arc-zonal-shift:GetManagedResource"} if tag == "v1.12.0" else set()
    assert check(tag, public(PROVIDER, tag, TEMPLATE))["errors"] == scoped_to_the_cluster
