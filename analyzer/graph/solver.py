"""Propagate tokens through nodes until no set grows. Tokens and nodes are finite, so this ends.

A declared type keeps out what cannot have it, and says what a value of unseen code must be. Containers and pointers
are transparent: an element or pointee may travel in the same set as its holder, which can only add callees.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterator

from analyzer.golang.types import CONTAINERS, SCALARS, Type
from analyzer.graph import sdk
from analyzer.graph.library import behaviour
from analyzer.graph.model import Node, Opaque, Ref, Thing, Token

EMPTY = Node()
SCRATCH_TYPE = Type("slice")


class Solver:
    def __init__(self) -> None:
        self.tasks: deque[Callable[[], object]] = deque()
        self.escaped = Node()
        """Every object and function that unseen code holds."""
        self._pending: deque[tuple[Node, Token]] = deque()
        self._admitted: defaultdict[Type, dict[Token, tuple[Token, ...]]] = defaultdict(dict)
        self._opaque: dict[tuple[str, str, str, bool], Opaque] = {}
        self._constant: dict[Token, Node] = {}
        self._stand_ins: dict[tuple[Type, bool], Thing] = {}
        self._escaped_as: dict[Type, Node] = {}

    def solve(self) -> None:
        pending, add = self._pending, self.add
        while pending or self.tasks:
            while pending:
                node, token = pending.popleft()
                for target in tuple(node.targets):
                    if token not in target.tokens:
                        add(target, token)
                for watcher in tuple(node.watchers):
                    watcher(token)
            if self.tasks:
                self.tasks.popleft()()

    def add(self, node: Node, token: Token) -> None:
        type_ = node.type
        if type_ is None:
            admitted: tuple[Token, ...] | None = (token,)
        else:
            known = self._admitted[type_]
            if (admitted := known.get(token)) is None:
                admitted = known[token] = tuple(self._admit(type_, token))
            if type(token) is Opaque and token.leaks and type_.leaf.kind in ("struct", "interface"):
                self.link(self._escaped_of(type_.leaf), node)
        for each in admitted or ():
            if each not in node.tokens:
                node.tokens[each] = None
                if node.targets or node.watchers:
                    self._pending.append((node, each))

    def link(self, source: Node, target: Node) -> None:
        if source is not EMPTY and target is not EMPTY and target not in source.targets:
            source.targets[target] = None
            for token in tuple(source.tokens):
                self.add(target, token)

    def watch(self, node: Node, watcher: Callable[[Token], object]) -> None:
        """Run `watcher` for each token, at least once."""
        if node is not EMPTY:
            node.watchers.append(watcher)
            for token in tuple(node.tokens):
                watcher(token)

    def link_if(self, source: Node, target: Node, wanted: Callable[[Thing], bool]) -> None:
        def consider(token: Token) -> None:
            if type(token) is Thing and wanted(token):
                self.add(target, token)

        self.watch(source, consider)

    def only(self, token: Token) -> Node:
        if token not in self._constant:
            self._constant[token] = node = Node()
            node.tokens[token] = None
        return self._constant[token]

    def opaque(self, package: str = "", type_: str = "", name: str = "", leaks: bool = False) -> Opaque:
        key = package, type_, name, leaks
        return self._opaque.get(key) or self._opaque.setdefault(key, Opaque(*key))

    def opaque_of(self, type_: Type) -> Opaque:
        return self.opaque(type_.package, type_.name, leaks=behaviour(type_.package, "").leaks)

    def stand_in(self, type_: Type, unknown: bool = False) -> Thing:
        """One token for all values of a type that have no allocation site of their own."""
        key = type_, unknown
        return self._stand_ins.get(key) or self._stand_ins.setdefault(key, Thing(type_, unknown=unknown))

    def resource_types(self) -> list[Type]:
        return [type_ for type_, _ in self._stand_ins if type_.is_resource]

    def _escaped_of(self, type_: Type) -> Node:
        if type_ not in self._escaped_as:
            self._escaped_as[type_] = Node(type_)
            self.link(self.escaped, self._escaped_as[type_])
        return self._escaped_as[type_]

    def _admit(self, type_: Type, token: Token) -> Iterator[Token]:
        leaf = type_.leaf
        if type_.key and type_.key.kind not in SCALARS and type_.key is not type_:
            yield from self._admit(type_.key, token)
        if isinstance(token, Opaque):
            yield from (self.stand_in(layer) for layer in type_.layers if layer.methods and layer.kind != "struct")
            if leaf.kind == "struct":
                yield self.stand_in(leaf, unknown=True)
            elif leaf.kind == "foreign" and not (token.site or sdk.is_client(token.package, token.type)):
                yield self.opaque_of(leaf)
                if token.name or sdk.grants_access(token.package, token.type):
                    yield token
            elif leaf.kind == "foreign" and sdk.is_other_service(token.package, leaf.package):
                return
            elif leaf.kind in SCALARS:
                yield from [self.opaque()] if leaf is not type_ else []
            else:
                yield token
        elif type_.package == "context" and type_.name == "Context":  # Too many libraries are handed one to be lax.
            yield from [token] if type(token) is Thing and token.type.members("Deadline") else []
        elif leaf.kind in ("any", "foreign"):
            yield token
        elif isinstance(token, Thing):
            held = token.type
            if (
                (held.kind in CONTAINERS and any(layer.kind in CONTAINERS for layer in type_.layers))
                or (held is SCRATCH_TYPE and type_.kind == "func")
                or held is leaf
                or (not (held.name and leaf.name) and held.has_fields_of(leaf))
                or (leaf.kind == "interface" and held.may_implement(leaf))
            ):
                yield token
        elif isinstance(token, Ref):
            if (type_.pointee.kind != "struct" and any(layer.kind == "pointer" for layer in type_.layers)) or (
                leaf.kind == "interface" and (pointee := token.place.type) and pointee.changes_itself
            ):
                yield token
        elif leaf.kind == "func":
            yield token
