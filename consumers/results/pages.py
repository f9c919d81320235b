"""Fills in the pages that stand alone: the report and the case file."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from wakeline.consumers.results.wording import position_text


@cache
def _pages() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parents[1]), autoescape=True, trim_blocks=True
    )


def render_page(template: str, **values: Any) -> str:
    return _pages().get_template(template).render(position=position_text, **values).lstrip()
