"""Text for terminals: colour where it is wanted, and no control character of anyone else's."""

import os
import re
import sys
from typing import NamedTuple, TextIO

_CODES = {
    "bold": 1,
    "dim": 2,
    "underline": 4,
    "red": 31,
    "green": 32,
    "yellow": 33,
    "blue": 34,
    "magenta": 35,
    "cyan": 36,
}
_LABEL_COLOURS = {"error": "red", "warning": "yellow"}
# C0 and C1 controls, line separators, the marks that reorder text, and lone surrogates.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: object) -> str:
    """`text` on one line, with each control character spelled out as an escape."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), str(text))


class Style(NamedTuple):
    """`style(text, "bold", "red")` is harmless text, coloured if this style has colour."""

    colour: bool = False

    def __call__(self, text: object, *looks: str) -> str:
        codes = ";".join(str(_CODES[look]) for look in looks)
        return f"\x1b[{codes}m{harmless(text)}\x1b[0m" if self.colour and codes else harmless(text)


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def style_for(stream: TextIO) -> Style:
    return Style(is_terminal(stream) and not os.environ.get("NO_COLOR"))


def tell(label: str, message: str) -> None:
    """Print `error: ...`, `warning: ...`, `hint: ...` or `note: ...` on standard error. Later lines are indented."""
    style = style_for(sys.stderr)
    body = "\n  ".join(map(harmless, message.split("\n")))
    print(style(f"{label}:", "bold", _LABEL_COLOURS.get(label, "cyan")), body, file=sys.stderr)
