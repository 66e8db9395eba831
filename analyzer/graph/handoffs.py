"""Credit a background worker's calls to whoever wakes it.

A goroutine that loops on a channel has no call edge from those who give it work. If the program made the channel and
keeps it to itself, each send becomes a `handoff` edge to the worker, and the receive a *trigger*: what lies behind it
does not run merely because the goroutine was started.
"""

from __future__ import annotations

from analyzer.golang import ir
from analyzer.graph.model import CONTENT, Edge, Instance, Opaque, Thing
from analyzer.graph.unseen import WholeProgram


def add_handoffs(flow: WholeProgram) -> set[tuple[Instance, ir.Received]]:
    triggers = set()
    for worker in [each for each in flow.instances if each.body.waits and _is_goroutine(each)]:
        for received in worker.body.waits:
            tokens = flow.tokens(worker, received.base)
            channels = [token for token in tokens if type(token) is Thing and token.type.kind == "chan"]
            if any(type(token) is Opaque for token in tokens) or any(each.escaped for each in channels):
                continue
            writers = [writer for channel in channels for writer in flow.place(channel, CONTENT).writers]
            sends = [writer for writer in writers if type(writer.effect) is ir.Send]
            if not sends or (len(sends) < len(writers) and not received.until_closed):
                continue  # A receive succeeds with no sender once the channel is closed.
            triggers.add((worker, received))
            for send in sends:
                origin = flow.invocation(send.instance, send.effect)
                if (worker, None) not in origin.edges:
                    origin.edges[worker, None] = edge = Edge(origin, worker, "handoff")
                    worker.callers.append(edge)
    return triggers


def _is_goroutine(instance: Instance, levels: int = 2) -> bool:
    """Whether it only ever runs in the background, perhaps behind a small wrapper."""

    def starts(edge: Edge) -> bool:
        call = edge.origin.effect
        if (type(call) is ir.Call and call.mode == "go") or (edge.library and edge.library.name == "Go"):
            return True
        return levels > 1 and edge.caller.closure is not None and _is_goroutine(edge.caller, levels - 1)

    return bool(instance.callers) and all(map(starts, instance.callers))
