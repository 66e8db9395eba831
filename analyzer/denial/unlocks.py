"""The writes that a swallowed denial holds back, and a grant therefore sets in motion."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from analyzer.aws.operations import access_level
from analyzer.golang import ir
from analyzer.graph.model import Instance, Invocation, Opaque, Thing
from analyzer.graph.unseen import WholeProgram
from analyzer.manifest.model import Write

_KIND_ARGUMENT = 1


def writes_of(flow: WholeProgram, skipped: Iterable[Invocation]) -> tuple[Write, ...]:
    """The AWS and Kubernetes writes that these calls may lead to."""
    queue = list(skipped)
    seen: set[Instance] = set()
    found: set[Write] = set()
    for invocation in queue:
        found.update(_writes(flow, invocation))
        for edge in invocation.edges.values():
            if edge.callee not in seen and not (edge.root and edge.root.kind != "loop"):
                seen.add(edge.callee)
                queue += edge.callee.invocations.values()
    return tuple(sorted(found, key=lambda w: (w.system, w.verb, w.kind or "", w.at.module, w.at.file, w.at.line)))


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
