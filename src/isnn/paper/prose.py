"""Sentences are written whole, as Jinja templates. These are the filters that write their numbers and names."""

from collections.abc import Callable
from typing import Any

import jinja2

from isnn.io.console import counted
from isnn.paper.tables import interval_text
from isnn.render.text import listed, number, signed

FILTERS: dict[str, Callable[..., str]] = {
    "counted": counted,
    "interval": interval_text,
    "listed": lambda names, last="and": listed(list(names), last),
    "number": number,
    "signed": signed,
}


def sentences(template: str, **values: Any) -> str:
    """Fill in a template, and return one paragraph of plain text."""
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined)
    environment.filters.update(FILTERS)
    return " ".join(environment.from_string(template).render(values).split())
