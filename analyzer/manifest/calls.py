"""An action's uses as people read them: worst first, with the roots that share a call folded together."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from analyzer.manifest.model import EFFECTS, STARTUP, Effect, Manifest, Use


class Call(NamedTuple):
    """The uses of one site on which a denial has the same effect."""

    lead: Use
    """The one with the simplest gate and the shortest path."""
    others: tuple[Use, ...]

    @property
    def uses(self) -> tuple[Use, ...]:
        return self.lead, *self.others


def fold(uses: Iterable[Use]) -> list[Call]:
    groups: dict[object, list[Use]] = {}
    for use in sorted(uses, key=_prominence):
        denial = use.on_denied
        groups.setdefault((use.site, denial.effect, denial.condition, use.unlocks), []).append(use)
    return [Call(lead, tuple(others)) for lead, *others in groups.values()]


def failing_uses(manifest: Manifest, name: str) -> list[Use]:
    """What fails without an action, worst first: its own uses, and the calls for which AWS demands it."""
    action = manifest.actions[name]
    implying = dict.fromkeys((each.action, each.site) for each in action.implied_by if each.action in manifest.actions)
    implied = [use for caller, site in implying for use in manifest.actions[caller].uses if use.site == site]
    return sorted([*action.uses, *implied], key=_prominence)


def worst_effect(uses: Iterable[Use]) -> Effect:
    return min((use.on_denied.effect for use in uses), key=EFFECTS.index, default="unknown")


def root_names(manifest: Manifest) -> dict[str, str]:
    """For each root, as little of its import path as tells it from the others."""
    roots = sorted({*manifest.roots, *(use.root for action in manifest.actions.values() for use in action.uses)})
    modules = [module.path for module in manifest.source.modules]
    owners = {
        root: max((path for path in modules if root.startswith(f"{path}/")), key=len, default="") for root in roots
    }
    endings = Counter((owners[root], ending) for root in roots for ending in _endings(root))
    lasts = Counter(_endings(root)[0] for root in roots)
    short = {}
    for root in roots:
        options = _endings(root)[lasts[_endings(root)[0]] > 1 :]
        short[root] = next((ending for ending in options if endings[owners[root], ending] == 1), root)
    taken = Counter(short.values())
    names = {
        root: f"{name} ({owners[root]})" if taken[name] > 1 and owners[root] else name for root, name in short.items()
    }
    return {**names, STARTUP: "start-up"}


def _endings(root: str) -> list[str]:
    parts = root.split("/")
    return ["/".join(parts[start:]) for start in reversed(range(len(parts)))]


def _prominence(use: Use) -> tuple[int, int, int, str]:
    tests = min(map(len, use.gate.any_of), default=0)
    return EFFECTS.index(use.on_denied.effect), tests, len(use.path), use.root
