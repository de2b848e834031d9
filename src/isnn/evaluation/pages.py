"""Renders this package's templates, which extend the report's. A user's text is always escaped."""

from functools import cache
from pathlib import Path

import jinja2

from isnn.evaluation.scores import quoted
from isnn.io.console import counted
from isnn.render.pages import page_environment
from isnn.render.text import listed


def template(name: str) -> jinja2.Template:
    return _environment().get_template(name)


@cache
def _environment() -> jinja2.Environment:
    environment = page_environment(Path(__file__).with_name("templates"))
    environment.globals["file_kinds"] = [("CSV", "csv"), ("LaTeX", "tex")]
    environment.globals["quoted"] = quoted
    environment.filters["thousands"] = "{:,}".format
    environment.filters["counted"] = counted
    environment.filters["listed"] = listed
    return environment
