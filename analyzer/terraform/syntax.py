"""Parse HCL with tree-sitter into blocks, and lower an attribute's expression when it is first asked for.

The grammar groups chained conditionals to the left and leaves attribute accesses as flat siblings, so an expression
is flattened to operands and operators and grouped again here. It also drops white space around template literals,
so literal text is taken from the bytes between interpolations.
"""

import re
from collections import deque
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

import tree_sitter
import tree_sitter_hcl

from analyzer.errors import CallpathError
from analyzer.terraform import nodes
from analyzer.terraform.nodes import Node

MAX_NESTING = 64
MAX_TOKENS = 500_000
"""In one file. A syntax tree takes several hundred bytes for each."""

_Syntax = tree_sitter.Node
_FLATTENED = {"expression", "operation", "binary_operation", "unary_operation", "conditional"}
_WRAPPERS = {"literal_value", "collection_value", "template_expr", "for_expr"}
_LEVELS = ("||", "&&", "== !=", "< <= > >=", "+ -", "* / %")
_PRECEDENCE = {operator: level for level, operators in enumerate(_LEVELS) for operator in operators.split()}
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|(.))")
_TOKEN = re.compile(rb"\w++|#++|\S")
_EXPONENT = re.compile(rb"(?<![\w.\\-])[0-9]++[eE][-+]?[0-9]++(?![\w-])")
_END_OF_TEXT = "."
"""Keeps a closing `~}` from stripping the line break that is added after a template."""
_END_OF_TEMPLATE = "END_OF_THE_TEMPLATE_FILE"


class Attribute:
    def __init__(self, syntax: _Syntax, lowering: "_Lowering") -> None:
        self._syntax = syntax
        self._lowering = lowering
        self.file = lowering.file
        self.line = lowering.line(syntax)

    @cached_property
    def expression(self) -> Node:
        return self._lowering.expression(_children(self._syntax)[-1], 0)


class Block(NamedTuple):
    type: str
    labels: tuple[str, ...]
    attributes: dict[str, Attribute]
    blocks: list["Block"]
    file: str
    line: int


def parse_file(text: str, file: str) -> Block:
    """A file, as a block with no type."""
    lowering = _Lowering(text + "\n", file)
    return lowering.block("", (), lowering.root, 0)


def parse_expression(text: str, file: str) -> Node:
    return parse_file(f"value = ({text}\n)", file).attributes["value"].expression


def parse_template(text: str, file: str, line: int = 1) -> nodes.Template:
    """A file for `templatefile`. The grammar knows templates only as heredocs."""
    source = f"value = <<{_END_OF_TEMPLATE}\n{text}{_END_OF_TEXT}\n{_END_OF_TEMPLATE}\n"
    lowering = _Lowering(source, file, line - 1)
    match lowering.block("", (), lowering.root, 0).attributes["value"].expression:
        case nodes.Template(parts=[*parts, nodes.Text() as last]) as template:
            last.text = last.text.removesuffix(f"{_END_OF_TEXT}\n")
            return nodes.Template(template.line, [*parts, last] if last.text else parts, True)
    raise CallpathError(f"{file}:{line}: not a valid template")


@cache
def _language() -> tree_sitter.Language:
    return tree_sitter.Language(tree_sitter_hcl.language())


def _children(syntax: _Syntax) -> list[_Syntax]:
    return [child for child in syntax.children if child.type != "comment"]


def _of_type(syntax: _Syntax, kind: str) -> list[_Syntax]:
    return [child for child in syntax.children if child.type == kind]


def _first_fault(syntax: _Syntax) -> _Syntax:
    while inner := next((child for child in syntax.children if child.has_error), None):
        syntax = inner
    # An error node also holds what was well formed before the fault.
    whole = [child for child in syntax.children if child.type in ("attribute", "block", "object_elem")]
    return (whole[-1].next_sibling if whole else None) or syntax


def _unescape(match: re.Match[str]) -> str:
    if match[3]:
        return {"n": "\n", "r": "\r", "t": "\t"}.get(match[3], match[3])
    code = int(match[1] or match[2], 16)
    return chr(code) if code < 0xD800 or 0xDFFF < code <= 0x10FFFF else "\N{REPLACEMENT CHARACTER}"


class _Lowering:
    def __init__(self, text: str, file: str, first_line: int = 1) -> None:
        self.source = text.replace("\r\n", "\n").encode()
        self.file = file
        self.first_line = first_line
        if len(self.source) > MAX_TOKENS and next(islice(_TOKEN.finditer(self.source), MAX_TOKENS, None), None):
            raise CallpathError(f"{file} has more than the limit of {MAX_TOKENS:,} words and signs")
        # The grammar lacks numbers such as 1e9. Text is read from `source`, so a stand-in of equal length will do.
        parsed = _EXPONENT.sub(lambda number: b"0" * len(number[0]), self.source)
        self.root = tree_sitter.Parser(_language()).parse(parsed).root_node
        if self.root.has_error:
            raise self.error(_first_fault(self.root), "not valid Terraform syntax")

    def line(self, syntax: _Syntax) -> int:
        return syntax.start_point.row + self.first_line

    def text(self, syntax: _Syntax) -> str:
        return self.source[syntax.start_byte : syntax.end_byte].decode()

    def error(self, syntax: _Syntax, problem: str) -> CallpathError:
        return CallpathError(f"{self.file}:{max(self.line(syntax), 1)}: {problem}")

    def deeper(self, syntax: _Syntax, depth: int) -> int:
        if depth >= MAX_NESTING:
            raise self.error(syntax, f"nested more than {MAX_NESTING} levels deep")
        return depth + 1

    def block(self, kind: str, labels: tuple[str, ...], syntax: _Syntax, depth: int) -> Block:
        depth = self.deeper(syntax, depth)
        block = Block(kind, labels, {}, [], self.file, self.line(syntax))
        if _of_type(syntax, "object"):
            raise self.error(syntax, "not valid Terraform syntax")
        for child in (child for body in _of_type(syntax, "body") for child in body.children):
            if child.type == "attribute":
                name = self.text(child.children[0])
                if name in block.attributes:
                    raise self.error(child, f'"{name}" is set twice')
                block.attributes[name] = Attribute(child, self)
            elif child.type == "block":
                words = [self.text(c).strip('"') for c in child.children if c.type in ("identifier", "string_lit")]
                block.blocks.append(self.block(words[0], tuple(words[1:]), child, depth))
        return block

    def expression(self, syntax: _Syntax, depth: int) -> Node:
        tokens: deque[_Syntax] = deque()
        pending = [syntax]
        while pending:
            current = pending.pop()
            if current.type in _FLATTENED:
                pending += reversed(_children(current))
            else:
                tokens.append(current)
        return self.conditional(tokens, depth)

    def conditional(self, tokens: deque[_Syntax], depth: int) -> Node:
        depth = self.deeper(tokens[0], depth)
        condition = self.binary(tokens, 0, depth)
        if not tokens or tokens[0].type != "?":
            return condition
        tokens.popleft()
        then = self.conditional(tokens, depth)
        tokens.popleft()
        return nodes.Conditional(condition.line, condition, then, self.conditional(tokens, depth))

    def binary(self, tokens: deque[_Syntax], lowest: int, depth: int) -> Node:
        left = self.operand(tokens, depth)
        while tokens and _PRECEDENCE.get(tokens[0].type, -1) >= lowest:
            operator = tokens.popleft().type
            left = nodes.Binary(left.line, operator, left, self.binary(tokens, _PRECEDENCE[operator] + 1, depth))
        return left

    def operand(self, tokens: deque[_Syntax], depth: int) -> Node:
        token = tokens.popleft()
        if token.type in ("!", "-"):
            return nodes.Unary(self.line(token), token.type, self.operand(tokens, self.deeper(token, depth)))
        if token.type == "(":
            source = self.conditional(tokens, depth)
            tokens.popleft()
        else:
            source = self.term(token, depth)
        steps = []
        while tokens and tokens[0].type in ("get_attr", "index", "splat"):
            steps += self.steps(tokens.popleft(), depth)
        return nodes.Traversal(source.line, source, steps) if steps else source

    def steps(self, syntax: _Syntax, depth: int) -> list[nodes.Step]:
        inner = _children(syntax)[-1]
        if syntax.type == "get_attr":
            return [self.text(inner)]
        if inner.type == "legacy_index":
            return [nodes.Constant(self.line(inner), int(re.findall("[0-9]+", self.text(inner))[-1][:18]))]
        if syntax.type == "index":
            return [self.expression(_children(inner)[1], depth)]
        following = _children(inner)[1:]
        steps = [step for child in following for step in self.steps(child, self.deeper(child, depth))]
        # `.*` takes only attributes: an index after it applies to the whole result.
        ends = (n for n, child in enumerate(following) if inner.type == "attr_splat" and self.text(child)[0] == "[")
        end = next(ends, len(steps))
        return [nodes.Splat(steps[:end]), *steps[end:]]

    def term(self, syntax: _Syntax, depth: int) -> Node:
        while syntax.type in _WRAPPERS:
            syntax = _children(syntax)[0]
        line = self.line(syntax)
        match syntax.type:
            case "numeric_lit":
                try:
                    number = float(self.text(syntax))
                except ValueError:  # The grammar admits `0x1` and `1e4.5`.
                    raise self.error(syntax, "not a valid number") from None
                return nodes.Constant(line, int(number) if number.is_integer() else number)
            case "bool_lit":
                return nodes.Constant(line, self.text(syntax) == "true")
            case "null_lit":
                return nodes.Constant(line, None)
            case "variable_expr":
                return nodes.Name(line, self.text(syntax))
            case "string_lit" | "quoted_template" | "heredoc_template":
                return self.template(syntax, depth)
            case "tuple":
                return nodes.Tuple(line, self.expressions(syntax, depth))
            case "object":
                return nodes.Object(line, [self.item(child, depth) for child in _of_type(syntax, "object_elem")])
            case "function_call":
                name = self.text(syntax.children[0])
                for arguments in _of_type(syntax, "function_arguments"):
                    return nodes.Call(
                        line, name, self.expressions(arguments, depth), bool(_of_type(arguments, "ellipsis"))
                    )
                return nodes.Call(line, name, [], False)
            case "for_tuple_expr" | "for_object_expr":
                names, collection = self.loop(_of_type(syntax, "for_intro")[0], depth)
                *key, value = self.expressions(syntax, depth)
                tests = [self.expressions(child, depth)[0] for child in _of_type(syntax, "for_cond")]
                grouped = bool(_of_type(syntax, "ellipsis"))
                return nodes.For(
                    line, names, collection, next(iter(key), None), value, next(iter(tests), None), grouped
                )
        raise self.error(syntax, "not valid Terraform syntax")

    def expressions(self, parent: _Syntax, depth: int) -> list[Node]:
        return [self.expression(child, depth) for child in _of_type(parent, "expression")]

    def loop(self, intro: _Syntax, depth: int) -> tuple[list[str], Node]:
        return [self.text(name) for name in _of_type(intro, "identifier")], self.expressions(intro, depth)[0]

    def item(self, element: _Syntax, depth: int) -> tuple[Node, Node]:
        key, value = self.expressions(element, depth)
        spelling = self.text(_children(element)[0])
        if isinstance(key, nodes.Name | nodes.Constant) and not spelling.startswith("("):
            key = nodes.Template(key.line, [nodes.Text(key.line, spelling)])
        return key, value

    def template(self, syntax: _Syntax, depth: int) -> Node:
        heredoc = syntax.type == "heredoc_template"
        start, end, line = syntax.start_byte + 1, syntax.end_byte - 1, self.line(syntax)
        if heredoc:
            start, line = self.source.find(b"\n", start) + 1, line + 1
            end = self.source.rfind(b"\n", 0, syntax.end_byte) + 1
        # White space before the opening quote can be part of its token.
        elif (quote := self.source.find(b'"', syntax.start_byte)) >= 0:
            start = quote + 1
        markers = self.markers(syntax, depth)
        texts = []
        for marker in (*markers, None):
            opening = marker.children[0].end_byte - 2 if marker else end
            text = self.source[start:opening].decode()
            texts.append(nodes.Text(line, text if heredoc else _ESCAPE.sub(_unescape, text)))
            if marker:
                start, line = marker.end_byte, marker.end_point.row + self.first_line
        for marker, before, after in zip(markers, texts, texts[1:], strict=False):
            _strip(before, after, marker, by_line=heredoc)
        if heredoc and self.text(syntax.children[0]).endswith("-"):
            _dedent(texts)
        for each in texts:
            each.text = each.text.replace("$${", "${").replace("%%{", "%{")
        return nodes.Template(texts[0].line, self.nest(markers, texts, depth), heredoc)

    def markers(self, syntax: _Syntax, depth: int) -> list[_Syntax]:
        """Each `${...}` and `%{...}` of a template, in order."""
        found = []
        for child in syntax.children:
            if child.type in ("template_directive", "template_if", "template_for"):
                found += self.markers(child, self.deeper(child, depth))
            elif child.type.endswith(("_interpolation", "_intro", "_for_start", "_for_end", "_if_end")):
                found.append(child)
        return found

    def nest(self, markers: list[_Syntax], texts: list[nodes.Text], depth: int) -> list[Node]:
        open_bodies: list[list[Node]] = [[texts[0]]]
        for marker, text in zip(markers, texts[1:], strict=True):
            body: list[Node] = []
            if marker.type == "template_interpolation":
                open_bodies[-1] += self.expressions(marker, depth)
            elif marker.type == "template_if_intro":
                open_bodies[-1].append(
                    nodes.TemplateIf(self.line(marker), self.expressions(marker, depth)[0], body, [])
                )
                open_bodies.append(body)
            elif marker.type == "template_for_start":
                open_bodies[-1].append(nodes.TemplateFor(self.line(marker), *self.loop(marker, depth), body))
                open_bodies.append(body)
            else:
                open_bodies.pop()
                if marker.type == "template_else_intro" and isinstance(test := open_bodies[-1][-1], nodes.TemplateIf):
                    open_bodies.append(test.otherwise)
            open_bodies[-1].append(text)
        return [part for part in open_bodies[0] if not isinstance(part, nodes.Text) or part.text]


def _strip(before: nodes.Text, after: nodes.Text, marker: _Syntax, by_line: bool) -> None:
    """Apply `~`. In a heredoc it reaches no further than the neighbouring line."""
    children = _children(marker)
    if children[1].type == "strip_marker":
        kept = before.text.rfind("\n", 0, -1) + 1 if by_line else 0
        before.text = before.text[:kept] + before.text[kept:].rstrip()
    if children[-2].type == "strip_marker":
        first, newline, rest = after.text.partition("\n") if by_line else (after.text, "", "")
        stripped = (first + newline).lstrip()
        after.line += bool(newline) and not stripped
        after.text = stripped + rest


def _dedent(texts: list[nodes.Text]) -> None:
    """Remove the indentation that all lines of a `<<-` heredoc share."""
    lines = [text.text.split("\n") for text in texts]
    starts = [
        (number, index)
        for number, group in enumerate(lines)
        for index, line in enumerate(group)
        if (index or not number) and (line.strip() or (index == len(group) - 1 and number < len(lines) - 1))
    ]
    indent = min((len(lines[n][i]) - len(lines[n][i].lstrip()) for n, i in starts), default=0)
    for number, index in starts:
        lines[number][index] = lines[number][index][indent:]
    for text, group in zip(texts, lines, strict=True):
        text.text = "\n".join(group)
