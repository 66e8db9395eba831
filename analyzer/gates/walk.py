"""Walk from the program's entries to its SDK sites: AND along a path, OR across paths.

What an instance can reach is computed once for each combination of the arguments that its guards looked at, so a
diamond of calls costs no more than a chain. Instances that recurse are walked with unknown arguments.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from analyzer.gates.logic import FALSE, TRUE, Formula
from analyzer.gates.settings import SettingsEvaluator
from analyzer.gates.values import Frame, Value
from analyzer.golang import ir
from analyzer.golang.types import Type
from analyzer.graph.model import Edge, Instance, Invocation, Root, Site

_MAX_VARIANTS = 24
_UNCERTAINTY = {"static": 0, "dynamic": 1, "handoff": 1, "assumed": 100}


class Path(NamedTuple):
    """Edges as a linked list, with the cost by which one path is preferred: fewer uncertain edges, then fewer."""

    uncertainty: int = 0
    length: int = 0
    edge: Edge | None = None
    rest: Path | None = None

    def edges(self) -> list[Edge]:
        found, path = [], self
        while path.edge and path.rest:
            found.append(path.edge)
            path = path.rest
        return found


class Reach(NamedTuple):
    gate: Formula
    path: Path


Reaches = dict[tuple[Root | None, Site | None], Reach]
"""By root (None for start-up) and site. Without a site: when the root is registered."""


class Walk:
    def __init__(self, evaluator: SettingsEvaluator) -> None:
        self._evaluator, self._graph, self._logic = evaluator, evaluator.graph, evaluator.logic
        self._known: dict[tuple[object, ...], list[tuple[dict[int, Value], Reaches]]] = {}
        self._cyclic: dict[Instance, Reaches] = {}
        self.taken: set[Edge] = set()
        """The edges that some path may take."""
        self.reaches: Reaches = {}
        for entry in list(evaluator.flow.entries):
            if entry in self._graph.leads_to_aws:
                self._merge(self.reaches, self._summary(Frame(entry)), TRUE, None)

    def _summary(self, frame: Frame) -> Reaches:
        if frame.instance in self._graph.cycles:
            return self._cycle_summary(frame.instance)
        variants = self._known.setdefault((frame.instance, frame.parent, frame.is_idle, frame.held), [])
        if len(variants) >= _MAX_VARIANTS:
            frame = Frame(frame.instance, None, frame.parent, is_idle=frame.is_idle, held=frame.held)
        parameters = frame.instance.body.parameters
        for used, reaches in variants:
            if all(self._evaluator.value(frame, parameters[index]) == value for index, value in used.items()):
                return reaches
        reaches = {}
        for invocation, edge, entered, when in self._steps(frame):
            self._add_step(reaches, invocation, edge, entered, when)
        variants.append((dict(frame.used), reaches))
        return reaches

    def _steps(self, frame: Frame) -> Iterator[tuple[Invocation, Edge | None, Frame | None, Formula]]:
        """Each site (with no edge) and each callee's frame that this frame may get to, and when."""
        evaluator = self._evaluator
        for invocation, edges in self._graph.steps(frame.instance):
            by_type: dict[Type | None, list[Edge]] = {}
            for edge in edges:
                by_type.setdefault(edge.subjects[-1].type if edge.via == () else None, []).append(edge)
            for case, chosen in self._cases(frame, invocation):
                reached = self._logic.both(chosen, evaluator.reached(case, invocation.effect.guard))
                if reached is FALSE:
                    continue
                if invocation.sites:
                    yield invocation, None, None, reached
                for edge in self._candidates(case, invocation, by_type):
                    for entered, when in evaluator.enter(case, edge, 0):
                        yield invocation, edge, entered, self._logic.both(reached, when)

    def _candidates(self, frame: Frame, invocation: Invocation, by_type: dict[Type | None, list[Edge]]) -> list[Edge]:
        """A call on objects that are known need not look at the methods of other types."""
        call = invocation.effect
        types: Iterable[Type | None] = by_type
        if len(by_type) > 1 and type(call) is ir.Call and type(call.callee) is ir.Select:
            known, others = self._evaluator.receivers(frame, call.callee, ())
            types = by_type if others else [None, *known]
        return [edge for type_ in types for edge in by_type.get(type_, ())]

    def _cases(self, frame: Frame, invocation: Invocation) -> list[tuple[Frame, Formula]]:
        """A call on a loop's element is walked once for each element, since guards may tell them apart."""
        call = invocation.effect
        term = call.callee if type(call) is ir.Call else None
        while isinstance(term, ir.Select | ir.Assert | ir.Deref | ir.Address):
            term = term.base
        if type(term) is not ir.Element or len(elements := self._evaluator.value(frame, term)) < 2:
            return [(frame, TRUE)]
        # An element's own condition says that the loop runs, so the way into the loop is not evaluated again.
        entries = [it for it in ir.passed(call.guard) if type(it.test) is ir.Iterates and it.test.base is term.base]
        known: dict[ir.Term, Formula] = {it: self._evaluator.reached(frame, it.before) for it in entries}
        return [(frame.pinned(term, {each: TRUE}, dict(known)), when) for each, when in elements.items()]

    def _add_step(
        self, reaches: Reaches, invocation: Invocation, edge: Edge | None, entered: Frame | None, when: Formula
    ) -> None:
        if when is FALSE:
            return
        if edge and entered:
            self.taken.add(edge)
            self._merge(reaches, self._summary(entered), when, edge)
        else:
            self._merge(reaches, {(None, site): Reach(TRUE, Path()) for site in invocation.sites}, when, None)

    def _merge(self, into: Reaches, inner: Reaches, when: Formula, edge: Edge | None) -> bool:
        """Add what lies behind an edge. True if a gate grew."""
        grew = False
        if edge and edge.root and any(root is None or root.kind == "loop" for root, _ in inner):
            inner = {(None, None): Reach(TRUE, Path()), **inner}
        for (root, site), (gate, path) in inner.items():
            if edge:
                # A controller inside an adapter keeps its own name; a loop inside any root belongs to that root.
                if edge.root and (root is None or root.kind == "loop"):
                    if root and not site:
                        continue
                    root = edge.root
                path = Path(path.uncertainty + _UNCERTAINTY[edge.kind], path.length + 1, edge, path)
            gate = self._logic.both(when, gate)
            if gate is FALSE:
                continue
            known = into.get((root, site))
            if known:
                gate, path = self._logic.either(known.gate, gate), path if path[:2] < known.path[:2] else known.path
            grew |= known is None or gate.terms != known.gate.terms
            into[root, site] = Reach(gate, path)
        return grew

    def _cycle_summary(self, instance: Instance) -> Reaches:
        if instance not in self._cyclic:
            members = self._graph.cycles[instance]
            inward: dict[Instance, list[tuple[Edge, Formula]]] = {member: [] for member in members}
            for member in members:
                reaches = self._cyclic[member] = {}
                for invocation, edge, entered, when in self._steps(Frame(member)):
                    if edge and edge.callee in inward:
                        self.taken.add(edge)
                        inward[edge.callee].append((edge, when))
                    else:
                        self._add_step(reaches, invocation, edge, entered, when)
            changed = list(members)
            for callee in changed:
                for edge, when in inward[callee]:
                    if self._merge(self._cyclic[edge.caller], dict(self._cyclic[callee]), when, edge):
                        changed.append(edge.caller)
        return self._cyclic[instance]
