"""Objects and their places: fields, container contents and variables.

A place is one set for the whole run, whenever it is written or read. Copying a struct is taken as sharing it.
Both can only add values. A place's node is built when something first reads it.
"""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from analyzer.golang import ir
from analyzer.golang.type_syntax import ANY
from analyzer.golang.types import CONTAINERS, SCALARS, Type
from analyzer.graph.model import CONTENT, KEYS, Func, Instance, Method, Node, Opaque, Place, Ref, Thing, Token, Writer
from analyzer.graph.solver import EMPTY, SCRATCH_TYPE, Solver


class Heap(Solver):
    def __init__(self) -> None:
        super().__init__()
        self._escaped_by_member: dict[str, Node] = {}
        self._unknown_values: dict[Type, Node] = {}
        self._forms: dict[int, dict[Type, Thing]] = {}
        self._pools: dict[Type, Node] = {}
        self._filled: set[Token] = set()

    def node(self, instance: Instance, term: ir.Term) -> Node:
        raise NotImplementedError

    def typed(self, type_: Type | None) -> Node:
        """A node for a declared type. Values of a named type that is no struct get a token to carry its methods."""
        if type_ is None or type_.kind == "any":
            node = Node()
        elif type_.kind in SCALARS:
            return self.only(self.stand_in(type_)) if type_.methods else EMPTY
        else:
            node = Node(type_)
        if type_ and (named := type_.pointee).methods and named.kind != "struct":
            self.add(node, self.stand_in(named))
            self.link(node, self.pool(named))
        return node

    def unknown_values(self, type_: Type) -> Node:
        """What a value of this type may be when it comes from unseen code."""
        if type_ not in self._unknown_values:
            self._unknown_values[type_] = self.typed(type_)
            self._add_unknown(self._unknown_values[type_])
        return self._unknown_values[type_]

    def feed(self, target: Node, instance: Instance, term: ir.Term) -> None:
        if target is not EMPTY and not self._is_constant(target):
            self.link(self.node(instance, term), target)

    def pool(self, type_: Type) -> Node:
        """Every function or object in values of a named type, for its methods to find behind an interface."""
        if type_.leaf.kind not in ("func", "interface", "any"):
            return EMPTY
        return self._pools.get(type_) or self._pools.setdefault(type_, Node(type_))

    def allocate(self, instance: Instance, term: ir.Term, type_: Type) -> Token | None:
        """The token for a literal, a zero value, `new` or `make`."""
        if type_.kind == "foreign":
            return self.opaque_of(type_)
        if type_.kind == "any" and not type_.methods:
            is_plain_nil = type(term) is ir.Zero and term.type is not ANY  # Not a type parameter's zero.
            return None if is_plain_nil else self.opaque(leaks=True)
        if type_.kind != "struct" and type_.kind not in CONTAINERS:
            return self.stand_in(type_) if type_.methods else None
        if type_.is_resource and not (type(term) is ir.Composite and term.entries) and not _is_decoded(instance, term):
            return self.stand_in(type_, unknown=True)  # It is there to be filled from the API server.
        known = instance.owned.get(term)
        if not isinstance(known, Thing):
            known = instance.owned[term] = Thing(type_, instance, term)
            if "Error" in type_.methods:  # Errors are wrapped and unwrapped by libraries that are not looked at.
                self.keep(known)
        return known

    def retyped(self, thing: Thing, type_: Type) -> Thing:
        """The struct after a conversion: other methods, but the same places."""
        forms = self._forms.setdefault(id(thing.places), {thing.type: thing})
        return forms.setdefault(type_, replace(thing, type=type_))

    def scratch(self, instance: Instance, term: ir.Term) -> Thing:
        """A slice of no particular type, such as `append` returns. As an iterator's `yield`, it collects."""
        known = instance.owned.get(term)
        if not isinstance(known, Thing):
            known = instance.owned[term] = Thing(SCRATCH_TYPE, instance)
        return known

    def place(self, thing: Thing, name: str) -> Place:
        if name not in thing.places:
            type_ = thing.type
            inner = type_.element if name == CONTENT else type_.key if name == KEYS else type_.fields[name].type
            place = thing.places[name] = Place(inner if inner is not type_ else None, escaped=thing.unknown)
            if thing.instance and type(thing.term) is ir.Composite:
                place.initial = [(thing.instance, term) for term in initial_terms(thing.term, type_, name)]
            if inner and inner is not type_ and name != KEYS:
                place.zero = self._zero_in(thing, inner, bool(place.initial))
        return thing.places[name]

    def read(self, place: Place) -> Node:
        if place.node is None:
            place.node = node = self.typed(place.type)
            if place.escaped:
                self._add_unknown(node)
            if place.zero:
                self.add(node, place.zero)
            for instance, term in place.initial:
                self.feed(node, instance, term)
            for writer in tuple(place.writers):
                if writer.value:
                    self.feed(node, writer.instance, writer.value)
        return place.node

    def write(self, place: Place, writer: Writer) -> None:
        if writer not in place.writers:
            place.writers[writer] = None
            if place.node and writer.value:
                self.feed(place.node, writer.instance, writer.value)

    def ref(self, place: Place) -> Ref:
        place.ref = place.ref or Ref(place)
        return place.ref

    def escaped_with(self, member: str) -> Node:
        """The objects in unseen hands that have this field or method."""
        if member not in self._escaped_by_member:
            node = self._escaped_by_member[member] = Node()
            self.link_if(self.escaped, node, lambda it: member in it.type.member_names)
        return self._escaped_by_member[member]

    def keep(self, token: Token) -> None:
        """Unseen code holds it, and may hand it back."""
        if type(token) is Thing and not token.escaped and not token.unknown:
            token.escaped = True
            if token.type.kind == "struct" or token.type.methods:
                self.add(self.escaped, token)
            if token.type.kind in CONTAINERS:
                self.watch(self.read(self.place(token, CONTENT)), self.keep)

    def fill(self, token: Token) -> None:
        """Unseen code may also change whatever it can reach from it."""
        if token in self._filled or isinstance(token, Opaque | Func | Method):
            return
        self._filled.add(token)
        self.keep(token)
        for place in self.exposed(token):
            place.escaped = True
            if place.node:
                self._add_unknown(place.node)
            if place.type is None or place.type.kind not in SCALARS:
                self.watch(self.read(place), self.fill)

    def exposed(self, token: Token) -> Iterator[Place]:
        if type(token) is Ref:
            if not (token.place.type and token.place.type.kind == "struct"):  # Then the struct itself is exposed.
                yield token.place
        elif type(token) is Thing and not token.unknown:
            if token.type.kind in CONTAINERS:
                yield self.place(token, CONTENT)
            for name, field in token.type.fields.items():
                if name[:1].isupper() or field.embedded:
                    yield self.place(token, name)

    def _zero_in(self, owner: Thing, type_: Type, is_given: bool) -> Token | None:
        """What a field or element holds without being assigned."""
        if owner.unknown:  # A container that can be told apart when the program writes to it.
            return self.stand_in(type_, unknown=True) if type_.kind in ("slice", "map") else None
        if is_given and owner.type.kind in ("struct", "slice"):
            return None
        if type_.kind == "foreign":
            return self.opaque_of(type_)
        if type_.kind not in ("struct", "array"):
            return None
        is_shared = owner.type.kind in ("map", "chan") or not owner.instance
        return self.stand_in(type_) if is_shared else Thing(type_, owner.instance)

    def _add_unknown(self, node: Node) -> None:
        if node is not EMPTY and not self._is_constant(node):
            self.add(node, self.opaque(leaks=True))

    def _is_constant(self, node: Node) -> bool:
        return len(node.tokens) == 1 and self._constant.get(next(iter(node.tokens))) is node


def initial_terms(literal: ir.Composite, type_: Type, name: str) -> list[ir.Term]:
    """What a literal puts in one field, or among its content or keys."""
    if name == CONTENT:
        return [entry.value for entry in literal.entries]
    if name == KEYS:
        return [entry.key for entry in literal.entries if entry.key]
    if literal.entries and literal.entries[0].key is None:
        return [entry.value for field, entry in zip(type_.fields, literal.entries, strict=False) if field == name]
    return [entry.value for entry in literal.entries if entry.name == name]


def _is_decoded(instance: Instance, made: ir.Term) -> bool:
    """Whether the function that makes a value hands it to a decoder."""
    for call in instance.body.calls:
        if type(call.callee) is ir.Select and call.callee.name.startswith(("Unmarshal", "Decode")):
            for term in call.arguments:
                while isinstance(term, ir.Address | ir.Cell):
                    term = term.base if isinstance(term, ir.Address) else term.initial
                if term is made:
                    return True
    return False
