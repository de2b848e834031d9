"""Finds a table's header by its names, and yields the rows below it."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import dropwhile, pairwise, takewhile

import numpy as np
import pyarrow as pa
from pyarrow import compute

from isnn.errors import InputError
from isnn.io.console import counted
from isnn.readers import frames
from isnn.readers.columns import Block, Column, has_any
from isnn.readers.frames import COMMENT_MARKS, Row
from isnn.readers.input_file import InputFile
from isnn.readers.text import is_place, shown

IsHeader = Callable[[list[str], bool], bool]
"""Says whether cells are the names that a kind of table has. The second argument is true for the file's first row."""


def counts_up(cells: Sequence[str]) -> bool:
    """Say whether the cells are rising whole numbers, as row numbers are even after some rows were left out."""
    numbers = [int(cell) for cell in cells if cell == "0" or is_place(cell)]
    return len(numbers) == len(cells) and all(earlier < later for earlier, later in pairwise(numbers))


def is_marked(cells: list[str]) -> bool:
    return cells[0].startswith(COMMENT_MARKS)


def _unmarked(cells: list[str]) -> list[str]:
    return [cells[0].lstrip("#% "), *cells[1:]]


def rows_as_block(rows: Sequence[Row], places: Collection[int]) -> Block:
    columns: dict[int, Column] = {place: [row.cells[place] for row in rows] for place in places}
    return Block(np.array([row.line for row in rows], np.int32), columns)


class RawTable:
    """A table's header and first rows. All its rows are read again whenever they are asked for."""

    def __init__(self, file: InputFile, separator: str, is_header: IsHeader, quotes: bool = True) -> None:
        self.file = file
        self.separator = separator
        self.quotes = quotes
        self.last_column_takes_rest = False
        self.starts_with_ids = True
        rows = self._first_rows()
        self.header = rows[0] if file.ending == ".parquet" else self._find_header(rows, is_header)
        self.names = self.header.cells if self.header else []
        self.above = [row for row in rows if self.header and row.line < self.header.line]
        rows = rows[len(self.above) + bool(self.header) :]
        plain_widths = [len(row.cells) for row in rows if not is_marked(row.cells)]
        self.width = len(self.names) or max(plain_widths, default=len(rows[-1].cells))
        rows = list(dropwhile(lambda row: self._is_note(row.cells), rows))
        self.sample = [row for row in rows if not self._is_comment(row.cells) and not self._is_header_again(row.cells)]
        self.is_name_added = bool(self.header) and self._has_unnamed_row_names()
        if self.is_name_added:
            self.add_row_names()
        # A table need not start in the first column.
        self.margin = next((place for place in range(self.width) if any(self.column(place))), 0)
        # R quotes its row numbers and leaves other numbers bare, also where it writes no header.
        if not self.header and self.width > 2 and file.is_text and re.match(r'"\d+"[^"\n]+\n', file.start):
            self.margin = int(len(set(self.column(0))) == len(self.sample))

    def add_row_names(self) -> None:
        """Take the header for one that has no cell above the rows' names."""
        self.names = ["", *self.names]
        self.width += 1

    def take_names(self, names: Sequence[str], comment_mark: str) -> None:
        """Name the columns of a format that has no header, and whose first lines start with a mark of its own."""
        self.header = Row(0, list(names))
        self.names = self.header.cells
        self.width = len(names)
        self.sample = [row for row in self.sample if not row.cells[0].startswith(comment_mark)]

    def _first_rows(self) -> list[Row]:
        """Return a thousand rows, or fewer if they are long, and any comments among them."""
        rows = []
        size = count = 0
        for row in frames.read_rows(self.file, self.separator, self.quotes):
            rows.append(row)
            size += 50 + sum(map(len, row.cells))
            count += not is_marked(row.cells)
            if count == 1000 or (size > frames.LARGE_FRAME and len(rows) > 3):
                break
        if not rows:
            raise InputError(f"{self.file.path} is empty.")
        return rows

    def _find_header(self, rows: list[Row], is_header: IsHeader) -> Row | None:
        """Return the first row with the wanted names, or else the first comment that has them and a row's shape."""
        plain_rows = [row for row in rows if not is_marked(row.cells)]
        last_line = plain_rows[: frames.TITLE_ROWS][-1].line if plain_rows else rows[0].line
        # The last of the first rows shows in which column the table starts.
        margin = next(place for place, cell in enumerate(rows[-1].cells) if cell)
        candidates = []
        for line, cells in takewhile(lambda row: row.line <= last_line, rows):
            names = _unmarked(cells)
            names = names[1:] if self.separator == " " and is_marked(cells) and not names[0] else names
            is_first = not plain_rows or line <= plain_rows[0].line
            inner_names = names if any(names[:margin]) else names[margin:]
            if inner_names and is_header(inner_names, is_first):
                widths = {len(row.cells) for row in plain_rows if row.line > line}
                if self._fits(len(names), widths, is_marked(cells)):
                    candidates.append((len(names) == 1, is_marked(cells), Row(line, names)))
        return min(candidates)[-1] if candidates else None

    def _fits(self, count: int, widths: set[int], is_comment: bool) -> bool:
        """Say whether so many names can be the header of rows of these widths."""
        if self.separator != " ":
            return not is_comment or count >= max(widths, default=0)
        # Any sentence falls into cells at its spaces, so the names must be as many as the cells below them.
        return count in widths or (not is_comment and (count == 1 or count + 1 in widths or not widths))

    def _is_comment(self, cells: list[str]) -> bool:
        """Say whether a line starts with a comment's mark, and does not have a row's shape."""
        if not is_marked(cells):
            return False
        if self.file.says("hash-comments"):
            return True
        # networkx's attributes are one cell, however many separators they hold.
        count = 3 if len(cells) > 3 and cells[2].startswith("{") else len(cells)
        if not min(2, self.width) <= count <= self.width:
            return True
        if self.file.says("hash-ids"):
            return False
        if self.width == 1:
            return cells[0][1:2] in ("", " ", *COMMENT_MARKS)
        # Between spaces, a short sentence has the shape of an edge.
        return self.separator == " " and not cells[0].strip("#%") and (self.file.part == "edges" or count < self.width)

    def _is_note(self, cells: list[str]) -> bool:
        """Say whether a line is no row if only such lines are above it. There, a mark and a space make a comment."""
        is_sentence = not self.header and re.match(r"[#%]+\s|sep=$", cells[0]) and not self.file.says("hash-ids")
        return bool(is_sentence) or self._is_comment(cells)

    def _is_header_again(self, cells: list[str]) -> bool:
        return self.header is not None and cells[-1] == self.header.cells[-1] and _unmarked(cells) == self.header.cells

    def _has_unnamed_row_names(self) -> bool:
        """Say whether the header is one cell short, as R writes it above row names that are quoted or are numbers."""
        names = self.column(0)
        if {len(row.cells) for row in self.sample} != {self.width + 1} or len(set(names)) < len(names):
            return False
        # Decimals after two named columns of ids are more likely weights without a name.
        are_numbers = counts_up(names) and not (self.width == 2 and "." in "".join(self.column(2)))
        is_stated = self.file.says("row-names") or self.file.marks_as_text(names[0])
        return self.file.part == "features" or are_numbers or is_stated

    def column(self, place: int) -> list[str]:
        """Return a column's cells in the first rows."""
        return [row.cells[place] if place < len(row.cells) else "" for row in self.sample]

    @property
    def first_named(self) -> int:
        """The place of the first column that is neither a margin nor R's or pandas' row names."""
        named = (place for place, name in enumerate(self.names) if not re.fullmatch(r"|Unnamed: \d+(\.\d+)?", name))
        return next(named, self.margin)

    def all_blocks(self, places: Collection[int]) -> Iterator[Block]:
        for frame in self.all_frames(partial(self._regular_block, places)):
            if isinstance(frame, Block):
                yield frame
            elif frame:
                yield rows_as_block(frame, places)

    def all_frames(self, as_block: frames.AsBlock | None) -> Iterator[list[Row] | Block]:
        if not self.sample:
            return
        header_line = self.header.line if self.header else None
        skipped_lines = []
        for frame in frames.read_frames(self.file, self.separator, self.quotes, as_block):
            if isinstance(frame, Block):
                yield frame
                continue
            kept = []
            for row in frame:
                if not row.cells or row.line == header_line:
                    continue
                frames.check_quotes(self.file, row, self.separator, self.width)
                if row.line < self.sample[0].line or self._is_comment(row.cells) or self._is_header_again(row.cells):
                    skipped_lines.append(row.line)
                    continue
                if not self.starts_with_ids and is_marked(row.cells) and not self.file.says("hash-ids"):
                    raise self.file.comment_or_row(self.file.at(row.line), row.cells[0])
                kept.append(row if len(row.cells) == self.width else self._filled(row))
            yield kept
        if skipped_lines:
            account = f"{counted(len(skipped_lines), 'line')} of titles or comments, from line {skipped_lines[0]} on"
            self.file.skipped[:] = dict.fromkeys([account, *self.file.skipped])

    def _filled(self, row: Row) -> Row:
        """Return a short row with a cell for each column, and refuse a row that is no part of the table."""
        line, cells = row
        if self.last_column_takes_rest and len(cells) > self.width:
            return Row(line, [*cells[: self.width - 1], self.separator.join(cells[self.width - 1 :])])
        is_last = self.file.may_be_cut and line > self.file.extent.lines
        if len(cells) > self.width:
            problem = f"has {len(cells)} cells, and the table {self.width}. Is a name missing, or a cell not in quotes?"
            if self.header and all(len(other.cells) == self.width + 1 for other in self.sample):
                problem += f" If the first cell names the row, give {self.file.format_option('row-names')}."
        elif is_last and all(len(other.cells) > len(cells) for other in self.sample if other.line < line):
            problem = "has fewer cells than the rows above, and no line end. Is the file cut off? If not, end the line."
        else:
            return Row(line, cells + [""] * (self.width - len(cells)))
        raise InputError(f"{self.file.at(line)}: {shown(self.printed(cells))} {problem}")

    def _regular_block(self, places: Collection[int], first_line: int, columns: Sequence[pa.Array]) -> Block | None:
        """Return pyarrow's columns as a block, if `rows` would yield each of their rows as it is."""
        if first_line < self.sample[0].line or len(columns) < self.width:
            return None
        if self.last_column_takes_rest and len(columns) > self.width:
            rest = compute.binary_join_element_wise(*columns[self.width - 1 :], self.separator)
            columns = [*columns[: self.width - 1], rest]
        trimmed = {
            place: compute.utf8_trim_whitespace(columns[place])
            for place in {0, *places, *range(self.width, len(columns))}
        }
        if any(self._has_odd_cells(place, column, place in places) for place, column in trimmed.items()):
            return None
        may_have_blank_rows = all(has_any(trimmed[place], [""]) for place in places)
        if may_have_blank_rows:
            return None
        lines = np.arange(first_line, first_line + len(columns[0]), dtype=np.int32)
        return Block(lines, {place: trimmed[place] for place in places})

    def _has_odd_cells(self, place: int, column: pa.Array, is_wanted: bool) -> bool:
        """Say whether a column's cell may lie outside the table, or be part of a header or a comment."""
        if place >= self.width:
            return bool(compute.max(compute.binary_length(column)).as_py())
        header_name = self.names[place] if self.names else ""
        if has_any(column, ["#", header_name or "#"]):
            return True
        marks = COMMENT_MARKS if place == 0 else ()
        marked = [cell for mark in marks for cell in column.filter(compute.starts_with(column, mark)).to_pylist()]
        may_be_ids = is_wanted and self.starts_with_ids
        return any(not may_be_ids or self._is_comment([cell] * self.width) for cell in marked)

    def printed(self, cells: Sequence[str]) -> str:
        return (self.separator or ",").join(cells)
