"""The list of the built-in methods, for `isnn methods` and for the help of the commands that train one."""

import shutil
import textwrap
from collections.abc import Iterable
from typing import Any

from typer.core import TyperCommand

from isnn.methods.catalog_file import read_catalog

_WIDEST_LINE = 120


def wrapped(text: str, first: str = "", indent: int = 0) -> str:
    """Fit a paragraph to the terminal. It is indented by `indent`, and `first` stands in its first line's margin."""
    width = max(min(shutil.get_terminal_size().columns, _WIDEST_LINE), indent + 30)
    return textwrap.fill(
        text, width, initial_indent=first.ljust(indent), subsequent_indent=" " * indent, break_on_hyphens=False
    )


def _listing(heading: str, methods: Iterable[tuple[str, dict[str, Any]]]) -> str:
    summaries = {name: entry["summary"] for name, entry in methods}
    indent = max(map(len, summaries)) + 4
    lines = [wrapped(summaries[name], f"  {name}", indent) for name in sorted(summaries)]
    return "\n".join([heading, *lines])


def main_methods() -> str:
    return _listing("Methods:", ((name, entry) for name, entry in read_catalog().items() if "base" not in entry))


def variants() -> str:
    heading = "Variants, which each change one part of a method:"
    return _listing(heading, ((name, entry) for name, entry in read_catalog().items() if "base" in entry))


class ListsMethods(TyperCommand):
    """A command whose help ends with the methods. They are read only when the help is printed."""

    def format_epilog(self, context: Any, formatter: Any) -> None:
        more = "`isnn methods` also lists their variants, and `isnn methods NAME` a method's parameters."
        formatter.write(f"\n{main_methods()}\n\n{wrapped(more)}\n")
