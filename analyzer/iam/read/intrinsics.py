"""Evaluate a CloudFormation template's intrinsic functions as far as its parameters are known."""

import json
import re
from collections.abc import Callable

from analyzer.errors import CallpathError
from analyzer.manifest.location import Location
from analyzer.partial import (
    ACCOUNT,
    DNS_SUFFIX,
    PARTITION,
    REGION,
    Blank,
    Either,
    Placeholders,
    Unknown,
    Value,
    blank,
    encoded,
    is_known,
    place_of,
    placed_like,
    placed_map,
    section,
)

MAX_EXPANSION = 2_000_000

_PSEUDO = {"AWS::Partition": PARTITION, "AWS::Region": REGION, "AWS::AccountId": ACCOUNT, "AWS::URLSuffix": DNS_SUFFIX}
_VARIABLE = re.compile(r"\$\{(!?)([^{}]*+)\}")
_DYNAMIC_REFERENCE = re.compile(r"\{\{resolve:[^{}]*+\}\}")
_NO_BRACES = str.maketrans("{}", "()")
_ARNS = {
    "AWS::IAM::Role": ("RoleName", "iam", "role"),
    "AWS::IAM::InstanceProfile": ("InstanceProfileName", "iam", "instance-profile"),
    "AWS::SQS::Queue": ("QueueName", "sqs", ""),
    "AWS::EKS::Cluster": ("Name", "eks", "cluster/"),
}
"""For each type whose ARN follows from its name: that property, the service and the ARN's resource type."""


class Intrinsics:
    def __init__(self, template: Value, placeholders: Placeholders, at: Location, spell_arns: bool) -> None:
        """Unless `spell_arns`, a resource's ARN stays one unknown, such as `Queue.Arn`."""
        self.template = template
        self.placeholders = placeholders
        self.at = at
        self.spell_arns = spell_arns
        self._known: dict[tuple[str, str], Value] = {}
        self._serial = 0
        self._built = 0
        placeholders.asked |= {*section(template, "Parameters"), *_PSEUDO}

    def value(self, node: Value) -> Value:
        """`AWS::NoValue` is None."""
        if isinstance(node, list):
            return [self.value(item) for item in node]
        if isinstance(node, str):
            return self._dynamic(node)
        if not isinstance(node, dict):
            return node
        at = place_of(node, self.at)
        if any(key.startswith(("Fn::", "!")) or key == "Ref" for key in node):
            (key, argument), *others = node.items()
            function = key.removeprefix("!").removeprefix("Fn::")
            try:
                outcome = self._unevaluated(function, at) if others else self._call(function, argument, at)
            except (TypeError, ValueError, LookupError):
                return self._unevaluated(function, at)
            if function in ("Ref", "FindInMap"):
                self._allow(len(repr(outcome)), at)
            return outcome
        result = placed_map({key: self.value(item) for key, item in node.items()}, at)
        result.repeated = getattr(node, "repeated", ())
        return result

    def condition(self, name: str) -> bool | Unknown:
        def compute() -> Value:
            result = self._truth(section(self.template, "Conditions").get(name))
            return Unknown(f"condition {name}", place_of(name, self.at)) if result is None else result

        result: bool | Unknown = self._once(("condition", name), compute)
        return result

    def parameters_of(self, condition: str) -> list[str]:
        """The parameters that a condition tests."""
        pending, seen = [condition], {condition: None}
        while pending:
            for word in re.findall(r"\w+", json.dumps(section(self.template, "Conditions").get(pending.pop()))):
                if word not in seen:
                    seen[word] = None
                    pending.append(word)
        return [word for word in seen if word in section(self.template, "Parameters")]

    def _call(self, function: str, argument: Value, at: Location) -> Value:
        match function, argument:
            case "Ref", str():
                return self._reference(argument, at)
            case ("GetAtt", str() as name) | ("GetAtt", [str() as name]):
                return self._reference(name, at)
            case "GetAtt", [str() as resource, str() as attribute]:
                return self._reference(f"{resource}.{attribute}", at)
            case ("Sub", str() as text) | ("Sub", [str() as text]):
                return self._substitute(text, {}, at)
            case "Sub", [str() as text, dict() as names]:
                return self._substitute(text, {name: self.value(item) for name, item in names.items()}, at)
            case "If", [str() as name, then, otherwise]:
                if isinstance(condition := self.condition(name), bool):
                    return self.value(then if condition else otherwise)
                return Either(self._unevaluated("If", at).name, condition, (self.value(then), self.value(otherwise)))
        match function, self.value(argument):
            case "Join", [str() as separator, list() as items]:
                self._allow(len(separator) * len(items), at)
                return self._text(
                    separator.join(self._string(item, at) for item in items if item is not None), argument, at
                )
            case "Select", [index, list() as items] if is_known(index):
                return items[int(index)]
            case "Split", [str() as separator, str() as text] if is_known(text):
                return [self._text(part, text, at) for part in text.split(separator)]
            case "FindInMap", [str() as table, str() as row, str() as column, *_]:
                return section(self.template, "Mappings")[table][row][column]
            case "ImportValue", str() as name:
                return self._unknown_text(f"import {self.placeholders.show(name).translate(_NO_BRACES)}", argument)
            case "ToJsonString", data:
                return encoded(self.placeholders.of(self._unevaluated(function, at)), data)
        return self._unevaluated(function, at)

    def _reference(self, name: str, at: Location) -> Value:
        if name == "AWS::NoValue":
            return None
        return self._once(("reference", name), lambda: self._resolve(name, at))

    def _resolve(self, name: str, at: Location) -> Value:
        given = self.placeholders.given
        if name in section(self.template, "Parameters"):
            parameter = section(section(self.template, "Parameters"), name)
            kind, unknown = str(parameter.get("Type")), Unknown(name, place_of(parameter, at))
            # The default of a parameter of an SSM type is where to look its value up.
            value = given.get(name, None if kind.startswith("AWS::SSM::") else parameter.get("Default"))
            if value is None:
                return unknown if "List" in kind else self.placeholders.of(unknown)
            text = self._string(value, at)
            if "List" in kind:
                return [self._text(item.strip(), value, at) for item in text.split(",")]
            return text if text or name in given else blank(unknown)
        logical, _, attribute = name.partition(".")
        resource = section(section(self.template, "Resources"), logical)
        key, service, prefix = _ARNS.get(str(resource.get("Type")), ("", "", ""))
        if self.spell_arns and attribute == "Arn" and key:
            properties = section(resource, "Properties")
            own = self._string(self.value(properties.get(key)) or Unknown(logical, at), at)
            path = self._string(self.value(properties.get("Path")) or "/", at) if service == "iam" else ""
            region = "" if service == "iam" else "${AWS::Region}"
            return (
                self._substitute(f"arn:${{AWS::Partition}}:{service}:{region}:${{AWS::AccountId}}:{prefix}", {}, at)
                + path
                + own
            )
        return given.get(name) or self.placeholders.of(Unknown(_PSEUDO.get(name, name), at))

    def _substitute(self, text: str, names: dict[str, Value], at: Location) -> str:
        def replacement(match: re.Match[str]) -> str:
            if match[1]:
                return f"${{{match[2]}}}"
            name = match[2].strip()
            return self._string(names[name] if name in names else self._reference(name, at), at)

        return self._dynamic(self._text(_VARIABLE.sub(replacement, text), text, at))

    def _dynamic(self, text: str) -> str:
        if "{{resolve:" not in text:
            return text
        return self._text(_DYNAMIC_REFERENCE.sub(lambda m: self._unknown_text(m[0].strip("{}"), text), text), text)

    def _truth(self, node: Value) -> bool | None:
        if not isinstance(node, dict) or len(node) != 1:
            return node if isinstance(node, bool) else None
        ((key, argument),) = node.items()
        match key.removeprefix("!").removeprefix("Fn::"), argument:
            case "Condition", str():
                return result if isinstance(result := self.condition(argument), bool) else None
            case "Not", [operand]:
                return None if (inner := self._truth(operand)) is None else not inner
            case ("And" | "Or") as operator, list():
                results, deciding = set(map(self._truth, argument)), operator == "Or"
                return deciding if deciding in results else None if None in results else not deciding
            case "Equals", [left, right]:
                sides = self.value([left, right])
                if is_known(sides):
                    return len({side if isinstance(side, str) else json.dumps(side) for side in sides}) == 1
        return None

    def _once(self, key: tuple[str, str], compute: Callable[[], Value]) -> Value:
        if key not in self._known:
            self._known[key] = Unknown(key[1], self.at, "it depends on itself")
            self._known[key] = compute()
        return self._known[key]

    def _string(self, value: Value, at: Location) -> str:
        if isinstance(value, list | dict) or value is None:
            value = self._unevaluated("Sub", at)
        if isinstance(value, Unknown | Blank):
            return self.placeholders.of(value if isinstance(value, Unknown) else value.unknown)
        text = value if isinstance(value, str) else json.dumps(value)
        self._allow(len(text), at)
        return text

    def _allow(self, size: int, at: Location) -> None:
        self._built += size
        if self._built > MAX_EXPANSION:
            raise CallpathError(
                f"{at}: the template's functions give more than the limit of {MAX_EXPANSION:,} characters"
            )

    def _text(self, text: str, source: Value, at: Location | None = None) -> str:
        return placed_like(text, source, at or self.at)

    def _unknown_text(self, name: str, source: Value) -> str:
        return self.placeholders.of(Unknown(name, place_of(source, self.at)))

    def _unevaluated(self, function: str, at: Location) -> Unknown:
        self._serial += 1
        return Unknown(f"Fn::{function}#{self._serial}", at, f"Fn::{function} cannot be evaluated here")
