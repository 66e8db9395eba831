"""Terraform's JSON syntax (`*.tf.json`), as the blocks that the native syntax gives.

Only a provider's schema can tell a nested block from an argument, so each object is offered as both.
"""

from functools import cached_property
from typing import Any

from analyzer.documents import Map, Seq, line_of, parse_json
from analyzer.terraform import nodes
from analyzer.terraform.nodes import Node
from analyzer.terraform.syntax import Attribute, Block, parse_expression, parse_template

_LABELS = {"resource": 2, "data": 2, "variable": 1, "module": 1, "output": 1, "provider": 1, "dynamic": 1}
_BARE_EXPRESSIONS = {("variable", "type"), ("resource", "provider"), ("data", "provider"), ("dynamic", "iterator")}
_COMMENT = "//"


class _JsonAttribute(Attribute):
    def __init__(self, kind: str, name: str, body: Map, file: str) -> None:
        self._kind = kind
        self._name = name
        self._value = body[name]
        self.file = file
        self.line = body.value_lines[name]

    @cached_property
    def expression(self) -> Node:
        if (self._kind, self._name) in _BARE_EXPRESSIONS and isinstance(self._value, str):
            return parse_expression(self._value, self.file)
        return self._lower(self._value, self.line)

    def _lower(self, value: Any, line: int) -> Node:
        if isinstance(value, Map):
            pairs = [(self._lower(k, value.lines[k]), self._lower(v, value.value_lines[k])) for k, v in value.items()]
            return nodes.Object(value.line, pairs)
        if isinstance(value, Seq):
            return nodes.Tuple(value.line, list(map(self._lower, value, value.lines)))
        if not isinstance(value, str):
            return nodes.Constant(line, value)
        if self._kind == "variable" or not ("${" in value or "%{" in value):
            return nodes.Template(line, [nodes.Text(line, value)])
        return nodes.Template(line, parse_template(value, self.file, line).parts)


def parse_json_file(text: str, file: str) -> Block:
    return next(iter(_blocks("", (), parse_json(text, file), file)), Block("", (), {}, [], file, 1))


def _blocks(kind: str, labels: tuple[str, ...], value: Any, file: str) -> list[Block]:
    if isinstance(value, Seq):
        return [block for item in value for block in _blocks(kind, labels, item, file)]
    if not isinstance(value, Map):
        return []
    names = [name for name in value if name != _COMMENT]
    if len(labels) < _LABELS.get(kind, 0):
        return [block for name in names for block in _blocks(kind, (*labels, name), value[name], file)]
    attributes: dict[str, Attribute] = {name: _JsonAttribute(kind, name, value, file) for name in names}
    inner = [] if kind in ("locals", "variable", "module", "output") else names
    blocks = [block for name in inner for block in _blocks(name, (), value[name], file)]
    return [Block(kind, labels, attributes, blocks, file, line_of(value))]
