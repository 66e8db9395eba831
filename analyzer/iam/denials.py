"""Findings about needed actions: missing, blocked, mismatch and unverified."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from analyzer.deployment.model import Deployment
from analyzer.deployment.needs import Need
from analyzer.iam.access import TAG_KEYS, Access, Tags
from analyzer.iam.conditions import describe, holds
from analyzer.iam.doubts import unverified
from analyzer.iam.evaluate import applies_to, covers
from analyzer.iam.findings import Finding, Kind
from analyzer.iam.matching import Hole
from analyzer.iam.outcome import Doubt, some
from analyzer.iam.policy import Condition, PolicySet, Statement, Text, literal, show
from analyzer.iam.probes import Probe
from analyzer.iam.remedies import grant_text, pattern_text, switches_off
from analyzer.iam.verdicts import Judge, Ruling
from analyzer.manifest.location import Location
from analyzer.manifest.model import EFFECTS
from analyzer.manifest.wording import gate_text

_EXEMPT = "exempt this request from the Deny"
_SHOWN = 8


class _Cause(NamedTuple):
    kind: Kind
    why: str
    at: Location | None
    fixes: tuple[str, ...] = ()


class Denials(NamedTuple):
    deployment: Deployment
    judge: Judge
    policies: PolicySet
    ceilings: Sequence[PolicySet]

    def of(self, needs: Iterable[Need], probes: Mapping[str, Sequence[Probe]]) -> Iterator[Finding]:
        doubted: list[tuple[Doubt, Probe]] = []
        for need in needs:
            naming = self.judge.identity.naming(need.action)
            own = sorted(probes.get(need.action, ()), key=lambda probe: EFFECTS.index(probe.use.on_denied.effect))
            if not naming:
                yield self._missing(need, own) if need.needed else self._latent(need)
            elif need.needed and not any(named.value for _, named in naming):
                yield self._unsure(need, [doubt for _, named in naming for doubt in named.doubts])
            else:
                denied: dict[_Cause, list[Probe]] = {}
                for probe in own:
                    ruling = self.judge.rule(probe)
                    if ruling.outcome.value is False and probe.happens.value:
                        denied.setdefault(self._cause(ruling), []).append(probe)
                    elif not ruling.outcome.value:
                        doubted += [(doubt, probe) for doubt in self._doubts(probe, ruling)]
                yield from (self._denied(need, cause, group) for cause, group in denied.items())
        yield from unverified(doubted, self.judge.identity)

    def _missing(self, need: Need, probes: Sequence[Probe]) -> Finding:
        summary = "is not granted"
        if not need.uses and need.implied_by:
            summary += f", and {need.implied_by[0].action} needs it: {need.implied_by[0].reason}"
        if need.need == "depends":
            gate = self.deployment.manifest.actions[need.action].gate.text
            summary += f". It is needed if {gate}, which the configuration leaves open"
        summary += self._blocked_too([probe.options for probe in probes] or [[_any_request(need.action)]])
        grant = grant_text(need.action, probes, self.deployment.manifest.published_policy)
        use = next(iter(need.failing), None)
        fixes = (grant, *self._switches_off(need))
        return Finding("missing", "error", need.action, f"{summary}.", self.top, fixes, use)

    def _latent(self, need: Need) -> Finding:
        until = " or until ".join(switch.text for switch in need.switches)
        summary = f"is not granted, and not needed until {until}" if until else "is not granted, and never needed"
        summary += self._blocked_too([[_any_request(need.action)]])
        summary += "." + "".join(f" Assumed: {each.reason}" for each in need.verdict.assumptions)
        use = next(iter(need.failing), None)
        return Finding("latent", "note", need.action, summary, self.top, (), use)

    def _unsure(self, need: Need, doubts: Sequence[Doubt]) -> Finding:
        reasons = "; ".join(dict.fromkeys(f"{doubt.name} ({doubt.at})" for doubt in doubts))
        summary = f"is needed, and whether it is granted turns on what the files do not give: {reasons}."
        use = next(iter(need.failing), None)
        fixes = ("give the value with --var, or the other policy with --policy",)
        return Finding("unverified", "error", need.action, summary, doubts[0].at, fixes, use)

    def _denied(self, need: Need, cause: _Cause, probes: Sequence[Probe]) -> Finding:
        summary = f"is denied{_occasion(probes, self.deployment)}: {cause.why}."
        fixes = list(cause.fixes)
        if cause.kind == "mismatch":
            fixes.append(grant_text(need.action, probes, self.deployment.manifest.published_policy))
        gates = [probe.assumption.only_if if probe.assumption else probe.use.gate for probe in probes]
        fixes += switches_off(self.deployment, gates)
        use = probes[0].use
        return Finding(cause.kind, "error", need.action, summary, cause.at, tuple(fixes), use)

    def _doubts(self, probe: Probe, ruling: Ruling) -> Sequence[Doubt]:
        if ruling.outcome.value is None:
            return ruling.outcome.doubts
        cause = self._cause(ruling)
        return [Doubt(each.source, f"{each.name}; if so, {cause.why}", cause.at) for each in probe.happens.doubts]

    def _cause(self, ruling: Ruling) -> _Cause:
        access = ruling.options[0]
        if blocked := next(self._blocks(ruling.options), None):
            return blocked
        covering = [each for each, _ in self.judge.identity.naming(access.action) if _covers_any(each, ruling.options)]
        if not covering:
            first = self.judge.identity.naming(access.action)[0][0]
            if access.resource == ("*",):
                return _Cause("mismatch", "it is authorized against *, and the grant here is narrower", first.at)
            if len(types := dict.fromkeys(each.resource_type for each in ruling.options)) > 1:
                why = f"IAM knows only these resource types for it, and no grant covers one: {', '.join(types)}"
                return _Cause("mismatch", why, first.at)
            granted = [each for named, _ in self.judge.identity.naming(access.action) for each in named.resources.items]
            only = f"it is granted only on {', '.join(map(show, granted))}"
            is_short = len(granted) <= 2 and not first.not_resource
            return _Cause(
                "mismatch", only if is_short else "no statement that grants it covers that resource", first.at
            )
        failures = [
            (option, failed)
            for statement in covering
            for option in ruling.options
            if covers(statement, option.resource).value is not False
            and (failed := [each for each in statement.conditions if holds(each, option).value is False])
        ]
        if not failures:
            return _Cause("blocked", "each form that the request can take is denied by one policy or another", self.top)
        # A key that is absent suggests a statement meant for other requests.
        access, failed = min(failures, key=lambda pair: (len(pair[1]), not pair[0].entries(pair[1][0].key)))
        why = f"the statement demands {describe(failed[0])}, but {_seen(failed[0], access)}"
        why += " (not every request carries all of these tags)" if ruling.only_some else ""
        return _Cause("mismatch", why, failed[0].at, _tag_fixes(failed[0], access))

    def _blocks(self, options: Sequence[Access]) -> Iterator[_Cause]:
        """Each Deny or ceiling that stops every option."""
        for layer, policies in zip(self.judge.layers, (self.policies, *self.ceilings), strict=True):
            where = "" if policies is self.policies else f" of the {_ceiling_name(policies)}"
            for statement, named in layer.naming(options[0].action, "Deny"):
                if named.value and all(applies_to(statement, option).value for option in options):
                    seen = "".join(f", as {_seen(each, *options)}" for each in statement.conditions[:1])
                    yield _Cause("blocked", f"a Deny{where} at {statement.at} applies{seen}", statement.at, (_EXEMPT,))
            if where and some(layer.allows(option) for option in options).value is False:
                at = policies.documents[0].at
                fix = f"allow {options[0].action} in {at.file}"
                yield _Cause("blocked", f"the {_ceiling_name(policies)} at {at} does not allow it", at, (fix,))

    def _blocked_too(self, requests: Sequence[Sequence[Access]]) -> str:
        causes = dict.fromkeys(cause.why for options in requests for cause in self._blocks(options))
        return f". A grant alone would leave it blocked: {'; '.join(causes)}" if causes else ""

    def _switches_off(self, need: Need) -> list[str]:
        return switches_off(
            self.deployment, [each.gate for each in need.uses] + [each.gate for each in need.implied_by]
        )

    @property
    def top(self) -> Location | None:
        return self.policies.documents[0].at if self.policies.documents else None


def _any_request(action: str) -> Access:
    unknown = Tags(more=(Hole("any tags"),))
    return Access(action, (Hole("any resource"),), "", unknown, unknown)


def _covers_any(statement: Statement, options: Sequence[Access]) -> bool:
    return any(covers(statement, option.resource).value is not False for option in options)


def _ceiling_name(policies: PolicySet) -> str:
    kinds = {document.kind for document in policies.documents}
    return "SCP" if kinds == {"scp"} else "boundary" if kinds <= {"boundary", "managed"} else "boundary or SCP"


def _occasion(probes: Sequence[Probe], deployment: Deployment) -> str:
    """Which requests these are."""
    options = [option for probe in probes if len(probe.resource_types) == 1 for option in probe.options]
    names = dict.fromkeys(_resource_name(option) for option in options if option.resource_type)
    words = f" on {_some_of(names)}" if names else ""
    callers = dict.fromkeys(probe.caller for probe in probes)
    words += f" as part of {' or '.join(callers)}" if probes[0].action not in callers else ""
    if all(probe.owner for probe in probes):
        words += f" for {_some_of(probe.owner for probe in probes)}"
    if all(probe.assumption for probe in probes):
        gates = (probe.assumption.only_if.any_of for probe in probes if probe.assumption)
        terms = [[atom for atom in term if not atom.negated] or term for gate in dict.fromkeys(gates) for term in gate]
        words += f", when {gate_text(terms, deployment.manifest.settings)}"
    return words


def _some_of(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:_SHOWN]) + (f" and {len(distinct) - _SHOWN} more" if distinct[_SHOWN:] else "")


def _resource_name(access: Access) -> str:
    arn = pattern_text(access)
    name = arn.split(":", 5)[-1]
    return f"a {access.resource_type}" if name == "*" else name if "/" in name else f"the {access.resource_type} {name}"


def _seen(condition: Condition, *options: Access) -> str:
    """What the request has for a condition's key."""
    values = ", ".join(dict.fromkeys(show(value) for each in options for _, value in each.entries(condition.key)))
    if tagged := options[0].tags_for(condition.key):
        holder = "request" if "requesttag" in show(condition.key).lower() else options[0].resource_type or "resource"
        instead = "".join(f", only {key}" for key in _alike(*tagged))
        return (
            f"the {holder} has that tag as {values}"
            if values
            else f"the {holder} has no tag {show(tagged[1])}{instead}"
        )
    if show(condition.key).lower() == TAG_KEYS:
        return f"the request's tag keys are {values or 'none'}"
    return f"the request's {show(condition.key)} is {values or 'absent'}"


def _alike(tags: Tags, key: Text) -> list[str]:
    """Keys that differ only in a trailing name, as two clusters' do."""
    start = show(key).rpartition("/")[0]
    return [each for tag in tags.listed if "/" in start and (each := show(tag.key)).rpartition("/")[0] == start]


def _tag_fixes(condition: Condition, access: Access) -> tuple[str, ...]:
    if show(condition.key).lower() == TAG_KEYS and "not" not in show(condition.operator).lower():
        alone = ((tag, Access(access.action, (), request_tags=Tags((tag,)))) for tag in access.request_tags.listed)
        keys = [show(tag.key) for tag, each in alone if holds(condition, each).value is False]
        return (
            (f"add {', '.join(keys)} to the aws:TagKeys list",) if keys and "ForAll" in show(condition.operator) else ()
        )
    tagged = access.tags_for(condition.key)
    operator = literal(condition.operator) or ""
    if (
        tagged
        and tagged[0].user_maps
        and not _alike(*tagged)
        and operator in ("StringEquals", "StringLike")
        and condition.values.items
    ):
        return (f"put {show(tagged[1])}: {show(condition.values.items[0])} in {' or '.join(tagged[0].user_maps)}",)
    return ("change the condition",)
