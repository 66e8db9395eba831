"""Which tokens each term may evaluate to.

A term's node is built only when a call, a store or a later stage asks for it, so data that decides nothing never flows.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from analyzer.golang import ir
from analyzer.golang.program import Builtin, Foreign, Function, Global, Program
from analyzer.golang.types import CONTAINERS, SCALARS, Type
from analyzer.graph import sdk
from analyzer.graph.heap import Heap
from analyzer.graph.library import behaviour
from analyzer.graph.model import (
    CONTENT,
    KEYS,
    Edge,
    Func,
    Instance,
    Invocation,
    Method,
    Node,
    Opaque,
    Place,
    Ref,
    Thing,
    Token,
)
from analyzer.graph.solver import EMPTY


class Flow(Heap):
    def __init__(self, program: Program) -> None:
        super().__init__()
        self.program = program
        self._globals: dict[Global, Place] = {}
        self._functions: dict[Function, Func] = {}

    def initialiser(self, variable: Global) -> Instance:
        raise NotImplementedError

    def tokens(self, instance: Instance, term: ir.Term) -> list[Token]:
        node = self.node(instance, term)
        self.solve()
        return list(node.tokens)

    def node(self, instance: Instance, term: ir.Term) -> Node:
        node = instance.nodes.get(term)
        if node is None:
            build = _BUILDERS.get(type(term))
            node = instance.nodes[term] = build(self, instance, term) if build else EMPTY
        return node

    def names_type(self, instance: Instance, term: ir.Term) -> bool:
        """Whether `term.m` is a method expression."""
        pointee = instance.file.meaning(term.base) if type(term) is ir.Deref else None
        return isinstance(instance.file.meaning(term), Type) or (
            type(pointee) is Foreign and sdk.is_client(pointee.package, pointee.name)
        )

    def variable(self, variable: Global) -> Place:
        if variable not in self._globals:
            syntax, file = variable.syntax, variable.file
            if syntax.table_type and not holds_behaviour(table := file.type(syntax.table_type)):
                self._globals[variable] = Place(table, escaped=True)
            else:
                body = syntax.body
                value = body.returns[0].values[variable.index]
                written = file.type(body.result_types[0])
                self._globals[variable] = Place(written, [(self.initialiser(variable), value)])
        return self._globals[variable]

    def cell(self, instance: Instance, term: ir.Term, initial: ir.Term | None, type_: Type | None = None) -> Place:
        """The variable that `term` makes."""
        known = instance.owned.get(term)
        if not isinstance(known, Place):
            if isinstance(initial, ir.Zero | ir.Composite):
                type_ = instance.file.type(initial.type)
            known = instance.owned[term] = Place(type_, [(instance, initial)] if initial else [])
        return known

    def places(self, instance: Instance, target: ir.Term, found: Callable[[Place], object]) -> None:
        """Report each place that an assignable term may stand for."""
        instance, target = owner_of(instance, target)
        if isinstance(variable := instance.file.meaning(target), Global):
            found(self.variable(variable))
        elif type(target) is ir.Cell:
            found(self.cell(instance, target, target.initial))
        elif type(target) is ir.Select:
            self.fields(self.node(instance, target.base), target.name, found)
        elif type(target) is ir.Index:
            self.contents(self.node(instance, target.base), CONTENT, found)
        elif type(target) is ir.Deref:
            self.watch(self.node(instance, target.base), lambda token: type(token) is Ref and found(token.place))

    def fields(
        self, bases: Node, name: str, found: Callable[[Place], object], other: Callable[[Token], object] | None = None
    ) -> None:
        """Report the field `name` of each token, and to `other` each that has it in unseen code or as a method."""
        self.watch(bases, _FieldLookup(self, name, found, other))

    def contents(self, containers: Node, name: str, found: Callable[[Place], object]) -> None:
        self.watch(containers, lambda token: is_container(token) and found(self.place(token, name)))  # type: ignore[arg-type]

    def elements(self, containers: Node, into: Node, name: str = CONTENT) -> None:
        def consider(token: Token) -> None:
            if type(token) is Thing and token.type.kind in CONTAINERS:
                part = name if token.type.kind == "map" else CONTENT
                if name == CONTENT or token.type.kind in ("map", "chan"):
                    self.link(self.read(self.place(token, part)), into)
            elif type(token) is Opaque and token.type and not sdk.is_client(token.package, token.type):
                self.add(into, token)
                self.add(into, self.opaque(token.package, leaks=token.leaks))
            else:
                self.add(into, token)

        self.watch(containers, consider)

    def result(self, instance: Instance, index: int) -> Node:
        if index not in instance.results:
            types = instance.body.result_types
            node = instance.results[index] = (
                self.typed(instance.file.type(types[index])) if index < len(types) else EMPTY
            )
            for statement in instance.body.returns if index < len(types) else ():
                if index < len(statement.values):
                    self.feed(node, instance, statement.values[index])
        return instance.results[index]

    def invocation(self, instance: Instance, effect: Any) -> Invocation:
        return instance.invocations.get(effect) or instance.invocations.setdefault(effect, Invocation(instance, effect))

    def supply(self, invocation: Invocation, source: Instance | Node) -> None:
        """Make `source` one origin of a call's results."""
        if source not in invocation.sources:
            invocation.sources[source] = None
            for index, node in tuple(invocation.results.items()):
                self.link(source if type(source) is Node else self.result(source, index), node)  # type: ignore[arg-type]

    def pass_argument(self, edge: Edge, index: int, parameter: Node) -> None:
        call, body = edge.origin.effect, edge.callee.body
        if parameter is EMPTY or self._is_constant(parameter):
            return
        if index < edge.shift and edge.receiver is EMPTY and type(call) is ir.Call and type(call.callee) is ir.Select:
            self.feed(parameter, edge.caller, call.callee.base)
        elif index < edge.shift:
            self.link(edge.receiver, parameter)
        elif edge.supplied:
            self.link(edge.supplied, parameter)
        elif type(call) is ir.Call:
            position = index - edge.shift
            rest = call.arguments[position + 1 :] if body.variadic and index == len(body.parameters) - 1 else []
            for argument in [call.argument(position), *rest]:
                if argument:
                    self.feed(parameter, edge.caller, argument)

    def _open(self, instance: Instance, term: ir.Term, type_: Type | None = None) -> Node:
        """Registers the node before it is filled, since it may feed itself."""
        node = instance.nodes[term] = self.typed(type_)
        return node

    def _parameter(self, instance: Instance, term: ir.Parameter) -> Node:
        node = self._open(instance, term, instance.file.type(instance.body.parameter_types[term.index]))
        for edge in tuple(instance.callers):
            self.pass_argument(edge, term.index, node)
        return node

    def _named(self, instance: Instance, term: ir.Term) -> Node:
        meaning = instance.file.meaning(term)
        if type(meaning) is Global:
            return self.read(self.variable(meaning))
        if type(meaning) is Function:
            return self.only(self._functions.setdefault(meaning, Func(meaning)))
        if type(meaning) is Foreign:
            return self.only(self.opaque(meaning.package, name=meaning.name))
        return EMPTY

    def _select(self, instance: Instance, term: ir.Select) -> Node:
        if instance.file.meaning(term):
            return self._named(instance, term)
        if self.names_type(instance, term.base):
            return self.only(Method(term.name, None))
        node, method = self._open(instance, term), Method(term.name, None)

        def other(token: Token) -> None:
            if type(token) is Opaque:
                inside_sdk = sdk.is_sdk(token.package) and not token.package.endswith("/middleware")
                self.add(node, self.opaque("" if inside_sdk else token.package, leaks=token.leaks))
                if inside_sdk and term.name == "Credentials" and sdk.grants_access(token.package, token.type):
                    self.add(node, self.opaque(token.package, term.name))
                if not sdk.is_client(token.package, token.type) and not token.site:
                    return
            method.receivers = method.receivers or Node()
            self.add(method.receivers, token)
            self.add(node, method)

        self.fields(self.node(instance, term.base), term.name, lambda place: self.link(self.read(place), node), other)
        return node

    def _element(self, instance: Instance, term: ir.Index | ir.Element | ir.Receive | ir.Key) -> Node:
        if instance.file.meaning(term):
            return self._named(instance, term)
        declared = instance.type_of(term)
        node = self._open(instance, term, declared)
        if node is EMPTY or self._is_constant(node):
            return node
        self.elements(self.node(instance, term.base), node, KEYS if type(term) is ir.Key else CONTENT)
        if type(term) is not ir.Key and (declared is None or declared.kind in CONTAINERS):
            # A container in the same set may be an element that travels beside its holder.
            kinds = (declared.kind,) if declared else ("map", "chan")
            self.link_if(self.node(instance, term.base), node, lambda thing: thing.type.kind in kinds)
        if isinstance(term, ir.Element | ir.Key) and term.iteration:
            self.elements(self.node(instance, term.iteration), node)
        return node

    def _same(self, instance: Instance, term: ir.Slice) -> Node:
        return self.node(instance, term.base)

    def _outer(self, instance: Instance, term: ir.Outer) -> Node:
        return self.node(*owner_of(instance, term))

    def _assert(self, instance: Instance, term: ir.Assert) -> Node:
        node = self._open(instance, term, instance.file.type(term.type))
        self.feed(node, instance, term.base)
        for each in [value for _, value in term.base.options] if type(term.base) is ir.Choice else [term.base]:
            if node.type and type(each) is ir.Zero and (nil := instance.file.type(each.type).pointee).methods:
                self.add(node, self.stand_in(nil))  # A nil pointer in an interface still has methods.
        return node

    def _address(self, instance: Instance, term: ir.Address) -> Node:
        node = self._open(instance, term)
        self.feed(node, instance, term.base)
        if type(term.base) is not ir.Composite:
            self.places(instance, term.base, lambda place: self.add(node, self.ref(place)))
        elif instance.file.type(term.base.type).kind in CONTAINERS:
            self.add(node, self.ref(self.cell(instance, term, term.base)))
        return node

    def _deref(self, instance: Instance, term: ir.Deref) -> Node:
        node = self._open(instance, term)

        def consider(token: Token) -> None:
            self.link(self.read(token.place), node) if type(token) is Ref else self.add(node, token)

        self.watch(self.node(instance, term.base), consider)
        return node

    def _made(self, instance: Instance, term: ir.Composite | ir.Zero) -> Node:
        type_ = instance.file.type(term.type)
        token = self.allocate(instance, term, type_.pointee if type(term) is ir.Composite else type_)
        if (
            type(token) is Opaque
            and type(term) is ir.Composite
            and behaviour(token.package, token.type).access != "ignores"
        ):
            node = self._open(instance, term)  # It may be a slice or map, whose elements the program reads back.
            self.add(node, token)
            for entry in term.entries:
                if entry.key is None:
                    self.feed(node, instance, entry.value)
            return node
        return self.only(token) if token else EMPTY

    def _cell(self, instance: Instance, term: ir.Cell) -> Node:
        return self.read(self.cell(instance, term, term.initial))

    def _closure(self, instance: Instance, term: ir.Closure) -> Node:
        return self.only(instance.owned.setdefault(term, Func(term, instance)))  # type: ignore[arg-type]

    def _choice(self, instance: Instance, term: ir.Choice) -> Node:
        node = self._open(instance, term)
        for _, value in term.options:
            self.feed(node, instance, value)
        return node

    def _binary(self, instance: Instance, term: ir.Binary) -> Node:
        """Arithmetic keeps a named type, and with it the methods."""
        if term.operator in ("==", "!=", "<", "<=", ">", ">=", "&&", "||"):
            return EMPTY
        node = self._open(instance, term)
        for operand in (term.left, term.right):
            self.feed(node, instance, operand)
        return node

    def _call_result(self, instance: Instance, term: ir.Call | ir.Result) -> Node:
        call, index = (term.call, term.index) if type(term) is ir.Result else (term, 0)
        assert type(call) is ir.Call
        callee = instance.file.meaning(call.callee)
        if isinstance(callee, Type):
            return self._converted(instance, call, callee)
        if type(callee) is Builtin:
            return self._builtin(instance, call, callee.name)
        invocation = self.invocation(instance, call)
        node = invocation.results[index] = self._open(instance, term)
        for source in tuple(invocation.sources):
            self.link(source if type(source) is Node else self.result(source, index), node)  # type: ignore[arg-type]
        return node

    def _converted(self, instance: Instance, call: ir.Call, type_: Type) -> Node:
        node = self._open(instance, call, type_)
        for argument in call.arguments:
            self.feed(node, instance, argument)
        if (struct := type_.pointee).kind == "struct" and call.arguments:

            def retype(token: Token) -> None:
                if type(token) is Thing and token.type is not struct and token.type.has_fields_of(struct):
                    self.add(node, self.retyped(token, struct))

            self.watch(self.node(instance, call.arguments[0]), retype)
            if call.arguments[0] is ir.NIL:
                self.add(node, self.stand_in(struct))
        return node

    def _builtin(self, instance: Instance, call: ir.Call, name: str) -> Node:
        node = self._open(instance, call)
        first = call.arguments[0] if call.arguments else ir.UNTRACKED
        written = instance.file.meaning(first)
        type_ = self.program.foreign_type(written) if type(written) is Foreign and name == "make" else written
        if name in ("append", "min", "max"):
            for argument in call.arguments:
                self.feed(node, instance, argument)
            if name == "append":  # Somewhere for `s[i] = x` to go.
                self.add(node, self.scratch(instance, call))
        elif name == "recover":
            self.add(node, self.opaque(leaks=True))
        elif name in ("make", "new") and isinstance(type_, Type):
            token = self.allocate(instance, call, type_)
            if token:
                self.add(node, token)
            if name == "new" and type_.kind != "struct":
                place = instance.owned[call.callee] = Place(type_)
                self.add(node, self.ref(place))
                self.link(self.read(place), node)
                if type_.kind == "any":
                    self.add(node, self.opaque(leaks=True))
        elif name == "new" and type(written) is Foreign:
            self.add(node, self.opaque_of(self.program.foreign_type(written)))
        elif name == "new":
            place = self.cell(instance, call.callee, first)
            self.add(node, self.ref(place))
            self.link(self.read(place), node)
        return node


class _FieldLookup(Struct, eq=False):
    """A watcher. As a closure it would cost ten objects, and there is one for each selector of the program."""

    flow: Flow
    name: str
    found: Callable[[Place], object]
    other: Callable[[Token], object] | None
    seen: dict[Token, None] = {}

    def __call__(self, token: Token) -> None:
        if token in self.seen:
            return
        self.seen[token] = None
        flow = self.flow
        if type(token) is Thing:
            for member in token.type.members(self.name):
                if member.via:
                    flow.watch(flow.read(flow.place(token, member.via[0])), self)
                elif member.field:
                    self.found(flow.place(token, self.name))
                elif self.other:
                    self.other(token)
        elif type(token) is Opaque:
            if self.other:
                self.other(token)
            if token.leaks and not token.type:
                flow.watch(flow.escaped_with(self.name), self)


_BUILDERS: dict[type, Callable[[Any, Instance, Any], Node]] = {
    ir.Parameter: Flow._parameter,
    ir.Name: Flow._named,
    ir.Select: Flow._select,
    ir.Index: Flow._element,
    ir.Element: Flow._element,
    ir.Key: Flow._element,
    ir.Receive: Flow._element,
    ir.Slice: Flow._same,
    ir.Outer: Flow._outer,
    ir.Assert: Flow._assert,
    ir.Address: Flow._address,
    ir.Deref: Flow._deref,
    ir.Composite: Flow._made,
    ir.Zero: Flow._made,
    ir.Cell: Flow._cell,
    ir.Closure: Flow._closure,
    ir.Choice: Flow._choice,
    ir.Binary: Flow._binary,
    ir.Call: Flow._call_result,
    ir.Result: Flow._call_result,
}


def owner_of(instance: Instance, term: ir.Term) -> tuple[Instance, ir.Term]:
    """The instance to which a term belongs, seen from a closure."""
    while type(term) is ir.Outer and instance.parent:
        instance, term = instance.parent, term.term
    return instance, term


def is_container(token: Token) -> bool:
    return type(token) is Thing and token.type.kind in CONTAINERS


def holds_behaviour(type_: Type, depth: int = 3) -> bool:
    """Whether a value of this type can decide which function a call runs."""
    leaf = type_.leaf
    if leaf.kind in ("func", "interface") or leaf.generic:
        return True
    if leaf.kind == "foreign":
        return sdk.is_client(leaf.package, leaf.name) or leaf.name.endswith("Reconciler")
    if leaf.kind in SCALARS or depth == 0:
        return False
    return any(holds_behaviour(field.type, depth - 1) for field in leaf.fields.values())
