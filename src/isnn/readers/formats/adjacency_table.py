"""Reads a graph from a square table whose rows and columns are its nodes, and whose cells are the edges' weights."""

from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array

from isnn.errors import InputError
from isnn.readers import limits
from isnn.readers.edges import Edges, Members, are_invalid, matrix_edges
from isnn.readers.formats.matrix_cells import CELL, as_flag, as_matrix, cell_test
from isnn.readers.ids import plain_spelling
from isnn.readers.table import Table
from isnn.readers.text import Numbers, header_word, is_number, shown

_FEWEST_COLUMNS = 4


def find(table: Table, members: Members) -> Table | None:
    """Return the table as a matrix if its header names its rows, or if it is square and its header has members."""
    if table.width < _FEWEST_COLUMNS or (matrix := as_matrix(table, _are_distinct)) is None:
        return None
    corner = _corner(matrix)
    names = matrix.names[corner + 1 :]
    cells = [cell for row in matrix.sample[:20] for cell in row.cells[corner + 1 :] if cell not in table.file.missing]
    if 2 * sum(is_number(cell) or as_flag(cell) is not None for cell in cells) <= len(cells):
        return None
    if _has_row_names(matrix):
        return matrix
    is_square = len(matrix.sample) == matrix.width or len(matrix.sample) < table.file.extent.lines - matrix.width // 2
    are_numbers = all(is_number(cell) or as_flag(cell) is not None for cell in matrix.column(corner))
    if is_square and are_numbers and not all(map(is_number, names)) and len(set(names) & set(members())) > 1:
        return matrix
    return None


def read(matrix: Table) -> Edges:
    file = matrix.file
    has_row_names = _has_row_names(matrix)
    first = _corner(matrix) + has_row_names
    places = [place for place in range(first, matrix.width) if place not in matrix.ignored]
    matrix.record("adjacency matrix", {})
    test = cell_test(file)
    names = [matrix.names[place] for place in places]
    advice = f"If that column is not a node, give {file.column_option(ignore='NAME')}."
    reader = Numbers([f"value of {shown(name)}" for name in names], advice, file.missing)
    row_lines: dict[str, int] = {}
    targets = []
    weights = []
    count = 0
    for number, (line, row) in enumerate(matrix.rows()):
        name = row[first - 1] if has_row_names else names[min(number, len(names) - 1)]
        if row_lines.setdefault(name, line) != line:
            raise InputError(f"{file.at(line)}: the matrix has a row for {shown(name)} on line {row_lines[name]} too.")
        cells = [row[place] for place in places]
        where = ([file.at(line)] * len(cells)).__getitem__
        values = np.nan_to_num(reader.read(cells, where), nan=0, posinf=np.inf, neginf=-np.inf)
        if test:
            values[~test.passed(cells, where)] = 0
        if file.declines("weight"):
            values = (values != 0).astype(float)
        if (is_invalid := are_invalid(values)).any():
            raise InputError(
                f"{file.at(line)}: the weight {shown(cells[is_invalid.argmax()])} is not a positive, finite number. To "
                f"keep only some cells as edges, give a condition such as {file.options.spell(where=[f'{CELL}>0'])}."
            )
        targets.append(np.flatnonzero(values))
        weights.append(values[targets[-1]].astype(np.float32))
        count += len(targets[-1])
        limits.check("edges", count, file.path)
    reader.finish()
    rows = _rows_of_columns(matrix, list(row_lines), names)
    sources = np.repeat(np.arange(len(rows)), list(map(len, targets)))
    entries = coo_array((np.concatenate(weights), (sources, rows[np.concatenate(targets)])), shape=(len(rows),) * 2)
    return replace(matrix_edges(entries), names=list(row_lines))


def _are_distinct(cells: list[str]) -> bool:
    return len(set(cells[1:])) == len(cells) - 1


def _corner(matrix: Table) -> int:
    return max(matrix.first_named - 1, matrix.margin)


def _has_row_names(matrix: Table) -> bool:
    corner = _corner(matrix)
    names = matrix.names[corner + 1 :]
    rows = matrix.column(corner)
    # A corner that is a number makes the first row an edge, and the others edges that happen to start at its ends.
    if is_number(matrix.names[corner]) or len(set(names)) < len(names) or 2 * len(set(rows)) <= len(rows):
        return False
    columns = set(map(_as_r_spells, names))
    return 2 * sum(_as_r_spells(name) in columns for name in rows) > len(rows)


def _as_r_spells(name: str) -> str:
    """Return what is left of a name however R rewrites it in a header, where HLA-A is HLA.A and 7157 is X7157."""
    return header_word(plain_spelling(name)).lstrip("x")


def _rows_of_columns(matrix: Table, rows: list[str], columns: list[str]) -> np.ndarray:
    """Return the row of each column's node."""
    for spelling in (plain_spelling, _as_r_spells):
        numbers = {spelling(name): number for number, name in enumerate(rows)}
        if len(numbers) == len(rows) == len(columns) and numbers.keys() == set(map(spelling, columns)):
            return np.array([numbers[spelling(name)] for name in columns])
    in_both = set(map(_as_r_spells, rows)) & set(map(_as_r_spells, columns))
    odd = next((name for name in (*rows, *columns) if _as_r_spells(name) not in in_both), rows[-1])
    raise InputError(
        f"{matrix.file.path} is an adjacency matrix of {len(rows):,} rows and {len(columns):,} columns, and "
        f"{shown(odd)} is not both a row and a column. Is the file cut off? A column that is not a node is left out by "
        f"{matrix.file.column_option(ignore='NAME')}, and a row by {matrix.where_option(_corner(matrix), '!=NAME')}."
    )
