"""What an upgrade means for one deployment."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from analyzer.deployment.model import Deployment, Verdict, identity
from analyzer.deployment.needs import Need
from analyzer.evidence.quotes import Quotes
from analyzer.iam.findings import Finding, Review
from analyzer.manifest.compare import Comparison
from analyzer.manifest.gate import Atom
from analyzer.manifest.model import EFFECTS, Assumption, Manifest, Use

if TYPE_CHECKING:
    from analyzer.evidence.dating import Introduction

_DENYING = ("missing", "blocked", "mismatch", "unverified", "latent")


class Side(NamedTuple):
    """One version, as the user would run it."""

    version: str
    """Its ref or, if it has none, the VERSION that was given."""
    deployment: Deployment
    needs: dict[str, Need]
    review: Review | None

    @property
    def manifest(self) -> Manifest:
        return self.deployment.manifest

    def findings_on(self, action: str) -> list[Finding]:
        """The findings that the policy does not, or may not, allow it."""
        findings = self.review.findings if self.review else ()
        return [each for each in findings if each.action == action and each.kind in _DENYING]

    def is_granted(self, action: str) -> bool:
        return self.review is not None and not self.findings_on(action)

    def is_named(self, action: str) -> bool:
        """The policy grants it, though perhaps under conditions that cannot be verified."""
        doubts = ((each.kind, each.severity) == ("unverified", "warning") for each in self.findings_on(action))
        return self.review is not None and all(doubts)


class ResourceType(NamedTuple):
    """A type of AWS resource that requests name only under a gate."""

    name: str
    assumption: Assumption
    verdict: Verdict


class Upgrade(NamedTuple):
    old: Side
    new: Side
    comparison: Comparison
    introduced: "dict[str, Introduction]"
    """For each added action whose release could be found."""
    quotes: Quotes

    @property
    def newly_needed(self) -> list[str]:
        """New actions that are not latent, and old ones that this deployment did without, or could have."""
        regated = {change.action for change in self.comparison.changed if change.gate or change.defaults}
        steps = {
            name: (self.old.needs[name].need if name in self.old.needs else "latent", need.need)
            for name, need in self.new.needs.items()
            if need.needed
        }
        return [
            name
            for name, step in steps.items()
            if step[0] == "latent" or (step == ("depends", "required") and name in regated)
        ]

    @property
    def latent(self) -> list[str]:
        return [name for name in self.comparison.added if not self.new.needs[name].needed]

    @property
    def no_longer_needed(self) -> list[str]:
        """Actions that are gone, or have become latent. They are safe to drop only if the new version has no gaps."""
        after = self.new.needs
        return [name for name, need in self.old.needs.items() if name not in after or need.needed > after[name].needed]

    @property
    def worsened(self) -> dict[str, Use]:
        """For each action that this deployment needed before too, the call that now fails worse than any did."""
        found = {}
        for name in (change.action for change in self.comparison.changed if "on_denied" in change.what):
            before, after = self.old.needs[name], self.new.needs[name]
            if before.needed and after.needed and _rank(after) < _rank(before):
                found[name] = after.failing[0]
        return found

    @property
    def switched_on(self) -> dict[str, list[Use]]:
        """For each action, the calls that swallow a denial and hold back writes which the old version did not make."""
        actions = sorted({*self.newly_needed, *self.comparison.unlocked})
        found = {name: [use for use in self.new.needs[name].uses if use.unlocks] for name in actions}
        return {name: uses for name, uses in found.items() if uses}

    @property
    def new_resource_types(self) -> list[ResourceType]:
        before = {each.name for each in resource_types(self.old.deployment)}
        return [each for each in resource_types(self.new.deployment) if each.name not in before]

    @property
    def errors(self) -> list[Finding]:
        """The policy's errors under the new version."""
        return [each for each in (self.new.review.findings if self.new.review else ()) if each.severity == "error"]

    def is_new(self, finding: Finding) -> bool:
        before = self.old.review.findings if self.old.review else ()
        return all((each.kind, each.action) != (finding.kind, finding.action) for each in before)

    @property
    def is_uneventful(self) -> bool:
        changes = self.newly_needed or self.no_longer_needed or self.errors or self.new_resource_types
        return self.comparison.is_same and not changes


def resource_types(deployment: Deployment) -> list[ResourceType]:
    return [
        ResourceType(each.resource_type, each, deployment.evaluate(each.only_if))
        for each in deployment.manifest.assumptions
        if each.resource_type and not each.action and each.only_if.any_of and all(each.only_if.any_of)
    ]


def switching(need: Need) -> list[tuple[Atom, ...]]:
    """The least changes after which a latent action may be needed."""
    terms = need.verdict.blockers
    return [term for term in terms if not any(_brings([term], other) and not _brings([other], term) for other in terms)]


def companions(side: Side, need: Need) -> tuple[list[str], list[str]]:
    """The other actions, and the types of resource, that the changes which switch on a latent action bring in too."""
    changes = [term for switch in need.switches for term in switch.any_of]
    actions = [
        name
        for name, action in side.manifest.actions.items()
        if name != need.action and any(term and _brings(changes, term) for term in action.gate.any_of)
    ]
    types = [
        each.name
        for each in resource_types(side.deployment)
        if any(_brings(changes, term) for term in each.verdict.blockers)
    ]
    return actions, types


def _rank(need: Need) -> int:
    return EFFECTS.index(need.on_denied.effect) if need.on_denied else len(EFFECTS)


def _brings(changes: Sequence[Sequence[Atom]], term: Sequence[Atom]) -> bool:
    return any(all(any(_entails(made, atom) for made in change) for atom in term) for change in changes)


def _entails(made: Atom, atom: Atom) -> bool:
    """A field that is set shows that whatever holds it is."""
    inner, outer = made.subject, atom.subject
    is_inside = outer.kind and (inner.kind, inner.path[: len(outer.path)]) == (outer.kind, outer.path)
    are_set = all(each.test == "set" and not each.negated for each in (made, atom))
    return identity(made) == identity(atom) or bool(is_inside and are_set)
