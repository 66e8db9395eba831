"""Lower Go expressions to terms."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tree_sitter import Node

from analyzer.golang import ir
from analyzer.golang.builder import Builder
from analyzer.golang.syntax import children, line_of, number, string
from analyzer.golang.type_syntax import Elided, TypeSyntax

_PREDECLARED = {"true": ir.TRUE, "false": ir.FALSE, "nil": ir.NIL}


class Expressions(Builder):
    def expression(self, node: Node | None) -> ir.Term:
        if node is None:
            return ir.UNTRACKED
        kind = node.type
        if kind in _BY_KIND:
            return _BY_KIND[kind](self, node)
        if kind.endswith("_type"):
            return ir.TypeTerm(self.type(node))
        self.salvage(node)
        return ir.UNTRACKED

    def salvage(self, node: Node) -> None:
        """Keep the calls inside syntax that the parser did not understand."""
        raise NotImplementedError

    def closure(self, node: Node) -> ir.Body:
        raise NotImplementedError

    def type(self, node: Node | None) -> TypeSyntax:
        return self.reader.type(node, self.types)

    def part(self, node: Node, name: str) -> ir.Term:
        return self.expression(node.child_by_field_name(name))

    def several(self, nodes: list[Node], count: int) -> list[ir.Term]:
        """The `count` values of a right-hand side, which may be one call or a comma-ok form."""
        terms = [self.expression(node) for node in nodes]
        if len(terms) == 1 and count > 1:
            only = terms[0]
            if isinstance(only, ir.Call):
                return [only.result(index) for index in range(count)]
            if isinstance(only, ir.Assert):
                only.form = "comma-ok"
            terms.append(ir.Ok(only, line_of(nodes[0])))
        return terms + [ir.UNTRACKED] * (count - len(terms))

    def wait_on(self, channel: ir.Term, line: int, until_closed: bool = False) -> None:
        if self.loop:
            self.loop.waits |= not until_closed
            self.body.waits.append(received := ir.Received(channel, until_closed))
            self.require(received, True, line)

    def _identifier(self, node: Node) -> ir.Term:
        name = self.reader.text(node)
        if variable := self.names.get(name):
            return self.read(variable)
        if name in self.types:
            return ir.TypeTerm(self.types[name])
        if name == "iota" and self.iota is not None:
            return ir.Const(self.iota)
        return _PREDECLARED.get(name) or ir.Name(name)

    def _string(self, node: Node) -> ir.Term:
        return ir.Const(string(self.reader.text(node)))

    def _number(self, node: Node) -> ir.Term:
        value = number(self.reader.text(node))
        return ir.UNTRACKED if value is None else ir.Const(value)

    def _inner(self, node: Node) -> ir.Term:
        inner = children(node)
        return self.expression(inner[0] if inner else None)

    def _selector(self, node: Node) -> ir.Term:
        parts = node.named_children
        base = self.expression(parts[0])
        select = ir.Select(base, self.reader.text(parts[-1]), self.guard, line_of(parts[-1]))
        if not isinstance(base, ir.Name):
            self.body.dereferences.append(select)
        return select

    def _dereference(self, base: ir.Term, node: Node) -> ir.Term:
        self.body.dereferences.append(deref := ir.Deref(base, self.guard, line_of(node)))
        return deref

    def _pointer_type(self, node: Node) -> ir.Term:
        return self._dereference(self._inner(node), node)

    def _call(self, node: Node) -> ir.Term:
        function, *rest, arguments = children(node)
        callee = self.expression(function)
        for argument in children(rest[0]) if rest else ():
            callee = ir.Index(callee, self.expression(argument), self.guard, line_of(node))
        return self._apply(callee, children(arguments), node)

    def _conversion(self, node: Node) -> ir.Term:
        # `f[T](x)` and `handlers[i](x)` parse as conversions too; only name resolution tells them apart.
        operand = node.child_by_field_name("operand")
        return self._apply(self.part(node, "type"), [operand] if operand else [], node)

    def _apply(self, callee: ir.Term, nodes: list[Node], node: Node) -> ir.Term:
        named = callee.base if isinstance(callee, ir.Index) else callee
        line = named.line if isinstance(named, ir.Select) else line_of(node)
        if self.body.dereferences and self.body.dereferences[-1] is callee:
            self.body.dereferences.pop()  # A method may accept a nil receiver.
        if isinstance(callee, ir.Deref):
            callee.called = True
        arguments = [self.expression(argument) for argument in nodes]
        spread = bool(nodes) and nodes[-1].type == "variadic_argument"
        call = ir.Call(callee, arguments, spread, self.guard, line, self.next_order(), self.loop)
        self.body.calls.append(call)
        return call

    def _index(self, node: Node) -> ir.Term:
        term, *keys = [self.expression(child) for child in children(node)] or [ir.UNTRACKED]
        for key in keys:
            term = ir.Index(term, key, self.guard, line_of(node))
            if isinstance(key, ir.Const) and type(key.value) is int:
                self.body.dereferences.append(term)
        return term

    def _slice(self, node: Node) -> ir.Term:
        base, *bounds = [self.expression(child) for child in children(node)] or [ir.UNTRACKED]
        return ir.Slice(base, line_of(node)) if bounds else base

    def _assertion(self, node: Node) -> ir.Term:
        return ir.Assert(self.part(node, "operand"), self.type(node.child_by_field_name("type")))

    def _unary(self, node: Node) -> ir.Term:
        operator = self.reader.text(node.child_by_field_name("operator"))
        operand = node.child_by_field_name("operand")
        while operand and operand.type == "parenthesized_expression" and children(operand):
            operand = children(operand)[0]
        base = self.expression(operand)
        match operator:
            case "!":
                return ir.Not(base, line_of(node))
            case "*":
                return self._dereference(base, node)
            case "<-":
                self.wait_on(base, line_of(node))
                return ir.Receive(base)
            case "&":
                if operand and operand.type == "identifier" and (variable := self.names.get(self.reader.text(operand))):
                    self.known.cells.add(variable.position)
                return ir.Address(base)
            case "-" if isinstance(base, ir.Const) and isinstance(base.value, int | float):
                return ir.Const(-base.value)
        return ir.UNTRACKED

    def _binary(self, node: Node) -> ir.Term:
        operator = self.reader.text(node.child_by_field_name("operator"))
        left = self.part(node, "left")
        line = line_of(node)
        before = self.guard
        if operator in ("&&", "||"):
            self.require(left, operator == "&&", line)
        right = self.part(node, "right")
        self.guard = before
        return ir.Binary(operator, left, right, line)

    def _composite(self, node: Node) -> ir.Term:
        return self._literal(self.type(node.child_by_field_name("type")), node.child_by_field_name("body") or node)

    def _literal(self, type_: TypeSyntax, node: Node) -> ir.Term:
        entries = []
        for element in children(node):
            parts = children(element)
            if element.type == "keyed_element" and len(parts) == 2:
                key = self._element(parts[0], type_, True)
                entries.append(ir.Entry(self.reader.text(parts[0]), key, self._element(parts[1], type_, False)))
            else:
                entries.append(ir.Entry(None, None, self._element(element, type_, False)))
        literal = ir.Composite(type_, entries, self.guard, line_of(node))
        if entries:
            self.body.literals.append(literal)
        return literal

    def _element(self, node: Node, container: TypeSyntax, is_key: bool) -> ir.Term:
        inner = (node.named_child(0) if node.type == "literal_element" else None) or node
        if inner.type == "literal_value":
            return self._literal(Elided(container, is_key), inner)
        return self.expression(inner)

    def _function_literal(self, node: Node) -> ir.Term:
        self.body.closures.append(closure := ir.Closure(self.closure(node), self.guard, line_of(node)))
        return closure


_BY_KIND: dict[str, Callable[[Any, Node], ir.Term]] = {
    kind: lower
    for kinds, lower in {
        "identifier type_identifier package_identifier true false nil iota": Expressions._identifier,
        "interpreted_string_literal raw_string_literal": Expressions._string,
        "int_literal float_literal": Expressions._number,
        "parenthesized_expression parenthesized_type variadic_argument type_elem type_arguments": Expressions._inner,
        "selector_expression qualified_type": Expressions._selector,
        "pointer_type": Expressions._pointer_type,
        "call_expression": Expressions._call,
        "type_conversion_expression": Expressions._conversion,
        "index_expression generic_type type_instantiation_expression": Expressions._index,
        "slice_expression": Expressions._slice,
        "type_assertion_expression": Expressions._assertion,
        "unary_expression": Expressions._unary,
        "binary_expression": Expressions._binary,
        "composite_literal": Expressions._composite,
        "func_literal": Expressions._function_literal,
    }.items()
    for kind in kinds.split()
}
