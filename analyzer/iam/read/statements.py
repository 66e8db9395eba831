"""Turn a partly known policy, as data or as JSON text, into a Document."""

import json
import re
from collections.abc import Iterator
from typing import Literal

from msgspec import structs

from analyzer.documents import parse_json
from analyzer.errors import CallpathError
from analyzer.iam.policy import Condition, Document, Kind, Statement, Text, Values
from analyzer.manifest.location import Location
from analyzer.partial import (
    PLACEHOLDER,
    Either,
    Encoded,
    Entry,
    PlacedMap,
    Placeholders,
    Some,
    Unknown,
    Value,
    entries,
    from_document,
    is_known,
    place_of,
    placed_like,
    placed_map,
)

MAX_STATEMENTS = 10_000

_ELEMENTS = ("Sid", "Effect", "Action", "NotAction", "Resource", "NotResource", "Condition")
_STRING_OR_PLACEHOLDER = re.compile(rf'"(?:[^"\\]++|\\.)*+"?|({PLACEHOLDER.pattern})', re.DOTALL)
_UNQUOTED = "\uffff"
"""Marks a placeholder that stood outside quotes, and so may be any JSON."""


class MalformedPolicyError(CallpathError):
    """IAM would reject the document."""

    def __init__(self, at: Location, problem: str) -> None:
        super().__init__(f"{at}: {problem}", "IAM would reject this policy")


def decode(value: Value, at: Location, placeholders: Placeholders) -> Value:
    """The data in a string of JSON; any other value as it is."""
    if isinstance(value, Encoded):
        return decode(value.value, at, placeholders)
    if isinstance(value, Either):
        first, second = (decode(option, at, placeholders) for option in value.options)
        return Either(value.name, value.condition, (first, second))
    if not isinstance(value, str):
        return value
    if not (value := placeholders.fill(value)).strip():
        return None
    source = placed_like(value, value, at)
    text = _STRING_OR_PLACEHOLDER.sub(lambda match: f'"{_UNQUOTED}{match[1]}"' if match[1] else match[0], value)
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        if text == value:
            raise MalformedPolicyError(source.place(error.lineno - 1), f"not valid JSON: {error.msg}") from None
        cause = placeholders.first(text.partition(_UNQUOTED)[2])
        name = cause and (cause.origin or cause).name
        return Unknown(f"the text at {source.at}", source.at, f"it is not JSON until {name} is known")
    except (RecursionError, ValueError):
        pass  # parse_json names the limit.
    data = from_document(parse_json(text, source.at.file, source.at.line), source.at.file, source)
    return data if text == value else _unquoted(data, placeholders)


def _unquoted(value: Value, placeholders: Placeholders) -> Value:
    if isinstance(value, str) and value.startswith(_UNQUOTED):
        return placeholders.first(value) or value
    if isinstance(value, dict):
        value.update({key: _unquoted(item, placeholders) for key, item in value.items()})
    if isinstance(value, list):
        value = [_unquoted(item, placeholders) for item in value]
        if rest := next((item for item in value if type(item) is Unknown), None):
            known = [Entry(index, item) for index, item in enumerate(value) if type(item) is not Unknown]
            return Some(f"[{rest.name}]", known, rest)
    return value


def is_misspelt_statement(key: str) -> bool:
    return key.strip().lower().removesuffix("s") == "statement"


def statement_entries(document: Value, at: Location) -> list[Entry]:
    """A decoded document's statements, each a mapping or an unknown that stands for any number of them."""
    if isinstance(document, Either):
        first, second = (Some("", statement_entries(option, at), None) for option in document.options)
        return entries(Either(document.name, document.condition, (first, second)))[0]
    if isinstance(document, dict) and document.keys() <= {"Version", "Id"}:
        return []
    if isinstance(document, dict) and "Statement" not in document:
        problems = (
            f'a policy has no element "{key}"; it is spelled "Statement"'
            for key in document
            if is_misspelt_statement(key)
        )
        raise MalformedPolicyError(place_of(document, at), next(problems, 'the policy has no "Statement"'))
    if isinstance(document, dict) and "Statement" in getattr(document, "repeated", ()):
        raise MalformedPolicyError(place_of(document, at), '"Statement" is written twice')
    return list(members(document["Statement"] if isinstance(document, dict) else document))


def members(value: Value, only_if: Unknown | None = None) -> Iterator[Entry]:
    """The members of what IAM takes as one value or as a list, without nulls. An unknown rest comes last."""
    if isinstance(value, Either) and (statement := _as_one_statement(value)):
        yield Entry(0, statement, only_if)
    elif isinstance(value, Either):
        first, second = (Some("", members(option), None) for option in value.options)
        found, rest = entries(Either(value.name, value.condition, (first, second)))
        yield from (entry._replace(only_if=only_if or entry.only_if) for entry in found)
    elif isinstance(value, list | Some):
        found, rest = entries(value)
        for entry in found:
            if type(entry.value) is Unknown:
                yield Entry(0, entry.value, only_if or entry.only_if)
            else:
                yield from members(entry.value, only_if or entry.only_if)
        if rest:
            yield Entry(None, rest, only_if)
    elif value is not None:
        yield Entry(None if isinstance(value, Unknown) else 0, value, only_if)


def _as_one_statement(choice: Either) -> Value:
    """Two statements that differ only in their scope are one that is sure to exist."""
    first, second = choice.options
    if not isinstance(first, dict) or not isinstance(second, dict) or not isinstance(first.get("Effect"), str):
        return None
    differing = [key for key in first | second if first.get(key) != second.get(key)]
    if not set(differing) <= {"Sid", "Resource", "Condition"}:
        return None
    scope = {key: Either(choice.name, choice.condition, (first.get(key), second.get(key))) for key in differing}
    return placed_map(first | scope, first.at) if isinstance(first, PlacedMap) else first | scope


def unknown_statement(cause: Unknown, at: Location, *, grants_only: bool = False) -> Statement:
    anything = Values(more=cause)
    return Statement(
        at=at, effect="Allow" if grants_only else None, actions=anything, resources=anything, more_conditions=cause
    )


def check_statement_count(count: int, at: Location) -> None:
    if count > MAX_STATEMENTS:
        raise CallpathError(f"{at}: the policy has more than the limit of {MAX_STATEMENTS:,} statements")


def read_document(
    value: Value, name: str, at: Location, kind: Kind, placeholders: Placeholders, only_if: Unknown | None = None
) -> Document | None:
    """None for a trust or resource policy, and for no document at all."""
    data = decode(value, at, placeholders)
    found = statement_entries(data, at)
    names_principal = (isinstance(e.value, dict) and {"Principal", "NotPrincipal"} & e.value.keys() for e in found)
    if data is None or any(names_principal):
        return None
    check_statement_count(len(found), at)
    reader = _Reader(placeholders)
    statements = tuple(each for entry in found for each in reader.statements(entry.value, at, only_if or entry.only_if))
    rendered = placeholders.pieces(
        reader.render(data if isinstance(data, dict) else {"Statement": Some("", found, None)})
    )
    return Document(name=name, at=at, kind=kind, statements=statements, rendered=rendered)


class _Reader:
    def __init__(self, placeholders: Placeholders) -> None:
        self.placeholders = placeholders

    def statements(self, value: Value, at: Location, only_if: Unknown | None) -> Iterator[Statement]:
        at = place_of(value, at)
        value = self.placeholders.sole(value) or value
        if isinstance(value, Unknown):
            yield unknown_statement(value, at)
            return
        elements = self.elements(value, at)
        actions, not_action = self.one_of(elements, "Action", at)
        resources, not_resource = self.one_of(elements, "Resource", at)
        if not resources:
            # IAM would reject the statement, so the variables that empty the list cannot be the real ones.
            resources = [Entry(None, Unknown(f"the resources at {at}", at, "there are none with these variables"))]
        conditions, more_conditions = self.conditions(elements.get("Condition"), at)
        sid = elements.get("Sid")
        statement = Statement(
            at=at,
            sid=self.placeholders.show(sid) if sid and isinstance(sid, str) else None,
            effect=self.effect(elements.get("Effect"), at),
            actions=self.values(actions, at),
            not_action=not_action,
            resources=self.values(resources, at),
            not_resource=not_resource,
            conditions=conditions,
            more_conditions=more_conditions,
            only_if=only_if,
        )
        if not_action or not any(entry.only_if for entry in actions):
            yield statement
            return
        # Actions that may not be listed get a statement of their own, which may not exist.
        by_doubt: dict[Unknown | None, list[Entry]] = {}
        for entry in actions:
            by_doubt.setdefault(entry.only_if, []).append(entry._replace(only_if=None))
        for doubt, listed in by_doubt.items():
            yield structs.replace(statement, actions=self.values(listed, at), only_if=only_if or doubt)

    def elements(self, value: Value, at: Location) -> dict[str, Value]:
        if not isinstance(value, dict):
            raise MalformedPolicyError(at, "a statement must be an object")
        self.reject_repeats(value, at)
        for key in value:
            if key not in _ELEMENTS:
                meant = [name for name in _ELEMENTS if name.lower() == key.strip().lower().removesuffix("s")]
                problem = f'a statement has no element "{self.placeholders.show(key)}"'
                raise MalformedPolicyError(at, problem + (f'; it is spelled "{meant[0]}"' if meant else ""))
        return value

    def reject_repeats(self, value: Value, at: Location) -> None:
        for key in getattr(value, "repeated", ()):
            raise MalformedPolicyError(place_of(value, at), f'"{self.placeholders.show(key)}" is written twice')

    def one_of(self, elements: dict[str, Value], name: str, at: Location) -> tuple[list[Entry], bool]:
        plain, negated = elements.get(name), elements.get(f"Not{name}")
        if isinstance(plain, Unknown) and isinstance(negated, Unknown):
            return [Entry(None, plain)], False
        if None not in (plain, negated) or not {name, f"Not{name}"} & elements.keys():
            raise MalformedPolicyError(at, f'a statement needs one of "{name}" and "Not{name}"')
        return list(members(plain if negated is None else negated)), negated is not None

    def effect(self, value: Value, at: Location) -> Literal["Allow", "Deny"] | None:
        if not is_known(value):
            return None
        if value not in ("Allow", "Deny"):
            raise MalformedPolicyError(place_of(value, at), '"Effect" must be "Allow" or "Deny"')
        return "Allow" if value == "Allow" else "Deny"

    def values(self, found: list[Entry], at: Location) -> Values:
        sure = [entry.value for entry in found if entry.key is not None and not entry.only_if]
        more = next((entry.only_if or entry.value for entry in found if entry.key is None or entry.only_if), None)
        return Values(tuple(self.text(item, at) for item in sure), more, tuple(place_of(item, at) for item in sure))

    def text(self, value: Value, at: Location) -> Text:
        if not isinstance(value, str | int | float | Unknown):
            raise MalformedPolicyError(place_of(value, at), "a string or a list of strings is needed here")
        if isinstance(value, Unknown) or not isinstance(value, str):
            return self.placeholders.pieces(self.render(value))
        return self.placeholders.pieces(self.placeholders.fill(value))

    def conditions(self, block: Value, at: Location) -> tuple[tuple[Condition, ...], Unknown | None]:
        found = []
        operators, more = self.mapping(block, at)
        for operator, tests in operators:
            keys, more_keys = self.mapping(tests, at)
            more = more or more_keys
            for key, values in keys:
                place = place_of(values, place_of(tests, at))
                listed = self.values(list(members(values)), place)
                found.append(Condition(self.text(operator, place), self.text(key, place), listed, place))
        return tuple(found), more

    def mapping(self, value: Value, at: Location) -> tuple[list[tuple[Value, Value]], Unknown | None]:
        """The pairs that are sure to be in a mapping, and what may add more."""
        if value is not None and not isinstance(value, dict | Unknown):
            raise MalformedPolicyError(place_of(value, at), '"Condition" maps operators to keys, and keys to values')
        self.reject_repeats(value, at)
        found, rest = entries(value)
        doubt = next((entry.only_if for entry in found if entry.only_if), rest)
        return [(entry.key, entry.value) for entry in found if not entry.only_if and entry.value is not None], doubt

    def render(self, value: Value) -> str:
        """Compact JSON of the parts that are sure to be there."""
        if isinstance(value, dict):
            pairs = (f"{self.render(key)}:{self.render(item)}" for key, item in value.items() if item is not None)
            return "{" + ",".join(pairs) + "}"
        if isinstance(value, list | Some):
            sure = (entry.value for entry in entries(value)[0] if not entry.only_if and entry.value is not None)
            return "[" + ",".join(map(self.render, sure)) + "]"
        if isinstance(value, Unknown):
            return self.placeholders.of(value)
        return json.dumps(
            self.placeholders.fill(value) if isinstance(value, str) else value, ensure_ascii=False, default=repr
        )
