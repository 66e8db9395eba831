"""Statements as JSON documents that fit IAM's limit on a managed policy."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from analyzer.iam.evaluate import filled, substituted
from analyzer.iam.policy import ACCOUNT, PARTITION, REGION, Condition, Statement, Text, Unknown, Values, show
from analyzer.iam.sizes import MANAGED_LIMIT, length_range

_ANYWHERE: dict[str, Text] = dict.fromkeys((PARTITION, REGION, ACCOUNT), ("*",))


def as_json(statements: Sequence[Statement], spell: Callable[[Text], str]) -> dict[str, Any]:
    def strings(values: Values) -> str | list[str]:
        return spell(values.items[0]) if len(values.items) == 1 else list(map(spell, values.items))

    def statement_json(statement: Statement) -> dict[str, Any]:
        conditions: dict[str, dict[str, Any]] = {}
        for condition in statement.conditions:
            conditions.setdefault(spell(condition.operator), {})[spell(condition.key)] = strings(condition.values)
        parts = {
            "Sid": statement.sid,
            "Effect": statement.effect,
            "NotAction" if statement.not_action else "Action": strings(statement.actions),
            "NotResource" if statement.not_resource else "Resource": strings(statement.resources),
            "Condition": conditions,
        }
        return {name: part for name, part in parts.items() if part}

    return {"Version": "2012-10-17", "Statement": list(map(statement_json, statements))}


def split(statements: Sequence[Statement]) -> list[list[Statement]]:
    """Documents that fit even with long names. Sids are given up if that saves a split."""
    bare = [replace(statement, sid=None) for statement in statements]
    if not _fits(statements) and _fits(bare):
        return [bare]
    documents: list[list[Statement]] = []
    for statement in (piece for each in statements for piece in _pieces(each)):
        if not documents or not _fits([*documents[-1], statement]):
            documents.append([])
        documents[-1].append(statement)
    return documents


def unknowns(statements: Sequence[Statement]) -> list[str]:
    return sorted({piece.name for piece in _all_pieces(statements) if isinstance(piece, Unknown)})


def anywhere(statement: Statement) -> Statement:
    """For every partition, region and account that is not known, since plain JSON cannot ask for its own."""

    def widened(condition: Condition) -> Condition:
        if all(filled(value, _ANYWHERE) == value for value in condition.values.items):
            return condition
        return replace(condition, operator=(re.sub("Equals(IgnoreCase)?", "Like", show(condition.operator)),))

    return substituted(replace(statement, conditions=tuple(map(widened, statement.conditions))), _ANYWHERE)


def _pieces(statement: Statement) -> Iterator[Statement]:
    """A statement that is too long for a document of its own, in halves."""
    name = max(("actions", "resources"), key=lambda part: len(getattr(statement, part).items))
    items = getattr(statement, name).items
    if _fits([statement]) or len(items) == 1 or statement.not_action or statement.not_resource:
        yield statement
        return
    for half in (items[: len(items) // 2], items[len(items) // 2 :]):
        yield from _pieces(replace(statement, sid=None, **{name: Values(half)}))


def _fits(statements: Sequence[Statement]) -> bool:
    compact = json.dumps(as_json(statements, show), separators=(",", ":"))
    holes = tuple(piece for piece in _all_pieces(statements) if isinstance(piece, Unknown))
    return len(compact) - len(show(holes)) + length_range(holes)[1] <= MANAGED_LIMIT


def _all_pieces(statements: Sequence[Statement]) -> Iterator[str | Unknown]:
    for statement in statements:
        texts = [*statement.resources.items]
        texts += [each for condition in statement.conditions for each in (condition.key, *condition.values.items)]
        yield from (piece for each in texts for piece in each)
