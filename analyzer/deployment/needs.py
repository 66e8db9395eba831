"""Which of a manifest's actions one deployment needs."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from analyzer.deployment.model import Deployment, Verdict, either, identity
from analyzer.manifest.gate import ANY_ELEMENT, Atom, Gate
from analyzer.manifest.model import EFFECTS, Action, Denial, Implication, Manifest, Use
from analyzer.manifest.wording import gate_text


class Switch(Struct, frozen=True):
    """A change of configuration that would make a latent action needed."""

    text: str
    any_of: tuple[tuple[Atom, ...], ...]
    """The atoms that fail today."""
    uses: tuple[Use, ...]
    """The calls that would then fail, worst effect first: the action's own, or those that imply it."""
    provided: tuple[Atom, ...] = ()
    """The rest of the worst call's gate: atoms that hold already, or may."""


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


class _Cause(NamedTuple):
    """A use or an implication, with the calls that fail if it is denied."""

    verdict: Verdict
    gate: Gate
    calls: list[Use]


def needs(manifest: Manifest, deployment: Deployment) -> dict[str, Need]:
    """A verdict for every action of the manifest, by name."""
    return {name: _need(name, action, manifest, deployment) for name, action in sorted(manifest.actions.items())}


def _need(name: str, action: Action, manifest: Manifest, deployment: Deployment) -> Need:
    uses = [(deployment.evaluate(use.gate), use) for use in action.uses]
    implications = [(deployment.evaluate(each.gate), each) for each in action.implied_by]
    causes = [_Cause(verdict, use.gate, [use]) for verdict, use in uses]
    causes += [
        _Cause(verdict, each.gate, _implying(each, manifest, deployment, verdict)) for verdict, each in implications
    ]
    overall = either(cause.verdict for cause in causes) if causes else deployment.evaluate(action.gate)
    if overall.holds is None and (whole := deployment.evaluate(action.gate)).holds is None:
        # The action's own gate is minimised, so it leaves out what only decides which root makes the call.
        overall = whole
    holding = (term for term in action.gate.any_of if deployment.evaluate(Gate("", (term,))).holds)
    return Need(
        action=name,
        need="required" if overall.holds else "depends" if overall.possible else "latent",
        verdict=overall,
        because=min(holding, key=len, default=()),
        uses=_worst_first(use for verdict, use in uses if verdict.possible),
        implied_by=tuple(each for verdict, each in implications if verdict.possible),
        failing=_worst_first(
            use for verdict, _, calls in causes if verdict.possible == overall.possible for use in calls
        ),
        switches=() if overall.possible else _switches(causes, deployment),
    )


def _implying(implication: Implication, manifest: Manifest, deployment: Deployment, verdict: Verdict) -> list[Use]:
    caller = manifest.actions.get(implication.action)
    calls = [use for use in (caller.uses if caller else ()) if use.site == implication.site]
    return [use for use in calls if not verdict.possible or deployment.evaluate(use.gate).possible]


def _switches(causes: Sequence[_Cause], deployment: Deployment) -> tuple[Switch, ...]:
    """One for each change. A change that asks for more than another, and breaks nothing worse, joins that one.

    Giving an empty list an entry is one change, whichever of the entry's fields the code goes on to test.
    """
    settings = deployment.manifest.settings
    blocked = [cause for cause in causes if cause.verdict.blockers]
    blocked.sort(key=lambda cause: (min(map(_rank, cause.calls), default=len(EFFECTS)), _shortest(cause)))
    switches: list[Switch] = []
    for verdict, gate, calls in blocked:
        wider = next((i for i, switch in enumerate(switches) if _implies(verdict.blockers, switch.any_of)), None)
        same = next((i for i, switch in enumerate(switches) if _fills(switch.any_of, verdict.blockers)), None)
        text = gate_text(verdict.blockers, settings)
        if wider is None and same is not None:
            switches[same], wider = replace(switches[same], text=text, any_of=verdict.blockers), same
        if wider is None:
            provided = _already_true(gate, deployment)
            switches.append(Switch(text, verdict.blockers, _worst_first(calls), provided))
        else:
            switches[wider] = replace(switches[wider], uses=_worst_first([*switches[wider].uses, *calls]))
    return tuple(switches)


def _shortest(cause: _Cause) -> tuple[int, int]:
    """Orders wider changes first."""
    return min(map(len, cause.verdict.blockers)), -len(cause.verdict.blockers)


def _implies(narrow: Sequence[Sequence[Atom]], wide: Sequence[Sequence[Atom]]) -> bool:
    wanted = [set(map(identity, term)) for term in wide]
    return all(any(each <= set(map(identity, term)) for each in wanted) for term in narrow)


def _fills(detailed: Sequence[Sequence[Atom]], plain: Sequence[Sequence[Atom]]) -> bool:
    """Whether `plain` is `detailed`, but asks only for a list where that asks for something in its entries."""

    def of_the_list(atom: Atom) -> Atom:
        path = atom.subject.path
        if ANY_ELEMENT not in path:
            return atom
        return Atom(replace(atom.subject, path=path[: path.index(ANY_ELEMENT)], part=None))

    coarse = {frozenset(identity(of_the_list(atom)) for atom in term) for term in detailed}
    return coarse == {frozenset(map(identity, term)) for term in plain}


def _already_true(gate: Gate, deployment: Deployment) -> tuple[Atom, ...]:
    first, *others = gate.any_of
    shared = (atom for atom in first if all(identity(atom) in map(identity, term) for term in others))
    return tuple(atom for atom in shared if deployment.evaluate(Gate("", ((atom,),))).possible)


def _worst_first(uses: Iterable[Use]) -> tuple[Use, ...]:
    return tuple(sorted({id(use): use for use in uses}.values(), key=_rank))


def _rank(use: Use) -> int:
    return EFFECTS.index(use.on_denied.effect)
