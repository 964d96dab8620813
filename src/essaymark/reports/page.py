"""Self-contained HTML pages: one file, no script, nothing fetched.

A template extends base.html and fills the blocks `title` and `content` (and, if it likes, `subtitle` and
`style`). Everything given to it is escaped. The filters `number`, `percent` and `count` write a missing
figure as a dash.
"""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from essaymark.files import replacing
from essaymark.reports.figures import count, number, percent
from essaymark.version import __version__

if TYPE_CHECKING:
    from jinja2 import Environment


def render_page(template: str, /, **data: Any) -> str:
    return _environment().get_template(template).render(data)


def write_page(path: Path, template: str, /, **data: Any) -> None:
    write_html(path, render_page(template, **data))


def write_html(path: Path, page: str) -> None:
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("essaymark.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=number, percent=percent, count=count)
    environment.globals["version"] = __version__
    return environment
