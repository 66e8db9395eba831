"""The sentences that `explain`, `diff` and `report` all say about gates, calls and grants."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

from analyzer.deployment.model import identity
from analyzer.evidence.grants import Grant, grants_of
from analyzer.evidence.quotes import Quotes
from analyzer.manifest.calls import Call, failing_uses, root_names
from analyzer.manifest.compare import chart_default
from analyzer.manifest.gate import ANY_ELEMENT, Atom, Gate, Subject
from analyzer.manifest.location import Location
from analyzer.manifest.model import STARTUP, Assumption, Effect, Gap, Holdup, Hop, Manifest, Toggle, Use, Write
from analyzer.manifest.published import PublishedPolicy
from analyzer.manifest.wording import gate_text, subject_text
from analyzer.render.document import Fact, Line, Span, Table, code, codes, listed, place, strong

Terms = Sequence[Sequence[Atom]]

EDGE_NOTES = {"assumed": " (hands the next to unseen code)", "handoff": " (queues the request)"}
MEANINGS: dict[Effect, str] = {
    "crash": "the process exits",
    "not-ready": "a readiness condition never turns true",
    "retries": "the attempt fails, and is made again",
    "stops": "the error is swallowed, and the caller never runs again",
    "unknown": "the error could not be followed",
    "tolerated": "work goes on without the result",
}


class Teller:
    """Puts one manifest into words."""

    def __init__(self, manifest: Manifest, quotes: Quotes | None = None) -> None:
        self.manifest = manifest
        self.quotes = quotes or {}
        self.names = root_names(manifest)

    def root(self, use: Use) -> Span:
        return Span(self.names[STARTUP]) if use.root == STARTUP else code(self.names[use.root])

    def title(self, use: Use) -> Line:
        return [self.root(use), *([f", {every(use.interval_seconds)}"] if use.interval_seconds else [])]

    def gate(self, terms: Terms) -> Line:
        """The gate's words, with what a user would type set as code."""
        settings = self.manifest.settings
        subjects = {subject for term in terms for atom in term for subject in (atom.subject, _owner(atom.subject))}
        names = sorted({subject_text(subject, settings) for subject in subjects}, key=len, reverse=True)
        text = gate_text(terms, settings)
        pieces = re.split(f"({'|'.join(map(re.escape, names))})", text) if names else [text]
        return [code(piece) if index % 2 else piece for index, piece in enumerate(pieces) if piece]

    def when(self, gate: Gate) -> Line:
        return ["always"] if is_always(gate) else ["when ", *self.gate(gate.any_of)]

    def tests(self, terms: Terms, *, described: bool = False) -> list[Line]:
        """For each thing that a gate tests: its other names, its default, and the lines that test it."""
        places: dict[Subject, dict[Location, None]] = {}
        for atom in (atom for term in terms for atom in term):
            places.setdefault(_owner(atom.subject), {}).update(dict.fromkeys(atom.at))
        return [
            [
                *self.subject(subject),
                *([": tested at ", *listed(map(self._test, at), ", ")] if at else []),
                *(self._described(subject) if described else []),
            ]
            for subject, at in places.items()
            if at or subject.setting
        ]

    def _described(self, subject: Subject) -> Line:
        at = setting.helm_at if (setting := self.manifest.settings.get(subject.setting)) else None
        return self.comment("declaration", at, ". ", Span("The chart", at=at), " says")

    def _test(self, at: Location) -> Line:
        quote = self.quotes.get(("test", at))
        return [place(at), " (", code(quote), ")"] if quote else [place(at)]

    def subject(self, subject: Subject) -> Line:
        name, setting = subject_text(subject, self.manifest.settings), self.manifest.settings.get(subject.setting)
        if setting is None:
            return [code(name)]
        flag = "--{} {}".format(*setting.entry_of) if setting.entry_of else setting.flag and f"--{setting.flag}"
        aliases = [each for each in (flag, setting.env and f"${setting.env}") if each and each != name]
        line: list[Span | str] = [code(name), *([" (", *codes(aliases, ", "), ")"] if aliases else [])]
        if setting.default is not None:
            is_duration = setting.type == "duration" and not isinstance(setting.default, str)
            line += [
                ", default ",
                code(f"{float(setting.default) / 1e9:g}s" if is_duration else value(setting.default)),
            ]
        charted = chart_default(self.manifest, subject.setting)
        if charted is not None and type(charted) is type(setting.default):
            line += (
                [" in the chart too"]
                if charted == setting.default
                else [", but ", code(value(charted)), " in the chart"]
            )
        return line

    def effect(self, use: Use) -> Line:
        denial = use.on_denied
        line: list[Span | str] = [Span(denial.effect, denial.effect, denial.at), ": "]
        if denial.effect == "stops":
            swallows = "logs the error once" if denial.logged else "swallows the error"
            return [*line, f"it {swallows}, and does not run again until the process restarts"]
        if denial.effect != "not-ready":
            at_start = " as it starts" if denial.effect == "crash" and use.root == STARTUP else ""
            return [*line, MEANINGS[denial.effect] + at_start]
        condition: Line = ["the condition ", code(denial.condition)] if denial.condition else ["a readiness condition"]
        return [*line, *condition, f" never turns true, so the {denial.kind or 'resource'} does not become ready"]

    def facts(self, use: Use, *, path: bool = True, after: Sequence[Use] = ()) -> Iterator[Fact]:
        """`after` are the uses that were just told, whose tests and paths are not repeated."""
        root = self.manifest.roots.get(use.root)
        if root and root.registered_at:
            how = ["unconditionally"] if is_always(root.gate) else self.when(root.gate)
            yield Fact("Registered", [*how, ", at ", place(root.registered_at)])
        when = ["under any configuration"] if is_always(use.gate) else self.when(use.gate)
        tests = all(use.gate != earlier.gate for earlier in after)
        yield Fact("Calls", [code(use.operation, use.site), " ", *when], self.tests(use.gate.any_of) if tests else ())
        if use.conditions:
            yield Fact("At run time", ["only if ", *listed(Span(each.text, at=each.at) for each in use.conditions)])
        if path and len(use.path) > 1:
            yield _path(use.path, after[-1].path if after else ())
        yield Fact("If denied", self.effect(use))
        if log := use.on_denied.log:
            quote = self.quotes.get(("message", log))
            label = "Logs" if use.on_denied.logged else "Error text"
            yield Fact(label, [Span(quote, "quote", log)] if quote else ["at ", place(log)])

    def knock_on(self, uses: Iterable[Use]) -> Iterator[Fact]:
        """What follows where a denial keeps a resource from being ready."""
        kinds = list(dict.fromkeys(use.on_denied.kind for use in uses if use.on_denied.kind))
        lines: list[Line] = []
        for kind in kinds:
            for holdup in self.manifest.while_not_ready.get(kind, ()):
                lines.append([f"while the {kind} is not ready, ", *self._holdup(holdup)])
                kinds += [holdup.kind] if holdup.kind and holdup.kind not in kinds else []
        if lines:
            yield Fact("Knock-on", [], lines)

    def _holdup(self, holdup: Holdup) -> Line:
        deeds: list[Line] = [["leaves it out of its work"]] if holdup.skips else []
        if holdup.condition:
            deeds += [["keeps ", code(holdup.condition), f" from being true, so the {holdup.kind} is not ready either"]]
        if holdup.writes:
            verbs = (Span(write_name(write), at=write.at) for write in holdup.writes)
            deeds += [["stops short of ", *listed(verbs)]]
        if holdup.log and (quote := self.quotes.get(("message", holdup.log))):
            deeds += [["logs ", Span(quote, "quote", holdup.log)]]
        return [code(_with_parent(holdup.function), holdup.at), " ", *listed(deeds)]

    def stand_ins(self, action: str) -> Iterator[Fact]:
        for each in self.manifest.actions[action].stand_ins:
            built, _, method = short_function(each.method).rpartition(".")
            line: list[Span | str] = [*self.when(each.gate), ", the program builds ", code(built), " at "]
            line += [place(each.built_at), ". Its ", code(method, each.at)]
            yield Fact("Instead", [*line, " is a no-op" if each.is_no_op else " is called instead"])

    def writes(self, writes: Iterable[Write]) -> list[Line]:
        """One line for each verb and kind, with what the source's own comment says of it, and then their toggles."""
        kinds: dict[tuple[str, str, str | None], list[Location]] = {}
        toggles: dict[Atom, tuple[Toggle, list[Write]]] = {}
        for write in writes:
            kinds.setdefault((write.system, write.verb, write.kind), []).append(write.at)
            for toggle in write.only_if:
                toggles.setdefault(toggle.atom, (toggle, []))[1].append(write)
        lines: list[Line] = []
        for (system, verb, kind), places in kinds.items():
            what: Line = (
                [code(verb), " in AWS"]
                if system == "aws"
                else [strong(f"{verb} {kind or 'an object'}"), " in Kubernetes"]
            )
            says = self.comment("comment", places[0], ". The comment there") if len(places) == 1 else []
            lines.append([*what, ", at ", *listed(map(place, places), ", "), *says])
        for toggle, guarded in toggles.values():
            is_all = len(guarded) == sum(map(len, kinds.values()))
            which = ["All of this"] if is_all else ["What is at ", *listed(place(write.at) for write in guarded)]
            lines.append([*which, " happens only while ", *self._toggle(toggle)])
        return lines

    def _toggle(self, toggle: Toggle) -> Line:
        tested: Line = [" (tested at ", place(toggle.at), ")"]
        if toggle.declared_at is None:
            return [*self.gate([[toggle.atom]]), *tested]
        return [
            *(code(short_function(toggle.name), toggle.declared_at), f" is {value(toggle.wanted)}", *tested),
            ". It always is: the source fixes its value, and no setting changes it",
            *self.comment("declaration", toggle.declared_at, ". Its comment"),
        ]

    def comment(self, kind: str, at: Location | None, *lead: Span | str) -> Line:
        quote = self.quotes.get((kind, at)) if at else None
        return [*lead, f": “{quote}”"] if quote else []

    def others(self, call: Call) -> Table:
        """The roots that are folded into a call."""
        gated = any(use.gate.text != call.lead.gate.text for use in call.others)
        rows: list[list[Line]] = [
            [
                [self.root(use)._replace(at=use.path[0] if use.path else None)],
                [every(use.interval_seconds) if use.interval_seconds else "-"],
                *[self._beyond(use.gate, call.lead.gate)] * gated,
            ]
            for use in call.others
        ]
        return Table(["Caller", "Runs", "Gate"][: 2 + gated], rows)

    def _beyond(self, gate: Gate, lead: Gate) -> Line:
        """A gate in terms of the one that was just shown."""
        if gate.text == lead.text:
            return ["the same"]
        shared = {identity(atom) for term in lead.any_of for atom in term}
        rests = [[atom for atom in term if identity(atom) not in shared] for term in gate.any_of]
        if shared and len(lead.any_of) == 1 and all(rests) and all(shared <= {*map(identity, t)} for t in gate.any_of):
            return ["that, and ", *self.gate(rests)]
        return self.gate(gate.any_of)

    def implications(self, action: str) -> Iterator[Fact]:
        found = self.manifest.actions[action].implied_by
        groups: dict[tuple[str, str], list[Location]] = {}
        for each in found:
            groups.setdefault((each.action, each.reason), []).append(each.site)
        lines = [
            [code(caller), f", as {reason.rstrip('.')}: ", *listed(map(place, dict.fromkeys(sites)), ", ")]
            for (caller, reason), sites in groups.items()
        ]
        if lines:
            yield Fact("Implied by", [], lines)

    def worst(self, action: str) -> Span:
        uses = failing_uses(self.manifest, action)
        return effect_word(uses[0] if uses else None)

    def upstream(self, action: str) -> Iterator[Fact]:
        policy = self.manifest.published_policy
        if policy and (found := grants_of(self.manifest, action)):
            lines = [["grants it in ", *grant_line(grant)] for grant in found]
            yield Fact("Upstream", lines[0]) if len(lines) == 1 else Fact("Upstream", [], lines)
        elif policy and action in policy.only_in_code:
            yield Fact("Upstream", [Span("its published policy", at=policy.at), " does not grant it"])


def is_always(gate: Gate) -> bool:
    return not all(gate.any_of)


def effect_word(use: Use | None) -> Span:
    return Span(use.on_denied.effect, use.on_denied.effect, use.on_denied.at) if use else Span("unknown", "unknown")


def every(seconds: float) -> str:
    if seconds > 60 and not seconds % 60:
        return f"every {seconds / 60:g} min" if seconds % 3600 else f"every {seconds / 3600:g} h"
    return f"every {seconds:g} s"


def value(default: object) -> str:
    return json.dumps(default, ensure_ascii=False)


def short_function(function: str) -> str:
    return function.rpartition("/")[2]


def _with_parent(function: str) -> str:
    """Packages such as `provisioning` and `static/provisioning` differ only in the directory above."""
    *above, name = function.split("/")
    return name if len(above) < 3 or above[-1] in ("pkg", "internal", "controllers") else f"{above[-1]}/{name}"


def write_name(write: Write) -> str:
    return f"{write.verb} {write.kind or ''}".strip()


def _path(path: Sequence[Hop], told: Sequence[Hop]) -> Fact:
    lines: list[Line] = [
        ["→ " * bool(index), code(short_function(hop.function), hop), EDGE_NOTES.get(hop.edge, "")]
        for index, hop in enumerate(path)
    ]
    shared = next((index for index, (own, other) in enumerate(zip(path, told, strict=False)) if own != other), 0)
    return (
        Fact("Path", [f"the first {shared} hops above, then"], lines[shared:])
        if shared > 2
        else Fact("Path", [], lines)
    )


def statement_name(grant: Grant) -> Span:
    return code(grant.statement.sid or grant.statement.document, grant.at)


def conditions_of(grant: Grant) -> Line:
    keys = list(dict.fromkeys(key for tests in grant.statement.conditions.values() for key in tests))
    return ["conditioned on ", *codes(keys)] if keys else ["with no condition"]


def grant_line(grant: Grant) -> Line:
    resources = grant.statement.resources
    on = codes(resources) if len(resources) == 1 else [f"{len(resources)} resource patterns"]
    return [statement_name(grant), ", on ", "all but " * grant.statement.not_resource, *on, ", ", *conditions_of(grant)]


def published_line(policy: PublishedPolicy) -> Line:
    line: list[Span | str] = ["It is published in ", code(policy.at.file, policy.at), "."]
    if policy.only_in_code:
        line += [" It lacks ", *codes(policy.only_in_code), ", which the code can need."]
    if policy.only_in_policy:
        line += [" It grants ", *codes(policy.only_in_policy), ", which the code does not need."]
    return (
        line if policy.only_in_code or policy.only_in_policy else [*line, " Its actions are those that the code needs."]
    )


def assumption_line(assumption: Assumption) -> Line:
    return [f"{assumption.reason.rstrip('.')} (", place(assumption.at), ")"]


def gap_line(gap: Gap) -> Line:
    return [place(gap.at), f": {gap.reason} ({gap.kind})"]


def _owner(subject: Subject) -> Subject:
    """The list that holds a field, which is what a user adds or removes."""
    path = subject.path
    return Subject(subject.setting, subject.kind, path[: path.index(ANY_ELEMENT)] if ANY_ELEMENT in path else path)
