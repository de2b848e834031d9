"""Reads the column that says when each subgraph was seen. It holds numbers or dates, and only their order counts."""

import re
import warnings
from collections.abc import Mapping, Sequence

import numpy as np

from isnn.errors import InputError
from isnn.readers.members import Subgraph
from isnn.readers.missing import MissingValues
from isnn.readers.text import Numbers, is_number, shown

_YEAR_LAST = re.compile(r"(\d{1,2})([./-])(\d{1,2})\2(\d{4}|\d{2})\b")
_MONTHS = 12


def latest_times(subgraphs: Sequence[Subgraph], missing: MissingValues, advice: str) -> tuple[np.ndarray, list[str]]:
    """Return each subgraph's place in time, and the cell of each place, from the earliest on.

    A subgraph whose rows have several times has the latest, and one with no time has -1. `advice` ends a refusal.
    """
    where = {cell: line for subgraph in subgraphs for cell, line in subgraph.times.items() if cell not in missing}
    cells = list(where)
    if all(is_number(cell) and not _YEAR_LAST.match(cell) for cell in cells):
        values = Numbers("time", advice).read(cells, lambda place: where[cells[place]])
    else:
        values = _order_of_dates(where, advice)
    _, firsts, places = np.unique(values, return_index=True, return_inverse=True)
    place_of = dict(zip(cells, places.tolist(), strict=True))
    latest = [max((place_of.get(cell, -1) for cell in subgraph.times), default=-1) for subgraph in subgraphs]
    return np.array(latest), [cells[first] for first in firsts]


def _order_of_dates(where: Mapping[str, str], advice: str) -> np.ndarray:
    """A date such as 03/04/2024 has two readings. The column's other dates must settle which, if the order differs."""
    year_last = [found for cell in where if (found := _YEAR_LAST.match(cell))]
    day_first = next((found.string for found in year_last if int(found[1]) > _MONTHS), None)
    month_first = next((found.string for found in year_last if int(found[3]) > _MONTHS), None)
    iso_advice = f"Write each date as year, month and day, such as 2024-03-31. {advice}"
    if day_first and month_first:
        raise InputError(
            f"{where[month_first]}: the date {shown(month_first)} starts with its month, and {shown(day_first)} with "
            f"its day. {iso_advice}"
        )
    order = _order(where, bool(day_first), iso_advice)
    is_settled = day_first or month_first or not year_last
    if not is_settled and (order != _order(where, True, iso_advice)).any():
        cell = next(found.string for found in year_last if int(found[1]) != int(found[3]))
        raise InputError(f"{where[cell]}: the date {shown(cell)} may start with its day or its month. {iso_advice}")
    return order


def _order(where: Mapping[str, str], day_first: bool, advice: str) -> np.ndarray:
    # Only a column of dates needs pandas, whose import takes a fifth of the time of `isnn inspect`.
    import pandas as pd

    cells = list(where)
    month_first = [_with_day_second(cell) for cell in cells] if day_first else cells
    with warnings.catch_warnings(action="ignore"):
        times = pd.to_datetime(month_first, format="mixed", utc=True, errors="coerce")
    if times.hasnans:
        cell = cells[times.isna().argmax()]
        raise InputError(f"{where[cell]}: the time {shown(cell)} is not a date. {advice}")
    return pd.factorize(times, sort=True)[0]


def _with_day_second(cell: str) -> str:
    found = _YEAR_LAST.match(cell)
    return f"{found[3]}/{found[1]}/{found[4]}{cell[found.end() :]}" if found else cell
