"""A term's declared type, where declarations alone give it."""

from __future__ import annotations

from collections.abc import Sequence

from analyzer.golang import ir
from analyzer.golang.program import Builtin, File, Function, Global
from analyzer.golang.types import CONTAINERS, Type


def declared_type(file: File, bodies: Sequence[ir.Body], term: ir.Term) -> Type | None:
    """`bodies` are the function that holds the term and those around it, innermost first. `&x` has the type of `x`."""

    def of(inner: ir.Term) -> Type | None:
        return declared_type(file, bodies, inner)

    kind = type(term)
    if kind is ir.Name or (kind is ir.Select and file.meaning(term)):
        variable = file.meaning(term)
        return _variable_type(variable) if type(variable) is Global else None
    match term:
        case ir.Parameter():
            return file.type(bodies[0].parameter_types[term.index])
        case ir.Select():
            members = owner.pointee.members(term.name) if (owner := of(term.base)) else []
            return members[0].field.type if members and members[0].field else None
        case ir.Call():
            return _result_type(file, bodies, term, 0)
        case ir.Result():
            return _result_type(file, bodies, term.call, term.index)
        case ir.Outer():
            return declared_type(file, bodies[1:], term.term)
        case ir.Composite() | ir.Zero() | ir.Assert():
            return file.type(term.type)
        case ir.Index() | ir.Element() | ir.Receive():
            container = of(term.base)
            return container.element if container and container.kind in CONTAINERS else None
        case ir.Key():
            return container.key if (container := of(term.base)) else None
        case ir.Cell():
            return of(term.initial)
        case ir.Choice():
            return of(term.options[0][1])
        case ir.Address() | ir.Slice():
            return of(term.base)
        case ir.Deref():
            return pointer.pointee if (pointer := of(term.base)) else None
    return None


def _variable_type(variable: Global) -> Type | None:
    syntax, file = variable.syntax, variable.file
    if syntax.table_type:
        return file.type(syntax.table_type)
    if syntax.is_typed:
        return file.type(syntax.body.result_types[0])
    value = syntax.body.returns[0].values[variable.index]
    return declared_type(file, [syntax.body], value) if isinstance(value, ir.Composite | ir.Address) else None


def _result_type(file: File, bodies: Sequence[ir.Body], call: ir.Call, index: int) -> Type | None:
    callee = file.meaning(call.callee)
    if isinstance(callee, Type):
        return callee
    if type(callee) is Builtin and call.arguments:
        made = file.meaning(call.arguments[0]) if callee.name in ("make", "new") else None
        return made if isinstance(made, Type) else None
    if callee is None and type(call.callee) is ir.Select and (owner := declared_type(file, bodies, call.callee.base)):
        callee = next((member.method for member in owner.pointee.members(call.callee.name)), None)
    if type(callee) is not Function or index >= len(results := callee.syntax.body.result_types):
        return None
    return callee.file.type(results[index])
