"""The identity policies of a CloudFormation template, and the roles that hold them."""

from analyzer.errors import CallpathError
from analyzer.iam.policy import Kind
from analyzer.iam.read.candidates import Candidate, Findings
from analyzer.iam.read.intrinsics import Intrinsics
from analyzer.iam.read.statements import members
from analyzer.manifest.location import Location
from analyzer.partial import Entry, Unknown, Value, place_of, section

_HOLDERS: dict[str, Kind] = {"Role": "inline-role", "User": "inline-user", "Group": "inline-group"}
_POLICIES: dict[str, Kind] = {
    "AWS::IAM::ManagedPolicy": "managed",
    "AWS::IAM::Policy": "inline-role",
    "AWS::Organizations::Policy": "scp",
    **{f"AWS::IAM::{holder}Policy": kind for holder, kind in _HOLDERS.items()},
}


def is_template(document: Value) -> bool:
    types = (each.get("Type") for each in section(document, "Resources").values() if isinstance(each, dict))
    return any(isinstance(kind, str) and "::" in kind for kind in types)


def read_template(template: Value, at: Location, findings: Findings, *, spell_arns: bool = True) -> None:
    intrinsics = Intrinsics(template, findings.placeholders, at, spell_arns)
    resources = {name: each for name, each in section(template, "Resources").items() if isinstance(each, dict)}
    if any(name.startswith("Fn::") for name in section(template, "Resources")):
        findings.skipped.append(f"Resources that Fn::ForEach or a macro makes in {at.file} are not read.")
    reader = _Reader(intrinsics, findings, resources)
    try:
        for name, resource in resources.items():
            reader.read(name, resource, place_of(resource, at))
    except RecursionError:
        raise CallpathError(f"{at.file}: conditions or references are nested too deeply") from None


class _Reader:
    def __init__(self, intrinsics: Intrinsics, findings: Findings, resources: dict[str, Value]) -> None:
        self.intrinsics = intrinsics
        self.findings = findings
        self.resources = resources
        self.logical_names: dict[str, str] = {}
        """The logical name of each role, by each way of naming it."""
        self.boundaries: set[str] = set()
        for name, resource in resources.items():
            self.logical_names[f"${{{name}}}"] = name
            for key in ("RoleName", "UserName", "GroupName"):
                if resource.get("Type") == f"AWS::IAM::{key.removesuffix('Name')}":
                    self.logical_names[self.name(resource, key)] = name
                    self.boundaries |= {
                        findings.name_of(e.value) for e in members(self.get(resource, "PermissionsBoundary"))
                    }

    def get(self, resource: Value, key: str) -> Value:
        return self.intrinsics.value(section(resource, "Properties").get(key))

    def name(self, resource: Value, key: str) -> str:
        return self.findings.name_of(self.get(resource, key))

    def read(self, name: str, resource: Value, at: Location) -> None:
        kind = str(resource.get("Type"))
        if kind not in _POLICIES and kind.removeprefix("AWS::IAM::") not in _HOLDERS:
            return
        condition = resource.get("Condition")
        exists = self.intrinsics.condition(condition) if isinstance(condition, str) else True
        only_if = exists if isinstance(exists, Unknown) else None
        if not exists:
            if kind in _POLICIES or "Policies" in section(resource, "Properties"):
                self.switched_off(name, condition, at)
        elif kind in _POLICIES:
            self.policy(name, resource, at, only_if)
        else:
            self.holder(name, resource, at, only_if)

    def switched_off(self, name: str, condition: str, at: Location) -> None:
        options = " or ".join(f"--var {parameter}=..." for parameter in self.intrinsics.parameters_of(condition))
        problem = CallpathError(
            f"{at}: {name} is not created, since {condition} is false", options and f"set {options}"
        )
        self.findings.candidates.append(Candidate(name=name, at=at, problem=problem, switched_off=True))

    def policy(self, name: str, resource: Value, at: Location, only_if: Unknown | None) -> None:
        kind, identity = _POLICIES[resource["Type"]], f"${{{name}}}"
        for holder, inline in reversed(_HOLDERS.items()):
            for entry in members([self.get(resource, f"{holder}s"), self.get(resource, f"{holder}Name")]):
                kind = inline if kind.startswith("inline") else kind
                written = self.findings.name_of(entry.value)
                self.findings.attach(
                    [self.logical_names.get(written, written)], [Entry(0, identity)], at, entry.only_if
                )
        candidate = Candidate(
            name=name,
            at=at,
            kind="boundary" if identity in self.boundaries else kind,
            title=self.name(resource, "ManagedPolicyName") or self.name(resource, "PolicyName"),
            identities=(identity, f"${{{name}.PolicyArn}}"),
        )
        self.findings.add(candidate, self.get(resource, "Content" if kind == "scp" else "PolicyDocument"), only_if)

    def holder(self, name: str, resource: Value, at: Location, only_if: Unknown | None) -> None:
        kind = _HOLDERS[resource["Type"].removeprefix("AWS::IAM::")]
        arns = section(resource, "Properties").get("ManagedPolicyArns")
        self.findings.attach([name], members(self.intrinsics.value(arns)), at)
        for index, (_, policy, doubt) in enumerate(members(self.get(resource, "Policies"))):
            fields = policy if isinstance(policy, dict) else {"PolicyDocument": policy}
            title = self.findings.name_of(fields.get("PolicyName"))
            candidate = Candidate(
                name=f"{name}/{title or index}", at=place_of(policy, at), kind=kind, title=title, holder=name
            )
            self.findings.add(candidate, fields.get("PolicyDocument"), only_if or doubt)
