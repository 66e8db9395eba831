"""What flows (tokens), where it flows (nodes), and who calls whom (instances and edges)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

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


@dataclass(slots=True, eq=False)
class Thing:
    """A struct or container that `term` makes in `instance`. Without them, any value of the type."""

    type: Type
    instance: Instance | None = None
    term: ir.Term | None = None
    unknown: bool = False
    """Unseen code made it, so its fields may hold anything."""
    escaped: bool = False
    places: dict[str, Place] = field(default_factory=dict)


@dataclass(slots=True, eq=False)
class Ref:
    """A pointer. What it points at travels beside it, so only `*p` needs to look inside."""

    place: Place


@dataclass(slots=True, eq=False)
class Func:
    """A declared function, or a closure with the instance that made it."""

    code: Function | ir.Closure
    parent: Instance | None = None


@dataclass(slots=True, eq=False)
class Method:
    """A method value, or without `receivers` a method expression."""

    name: str
    receivers: Node | None


@dataclass(slots=True, eq=False)
class Opaque:
    """A value of unseen code: of a named type of `package`, or its function or variable `name`, or just from there."""

    package: str
    type: str = ""
    name: str = ""
    leaks: bool = False
    """It may be something that the program handed to unseen code."""
    site: Site | None = None
    """The paginator, waiter or request that it is."""


Token = Thing | Ref | Func | Method | Opaque


class Node:
    """The tokens that a term may evaluate to. A node with a type admits only what fits it."""

    __slots__ = ("targets", "tokens", "type", "watchers")

    def __init__(self, type_: Type | None = None) -> None:
        self.type = type_
        self.tokens: dict[Token, None] = {}
        self.targets: dict[Node, None] = {}
        self.watchers: list[Callable[[Token], object]] = []


class Writer(NamedTuple):
    """A store, a send, or a call that writes: a builtin, or a library that binds a setting."""

    instance: Instance
    effect: ir.Store | ir.Send | ir.Call
    value: ir.Term | None


@dataclass(slots=True, eq=False)
class Place:
    """A field, a container's content or a variable."""

    type: Type | None
    initial: list[tuple[Instance, ir.Term]] = field(default_factory=list)
    writers: dict[Writer, None] = field(default_factory=dict)
    escaped: bool = False
    """Unseen code may write it."""
    zero: Token | None = None
    """The struct that is there from the start."""
    node: Node | None = None
    ref: Ref | None = None


class Instance:
    """A function body in one context: for one receiver, one call site or one enclosing instance."""

    __slots__ = (
        "body", "callers", "closure", "depth", "file", "function", "invocations", "name", "nodes", "owned", "parent",
        "receiver", "results",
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

    def __repr__(self) -> str:
        return self.name

    @property
    def lineage(self) -> list[Instance]:
        """Itself and, for a closure, the instances around it."""
        return [self, *self.parent.lineage] if self.parent else [self]

    def type_of(self, term: ir.Term) -> Type | None:
        return declared_type(self.file, [each.body for each in self.lineage] if self.parent else [self.body], term)


Effect = ir.Call | ir.Store | ir.Send | ir.Composite
"""What can set other code going. A store or literal does so by giving a function to unseen code."""


class LibraryCall(NamedTuple):
    package: str
    name: str
    behaviour: Behaviour


class Invocation:
    """One effect of one instance, with everything that it may run."""

    __slots__ = ("edges", "effect", "instance", "libraries", "results", "sites", "sources")

    def __init__(self, instance: Instance, effect: Effect) -> None:
        self.instance, self.effect = instance, effect
        self.edges: dict[tuple[Instance, tuple[str, ...] | None], Edge] = {}
        self.libraries: list[LibraryCall] = []
        self.sites: list[Site] = []
        self.sources: dict[Instance | Node, None] = {}
        self.results: dict[int, Node] = {}

    @property
    def location(self) -> Location:
        return self.instance.file.location(self.effect.line)


class Root(NamedTuple):
    name: str
    kind: Literal["controller", "handler", "loop"]


@dataclass(slots=True, eq=False)
class Edge:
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


@dataclass(slots=True, eq=False)
class Site:
    origin: Invocation
    operation: Operation
    deferred: bool = False
    """The request is sent by a later call on the result: one of `senders`."""
    senders: list[Invocation] = field(default_factory=list)
    is_credential: bool = False
