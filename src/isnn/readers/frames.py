"""Turns a file of any table format into frames of text. No other module parses a table.

The csv module defines how text is read. Alone, it takes half as long again over millions of edges, so pyarrow splits
the stretches in which both give the same cells. pyarrow cannot read rows of several lengths or a quote after a space,
and pandas before 3.1 fails on some rows of several lengths.
"""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

import pyarrow as pa
from pyarrow import csv as arrow_csv

from isnn.errors import InputError
from isnn.readers import limits, parquet
from isnn.readers.columns import Block
from isnn.readers.input_file import InputFile
from isnn.readers.text import shown

COMMENT_MARKS = ("#", "%")
BYTE_ORDER_MARK = "\ufeff"
SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
SMALL_FRAME = 1 << 13
LARGE_FRAME = 1 << 22
"""The characters of text that are held at a time, as rows and as a Block."""
TITLE_ROWS = 60
_ROW_LIMITS = {"edges": "edges", "subgraphs": "memberships", "features": "nodes"}


class Row(NamedTuple):
    line: int
    cells: list[str]


AsBlock = Callable[[int, Sequence[pa.Array]], Block | None]
"""Is given a first line and pyarrow's columns, and returns None if some row among them needs a closer look."""


def read_frames(
    file: InputFile, separator: str, quotes: bool = True, as_block: AsBlock | None = None
) -> Iterator[list[Row] | Block]:
    """Yield all rows, some at a time. With `as_block`, yield each stretch of regular rows as a Block."""
    if file.ending == ".xlsx":
        from isnn.readers import workbook

        rows = (Row(line, _tidy(cells)) for line, cells in workbook.read_rows(file))
        while frame := list(islice(rows, 1000)):
            yield frame
    elif file.ending == ".parquet":
        for first_line, columns in parquet.read_columns(file, _ROW_LIMITS[file.part]):
            if block := as_block and as_block(first_line, columns):
                yield block
                continue
            cells_of_rows = zip(*(column.to_pylist() for column in columns), strict=True)
            yield [Row(line, _tidy(cells)) for line, cells in enumerate(cells_of_rows, first_line)]
    else:
        limits.check(_ROW_LIMITS[file.part], file.extent.lines - TITLE_ROWS, file.path)
        yield from _read_text(file, separator, quotes, as_block)


def _read_text(file: InputFile, separator: str, quotes: bool, as_block: AsBlock | None) -> Iterator[list[Row] | Block]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    has_end_comments = separator == " " and file.part == "edges"
    quote = '"' if quotes else None
    lines_read = 0
    halves: list[str] = []
    with file.open_text() as text:
        while True:
            tries_block = as_block is not None and lines_read > 0
            size = LARGE_FRAME if tries_block else SMALL_FRAME
            chunk = halves.pop() if halves else text.read(size) + text.readline()
            if not chunk:
                return
            columns = _regular_columns(chunk, separator, quotes) if tries_block else None
            if block := as_block and columns and as_block(lines_read + 1, columns):
                lines_read += chunk.count("\n")
                yield block
                continue
            # Halving finds the few lines that are not regular. It needs each line to be a whole row.
            middle = chunk.find("\n", len(chunk) // 2) + 1
            if tries_block and SMALL_FRAME < middle < len(chunk) and '"' not in chunk:
                halves += [chunk[middle:], chunk[:middle]]
                continue
            # A quoted cell may go on after the chunk's last line.
            stream = io.StringIO(chunk)
            reader = csv.reader(chain(stream, text), delimiter=separator, quotechar=quote, skipinitialspace=True)
            rows = []
            while stream.tell() < len(chunk):
                rows.append(Row(lines_read + reader.line_num + 1, _tidy(next(reader), has_end_comments)))
            lines_read += reader.line_num
            yield rows


def _regular_columns(chunk: str, separator: str, quotes: bool) -> Sequence[pa.Array] | None:
    """Return the columns of text in which every line is a row of one length, several times as fast as by rows."""
    # pyarrow skips no space before a cell, and does not see a quote behind one or behind a byte-order mark.
    signs = ("  ", "\n ") if separator == " " else (' "',)
    if chunk.startswith(" ") or any(sign in chunk for sign in (*signs, BYTE_ORDER_MARK)):
        return None
    names = [str(place) for place in range(chunk.count(separator, 0, chunk.find("\n")) + 1)]
    read = arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=8 * LARGE_FRAME + SMALL_FRAME)
    parse = arrow_csv.ParseOptions(delimiter=separator, quote_char='"' if quotes else False)
    convert = arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()))
    chunk = chunk.rstrip("\n") + "\n"
    with suppress(pa.ArrowInvalid):
        frame = arrow_csv.read_csv(pa.py_buffer(chunk.encode()), read, parse, convert)
        has_open_quote = len(frame) and frame.columns[-1][-1].as_py().endswith("\n")
        if len(frame) == chunk.count("\n") and not has_open_quote:
            return [column.combine_chunks() for column in frame.columns]
    return None


def _tidy(raw_cells: Sequence[str], has_end_comments: bool = False) -> list[str]:
    """Return a row without the spaces around its cells, its empty cells at the end, or a comment after it."""
    cells = list(map(str.strip, raw_cells))
    if cells and cells[0].startswith(BYTE_ORDER_MARK):
        # Joining two files leaves the second one's mark before its first cell, where it hides any quotes.
        cells[0] = cells[0][1:].strip('"')
    if has_end_comments and "#" in cells[2:] and not cells[0].startswith(COMMENT_MARKS):
        del cells[cells.index("#", 2) :]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def read_rows(file: InputFile, separator: str, quotes: bool = True) -> Iterator[Row]:
    """Yield the rows that hold anything, whatever their lengths."""
    for frame in read_frames(file, separator, quotes):
        assert not isinstance(frame, Block)
        yield from (row for row in frame if row.cells)


def check_quotes(file: InputFile, row: Row, separator: str, width: int) -> None:
    """Refuse a quoted cell that has swallowed whole rows. Other line breaks inside quotes are fine."""
    for cell in row.cells:
        if "\n" in cell and file.is_text and any(line.count(separator) >= width - 1 for line in cell.split("\n")[1:]):
            raise InputError(f"{file.at(row.line)}: a quote opens and does not close, before {shown(cell)}.")


def likely_separators(file: InputFile) -> list[str]:
    """Return the separators that at least half of the first lines have, the commonest first, and then the space."""
    if not file.is_text:
        return [""]
    with file.open_text() as text:
        start = re.sub(r'"[^"]*"| \{\'.*', "_", text.read(1 << 18))
    lines = [line.strip() for line in start.split("\n") if line.strip()]
    lines = [line for line in lines if not line.startswith(COMMENT_MARKS)][:200] or lines
    counts = {mark: sum(mark in line for line in lines) for mark in SEPARATORS if mark != " "}
    return [mark for mark in sorted(counts, key=lambda mark: -counts[mark]) if 2 * counts[mark] >= len(lines)] + [" "]
