"""Which resources an action is authorized against, from IAM's list and resources.yaml."""

from functools import cache

from msgspec import Struct

from analyzer.aws.catalog import entry_of
from analyzer.aws.facts import load_facts

COMMERCIAL = "aws"


class Touches(Struct, frozen=True, forbid_unknown_fields=True):
    always: tuple[str, ...] = ()
    optional: dict[str, tuple[str, ...]] = {}
    """The input fields that bring each in."""
    one_of: tuple[str, ...] = ()


class Template(Struct, forbid_unknown_fields=True):
    created_by: str
    data: str
    launch: str
    named_by: tuple[str, ...]


class InstanceRoles(Struct, forbid_unknown_fields=True):
    added_by: str
    services: frozenset[str]
    passed_to: dict[str, tuple[str, ...]]


class ResourceFacts(Struct, forbid_unknown_fields=True):
    touches: dict[str, Touches]
    never_blank: frozenset[str]
    template: Template
    exact: frozenset[str]
    star_only: frozenset[str]
    variables: dict[str, tuple[str, ...]]
    names_lack: dict[str, str]
    looked_up_by: dict[str, str]
    arn_fields: dict[str, str]
    public: dict[str, str]
    global_regions: dict[str, str]
    region_tags: frozenset[str]
    partitions: dict[str, str]
    dns_suffixes: dict[str, str]
    instance_roles: InstanceRoles


@cache
def resource_facts() -> ResourceFacts:
    return load_facts("resources", ResourceFacts)


def service_of(action: str) -> str:
    return action.partition(":")[0].lower()


def touches(action: str) -> Touches:
    """Empty for an action that has no resource type."""
    facts = resource_facts()
    if action in facts.touches:
        return facts.touches[action]
    entry = entry_of(action)
    listed = entry.resource_types if entry else ()
    required = tuple(resource.name for resource in listed if resource.required)
    if len(required) == 1 or (required and service_of(action) in facts.exact):
        return Touches(always=required)
    names = required or tuple(resource.name for resource in listed)
    return Touches(always=names) if len(names) == 1 else Touches(one_of=names)


def lacks_key(action: str, resource_type: str, key: str) -> bool:
    """Whether a request is sure not to have this condition key, which is in lower case."""
    entry, service = entry_of(action), service_of(action)
    if not entry or service not in resource_facts().exact or service_of(key) != service:
        return False
    own = (
        each for resource in entry.resource_types if resource.name == resource_type for each in resource.condition_keys
    )
    return key.partition("/")[0] not in {each.lower().partition("/")[0] for each in (*entry.condition_keys, *own)}


def partition_of(region: str) -> str:
    named = (partition for start, partition in resource_facts().partitions.items() if region.startswith(start))
    return next(named, COMMERCIAL)
