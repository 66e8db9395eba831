"""The smallest policy for a deployment, made from the one that upstream publishes.

Upstream's statements keep their resources and conditions. Actions and types of resource that the deployment cannot
need are dropped, upstream's parameters take the values that the deployment's requests give them, and each request that
would still be denied gets a grant. Errs toward granting: what is open, or what a gap could hide, is kept.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from analyzer.aws.implied import account_notes, used_on_behalf
from analyzer.deployment.model import Deployment
from analyzer.deployment.needs import needs
from analyzer.iam.access import Access
from analyzer.iam.conditions import holds
from analyzer.iam.evaluate import Layer, action_matches, applies_to, filled, substituted
from analyzer.iam.matching import IAM_PATH, Hole
from analyzer.iam.place import Place
from analyzer.iam.policy import Document, PolicySet, Statement, Text, Unknown, Values, show, text
from analyzer.iam.probes import Probe, probes_of, resource_assumptions
from analyzer.iam.read.published import published_documents
from analyzer.iam.remedies import covering
from analyzer.iam.verdicts import Judge
from analyzer.manifest.location import Location

_NOWHERE = Location("", 0, None)
_EVERYTHING: Text = ("*",)


class Draft(NamedTuple):
    statements: tuple[Statement, ...]
    notes: tuple[str, ...]


def least_policy(deployments: Sequence[Deployment], place: Place, given: Mapping[str, str]) -> Draft:
    """The union over versions. `given` holds values for the parameters of upstream's policy."""
    drafts = [_for_version(deployment, place, given) for deployment in deployments]
    statements = _merged(statement for draft in drafts for statement in draft.statements)
    return Draft(statements, tuple(dict.fromkeys(note for draft in drafts for note in draft.notes)))


def _for_version(deployment: Deployment, place: Place, given: Mapping[str, str]) -> Draft:
    manifest = deployment.manifest
    needed = [need for need in needs(manifest, deployment).values() if need.needed]
    names = [need.action for need in needed]
    probes = probes_of(deployment, needed, place)
    documents = published_documents(manifest.published_policy) if manifest.published_policy else ()
    values = {**place.values, **{name: text(value) for name, value in given.items()}}
    upstream = [substituted(statement, values) for document in documents for statement in document.statements]
    statements = upstream if manifest.gaps else list(_trimmed(upstream, names, deployment))
    statements = _bound(
        statements, [option for group in probes.values() for probe in group for option in probe.options]
    )
    version = manifest.source.ref or "this version"
    unscoped = [name for name in names if not Layer(statements).naming(name)]
    notes = []
    for name in names:
        if name in unscoped:
            statements.append(_grant(name, _named_exactly(probes.get(name, ()))))
        elif added := list(_forgotten(statements, probes.get(name, ()), place)):
            options = [option for probe in probes[name] for option in probe.options]
            statements = [*_without_misses(statements, name, options), *added]
            resources = ", ".join(dict.fromkeys(show(each) for grant in added for each in grant.resources.items))
            notes.append(f"Added {name} on {resources}, which the policy published with {version} would deny.")
    if not documents:
        notes.append(f"No policy is published with {version}, so only the names that the source gives scope this one.")
    elif unscoped:
        notes.append(
            f"Added, with no scoping from upstream, whose policy at {version} lacks them: {', '.join(unscoped)}."
        )
    if manifest.gaps:
        kept = "so none of upstream's grants was dropped, and " if documents else "so "
        notes.append(f"The analysis of {version} has gaps that could hide calls, {kept}more may be needed.")
    return Draft(tuple(statements), (*notes, *account_notes(need.action for need in needed if need.uses)))


def _trimmed(statements: Iterable[Statement], needed: Sequence[str], deployment: Deployment) -> Iterator[Statement]:
    on_behalf = used_on_behalf(needed)
    assumptions = [each for each in resource_assumptions(deployment) if not each.action]
    off = tuple(f":{each.resource_type}/*" for each in assumptions if not deployment.evaluate(each.only_if).possible)
    for statement in statements:
        if statement.effect != "Allow":
            yield statement
            continue
        layer = Layer([statement])
        actions = [name for name in needed if layer.naming(name)]
        written = () if statement.not_action else map(show, statement.actions.items)
        actions += [name for name in written if any(action_matches(pattern, name) for pattern in on_behalf)]
        resources = [
            each for each in statement.resources.items if statement.not_resource or not show(each).endswith(off)
        ]
        if actions and resources:
            yield replace(statement, actions=_names(actions), not_action=False, resources=Values(tuple(resources)))


def _bound(statements: Sequence[Statement], options: Sequence[Access]) -> list[Statement]:
    """With each of upstream's parameters replaced by what the requests need it to be, where that is known."""
    layer = Layer(statements)
    wants: dict[str, dict[Text, None]] = {}
    for doubt in (doubt for option in dict.fromkeys(options) for doubt in layer.allows(option).doubts):
        if doubt.source == "policy" and doubt.wants:
            wants.setdefault(doubt.name, {})[doubt.wants] = None
    known = {name: [each for each in values if _is_spelt(each)] for name, values in wants.items()}
    single = {
        name: _escaped(values[0]) for name, values in known.items() if len(values) == 1 and IAM_PATH not in values[0]
    }

    def resources(item: Text) -> list[Text]:
        if len(item) != 1 or not isinstance(item[0], Unknown) or item[0].name not in wants:
            return [filled(item, single)]
        name = item[0].name
        arns = [arn for value in known[name] for arn in covering(Access("", _escaped(value)))]
        return arns if len(known[name]) == len(wants[name]) else [*arns, item]

    return [
        replace(
            substituted(each, single),
            resources=Values(tuple(arn for item in each.resources.items for arn in resources(item))),
        )
        for each in statements
    ]


def _forgotten(statements: Sequence[Statement], probes: Sequence[Probe], place: Place) -> Iterator[Statement]:
    """Grants for the requests that would be denied, under as many of upstream's conditions as they meet."""
    document = Document(name="", at=_NOWHERE, kind="unstated", statements=tuple(statements))
    judge = Judge(PolicySet((document,), ""), (), place)
    for probe in {probe.options: probe for probe in probes}.values():
        ruling = judge.rule(probe)
        if ruling.outcome.value:
            continue
        is_one_type = len(probe.resource_types) == 1
        denied = [option for option in ruling.options if judge.identity.allows(option).value is False]
        if denied and (is_one_type or ruling.outcome.value is False):
            met = [
                tuple(each for each in statement.conditions if all(holds(each, o).value is not False for o in denied))
                for statement, _ in judge.identity.naming(probe.action)
            ]
            arns = [arn for option in denied for arn in covering(replace(option, resource=_escaped(option.resource)))]
            grant = _grant(probe.action, arns if is_one_type else [_EVERYTHING])
            yield replace(grant, conditions=max(met, key=len))


def _without_misses(statements: Iterable[Statement], action: str, options: Sequence[Access]) -> Iterator[Statement]:
    """Without the grants of an action that none of its requests can match."""
    for statement in statements:
        if statement.effect != "Allow" or any(applies_to(statement, each).value is not False for each in options):
            yield statement
        elif others := [name for name in map(show, statement.actions.items) if name != action]:
            yield replace(statement, actions=_names(others))


def _named_exactly(probes: Sequence[Probe]) -> list[Text]:
    options = [replace(option, resource=_escaped(option.resource)) for probe in probes for option in probe.options]
    if options and all(option.resource_type and _is_spelt(option.resource) for option in options):
        return [arn for option in options for arn in covering(option)]
    return [_EVERYTHING]


def _merged(statements: Iterable[Statement]) -> tuple[Statement, ...]:
    """Statements that differ only in their actions, or only in their resources, as one."""

    def rest(statement: Statement) -> object:
        conditions = frozenset((each.operator, each.key, frozenset(each.values.items)) for each in statement.conditions)
        return statement.effect, statement.not_action, statement.not_resource, conditions

    merged = list(statements)
    for same, joined in (("actions", "resources"), ("resources", "actions")):
        groups: dict[object, Statement] = {}
        for index, statement in enumerate(merged):
            is_negated = statement.not_action or statement.not_resource
            key = index if is_negated else (rest(statement), frozenset(getattr(statement, same).items))
            first = groups.get(key, statement)
            items = dict.fromkeys((*getattr(first, joined).items, *getattr(statement, joined).items))
            groups[key] = replace(first, **{joined: Values(tuple(items))})
        merged = list(groups.values())
    sids = [statement.sid for statement in merged]
    return tuple(
        replace(each, sid=f"{each.sid}{count + 1}") if each.sid and (count := sids[:i].count(each.sid)) else each
        for i, each in enumerate(merged)
    )


def _grant(action: str, resources: Iterable[Text]) -> Statement:
    return Statement(at=_NOWHERE, effect="Allow", actions=_names([action]), resources=Values(tuple(resources)))


def _names(actions: Iterable[str]) -> Values:
    return Values(tuple((action,) for action in sorted(set(actions))))


def _is_spelt(value: Text) -> bool:
    return not any(isinstance(piece, Hole) and piece is not IAM_PATH for piece in value)


def _escaped(value: Text) -> Text:
    """A user's name, written so that IAM takes no character of it for a wildcard or a variable."""
    if value == _EVERYTHING:
        return value
    return tuple(re.sub(r"[*?$]", r"${\g<0>}", piece) if isinstance(piece, str) else piece for piece in value)
