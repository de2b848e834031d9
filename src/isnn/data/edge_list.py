"""Reads an edge list into node ids and a symmetric adjacency matrix."""

import io
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from isnn.data import limits
from isnn.data.assemble import ConflictingWeightsError, symmetric_adjacency
from isnn.data.text import (
    Numbers,
    Row,
    at,
    find_column,
    find_delimiter,
    natural_order,
    read_text,
    shown,
    split_rows,
)
from isnn.errors import InputError

log = logging.getLogger(__name__)

_ENDS = ("", "node", "gene", "protein", "id", "vertex", "nodeid", "interactor")
_COLUMN_PAIRS = [
    *(
        (form.format(first), form.format(second))
        for first, second in (
            ("source", "target"),
            ("from", "to"),
            ("src", "dst"),
            ("head", "tail"),
            ("start", "end"),
        )
        for form in ("{}", "{}id", "{}node", "{}nodeid", "node{}")
    ),
    *((end + first, end + second) for end in _ENDS[1:] for first, second in ("12", "ab", "uv")),
    ("node1id", "node2id"),
    ("u", "v"),
]
_WEIGHT_COLUMNS = ("weight", "w", "edgeweight", "value", "score", "combinedscore")
_BLOCK_CHARACTERS = 1 << 23


@dataclass(frozen=True)
class Layout:
    delimiter: str | None
    skipped_lines: int
    width: int
    source: int = 0
    target: int = 1
    weight: int | None = None


def read_edge_list(path: Path) -> tuple[tuple[str, ...], csr_array]:
    text = read_text(path)
    limits.check("edges", text.count("\n"), path)
    text = _without_annotations(text)
    layout = _find_layout(path, text)
    names, ends, weights, lines = _parse(path, text, layout)
    del text
    if not len(lines):
        raise InputError(f"{path} has a header and no edges.")
    limits.check("nodes", len(names), path)
    if not layout.skipped_lines and not names[ends[0, 0]].isdigit() and np.isin(ends, ends[:, 0]).sum() == 2:
        first = " and ".join(shown(names[end]) for end in ends[:, 0])
        log.warning(f"{at(path, lines[0])}: read {first} as an edge. If it is a header, write source and target.")

    order = sorted(range(len(names)), key=lambda index: natural_order(names[index]))
    try:
        adjacency = symmetric_adjacency(np.argsort(order).astype(np.int32)[ends], weights, len(names))
    except ConflictingWeightsError as conflict:
        first_line, second_line = lines[conflict.edges]
        edge = " ".join(names[end] for end in ends[:, conflict.edges[0]])
        raise InputError(
            f"{at(path, second_line)}: the edge {shown(edge)} has the weight {conflict.weights[1]:g} here and "
            f"{conflict.weights[0]:g} on line {first_line}. Edges are undirected, so give it one weight."
        ) from None
    return tuple(names[index] for index in order), adjacency


def _without_annotations(text: str) -> str:
    """Drop comments at the ends of lines, and reduce networkx's attributes to the weight."""
    if "#" in text:
        text = re.sub(r"[ \t]+#[ \t].*", "", text)
    text = text.replace("{}", "")

    def weight(attributes: re.Match[str]) -> str:
        found = re.search(r"""['"]weight['"]+: *(?:np\.\w+\()?([^,})]+)""", attributes[0])
        return found[1] if found else ""

    return re.sub(r'"?\{["\'].*\}"?', weight, text) if "{" in text else text


def _find_layout(path: Path, text: str) -> Layout:
    delimiter = find_delimiter(text)
    start = text if len(text) < 1 << 20 else text[: text.rfind("\n", 0, 1 << 20) + 1]
    # Tabs mixed with spaces are plain white space. Tabs alone allow spaces inside an id.
    if delimiter == "\t" and re.search(r"^[ \t]*[^\s]+ +[^\t\n]*\S[ \t]*$", text, re.MULTILINE):
        spaced = list(islice(split_rows(path, start, None), 1000))
        delimiter = None if all(len(row.cells) <= 3 for row in spaced[1:]) else delimiter
    rows = list(islice(split_rows(path, start, delimiter), 1000))
    if not rows:
        raise InputError(f"{path} is empty.")
    for row in rows[:10]:
        for names in _COLUMN_PAIRS:
            source, target = (find_column(row.cells, [name]) for name in names)
            if source is not None and target is not None:
                weight = find_column(row.cells, _WEIGHT_COLUMNS)
                unused = [cell for i, cell in enumerate(row.cells) if cell and i not in (source, target, weight)]
                if unused:
                    log.warning(f"{at(path, row.line)}: the columns {unused} are not used.")
                return Layout(delimiter, row.line, len(row.cells), source, target, weight)
    return Layout(delimiter, rows[0].line if _is_header(rows) else 0, 3, weight=2)


def _is_header(rows: list[Row]) -> bool:
    """Whether the first row has words in a column where all the others have numbers."""

    def number(cell: str) -> bool:
        return re.fullmatch(r"[+-]?[\d.,]+([eE][+-]?\d+)?|nan|-?inf", cell) is not None

    first, rest = rows[0].cells, [row.cells for row in rows[1:]]
    return not any(map(number, first)) and any(
        rest and all(len(cells) > column and number(cells[column]) for cells in rest) for column in range(len(first))
    )


def _parse(path: Path, text: str, layout: Layout) -> tuple[list[str], np.ndarray, np.ndarray | None, np.ndarray]:
    """The ids, each edge's two ends as indices into them, any weights, and each edge's line."""
    if '"' in text and (odd := re.search(r'^[^"\n]*("[^"\n]*"[^"\n]*)*"[^"\n]*$', text, re.MULTILINE)):
        line = text.count("\n", 0, odd.start()) + 1
        raise InputError(f"{at(path, line)}: a quote opens and does not close, in {shown(odd[0])}.")
    ids: dict[str, int] = {"": -1}
    ends, weights, lines, reader = [], [], [], Numbers("weight")
    for first_line, block in _blocks(text, layout.skipped_lines):
        codes, values = _cells(path, block, first_line, layout)
        filled = np.array([value != "" for value in values], bool)[codes]
        used = np.flatnonzero(filled.any(axis=0))
        wrong = ~(filled[layout.source] & filled[layout.target]) | filled[layout.width :].any(axis=0)
        for row in used[wrong[used]][:1]:
            content = shown(block.split("\n")[row].strip())
            raise InputError(
                f"{at(path, first_line + row)}: expected two nodes and perhaps a weight, and found {content}."
                + (" Is the file cut off?" if filled[:, row].sum() < 2 else "")
            )
        pair = codes[[layout.source, layout.target]][:, used]
        numbers = np.zeros(len(values), np.int32)
        for code in np.flatnonzero(np.bincount(pair.ravel(), minlength=1)):
            numbers[code] = ids.setdefault(values[code], len(ids) - 1)
        ends.append(numbers[pair])
        lines.append((first_line + used).astype(np.int32))
        column = codes[layout.width if layout.weight is None else layout.weight, used]
        weights.append(_weights(path, column, values, lines[-1], reader))
    reader.finish()
    all_weights, all_lines = np.concatenate(weights), np.concatenate(lines)
    absent = np.isnan(all_weights)
    if absent.any() and not absent.all():
        log.warning(f"{at(path, all_lines[absent.argmax()])}: this edge has no weight, unlike others. It gets 1.")
    all_weights[absent] = 1
    return list(ids)[1:], np.hstack(ends), None if (all_weights == 1).all() else all_weights, all_lines


def _blocks(text: str, skipped_lines: int) -> Iterator[tuple[int, str]]:
    """Pieces of whole lines, so that the parser's memory stays small, each with the number of its first line."""
    start = 0
    for _ in range(skipped_lines):
        start = text.find("\n", start) + 1 or len(text)
    line = skipped_lines + 1
    while True:
        end = text.find("\n", start + _BLOCK_CHARACTERS) + 1 or len(text)
        yield line, text[start:end]
        if end == len(text):
            return
        line, start = line + text.count("\n", start, end), end


def _cells(path: Path, block: str, first_line: int, layout: Layout) -> tuple[np.ndarray, list[str]]:
    """A code for each cell (columns × lines), and each code's text. One column more than is expected."""
    columns = layout.width + 1
    if layout.delimiter:
        block = (
            re.sub(rf"{layout.delimiter}+$", "", block, flags=re.MULTILINE) if layout.delimiter * 2 in block else block
        )
    try:
        table = pd.read_csv(
            io.StringIO((layout.delimiter or " ").join(map(str, range(columns))) + "\n" + "x" + "\n" + block),
            sep=layout.delimiter or r"\s+",
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        found = re.search(r"line (\d+)", str(error))
        row = int(found[1]) - 3 if found else 0
        content = shown(block.split("\n")[row].strip())
        raise InputError(
            f"{at(path, first_line + row)}: expected two nodes and perhaps a weight, and found {content}."
        ) from None
    codes, values = pd.factorize(table.to_numpy()[1:].T.ravel())
    return codes.reshape(columns, -1), [value.strip() for value in values]


def _weights(path: Path, codes: np.ndarray, values: list[str], lines: np.ndarray, reader: Numbers) -> np.ndarray:
    """NaN where an edge has none."""
    weights = np.full(len(values), np.nan, np.float32)
    for code, first in zip(*np.unique(codes, return_index=True), strict=True):
        if values[code]:
            where = at(path, lines[first])
            weight = reader.read(values[code], where)
            if not 1e-30 <= weight <= 1e30:
                raise InputError(f"{where}: the weight {shown(values[code])} is not a positive, finite number.")
            weights[code] = weight
    return weights[codes]
