"""Find the roots: the edges on which start-up ends and a controller, handler or polling loop begins."""

from __future__ import annotations

from analyzer.golang import ir
from analyzer.graph.model import Edge, Instance, Root, Thing
from analyzer.graph.solver import EMPTY
from analyzer.graph.unseen import WholeProgram
from analyzer.manifest.location import Location

_RECONCILING = ("Reconcile", "Finalize")


def mark_roots(flow: WholeProgram, workers: set[Instance]) -> None:
    edges = [edge for instance in flow.instances for edge in instance.callers]
    wrappers: list[Thing] = []
    for edge in edges:
        if edge.library and (kind := edge.library.behaviour.root):
            if kind == "loop":
                _mark_polled(edge, set())
                continue
            if edge.library.behaviour.fatal_errors and not edge.subjects:
                continue  # A plain function that a manager starts is only more of start-up.
            edge.root = Root(edge.callee.name if kind == "handler" else _owner(edge), kind)
            wrappers += edge.subjects[:1] if kind == "controller" else []
        elif (
            type(call := edge.origin.effect) is ir.Call
            and edge.caller not in workers
            and _is_polling(edge.caller, call.loop)
        ):
            _mark_polled(edge, set())
    by_receiver: dict[Thing | None, list[Edge]] = {}
    for edge in edges:
        if edge.callee.function and edge.callee.function.syntax.name in _RECONCILING:
            by_receiver.setdefault(edge.caller.receiver, []).append(edge)
    for wrapper in wrappers:
        wrapped = _wrapped(flow, wrapper)
        wrappers += [each for each in wrapped if each not in wrappers]
        for edge in by_receiver.get(wrapper, []):
            if subject := next((each for each in edge.subjects if each in wrapped), None):
                edge.root = Root(repr(subject.type), "controller")


def registration(edge: Edge) -> Location:
    """Where the root's object is built, or else where it is handed over."""
    thing = next((each for each in edge.subjects if edge.root and repr(each.type) == edge.root.name), None)
    return (thing and built_at(thing)) or edge.origin.location


def built_at(thing: Thing) -> Location | None:
    """The outermost call of an object's constructors."""
    if thing.instance is None or not isinstance(thing.term, ir.Composite | ir.Zero | ir.Call):
        return None
    maker, place = thing.instance, thing.instance.file.location(thing.term.line)
    seen = {maker}
    while len(maker.callers) == 1 and maker.body.result_types and maker.callers[0].caller not in seen:
        made = maker.file.type(maker.body.result_types[0]).pointee
        returns_object = any(type(token) is Thing for token in maker.results.get(0, EMPTY).tokens)
        if made is not thing.type and not (made.kind in ("interface", "foreign") and returns_object):
            break
        place, maker = maker.callers[0].origin.location, maker.callers[0].caller
        seen.add(maker)
    return place


def _owner(edge: Edge) -> str:
    """The type on which the method was called, even if it is promoted, or else the function's own name."""
    return repr(edge.subjects[0].type) if edge.subjects else edge.callee.name


def _wrapped(flow: WholeProgram, wrapper: Thing) -> list[Thing]:
    """The controllers inside an adapter: a type that is generic, embeds one, or only hands Reconcile on."""
    found = []
    own = wrapper.type.methods.get("Reconcile")
    returns = own.syntax.body.returns if own else []
    last = returns[-1].values[0] if returns and returns[-1].values else None
    hands_on = type(last) is ir.Call and type(last.callee) is ir.Select and last.callee.name == "Reconcile"
    is_adapter = wrapper.type.generic or hands_on or not wrapper.type.members("Reconcile")
    for name, field in wrapper.type.fields.items():
        if (field.embedded or is_adapter) and field.type.kind in ("interface", "foreign", "any"):
            node = flow.read(flow.place(wrapper, name))
            flow.solve()
            found += [token for token in node.tokens if type(token) is Thing and token.type.members("Reconcile")]
    return found


def _is_polling(instance: Instance, loop: ir.Loop | None) -> bool:
    while loop:
        repeats = loop.ticks or (loop.endless and (loop.waits or _sleeps(instance, loop)))
        if repeats and len(loop.exits) == 1 and not loop.gives_up:
            return True
        loop = loop.outer
    return False


def _sleeps(instance: Instance, loop: ir.Loop) -> bool:
    return any(
        type(call) is ir.Call and call.loop is loop and any(each.behaviour.signal == "waits" for each in made.libraries)
        for call, made in instance.invocations.items()
    )


def _mark_polled(edge: Edge, seen: set[Instance]) -> None:
    """The root is the first method on the way down from the loop."""
    callee = edge.callee
    if callee.function and callee.function.syntax.receiver:
        edge.root = edge.root or Root(_owner(edge), "loop")
    elif callee not in seen and all(each.caller is edge.caller for each in callee.callers):
        seen.add(callee)
        for invocation in callee.invocations.values():
            for inner in invocation.edges.values():
                _mark_polled(inner, seen)
