"""One Go file's declarations. Bodies are lowered when first asked for, and nothing here depends on another file."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property

from tree_sitter import Node

from analyzer.golang import ir
from analyzer.golang.statements import lower_function, lower_initialiser
from analyzer.golang.syntax import Reader, captures, children, line_of, parse, string
from analyzer.golang.type_syntax import TypeSyntax

_TABLE_BYTES = 4096


class FunctionSyntax:
    def __init__(self, reader: Reader, node: Node) -> None:
        self._reader, self._node = reader, node
        self.name = reader.text(node.child_by_field_name("name"))
        self.line = line_of(node)
        written = [each.child_by_field_name("type") for each in children(node.child_by_field_name("receiver"))]
        receiver = reader.text(written[0]) if written else ""
        self.receiver = receiver.partition("[")[0].strip("*() \t")
        self.pointer_receiver = "*" in receiver
        self.lowered_elsewhere: Callable[[], ir.Body | None] | None = None
        self.has_body = node.child_by_field_name("body") is not None

    @cached_property
    def body(self) -> ir.Body:
        return (self.lowered_elsewhere and self.lowered_elsewhere()) or lower_function(self._reader, self._node)

    @property
    def text(self) -> bytes:
        return self._reader.source[self._node.start_byte : self._node.end_byte]

    @property
    def is_lowered(self) -> bool:
        return "body" in vars(self)

    @cached_property
    def error_lines(self) -> list[int]:
        return _error_lines(self._node)


class ValuesSyntax:
    """One line of a package-level `var` or `const`."""

    def __init__(
        self, reader: Reader, spec: tuple[list[Node], Node | None, list[Node]], iota: int, constant: bool
    ) -> None:
        names, self._written, self._values = spec
        self._reader, self._iota = reader, iota
        self.names = [reader.text(name) for name in names]
        self.line = line_of(names[0])
        self.constant = constant
        self.is_typed = self._written is not None
        start, end = (self._values[0].start_byte, self._values[-1].end_byte) if self._values else (0, 0)
        self.has_calls = not constant and reader.source.find(b"(", start, end) >= 0
        self._size = end - start

    @cached_property
    def table_type(self) -> TypeSyntax | None:
        """The type of a large literal with no call in it: generated data, which may not be worth lowering."""
        if self._size > _TABLE_BYTES and not self.has_calls and [v.type for v in self._values] == ["composite_literal"]:
            return self._reader.type(self._values[0].child_by_field_name("type"), {})
        return None

    @cached_property
    def body(self) -> ir.Body:
        return lower_initialiser(self._reader, self._written, self._values, len(self.names), self._iota)


class FileSyntax:
    def __init__(self, source: bytes) -> None:
        self.source = source
        reader = Reader(source)
        root = parse(source)
        found = captures("declarations", root, depth=1)
        self.package = next(map(reader.text, found.get("package", [])), "")
        self.imports = [
            (reader.text(spec.child_by_field_name("name")), string(reader.text(spec.child_by_field_name("path"))))
            for declaration in found.get("import", [])
            for child in children(declaration)
            for spec in (children(child) if child.type == "import_spec_list" else [child])
        ]
        self.functions = [FunctionSyntax(reader, node) for node in found.get("function", [])]
        self.types = [declared for node in found.get("types", []) for declared in reader.declared_types(node)]
        self.values = [
            ValuesSyntax(reader, spec, iota, node.type == "const_declaration")
            for node in found.get("values", [])
            for iota, spec in enumerate(reader.specs(node))
            if spec[0]
        ]
        self._root = root

    def lower(self) -> list[ir.Body]:
        """Every body now, but for those of tables."""
        return [each.body for each in self.functions] + [each.body for each in self.values if not each.table_type]

    @cached_property
    def error_lines(self) -> list[int]:
        """Errors that may have swallowed a declaration. Those inside a function matter only if it is reached."""
        if self._root.is_error or not self._root.has_error:
            return _error_lines(self._root)
        return [line for node in self._root.children if not self._is_contained(node) for line in _error_lines(node)]

    def _is_contained(self, node: Node) -> bool:
        is_function = node.type in ("function_declaration", "method_declaration")
        return is_function and not re.search(rb"\nfunc ", self.source[node.start_byte : node.end_byte])


def _error_lines(node: Node) -> list[int]:
    if not node.has_error:
        return []
    return sorted({line_of(error) for error in captures("errors", node).get("error", [node])})[:1]
