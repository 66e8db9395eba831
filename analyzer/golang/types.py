"""Resolved types: as much of them as dispatch and zero values need."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

if TYPE_CHECKING:
    from analyzer.golang.program import File, Function
    from analyzer.golang.type_syntax import InterfaceSyntax, StructSyntax

Kind = Literal[
    "bool", "string", "number", "struct", "interface", "func", "pointer", "slice", "array", "map", "chan", "foreign",
    "any",
]  # fmt: skip
"""`foreign` is a named type of unseen code; `any` also stands for a type parameter."""

SCALARS = ("bool", "string", "number")
CONTAINERS = ("slice", "array", "map", "chan")


class Field(Struct, frozen=True):
    type: Type
    embedded: bool
    tag: str

    def yaml_key(self, name: str) -> str | None:
        """Its key in a Kubernetes resource: empty when inlined, None when left out."""
        tagged = re.search(r'json:"([^",]*)', self.tag)
        key = tagged[1] if tagged and tagged[1] else "" if self.embedded else name
        return None if key == "-" or not name[:1].isupper() else key


class Member(Struct, frozen=True):
    """A field or method, after the embedded fields `via`. Without either, `via` ends at a field that may have it."""

    via: tuple[str, ...]
    field: Field | None = None
    method: Function | None = None


class Type:
    def __init__(self, kind: Kind, package: str = "", name: str = "") -> None:
        self.kind = kind
        self.package = package
        self.name = name
        self.generic = False
        self.element: Type = self
        self.pointee: Type = self
        """The element of a pointer; any other type itself."""
        self.key: Type | None = None
        self.methods: dict[str, Function] = {}
        self.struct: tuple[StructSyntax, File] | None = None
        self.interface: tuple[InterfaceSyntax, File] | None = None
        self._members: dict[str, list[Member]] = {}

    def __repr__(self) -> str:
        return f"{self.package}.{self.name}" if self.package else self.name or self.kind

    @cached_property
    def pointer(self) -> Type:
        """One for all mentions, so that what is worked out about it is worked out once."""
        pointer = Type("pointer")
        pointer.element = pointer.pointee = self
        return pointer

    @cached_property
    def layers(self) -> list[Type]:
        """This type, its element or pointee, and so on inwards."""
        found = [self]
        while found[-1].element not in found:
            found.append(found[-1].element)
        return found

    @cached_property
    def leaf(self) -> Type:
        return self.layers[-1]

    @cached_property
    def fields(self) -> dict[str, Field]:
        if self.struct is None:
            return {}
        syntax, file = self.struct
        return {field.name: Field(file.type(field.type), field.embedded, field.tag) for field in syntax.fields}

    @cached_property
    def required_methods(self) -> frozenset[str]:
        """An interface's methods, but for those that it embeds from unseen code."""
        return frozenset(name for each in self._interfaces if each.interface for name in each.interface[0].methods)

    @cached_property
    def embeds_unseen(self) -> list[Type]:
        return [each for each in self._interfaces if each.kind == "foreign"]

    @cached_property
    def _interfaces(self) -> list[Type]:
        found = [self]
        for each in found:
            if each.interface:
                syntax, file = each.interface
                found += [embedded for embedded in map(file.type, syntax.embeds) if embedded not in found]
        return found

    @cached_property
    def changes_itself(self) -> bool:
        """Whether a method call can replace a value of this type, with no `&` in sight."""
        return self.kind != "struct" and any(method.syntax.pointer_receiver for method in self.methods.values())

    @cached_property
    def is_error(self) -> bool:
        return ERROR_TYPE in self._interfaces or "Error" in self.required_methods or "Error" in self.pointee.methods

    @cached_property
    def is_resource(self) -> bool:
        return all(name in self.fields and self.fields[name].embedded for name in ("TypeMeta", "ObjectMeta"))

    def members(self, name: str) -> list[Member]:
        """The shallowest member of that name or, failing that, each embedded field of unseen type."""
        if name not in self._members:
            self._members[name] = self._find(name)
        return self._members[name]

    @cached_property
    def member_names(self) -> set[str]:
        """The fields and methods that are declared in seen code, promoted ones too."""
        return {name for _, type_ in self._embedded for name in (*type_.methods, *type_.fields)}

    def parameter_types(self, method: str) -> list[Type]:
        """Of an interface's method: the first few."""
        declared = (each.interface for each in self._interfaces if each.interface)
        return [file.type(written) for syntax, file in declared for written in syntax.methods.get(method, ())]

    def has_fields_of(self, other: Type) -> bool:
        return self.kind == other.kind == "struct" and [*self.fields] == [*other.fields]

    def may_implement(self, interface: Type) -> bool:
        return all(any(not member.field for member in self.members(name)) for name in interface.required_methods)

    def _find(self, name: str) -> list[Member]:
        unseen: list[Member] = []
        for via, type_ in self._embedded:
            if name in type_.methods or name in type_.fields:
                return [Member(via, type_.fields.get(name), type_.methods.get(name))]
            if via and name in type_.required_methods:
                return [Member(via)]
            if via and name[:1].isupper() and (type_.kind == "foreign" or type_.embeds_unseen or type_.name == "error"):
                unseen.append(Member(via))
        return unseen

    @cached_property
    def _embedded(self) -> list[tuple[tuple[str, ...], Type]]:
        """This type and those that it embeds, shallowest first, each after the fields that lead to it."""
        queue: list[tuple[tuple[str, ...], Type]] = [((), self)]
        visited = {self}
        for via, type_ in queue:
            for inner, field in type_.fields.items():
                if field.embedded and field.type.pointee not in visited:
                    visited.add(field.type.pointee)
                    queue.append(((*via, inner), field.type.pointee))
        return queue


ANY_TYPE = Type("any")
FUNC_TYPE = Type("func")
ERROR_TYPE = Type("any", name="error")
DURATION_TYPE = Type("number", "time", "Duration")
_NUMBERS = (
    "byte rune uintptr float32 float64 complex64 complex128 int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64"
)
UNIVERSE = {
    "any": ANY_TYPE,
    "comparable": ANY_TYPE,
    "error": ERROR_TYPE,
    "bool": Type("bool", name="bool"),
    "string": Type("string", name="string"),
    **{name: Type("number", name=name) for name in _NUMBERS.split()},
}
