"""From an SDK operation to the IAM actions that authorize it.

An operation maps to the action of its own name, if IAM lists one, unless operations.yaml says otherwise. Anything
else is unknown, which the caller reports as a gap: no action is ever made up.
"""

from functools import cache

from msgspec import Struct

from analyzer.aws.catalog import entry_of, iamdata_version, prefixes
from analyzer.aws.facts import load_facts

__all__ = ["access_level", "actions_of", "denial_code", "iamdata_version", "prefix_of", "waiter_operation"]

_NO_GRANT = "none"
_Groups = dict[str, frozenset[str]]


class _Services(Struct, forbid_unknown_fields=True):
    prefixes: _Groups
    denial_codes: _Groups


@cache
def actions_of(package: str, operation: str) -> tuple[str, ...] | None:
    """The actions that a call needs: empty when it is known to need none, None when unknown."""
    if stated := _holding(_table("operations").get(package, {}), operation):
        return tuple(action for action in stated if action != _NO_GRANT)
    prefix = prefix_of(package)
    entry = entry_of(f"{prefix}:{operation}") if prefix else None
    return (f"{prefix}:{entry.name}",) if entry else None


def waiter_operation(package: str, waiter: str) -> str | None:
    return next(iter(_holding(_table("waiters").get(prefix_of(package) or "", {}), waiter)), None)


def denial_code(package: str) -> str:
    return next(iter(_holding(_services().denial_codes, package)), "AccessDeniedException")


def access_level(action: str) -> str | None:
    """`List`, `Read`, `Write`, `Tagging` or `Permissions management`. IAM counts the last two as writes too."""
    entry = entry_of(action)
    return entry.access_level.partition(",")[0] if entry else None


@cache
def prefix_of(package: str) -> str | None:
    named_alike = (prefix for prefix in sorted(prefixes()) if prefix.replace("-", "") == package)
    return next(iter(_holding(_services().prefixes, package) or named_alike), None)


def _holding(groups: _Groups, member: str) -> list[str]:
    return [name for name, members in groups.items() if member in members]


@cache
def _services() -> _Services:
    return load_facts("services", _Services)


@cache
def _table(name: str) -> dict[str, _Groups]:
    return load_facts(name, dict[str, _Groups])
