"""Decides what becomes of rows in which an edge's end or a subgraph's name is missing."""

from collections.abc import Callable, Collection, Iterable

from isnn.errors import InputError
from isnn.io.console import counted
from isnn.readers.input_file import InputFile
from isnn.readers.missing import WRITTEN_BARE
from isnn.readers.text import shown, some


def missing_ends(
    file: InputFile, names: Iterable[str], where: Callable[[str], str], known: Callable[[], Collection[str]]
) -> set[str]:
    """Return the ends of edges that stand for no id, and refuse one that may as well be an id.

    `where` tells the file and line of a name. `known` returns the subgraphs' members.
    """
    found = set()
    for name in file.missing.among(names):
        if not file.missing.may_be_name(name) or file.says("na-missing"):
            found.add(name)
        elif not (file.marks_as_text(name) if name in WRITTEN_BARE else name in known()):
            raise InputError(
                f"{where(name)}: {shown(name)} may be an id, or a missing value. If it is an id, give "
                f"{file.format_option('na-text')}. To leave out the rows that have it, give "
                f"{file.options.spell(missing=[name])}."
            )
    return found


def tell_of_rows_without(file: InputFile, what: str, count: int, where: str, words: Collection[str]) -> None:
    """Record that rows were left out for lack of an id, and warn unless the user asked for that."""
    file.rows_left_out = True
    file.skipped.append(f"{counted(count, 'row')} with a missing {what}")
    if not file.says("na-missing") and not all(map(file.missing.is_added, words)):
        file.warn(f"{where}: the {what} is missing ({some(sorted(words))}). Left out {counted(count, 'such row')}.")
