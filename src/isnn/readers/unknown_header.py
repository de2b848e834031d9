"""Recognises a header whose names isnn does not know, by how its row differs from the rows below it."""

from collections.abc import Callable, Sequence

from isnn.readers.frames import COMMENT_MARKS, Row
from isnn.readers.table import Table
from isnn.readers.text import is_number

_FEWEST_CODES = 3


def with_unknown_header(table: Table, is_id: Callable[[str], bool], needs_contrast: bool) -> Table:
    """Return a table that has no header yet with its first whole row as one, if nothing in that row is data.

    Data is a number, a value that stands again below, or one of the dataset's ids. With `needs_contrast`, the row must
    also have a word above a column of numbers or codes, because an edge may join two nodes that stand nowhere else.
    """
    is_whole = [len(row.cells) == table.width and not row.cells[0].startswith(COMMENT_MARKS) for row in table.sample]
    start = is_whole.index(True) if any(is_whole) else None
    if table.header or start is None or start == len(table.sample) - 1:
        return table
    first = table.sample[start]
    below = table.sample[start + 1 :]
    names = [cell for cell in first.cells if cell]
    values = {cell for row in below for cell in row.cells}
    if any(is_number(name) or name in values for name in names):
        return table
    if needs_contrast and not any(_stands_out(table, first, below, place) for place in range(table.width)):
        return table
    if any(is_id(cell) for row in table.sample[: start + 1] for cell in row.cells):
        return table
    return Table(table.file, table.separator, lambda cells, is_first: cells == first.cells)


def _stands_out(table: Table, first: Row, below: Sequence[Row], place: int) -> bool:
    name = first.cells[place]
    cells = [cell for row in below for cell in row.cells[place : place + 1] if cell not in table.file.missing]
    if name in table.file.missing or len(cells) < 2:
        return False
    return all(map(is_number, cells)) or (
        len(cells) >= _FEWEST_CODES and all(map(_is_code, cells)) and not _is_code(name)
    )


def _is_code(cell: str) -> bool:
    """Say whether a cell is like TP53, ATM or acct17, and not like a word."""
    return cell == cell.upper() or any(map(str.isdigit, cell))
