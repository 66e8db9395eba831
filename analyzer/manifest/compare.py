"""The differences between two manifests.

Lines, files, functions and call paths are never compared, and a root that only has a new name or package is matched
with its old self. What remains is what can break an upgrade: actions, gates, defaults, roots and effects.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from msgspec import Struct

from analyzer.manifest.calls import failing_uses, worst_effect
from analyzer.manifest.equivalence import implies
from analyzer.manifest.gate import Gate, Subject
from analyzer.manifest.model import EFFECTS, STARTUP, Action, Effect, Manifest, Use, Write

Aspect = Literal["gate", "on_denied", "roots"]


class GateChange(Struct, frozen=True):
    before: Gate
    after: Gate
    wider: bool
    """It can now hold where it did not."""


class DefaultChange(Struct, frozen=True):
    """A new default, or a new Helm value, for something that a gate tests."""

    subject: Subject
    of: Literal["program", "chart", "CRD", "Helm path"]
    before: Any
    after: Any


class RootChange(Struct, frozen=True):
    """One root's uses of an action in each version, worst first. One side is empty if it starts or stops calling."""

    before: tuple[Use, ...]
    after: tuple[Use, ...]
    gate: bool = False
    on_denied: bool = False


class Change(Struct, frozen=True):
    action: str
    gate: GateChange | None
    defaults: tuple[DefaultChange, ...]
    effects: tuple[Effect, Effect]
    """The worst effect of a denial, before and after."""
    roots: tuple[RootChange, ...]
    implied_by: tuple[tuple[str, ...], tuple[str, ...]]

    @property
    def what(self) -> tuple[Aspect, ...]:
        found: dict[Aspect, object] = {
            "gate": self.gate or self.defaults or any(root.gate for root in self.roots),
            "on_denied": self.effects[0] != self.effects[1] or any(root.on_denied for root in self.roots),
            "roots": self.implied_by[0] != self.implied_by[1] or any(not (r.before and r.after) for r in self.roots),
        }
        return tuple(aspect for aspect, differs in found.items() if differs)


class TagChange(Struct, frozen=True):
    """Tag keys that an action's requests gain or lose, which a policy's conditions may name."""

    action: str
    added: tuple[str, ...]
    removed: tuple[str, ...]


class Comparison(Struct, frozen=True):
    added: tuple[str, ...]
    removed: tuple[str, ...]
    changed: tuple[Change, ...]
    tags: tuple[TagChange, ...]
    unlocked: dict[str, tuple[Write, ...]]
    """For an action of both versions: the kinds of write that now wait on it, and did not."""

    @property
    def is_same(self) -> bool:
        """The same actions, for the same reasons."""
        return not (self.added or self.removed or self.changed)


def compare(old: Manifest, new: Manifest) -> Comparison:
    kept = sorted(old.actions.keys() & new.actions.keys())
    renamed = _renamed_roots(old, new)
    changes = (_change(name, old, new, renamed) for name in kept)
    tags = ((name, _tag_keys(old, name), _tag_keys(new, name)) for name in kept if _is_called(name, old, new))
    unlocked = {name: _new_writes(old.actions[name], new.actions[name]) for name in kept}
    return Comparison(
        added=tuple(sorted(new.actions.keys() - kept)),
        removed=tuple(sorted(old.actions.keys() - kept)),
        changed=tuple(change for change in changes if change.what),
        tags=tuple(TagChange(name, tuple(sorted(b - a)), tuple(sorted(a - b))) for name, a, b in tags if a != b),
        unlocked={name: writes for name, writes in unlocked.items() if writes},
    )


def chart_default(manifest: Manifest, setting: str) -> Any:
    """The chart's own default for a setting; None if it has none."""
    helm = manifest.settings[setting].helm if setting in manifest.settings else None
    if not (manifest.chart and helm):
        return None
    value: Any = manifest.chart.defaults
    for key in helm.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _change(name: str, old: Manifest, new: Manifest, renamed: Mapping[str, str]) -> Change:
    before, after = old.actions[name], new.actions[name]
    wider, narrower = not implies([after.gate], [before.gate]), not implies([before.gate], [after.gate])
    subjects = _subjects(before)
    return Change(
        name,
        GateChange(before.gate, after.gate, wider) if wider or narrower else None,
        tuple(change for subject in _subjects(after) if subject in subjects for change in _defaults(subject, old, new)),
        (worst_effect(failing_uses(old, name)), worst_effect(failing_uses(new, name))),
        tuple(_root_changes(_by_root(before.uses, renamed), _by_root(after.uses, {}))),
        (_implying(before), _implying(after)),
    )


def _root_changes(old: Mapping[str, tuple[Use, ...]], new: Mapping[str, tuple[Use, ...]]) -> Iterator[RootChange]:
    for root in sorted({*old, *new}):
        before, after = old.get(root, ()), new.get(root, ())
        if not (before and after):
            yield RootChange(before, after)
            continue
        was, now = ([use.gate for use in uses] for uses in (before, after))
        gate = not (implies(was, now) and implies(now, was))
        on_denied = {use.on_denied.effect for use in before} != {use.on_denied.effect for use in after}
        if gate or on_denied:
            yield RootChange(before, after, gate, on_denied)


def _by_root(uses: Sequence[Use], renamed: Mapping[str, str]) -> dict[str, tuple[Use, ...]]:
    groups: dict[str, list[Use]] = {}
    for use in sorted(uses, key=lambda use: EFFECTS.index(use.on_denied.effect)):
        groups.setdefault(renamed.get(use.root, use.root), []).append(use)
    return {root: tuple(group) for root, group in groups.items()}


def _renamed_roots(old: Manifest, new: Manifest) -> dict[str, str]:
    """Pair each root that is gone with the new root most like it, if they share most actions, or some and a name."""
    before, after = _habits(old), _habits(new)
    pairs = []
    for gone in before.keys() - after.keys() - {STARTUP}:
        for fresh in after.keys() - before.keys() - {STARTUP}:
            shared = _likeness({habit[0] for habit in before[gone]}, {habit[0] for habit in after[fresh]})
            same_name = gone.rpartition("/")[2] == fresh.rpartition("/")[2]
            if shared > 0.5 or (shared and same_name):
                pairs.append((-_likeness(before[gone], after[fresh]), -shared, not same_name, gone, fresh))
    renamed: dict[str, str] = {}
    for *_, gone, fresh in sorted(pairs):
        if gone not in renamed and fresh not in renamed.values():
            renamed[gone] = fresh
    return renamed


def _habits(manifest: Manifest) -> dict[str, set[tuple[str, str, str]]]:
    habits: dict[str, set[tuple[str, str, str]]] = {}
    for name, action in manifest.actions.items():
        for use in action.uses:
            habits.setdefault(use.root, set()).add((name, use.gate.text, use.on_denied.effect))
    return habits


def _likeness(left: set[Any], right: set[Any]) -> float:
    return len(left & right) / len(left | right)


def _subjects(action: Action) -> dict[Subject, None]:
    gates = [action.gate, *(use.gate for use in action.uses)]
    atoms = (atom for gate in gates for term in gate.any_of for atom in term)
    return dict.fromkeys(Subject(setting=a.subject.setting) if a.subject.setting else a.subject for a in atoms)


def _defaults(subject: Subject, old: Manifest, new: Manifest) -> Iterator[DefaultChange]:
    if subject.kind in old.kinds and subject.kind in new.kinds:
        before, after = (dict(each.kinds[subject.kind].defaults).get(subject.path) for each in (old, new))
        if before != after:
            yield DefaultChange(subject, "CRD", before, after)
    was, now = old.settings.get(subject.setting), new.settings.get(subject.setting)
    if not (was and now):
        return
    if was.default != now.default:
        yield DefaultChange(subject, "program", was.default, now.default)
    before, after = chart_default(old, subject.setting), chart_default(new, subject.setting)
    if None not in (before, after) and before != after and (before, after) != (was.default, now.default):
        yield DefaultChange(subject, "chart", before, after)
    if was.helm and now.helm and was.helm != now.helm:
        yield DefaultChange(subject, "Helm path", was.helm, now.helm)


def _is_called(name: str, *manifests: Manifest) -> bool:
    return all(manifest.actions[name].uses for manifest in manifests)


def _implying(action: Action) -> tuple[str, ...]:
    return tuple(sorted({each.action for each in action.implied_by}))


def _tag_keys(manifest: Manifest, name: str) -> set[str]:
    tags = (tag for use in manifest.actions[name].uses for tagging in use.request.taggings for tag in tagging.tags)
    return {"".join(p if isinstance(p, str) else "*" for p in tag.key) for tag in tags}


def _new_writes(before: Action, after: Action) -> tuple[Write, ...]:
    known = {(write.verb, write.kind) for use in before.uses for write in use.unlocks}
    writes = (write for use in after.uses for write in use.unlocks)
    return tuple(dict.fromkeys(write for write in writes if (write.verb, write.kind) not in known))
