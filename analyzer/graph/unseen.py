"""Calls into unseen code: SDK sites, and what other libraries may do with what they are given.

Without a model a library may call every function that it is given and every exported method, and may change every
exported field. That adds callers and never hides one. What it does with an SDK client cannot be seen, and is a gap.
"""

from __future__ import annotations

from functools import cache, partial

import networkx as nx
from msgspec.structs import replace

from analyzer.golang import ir
from analyzer.golang.program import Builtin, Foreign, Function, Program
from analyzer.golang.types import CONTAINERS, SCALARS, Type
from analyzer.graph import sdk
from analyzer.graph.calls import Caller, Calls, Selection
from analyzer.graph.library import Behaviour, behaviour
from analyzer.graph.model import (
    CONTENT,
    KEYS,
    Func,
    Instance,
    Invocation,
    LibraryCall,
    Method,
    Node,
    Opaque,
    Place,
    Ref,
    Site,
    Thing,
    Token,
    Writer,
)
from analyzer.graph.solver import EMPTY
from analyzer.manifest.model import Gap, GapKind


class WholeProgram(Calls):
    """The finished flow analysis."""

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.gaps: dict[Gap, None] = {}
        self.sites: list[Site] = []
        self.library_calls: list[tuple[Invocation, LibraryCall]] = []
        self.foreign_stores: dict[str, dict[Writer, str]] = {}
        """Assignments into values that unseen code made, with the value's package, by the field that they name."""
        self.given_flags: set[str] = set()
        """The unseen functions that are handed a set of flags."""
        self._stored_results = Node()
        self._context: dict[object, Node] = {}
        self._given: set[tuple[ir.Term, Instance, str]] = set()
        self.near_sdk = _near_sdk(program)
        self.may_call_aws = cache(self._find_aws_caller)
        self.run()

    def report(self, kind: GapKind, invocation: Invocation, reason: str) -> None:
        self.gaps[Gap(kind, invocation.location, reason)] = None

    def call_unseen(self, caller: Caller, package: str, name: str, receiver: Opaque | None) -> None:
        invocation = caller.invocation
        if receiver and receiver.site and not caller.library and invocation not in receiver.site.senders:
            receiver.site.senders.append(invocation)
        if self._call_sdk(caller, package, name, receiver) or caller.library:
            return
        called = LibraryCall(package, name, behaviour(package, name))
        if not package and not (receiver and receiver.leaks):  # Plain data, such as a field of an SDK's result.
            called = replace(called, behaviour=Behaviour("reads"))
        call, instance, model = invocation.effect, invocation.instance, called.behaviour
        if called in invocation.libraries or type(call) is not ir.Call:
            return
        invocation.libraries.append(called)
        self.library_calls.append((invocation, called))
        if model.gap:
            self.report("unresolved-call", invocation, model.gap)
        if receiver and not sdk.is_sdk(package) and (not model.modelled or not package):
            self.expect_operation(invocation, name)
        arguments = [argument for argument in call.arguments if type(argument) is not ir.Const]
        if model.setting and self._bind_setting(invocation, call, called):
            return
        if model.results == "load":
            self.supply(invocation, self._stored_results)
        elif model.context:
            self._use_context(invocation, call, model)
        elif model.computes == "pointer" and arguments:
            place = self.cell(instance, call.callee, arguments[0])
            self.supply(invocation, self.only(self.ref(place)))
            self.supply(invocation, self.read(place))
        elif model.carries:
            self._carry(invocation, called, arguments)
        else:
            self._hand_over(invocation, called, arguments)
            if not any(site.deferred for site in invocation.sites):
                made = sdk.result_type(package, name) if sdk.is_sdk(package) else ""
                self.supply(invocation, self.only(self.opaque(package, made, leaks=model.leaks)))

    def give_to_unseen(self, instance: Instance, effect: ir.Store | ir.Composite, holder: Opaque) -> None:
        if (effect, instance, holder.package) in self._given:
            return
        self._given.add((effect, instance, holder.package))
        called = LibraryCall(holder.package, holder.type, behaviour(holder.package, holder.type))
        if isinstance(effect, ir.Composite):
            terms = [entry.value for entry in effect.entries]
            for operation in sdk.helper_operations(holder.package, holder.type):
                self._add_site(self.invocation(instance, effect), operation).is_credential = True
        else:
            terms = [effect.value]
            field = effect.target.base if isinstance(effect.target, ir.Index | ir.Deref) else effect.target
            if type(field) is ir.Select:
                self.foreign_stores.setdefault(field.name, {})[Writer(instance, effect, effect.value)] = holder.package
            if not holder.package and not holder.leaks:  # A field of plain data, such as an SDK's result.
                called = replace(called, behaviour=Behaviour("keeps"))
        terms = [term for term in terms if type(term) is not ir.Const]
        if terms and called.behaviour.access != "ignores":
            self._hand_over(self.invocation(instance, effect), called, terms)

    def expect_operation(self, invocation: Invocation, method: str) -> None:
        """Where the receiver says nothing, the input of this very operation gives it away."""

        def consider(token: Token) -> None:
            if type(token) is Opaque and token.type.endswith("Input") and (service := sdk.service_of(token.package)):
                operation = sdk.client_operation(service, method)
                if operation and operation.name == token.type.removesuffix("Input"):
                    self._add_site(invocation, operation)

        call, instance = invocation.effect, invocation.instance
        assert type(call) is ir.Call
        for argument in call.arguments[:2]:
            self.watch(self.node(instance, argument), consider)
        interface = instance.type_of(call.callee.base) if type(call.callee) is ir.Select else None
        for type_ in interface.parameter_types(method) if interface else ():
            consider(self.opaque(type_.pointee.package, type_.pointee.name))

    def _call_sdk(self, caller: Caller, package: str, name: str, receiver: Opaque | None) -> bool:
        """Record the sites of a call. True if nothing more is to be done with it."""
        invocation = caller.invocation
        for sent in sdk.helper_operations(package, name):
            self._add_site(invocation, sent).is_credential = sent.service.package == "sts"
        service = sdk.service_of(package)
        if service is None:
            return False
        if receiver is None and (operation := sdk.constructed_operation(service, name)):
            self._construct(invocation, package, operation)
        elif receiver and sdk.is_client(package, receiver.type) and (operation := sdk.client_operation(service, name)):
            if operation.actions is None and (caller.library or self._is_embedded(invocation, receiver)):
                return True  # The method is some other embedded type's.
            site = self._add_site(invocation, operation)
            if service.version == 1 and name == f"{operation.name}Request":
                self._defer(site, package)
        return False

    def _construct(self, invocation: Invocation, package: str, operation: sdk.Operation) -> None:
        """A paginator or waiter calls its client's method, which may be the program's own."""
        call = invocation.effect
        if type(call) is ir.Call and call.arguments:
            self._defer(self._add_site(invocation, operation), package)
            called = LibraryCall(package, operation.name, Behaviour("reads"))
            caller = Caller(invocation, called, self.only(self.opaque()))
            own = Node()
            self.link_if(self.node(invocation.instance, call.arguments[0]), own, lambda _: True)
            self.call_method(caller, own, Selection(operation.name))

    def _defer(self, site: Site, package: str) -> None:
        if not site.deferred:
            site.deferred = True
            self.supply(site.origin, self.only(Opaque(package, site=site)))

    def _add_site(self, invocation: Invocation, operation: sdk.Operation) -> Site:
        for site in invocation.sites:
            if site.operation == operation:
                return site
        invocation.sites.append(site := Site(invocation, operation))
        self.sites.append(site)
        return site

    def _is_embedded(self, invocation: Invocation, client: Opaque) -> bool:
        call = invocation.effect
        if type(call) is not ir.Call or type(call.callee) is not ir.Select:
            return False
        receivers = self.node(invocation.instance, call.callee.base).tokens
        owners = [token.type for token in receivers if type(token) is Thing]
        return client not in receivers and any(len(owner.members(call.callee.name)) > 1 for owner in owners)

    def _bind_setting(self, invocation: Invocation, call: ir.Call, called: LibraryCall) -> bool:
        """Tie the setting to the place that takes its value. False if the call does more, or nothing is known."""
        model, instance = called.behaviour.setting, invocation.instance
        writer = Writer(instance, call, None)
        if model is None or model.source in ("env", "lookup") or called.name in ("Func", "BoolFunc"):
            return False
        if model.target is None:
            place = self.cell(instance, call.callee, None)
            self.write(place, writer)
            self.supply(invocation, self.only(self.ref(place)))
            return True
        target = call.argument(model.target) or ir.NIL
        is_custom = called.name.startswith("Var")

        def bind(token: Token) -> None:
            if type(token) is Ref and (not is_custom or (token.place.type and token.place.type.kind == "slice")):
                self.write(token.place, writer)
            elif is_custom and not (type(token) is Thing and token.type.kind == "slice"):
                self._receive(Caller(invocation, replace(called, behaviour=Behaviour()), unknown), set(), token)

        unknown = self.only(self.opaque())
        self.watch(self.node(instance, target), bind)
        self.supply(invocation, self.only(self.opaque("flag", name="bound")))
        return True

    def _use_context(self, invocation: Invocation, call: ir.Call, model: Behaviour) -> None:
        """All contexts share one table, by the key's type. Keys without a type of their own share one row."""
        instance = invocation.instance
        key = call.argument(1 if model.context == "store" else 0) or ir.NIL

        def row(token: Token | None) -> Node:
            name = token.type if type(token) is Thing else None
            return self._context.get(name) or self._context.setdefault(name, Node())

        def use(token: Token | None) -> None:
            if model.context == "store":
                self.feed(row(token), instance, call.argument(2) or ir.NIL)
            else:
                self.supply(invocation, row(token))

        keys = self.node(instance, key)
        self.watch(keys, use)
        self.tasks.append(lambda: None if keys.tokens else use(None))
        if model.context == "store":
            self.supply(invocation, self.only(self.opaque("context", "Context")))

    def _carry(self, invocation: Invocation, called: LibraryCall, arguments: list[ir.Term]) -> None:
        instance, model = invocation.instance, called.behaviour
        given, results = Node(), Node()
        caller = Caller(invocation, called, given, results)

        def consider(token: Token) -> None:
            if isinstance(token, Func | Method) and model.access != "ignores":
                self.call_value(caller, token)
            if model.access == "fills":
                self.fill(token)

        for position, argument in enumerate(arguments):
            node = self.node(instance, argument)
            is_callback = type(argument) is ir.Closure and model.access != "ignores" and model.computes not in _PASSING
            if not is_callback:
                self.link(node, given)
            if model.computes not in _PASSING and not (model.each and position == 0):
                self.watch(node, consider)
        if model.computes not in _PASSING and model.access != "ignores":
            self.elements(given, given)
            self.elements(given, given, KEYS)
            self.add(results, self.scratch(instance, invocation.effect))
            if not model.each:  # As in a reduction, a callback may get back what it returned.
                self.link(results, given)
        if model.computes not in ("map", "filter-map", "flat-map"):
            self.link(given, results)
        self.supply(invocation, results)

    def _hand_over(self, invocation: Invocation, called: LibraryCall, terms: list[ir.Term]) -> None:
        model = called.behaviour
        if model.access == "ignores" and not any(map(self.may_call_aws, model.methods)):
            return
        supplied = self.only(self.opaque(called.package, leaks=model.leaks))
        returned = Node() if model.leaks else EMPTY
        caller = Caller(invocation, called, supplied, returned if model.leaks else None)
        if model.results == "store":
            caller.returned = self._stored_results
        receive = partial(self._receive, caller, set())
        if model.computes == "options":
            self.supply(invocation, self.only(self.opaque(called.package, leaks=True)))
        for position, term in enumerate(terms):
            is_changed = not (position and model.changes_first_only)
            self.watch(self.node(invocation.instance, term), receive if is_changed else self.keep)
        self.watch(returned, self.keep if model.root else receive)

    def _receive(self, caller: Caller, seen: set[Token], token: Token) -> None:
        assert caller.library
        package, name, model = caller.library.package, caller.library.name, caller.library.behaviour
        if token in seen:
            return
        seen.add(token)
        if type(token) is Opaque:
            if model.access == "calls" and token.package.endswith("flag"):
                self.given_flags.add(name)
            if not model.modelled and sdk.grants_access(token.package, token.type):
                what = "an SDK client" if sdk.is_client(token.package, token.type) else "the AWS configuration"
                reason = f"{package}.{name} is handed {what}, and its module is not followed"
                self.report("unfollowed-module", caller.invocation, reason)
        elif isinstance(token, Func | Method):
            if model.access != "ignores":
                self.call_value(caller, token)
        else:
            if model.leaks:
                self.keep(token) if model.access == "keeps" else self.fill(token)
            if type(token) is Thing:
                # A known library takes a resource for data, unless it serves it.
                is_data = token.type.is_resource and model.modelled and not model.root
                methods = _exported_methods(token.type) if model.access == "calls" and not is_data else model.methods
                for method in filter(token.type.members, methods):
                    self.call_method(caller, self.only(token), Selection(method))
                for inner in _nested_types(token.type) if model.into_fields else ():
                    for method in (name for name in model.methods if name in inner.methods):
                        self.call_method(caller, self.unknown_values(inner), Selection(method))
            for place in self._looked_into(token, model):
                self.watch(self.read(place), partial(self._receive, caller, seen))

    def _looked_into(self, token: Token, model: Behaviour) -> list[Place]:
        """Where a library finds more to call: in containers and, if it may do anything, in exported fields."""
        if type(token) is Thing and token.type.kind in CONTAINERS:
            leaf = token.type.leaf
            is_inert = leaf.kind in SCALARS or (leaf.kind == "struct" and model.access != "calls" and not model.methods)
            return [] if is_inert and not leaf.methods.keys() & model.methods else [self.place(token, CONTENT)]
        exposed = self.exposed(token) if model.access == "calls" else ()
        return [place for place in exposed if place.type and (model.into_fields or _may_be_used(place.type))]

    def _find_aws_caller(self, name: str) -> bool:
        """Whether a method such as String, which formatting calls, could lead to AWS anywhere in this program."""
        for method in (owner.methods[name] for owner in self.program.types_with_method(name)):
            for call in method.syntax.body.calls if method.file.package.path in self.near_sdk else ():
                callee = method.file.meaning(call.callee)
                is_formatting = type(call.callee) is ir.Select and call.callee.name in ("String", "Error")
                if type(callee) is Function or (not isinstance(callee, Foreign | Builtin | Type) and not is_formatting):
                    return True
        return False


def _nested_types(type_: Type) -> list[Type]:
    found = [type_.leaf]
    for each in found:
        found += [inner for inner in dict.fromkeys(f.type.leaf for f in each.fields.values()) if inner not in found]
    return found[1:]


def _near_sdk(program: Program) -> set[str]:
    """The packages that import an SDK, directly or not."""
    imports: nx.DiGraph[str] = nx.DiGraph(
        (path, file.package.path) for file in program.files() for _, path in file.syntax.imports
    )
    return {path for layer in nx.bfs_layers(imports, list(filter(sdk.is_sdk, imports))) for path in layer}


_PASSING = ("first", "ternary", "pointee")
"""Helpers that hand back a function without calling it."""


def _may_be_used(type_: Type) -> bool:
    leaf = type_.leaf
    return leaf.kind in ("func", "any") or sdk.grants_access(leaf.package, leaf.name) or leaf.kind == "interface"


def _exported_methods(type_: Type) -> list[str]:
    owners = [type_]
    for owner in owners:
        owners += [f.type.pointee for f in owner.fields.values() if f.embedded and f.type.pointee not in owners]
    names = {name for owner in owners for name in (*owner.methods, *owner.required_methods) if name[:1].isupper()}
    return sorted(name for name in names if not name.startswith("DeepCopy"))
