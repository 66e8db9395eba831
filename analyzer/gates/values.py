"""Abstract values. A value maps each thing that a term may be to the condition under which it may be that.

The things are Go constants as Python has them (`None` is nil), and the classes here.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable

from msgspec import Struct
from msgspec.structs import replace

from analyzer.gates.logic import TRUE, Formula
from analyzer.golang import ir
from analyzer.golang.program import Function
from analyzer.golang.types import Type
from analyzer.graph.model import Edge, Instance, Thing
from analyzer.manifest.gate import Subject

Value = dict[Hashable, Formula]


class Vague(Struct, eq=False):
    meaning: str


UNKNOWN = Vague("anything")
SOMETHING = Vague("anything but nil")
FOREIGN = Vague("anything that the program did not make")
ZERO = Vague("the zero value of a type that is not known")
BOXED_NIL = Vague("a nil or zero value in an interface, whose methods can be called")
ANYTHING: Value = {UNKNOWN: TRUE}
CONSTANTS = (str, bool, int, float)


class Frame(Struct, eq=False):
    """One activation of an instance."""

    instance: Instance
    argument: Callable[[int], Value] | None = None
    parent: Frame | None = None
    """For a closure, the activation that made it."""
    depth: int = 0
    is_open: bool = False
    """It stands for every activation at once, so nothing in it may speak of one resource."""
    is_idle: bool = False
    """It is a worker that was started and not yet woken."""
    held: frozenset[Type] = frozenset()
    """The kinds of resource that its callers were given."""
    origin: Frame | None = None
    """The same activation with no loop variable pinned."""
    used: dict[int, Value] = {}
    """The arguments that were looked at."""
    values: dict[ir.Term, Value] = {}
    guards: dict[ir.Term, Formula] = {}
    callees: dict[Edge, list[tuple[Frame, Formula]]] = {}
    receivers: dict[tuple[ir.Term, tuple[str, ...]], tuple[dict[Type, Value], Value]] = {}
    closures: dict[Instance, Frame] = {}

    def pinned(self, term: ir.Term, value: Value, guards: dict[ir.Term, Formula]) -> Frame:
        fresh = replace(self, values={term: value}, guards=guards, callees={}, receivers={}, closures={})
        fresh.origin = self.origin or self
        return fresh


class Input(Struct, frozen=True):
    """A setting or a resource's field."""

    subject: Subject
    type: Type


class Parsed(Struct, frozen=True):
    """A string input, parsed as something else."""

    input: Input


class Entries(Struct, frozen=True):
    """A setting's `key=value,...` list, as a map."""

    setting: str


class KeyOf(Struct, frozen=True):
    """Any key of a map that is an input."""

    subject: Subject


class Pieces(Struct, frozen=True):
    """A string input, split."""

    input: Input
    separator: str


class Text(Struct, frozen=True):
    """A string that is built from constants, inputs and unknown pieces (None)."""

    pieces: tuple[str | Subject | None, ...]


class Object(Struct, frozen=True):
    """A struct. Its fields are evaluated when they are read, in the frame that made it."""

    type: Type
    thing: Thing | None
    term: ir.Term | None
    frame: Frame
    is_pointer: bool | None = None


class Code(Struct, frozen=True):
    """A function value."""

    code: Function | ir.Closure
    frame: Frame | None


class Named(Struct, frozen=True):
    """A constant or variable of unseen code."""

    package: str
    name: str


class Pointer(Struct, eq=False):
    target: Callable[[], Value]


class Length(Struct, eq=False):
    of: Value


class Item(Struct, eq=False):
    """An element or entry, and the condition under which it may be there."""

    when: Formula
    value: Callable[[], Value]
    key: Callable[[], Value] | None = None
    certain: bool = False


class Collection(Struct, eq=False):
    """A slice or map that holds these items and no others."""

    items: list[Item]


def constant(value: Value) -> str | bool | int | float | None:
    """The one constant that a value can be."""
    only = next(iter(value)) if len(value) == 1 else None
    return only if isinstance(only, CONSTANTS) else None


def anything() -> Value:
    return ANYTHING
