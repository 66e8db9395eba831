"""Attributes that providers compute, where they follow from the arguments."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from analyzer.partial import ACCOUNT, DNS_SUFFIX, PARTITION, REGION, Either, Unknown, Value, is_known, place_of, placed
from analyzer.terraform.blocks import Instance
from analyzer.terraform.file_functions import render_template
from analyzer.terraform.syntax import parse_template
from analyzer.terraform.values import EvaluationError

if TYPE_CHECKING:
    from analyzer.terraform.module import Module

Computed = Mapping[tuple[str, str], Callable[[Instance], Value]]
"""By type (`aws_sqs_queue`, `data.aws_region`) and attribute."""


def _string(instance: Instance, argument: str) -> str | None:
    value = instance.get(argument)
    if value is None or (isinstance(value, Either) and None in value.options):
        return None if value is None else instance.module.run.string(instance.unknown(argument))
    try:
        return instance.module.run.string(value)
    except EvaluationError:
        return None


def _deployment(instance: Instance, name: str) -> str:
    if name == REGION and (region := _string(instance, "region")):
        return region
    module, provider = instance.module, instance.get("provider")
    if name in (REGION, ACCOUNT) and isinstance(provider, Unknown):
        # A provider that no role uses may be for another account or region.
        of_roles = module.remember(
            (module, "providers"),
            lambda: [role.get("provider") for role in module.instances("aws_iam_role")],
            instance.at,
        )
        if not isinstance(of_roles, list) or provider not in of_roles:
            name = f"{provider.name}.{name}"
    if name == REGION:
        return _default_region(module) or module.run.string(Unknown(name, instance.at))
    return module.run.string(Unknown(name, instance.at))


def _default_region(module: "Module") -> str | None:
    """The region of the nearest `provider "aws"` block, if it is known."""
    while "provider.aws" not in module.declarations.blocks:
        if not module.call or "providers" in module.call.block.attributes:
            return None
        module = module.call.module
    regions = (_string(entry.value, "region") for entry in module.expand("provider.aws"))
    return next((region for region in regions if is_known(region)), None)


def _name(instance: Instance) -> str:
    if name := _string(instance, "name"):
        return name
    if prefix := _string(instance, "name_prefix"):
        return placed(
            prefix + instance.module.run.string(Unknown(f"{instance.address}.suffix", instance.at)), instance.at
        )
    return str(instance.unknown("name"))


def _arn(service: str, kind: str) -> Callable[[Instance], str]:
    def arn(instance: Instance) -> str:
        region, path = _deployment(instance, REGION), ""
        if service == "iam":
            region, path = "", _string(instance, "path") or "/"
        partition, account = _deployment(instance, PARTITION), _deployment(instance, ACCOUNT)
        return placed(f"arn:{partition}:{service}:{region}:{account}:{kind}{path}{_name(instance)}", instance.at)

    return arn


def _own(name: str) -> Callable[[Instance], str]:
    return lambda instance: _deployment(instance, name)


def _region(instance: Instance) -> str:
    return _string(instance, "name") or _deployment(instance, REGION)


def _service_principal(instance: Instance) -> str:
    if instance.get("service_name") == "ec2":
        return f"ec2.{_deployment(instance, DNS_SUFFIX)}"
    return str(instance.unknown("name"))


def _rendered(instance: Instance) -> Value:
    template, run = instance.get("template"), instance.module.run
    if not isinstance(template, str) or not is_known(template):
        return instance.unknown("rendered")
    at = place_of(template, instance.at)
    return render_template(parse_template(template, at.file, at.line), at.file, instance.get("vars"), run)


_NAMED = {
    "aws_iam_role": ("iam", "role"),
    "aws_iam_policy": ("iam", "policy"),
    "aws_iam_instance_profile": ("iam", "instance-profile"),
    "aws_sqs_queue": ("sqs", ""),
    "aws_eks_cluster": ("eks", "cluster/"),
}

COMPUTED: Computed = {
    ("data.aws_partition", "partition"): _own(PARTITION),
    ("data.template_file", "rendered"): _rendered,
    ("data.aws_service_principal", "name"): _service_principal,
    ("data.aws_partition", "id"): _own(PARTITION),
    ("data.aws_partition", "dns_suffix"): _own(DNS_SUFFIX),
    ("data.aws_caller_identity", "account_id"): _own(ACCOUNT),
    ("data.aws_caller_identity", "id"): _own(ACCOUNT),
    **{("data.aws_region", attribute): _region for attribute in ("name", "id", "region")},
    **{(kind, "arn"): _arn(*parts) for kind, parts in _NAMED.items()},
    **{(f"data.{kind}", "arn"): _arn(*parts) for kind, parts in _NAMED.items() if parts[0] != "iam"},
    **{(kind, "name"): _name for kind in _NAMED},
    **{(kind, "id"): _name for kind in ("aws_iam_role", "aws_iam_instance_profile", "aws_eks_cluster")},
    ("aws_iam_policy", "id"): _arn("iam", "policy"),
}
