"""Matches a user's values with subgraphs or nodes: by name where both have names, and otherwise by position."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from isnn.errors import InputError
from isnn.readers.ids import plain_number
from isnn.readers.members import Subgraph
from isnn.readers.text import some

log = logging.getLogger(__name__)


def one_each(values: Any, subgraphs: list[Subgraph], named: bool, argument: str) -> list[Any]:
    names = [plain_number(subgraph.name) for subgraph in subgraphs]
    if isinstance(values, Mapping):
        return _by_name(values, names, argument)
    if isinstance(values, pd.Series):
        index = index_keys(values.index)
        if index != names and named and matches_by_index(values.index, names, argument):
            return _by_name(values, names, argument)
        if index != names and not named and set(index) == set(names):
            log.warning(
                f"`{argument}` is matched by position and not by its index, because the subgraphs have no names. "
                "To match by index, give the subgraphs as a Series or a dict."
            )
    values = unwrapped(values)
    if (axes := getattr(values, "ndim", 1)) != 1:
        raise InputError(f"`{argument}` has {axes} axes. Give one entry for each subgraph.")
    listed = plain_list(values)
    if len(listed) != len(subgraphs):
        raise InputError(f"There are {len(subgraphs)} subgraphs and {len(listed)} {argument}.")
    return listed


def matches_by_index(index: Any, names: Sequence[str], argument: str) -> bool:
    """An index is used if it shares a name with `names`. pandas' default of 0, 1, 2 must have them all."""
    keys = set(index_keys(index))
    if index.equals(pd.RangeIndex(len(index))):
        return keys.issuperset(names)
    if keys.isdisjoint(names):
        log.warning(f"The index of `{argument}` has none of {some(names)}, so its rows are matched by position.")
        return False
    if len(keys) < len(index):
        raise InputError(f"The index of `{argument}` repeats a name, so its rows cannot be matched by it.")
    return True


def index_keys(index: Iterable[Any]) -> list[str]:
    return [plain_number(str(key)) for key in index]


def unwrapped(values: Any) -> Any:
    """Return the array of an object that has no axes of its own and only converts to one. Any other stays as it is."""
    return np.asarray(values) if hasattr(values, "__array__") and not hasattr(values, "ndim") else values


def plain_list(values: Iterable[Any]) -> list[Any]:
    """Arrays and tensors give Python's own numbers, which print plainly."""
    return values.tolist() if hasattr(values, "tolist") else list(values)


def is_missing(value: Any) -> bool:
    return bool(pd.api.types.is_scalar(value) and pd.isna(value))


def _by_name(values: Any, names: list[str], argument: str) -> list[Any]:
    by_name = {plain_number(str(key)): value for key, value in values.items()}
    if unknown := sorted(by_name.keys() - set(names)):
        log.warning(f"`{argument}` has entries for which there is no subgraph: {some(unknown)}.")
    return [by_name.get(name) for name in names]
