"""Test one atom against one value. None means that the value does not say."""

import re
from collections.abc import Iterable
from typing import Any

from analyzer.deployment.unknown import OpenMap, Unknown, child, dig, from_pattern, pattern_of
from analyzer.manifest.gate import ANY_ELEMENT, Atom, Subject

Truth = bool | None


def any_of(truths: Iterable[Truth]) -> Truth:
    seen = set(truths)
    return True if True in seen else None if None in seen else False


def all_of(truths: Iterable[Truth]) -> Truth:
    seen = set(truths)
    return False if False in seen else None if None in seen else True


def values_at(top: object, subject: Subject) -> list[Any]:
    """What the subject's path leads to from `top`: one value, or one for each element. An absent one is None."""
    values = [top]
    for key in subject.path:
        values = [
            inner for value in values for inner in (_elements(value) if key == ANY_ELEMENT else [_field(value, key)])
        ]
    return [_part(value, *subject.part) for value in values] if subject.part else values


def holds(atom: Atom, top: object) -> Truth:
    passes = (_passes(atom, value) for value in values_at(top, atom.subject))
    return any_of(None if passed is None else passed != atom.negated for passed in passes)


def _field(value: object, key: str) -> Any:
    if value is None or isinstance(value, dict | Unknown):
        return child(value, key)
    return Unknown(f"has no map around {key}")


def _elements(value: object) -> list[Any]:
    if isinstance(value, OpenMap):
        return [*value.values(), value.rest]
    if isinstance(value, dict):
        return list(value.values())
    if isinstance(value, list | tuple):
        return list(value)
    return [] if value is None else [Unknown(value.why if isinstance(value, Unknown) else "is not a list")]


def _part(value: object, separator: str, index: int) -> object:
    if not isinstance(value, str | Unknown) or not separator:
        return value if value is None else Unknown("is not a string")
    parts = [from_pattern(part, value) for part in pattern_of(value).split(separator)]
    # A hole may hold separators, which would shift every later part.
    if isinstance(value, Unknown) and (index < 0 or any(isinstance(part, Unknown) for part in parts[: index + 1])):
        return Unknown(value.why)
    return parts[index] if -len(parts) <= index < len(parts) else ""


def _passes(atom: Atom, value: Any) -> Truth:
    if atom.test == "allows":
        return _allows(value, *str(atom.value).split("=", 1)) if "=" in str(atom.value) else None
    if isinstance(value, Unknown):
        return _unknown_passes(atom, value)
    if atom.test == "present":
        return value is not None
    if atom.test == "set":
        return None if isinstance(value, OpenMap) and not value else bool(value)
    expected = atom.value
    if expected is None:
        return None
    if value is None:
        value = type(expected)()
    if _family(value) is not _family(expected):
        return None
    return bool(
        value == expected if atom.test == "equals" else value > expected if atom.test == "greater" else value < expected
    )


def _family(value: object) -> type:
    return float if type(value) is int else type(value)


def _unknown_passes(atom: Atom, value: Unknown) -> Truth:
    if atom.test in ("set", "present"):
        return True if value.is_set else None
    if atom.test == "equals" and isinstance(atom.value, str):
        return _equal(value, atom.value)
    return None


def _equal(value: object, text: str) -> Truth:
    if not isinstance(value, Unknown):
        return value == text if isinstance(value, str) else None
    start = value.pieces[0] if value.pieces else None
    return False if (value.is_set and not text) or not text.startswith(start or "") else None


def _allows(requirements: object, key: str, label: str) -> Truth:
    """Kubernetes' node selector requirements are ANDed, so a key that none of them names may have any value."""
    return all_of(_admits(requirement, key, label) for requirement in _elements(requirements))


def _admits(requirement: object, key: str, label: str) -> Truth:
    applies = _equal(dig(requirement, "key"), key)
    if applies is False:
        return True
    admitted = _operator_admits(dig(requirement, "operator"), _elements(dig(requirement, "values")), label)
    return admitted if applies or admitted else None


def _operator_admits(operator: object, values: list[Any], label: str) -> Truth:
    listed = any_of(_equal(value, label) for value in values)
    match operator, values:
        case "In", _:
            return listed
        case "NotIn", _:
            return None if listed is None else not listed
        case "Exists" | "DoesNotExist", _:
            return operator == "Exists"
        case "Gt" | "Lt" | "Gte" | "Lte", [str(bound)] if _INTEGER.fullmatch(bound):
            if not _INTEGER.fullmatch(label):
                return False
            above = int(label) - int(bound)
            return {"Gt": above > 0, "Lt": above < 0, "Gte": above >= 0, "Lte": above <= 0}[str(operator)]
    return None


_INTEGER = re.compile(r"[-+]?[0-9]{1,19}")
