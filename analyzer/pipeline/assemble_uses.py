"""Turn drafts into the manifest's actions, uses and roots."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cache

from analyzer.aws.implied import chosen_actions, implied_actions
from analyzer.aws.operations import access_level
from analyzer.denial.intervals import interval_seconds
from analyzer.gates.conditions import Conditions
from analyzer.gates.logic import FALSE, Formula
from analyzer.gates.settings import SettingsEvaluator
from analyzer.gates.simplify import Gates
from analyzer.gates.stand_ins import is_no_op, stand_ins
from analyzer.gates.walk import Walk
from analyzer.graph.model import Edge, Invocation
from analyzer.graph.roots import built_at, registration
from analyzer.manifest.gate import ALWAYS
from analyzer.manifest.location import Location
from analyzer.manifest.model import STARTUP, Action, Denial, EdgeKind, Hop, Implication, Root, StandIn, Use, Write
from analyzer.manifest.request import Request
from analyzer.pipeline.assemble_denials import Consequences
from analyzer.pipeline.drafts import Draft, Drafts, Line, line_order


class Uses:
    def __init__(self, drafts: Drafts, evaluator: SettingsEvaluator, gates: Gates) -> None:
        self._drafts, self._evaluator, self._logic, self._gates = drafts, evaluator, evaluator.logic, gates
        self._conditions = Conditions(evaluator)
        self._interval = cache(lambda edge: interval_seconds(evaluator, edge))

    def actions(self, requests: Mapping[Line, Request], consequences: Consequences) -> dict[str, Action]:
        gates, if_denied = self._gates, dict(zip(self._drafts, consequences.of_uses, strict=True))
        uses: dict[str, list[Use]] = {}
        paths: dict[str, list[Edge]] = {}
        implied: dict[str, dict[tuple[str, Line, str], Formula]] = {}
        formulas: dict[str, Formula] = {}
        for root, line in sorted(self._drafts, key=lambda key: (key[0] != STARTUP, key[0], line_order(key[1]))):
            draft = self._drafts[root, line]
            if not gates.of(draft.gate).any_of:
                continue
            use = self._use(root, draft, requests[line], *if_denied[root, line])
            for action in chosen_actions(line[1].actions or (), use.request):
                uses.setdefault(action, []).append(use)
                paths.setdefault(action, []).extend(draft.edges)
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
                        implied.get(name, {}).items(), key=lambda item: (item[0][0], line_order(item[0][1]))
                    )
                ),
                tuple(uses.get(name, ())),
                self._stand_ins(paths.get(name, ()), formulas[name]),
            )
            for name in sorted(formulas)
        }

    def _use(self, root: str, draft: Draft, request: Request, denial: Denial, unlocked: tuple[Write, ...]) -> Use:
        origin, edges = draft.site.origin, draft.edges[1:] if draft.root else draft.edges
        return Use(
            root,
            origin.location,
            draft.site.operation.name,
            (*(_hop(edge.origin, edge.kind) for edge in edges), _hop(origin, "static")),
            self._gates.of(draft.gate),
            denial,
            self._interval(draft.edges[0]) if draft.root else None,
            self._conditions.on([*(edge.origin for edge in edges), origin]),
            unlocked,
            request,
        )

    def _stand_ins(self, edges: Iterable[Edge], needed: Formula) -> tuple[StandIn, ...]:
        found: dict[Location, StandIn] = {}
        for edge, when in stand_ins(self._evaluator, edges, needed):
            callee, gate = edge.callee, self._gates.of(when)
            if gate.any_of and (at := built_at(edge.subjects[0])):
                declared = callee.file.location(callee.body.line)
                found.setdefault(at, StandIn(callee.name, declared, at, gate, is_no_op(callee)))
        return tuple(found.values())

    def roots(self, walk: Walk) -> dict[str, Root]:
        gates, main = self._gates, self._evaluator.flow.entries[0]
        found = {}
        for (name, _), draft in sorted(self._drafts.items(), key=lambda item: (item[0][0], item[1].cost)):
            if name in found or not gates.of(draft.gate).any_of:
                continue
            if draft.root is None:
                found[name] = Root("startup", main.file.location(main.body.line), None, ALWAYS, None)
                continue
            edge = draft.edges[0]
            gate = gates.of(walk.reaches[draft.root, None].gate)
            at = edge.callee.file.location(edge.callee.body.line)
            found[name] = Root(draft.root.kind, at, registration(edge), gate, self._interval(edge))
        return found


def _hop(origin: Invocation, kind: EdgeKind) -> Hop:
    at = origin.location
    return Hop(at.file, at.line, at.url, at.module, function=origin.instance.name, edge=kind)
