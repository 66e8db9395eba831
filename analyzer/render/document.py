"""Prose that is written once, and shown in a terminal, as Markdown or in HTML."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from analyzer.manifest.location import Location
from analyzer.render import markdown
from analyzer.render.templates import render_template


class Span(NamedTuple):
    text: str
    look: str = ""
    """`code`, `action` (an action of the page), `strong`, `quote`, `place`, or the name of an effect."""
    at: Location | None = None
    """The evidence for what the text says."""


Line = Sequence[Span | str]


class Fact(NamedTuple):
    label: str
    line: Line
    items: Sequence[Line] = ()


class Heading(NamedTuple):
    level: int
    line: Line


class Paragraph(NamedTuple):
    line: Line


class Bullets(NamedTuple):
    lines: Sequence[Line]


class Facts(NamedTuple):
    facts: Sequence[Fact]


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Line]]


class Listing(NamedTuple):
    """Lines in a fixed-width font, which are never wrapped."""

    lines: Sequence[str]


class Fold(NamedTuple):
    """Closed until it is asked for, where the format can do that."""

    summary: str
    blocks: "Sequence[Block]"
    in_terminal: bool = True
    """A terminal cannot fold, so it shows the blocks or leaves them out."""


Block = Heading | Paragraph | Bullets | Facts | Table | Listing | Fold


def code(text: str, at: Location | None = None) -> Span:
    return Span(text, "code", at)


def strong(text: str) -> Span:
    return Span(text, "strong")


def place(at: Location) -> Span:
    """A link whose text is the location itself."""
    return Span(f"{at.file.rpartition('/')[2]}:{at.line}", "place", at)


def listed(items: Iterable[Span | str | Line], last: str = " and ") -> list[Span | str]:
    """a, b and c."""
    lines = [[item] if isinstance(item, Span | str) else item for item in items]
    spans: list[Span | str] = []
    for index, line in enumerate(lines):
        spans += [last if index == len(lines) - 1 else ", "] if index else []
        spans += line
    return spans


def codes(texts: Iterable[str], last: str = " and ") -> list[Span | str]:
    return listed(map(code, texts), last)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def spans_of(line: Line) -> list[Span]:
    return [Span(each) if isinstance(each, str) else each for each in line]


def plain(line: Line) -> str:
    return "".join(span.text for span in spans_of(line))


def type_of(block: Block) -> str:
    return type(block).__name__


def as_markdown(blocks: Sequence[Block]) -> str:
    text = render_template("document.md.j2", blocks=blocks, type_of=type_of, inline=markdown_line)
    return text.strip("\n") + "\n"


def markdown_line(line: Line, in_table: bool = False) -> str:
    return "".join(_markdown_span(span, in_table) for span in spans_of(line))


def _markdown_span(span: Span, in_table: bool) -> str:
    as_code = markdown.cell_code if in_table else markdown.code
    url = markdown.web_url(span.at.url) if span.at else ""
    if span.look == "place" and not url:
        return as_code(span.at)
    if span.look in ("code", "action", "quote"):
        text = as_code(span.text)
    elif span.look not in ("", "place"):
        text = f"**{markdown.escape(span.text)}**"
    else:
        before, after = " " * span.text.startswith(" "), " " * span.text.endswith(" ")
        text = f"{before}{markdown.escape(span.text)}{after}" if span.text.strip() else before
    return f"[{text}]({url})" if url else f"{text} ({as_code(span.at)})" if span.at else text
