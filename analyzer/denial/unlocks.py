"""The writes that a swallowed denial holds back, and a grant therefore sets in motion.

Every write that the skipped calls can reach is listed, unless a fixed variable rules it out. So the list errs long.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from analyzer.aws.operations import access_level
from analyzer.denial.toggles import Toggles
from analyzer.gates.settings import SettingsEvaluator
from analyzer.golang import ir
from analyzer.graph.model import Instance, Invocation, Opaque, Thing
from analyzer.graph.unseen import WholeProgram
from analyzer.manifest.model import Write

_KIND_ARGUMENT = 1


def writes_of(gates: SettingsEvaluator, skipped: Sequence[Invocation]) -> tuple[Write, ...]:
    """The AWS and Kubernetes writes that these calls may lead to, each with the toggles that every way to it tests."""
    reached = _reached(skipped)
    contexts: dict[Write, list[Invocation]] = {}
    for each in reached:
        for write in _writes(gates.flow, each):
            contexts.setdefault(write, []).append(each)
    toggles = Toggles(gates, skipped, reached)
    tested = ((write, toggles.shared_by(contexts[write])) for write in sorted(contexts, key=_order))
    return tuple(replace(write, only_if=tuple(found.values())) for write, found in tested if found is not None)


def kinds_of_write(flow: WholeProgram, skipped: Sequence[Invocation]) -> tuple[Write, ...]:
    """Of each verb and kind that these calls may lead to, the nearest write."""
    writes = [write for each in _reached(skipped) for write in _writes(flow, each)]
    return tuple(sorted({(write.verb, write.kind): write for write in reversed(writes)}.values(), key=_order))


def _reached(skipped: Iterable[Invocation]) -> list[Invocation]:
    queue = list(skipped)
    seen: set[Instance] = set()
    for invocation in queue:
        for edge in invocation.edges.values():
            if edge.callee not in seen and not (edge.root and edge.root.kind != "loop"):
                seen.add(edge.callee)
                queue += edge.callee.invocations.values()
    return queue


def _order(write: Write) -> tuple[object, ...]:
    return write.system, write.verb, write.kind or "", write.at.order


def _writes(flow: WholeProgram, invocation: Invocation) -> Iterator[Write]:
    for action in (action for site in invocation.sites for action in site.operation.actions or ()):
        if access_level(action) not in ("List", "Read"):
            yield Write("aws", action, None, invocation.location)
    for verb in {called.behaviour.verb for called in invocation.libraries if called.behaviour.verb}:
        for kind in _kinds(flow, invocation) or [None]:
            yield Write("kubernetes", verb, kind, invocation.location)


def _kinds(flow: WholeProgram, invocation: Invocation) -> list[str | None]:
    call = invocation.effect
    assert type(call) is ir.Call
    tokens = flow.tokens(invocation.instance, call.argument(_KIND_ARGUMENT) or ir.NIL)
    own = [token.type.name for token in tokens if type(token) is Thing and token.type.is_resource]
    builtin = [token.type for token in tokens if type(token) is Opaque and token.package.startswith("k8s.io/api/")]
    return [kind for kind in {*own, *builtin} if kind and not kind.endswith("List")]
