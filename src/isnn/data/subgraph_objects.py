"""Reads subgraphs from Python objects: collections of nodes, a mapping or a Series of them, or a DataFrame."""

import logging
from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from typing import Any

import pandas as pd
from scipy.sparse import issparse

from isnn.data.matching import is_missing, one_each, plain_list
from isnn.errors import InputError
from isnn.readers.members import Subgraph
from isnn.readers.text import header_word, shown

log = logging.getLogger(__name__)

Subgraphs = Iterable[Iterable[Any]] | Mapping[Any, Iterable[Any]]
_MASKS = (
    "The subgraphs are masks, or rows of 0 and 1, and each must list its nodes. If column i is for node i, give "
    "[row.nonzero()[0] for row in masks], where masks is a dense NumPy array."
)


def as_subgraphs(given: Subgraphs) -> list[Subgraph]:
    if isinstance(given, pd.DataFrame):
        return _from_table(given)
    if issparse(given):
        raise InputError(_MASKS)
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError(f"Expected a list of subgraphs, each a collection of nodes, not {type(given).__name__}.")
    subgraphs = []
    rows = []
    for name, nodes in given.items() if isinstance(given, Mapping | pd.Series) else enumerate(given):
        where = f"Subgraph {name}"
        if isinstance(nodes, str) or not isinstance(nodes, Iterable):
            raise InputError(f"{where}: expected a collection of nodes, and found {shown(str(nodes))}.")
        # networkx's view of a graph's nodes is a mapping and a set.
        if isinstance(nodes, Mapping) and not isinstance(nodes, Set) and any(map(_is_value, nodes.values())):
            raise InputError(
                f"{where} gives a value for each node, and members can have no values. To use the nodes "
                "without them, give list(values) for each subgraph, less any node whose value means absent."
            )
        rows.append(list(map(str, plain_list(nodes))))
        subgraphs.append(Subgraph(str(name), where, dict.fromkeys(rows[-1], where)))
    are_flags = all(set(row) <= {"0", "1", "0.0", "1.0", "True", "False"} for row in rows)
    if are_flags and len({len(row) for row in rows}) == 1 and len(rows[0]) > 2:
        raise InputError(_MASKS)
    return subgraphs


def named_subgraphs(subgraphs: Subgraphs) -> tuple[list[Subgraph], bool]:
    """Return the subgraphs with distinct names, and whether those are the user's."""
    items = as_subgraphs(subgraphs)
    if len({item.name for item in items}) == len(items):
        has_columns = isinstance(subgraphs, pd.DataFrame) and subgraphs.shape[1] > 1
        return items, has_columns or isinstance(subgraphs, Mapping | pd.Series)
    log.warning("The subgraphs' names are not distinct, so the subgraphs are numbered from 0 instead.")
    return [replace(item, name=str(number)) for number, item in enumerate(items)], False


def categorical_columns(table: Any) -> set[str]:
    """Return the columns that pandas marks as categories, even if those are numbers."""
    if not isinstance(table, pd.DataFrame):
        return set()
    return {str(name) for name, kind in table.dtypes.items() if isinstance(kind, pd.CategoricalDtype)}


def add_columns(subgraphs: list[Subgraph], named: bool, table: Any) -> list[str]:
    """Give each subgraph its cell in each of a table's columns, and return the columns' names."""
    if not isinstance(table, Mapping):
        table = pd.DataFrame(table)
    for name, column in table.items():
        for subgraph, value in zip(subgraphs, one_each(column, subgraphs, named, "covariates"), strict=True):
            subgraph.other_columns[str(name)] = _as_cell(value)
    return [str(name) for name in table]


def _from_table(table: pd.DataFrame) -> list[Subgraph]:
    """One column has the members. The others may be covariates."""
    columns = [name for name in table if table.shape[1] == 1 or header_word(str(name)) in ("nodes", "members")]
    if len(columns) != 1 or not table.columns.is_unique:
        raise InputError(
            "Expected a list of subgraphs, each a collection of nodes, or a DataFrame that has them in one column "
            "called nodes."
        )
    subgraphs = as_subgraphs(table[columns[0]])
    add_columns(subgraphs, False, {name: column.tolist() for name, column in table.items() if name != columns[0]})
    return subgraphs


def _as_cell(value: Any) -> str | None:
    """Return a value as a file would hold it. Several values, as for each member, are None."""
    if not pd.api.types.is_scalar(value):
        return None
    return "" if is_missing(value) else str(value)


def _is_value(value: Any) -> bool:
    return value is not None and not (isinstance(value, Mapping) and not value)
