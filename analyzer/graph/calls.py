"""Resolve each call to instances, and visit every instance that `main` and the `init` functions can reach.

A function is analysed once, but for two cases that keep look-alike objects apart: a method of a type that holds
behaviour is analysed for each receiver, and a function that builds such an object, or takes a function or a pointer
to a plain value, for each call site. Copies of copies nest only so deep, which keeps instances finite.
"""

from __future__ import annotations

from collections import Counter
from functools import cache, partial

from msgspec import Struct
from msgspec.structs import astuple

from analyzer.golang import ir
from analyzer.golang.file import ValuesSyntax
from analyzer.golang.program import Builtin, Foreign, Function, Global, Program
from analyzer.golang.type_syntax import ANY, FUNC
from analyzer.golang.types import CONTAINERS, SCALARS, Member, Type
from analyzer.graph import library, sdk
from analyzer.graph.flow import Flow, holds_behaviour, is_container
from analyzer.graph.model import (
    CONTENT,
    KEYS,
    Edge,
    Func,
    Instance,
    Invocation,
    LibraryCall,
    Method,
    Node,
    Opaque,
    Thing,
    Token,
    Writer,
)
from analyzer.graph.solver import EMPTY, SCRATCH_TYPE
from analyzer.manifest.model import EdgeKind

_RANGE = LibraryCall("", "range", library.Behaviour("reads"))
_MAX_DEPTH = 5
_MAX_COPIES = 400
COPYING_METHODS = ("DeepCopy", "DeepCopyObject")


class Caller(Struct, eq=False):
    """Who makes a call: the program itself or, with `library`, unseen code on its behalf."""

    invocation: Invocation
    library: LibraryCall | None = None
    supplied: Node | None = None
    returned: Node | None = None


class Selection(Struct, frozen=True):
    """A method being looked for. The other fields are as in `Edge`."""

    name: str
    via: tuple[str, ...] | None = None
    shift: int = 1
    outer: tuple[Thing, ...] = ()
    known: Type | None = None
    """The receiver's declared type, if that alone decides the method."""


class Calls(Flow):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.instances: list[Instance] = []
        self.entries: list[Instance] = []
        self._by_context: dict[tuple[object, ...], Instance] = {}
        self._copies: Counter[Function] = Counter()
        self._initialisers: dict[ValuesSyntax | tuple[ValuesSyntax, str], Instance] = {}
        self._plain: dict[Function, bool] = {}
        self._per_site: dict[Function, bool] = {}
        self._holds_behaviour = cache(holds_behaviour)
        self._static_calls: list[tuple[Caller, Type, Member]] = []
        self._dispatched: set[tuple[object, ...]] = set()

    def call_unseen(self, caller: Caller, package: str, name: str, receiver: Opaque | None) -> None:
        raise NotImplementedError

    def give_to_unseen(self, instance: Instance, effect: ir.Store | ir.Composite, holder: Opaque) -> None:
        raise NotImplementedError

    def run(self) -> None:
        self.entries.append(self._instance(self.program.main, None, None))
        for package in self.program.packages.values():
            for each in package.initialisers:
                if isinstance(each, Global):
                    self.initialiser(each)
                else:
                    self.entries.append(self._instance(each, None, None))
        self.solve()
        self._call_on_zero_values()

    def initialiser(self, variable: Global) -> Instance:
        key = variable.syntax, variable.file.path
        if key not in self._initialisers:
            instance = Instance(f"{variable.file.package.path}.init", variable.file, variable.syntax.body)
            self._initialisers[key] = instance
            if instance.body.calls or instance.body.literals:
                self.entries.append(self._schedule(instance))
        return self._initialisers[key]

    def call_value(self, caller: Caller, token: Token) -> None:
        kind: EdgeKind = "dynamic"
        if type(token) is Func and type(token.code) is ir.Closure and token.parent:
            self._connect(caller, self._closure_instance(token.code, token.parent), kind)
        elif type(token) is Func and type(token.code) is Function:
            self._call_function(caller, token.code, kind)
        elif type(token) is Method and token.receivers:
            self.call_method(caller, token.receivers, Selection(token.name))
        elif type(token) is Method and type(call := caller.invocation.effect) is ir.Call:
            receivers = caller.supplied or self.node(caller.invocation.instance, call.argument(0) or ir.NIL)
            self.call_method(caller, receivers, Selection(token.name, shift=0))
        elif type(token) is Thing and token.type is SCRATCH_TYPE and type(call := caller.invocation.effect) is ir.Call:
            if type(call.callee) in (ir.Parameter, ir.Outer) and not caller.library:
                self.supply(caller.invocation, EMPTY)
                for yielded in call.arguments:
                    self.write(self.place(token, CONTENT), Writer(caller.invocation.instance, call, yielded))
        elif type(token) is Opaque and (token.name or not caller.library):
            self.call_unseen(caller, token.package, token.name, None)

    def call_method(self, caller: Caller, receivers: Node, selection: Selection) -> None:
        key = caller, receivers, selection.name
        if key not in self._dispatched:
            self._dispatched.add(key)
            self.watch(receivers, partial(self._dispatch, caller, receivers, selection))

    def _dispatch(self, caller: Caller, receivers: Node, selection: Selection, token: Token) -> None:
        name, via, shift, outer, known = astuple(selection)
        if known and not outer and not (type(token) is Thing and token.type is known.pointee):
            if type(token) is Opaque and token.leaks:
                self.call_method(caller, self.unknown_values(known.pointee), selection)
            return
        if type(token) is Opaque and known:
            return
        if type(token) is Opaque:
            self.call_unseen(caller, token.package, name, token)
            is_known = library.behaviour(token.package, name) != library.behaviour(token.package, "")
            if token.leaks and not caller.library and not is_known and (not token.type or name[:1].islower()):
                self.call_method(caller, self.escaped_with(name), Selection(name, None, shift))
        if type(token) is not Thing:
            return
        for member in token.type.members(name):
            if member.via:
                further = None if via is None else (*via, member.via[0])
                inner = self.read(self.place(token, member.via[0]))
                self.call_method(caller, inner, Selection(name, further, shift, (*outer, token), known))
            elif member.field and not caller.library:
                self.watch(self.read(self.place(token, name)), partial(self.call_value, caller))
            elif member.method:
                self._call_own_method(caller, member.method, token, receivers, selection)

    def _call_own_method(
        self, caller: Caller, method: Function, token: Thing, receivers: Node, selection: Selection
    ) -> None:
        name, package = method.syntax.name, method.file.package.path
        if name in COPYING_METHODS and "deepcopy" in method.file.path:
            self.supply(caller.invocation, self.only(token))
        elif library.replaces_source(package, name):
            self.call_unseen(caller, package, name, None)
        elif _fits(caller, method.syntax.body, selection.shift):
            callee = self._instance(method, caller.invocation, token)
            edge = self._connect(caller, callee, "static" if selection.known else "dynamic", selection)
            edge.subjects = edge.subjects or (*selection.outer, token)
            self.add(edge.receiver, token)
            if token.type.kind != "struct":  # Its content travels beside it.
                self.link(receivers, edge.receiver)
                self.link(self.pool(token.type), edge.receiver)

    def _call_function(self, caller: Caller, function: Function, kind: EdgeKind) -> None:
        results = [function.file.type(each) for each in function.syntax.body.result_types]
        if results and results[0].kind == "foreign" and library.replaces_source(results[0].package, results[0].name):
            self.call_unseen(caller, results[0].package, results[0].name, None)
        else:
            self._connect(caller, self._instance(function, caller.invocation, None), kind)

    def _connect(self, caller: Caller, callee: Instance, kind: EdgeKind, selection: Selection | None = None) -> Edge:
        invocation = caller.invocation
        via, shift = (selection.via, selection.shift) if selection else (None, 0)
        if edge := invocation.edges.get((callee, via)):
            return edge
        if caller.library:
            kind = "dynamic" if caller.library.behaviour.access != "calls" else "assumed"
        edge = invocation.edges[callee, via] = Edge(
            invocation, callee, kind, Node(), via, shift, caller.library, caller.supplied
        )
        callee.callers.append(edge)
        for parameter in callee.body.parameters:
            if node := callee.nodes.get(parameter):
                self.pass_argument(edge, parameter.index, node)
        if not caller.library:
            self.supply(invocation, callee)
        elif caller.returned:
            for index in range(len(callee.body.result_types)):
                self.link(self.result(callee, index), caller.returned)
        return edge

    def _instance(self, function: Function, origin: Invocation | None, receiver: Thing | None) -> Instance:
        receiver = receiver if receiver and self._is_kept_apart(receiver) else None
        site = origin if origin and self._is_copied(function) and origin.instance.depth < _MAX_DEPTH else None
        key = function, receiver, site
        if key not in self._by_context and self._copies[function] >= _MAX_COPIES:
            key = function, receiver, site = function, None, None
        if key not in self._by_context:
            contexts = (receiver.instance if receiver else None, site.instance if site else None)
            depth = max(each.depth if each else 0 for each in contexts) + bool(self._copies[function])
            self._copies[function] += 1
            instance = self._by_context[key] = Instance(function.name, function.file, function.syntax.body, depth)
            instance.function, instance.receiver = function, receiver
            self._schedule(instance)
        return self._by_context[key]

    def _closure_instance(self, closure: ir.Closure, parent: Instance) -> Instance:
        if (closure, parent) not in self._by_context:
            name = f"{parent.name}.func{parent.body.closures.index(closure) + 1}"
            instance = self._by_context[closure, parent] = Instance(name, parent.file, closure.body, parent.depth)
            instance.parent, instance.closure = parent, closure
            self._schedule(instance)
        return self._by_context[closure, parent]

    def _is_kept_apart(self, receiver: Thing) -> bool:
        is_shallow = not receiver.instance or receiver.instance.depth < _MAX_DEPTH
        return is_shallow and receiver.type.kind == "struct" and self._holds_behaviour(receiver.type)

    def _is_copied(self, function: Function) -> bool:
        if function not in self._per_site:
            body, resolve = function.syntax.body, function.file.type
            taken = [resolve(each) for each in body.parameter_types[bool(function.syntax.receiver) :]]
            given = [resolve(each) for each in body.result_types]
            builds = not function.syntax.receiver and any(map(self._holds_behaviour, given))
            self._per_site[function] = (
                builds
                or ANY in body.result_types
                or any(type_.leaf.kind == "func" or type_.leaf.name == "FlagSet" for type_ in taken)
                or any(map(_points_at_plain_value, taken + given))
            )
        return self._per_site[function]

    def _schedule(self, instance: Instance) -> Instance:
        self.instances.append(instance)
        self.tasks.append(partial(self._visit, instance))
        return instance

    def _visit(self, instance: Instance) -> None:
        for call in instance.body.calls:
            self._visit_call(instance, call)
        for call in instance.body.iterations:
            if (declared := instance.type_of(call.callee)) and declared.kind in CONTAINERS:
                continue
            self.watch(self.node(instance, call.callee), partial(self._iterate, instance, call))
        for store in instance.body.stores:
            self._visit_store(instance, store)
        for send in instance.body.sends:
            self._write_into(Writer(instance, send, send.value), send.channel, CONTENT)
        for literal in instance.body.literals:
            if (type_ := instance.file.type(literal.type).pointee).kind == "foreign":
                self.give_to_unseen(instance, literal, self.opaque_of(type_))

    def _visit_call(self, instance: Instance, call: ir.Call) -> None:
        callee = call.callee
        meaning = instance.file.meaning(callee)
        if isinstance(meaning, Type):
            return
        if type(meaning) is Builtin:
            self._visit_builtin(instance, call, meaning.name)
            return
        while type(callee) is ir.Index and meaning:  # Generic code can make values of its type arguments.
            if isinstance(argument := instance.file.meaning(callee.key), Type) and argument.pointee.methods:
                self.add(self.escaped, self.stand_in(argument.pointee, unknown=argument.pointee.kind == "struct"))
            callee = callee.base
        caller = Caller(self.invocation(instance, call))
        if type(meaning) is Function:
            self._call_function(caller, meaning, "static")
        elif type(meaning) is Foreign:
            self._call_library(caller, meaning.package, meaning.name, None)
        elif type(callee) is ir.Select and (made := instance.invocations.get(callee.base)) and made.inert:
            self._call_library(caller, made.inert.package, callee.name, made.inert)  # A chain, as loggers have.
        elif type(callee) is ir.Select and meaning is None and not self.names_type(instance, callee.base):
            self._visit_method_call(caller, callee)
        elif type(callee) is ir.Closure:
            self._connect(caller, self._closure_instance(callee, instance), "static")
        else:
            self.watch(self.node(instance, callee), partial(self.call_value, caller))

    def _call_library(self, caller: Caller, package: str, name: str, receiver: Opaque | None) -> None:
        """The only thing that this call can be."""
        self.call_unseen(caller, package, name, receiver)
        model = library.behaviour(package, name)
        if model.access == "ignores" and not (model.carries or model.setting or sdk.is_sdk(package)):
            caller.invocation.inert = self.opaque(package)

    def _visit_method_call(self, caller: Caller, callee: ir.Select) -> None:
        instance = caller.invocation.instance
        declared = instance.type_of(callee.base)
        members = declared.pointee.members(callee.name) if declared else []
        is_static = bool(members and members[0].method)
        if (
            declared
            and (method := declared.pointee.methods.get(callee.name))
            and self._is_plain(declared.pointee, method)
        ):
            # Which object it is decides nothing, so the receiver flows only if the method asks for it.
            edge = self._connect(caller, self._instance(method, caller.invocation, None), "static", Selection("", ()))
            edge.subjects, edge.receiver = (self.stand_in(declared.pointee),), EMPTY
            self._pass_receiver(edge)
            return
        receivers = self.node(instance, callee.base)
        if declared and is_static:
            self._static_calls.append((caller, declared.pointee, members[0]))
        self.call_method(caller, receivers, Selection(callee.name, (), known=declared if is_static else None))

    def _is_plain(self, type_: Type, method: Function) -> bool:
        if method not in self._plain:
            is_special = method.syntax.name in COPYING_METHODS or library.replaces_source(
                type_.package, method.syntax.name
            )
            self._plain[method] = not is_special and type_.kind != "any" and not self._holds_behaviour(type_)
        return self._plain[method]

    def _pass_receiver(self, edge: Edge) -> None:
        if node := edge.callee.nodes.get(edge.callee.body.parameters[0]):
            self.pass_argument(edge, 0, node)

    def _call_on_zero_values(self) -> None:
        """A method of a declared type runs even if the receiver is nil, or one that was lost on the way."""
        while self._static_calls:
            caller, type_, member = self._static_calls.pop()
            if member.method and not (caller.invocation.sources or caller.invocation.libraries):
                for name in member.via:
                    type_ = type_.fields[name].type.pointee
                selection = Selection(member.method.syntax.name, member.via, known=type_)
                self.call_method(caller, self.only(self.stand_in(type_)), selection)
                self.solve()

    def _visit_builtin(self, instance: Instance, call: ir.Call, name: str) -> None:
        first = call.argument(0) or ir.NIL
        if name in ("delete", "clear", "close"):
            self._write_into(Writer(instance, call, None), first, CONTENT)
        elif name == "copy" or (name == "append" and type(first) is ir.Slice):
            self._write_into(Writer(instance, call, ir.Element(call.arguments[-1])), first, CONTENT)
        elif name == "panic" and type(first) is not ir.Call:
            self.watch(self.node(instance, first), self.keep)

    def _iterate(self, instance: Instance, call: ir.Call, token: Token) -> None:
        if type(token) is Func:
            body = token.code.body if isinstance(token.code, ir.Closure) else token.code.syntax.body
            if body.result_types or body.parameter_types != [FUNC]:
                return  # An element of a list of functions.
        elif type(token) is not Method or type(call.callee) is not ir.Select:
            return
        collected = self.only(self.scratch(instance, call))
        self.supply(self.invocation(instance, call), collected)
        self.call_value(Caller(self.invocation(instance, call), _RANGE, collected), token)

    def _visit_store(self, instance: Instance, store: ir.Store) -> None:
        target = store.target
        writer = Writer(instance, store, store.value)
        self.places(instance, target, lambda place: self.write(place, writer))
        if type(foreign := instance.file.meaning(target)) is Foreign:
            self.give_to_unseen(instance, store, self.opaque(foreign.package, leaks=True))
        elif isinstance(target, ir.Select | ir.Index | ir.Deref) and foreign is None:
            if type(target) is ir.Index:
                self._write_into(Writer(instance, store, target.key), target.base, KEYS)
            self.watch(self.node(instance, target.base), partial(self._store_through, instance, store))

    def _store_through(self, instance: Instance, store: ir.Store, token: Token) -> None:
        if type(token) is Opaque:
            self.give_to_unseen(instance, store, token)
        elif type(token) is Thing and type(store.target) is ir.Deref:
            if is_container(token) and token.type.changes_itself:
                self.write(self.place(token, CONTENT), Writer(instance, store, ir.Element(store.value)))
            for name in token.type.fields:
                copied = ir.Select(store.value, name, store.guard, store.line)
                self.write(self.place(token, name), Writer(instance, store, copied))

    def _write_into(self, writer: Writer, container: ir.Term, part: str) -> None:
        self.contents(self.node(writer.instance, container), part, lambda place: self.write(place, writer))


def _fits(caller: Caller, body: ir.Body, shift: int) -> bool:
    """Whether the call passes as many arguments as the method takes."""
    call = caller.invocation.effect
    if caller.library or type(call) is not ir.Call or body.variadic:
        return True
    spreads_results = len(call.arguments) == 1 and type(call.arguments[0]) is ir.Call
    return spreads_results or len(call.arguments) + shift == len(body.parameters)


def _points_at_plain_value(type_: Type) -> bool:
    return type_.kind == "pointer" and (type_.leaf.kind in SCALARS or type_.element.kind == "any")
