"""Terraform expressions, as the evaluator sees them."""

from msgspec import Struct


class Node(Struct):
    line: int


class Constant(Node):
    value: bool | int | float | None


class Name(Node):
    name: str


class Splat(Struct):
    """`[*]` or `.*`, with the steps that apply to each element."""

    steps: list["Step"]


Step = str | Node | Splat
"""An attribute's name, an index, or a splat."""


class Traversal(Node):
    source: Node
    steps: list[Step]


class Call(Node):
    function: str
    arguments: list[Node]
    expand_last: bool


class Unary(Node):
    operator: str
    operand: Node


class Binary(Node):
    operator: str
    left: Node
    right: Node


class Conditional(Node):
    condition: Node
    then: Node
    otherwise: Node


class Tuple(Node):
    items: list[Node]


class Object(Node):
    items: list[tuple[Node, Node]]


class For(Node):
    names: list[str]
    """The value's name, after the key's if there is one."""
    collection: Node
    key: Node | None
    value: Node
    condition: Node | None
    grouped: bool


class Text(Node):
    """Literal text in a template."""

    text: str


class Template(Node):
    parts: list[Node]
    multiline: bool = False
    """True for a heredoc or a file, whose line breaks are the source's own."""


class TemplateIf(Node):
    condition: Node
    then: list[Node]
    otherwise: list[Node]


class TemplateFor(Node):
    names: list[str]
    collection: Node
    body: list[Node]
