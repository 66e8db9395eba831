"""The actions that AWS demands though nothing calls them, from implied.yaml.

Errs toward needed: an input that was not seen whole may set any field.

Not seen: demands that turn on the account's state, which are only notes.
"""

import re
from collections.abc import Collection, Iterable
from functools import cache

from msgspec import Struct

from analyzer.aws.catalog import entry_of
from analyzer.aws.facts import load_facts
from analyzer.manifest.request import Request

PASS_ROLE = "iam:PassRole"
REQUEST_TAG = "aws:RequestTag/${TagKey}"


class _Rule(Struct, forbid_unknown_fields=True):
    of: frozenset[str]
    needs: str
    reason: str
    fields: tuple[str, ...] = ()
    seen_only: bool = False


class _TagOnCreate(Struct, forbid_unknown_fields=True):
    verbs: tuple[str, ...]
    fields: tuple[str, ...]
    actions: dict[str, str | None]


class _OnBehalf(Struct, forbid_unknown_fields=True):
    of: frozenset[str]
    may_need: tuple[str, ...]
    when: str


class _Facts(Struct, forbid_unknown_fields=True):
    rules: tuple[_Rule, ...]
    role_fields: str
    role_services: frozenset[str]
    tag_on_create: _TagOnCreate
    on_behalf: tuple[_OnBehalf, ...]


def implied_actions(action: str, request: Request) -> list[tuple[str, str]]:
    """Each further action that this request needs, with the reason, sorted."""
    facts = _facts()
    found: dict[str, str] = {}
    for rule in facts.rules:
        presumed = not rule.fields or not (request.complete or rule.seen_only)
        if action in rule.of and (presumed or sets_field(request, rule.fields)):
            found.setdefault(rule.needs, rule.reason)
    if field := role_field(action, request):
        found.setdefault(PASS_ROLE, f"{field} names a role for the service to assume")
    if tagging := tagging_action(action):
        if sets_field(request, facts.tag_on_create.fields):
            found.setdefault(tagging, "the resource is tagged as it is created")
        elif not request.complete:
            found.setdefault(tagging, "the resource may be tagged as it is created")
    return sorted(found.items())


def chosen_actions(actions: tuple[str, ...], request: Request) -> tuple[str, ...]:
    """Of the actions that an operation can need, those that this request does: a PartiQL statement needs one."""
    texts = [text for field, texts in request.fields.items() if field.endswith("Statement") for text in texts]
    verbs = {next(iter(text[0].upper().split()), "") if text and isinstance(text[0], str) else "" for text in texts}
    by_verb = {action.partition(":PartiQL")[2].upper(): action for action in actions if ":PartiQL" in action}
    is_known = (
        request.complete
        and verbs
        and verbs <= by_verb.keys()
        and not {"Statements", "TransactStatements"} & request.fields.keys()
    )
    return tuple(sorted(by_verb[verb] for verb in verbs)) if is_known else actions


def account_notes(actions: Iterable[str]) -> list[str]:
    """The permissions that turn on the account's state, in words."""
    called = set(actions)
    return [
        f"{', '.join(sorted(note.of & called))} may also need {', '.join(note.may_need)}, {note.when}."
        for note in _facts().on_behalf
        if note.of & called
    ]


def used_on_behalf(actions: Collection[str]) -> list[str]:
    """Patterns of the actions that AWS may use with the permissions of whoever calls `actions`."""
    return sorted({used for note in _facts().on_behalf if note.of.intersection(actions) for used in note.may_need})


def tagging_action(action: str) -> str | None:
    """The action that authorizes the tags which `action` puts on what it creates."""
    facts = _facts().tag_on_create
    prefix, _, name = action.partition(":")
    entry = entry_of(action)
    verb = next((verb for verb in facts.verbs if name.startswith(verb)), None)
    if not (entry and verb and entry.takes(REQUEST_TAG)) or entry.access_level.startswith("Tagging"):
        return None
    names = [facts.actions[prefix]] if prefix in facts.actions else ["TagResource", f"Tag{name.removeprefix(verb)}"]
    return next((f"{prefix}:{name}" for name in names if name and entry_of(f"{prefix}:{name}")), None)


def role_field(action: str, request: Request) -> str | None:
    """The input field by which a write hands a role to a service."""
    facts = _facts()
    entry = entry_of(action)
    if not entry or "Write" not in entry.access_level or action.partition(":")[0] in facts.role_services:
        return None
    return next((field for field in sorted(request.fields) if re.search(facts.role_fields, field)), None)


def sets_field(request: Request, names: Iterable[str]) -> bool:
    """Whether the code is seen to set one of these input fields, or anything inside one."""
    seen = [*request.fields, *(tagging.field for tagging in request.taggings)]
    return any(field == name or field.startswith(f"{name}.") for name in names for field in seen)


@cache
def _facts() -> _Facts:
    return load_facts("implied", _Facts)
