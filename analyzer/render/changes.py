"""A change to an action that both versions have, in words."""

from collections.abc import Iterable, Iterator, Sequence

from analyzer.manifest.calls import failing_uses, fold
from analyzer.manifest.compare import Change, DefaultChange, RootChange, TagChange
from analyzer.manifest.gate import Gate
from analyzer.manifest.model import Effect, Use
from analyzer.manifest.wording import subject_text
from analyzer.render.document import Line, Span, code, codes, listed, place
from analyzer.render.facts import Teller, effect_word, is_always, value

_PLACES_SHOWN = 3


def headlines(change: Change, old: Teller, new: Teller) -> Iterator[Line]:
    """What changed for the action as a whole."""
    if change.effects[0] != change.effects[1]:
        yield new_effect(change.effects[0], next(iter(failing_uses(new.manifest, change.action)), None), new)
    yield from gate_lines(change, old, new)


def gate_lines(change: Change, old: Teller, new: Teller) -> Iterator[Line]:
    if change.gate:
        yield _regated(change.gate.before, change.gate.after, old, new)
    yield from (_default(each, new) for each in change.defaults)


def new_effect(before: Effect, use: Use | None, new: Teller) -> Line:
    line: Line = ["a denial was ", Span(before, before), ", and is now ", effect_word(use)]
    if use is None:
        return line
    return [*line, " in ", new.root(use), *([] if is_always(use.gate) else [", ", *new.when(use.gate)])]


def details(change: Change, old: Teller, new: Teller) -> Iterator[Line]:
    """What changed for each root."""
    for call in fold(root.after[0] for root in change.roots if not root.before):
        callers = listed(new.root(use) for use in call.uses)
        when = [" ", *new.when(call.lead.gate)] if not is_always(call.lead.gate) else []
        yield [Span("now called", at=call.lead.site), " by ", *callers, *when, "; if denied, ", effect_word(call.lead)]
    if gone := [root.before[0] for root in change.roots if not root.after]:
        yield ["no longer called by ", *listed(map(old.root, gone))]
    for root in change.roots:
        if root.on_denied:
            effects = [*_effects(root.before), ", and is now ", *_effects(root.after)]
            yield ["in ", new.root(root.after[0]), ", a denial was ", *effects]
        if root.gate:
            yield ["in ", new.root(root.after[0]), ", ", *_root_gate(root, old, new)]
    before, after = change.implied_by
    for words, actions in (("now", sorted({*after} - {*before})), ("no longer", sorted({*before} - {*after}))):
        if actions:
            yield [f"{words} implied by ", *codes(actions)]


def merged(lines: Iterable[tuple[str, Line]]) -> list[Line]:
    """Actions of which the very same is said, with the same evidence, share a line."""
    alike: dict[tuple[Span | str, ...], list[str]] = {}
    for action, line in lines:
        alike.setdefault(tuple(line), []).append(action)
    return [[*codes(actions), ": ", *line] for line, actions in alike.items()]


def tag_line(change: TagChange) -> Line:
    parts = [
        [verb, *codes(keys)]
        for verb, keys in (("now sends ", change.added), ("no longer sends ", change.removed))
        if keys
    ]
    return [code(change.action), " ", *listed(parts, "; it ")]


def _regated(before: Gate, after: Gate, old: Teller, new: Teller) -> Line:
    """Says only the difference, where that is whole alternatives."""
    was, now = (
        {frozenset((atom.subject, atom.test, atom.value, atom.negated) for atom in term): term for term in gate.any_of}
        for gate in (before, after)
    )
    gained, lost = [now[key] for key in now if key not in was], [was[key] for key in was if key not in now]
    if gained and not lost:
        line = ["now also needed when ", *new.gate(gained)]
    elif lost and not gained:
        line = ["no longer needed when ", *old.gate(lost)]
    else:
        line = ["now needed ", *new.when(after), "; before, ", *old.when(before)]
    places = list(dict.fromkeys(at for term in gained for atom in term for at in atom.at[:1]))[:_PLACES_SHOWN]
    return [*line, *([" (", *listed(map(place, places), ", "), ")"] if places else [])]


def _root_gate(root: RootChange, old: Teller, new: Teller) -> Line:
    before, after = (
        Gate("", tuple(dict.fromkeys(term for use in uses for term in use.gate.any_of)))
        for uses in (root.before, root.after)
    )
    return _regated(before, after, old, new)


def _default(change: DefaultChange, new: Teller) -> Line:
    setting = new.manifest.settings.get(change.subject.setting)
    name = code(subject_text(change.subject, new.manifest.settings), setting.at if setting else None)
    if change.of == "Helm path":
        return ["the Helm value ", code(change.before), " is now ", name]
    whose = "the default" if change.of == "program" else f"the {change.of}'s default"
    return [f"{whose} of ", name, " was ", code(value(change.before)), ", and is now ", code(value(change.after))]


def _effects(uses: Sequence[Use]) -> Line:
    return listed(map(effect_word, {use.on_denied.effect: use for use in reversed(uses)}.values()), " or ")
