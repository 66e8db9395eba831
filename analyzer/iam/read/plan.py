"""The identity policies in `terraform show -json` of a plan or of state, or in a state file itself.

A plan lacks what is only known after apply. Where such an argument is one reference, it is followed.
"""

import re
from collections.abc import Iterator

from analyzer.iam.read.candidates import Candidate, Findings
from analyzer.iam.read.provider import DOCUMENT, POLICIES, TYPES, document_json, read_resources
from analyzer.manifest.location import Location
from analyzer.partial import Unknown, Value, mappings, place_of, section
from analyzer.terraform.values import Run

_INDEX = re.compile(r'\[(?:"(?:[^"\\]|\\.)*+"|\d++)\]')
_ATTACHED_LATER = ("inline_policy", "managed_policy_arns")
"""A role's arguments that the provider also fills in from other resources."""


def read_plan(plan: Value, at: Location, findings: Findings) -> None:
    whole = _Plan(plan, at, Run(findings.placeholders))
    resources = [each for each in whole.resources.values() if each.type in TYPES]
    made = read_resources(resources, findings)
    # State repeats a role's separate inline policies inside the role.
    separate = {(each.holder, each.title) for address, found in made.items() for each in found if each.name == address}
    repeats = {
        each
        for address, found in made.items()
        for each in found
        if each.name != address and (each.holder, each.title) in separate
    }
    findings.candidates[:] = [each for each in findings.candidates if each not in repeats]
    has_policies = any(made.values())
    for resource in whole.resources.values():
        if resource.type == DOCUMENT:
            candidate = Candidate(name=resource.address, at=resource.at, is_part=has_policies)
            findings.add(candidate, resource.attribute("json", resource.at))


class _Plan:
    def __init__(self, plan: Value, at: Location, run: Run) -> None:
        self.run = run
        self.expressions = dict(_configured(section(section(plan, "configuration"), "root_module"), ""))
        self.resources: dict[str, _Resource] = {}
        is_plan = "planned_values" in plan
        earlier = _listed(section(section(section(plan, "prior_state"), "values"), "root_module"))
        current = _listed(section(section(plan, "planned_values" if is_plan else "values"), "root_module"))
        unknowns = {
            str(each.get("address")): section(section(each, "change"), "after_unknown")
            for each in mappings(plan.get("resource_changes"))
        }
        for entry in (*(each for each in earlier if each.get("mode") == "data"), *current, *_in_state_file(plan)):
            address = str(entry.get("address"))
            values = section(entry, "values")
            self.resources[address] = _Resource(
                self, entry, values, unknowns.get(address, {}), place_of(entry, place_of(values, at))
            )


class _Block:
    only_if: Unknown | None = None

    def __init__(self, address: str, values: dict[str, Value], unknown: Value, at: Location) -> None:
        self.address = address
        self.values = values
        self.unknown = unknown if isinstance(unknown, dict) else {}
        self.at = at

    def get(self, name: str) -> Value:
        return _with_unknowns(self.values.get(name), self.unknown.get(name), f"{self.address}.{name}", self.at)

    def blocks(self, kind: str) -> list["_Block"]:
        marks = self.unknown.get(kind)
        if marks is True and kind not in _ATTACHED_LATER:
            block = _Block(
                f"{self.address}.{kind}", {}, dict.fromkeys(("effect", "actions", "resources"), True), self.at
            )
            block.only_if = self.get(kind)
            return [block]
        marked = dict(enumerate(marks if isinstance(marks, list) else ()))
        return [
            _Block(f"{self.address}.{kind}[{index}]", values, marked.get(index), place_of(values, self.at))
            for index, values in enumerate(mappings(self.values.get(kind)))
        ]


class _Resource(_Block):
    def __init__(self, plan: _Plan, entry: Value, values: dict[str, Value], unknown: Value, at: Location) -> None:
        super().__init__(str(entry.get("address")), values, unknown, at)
        self.plan = plan
        self.type = ("data." if entry.get("mode") == "data" else "") + str(entry.get("type"))
        self._json: Value = None

    def attribute(self, name: str, at: Location) -> Value:
        if name == "id" and self.type != "aws_iam_policy":
            name = "name"
        elif name == "id":
            name = "arn"
        if self.type == DOCUMENT and name in ("json", "minified_json") and not self.values.get(name):
            if self._json is None:
                self._json = Unknown(self.address, self.at, "it depends on itself")
                self._json = document_json(self, self.plan.run)
            return self._json
        return self.values.get(name) or self.plan.run.string(Unknown(f"{self.address}.{name}", self.at))

    def get(self, name: str) -> Value:
        value = super().get(name)
        expressions = self.plan.expressions.get(_INDEX.sub("", self.address), {})
        if name in _ATTACHED_LATER and isinstance(value, Unknown) and name not in expressions:
            return None
        if value is None and name == "policy" and self.type in POLICIES:
            value = Unknown(f"{self.address}.{name}", self.at, "it is only known after apply")
        if isinstance(value, Unknown):
            return self._followed(name, value, section(expressions, name).get("references"))
        return value

    def _followed(self, name: str, value: Value, references: Value) -> Value:
        wanted = {"policy": "json", "policy_arn": "arn", "role": "name", "user": "name", "group": "name"}.get(name)
        prefix = self.address[: self.address.rfind(f"{self.type}.")]
        written = [each for each in references if isinstance(each, str)] if isinstance(references, list) else []
        own_index = (
            self.address[len(self.address.rstrip("]").rpartition("[")[0]) :] if self.address.endswith("]") else ""
        )
        targets: dict[str, _Resource] = {}
        for each in written:
            for address in (prefix + each, prefix + each + own_index, prefix + each + "[0]"):
                if address in self.plan.resources:
                    targets.setdefault(_INDEX.sub("", address), self.plan.resources[address])
                    break
        if wanted and len(targets) == 1:
            (target,) = targets.values()
            if (wanted == "json") == (target.type == DOCUMENT):
                return target.attribute(wanted, self.at)
        return value


def _with_unknowns(value: Value, marks: Value, name: str, at: Location) -> Value:
    if marks is True:
        return Unknown(name, at, "it is only known after apply")
    if isinstance(marks, list) and isinstance(value, list):
        marked = dict(enumerate(marks))
        return [_with_unknowns(item, marked.get(index), f"{name}[{index}]", at) for index, item in enumerate(value)]
    return value


def _listed(module: dict[str, Value]) -> Iterator[dict[str, Value]]:
    yield from mappings(module.get("resources"))
    for child in mappings(module.get("child_modules")):
        yield from _listed(child)


def _in_state_file(state: Value) -> Iterator[dict[str, Value]]:
    for resource in mappings(state.get("resources")):
        parts = (
            resource.get("module"),
            resource.get("mode") == "data" and "data",
            resource.get("type"),
            resource.get("name"),
        )
        for instance in mappings(resource.get("instances")):
            key = instance.get("index_key")
            index = "" if key is None else f'["{key}"]' if isinstance(key, str) else f"[{key}]"
            address = ".".join(str(part) for part in parts if part) + index
            yield {**resource, "address": address, "values": instance.get("attributes")}


def _configured(module: dict[str, Value], prefix: str) -> Iterator[tuple[str, dict[str, Value]]]:
    for resource in mappings(module.get("resources")):
        yield f"{prefix}{resource.get('address')}", section(resource, "expressions")
    for name, call in section(module, "module_calls").items():
        yield from _configured(section(call, "module"), f"{prefix}module.{name}.")
