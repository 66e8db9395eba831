"""Lines of text with a hanging indent, as `needs` and `check` print them."""

import textwrap
from collections.abc import Iterator, Sequence

from analyzer.render.style import Style, harmless

WIDTH = 120


def labelled(pairs: Sequence[tuple[str, str]], margin: str, style: Style) -> Iterator[str]:
    width = max((len(label) for label, _ in pairs), default=0)
    for label, text in pairs:
        yield from wrapped(f"{margin}{style(f'{label:{width}}', 'dim')}  ", len(margin) + width + 2, text)


def wrapped(start: str, column: int, text: str) -> list[str]:
    """`text` after `start`, which ends at `column`, with further lines beginning there too."""
    room = max(WIDTH - column, 40)
    first, *rest = textwrap.wrap(harmless(text), room, break_long_words=False, break_on_hyphens=False) or [""]
    return [start + first, *(" " * column + line for line in rest)]
