"""A document as text for a terminal.

A claim is followed by its file and line: the whole path, or only its end where there are many. Where there is colour,
that is a hyperlink to the permalink too.
"""

import re
from collections.abc import Iterator, Sequence

from analyzer.manifest.location import Location
from analyzer.render.document import (
    Block,
    Bullets,
    Facts,
    Fold,
    Heading,
    Line,
    Listing,
    Paragraph,
    Span,
    Table,
    spans_of,
)
from analyzer.render.markdown import web_url
from analyzer.render.style import Style, harmless

WIDTH = 120
_NARROWEST_COLUMN = 36
_LOOKS = {
    "code": ("cyan",),
    "strong": ("bold",),
    "quote": ("green",),
    "place": ("dim",),
    "crash": ("red", "bold"),
    "not-ready": ("red",),
    "retries": ("yellow",),
    "stops": ("magenta",),
}


def as_text(blocks: Sequence[Block], style: Style, width: int = WIDTH, *, whole_paths: bool = False) -> str:
    return "\n".join(line.rstrip() for line in _Page(style, width, whole_paths).blocks(blocks, "")) + "\n"


class _Page:
    def __init__(self, style: Style, width: int, whole_paths: bool) -> None:
        self._style, self._width, self._whole_paths = style, width, whole_paths

    def blocks(self, blocks: Sequence[Block], margin: str) -> Iterator[str]:
        """What follows a heading is set in from it."""
        inner, top = margin, None
        blocks = [block for block in blocks if not isinstance(block, Fold) or block.in_terminal]
        for index, block in enumerate(blocks):
            if index and not (isinstance(blocks[index - 1], Heading) and not isinstance(block, Heading)):
                yield ""
            if isinstance(block, Heading):
                top = top or block.level
                outer = margin + "  " * max(block.level - top - 1, 0)
                bold = [span._replace(look=span.look or "strong") for span in spans_of(block.line)]
                yield from self._hanging(outer, outer, bold)
                inner = outer + "  "
            else:
                yield from self._block(block, inner)

    def _block(self, block: Block, margin: str) -> Iterator[str]:
        match block:
            case Paragraph(line):
                yield from self._hanging(margin, margin, line)
            case Bullets(lines):
                for line in lines:
                    yield from self._hanging(f"{margin}- ", f"{margin}  ", line)
            case Facts(facts):
                column = max((len(fact.label) for fact in facts), default=0) + 2
                under = margin + " " * column
                for label, line, items in facts:
                    start = margin + self._style(label.ljust(column), "dim")
                    for each in [line, *items] if line else self._aligned(items, len(under)):
                        yield from self._hanging(start, under + "  " * (each is not line), each, len(under))
                        start = under
            case Table(header, rows):
                yield from self._table(header, rows, margin)
            case Listing(lines):
                yield from (margin + harmless(line) for line in lines)
            case Fold(summary, blocks, _):
                yield margin + self._style(f"{summary}:", "dim")
                yield from self.blocks(blocks, margin + "  ")

    def _hanging(self, start: str, under: str, line: Line, column: int | None = None) -> Iterator[str]:
        first_room = self._width - (len(start) if column is None else column)
        rows = _wrap(self._with_places(line), first_room, self._width - len(under))
        yield from ((under if index else start) + self._painted(row) for index, row in enumerate(rows))

    def _table(self, header: Sequence[str], rows: Sequence[Sequence[Line]], margin: str) -> Iterator[str]:
        """The widest column gives way, and is wrapped."""
        cells = [[[Span(name.upper(), "place")] for name in header], *([*map(spans_of, row)] for row in rows)]
        widths = [max(_length(row[index]) for row in cells) for index in range(len(header))]
        widest = widths.index(max(widths))
        excess = len(margin) + sum(widths) + 2 * (len(widths) - 1) - self._width
        widths[widest] = min(widths[widest], max(widths[widest] - excess, _NARROWEST_COLUMN))
        wrapped = [[_wrap(cell, width, width) for cell, width in zip(row, widths, strict=True)] for row in cells]
        widths[widest] = max(_length(piece) for row in wrapped for piece in row[widest])
        for row in wrapped:
            for depth in range(max(map(len, row))):
                pieces = [cell[depth] if depth < len(cell) else [] for cell in row]
                padded = (self._painted(p) + " " * (w - _length(p)) for p, w in zip(pieces, widths, strict=True))
                yield margin + "  ".join(padded)

    def _painted(self, row: Sequence[Span]) -> str:
        pieces = []
        for span in row:
            text = self._style(span.text, *_LOOKS.get(span.look, ()))
            url = web_url(span.at.url) if span.at and self._style.colour else ""
            pieces.append(f"\x1b]8;;{url}\x1b\\{text}\x1b]8;;\x1b\\" if url else text)
        return "".join(pieces)

    def _with_places(self, line: Line) -> list[Span]:
        spans, trailing = [], []
        for span in spans_of(line):
            if span.look != "place":
                spans.append(Span(f'"{span.text}"' if span.look == "quote" else span.text, span.look))
            if span.at and span.look == "place":
                spans.append(self._place(span.at))
            elif span.at and self._whole_paths:
                trailing += [Span("  "), self._place(span.at)]
            elif span.at:
                where = self._place(span.at)
                spans += [Span(" "), where._replace(text=f"({where.text})")]
        return spans + trailing

    def _place(self, at: Location) -> Span:
        if self._whole_paths and at.file.endswith(".go"):
            return Span(f"{at.module}:{at}" if at.module else str(at), "place", at)
        return Span("/".join(str(at).split("/")[-2 if at.file.endswith(".go") else -1 :]), "place", at)

    def _aligned(self, lines: Sequence[Line], column: int) -> Sequence[Line]:
        """Lines that each end in a location, with those in a column if they fit."""
        rows = [self._with_places(line) for line in lines]
        if not all(row[-2:-1] == [Span("  ")] for row in rows):
            return lines
        longest = max((_length(row[:-1]) for row in rows), default=0)
        padded = [[*row[:-1], Span(" " * (longest - _length(row[:-1]))), row[-1]] for row in rows]
        fits = [column + _length(row) <= self._width for row in padded]
        return [row if fit else line for row, fit, line in zip(padded, fits, lines, strict=True)]


def _wrap(spans: Sequence[Span], first_room: int, room: int) -> list[list[Span]]:
    """Breaks only at spaces, so that names and paths can be copied."""
    words: list[list[Span]] = [[]]
    for span in spans:
        for piece in filter(None, re.split("( +)", harmless(span.text))):
            if piece.startswith(" ") and words[-1] and words[-1][-1].text.strip():
                words.append([])
            words[-1].append(span._replace(text=piece))
    rows: list[list[Span]] = [[]]
    for word in words:
        if rows[-1] and _length(rows[-1]) + _length(word) > (room if len(rows) > 1 else first_room):
            rows.append([])
            word = [piece for piece in word if piece.text.strip()]
        for piece in word:
            row = rows[-1]
            if row and row[-1][1:] == piece[1:]:
                piece = piece._replace(text=row.pop().text + piece.text)
            row.append(piece)
    return rows


def _length(spans: Sequence[Span]) -> int:
    return sum(len(harmless(span.text)) for span in spans)
