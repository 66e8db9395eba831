"""Markdown in which other people's text stays text."""

import re
from urllib.parse import quote

from analyzer.manifest.location import Location
from analyzer.render.style import harmless

# An underscore inside a word is never emphasis, and the last two choices only matter at the start of a line.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=\d)[.)](?= |$)")


def escape(text: object) -> str:
    """Text for a paragraph, a heading or a table cell."""
    return _MARKUP.sub(r"\\\g<0>", harmless(text).strip())


def code(text: object) -> str:
    """A code span. In a table, use `cell_code`."""
    content = harmless(text) or " "
    ticks = "`" * (_longest_backticks(content) + 1)
    padding = " " if "`" in content else ""
    return f"{ticks}{padding}{content}{padding}{ticks}"


def cell_code(text: object) -> str:
    return code(text).replace("|", "\\|")


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max(3, _longest_backticks(text) + 1)
    lines = (harmless(line.expandtabs(4)) for line in text.rstrip("\n").split("\n"))
    return "\n".join([fence + language, *lines, fence])


def link(location: Location, text: object = None) -> str:
    """`text`, or else `file:line`, linked to the location's permalink if it has one."""
    label, url = escape(location if text is None else text), web_url(location.url)
    return f"[{label}]({url})" if url else label


def web_url(url: str | None) -> str:
    """The URL if it is safe to link to, else nothing. A stored manifest can hold any."""
    if not url or not url.startswith(("https://", "http://")):
        return ""
    return quote(url, safe="%/:#?=&@+,;", errors="replace")


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
