"""The call graph between the program's entries and its SDK sites, with roots and hand-offs marked."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

import networkx as nx

from analyzer.golang import ir
from analyzer.golang.program import Program
from analyzer.graph.gaps import find_gaps, retry_unresolved
from analyzer.graph.handoffs import add_handoffs
from analyzer.graph.model import Edge, Instance, Invocation
from analyzer.graph.roots import mark_roots
from analyzer.graph.unseen import WholeProgram


class CallGraph:
    def __init__(self, program: Program) -> None:
        self.flow = flow = WholeProgram(program)
        retry_unresolved(flow)
        self.triggers: set[tuple[Instance, ir.Received]] = add_handoffs(flow)
        mark_roots(flow, {worker for worker, _ in self.triggers})
        self.graph: nx.DiGraph[Instance] = nx.DiGraph()
        self.graph.add_nodes_from(flow.instances + flow.entries)
        self.graph.add_edges_from((edge.caller, each) for each in flow.instances for edge in each.callers)
        self.leads_to_aws = self.callers_of(site.origin.instance for site in flow.sites)
        self.startup = set(_reach(flow.entries))
        """What can run outside every root."""
        self.initialising = set(_reach(flow.entries[1:], direct_only=True))
        """What can run before `main`."""
        conversions = {each for each in flow.instances if each.name.endswith((".ConvertTo", ".ConvertFrom"))}
        self.converting = set(_reach(list(conversions))) - self._reach_around(conversions)
        """What runs only to turn a resource into another API version. That changes nothing that its owner wrote."""
        self.cycles: dict[Instance, list[Instance]] = {}
        """For each recursive instance that leads to AWS, those it recurses with."""
        sliced: nx.DiGraph[Instance] = nx.DiGraph(
            edge for edge in self.graph.edges(self.leads_to_aws) if edge[1] in self.leads_to_aws
        )
        position = {instance: index for index, instance in enumerate(flow.instances)}
        for component in nx.strongly_connected_components(sliced):
            members = sorted(component, key=lambda instance: position.get(instance, -1))
            if len(members) > 1 or sliced.has_edge(members[0], members[0]):
                self.cycles.update(dict.fromkeys(members, members))
        self.gaps = find_gaps(flow)

    def _reach_around(self, avoided: set[Instance]) -> set[Instance]:
        rest = nx.restricted_view(self.graph, avoided, [])
        return {each for layer in nx.bfs_layers(rest, self.flow.entries) for each in layer} if avoided else set()

    def callers_of(self, instances: Iterable[Instance]) -> set[Instance]:
        """These instances and all that lead to them."""
        backwards = self.graph.reverse(copy=False)
        return {instance for layer in nx.bfs_layers(backwards, list(set(instances))) for instance in layer}

    def before(self, calls: list[Invocation]) -> dict[Instance, float]:
        """The code that start-up may run before the first of these calls: each instance, up to a line."""
        leading = self.callers_of(call.instance for call in calls)
        lines: dict[Instance, float] = {}
        earlier = [] if any(call.instance in self.initialising for call in calls) else self.flow.entries[1:]
        for instance in leading:
            steps = instance.invocations.values()
            leads = (it for it in steps if it in calls or any(edge.callee in leading for edge in it.edges.values()))
            lines[instance] = first = min(it.effect.line for it in leads)
            earlier += [
                edge.callee for it in steps if it.effect.line < first for edge in it.edges.values() if not edge.library
            ]
        return dict.fromkeys(_reach(earlier, direct_only=True), math.inf) | lines

    def steps(self, instance: Instance) -> Iterator[tuple[Invocation, list[Edge]]]:
        """The effects of an instance that lead to AWS, in source order."""
        for invocation in sorted(instance.invocations.values(), key=lambda each: each.effect.line):
            edges = [edge for edge in invocation.edges.values() if edge.callee in self.leads_to_aws]
            if edges or invocation.sites:
                yield invocation, edges


def _reach(entries: list[Instance], direct_only: bool = False) -> Iterator[Instance]:
    seen = set(entries)
    queue = list(entries)
    for instance in queue:
        yield instance
        for invocation in instance.invocations.values():
            for edge in invocation.edges.values():
                if not edge.root and not (direct_only and edge.library) and edge.callee not in seen:
                    seen.add(edge.callee)
                    queue.append(edge.callee)
