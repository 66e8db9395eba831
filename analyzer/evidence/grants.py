"""What upstream's published policy grants, and how that changed."""

from collections.abc import Iterator
from typing import NamedTuple

from analyzer.iam.evaluate import action_matches
from analyzer.manifest.location import Location
from analyzer.manifest.model import Manifest
from analyzer.manifest.published import PublishedStatement


class Grant(NamedTuple):
    statement: PublishedStatement
    at: Location


class Rescoping(NamedTuple):
    """A statement that grants old actions on new resources, or under new conditions."""

    grant: Grant
    new_resources: tuple[str, ...]


def grants(manifest: Manifest) -> list[Grant]:
    policy = manifest.published_policy
    if policy is None:
        return []
    file, page = policy.at.file, policy.at.url and policy.at.url.partition("#")[0]
    allowing = (each for each in policy.statements if each.effect == "Allow")
    return [Grant(each, Location(file, each.line, page and f"{page}#L{each.line}")) for each in allowing]


def grants_of(manifest: Manifest, action: str) -> list[Grant]:
    return [grant for grant in grants(manifest) if _names(grant.statement, action)]


def grants_on(manifest: Manifest, resource_type: str) -> list[Grant]:
    return [
        grant for grant in grants(manifest) if any(f":{resource_type}/" in arn for arn in grant.statement.resources)
    ]


def rescopings(old: Manifest, new: Manifest) -> Iterator[Rescoping]:
    earlier = {action: [grant.statement for grant in grants_of(old, action)] for action in new.actions}
    for grant in grants(new):
        now = grant.statement
        resources, conditions = {}, False
        for statements in (earlier[action] for action in earlier if earlier[action] and _names(now, action)):
            for resource in now.resources:
                covering = [each for each in statements if resource in each.resources]
                if not covering:
                    resources[resource] = True
                conditions |= bool(covering) and all(each.conditions != now.conditions for each in covering)
        if resources or conditions:
            yield Rescoping(grant, tuple(resources))


def _names(statement: PublishedStatement, action: str) -> bool:
    return any(action_matches(pattern, action) for pattern in statement.actions) != statement.not_action
