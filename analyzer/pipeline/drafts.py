"""Group what the walk reached by root and line. Each group becomes a use."""

from __future__ import annotations

from msgspec import Struct

from analyzer.gates.logic import FALSE, Formula, Logic
from analyzer.gates.walk import Reaches
from analyzer.graph.model import Edge, Root, Site
from analyzer.graph.sdk import Operation
from analyzer.manifest.location import Location
from analyzer.manifest.model import STARTUP

Line = tuple[Location, Operation]


class Draft(Struct, eq=False):
    """One root and one line, over all the contexts in which that line was analysed."""

    root: Root | None
    site: Site
    edges: list[Edge]
    """The cheapest path."""
    cost: tuple[object, ...]
    gate: Formula = FALSE
    contexts: list[tuple[Root | None, Site]] = []


Drafts = dict[tuple[str, Line], Draft]


def drafts_of(reaches: Reaches, logic: Logic) -> Drafts:
    drafts: Drafts = {}
    for (root, site), reach in reaches.items():
        if not (site and site.operation.actions):
            continue
        edges = reach.path.edges()
        starts = [index for index, edge in enumerate(edges) if root and edge.root == root]
        edges = edges[starts[-1 if root and root.kind != "loop" else 0] :] if starts else edges
        cost = reach.path[:2], [edge.origin.location.order for edge in edges]
        key = root.name if root else STARTUP, (site.origin.location, site.operation)
        known = drafts.setdefault(key, Draft(root, site, edges, cost))
        if cost < known.cost:
            known.site, known.edges, known.cost = site, edges, cost
        known.gate = logic.either(known.gate, reach.gate)
        known.contexts.append((root, site))
    return drafts


def line_order(line: Line) -> tuple[object, ...]:
    return line[0].order, line[1]
