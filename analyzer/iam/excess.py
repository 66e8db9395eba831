"""Findings about grants that go beyond the need: broad and unused."""

from collections.abc import Iterator, Mapping, Sequence

from analyzer.aws.catalog import action_names, entry_of, prefixes
from analyzer.aws.implied import used_on_behalf
from analyzer.aws.resources import service_of
from analyzer.deployment.model import Deployment
from analyzer.deployment.needs import Need
from analyzer.deployment.notice import nearest
from analyzer.iam.arns import Namer
from analyzer.iam.evaluate import action_matches, covers
from analyzer.iam.findings import Finding
from analyzer.iam.place import Place
from analyzer.iam.policy import Statement, literal, show
from analyzer.iam.probes import Probe
from analyzer.iam.remedies import resources_text
from analyzer.manifest.location import Location
from analyzer.manifest.request import Request

_SHOWN = 4


def surplus(statements: Sequence[Statement], found: Mapping[str, Need], *, has_gaps: bool) -> Iterator[Finding]:
    """Actions and wildcards that cover what is not needed. A gap could hide a call of any action."""
    needed = [name for name, need in found.items() if need.needed]
    on_behalf = used_on_behalf(needed)
    written: dict[str, tuple[str, Location]] = {}
    for statement in statements:
        if statement.effect != "Allow":
            continue
        if statement.not_action:
            summary = "NotAction allows every action but those listed, which is more than is needed."
            yield Finding("broad", "warning", None, summary, statement.at, ("list the needed actions under Action",))
            continue
        places = statement.actions.places or [statement.at] * len(statement.actions.items)
        for item, at in zip(statement.actions.items, places, strict=True):
            if (pattern := literal(item)) and "${" not in pattern:
                written.setdefault(pattern.lower(), (pattern, at))
    for pattern, at in written.values():
        covered = [name for name in needed if action_matches(pattern, name)]
        if any(action_matches(each, pattern) for each in on_behalf):
            continue
        if covered or any(action_matches(pattern, each) for each in on_behalf):
            kept = [*covered, *(each for each in on_behalf if action_matches(pattern, each))]
            if extra := _beyond(pattern, kept):
                summary = f"covers {extra} that this deployment is not {'known' if has_gaps else 'going'} to call."
                fixes = () if has_gaps else (f"replace it with {', '.join(dict.fromkeys(kept))}",)
                yield Finding("broad", "warning", pattern, summary, at, fixes)
        elif not has_gaps:
            yield Finding("unused", "note", pattern, _why_unused(pattern, found), at, ("remove it",))


def unscoped(
    statements: Sequence[Statement], probes: Mapping[str, Sequence[Probe]], deployment: Deployment, place: Place
) -> Iterator[Finding]:
    """Writes that are allowed on every resource of their types, with no condition."""
    namer = Namer(deployment, place, lambda _: ())
    seen = set()
    for statement in statements:
        if statement.effect != "Allow" or statement.conditions or statement.more_conditions or statement.not_action:
            continue
        for pattern in filter(None, map(literal, statement.actions.items)):
            for action in [name for name in probes if action_matches(pattern, name)] or [pattern]:
                entry = entry_of(action)
                if not entry or "Write" not in entry.access_level or action in seen:
                    continue
                options = [option for probe in probes.get(action, ()) for option in probe.options]
                types = dict.fromkeys(option.resource_type for option in options if option.resource_type)
                arns = [arn.text for name in types for arn in namer.arns(service_of(action), name, Request())]
                if all(covers(statement, arn).value for arn in arns or [("*",)]):
                    seen.add(action)
                    summary = "is a write, and is allowed on every resource with no condition."
                    yield Finding("broad", "warning", action, summary, statement.at, _narrowing(probes.get(action, ())))


def _narrowing(probes: Sequence[Probe]) -> tuple[str, ...]:
    """The names, or the tags, that this version always uses."""
    options = [option for probe in probes for option in probe.options]
    for family, all_tags in (
        ("aws:RequestTag", [each.request_tags for each in options if each.request_tags.listed]),
        ("aws:ResourceTag", [each.resource_tags for each in options if each.resource_tags.listed]),
    ):
        always = [[tag.key for tag in tags.listed if tag.always and tag.key != ("Name",)] for tags in all_tags]
        if always and (keys := [key for key in always[0] if all(key in others for others in always)]):
            names = ", ".join(f"{family}/{show(key)}" for key in keys[:_SHOWN])
            return (f"demand a tag that is always there: {names}",)
    resources = resources_text(probes)
    return (
        (f"limit it to {resources}",)
        if "*" not in (resources[-1], resources[0])
        else ("limit its resources, or add a condition",)
    )


def _beyond(pattern: str, kept: Sequence[str]) -> str:
    if "*" not in pattern and "?" not in pattern:
        return ""
    if service_of(pattern) not in prefixes():
        return "the actions of other services"
    names = [name for name in action_names(service_of(pattern)) if action_matches(pattern, name)]
    count = sum(not any(action_matches(each, name) for each in kept) for name in names)
    return f"{count} action{'s' * (count != 1)}" if count else ""


def _why_unused(pattern: str, found: Mapping[str, Need]) -> str:
    switches = [
        switch.text for name, need in found.items() if action_matches(pattern, name) for switch in need.switches
    ]
    if switches:
        return f"is granted, and not needed until {' or until '.join(dict.fromkeys(switches))}."
    if "*" in pattern or "?" in pattern or entry_of(pattern):
        return "is granted, and no configuration of this version uses it."
    meant = nearest(pattern, found, 0.85)
    return "is granted, but IAM lists no such action" + (f"; the nearest is {meant}." if meant else ".")
