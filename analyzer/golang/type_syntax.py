"""Types as a file writes them, before names are resolved."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct


class TypeSyntax(Struct, eq=False):
    pass


class TypeName(TypeSyntax):
    qualifier: str | None
    name: str


class Wrapped(TypeSyntax):
    kind: Literal["pointer", "slice", "array", "map", "chan"]
    element: TypeSyntax
    key: TypeSyntax | None = None


class Elided(TypeSyntax):
    """The unwritten type of a literal inside a literal of type `container`."""

    container: TypeSyntax
    is_key: bool


class FieldSyntax(Struct, eq=False):
    name: str
    type: TypeSyntax
    embedded: bool
    tag: str


class StructSyntax(TypeSyntax):
    fields: list[FieldSyntax]


class InterfaceSyntax(TypeSyntax):
    methods: dict[str, list[TypeSyntax]]
    """With the types of those parameters that an SDK's input could be."""
    embeds: list[TypeSyntax]


class Declared(TypeSyntax):
    """A type declaration, of a package or inside a function."""

    name: str
    alias: bool
    generic: bool
    underlying: TypeSyntax


FUNC = TypeSyntax()
ANY = TypeSyntax()
"""A type parameter, or a type that is not written down."""
