"""Reads subgraphs from a file with no header: SubGNN's lines, or a plain list of nodes to classify."""

from collections.abc import Iterator

from isnn.readers.cells import SPLIT_WORDS, lists_nodes, node_list
from isnn.readers.formats import subgraph_table
from isnn.readers.formats.subgraph_columns import Columns
from isnn.readers.ids import KnownIds
from isnn.readers.members import Entry
from isnn.readers.table import Table
from isnn.readers.text import header_word


def are_subgnn_lines(table: Table, nodes: KnownIds) -> bool:
    """Say whether the rows have what only SubGNN's lines have: nodes joined by hyphens, or a split after the label."""
    firsts = table.column(0)
    if table.width > 3 or (nodes.ids and not any(lists_nodes(cell, nodes) for cell in firsts)):
        return False
    has_splits = any(header_word(cell) in SPLIT_WORDS for cell in table.column(2))
    return has_splits or (table.width > 1 and any("-" in cell and cell not in nodes for cell in firsts))


def read_subgnn(table: Table, nodes: KnownIds, with_labels: bool) -> Iterator[Entry]:
    table.width = min(table.width, 3)
    roles = ("nodes", "label", "split") if with_labels else ("nodes",)
    places = dict(zip(roles, range(table.width), strict=False))
    table.record("SubGNN's lines", places)
    return subgraph_table.read(table, Columns(places), nodes, joiner="-")


def read_node_list(table: Table, nodes: KnownIds) -> Iterator[Entry]:
    """Read one id a line, or a single line of ids, as one subgraph. Several lines that list ids are one each."""
    file = table.file
    table.record("list of nodes", {})
    cells = [(line, row[-1]) for line, row in table.rows()]
    # An unknown id may hold a space or a hyphen, so only known ids show that a line is a list.
    lists = (node_list(cell, nodes) for _, cell in cells)
    has_lists = any(len(members) > 1 and any(node in nodes for node in members) for members in lists)
    for line, cell in cells:
        name = None if has_lists and len(cells) > 1 else file.path.stem
        yield Entry(name, file.at(line), node_list(cell, nodes, "-") if has_lists else [cell])
