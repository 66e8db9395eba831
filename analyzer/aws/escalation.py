"""Sets of actions with which a role can gain more than its own policy grants."""

from collections.abc import Iterable

from msgspec import Struct

from analyzer.aws.facts import load_facts


class Route(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    needs: tuple[tuple[str, ...], ...]
    """One action of each group."""
    gain: str
    limit: str
    """How a policy closes or narrows it."""


def routes_among(actions: Iterable[str]) -> list[Route]:
    """The routes that these actions complete, each cut down to the ones that take part."""
    held = set(actions)
    found = []
    for route in all_routes():
        groups = tuple(tuple(action for action in group if action in held) for group in route.needs)
        if all(groups):
            found.append(Route(route.name, groups, route.gain, route.limit))
    return found


def all_routes() -> list[Route]:
    return load_facts("escalation", list[Route])
