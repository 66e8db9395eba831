"""Text for terminals: colour where it is wanted, and no control character of anyone else's."""

import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, TextIO

from analyzer import progress
from analyzer.errors import CallpathWarning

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
    _erase_progress()
    print(style(f"{label}:", "bold", _LABEL_COLOURS.get(label, "cyan")), body, file=sys.stderr)


@contextmanager
def terminal_messages() -> Iterator[None]:
    """Print each distinct warning once, as a `warning:` line."""
    told: set[str] = set()

    def show(message: object, *_: object, **__: object) -> None:
        if str(message) not in told:
            told.add(str(message))
            tell("warning", str(message))

    with warnings.catch_warnings(action="always", category=CallpathWarning):
        warnings.showwarning = show
        yield


@contextmanager
def showing_progress(quiet: bool) -> Iterator[None]:
    """Keep the last line of a terminal saying what is being done."""
    before = progress.listener.get()
    progress.listener.set(_show_progress if is_terminal(sys.stderr) and not quiet else None)
    try:
        yield
    finally:
        _erase_progress()
        progress.listener.set(before)


def _show_progress(activity: str) -> None:
    # Wrapping is off while the text is written, so that one erasure always removes it.
    text = f"\x1b[?7l{harmless(activity)}...\x1b[?7h\r" if activity else ""
    print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)


def _erase_progress() -> None:
    progress.report_progress("")
