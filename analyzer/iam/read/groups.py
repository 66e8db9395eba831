"""Sets of policies that belong together: those of one role, or the parts of one policy that was split."""

import re
from collections.abc import Collection
from fnmatch import fnmatchcase
from itertools import combinations
from typing import NamedTuple

from msgspec import structs

from analyzer.iam.policy import PolicySet
from analyzer.iam.read.candidates import Attachment, Candidate, Findings, outside_policy

_MOST_PARTS = 20
"""No role can hold more managed policies."""


class Group(NamedTuple):
    name: str
    """The holder's name, or else the first member's."""
    members: tuple[Candidate, ...]
    outside: tuple[Candidate, ...] = ()
    """Stand-ins for attached policies that are not in the files."""
    is_holder: bool = False


def groups_of(findings: Findings, program: str | None, needed: Collection[str]) -> list[Group]:
    whole = [each for each in findings.candidates if not each.is_part and not each.switched_off]
    by_identity = {identity: each for each in whole for identity in each.identities}
    members: dict[str, dict[Candidate, Attachment | None]] = {}
    outside: dict[str, list[Candidate]] = {}
    for candidate in whole:
        if candidate.holder:
            members.setdefault(candidate.holder, {})[candidate] = None
    for attachment in findings.attachments:
        if attachment.policy in by_identity:
            members.setdefault(attachment.holder, {}).setdefault(by_identity[attachment.policy], attachment)
        else:
            outside.setdefault(attachment.holder, []).append(outside_policy(attachment))
    groups = [
        Group(holder, tuple(_as_attached(*pair) for pair in held.items()), tuple(outside.get(holder, ())), True)
        for holder, held in members.items()
    ]
    attached = {candidate for held in members.values() for candidate in held}
    families: dict[str, list[Candidate]] = {}
    for candidate in whole:
        if candidate not in attached:
            families.setdefault(_family(candidate, program, needed), []).append(candidate)
    for family in families.values():
        sets = [family] if _complement_each_other(family) else [[candidate] for candidate in family]
        groups += (Group(each[0].name, tuple(each)) for each in sets)
    return groups


def granted(candidates: Collection[Candidate]) -> list[str]:
    return PolicySet(tuple(each.document for each in candidates if each.document), "").granted


def covers(pattern: str, action: str) -> bool:
    return fnmatchcase(action.lower(), pattern.lower().replace("[", "[[]"))


def covered(patterns: Collection[str], actions: Collection[str]) -> set[str]:
    exact = {pattern.lower() for pattern in patterns}
    wild = [pattern for pattern in exact if "*" in pattern or "?" in pattern]
    return {action for action in actions if action.lower() in exact or any(covers(each, action) for each in wild)}


def mentions(name: str, program: str | None) -> bool:
    return bool(program) and _letters(program or "") in _letters(name)


def _letters(name: str) -> str:
    return re.sub("[^a-z]", "", name.lower())


def _as_attached(candidate: Candidate, attachment: Attachment | None) -> Candidate:
    if not attachment or not attachment.only_if or not candidate.document:
        return candidate
    doubtful = (
        structs.replace(each, only_if=each.only_if or attachment.only_if) for each in candidate.document.statements
    )
    return structs.replace(candidate, document=structs.replace(candidate.document, statements=tuple(doubtful)))


def _family(candidate: Candidate, program: str | None, needed: Collection[str]) -> str:
    """What the names of a split policy's parts share: `XControllerThis` and `XControllerThat`, or `x-1` and `x-2`."""
    title = _letters(re.sub(r"\$\{[^{}]*\}", "", candidate.title)) or _letters(candidate.name)
    stem, word, _ = title.partition("controller")
    if stem and word and (mentions(stem, program) or not needed):
        return program or stem
    if program and title.removesuffix("policy") == _letters(program):
        return program
    patterns = granted([candidate])
    if needed and 2 * sum(bool(covered([pattern], needed)) for pattern in patterns) <= len(patterns):
        # Whatever its name, a policy that grants mostly other things is for something else.
        return f"{candidate.name} at {candidate.at}"
    return program if program and mentions(title, program) else stem if stem and word else title


def _complement_each_other(family: list[Candidate]) -> bool:
    """Parts grant different things; two editions of one policy grant much the same."""
    if len(family) > _MOST_PARTS or not all(each.document for each in family):
        return False
    grants = [set(granted([each])) for each in family]
    return all(2 * len(first & second) <= len(first | second) for first, second in combinations(grants, 2))
