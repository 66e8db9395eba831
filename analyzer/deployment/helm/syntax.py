"""Parse Go's text/template language."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from analyzer.manifest.gate import Scalar

MAX_DEPTH = 50

_STRING = r'"(?:[^"\\\n]|\\.)*+"|`[^`]*+`'
_ACTION = re.compile(rf"\{{\{{(-\s)?(/\*.*?\*/|(?:{_STRING}|(?!\s-\}}\}}|\}}\}})[^\"`])*+)(\s-)?\}}\}}", re.DOTALL)
_TOKEN = re.compile(
    rf"\s*+(?:({_STRING}|-?[0-9]{{1,18}}(?:\.[0-9]+)?(?![\w.]))|(:=|[=,|(])|(\)|\$\w*|[A-Za-z_]\w*|(?=\.))((?:\.\w+)+|\.)?)"
)
_KEYWORD = re.compile(r"\s*(if|with|range|define|block|else|end|template|break|continue)\b(.*)", re.DOTALL)
_CONSTANTS = {"true": True, "false": False, "nil": None}


class TemplateError(Exception):
    """The template uses something that cannot be read."""


class Constant(NamedTuple):
    value: Scalar | None


class Term(NamedTuple):
    """The dot (an empty head), a `$variable`, a function's name or a pipeline in brackets, then any fields."""

    head: "str | Pipeline"
    fields: tuple[str, ...]


class Pipeline(NamedTuple):
    commands: tuple[tuple[Constant | Term, ...], ...]
    variables: tuple[str, ...] = ()
    declares: bool = False
    """`:=` as against `=`."""


class Block(NamedTuple):
    keyword: str
    pipeline: Pipeline
    body: "list[Node]"
    otherwise: "list[Node]"


Node = str | Pipeline | Block


class _Action(NamedTuple):
    keyword: str
    source: str


def parse_template(text: str) -> list[Node]:
    nodes, closer = _nodes(_pieces(text), 0)
    if closer:
        raise TemplateError(f"unexpected {closer.keyword}")
    return nodes


def _pieces(text: str) -> Iterator[str | _Action]:
    position, trim = 0, False
    while True:
        start = text.find("{{", position)
        literal = text[position:] if start < 0 else text[position:start]
        literal = literal.lstrip() if trim else literal
        if start < 0:
            yield literal
            return
        match = _ACTION.match(text, start)
        if not match:
            raise TemplateError("unclosed action")
        yield literal.rstrip() if match[1] else literal
        position, trim = match.end(), bool(match[3])
        if keyword := _KEYWORD.match(match[2]):
            yield _Action(keyword[1], keyword[2])
        elif not match[2].startswith("/*"):
            yield _Action("", match[2])


def _nodes(pieces: Iterator[str | _Action], depth: int) -> tuple[list[Node], _Action | None]:
    """The nodes up to the next `else` or `end`, and that action."""
    nodes: list[Node] = []
    for piece in pieces:
        if isinstance(piece, str):
            nodes += [piece] if piece else []
        elif piece.keyword in ("else", "end"):
            return nodes, piece
        elif piece.keyword in ("", "template", "break", "continue"):
            nodes.append(_pipeline(f"{piece.keyword} {piece.source}"))
        else:
            nodes.append(_block(piece, pieces, depth + 1))
    return nodes, None


def _block(opener: _Action, pieces: Iterator[str | _Action], depth: int) -> Block:
    if depth > MAX_DEPTH:
        raise TemplateError("blocks nest too deeply")
    body, closer = _nodes(pieces, depth)
    otherwise: list[Node] = []
    if closer and closer.keyword == "else":
        if chained := _KEYWORD.match(closer.source):
            otherwise, closer = [_block(_Action(chained[1], chained[2]), pieces, depth + 1)], _Action("end", "")
        else:
            otherwise, closer = _nodes(pieces, depth)
    if not closer or closer.keyword != "end":
        raise TemplateError(f"{opener.keyword} has no end")
    return Block(opener.keyword, _pipeline(opener.source), body, otherwise)


def _pipeline(source: str) -> Pipeline:
    tokens = list(_tokens(source.rstrip()))
    sign = next((index for index, token in enumerate(tokens[:4]) if token in (":=", "=")), -1)
    variables = tuple(str(token.head) for token in tokens[: sign + 1] if isinstance(token, Term))
    commands, _ = _commands(iter(tokens[sign + 1 :]), 0)
    return Pipeline(commands.commands, variables, sign >= 0 and tokens[sign] == ":=")


def _tokens(source: str) -> Iterator[str | Constant | Term]:
    position = 0
    while position < len(source):
        match = _TOKEN.match(source, position)
        if not match:
            raise TemplateError("unknown token")
        position = match.end()
        literal, sign, head, fields = match.groups()
        if literal:
            yield Constant(_literal(literal))
        elif head in _CONSTANTS:
            yield Constant(_CONSTANTS[head])
        else:
            yield sign or Term(head, tuple(filter(None, (fields or "").split("."))))


def _literal(text: str) -> Scalar:
    try:
        value: Scalar = text[1:-1] if text.startswith("`") else json.loads(text, strict=False)
    except ValueError:
        raise TemplateError("unknown literal") from None
    return value


def _commands(tokens: Iterator[str | Constant | Term], depth: int) -> tuple[Pipeline, tuple[str, ...]]:
    """The pipeline up to its closing bracket, and the fields that follow that."""
    commands: list[list[Constant | Term]] = [[]]
    closer = None
    for token in tokens:
        if token == "|":
            commands.append([])
        elif token == "(" and depth < MAX_DEPTH:
            commands[-1].append(Term(*_commands(tokens, depth + 1)))
        elif isinstance(token, str):
            raise TemplateError(f"unexpected {token}")
        elif isinstance(token, Term) and token.head == ")":
            closer = token
            break
        else:
            commands[-1].append(token)
    if not all(commands) or bool(closer) != bool(depth):
        raise TemplateError("incomplete pipeline")
    return Pipeline(tuple(map(tuple, commands))), closer.fields if closer else ()
