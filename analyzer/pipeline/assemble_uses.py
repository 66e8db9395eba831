"""Group what the walk reached into the manifest's actions, uses and roots."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, reduce

from msgspec import Struct

from analyzer.aws.implied import chosen_actions, implied_actions
from analyzer.aws.operations import access_level
from analyzer.denial.intervals import interval_seconds
from analyzer.denial.trace import Denials, Verdict, worst
from analyzer.denial.unlocks import writes_of
from analyzer.gates.conditions import run_time_conditions
from analyzer.gates.logic import FALSE, Formula, Logic
from analyzer.gates.settings import SettingsEvaluator
from analyzer.gates.simplify import Gates
from analyzer.gates.walk import Reach, Walk
from analyzer.graph import model
from analyzer.graph.model import Edge, Instance, Site
from analyzer.graph.roots import registration
from analyzer.graph.sdk import Operation
from analyzer.manifest.gate import ALWAYS, Subject
from analyzer.manifest.location import Location
from analyzer.manifest.model import STARTUP, Action, Denial, EdgeKind, Hop, Implication, Root, Use, Write
from analyzer.manifest.request import Request
from analyzer.requests.describe import Requests
from analyzer.requests.evaluator import RequestEvaluator

Line = tuple[Location, Operation]
Consequence = tuple[Denial, tuple[Write, ...]]


class _Draft(Struct, eq=False):
    """One root and one line, over all the contexts in which that line was analysed."""

    root: model.Root | None
    site: Site
    edges: list[Edge]
    cost: tuple[object, ...]
    gate: Formula = FALSE
    contexts: list[tuple[model.Root | None, Site]] = []


class Uses:
    def __init__(self, evaluator: SettingsEvaluator, walk: Walk) -> None:
        self._evaluator, self._logic, self._walk = evaluator, evaluator.logic, walk
        self._interval = cache(lambda edge: interval_seconds(evaluator, edge))
        self._drafts: dict[tuple[str, Line], _Draft] = {}
        self._sites: dict[Line, dict[Site, None]] = {}
        self._requests: dict[Line, Request] = {}
        self.kinds: dict[str, str] = {}
        self.subjects: set[Subject] = set()
        for (root, site), reach in walk.reaches.items():
            if site and site.operation.actions:
                line = site.origin.location, site.operation
                self._sites.setdefault(line, {})[site] = None
                self._add(root, site, line, reach).contexts.append((root, site))

    def describe_requests(self) -> None:
        evaluator = self._evaluator
        describer = RequestEvaluator(evaluator.graph, Logic(), evaluator.created_kinds)
        requests = Requests(describer)
        self._requests = {line: requests.of(list(self._sites[line])) for line in sorted(self._sites, key=_line_order)}
        self.kinds = describer.kinds
        self.subjects = {subject for request in self._requests.values() for subject in _subjects(request)}
        for name in {subject.setting for subject in self.subjects} & describer.settings.keys():
            evaluator.settings.setdefault(name, describer.settings[name])

    def consequences(self) -> list[Consequence]:
        """Of a denial, for each use. They are plain data, so that another process can work them out."""
        denials = cache(Denials(self._evaluator, self._walk.taken).of)
        verdicts = {
            key: reduce(
                worst, (denials(site).get(root) or Verdict("unknown", key[1][0]) for root, site in each.contexts)
            )
            for key, each in self._drafts.items()
        }
        return [(each.denial(), writes_of(self._evaluator.flow, each.skipped)) for each in self._shared(verdicts)]

    def _add(self, root: model.Root | None, site: Site, line: Line, reach: Reach) -> _Draft:
        edges = reach.path.edges()
        starts = [index for index, edge in enumerate(edges) if root and edge.root == root]
        edges = edges[starts[-1 if root and root.kind != "loop" else 0] :] if starts else edges
        draft = _Draft(root, site, edges, (reach.path[:2], [_line_order((edge.origin.location,)) for edge in edges]))
        known = self._drafts.setdefault((root.name if root else STARTUP, line), draft)
        if draft.cost < known.cost:
            known.site, known.edges, known.cost = site, edges, draft.cost
        known.gate = self._logic.either(known.gate, reach.gate)
        return known

    def _shared(self, verdicts: dict[tuple[str, Line], Verdict]) -> Iterator[Verdict]:
        """Denied credentials fail every call; a denial that is swallowed comes back where the function tries again."""
        by_function: dict[tuple[str, Operation, Instance], list[Verdict]] = {}
        by_root: dict[str, list[Verdict]] = {}
        for (root, line), draft in self._drafts.items():
            by_function.setdefault((root, line[1], _outermost(draft.site)), []).append(verdicts[root, line])
            by_root.setdefault(root, []).append(verdicts[root, line])
        for (root, line), draft in self._drafts.items():
            verdict = verdicts[root, line]
            if draft.site.is_credential:
                verdict = reduce(worst, by_root[root])
            elif verdict.effect == "tolerated":
                retried = reduce(worst, by_function[root, line[1], _outermost(draft.site)])
                verdict = retried if retried.effect != "tolerated" else verdict
            yield verdict

    def actions(self, gates: Gates, consequences: list[Consequence]) -> dict[str, Action]:
        if_denied = dict(zip(self._drafts, consequences, strict=True))
        uses: dict[str, list[Use]] = {}
        implied: dict[str, dict[tuple[str, Line, str], Formula]] = {}
        formulas: dict[str, Formula] = {}
        for root, line in sorted(self._drafts, key=lambda key: (key[0] != STARTUP, key[0], _line_order(key[1]))):
            draft = self._drafts[root, line]
            if not gates.of(draft.gate).any_of:
                continue
            use = self._use(root, line, gates, if_denied[root, line])
            for action in chosen_actions(line[1].actions or (), use.request):
                uses.setdefault(action, []).append(use)
                formulas[action] = self._logic.either(formulas.get(action, FALSE), draft.gate)
                for other, reason in implied_actions(action, use.request):
                    known = implied.setdefault(other, {})
                    known[action, line, reason] = self._logic.either(
                        known.get((action, line, reason), FALSE), draft.gate
                    )
                    formulas[other] = self._logic.either(formulas.get(other, FALSE), draft.gate)
        return {
            name: Action(
                access_level(name),
                gates.of(formulas[name]),
                tuple(
                    Implication(action, line[0], reason, gates.of(formula))
                    for (action, line, reason), formula in sorted(
                        implied.get(name, {}).items(), key=lambda item: (item[0][0], _line_order(item[0][1]))
                    )
                ),
                tuple(uses.get(name, ())),
            )
            for name in sorted(formulas)
        }

    def _use(self, root: str, line: Line, gates: Gates, consequence: Consequence) -> Use:
        draft = self._drafts[root, line]
        edges = draft.edges[1:] if draft.root else draft.edges
        hops = [_hop(edge.origin, edge.kind) for edge in edges] + [_hop(draft.site.origin, "static")]
        denial, unlocked = consequence
        return Use(
            root,
            line[0],
            line[1].name,
            tuple(hops),
            gates.of(draft.gate),
            denial,
            self._interval(draft.edges[0]) if draft.root else None,
            run_time_conditions(self._evaluator, [*(edge.origin for edge in edges), draft.site.origin]),
            unlocked,
            self._requests[line],
        )

    def roots(self, gates: Gates) -> dict[str, Root]:
        main = self._evaluator.flow.entries[0]
        found = {}
        for (name, _), draft in sorted(self._drafts.items(), key=lambda item: (item[0][0], item[1].cost)):
            if name in found or not gates.of(draft.gate).any_of:
                continue
            if draft.root is None:
                found[name] = Root("startup", main.file.location(main.body.line), None, ALWAYS, None)
                continue
            edge = draft.edges[0]
            gate = gates.of(self._walk.reaches[draft.root, None].gate)
            at = edge.callee.file.location(edge.callee.body.line)
            found[name] = Root(draft.root.kind, at, registration(edge), gate, self._interval(edge))
        return found


def _hop(origin: model.Invocation, kind: EdgeKind) -> Hop:
    at = origin.location
    return Hop(at.file, at.line, at.url, at.module, function=origin.instance.name, edge=kind)


def _outermost(site: Site) -> Instance:
    instance = site.origin.instance
    while instance.parent:
        instance = instance.parent
    return instance


def _line_order(line: Line | tuple[Location]) -> tuple[object, ...]:
    return line[0].module, line[0].file, line[0].line, *line[1:]


def _subjects(request: Request) -> Iterator[Subject]:
    texts = [text for texts in request.fields.values() for text in texts]
    for tagging in request.taggings:
        texts += [tagging.merged, *(text for tag in tagging.tags for text in (tag.key, tag.value))]
    return (piece for text in texts for piece in text if isinstance(piece, Subject))
