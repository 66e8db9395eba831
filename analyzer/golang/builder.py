"""The state of one function while it is lowered: scopes, the current value of each variable, and the guard."""

from __future__ import annotations

from functools import reduce

from msgspec import Struct
from tree_sitter import Node

from analyzer.golang import ir
from analyzer.golang.syntax import Reader
from analyzer.golang.type_syntax import Declared, InterfaceSyntax, TypeName, TypeSyntax


class Variable(Struct, eq=False):
    position: int
    owner: Builder
    written: TypeSyntax | None
    cell: ir.Cell | None = None
    captured: bool = False
    looped: int = 0
    """How many of the loops around the current point assign to it."""


Values = dict[Variable, ir.Term]
State = tuple[ir.Term, Values]
"""A guard, and each variable's value under it."""


class Discoveries(Struct, eq=False):
    """What shows only further down a function. Lowering starts again until it learns nothing new."""

    cells: set[int] = set()
    goto_labels: set[str] = set()

    def count(self) -> int:
        return len(self.cells) + len(self.goto_labels)


class Builder:
    def __init__(
        self, reader: Reader, body: ir.Body, types: dict[str, TypeSyntax], known: Discoveries, parent: Builder | None
    ) -> None:
        self.reader = reader
        self.body = body
        self.types = types
        self.known = known
        self.parent = parent
        self.names: dict[str, Variable] = dict(parent.names) if parent else {}
        self.values: Values = {}
        self.guard: ir.Term = ir.TRUE
        self.loop: ir.Loop | None = None
        self.order = 0
        self.jumps = 0
        """How many statements so far leave the block that they are in."""
        self.iota: int | None = None

    def next_order(self) -> int:
        self.order += 1
        return self.order

    def declare(self, node: Node, value: ir.Term) -> None:
        written = value.type if isinstance(value, ir.Zero | ir.Assert) else None
        if isinstance(value, ir.Parameter):
            written = self.body.parameter_types[value.index]
        variable = self.names[self.reader.text(node)] = Variable(node.start_byte, self, written)
        if node.start_byte in self.known.cells:
            value = variable.cell = ir.Cell(value)
        self.values[variable] = value

    def read(self, variable: Variable) -> ir.Term:
        if variable.owner is self or self.parent is None:
            return self.values.get(variable, ir.UNTRACKED)
        variable.captured = True
        if variable.looped:
            self.known.cells.add(variable.position)
        value = self.parent.read(variable)
        return value if isinstance(value, ir.Const) else ir.Outer(value)

    def assign(self, variable: Variable, value: ir.Term, line: int) -> None:
        if variable.written and _may_be_interface(variable.written) and not _is_append(value):
            value = ir.Assert(value, variable.written, "declared")
        if variable.cell:
            self.store(self.read(variable), value, line)
        elif variable.owner is not self or variable.captured or self.known.goto_labels:
            self.known.cells.add(variable.position)
        else:
            self.values[variable] = value

    def store(self, target: ir.Term, value: ir.Term, line: int) -> None:
        self.body.stores.append(ir.Store(target, value, self.guard, line, self.next_order()))

    def require(self, test: ir.Term, holds: bool, line: int) -> None:
        if self.guard is not ir.FALSE:
            self.guard = ir.Guard(self.guard, test, holds, line)

    def state(self) -> State:
        return self.guard, dict(self.values)

    def resume(self, state: State) -> None:
        self.guard, self.values = state[0], dict(state[1])

    def join(self, states: list[State]) -> None:
        live = [state for state in states if state[0] is not ir.FALSE]
        if not live:
            self.guard = ir.FALSE
            return
        self.guard = _either([guard for guard, _ in live])
        self.values = merged = live[0][1]
        if len(live) == 1:
            return
        self.values = dict(merged)
        for variable, value in merged.items():
            for _, other in live:
                if other.get(variable, value) is not value:
                    self.values[variable] = ir.Choice([(guard, each.get(variable, value)) for guard, each in live])
                    break


def _may_be_interface(written: TypeSyntax) -> bool:
    if isinstance(written, TypeName):
        return bool(written.qualifier) or written.name not in ("error", "bool", "string", "int")
    return isinstance(written, InterfaceSyntax | Declared)


def _is_append(term: ir.Term) -> bool:
    return isinstance(term, ir.Call) and isinstance(term.callee, ir.Name) and term.callee.name == "append"


def _either(guards: list[ir.Term]) -> ir.Term:
    """Where both outcomes of a test meet again, the test drops out."""
    while len(guards) > 1:
        first, second = guards[-2:]
        if not (isinstance(first, ir.Guard) and isinstance(second, ir.Guard)):
            break
        if first.before is not second.before or first.test is not second.test or first.holds == second.holds:
            break
        guards[-2:] = [first.before]
    return guards[0] if len(guards) == 1 else ir.Either(guards, reduce(_common, guards))


def _common(first: ir.Term, second: ir.Term) -> ir.Term:
    """The latest guard that both lie behind. Stepping back from both in turn keeps the search short."""
    seen: set[ir.Term] = set()
    while True:
        if isinstance(first, ir.Guard | ir.Either):
            if first in seen:
                return first
            seen.add(first)
            first = first.before
        elif not isinstance(second, ir.Guard | ir.Either):
            return ir.TRUE
        first, second = second, first
