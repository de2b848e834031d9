"""Columns of text, as lists or as pyarrow's arrays, and the numbering of their distinct values."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
from pyarrow import compute

Column: TypeAlias = list[str] | pa.Array
"""A long column is one of pyarrow's arrays of strings, which takes a fraction of a list's time and memory."""


class Block(NamedTuple):
    """Some columns of many rows, by their places in the table."""

    lines: np.ndarray
    columns: dict[int, Column]

    def coded(self, place: int) -> tuple[list[str], np.ndarray]:
        """Return a column's distinct values, and each row's place among them."""
        values, codes = encode([self.columns[place]])
        return as_list(values), codes

    def only(self, kept: np.ndarray) -> "Block":
        """Return the rows that a mask keeps."""
        columns = {
            place: list(compress(column, kept)) if isinstance(column, list) else column.filter(kept)
            for place, column in self.columns.items()
        }
        return Block(self.lines[kept], columns)


def encode(columns: Sequence[Column]) -> tuple[Column, np.ndarray]:
    """Return the distinct values of the columns in the order in which they first stand, and each cell's place there."""
    if all(isinstance(column, list) for column in columns):
        numbers: dict[str, int] = {}
        codes = [numbers.setdefault(cell, len(numbers)) for column in columns for cell in column]
        return list(numbers), np.array(codes, np.int32)
    chunks = pa.chunked_array([as_arrow(column) for column in columns]).dictionary_encode().chunks
    return chunks[0].dictionary, np.concatenate([np.from_dlpack(chunk.indices) for chunk in chunks])


def as_list(column: Column) -> list[str]:
    return column if isinstance(column, list) else column.to_pylist()


def as_arrow(column: Column) -> pa.Array:
    """pyarrow's own conversion imports pandas, which would take `isnn inspect` on the example from 0.68 s to 0.83 s."""
    if not isinstance(column, list):
        return column.cast(pa.large_string())
    cells = [cell.encode() for cell in column]
    offsets = np.cumsum([0, *map(len, cells)], dtype=np.int64)
    return pa.LargeStringArray.from_buffers(len(cells), pa.py_buffer(offsets), pa.py_buffer(b"".join(cells)))


def release_freed_memory() -> None:
    """pyarrow keeps what it has freed for its own later use. After a large table, that is several gigabytes."""
    pa.default_memory_pool().release_unused()


def has_any(array: pa.Array, values: list[str]) -> bool:
    """Say whether one of pyarrow's arrays holds any of these values."""
    return compute.is_in(array, value_set=as_arrow(values)).true_count > 0
