"""Reads the cells of a Parquet file."""

import json
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from pyarrow import compute, parquet

from isnn.readers import limits
from isnn.readers.input_file import InputFile

_BLOCK_CELLS = 500_000


def read_columns(file: InputFile, row_kind: str) -> Iterator[tuple[int, list[pa.Array]]]:
    """Yield blocks of text columns, each after its first row's number. Row 0 has the names, with any index first."""
    with file.parsing("Parquet"), file.path.open("rb") as stream:
        metadata = parquet.read_metadata(stream)
        limits.check(row_kind, metadata.num_rows, file.path)
        groups = map(metadata.row_group, range(metadata.num_row_groups))
        limits.check_file(file.path, sum(group.total_byte_size for group in groups))
        # Text stays encoded until its size is known, because a small file can repeat one long value many times.
        source = parquet.ParquetFile(stream, read_dictionary=[column.path for column in metadata.schema])
        index = (source.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        names = [level for level in index if isinstance(level, str)]
        names += [name for name in source.schema_arrow.names if name not in index]
        # An index of evenly spaced numbers is stored as its range alone.
        ranges = [level for level in index if not isinstance(level, str)]
        header = [str(level["name"] or "") for level in ranges]
        header += ["" if name.startswith("__index_level_") else name for name in names]
        yield 0, [pa.array([name]) for name in header]
        done = size = 0
        for batch in source.iter_batches(batch_size=max(1, _BLOCK_CELLS // len(header)), use_threads=False):
            size += sum(map(_decoded_size, batch.columns))
            limits.check_file(file.path, size)
            rows = np.arange(done, done + len(batch))
            columns = [pa.array(level["start"] + rows * level["step"]) for level in ranges]
            yield done + 1, [_as_text(column) for column in (*columns, *(batch[name] for name in names))]
            done += len(batch)


def _decoded_size(column: pa.Array) -> int:
    if hasattr(column, "value_lengths"):
        return _decoded_size(column.flatten())
    if pa.types.is_dictionary(column.type) and not pa.types.is_primitive(column.type.value_type):
        return compute.sum(compute.binary_length(column.dictionary).take(column.indices)).as_py() or 0
    return len(column)


def _as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_nested(column.type):
        cells = column.to_pylist()
        column = pa.array(
            [None if cell is None else json.dumps(cell, ensure_ascii=False, default=str) for cell in cells]
        )
    return column.cast(pa.string()).fill_null("")
