"""Upstream's own policy at one version: read into the manifest, and rebuilt from it."""

import re
from collections.abc import Collection
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from analyzer.documents import decode_text
from analyzer.errors import CallpathError
from analyzer.iam.policy import Condition, Document, PolicySet, Statement, Text, Values, text
from analyzer.iam.read.candidates import Findings
from analyzer.iam.read.choice import Chooser
from analyzer.iam.read.files import read_file
from analyzer.iam.read.groups import covered
from analyzer.manifest.location import Location
from analyzer.manifest.published import PublishedPolicy, PublishedStatement
from analyzer.partial import Placeholders, Unknown

if TYPE_CHECKING:
    from analyzer.source.workspace import Tree
    from analyzer.targets.profile import Profile


def read_published(tree: "Tree", profile: "Profile", needed: Collection[str]) -> PublishedPolicy | None:
    """The first of the profile's candidate files that holds a policy whose every grant is known."""
    for path in profile.published_policy:
        if path in tree.files(path.rpartition("/")[0]):
            with suppress(CallpathError, RecursionError):
                return _read(tree, path, profile.name, needed)
    return None


def published_documents(published: PublishedPolicy) -> tuple[Document, ...]:
    documents = []
    for name, group in groupby(published.statements, key=lambda statement: statement.document):
        statements = tuple(_rebuilt(statement, _at(published.at, statement.line)) for statement in group)
        documents.append(Document(name=name, at=statements[0].at, kind="unstated", statements=statements))
    return tuple(documents)


def _read(tree: "Tree", path: str, program: str | None, needed: Collection[str]) -> PublishedPolicy:
    findings = Findings(Placeholders())
    read_file(decode_text(tree.read(path), path), path, findings, spell_arns=False)
    choice = Chooser(findings, Path(path), program, needed).evident()
    documents = tuple(each.document for each in choice.candidates if each.document)
    statements = tuple(_stored(statement, document) for document in documents for statement in document.statements)
    granted = PolicySet(documents, "").granted
    allowed = covered(granted, needed)
    for statement in statements:
        if statement.effect == "Allow" and statement.not_action:
            allowed |= set(needed) - covered(statement.actions, needed)
    return PublishedPolicy(
        at=tree.location(path, documents[0].at.line),
        only_in_policy=tuple(action for action in granted if not covered([action], needed)),
        only_in_code=tuple(sorted(set(needed) - allowed)),
        statements=statements,
    )


def _stored(statement: Statement, document: Document) -> PublishedStatement:
    if statement.effect is None or statement.actions.more or statement.only_if or statement.more_conditions:
        raise CallpathError(f"{statement.at}: the statement cannot be evaluated")
    conditions: dict[str, dict[str, tuple[str, ...]]] = {}
    for condition in statement.conditions:
        conditions.setdefault(_spelled(condition.operator), {})[_spelled(condition.key)] = _all_spelled(
            condition.values
        )
    return PublishedStatement(
        document=document.name,
        line=statement.at.line,
        sid=statement.sid,
        effect=statement.effect,
        actions=_all_spelled(statement.actions),
        not_action=statement.not_action,
        resources=_all_spelled(statement.resources),
        not_resource=statement.not_resource,
        conditions=conditions,
    )


def _rebuilt(stored: PublishedStatement, at: Location) -> Statement:
    def values(strings: tuple[str, ...]) -> Values:
        return Values(tuple(_parsed(string, at) for string in strings))

    return Statement(
        at=at,
        sid=stored.sid,
        effect=stored.effect,
        actions=values(stored.actions),
        not_action=stored.not_action,
        resources=values(stored.resources),
        not_resource=stored.not_resource,
        conditions=tuple(
            Condition(_parsed(operator, at), _parsed(key, at), values(strings), at)
            for operator, keys in stored.conditions.items()
            for key, strings in keys.items()
        ),
    )


def _at(start: Location, line: int) -> Location:
    return Location(start.file, line, start.url and re.sub(r"\d+$", str(line), start.url), start.module)


def _all_spelled(values: Values) -> tuple[str, ...]:
    return tuple(map(_spelled, (*values.items, *([(values.more,)] if values.more else []))))


def _spelled(pieces: Text) -> str:
    return "".join(piece.replace("${", "${!") if isinstance(piece, str) else f"${{{piece.name}}}" for piece in pieces)


def _parsed(string: str, at: Location) -> Text:
    parts = re.split(r"\$\{(?!!)([^{}]*+)\}", string)
    return text(*(Unknown(part, at) if index % 2 else part.replace("${!", "${") for index, part in enumerate(parts)))
