"""Policies anywhere in JSON or YAML: a bare document, the AWS CLI's output, eksctl's or a Kubernetes resource's."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from analyzer.iam.policy import Kind
from analyzer.iam.read.candidates import Candidate, Findings
from analyzer.iam.read.statements import is_misspelt_statement, members
from analyzer.manifest.location import Location
from analyzer.partial import Placeholders, Unknown, Value, place_of, placed_like, placed_map, section

# What a shell, envsubst, a template engine or the reader is meant to fill in. IAM's own variables have a colon.
_BLANK = re.compile(
    r"\$\{\s*+([A-Za-z_][\w.-]*+)\s*+\}|\$([A-Z][A-Z0-9_]{2,}+)|\{\{-?\s*+([^{}\"\n]++)\}\}"
    r"|<([A-Za-z][\w .-]*+)>(?![^<]{0,200}</)"
)
_NAMES = ("PolicyName", "policyName", "Name", "name")
_HOLDERS: dict[str, Kind] = {"RoleName": "inline-role", "UserName": "inline-user", "GroupName": "inline-group"}
_KINDS: dict[str, Kind] = {
    "PolicyVersion": "managed",
    "PolicyVersionList": "managed",
    "Content": "scp",
    "attachPolicy": "inline-role",
    "permissionPolicy": "inline-role",
    "inlinePolicy": "inline-role",
}
"""By the key under which a document is found."""
_KEYED_BY_NAME: dict[str, tuple[Kind, bool]] = {
    "inlinePolicies": ("inline-role", False),
    "additionalPolicies": ("inline-role", True),
    "data": ("unstated", True),
}
"""Maps of documents (ACK's, kOps', a ConfigMap's): their kind, and whether each is for another holder."""
_ARN_LISTS = ("AttachedManagedPolicies", "attachPolicyARNs", "permissionPolicyARNs", "managedPolicyArns", "policyARNs")


class Context(NamedTuple):
    """What the enclosing objects say of a policy."""

    name: str
    at: Location
    kind: Kind = "unstated"
    holder: str | None = None
    identities: tuple[str, ...] = ()
    title: str = ""


def fill_blanks(value: Value, placeholders: Placeholders, at: Location) -> Value:
    """Make each `${NAME}` and the like an unknown."""
    if isinstance(value, list):
        return [fill_blanks(item, placeholders, at) for item in value]
    if isinstance(value, dict):
        at = place_of(value, at)
        items = {
            fill_blanks(key, placeholders, at): item if key == "Sid" else fill_blanks(item, placeholders, at)
            for key, item in value.items()
        }
        result = placed_map(items, at)
        result.repeated = getattr(value, "repeated", ())
        return result
    if not isinstance(value, str) or not _BLANK.search(value):
        return value

    def placeholder(match: re.Match[str]) -> str:
        return placeholders.of(Unknown(match[match.lastindex or 0].strip(" -"), place_of(value, at)))

    return placed_like(_BLANK.sub(placeholder, value), value, at)


def find_policies(value: Value, context: Context, findings: Findings) -> None:
    if isinstance(value, str) and value.startswith("%7B") and "%22Statement%22" in value:
        value = placed_like(unquote(value), value, context.at)
    if _is_policy(value):
        at = place_of(value, context.at)
        holder = context.holder if context.kind.startswith("inline") else None
        candidate = Candidate(
            name=context.name,
            at=at,
            kind=context.kind,
            holder=holder,
            identities=context.identities,
            title=context.title,
        )
        findings.add(candidate, fill_blanks(value, findings.placeholders, at))
    elif isinstance(value, list):
        for item in value:
            find_policies(item, context, findings)
    elif isinstance(value, dict) and not (context.identities and value.get("IsDefaultVersion") is False):
        context = _within(value, context, findings)
        for key, item in value.items():
            if key in _ARN_LISTS and context.holder:
                arns = [each.get("PolicyArn") if isinstance(each, dict) else each for each in _as_list(item)]
                findings.attach([context.holder], members(arns), place_of(value, context.at))
            elif key in _KEYED_BY_NAME and isinstance(item, dict) and not _is_policy(item):
                kind, separately = _KEYED_BY_NAME[key]
                for name, policy in item.items():
                    holder = f"{context.name}/{name}" if separately else context.holder
                    find_policies(policy, Context(f"{context.name}/{name}", context.at, kind, holder), findings)
            elif key.lower().startswith("assumerolepolicy"):
                findings.left_out += 1
            elif key != "status":
                find_policies(item, context._replace(kind=_KINDS.get(key, context.kind)), findings)


def _as_list(value: Value) -> list[Value]:
    return value if isinstance(value, list) else [value]


def _is_policy(value: Value) -> bool:
    if isinstance(value, dict):
        return "Statement" in value or (
            ("Version" in value or "version" in value) and any(map(is_misspelt_statement, value))
        )
    if isinstance(value, list):
        return bool(value) and all(isinstance(item, dict) and "Effect" in item for item in value)
    return isinstance(value, str) and bool(re.match(r'\s*+(\{\s*+"|\[\s*+\{)', value)) and '"Effect"' in value


def _within(value: dict[str, Value], context: Context, findings: Findings) -> Context:
    named = {**section(value, "PolicySummary"), **section(value, "metadata"), **value}
    for key, kind in _HOLDERS.items():
        if isinstance(holder := value.get(key), str):
            context = context._replace(name=holder, holder=holder, kind=kind)
    name = next((findings.name_of(named[key]) for key in _NAMES if isinstance(named.get(key), str)), None)
    if name and context.holder and context.kind.startswith("inline"):
        context = context._replace(name=f"{context.holder}/{name}", title=name)
    elif name and context.identities:
        context = context._replace(title=name)
    elif name:
        name = f"{namespace}/{name}" if isinstance(namespace := named.get("namespace"), str) else name
        context = context._replace(name=name, title=name, holder=name)
    if "PolicyVersionList" in value and isinstance(value.get("Arn"), str):
        context = context._replace(identities=(value["Arn"],))
    return context
