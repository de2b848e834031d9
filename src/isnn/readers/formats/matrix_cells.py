"""What the matrices with named rows and columns share: finding their header, and the conditions on their cells."""

import re
from collections.abc import Callable
from functools import lru_cache

from isnn.readers.ids import plain_spelling
from isnn.readers.input_file import InputFile
from isnn.readers.known_tables import NO_WORDS, YES_WORDS
from isnn.readers.row_filter import ColumnTest
from isnn.readers.table import Table

CELL = "value"
"""What `where` calls a matrix's cells, as pandas does when it melts one."""
_ZERO_OR_ONE = re.compile(r"([01])(?:[.,]0*)?(?:e[+-]?0+)?")
_FLAGS = dict.fromkeys(YES_WORDS, True) | dict.fromkeys(NO_WORDS, False)


@lru_cache(maxsize=1 << 12)
def as_flag(cell: str) -> bool | None:
    """Return whether a cell such as 1, 0.0 or TRUE says yes, or None if it says neither yes nor no."""
    word = plain_spelling(cell).casefold()
    if number := _ZERO_OR_ONE.fullmatch(word):
        word = number[1]
    return _FLAGS.get(word)


def as_matrix(table: Table, is_header: Callable[[list[str]], bool]) -> Table | None:
    """Return the table under its first row that is as wide as the others and passes for a header, if there is one."""
    widest = max(len(row.cells) for row in table.sample)

    def fits(cells: list[str], is_first: bool) -> bool:
        return len(cells) >= max(widest - 1 - table.margin, 2) and is_header(cells)

    matrix = Table(table.file, table.separator, fits)
    if not matrix.header or not matrix.sample:
        return None
    if all(len(row.cells) == matrix.width + 1 for row in matrix.sample):
        matrix.add_row_names()
    return matrix


def cell_test(file: InputFile) -> ColumnTest | None:
    """Return the user's conditions on a matrix's cells, if there are any."""
    conditions = [one for one in file.options.conditions if file.unscoped(one.column).casefold() == CELL]
    for condition in conditions:
        file.take_condition(condition)
    if conditions:
        file.notes.append(f"a cell counts only if it meets {file.options.spell(where=list(map(str, conditions)))}")
    return ColumnTest(file, conditions) if conditions else None
