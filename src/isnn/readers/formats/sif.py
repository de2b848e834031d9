"""Reads Cytoscape's Simple Interaction Format: a node, a kind of interaction, and one or more other nodes."""

from array import array
from collections import defaultdict
from itertools import count, islice, pairwise

import numpy as np

from isnn.errors import InputError
from isnn.readers import limits
from isnn.readers.edges import Edges, Members
from isnn.readers.formats import edge_table
from isnn.readers.formats.edge_names import named_pairs
from isnn.readers.frames import COMMENT_MARKS, Row, likely_separators, read_rows
from isnn.readers.input_file import InputFile
from isnn.readers.text import is_number, shown, some


def read(file: InputFile, members: Members) -> Edges:
    """Read SIF. Many a `.sif` file has a header or only two columns, and is then an edge table."""
    with file.open_text() as text:
        # If the file has any tab, then tabs alone separate.
        separator = "\t" if "\t" in text.read(1 << 20) else next(m for m in likely_separators(file) if m != "|")
    first_rows = [row for row in islice(read_rows(file, separator), 1000) if not _is_comment(row)]
    sample = [row.cells for row in first_rows]
    if all(len(cells) < 3 for cells in sample) or any(len(sample[0][end]) > 2 for end, _ in named_pairs(sample[0])):
        return edge_table.read(file, members)
    file.format = "SIF"
    file.roles = {"source": "column 1", "target": "column 3 and those after it"}
    edge_rows = [cells for cells in sample if len(cells) > 2]
    ends_in_numbers = all(is_number(cells[-1]) for cells in edge_rows)
    if ends_in_numbers and not file.says("sif") and not all(is_number(cells[0]) for cells in edge_rows):
        raise InputError(
            f"{file.path}: the last column of {shown(' '.join(edge_rows[0]))} looks like a weight, and SIF has none. "
            f"If so, give {file.column_option(source='PLACE', target='PLACE', weight='PLACE')}, counting from 1. "
            f"If it holds nodes, give {file.format_option('sif')}."
        )
    numbers: dict[str, int] = defaultdict(count().__next__)
    kinds = set()
    ends = array("i")
    for row in read_rows(file, separator):
        line, cells = row
        if _is_comment(row):
            continue
        # A node stands alone on a line only if it has no edges.
        ends_early = len(cells) == 1 and cells[0] in numbers and line > file.extent.lines
        if len(cells) == 2 or not cells[0] or ends_early or "\n" in "".join(cells):
            raise InputError(
                f"{file.at(line)}: a SIF line has a node, a kind of interaction and other nodes, and this one has "
                f"{shown(' '.join(cells))}. Is the file cut off, or a quote not closed?"
            )
        source = numbers[cells[0]]
        kinds.update(cells[1:2])
        for target in cells[2:]:
            if target:
                ends.append(source)
                ends.append(numbers[target])
        limits.check("edges", len(ends) // 2, file.path)
        limits.check("nodes", len(numbers), file.path)
    file.skipped.append(f"the kinds of interaction in column 2: {some(sorted(kinds))}")
    edges = Edges(list(numbers), np.array(ends, np.int32).reshape(-1, 2).T)
    if len(first_rows) > 2 and not file.says("sif"):
        _check_first_line(file, first_rows, edges, members)
    return edge_table.without_missing_ids(file, edges, members)


def _check_first_line(file: InputFile, rows: list[Row], edges: Edges, members: Members) -> None:
    """Warn of a title above a gap, and of a header of unknown names, whose words become lone nodes."""
    line, cells = rows[0]
    if len(cells) == 1:
        is_set_apart = any(later.line > earlier.line + 1 for earlier, later in pairwise(rows[:4]))
    else:
        is_set_apart = not any(row.cells[1:2] == cells[1:2] for row in rows[1:])
    ids = {cells[0], *cells[2:]}
    later_ends = edges.ends[:, len(cells[2:]) :]
    # The first line's ids have the first numbers.
    if is_set_apart and (later_ends >= len(ids)).all() and ids.isdisjoint(members()):
        file.warn(
            f"{file.at(line)}: {shown(' '.join(cells))} is read as nodes that occur nowhere else in the dataset. "
            "SIF has no title or header, so if it is one, delete it. "
            f"If it holds nodes, give {file.format_option('sif')}."
        )


def _is_comment(row: Row) -> bool:
    """The format has no comments, so a line that could be an edge is one."""
    first = row.cells[0]
    return first.startswith(COMMENT_MARKS) and (len(row.cells) < 3 or not first.strip("#%") or first[1] == " ")
