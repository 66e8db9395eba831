"""What could hide an SDK call."""

from __future__ import annotations

from collections.abc import Iterator

from analyzer.golang import ir
from analyzer.golang.types import SCALARS
from analyzer.graph.model import Instance, Invocation
from analyzer.graph.unseen import WholeProgram
from analyzer.manifest.model import Gap


def retry_unresolved(flow: WholeProgram) -> None:
    """A receiver that nothing of the program's flows to may still be a client, such as one from a cache."""
    kept = [invocation for invocation, called in flow.library_calls if called.behaviour.access == "keeps"]
    for invocation in [*_unresolved(flow), *(each for each in kept if not each.edges)]:
        call = invocation.effect
        if type(call) is ir.Call and type(call.callee) is ir.Select:
            flow.expect_operation(invocation, call.callee.name)
    flow.solve()


def find_gaps(flow: WholeProgram) -> list[Gap]:
    gaps = set(flow.gaps)
    reached = {instance.function for instance in flow.instances if instance.function}
    errors = [(file, line) for file in flow.program.files() for line in file.syntax.error_lines]
    errors += [(function.file, line) for function in reached for line in function.syntax.error_lines]
    gaps.update(Gap("parse-error", file.location(line), "this does not parse as Go") for file, line in errors)
    for function in (
        each for each in reached if not each.syntax.has_body and b"go:linkname" in each.file.syntax.source
    ):
        reason = f"the body of {function.syntax.name} is linked in from elsewhere"
        gaps.add(Gap("unresolved-call", function.file.location(function.syntax.line), reason))
    for function in (each for each in reached if each.syntax.name == "panic" and not each.syntax.receiver):
        reason = "a call of the program's own panic is taken never to return"
        gaps.add(Gap("unresolved-call", function.file.location(function.syntax.line), reason))
    for site in flow.sites:
        if all(other.operation.actions is None for other in site.origin.sites):
            name = f"{site.operation.service.package}.{site.operation.name}"
            gaps.add(Gap("unknown-operation", site.origin.location, f"no IAM action is known for {name}"))
    contexts: dict[ir.Body, list[Instance]] = {}
    for instance in flow.instances:
        contexts.setdefault(instance.body, []).append(instance)
    for invocation in list(_unresolved(flow)):
        elsewhere = (each.invocations.get(invocation.effect) for each in contexts.get(invocation.instance.body, ()))
        if not any(each and _resolves(each) for each in elsewhere) and (suspicion := _suspicion(flow, invocation)):
            gaps.add(Gap("unresolved-call", invocation.location, suspicion))
    return sorted(gaps, key=lambda gap: (gap.at.order, gap.kind, gap.reason))


def _resolves(invocation: Invocation) -> bool:
    return bool(invocation.edges or invocation.libraries or invocation.sites or invocation.sources)


def _unresolved(flow: WholeProgram) -> Iterator[Invocation]:
    for instance in flow.instances:
        for term, invocation in instance.invocations.items():
            if type(term) is ir.Call and not _resolves(invocation) and term not in instance.body.iterations:
                yield invocation


def _suspicion(flow: WholeProgram, invocation: Invocation) -> str | None:
    """A call with no target is dead code, unless the analysis lost a value. Near an SDK that is worth a look."""
    call = invocation.effect
    assert type(call) is ir.Call
    if _is_checked_for_nil(call):
        return None
    instance, callee = invocation.instance, call.callee
    if type(callee) is ir.Select and not flow.tokens(instance, callee.base):
        declared = instance.type_of(callee.base)
        is_near = not (declared and declared.kind in SCALARS) and flow.may_call_aws(callee.name)
    else:
        is_near = instance.file.package.path in flow.near_sdk
    name = callee.name if isinstance(callee, ir.Select | ir.Name) else "a function value"
    return f"nothing is known to be called as {name}" if is_near else None


def _is_checked_for_nil(call: ir.Call) -> bool:
    """Whether the call is of an optional hook, or of each element of a list that may be empty."""
    return any(
        (test.right is ir.NIL and (test.operator == "!=") == holds)
        if type(test) is ir.Binary
        else holds and isinstance(test, ir.Iterates | ir.Ok)
        for test, holds in ((guard.test, guard.holds) for guard in ir.passed(call.guard))
    )
