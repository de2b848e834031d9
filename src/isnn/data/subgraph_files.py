"""Reads subgraphs, in SubGNN's format or as tables with a header."""

import logging
import re
from collections.abc import Container, Sequence
from pathlib import Path

from isnn.data import limits
from isnn.data.assemble import Subgraph, parse_split
from isnn.data.layout import TABLE_STEMS
from isnn.data.text import Row, at, find_column, find_delimiter, read_text, shown, split_rows
from isnn.errors import InputError

log = logging.getLogger(__name__)

_COLUMNS = {
    "subgraph": ("subgraph", "subgraphid", "subgraphname", "sample", "sampleid", "group", "id", "name"),
    "node": ("node", "nodeid", "member", "memberid", "gene", "protein", "vertex"),
    "nodes": ("nodes", "nodeids", "members", "genes", "proteins", "vertices"),
    "label": ("label", "labels", "class", "classes", "category", "target", "y"),
    "split": ("split", "set", "subset", "partition"),
}


def read_subgraphs(paths: Sequence[Path], node_ids: Container[str]) -> list[Subgraph]:
    """Tables are joined on their `subgraph` column. The first file may be in SubGNN's format instead."""
    subgraphs: dict[str, Subgraph] = {}
    for path in paths:
        text = read_text(path)
        limits.check("memberships", text.count("\n"), path)
        delimiter = find_delimiter(text)
        rows = list(split_rows(path, text, delimiter))
        header = next((index for index, row in enumerate(rows[:10]) if _is_header(row)), None)
        if header is not None:
            _add_table(subgraphs, path, rows[header], rows[header + 1 :], node_ids)
        elif not subgraphs and path.name.lower().partition(".")[0] not in TABLE_STEMS:
            limits.check("subgraphs", len(rows), path)
            subgraphs = {str(index): _from_line(path, index, row, node_ids) for index, row in enumerate(rows)}
            _check_lines(path, rows, text, subgraphs)
        else:
            raise InputError(
                f"{at(path, rows[0].line)}: expected a header such as subgraph,node or subgraph,label,split, "
                f"and found {shown(','.join(rows[0].cells))}."
            )
    if not subgraphs:
        raise InputError(f"{paths[0]} has a header and no subgraphs.")
    for subgraph in subgraphs.values():
        if not subgraph.nodes:
            raise InputError(f"{subgraph.where}: the subgraph {shown(subgraph.name)} has no nodes in any table.")
    return list(subgraphs.values())


def _columns(row: Row) -> dict[str, int]:
    places = {name: find_column(row.cells, words) for name, words in _COLUMNS.items()}
    return {name: place for name, place in places.items() if place is not None}


def _is_header(row: Row) -> bool:
    columns = _columns(row)
    return "nodes" in columns or (len(columns) >= 2 and bool({"subgraph", "node"} & set(columns)))


def _node_list(cell: str, node_ids: Container[str]) -> list[str]:
    if cell in node_ids:
        return [cell]
    # Hyphens separate only where nothing else does, so that ids may contain them.
    pieces = re.split(r"[\s,;|]+", cell.strip("[]")) if re.search(r"[\s,;|]", cell) else cell.split("-")
    return [piece.strip("'") for piece in pieces if piece != "-"]


def _from_line(path: Path, index: int, row: Row, node_ids: Container[str]) -> Subgraph:
    where = at(path, row.line)
    if len(row.cells) > 3:
        raise InputError(
            f"{where}: expected nodes joined by hyphens, a label and a split, and found {len(row.cells)} fields: "
            f"{shown(' '.join(row.cells))}."
        )
    nodes, label, split = [*row.cells, "", ""][:3]
    # A label such as -1 or CD4- is one label.
    labels = label.split("-") if all(label.split("-")) else [label] if label else []
    members = dict.fromkeys(_node_list(nodes, node_ids), where)
    return Subgraph(str(index), where, members, {name.strip() for name in labels}, parse_split(split, where))


def _check_lines(path: Path, rows: list[Row], text: str, subgraphs: dict[str, Subgraph]) -> None:
    """Refuse the two mistakes that would otherwise pass as valid lines."""
    last = rows[-1]
    if not text.endswith("\n") and len(last.cells) < min((len(row.cells) for row in rows[:-1]), default=0):
        raise InputError(
            f"{at(path, last.line)}: {shown(' '.join(last.cells))} has fewer fields than every other line, and no "
            "line end. Is the file cut off? If not, end the line."
        )
    label_sets = {frozenset(subgraph.labels) for subgraph in subgraphs.values()}
    joined = [labels for labels in label_sets if len(labels) > 1]
    # Two labels that never occur apart are more likely one name with a hyphen.
    if joined and all(any(sum(name in other for other in label_sets) == 1 for name in labels) for labels in joined):
        row = next(row for row, one in zip(rows, subgraphs.values(), strict=True) if len(one.labels) > 1)
        log.warning(
            f"{at(path, row.line)}: read {shown(row.cells[1])} as several labels. "
            "If a class name has a hyphen, give the subgraphs as a table with a header."
        )


def _add_table(
    subgraphs: dict[str, Subgraph], path: Path, header: Row, rows: list[Row], node_ids: Container[str]
) -> None:
    columns = _columns(header)
    if "subgraph" not in columns and "nodes" not in columns:
        raise InputError(f"{at(path, header.line)}: the header {header.cells} has no `subgraph` column.")
    unused = [cell for place, cell in enumerate(header.cells) if cell and place not in columns.values()]
    if unused:
        log.warning(f"{at(path, header.line)}: the columns {unused} are not used. Known: {', '.join(_COLUMNS)}.")
    for index, row in enumerate(row for row in rows if row.cells != header.cells):
        where = at(path, row.line)
        if columns == {"nodes": 0} and len(header.cells) == 1:
            # Whatever separates the cells of a table with this one column separates nodes.
            row = Row(row.line, ["|".join(row.cells)])
        if len(row.cells) > len(header.cells):
            raise InputError(f"{where}: {shown(','.join(row.cells))} has more cells than the header.")
        cells = {name: row.cells[place] if place < len(row.cells) else "" for name, place in columns.items()}
        for column in ("subgraph", "node", "nodes"):
            if cells.get(column) == "":
                raise InputError(f"{where}: {shown(','.join(row.cells))} has no {column}. Is the file cut off?")
        name = cells.get("subgraph", str(index))
        subgraph = subgraphs.setdefault(name, Subgraph(name, where))
        nodes = _node_list(cells["nodes"], node_ids) if "nodes" in cells else []
        for node in [cells["node"]] if "node" in cells else nodes:
            subgraph.nodes.setdefault(node, where)
        subgraph.labels.update(filter(None, (label.strip() for label in cells.get("label", "").split("|"))))
        split = parse_split(cells.get("split", ""), where)
        if split and subgraph.split not in (None, split):
            raise InputError(f"{where}: the subgraph {shown(name)} is in {split} here, and in {subgraph.split} above.")
        subgraph.split = split or subgraph.split
    limits.check("subgraphs", len(subgraphs), path)
