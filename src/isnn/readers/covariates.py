"""Reads covariates: columns of the subgraphs' table that hold numbers or categories, with gaps allowed."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import SerializerFunctionWrapHandler, model_serializer

from isnn.errors import InputError
from isnn.io.console import counted
from isnn.io.settings import Value, suggestion
from isnn.readers import limits
from isnn.readers.ids import natural_order
from isnn.readers.members import Subgraph
from isnn.readers.missing import comparable
from isnn.readers.options import ReadOptions
from isnn.readers.text import header_word, shown, some
from isnn.readers.values import MOST_NUMBERED_CATEGORIES, ValueReader, holds_numbers, is_meant_as_number

log = logging.getLogger(__name__)

UNSEEN = -1
"""This is the number of a category that the dataset does not have."""


class Covariate(Value):
    name: str
    categories: tuple[str, ...] | None = None
    """This is None for a column of numbers."""
    missing: tuple[str, ...] = ()
    """The words that the user added to the usual ones for a gap. They mean the same for new subgraphs."""

    @model_serializer(mode="wrap")
    def _without_empty_missing(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """A dataset's hash is made from this, so it has the words only where there are some."""
        return {key: value for key, value in serialize(self).items() if key != "missing" or value}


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
        values = []
        for column, header in zip(self.columns, map(str, found), strict=True):
            options = ReadOptions(missing=column.missing)
            cells = _cells(subgraphs, header, options, column.categories or ())
            values.append(_values(column, cells, _places(subgraphs, header), options))
        return np.column_stack(values)


def read_covariates(
    subgraphs: Sequence[Subgraph], options: ReadOptions, source: object, categorical: Collection[str] = ()
) -> Covariates:
    """Read the columns that the options name. One whose cells are numbers holds numbers, unless `categorical`."""
    names = options.covariates
    limits.check("feature values", len(names) * len(subgraphs), source)
    headers = _headers(subgraphs)
    columns = []
    values = []
    for name in names:
        header = _header_for(name, headers)
        if header is None:
            advice = suggestion(name, headers) if headers else "All of its columns are in use for something else."
            raise InputError(f"{source} has no column {shown(name)}, to take as a covariate. {advice}")
        cells = _cells(subgraphs, header, options)
        distinct = sorted({cell for cell in cells if cell is not None}, key=natural_order)
        if not distinct:
            raise InputError(f"{source}: the covariate {shown(header)} has only gaps.")
        is_numeric = header not in categorical and holds_numbers(distinct) and not _are_stages(distinct)
        if not is_numeric and 2 * len(distinct) > len(cells) > 20:
            log.warning(
                f"{source}: the covariate {shown(header)} is read as {len(distinct):,} categories, such as "
                f"{some(distinct)}. Most occur once, so they can tell nothing. Write a date or an amount as a number."
            )
        column = Covariate(name=header, categories=None if is_numeric else tuple(distinct), missing=options.missing)
        columns.append(column)
        values.append(_values(column, cells, _places(subgraphs, header), options))
    return Covariates(tuple(columns), np.column_stack(values))


def _headers(subgraphs: Sequence[Subgraph]) -> list[str]:
    return list(dict.fromkeys(name for subgraph in subgraphs for name in subgraph.other_columns))


def _header_for(name: str, headers: Sequence[str]) -> str | None:
    """An exact match wins over one in another case or punctuation."""
    if name in headers:
        return name
    return next((header for header in headers if header_word(header) == header_word(name) != ""), None)


def _places(subgraphs: Sequence[Subgraph], header: str) -> list[str]:
    """Return the file and the line of each subgraph's cell, which may be in another file than its members."""
    return [subgraph.cell_places.get(header, subgraph.where) for subgraph in subgraphs]


def _cells(
    subgraphs: Sequence[Subgraph], header: str, options: ReadOptions, categories: Collection[str] = ()
) -> list[str | None]:
    """Return each subgraph's cell in one spelling, or None for a gap. A category that a model knows is no gap."""
    missing = options.missing_values
    categories = set(categories)
    cells: list[str | None] = []
    for subgraph, where in zip(subgraphs, _places(subgraphs, header), strict=True):
        cell = subgraph.other_columns.get(header, "")
        if cell is None:
            raise InputError(
                f"{where}: the rows of {shown(subgraph.name)} differ in {shown(header)}. A covariate has one "
                "value for a whole subgraph, and isnn takes no values of single members. A value that belongs to a "
                "node, whatever its subgraph, can be one of the node's features."
            )
        plain = comparable(cell)
        is_gap = (cell in missing or plain in missing) and plain not in categories
        cells.append(None if is_gap else plain)
    return cells


def _are_stages(distinct: Sequence[str]) -> bool:
    """Say whether a few small numbers stand beside words, or a few codes of one length, of which some have letters.

    Among other numbers, a stray word is refused when it is read.
    """
    numbers = list(filter(is_meant_as_number, distinct))
    if not 0 < len(numbers) < len(distinct) or len(numbers) > MOST_NUMBERED_CATEGORIES:
        return False
    if not all(map(str.isdecimal, numbers)):
        return False
    return max(map(int, numbers)) <= 2 * MOST_NUMBERED_CATEGORIES or len(set(map(len, distinct))) == 1


def _values(column: Covariate, cells: Sequence[str | None], places: Sequence[str], options: ReadOptions) -> np.ndarray:
    rows = [row for row, cell in enumerate(cells) if cell is not None]
    given = [cell for cell in cells if cell is not None]
    values = np.full(len(cells), np.nan)
    if column.categories is None:
        reader = ValueReader(column.name, options)
        values[rows] = reader.read(given, lambda place: places[rows[place]])
        reader.finish()
        return values
    numbers = {category: number for number, category in enumerate(column.categories)}
    values[rows] = [numbers.get(cell, UNSEEN) for cell in given]
    if unseen := sorted(set(given) - numbers.keys()):
        log.warning(
            f"The covariate {shown(column.name)} has {counted(len(unseen), 'value')} that training did not have: "
            f"{some(unseen)}. Each counts as none of {some(column.categories)}."
        )
    return values
