"""What flows (tokens), where it flows (nodes), and who calls whom (instances and edges)."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple

from msgspec import Struct, field

from analyzer.golang import ir
from analyzer.golang.program import File, Function
from analyzer.golang.static import declared_type
from analyzer.golang.types import Type
from analyzer.graph.library import Behaviour
from analyzer.graph.sdk import Operation
from analyzer.manifest.location import Location
from analyzer.manifest.model import EdgeKind

CONTENT = "[]"
KEYS = "[key]"


class Thing(Struct, eq=False):
    """A struct or container that `term` makes in `instance`. Without them, any value of the type."""

    type: Type
    instance: Instance | None = None
    term: ir.Term | None = None
    unknown: bool = False
    """Unseen code made it, so its fields may hold anything."""
    escaped: bool = False
    places: dict[str, Place] = {}


class Ref(Struct, eq=False):
    """A pointer. What it points at travels beside it, so only `*p` needs to look inside."""

    place: Place


class Func(Struct, eq=False):
    """A declared function, or a closure with the instance that made it."""

    code: Function | ir.Closure
    parent: Instance | None = None


class Method(Struct, eq=False):
    """A method value, or without `receivers` a method expression."""

    name: str
    receivers: Node | None


class Opaque(Struct, eq=False):
    """A value of unseen code: of a named type of `package`, or its function or variable `name`, or just from there."""

    package: str
    type: str = ""
    name: str = ""
    leaks: bool = False
    """It may be something that the program handed to unseen code."""
    site: Site | None = None
    """The paginator, waiter or request that it is."""


Token = Thing | Ref | Func | Method | Opaque


class Node(Struct, eq=False):
    """The tokens that a term may evaluate to. A node with a type admits only what fits it."""

    type: Type | None = None
    tokens: dict[Token, None] = {}
    targets: dict[Node, None] = {}
    watchers: list[Callable[[Token], object]] = []


class Writer(Struct, frozen=True):
    """A store, a send, or a call that writes: a builtin, or a library that binds a setting."""

    instance: Instance
    effect: ir.Store | ir.Send | ir.Call
    value: ir.Term | None


class Place(Struct, eq=False):
    """A field, a container's content or a variable."""

    type: Type | None
    initial: list[tuple[Instance, ir.Term]] = []
    writers: dict[Writer, None] = {}
    escaped: bool = False
    """Unseen code may write it."""
    zero: Token | None = None
    """The struct that is there from the start."""
    node: Node | None = None
    ref: Ref | None = None


class Instance:
    """A function body in one context: for one receiver, one call site or one enclosing instance."""

    __slots__ = (
        "_resources", "body", "callers", "closure", "depth", "file", "function", "invocations", "name", "nodes",
        "owned", "parent", "receiver", "results",
    )  # fmt: skip

    def __init__(self, name: str, file: File, body: ir.Body, depth: int = 0) -> None:
        self.name, self.file, self.body, self.depth = name, file, body, depth
        self.function: Function | None = None
        self.receiver: Thing | None = None
        self.parent: Instance | None = None
        self.closure: ir.Closure | None = None
        self.nodes: dict[ir.Term, Node] = {}
        self.results: dict[int, Node] = {}
        self.owned: dict[ir.Term, Thing | Place | Func] = {}
        self.invocations: dict[ir.Term, Invocation] = {}
        self.callers: list[Edge] = []
        self._resources: dict[Type, list[ir.Term]] | None = None

    def __repr__(self) -> str:
        return self.name

    @property
    def lineage(self) -> list[Instance]:
        """Itself and, for a closure, the instances around it."""
        return [self, *self.parent.lineage] if self.parent else [self]

    @property
    def resources_given(self) -> dict[Type, list[ir.Term]]:
        """Its parameters that are resources, by kind."""
        if self._resources is None:
            self._resources = {}
            for parameter, written in zip(self.body.parameters, self.body.parameter_types, strict=True):
                if (type_ := self.file.type(written).pointee).is_resource:
                    self._resources.setdefault(type_, []).append(parameter)
        return self._resources

    def type_of(self, term: ir.Term) -> Type | None:
        return declared_type(self.file, [each.body for each in self.lineage] if self.parent else [self.body], term)


Effect = ir.Call | ir.Store | ir.Send | ir.Composite
"""What can set other code going. A store or literal does so by giving a function to unseen code."""


class LibraryCall(Struct, frozen=True):
    package: str
    name: str
    behaviour: Behaviour


class Invocation(Struct, eq=False):
    """One effect of one instance, with everything that it may run."""

    instance: Instance
    effect: Effect
    edges: dict[tuple[Instance, tuple[str, ...] | None], Edge] = {}
    libraries: list[LibraryCall] = []
    sites: list[Site] = []
    sources: dict[Instance | Node, None] = {}
    """Where its results come from."""
    results: dict[int, Node] = {}
    inert: Opaque | None = None
    """Its one result, where that is known at once and can be nothing of the program's."""

    @property
    def location(self) -> Location:
        return self.instance.file.location(self.effect.line)


class Root(NamedTuple):
    name: str
    kind: Literal["controller", "handler", "loop"]


class Edge(Struct, eq=False):
    origin: Invocation
    callee: Instance
    kind: EdgeKind
    receiver: Node = field(default_factory=Node)
    via: tuple[str, ...] | None = None
    """For `x.m()`: the embedded fields between `x` and the receiver."""
    shift: int = 0
    """The parameter that takes the first argument."""
    library: LibraryCall | None = None
    """The unseen code that makes the call, with `supplied` as every argument."""
    supplied: Node | None = None
    subjects: tuple[Thing, ...] = ()
    """One object on which the method was called, then the embedded ones down to its receiver."""
    root: Root | None = None

    @property
    def caller(self) -> Instance:
        return self.origin.instance


class Site(Struct, eq=False):
    origin: Invocation
    operation: Operation
    deferred: bool = False
    """The request is sent by a later call on the result: one of `senders`."""
    senders: list[Invocation] = []
    is_credential: bool = False
