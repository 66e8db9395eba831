"""Parsing with tree-sitter, and reading types and literals off its nodes."""

import ast
import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import tree_sitter_go
from tree_sitter import Language, Node, Parser, Query, QueryCursor, Range

from analyzer.golang.type_syntax import (
    ANY,
    FUNC,
    Declared,
    FieldSyntax,
    InterfaceSyntax,
    StructSyntax,
    TypeName,
    TypeSyntax,
    Wrapped,
)

_GO = Language(tree_sitter_go.language())
_NEW_OF_VALUE = re.compile(rb"(?<![\w.])new(?=\((?!\s*(?:map\[|chan\b|struct\b|interface\b|func\b|\[[^(){}\n]*\))))")
_METHOD_TYPE_PARAMETERS = re.compile(rb"(?m)^(func \([^()]*\) \w+)(\[[^()\n]*\])(?=\()")
_ONE_LINE_GROUP = re.compile(rb"(?m)^([ \t]*(?:const|var|type)[ \t]*)\(([^;\n]+)\)([ \t\r]*)$")
_ESCAPE = re.compile(r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|[0-3][0-7]{2}|[abfnrtv\\'\"])")

TypeScope = Mapping[str, TypeSyntax]


def parse(source: bytes) -> Node:
    """The syntax tree. What is newer than the grammar is respelled in place, so every offset still fits `source`."""
    root = _parse(source)
    if not root.has_error:
        return root
    source = _NEW_OF_VALUE.sub(b"nEw", source)
    source = _METHOD_TYPE_PARAMETERS.sub(lambda match: match[1] + b" " * len(match[2]), source)
    source = _ONE_LINE_GROUP.sub(rb"\1 \2 \3", source)
    return _parse(source + b"\n")


def _parse(source: bytes) -> Node:
    """The binding lets other threads run only while it parses 16 KiB or more, so less is padded, outside its range."""
    whole = Range((0, 0), (source.count(b"\n"), len(source) - source.rfind(b"\n") - 1), 0, len(source))
    return Parser(_GO, included_ranges=[whole]).parse(source.ljust(1 << 14)).root_node


@cache
def _query(name: str) -> Query:
    return Query(_GO, files("analyzer.queries").joinpath(f"go_{name}.scm").read_text(encoding="utf-8"))


def captures(name: str, node: Node, depth: int | None = None) -> dict[str, list[Node]]:
    cursor = QueryCursor(_query(name))
    if depth is not None:
        cursor.set_max_start_depth(depth)
    return {key: sorted(nodes, key=lambda found: found.start_byte) for key, nodes in cursor.captures(node).items()}


def children(node: Node | None) -> list[Node]:
    """Without comments, of which there are seldom any."""
    found = node.named_children if node else []
    for child in found:
        if child.is_extra:
            return [child for child in found if not child.is_extra]
    return found


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def number(text: str) -> int | float | None:
    text = text.replace("_", "")
    try:
        return int(text, 8) if text[0] == "0" and text.isdigit() else int(text, 0)
    except ValueError:
        try:
            return float(text)
        except ValueError:
            return None


def string(text: str) -> str:
    if text.startswith("`"):
        return text[1:-1].replace("\r", "")
    if "\\" not in text:
        return text[1:-1]
    return _ESCAPE.sub(lambda match: ast.literal_eval(f'"{match[0]}"'), text[1:-1])


class Reader:
    """Reads one file's nodes."""

    def __init__(self, source: bytes) -> None:
        self.source = source
        self._characters = source.decode("latin-1")  # One for each byte, so that offsets fit.

    def text(self, node: Node | None) -> str:
        text = self._characters[node.start_byte : node.end_byte] if node else ""
        return text if text.isascii() else text.encode("latin-1").decode(errors="replace")

    def type(self, node: Node | None, scope: TypeScope) -> TypeSyntax:
        if node is None:
            return ANY
        part = node.child_by_field_name
        match node.type:
            case "type_identifier" | "identifier":
                name = self.text(node)
                return scope.get(name) or TypeName(None, name)
            case "qualified_type":
                return TypeName(self.text(part("package")), self.text(part("name")))
            case "pointer_type":
                return Wrapped("pointer", self._inner(node, scope))
            case "slice_type":
                return Wrapped("slice", self.type(part("element"), scope))
            case "array_type" | "implicit_length_array_type":
                return Wrapped("array", self.type(part("element"), scope))
            case "map_type":
                return Wrapped("map", self.type(part("value"), scope), self.type(part("key"), scope))
            case "channel_type":
                return Wrapped("chan", self.type(part("value"), scope))
            case "generic_type":
                return self.type(part("type"), scope)
            case "parenthesized_type" | "type_elem":
                return self._inner(node, scope)
            case "function_type":
                return FUNC
            case "struct_type":
                declarations = [field for fields in children(node) for field in children(fields)]
                return StructSyntax([field for each in declarations for field in self._fields(each, scope)])
            case "interface_type":
                members = children(node)
                methods = dict(self._method(member, scope) for member in members if member.type == "method_elem")
                return InterfaceSyntax(methods, [self.type(m, scope) for m in members if m.type == "type_elem"])
        return ANY

    def declared_types(self, declaration: Node, scope: dict[str, TypeSyntax] | None = None) -> list[Declared]:
        """The types of a `type` declaration. Inside a function they join `scope` first, since they may recurse."""
        found = []
        for spec in children(declaration):
            parameters = self.type_parameters(spec)
            name = self.text(spec.child_by_field_name("name"))
            declared = Declared(name, spec.type == "type_alias", bool(parameters), ANY)
            if scope is not None:
                scope[name] = declared
            declared.underlying = self.type(spec.child_by_field_name("type"), {**(scope or {}), **parameters})
            found.append(declared)
        return found

    def type_parameters(self, declaration: Node) -> dict[str, TypeSyntax]:
        listed = children(declaration.child_by_field_name("type_parameters"))
        return {self.text(name): ANY for each in listed for name in each.children_by_field_name("name")}

    def specs(self, declaration: Node) -> list[tuple[list[Node], Node | None, list[Node]]]:
        """The names, type and values of each line of a `const` or `var`. A bare constant repeats the line before."""
        found: list[tuple[list[Node], Node | None, list[Node]]] = []
        for child in children(declaration):
            for spec in children(child) if child.type == "var_spec_list" else [child]:
                names = [name for name in spec.children_by_field_name("name") if name.is_named]
                written, values = spec.child_by_field_name("type"), children(spec.child_by_field_name("value"))
                if spec.type == "const_spec" and not values and found:
                    _, written, values = found[-1]
                found.append((names, written, values))
        return found

    def _inner(self, node: Node, scope: TypeScope) -> TypeSyntax:
        inner = children(node)
        return self.type(inner[0], scope) if len(inner) == 1 else ANY

    def _method(self, node: Node, scope: TypeScope) -> tuple[str, list[TypeSyntax]]:
        parameters = children(node.child_by_field_name("parameters"))[:2]
        types = [self.type(each.child_by_field_name("type"), scope) for each in parameters]
        return self.text(node.child_by_field_name("name")), types

    def _fields(self, node: Node, scope: TypeScope) -> list[FieldSyntax]:
        written = node.child_by_field_name("type")
        type_ = self.type(written, scope)
        tag = string(self.text(node.child_by_field_name("tag")))
        if names := node.children_by_field_name("name"):
            return [FieldSyntax(self.text(name), type_, False, tag) for name in names if name.is_named]
        name = self.text(written).partition("[")[0].rpartition(".")[2]
        pointer = self.source[node.start_byte : node.start_byte + 1] == b"*"
        return [FieldSyntax(name, Wrapped("pointer", type_) if pointer else type_, True, tag)]
