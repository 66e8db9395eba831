"""Judge probes against a role's policies and its ceilings.

A verdict is false only if every option of the probe is denied wherever the deployment may run. Where the grants spell
one region or account, the deployment is presumed to be there; that can make a verdict true, but never false.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from analyzer.iam.access import Access, Tags
from analyzer.iam.evaluate import Layer, filled, permitted, substituted
from analyzer.iam.inputs import with_presence
from analyzer.iam.outcome import Doubt, Outcome, undecided
from analyzer.iam.place import Place
from analyzer.iam.policy import PolicySet, show
from analyzer.iam.probes import Probe
from analyzer.iam.remedies import pattern_text

_SHOWN = 3


class Ruling(NamedTuple):
    outcome: Outcome
    options: tuple[Access, ...]
    """As they were judged."""
    only_some: bool = False
    """The denial is of the requests that carry tags which others do not."""


class Judge:
    def __init__(self, policies: PolicySet, ceilings: Sequence[PolicySet], place: Place) -> None:
        self.presumed = place.guessed_from(policies.statements)
        # In any other partition than the one that the grants spell, none of them would match.
        self.place = replace(place, partition=self.presumed.partition)
        self.layers = _layers(policies, ceilings, self.place)
        self._presumed_layers = _layers(policies, ceilings, self.presumed)
        self._rulings: dict[tuple[Access, ...], Ruling] = {}

    @property
    def identity(self) -> Layer:
        return self.layers[0]

    @property
    def presumed_identity(self) -> Layer:
        return self._presumed_layers[0]

    def rule(self, probe: Probe) -> Ruling:
        if probe.options not in self._rulings:
            self._rulings[probe.options] = self._rule(probe.options)
        return self._rulings[probe.options]

    def _rule(self, options: tuple[Access, ...]) -> Ruling:
        outcome = self._outcome(options)
        if outcome.value is None:
            fullest = tuple(
                replace(each, request_tags=with_presence(each.request_tags, always=True)) for each in options
            )
            if fullest != options and self._outcome(fullest).value is False:
                return Ruling(Outcome(False), fullest, only_some=True)
        return Ruling(outcome, options)

    def _outcome(self, options: Sequence[Access]) -> Outcome:
        if self.presumed != self.place:
            outcome = _agreed(self._presumed_layers, [_moved(each, self.presumed) for each in options])
            if outcome.value is not False:
                return outcome
        return _agreed(self.layers, options)


def _agreed(layers: Sequence[Layer], options: Sequence[Access]) -> Outcome:
    outcomes = [permitted(layers, option) for option in options]
    doubts = [doubt for outcome in outcomes for doubt in outcome.doubts]
    denied = [option for option, outcome in zip(options, outcomes, strict=True) if outcome.value is False]
    if denied and len(denied) < len(options):
        named = (
            each
            for layer in layers
            for effect in ("Deny", "Allow")
            for each, _ in layer.naming(denied[0].action, effect)
        )
        ways = list(dict.fromkeys(_distinction(each, options) for each in denied))
        differences = " or ".join(ways[:_SHOWN]) + (f" or one of {len(ways) - _SHOWN} more" if ways[_SHOWN:] else "")
        at = next((statement.at for statement in named), None)
        doubts.insert(0, Doubt("run-time", f"whether a request has {differences}, which would be denied", at))
    return undecided(*doubts) if doubts else outcomes[0]


def _distinction(access: Access, options: Sequence[Access]) -> str:
    if any(other.resource_type != access.resource_type for other in options):
        return f"a resource of type {access.resource_type}"
    if any(other.resource != access.resource for other in options):
        return f"the resource {pattern_text(access)}"
    for key, value in access.keys:
        if value and any((key, value) not in other.keys for other in options):
            return f"{key} = {show(value)}"
    return f"a {access.resource_type} with the tags {', '.join(show(tag.key) for tag in access.resource_tags.listed)}"


def _layers(policies: PolicySet, ceilings: Iterable[PolicySet], place: Place) -> list[Layer]:
    return [
        Layer(
            (substituted(statement, place.values) for statement in each.statements),
            is_scp=each is not policies and all(document.kind == "scp" for document in each.documents),
        )
        for each in (policies, *ceilings)
    ]


def _moved(access: Access, place: Place) -> Access:
    values = place.values

    def moved(tags: Tags) -> Tags:
        return replace(tags, listed=tuple(replace(tag, value=filled(tag.value, values)) for tag in tags.listed))

    return replace(
        access,
        resource=filled(access.resource, values),
        request_tags=moved(access.request_tags),
        resource_tags=moved(access.resource_tags),
        keys=tuple((key, value and filled(value, values)) for key, value in access.keys),
    )
