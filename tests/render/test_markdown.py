import random
from html import escape

import pytest
from markdown_it import MarkdownIt

from analyzer.manifest.location import Location
from analyzer.render import markdown

render = MarkdownIt().enable(["table", "strikethrough"]).render


def texts():
    rng = random.Random(4)
    pieces = [*"\\`*_[]()<>|&~#!-+=.1a ", "<b>", "&amp;", "---", "1. ", "](x)"]
    return [text for _ in range(2000) if (text := "".join(rng.choices(pieces, k=rng.randrange(1, 7))).strip())]


def test_text_and_code_stay_text():
    for text in texts():
        assert render(markdown.escape(text)) == f"<p>{escape(text)}</p>\n"
        assert render(markdown.code(text)) == f"<p><code>{escape(text)}</code></p>\n"
        assert render(markdown.fenced(text)) == f"<pre><code>{escape(text)}\n</code></pre>\n"


def test_a_cell_stays_one_cell():
    for cell in (markdown.escape("a|b\nc"), markdown.cell_code("a|b\nc")):
        assert "a|b\\nc" in render(f"| h |\n|---|\n| {cell} |")


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://h/a (b).go#L1", "[a_b.go:1](https://h/a%20%28b%29.go#L1)"),
        ("javascript:x", "a_b.go:1"),
        (None, "a_b.go:1"),
    ],
)
def test_only_web_addresses_are_linked(url, expected):
    assert markdown.link(Location("a_b.go", 1, url)) == expected
