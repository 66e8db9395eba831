"""Find, in a compiled template, the rules that fill containers and ConfigMaps.

The template's output is cut into lines, each under the conditions and loops that enclose it, and those are nested by
their indentation. Only block-style YAML is followed: any other form makes the entry unknown.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple, get_args

from analyzer.deployment.helm.compiler import calls_in, text, unknown
from analyzer.manifest.chart import Call, Expression, Rule, Section

Guards = tuple[Expression, ...]

_KEY = re.compile(r"""(["']?)([\w./-]+)\1:(?:\s+|$)""")
_ITEM = re.compile(r"-(?:\s+|$)")
_UNREAD = unknown("YAML in a form that is not followed")
_SECTIONS: tuple[Section, ...] = get_args(Section)


class _Entry(NamedTuple):
    """A map's entry, a list's item (whose key is `-`), or a line that is neither (whose key is empty)."""

    key: str
    rest: list[Expression]
    guards: Guards
    depth: int
    children: "list[_Entry]"

    def under(self, key: str) -> "list[_Entry]":
        return [child for child in self.children if child.key == key]

    def walk(self) -> "Iterator[_Entry]":
        for child in self.children:
            yield child
            yield from child.walk()


def container_rules(template: Expression) -> list[list[Rule]]:
    """The rules of each container."""
    lists = [entry for document in _documents(template) for entry in document.walk() if entry.key == "containers"]
    return [list(_container(item)) for containers in lists for item in containers.under("-")]


def config_map_rules(template: Expression) -> list[tuple[str | None, list[Rule]]]:
    """The name, if it is fixed, and the rules of each ConfigMap."""
    found = []
    for document in _documents(template):
        if [_scalar(kind) for kind in document.under("kind")] == ["ConfigMap"]:
            names = [_scalar(name) for metadata in document.under("metadata") for name in metadata.under("name")]
            rules = [rule for data in document.under("data") for rule in _section("data", data, 0)]
            found.append((names[0] if len(names) == 1 and isinstance(names[0], str) else None, rules))
    return found


def _container(item: _Entry) -> Iterator[Rule]:
    # Conditions around the whole container say whether it is deployed at all, which is taken for granted.
    outer = 0 if any(isinstance(guard, Call) and guard.op == "range" for guard in item.guards) else len(item.guards)
    for entry in item.children:
        for section in _SECTIONS[:-1]:
            if entry.key == section:
                yield from _section(section, entry, outer)
            elif not entry.key:
                yield Rule(section, _UNREAD, when=entry.guards[outer:], many=True)


def _section(section: Section, parent: _Entry, outer: int) -> Iterator[Rule]:
    if parent.rest:
        yield _splice(section, parent, outer)
    for entry in parent.children:
        when = entry.guards[outer:]
        if not entry.key:
            yield _splice(section, entry, outer)
        elif section == "data":
            yield Rule(section, _scalar(entry), entry.key, when)
        elif section == "env":
            plain = not entry.under("valueFrom") and not entry.under("")
            value = _only(entry, "value") if plain else unknown("valueFrom")
            yield Rule(section, value, _only(entry, "name") if entry.under("name") else _UNREAD, when)
        elif section == "envFrom":
            yield Rule(section, unknown("envFrom"), when=when)
        else:
            yield Rule(section, _only(entry, "") if entry.children == entry.under("") else _UNREAD, when=when)


def _splice(section: Section, entry: _Entry, outer: int) -> Rule:
    """Entries that come from one expression: data given to `toYaml`, or else text to be read as YAML."""
    match entry.rest:
        case _ if entry.children and not entry.key:
            value: Expression = _UNREAD
        case [Call("toYaml" | "toJson", (data,))]:
            value = data
        case pieces:
            value = Call("fromYaml", (text(pieces),))
    return Rule(section, value, when=entry.guards[outer:], many=True)


def _only(parent: _Entry, key: str) -> Expression:
    entries = parent.under(key)
    if not entries:
        return ""
    return _scalar(entries[0]) if len(entries) == 1 and entries[0].guards == parent.guards else _UNREAD


def _scalar(entry: _Entry) -> Expression:
    pieces = list(entry.rest)
    if entry.children or not pieces:
        return _UNREAD if entry.children else ""
    if isinstance(pieces[-1], str):
        pieces[-1] = re.sub(r"""\s#[^"']*$""", "", pieces[-1]).rstrip()
    literal = "".join(piece if isinstance(piece, str) else "x" for piece in pieces)
    if re.fullmatch(r""""[^"\\]*"|'[^']*'""", literal):
        return text([piece.replace(literal[0], "") if isinstance(piece, str) else piece for piece in pieces])
    if re.match(r"""["'|>\[{&*!]""", literal):
        return _UNREAD
    match [piece for piece in pieces if piece != ""]:
        case [Call("quote", (value,))]:
            return text([value])
        case [Call() as value, *_]:
            return Call("unquote", (text(pieces),))
    return text(pieces)


def _documents(template: Expression) -> list[_Entry]:
    documents = [_Entry("", [], (), -1, [])]
    stack = list(documents)
    for guards, pieces in _lines(template):
        start = pieces[0] if isinstance(pieces[0], str) else ""
        if start.startswith("---"):
            documents.append(_Entry("", [], (), -1, []))
            stack = documents[-1:]
        elif not start.lstrip().startswith("#"):
            for entry in _entries(start, pieces[bool(start) :], guards):
                while stack[-1].depth >= entry.depth:
                    stack.pop()
                stack[-1].children.append(entry)
                stack.append(entry)
    return documents


def _entries(start: str, later: list[Expression], guards: Guards) -> Iterator[_Entry]:
    """What one line opens. An item sits half a step in, since a list may be as little indented as its key."""
    column = len(start) - len(start.lstrip())
    while item := _ITEM.match(start, column):
        if later and item[0] == "-":
            break
        yield _Entry("-", [], guards, 2 * column + 1, [])
        column = item.end()
    key = _KEY.match(start, column)
    if key and later and key[0].endswith(":") and not _starts_line(later[0]):
        key = None
    rest = start[key.end() if key else column :]
    pieces = [rest, *later] if rest else later
    if key and rest.startswith("#"):
        pieces = []
    if key or pieces:
        # Generated text brings its own key or dash, so at its parent's column it is still a child.
        generated = not key and not rest
        yield _Entry(key[2] if key else "", pieces, guards, 2 * column + (generated and _is_list(later[0])), [])


def _starts_line(piece: Expression) -> bool:
    return isinstance(piece, Call) and piece.op == "helper"


def _is_list(piece: Expression) -> bool:
    return isinstance(piece, Call) and piece.op == "toYaml"


def _lines(template: Expression) -> Iterator[tuple[Guards, list[Expression]]]:
    """Each line that is not blank, under the guards of its first visible piece."""
    guards: Guards | None = None
    pieces: list[Expression] = []
    for piece_guards, piece in [*_pieces(template, (), ""), ((), "\n")]:
        if piece == "\n":
            if guards is not None:
                line = text(pieces)
                yield guards, list(line.args) if isinstance(line, Call) else [line]
            guards, pieces = None, []
        elif isinstance(piece, str) and not piece.strip():
            pieces.append(piece)
        else:
            guards = piece_guards if guards is None else guards
            pieces.append(piece if guards == piece_guards else _UNREAD)


def _pieces(expression: Expression, guards: Guards, margin: str) -> Iterator[tuple[Guards, Expression]]:
    """The output in order, with each line end as a piece of its own."""
    match expression:
        case str():
            first, *others = expression.split("\n")
            yield guards, first
            for line in others:
                yield from ((guards, "\n"), (guards, margin + line))
        case Call("text", pieces):
            for piece in pieces:
                yield from _pieces(piece, guards, margin)
        case Call("nindent" | "indent" as op, (int(width), inner)):
            more = " " * min(width, 100)
            yield from _pieces("\n" + more if op == "nindent" else more, guards, margin)
            yield from _pieces(inner, guards, margin + more)
        case Call("if", (condition, body, otherwise)) if _spans_lines(body, otherwise):
            yield from _pieces(body, (*guards, condition), margin)
            yield from _pieces(otherwise, (*guards, Call("not", (condition,))), margin)
        case Call("each", (collection, depth, body)) if _spans_lines(body):
            yield from _pieces(body, (*guards, Call("range", (collection, depth))), margin)
        case _:
            yield guards, expression


def _spans_lines(*bodies: Expression) -> bool:
    return any(
        call.op == "nindent" or any(isinstance(piece, str) and "\n" in piece for piece in call.args)
        for call in calls_in([Call("text", bodies)])
    )
