"""Fill the Jinja2 templates in reports/.

Templates named `*.html.j2` or `*.svg.j2` are autoescaped. In Markdown, pass every value through one of the filters
`md`, `code`, `cell_code`, `fenced` or `link`; in HTML, pass a link's address through `web_url`.
"""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import analyzer.reports
from analyzer.render import markdown
from analyzer.render.style import harmless

if TYPE_CHECKING:
    from jinja2 import Environment


def render_template(name: str, /, **values: object) -> str:
    return environment().get_template(name).render(values)


@cache
def environment() -> "Environment":
    import jinja2

    result = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(analyzer.reports.__file__).parent),
        autoescape=jinja2.select_autoescape(("html.j2", "svg.j2")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        optimized=False,  # A template is filled once, so folding its constants costs more than it saves.
    )
    result.filters.update(
        md=markdown.escape,
        code=markdown.code,
        cell_code=markdown.cell_code,
        fenced=markdown.fenced,
        link=markdown.link,
        web_url=markdown.web_url,
        harmless=harmless,
    )
    return result
