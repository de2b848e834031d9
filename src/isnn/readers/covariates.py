"""Reads covariates: columns of the subgraphs' table that hold numbers or categories, with gaps allowed."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from isnn.errors import InputError
from isnn.io.console import counted
from isnn.io.settings import Value, suggestion
from isnn.readers import limits
from isnn.readers.cells import MISSING
from isnn.readers.ids import natural_order, plain_cell
from isnn.readers.members import Subgraph
from isnn.readers.text import Numbers, header_word, is_number, shown, some

log = logging.getLogger(__name__)

_GAPS = {mark.casefold() for mark in (*MISSING, "", "null", "nat", "?", "-", ".")}
# A column that has words, and at most this many whole numbers, holds categories such as the stages 1, 2 and 3a.
_MOST_NUMBERED_CATEGORIES = 10
UNSEEN = -1
"""This is the number of a category that the dataset does not have."""


class Covariate(Value):
    name: str
    categories: tuple[str, ...] | None = None
    """This is None for a column of numbers."""


@dataclass(frozen=True, eq=False)
class Covariates:
    columns: tuple[Covariate, ...]
    values: np.ndarray
    """Each subgraph has a row. A category is its place among its column's, and a gap is NaN."""

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def is_category(self) -> tuple[bool, ...]:
        return tuple(column.categories is not None for column in self.columns)

    @property
    def gap_counts(self) -> list[int]:
        return np.isnan(self.values).sum(axis=0).tolist()

    def of_new(self, subgraphs: Sequence[Subgraph], advice: str) -> np.ndarray:
        """Return the same covariates of new subgraphs. `advice` ends the message that asks for a missing one."""
        headers = _headers(subgraphs)
        found = [_header_for(name, headers) for name in self.names]
        if missing := [name for name, header in zip(self.names, found, strict=True) if header is None]:
            raise InputError(
                f"This model was trained with covariates, and the subgraphs lack {some(missing, 8)}. {advice}"
            )
        cells = [_cells(subgraphs, str(header)) for header in found]
        return np.column_stack([_values(*pair, subgraphs) for pair in zip(self.columns, cells, strict=True)])


def read_covariates(
    subgraphs: Sequence[Subgraph], names: Sequence[str], source: object, categorical: Collection[str] = ()
) -> Covariates:
    """Read the columns of these names. One holds numbers if its cells are numbers, unless it is `categorical`."""
    limits.check("feature values", len(names) * len(subgraphs), source)
    headers = _headers(subgraphs)
    columns = []
    values = []
    for name in names:
        header = _header_for(name, headers)
        if header is None:
            advice = suggestion(name, headers) if headers else "All of its columns have other roles."
            raise InputError(f"{source} has no column {shown(name)}, to take as a covariate. {advice}")
        cells = _cells(subgraphs, header)
        distinct = sorted({cell for cell in cells if cell is not None}, key=natural_order)
        if not distinct:
            raise InputError(f"{source}: the covariate {shown(header)} has only gaps.")
        holds_numbers = header not in categorical and _holds_numbers(distinct)
        if not holds_numbers and 2 * len(distinct) > len(cells) > 20:
            log.warning(
                f"{source}: the covariate {shown(header)} is read as {len(distinct):,} categories, such as "
                f"{some(distinct)}. Most occur once, so they can tell nothing. Write a date or an amount as a number."
            )
        column = Covariate(name=header, categories=None if holds_numbers else tuple(distinct))
        columns.append(column)
        values.append(_values(column, cells, subgraphs))
    return Covariates(tuple(columns), np.column_stack(values))


def _headers(subgraphs: Sequence[Subgraph]) -> list[str]:
    return list(dict.fromkeys(name for subgraph in subgraphs for name in subgraph.other_columns))


def _header_for(name: str, headers: Sequence[str]) -> str | None:
    """An exact match wins over one in another case or punctuation."""
    if name in headers:
        return name
    return next((header for header in headers if header_word(header) == header_word(name) != ""), None)


def _cells(subgraphs: Sequence[Subgraph], header: str) -> list[str | None]:
    """Return each subgraph's cell in one spelling, or None for a gap."""
    cells: list[str | None] = []
    for subgraph in subgraphs:
        cell = subgraph.other_columns.get(header, "")
        if cell is None:
            raise InputError(
                f"{subgraph.where}: the rows of {shown(subgraph.name)} differ in {shown(header)}. A covariate has one "
                "value for a whole subgraph, and isnn takes no values of single members. A value that belongs to a "
                "node, whatever its subgraph, can be one of the node's features."
            )
        plain = plain_cell(cell.casefold().replace("\N{MINUS SIGN}", "-"))
        cells.append(None if plain in _GAPS else plain)
    return cells


def _holds_numbers(distinct: Sequence[str]) -> bool:
    """A stray word among measurements does not make categories of them. It is refused when they are read."""
    numbers = list(filter(is_number, distinct))
    are_measurements = len(numbers) > _MOST_NUMBERED_CATEGORIES or not all(map(str.isdigit, numbers))
    return len(numbers) == len(distinct) or (are_measurements and 2 * len(numbers) > len(distinct))


def _values(column: Covariate, cells: Sequence[str | None], subgraphs: Sequence[Subgraph]) -> np.ndarray:
    rows = [row for row, cell in enumerate(cells) if cell is not None]
    given = [cell for cell in cells if cell is not None]
    values = np.full(len(cells), np.nan)
    if column.categories is None:
        reader = Numbers(f"value of {shown(column.name)}", "Leave the cell empty for a gap.")
        values[rows] = reader.read(given, lambda place: subgraphs[rows[place]].where)
        reader.finish()
        if np.isinf(values).any():
            where = subgraphs[int(np.isinf(values).argmax())].where
            raise InputError(
                f"{where}: the covariate {shown(column.name)} is infinite. Leave the cell empty for a gap."
            )
        return values
    numbers = {category: number for number, category in enumerate(column.categories)}
    values[rows] = [numbers.get(cell, UNSEEN) for cell in given]
    if unseen := sorted(set(given) - numbers.keys()):
        log.warning(
            f"The covariate {shown(column.name)} has {counted(len(unseen), 'value')} that training did not have: "
            f"{some(unseen)}. Each counts as none of {some(column.categories)}."
        )
    return values
