"""Which of a manifest's actions one deployment needs."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from analyzer.deployment.model import Deployment, Verdict, either
from analyzer.manifest.gate import Atom, Gate
from analyzer.manifest.model import EFFECTS, Action, Denial, Implication, Manifest, Use
from analyzer.manifest.wording import gate_text


class Switch(Struct, frozen=True):
    """A change of configuration that would make a latent action needed."""

    text: str
    any_of: tuple[tuple[Atom, ...], ...]
    """The atoms that fail today."""
    uses: tuple[Use, ...]
    """The calls that would then fail, worst effect first: the action's own, or those that imply it."""


class Need(Struct, frozen=True):
    action: str
    need: Literal["required", "depends", "latent"]
    verdict: Verdict
    """Holds the open atoms of `depends`, and the blocking atoms and assumptions of `latent`."""
    because: tuple[Atom, ...]
    """For a required action: the shortest alternative of its gate that holds."""
    uses: tuple[Use, ...]
    """The uses that this deployment can make, worst effect first."""
    implied_by: tuple[Implication, ...]
    """The implications that this deployment can set off."""
    failing: tuple[Use, ...]
    """What fails without it, now or once switched on: its uses and the calls that imply it, worst effect first."""
    switches: tuple[Switch, ...]
    """For a latent action, worst effect first."""

    @property
    def needed(self) -> bool:
        return self.need != "latent"

    @property
    def on_denied(self) -> Denial | None:
        return self.failing[0].on_denied if self.failing else None


def needs(manifest: Manifest, deployment: Deployment) -> dict[str, Need]:
    """A verdict for every action of the manifest, by name."""
    return {name: _need(name, action, manifest, deployment) for name, action in sorted(manifest.actions.items())}


def _need(name: str, action: Action, manifest: Manifest, deployment: Deployment) -> Need:
    uses = [(deployment.evaluate(use.gate), use) for use in action.uses]
    implications = [(deployment.evaluate(each.gate), each) for each in action.implied_by]
    causes = [(verdict, [use]) for verdict, use in uses]
    causes += [(verdict, _implying(each, manifest, deployment, verdict)) for verdict, each in implications]
    overall = either(verdict for verdict, _ in causes) if causes else deployment.evaluate(action.gate)
    holding = (term for term in action.gate.any_of if deployment.evaluate(Gate("", (term,))).holds)
    return Need(
        action=name,
        need="required" if overall.holds else "depends" if overall.possible else "latent",
        verdict=overall,
        because=min(holding, key=len, default=()),
        uses=_worst_first(use for verdict, use in uses if verdict.possible),
        implied_by=tuple(each for verdict, each in implications if verdict.possible),
        failing=_worst_first(use for verdict, calls in causes if verdict.possible == overall.possible for use in calls),
        switches=() if overall.possible else _switches(causes, manifest),
    )


def _implying(implication: Implication, manifest: Manifest, deployment: Deployment, verdict: Verdict) -> list[Use]:
    caller = manifest.actions.get(implication.action)
    calls = [use for use in (caller.uses if caller else ()) if use.site == implication.site]
    return [use for use in calls if not verdict.possible or deployment.evaluate(use.gate).possible]


def _switches(causes: list[tuple[Verdict, list[Use]]], manifest: Manifest) -> tuple[Switch, ...]:
    switches: dict[str, Switch] = {}
    for verdict, calls in causes:
        if verdict.blockers:
            text = gate_text(verdict.blockers, manifest.settings)
            earlier = switches[text].uses if text in switches else ()
            switches[text] = Switch(text, verdict.blockers, _worst_first([*earlier, *calls]))
    return tuple(sorted(switches.values(), key=lambda switch: min(map(_rank, switch.uses), default=len(EFFECTS))))


def _worst_first(uses: Iterable[Use]) -> tuple[Use, ...]:
    return tuple(sorted({id(use): use for use in uses}.values(), key=_rank))


def _rank(use: Use) -> int:
    return EFFECTS.index(use.on_denied.effect)
