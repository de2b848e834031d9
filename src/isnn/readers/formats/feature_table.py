"""Reads node features from a table with a row for each node, or from word2vec's text as node2vec writes it."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np

from isnn.errors import InputError
from isnn.io.console import counted
from isnn.readers import limits
from isnn.readers.formats.edge_names import are_placeholders
from isnn.readers.formats.feature_array import rows_of
from isnn.readers.frames import Row, read_rows
from isnn.readers.ids import KnownIds
from isnn.readers.input_file import InputFile
from isnn.readers.known_tables import RARER_NAMES
from isnn.readers.members import spelling_difference
from isnn.readers.raw_table import counts_up
from isnn.readers.table import Table, read_table
from isnn.readers.text import header_word, is_number, shown, some
from isnn.readers.values import ValueReader, holds_numbers, with_gaps_filled

_ID_NAMES = ("node", "nodeid", "id", "name", "gene", "protein", *RARER_NAMES["node"])
_WORD2VEC_BANNER = re.compile(r"\s*(\d{1,12}) +(\d{1,12}) *[\r\n]\s*(.*)")


def read(file: InputFile, node_ids: Sequence[str]) -> np.ndarray:
    sizes = _WORD2VEC_BANNER.match(file.start) if file.is_text else None
    # With one feature, the sizes look like a row, so the number of rows must be right too.
    if sizes and (
        file.ending in (".emb", ".emd", ".vec")
        or len(sizes[3].split()) > 2
        or (sizes[2] == "1" and int(sizes[1]) == file.extent.lines + file.may_be_cut - 1)
    ):
        rows = _word2vec_rows(file, int(sizes[1]), int(sizes[2]), node_ids)
        limits.check("feature values", int(sizes[1]) * int(sizes[2]), file.path)
        return _by_node(file, rows, [f"column {place + 2}" for place in range(int(sizes[2]))], node_ids)
    nodes = KnownIds(node_ids)
    table = read_table(file, partial(_is_header, file, nodes))
    id_place = None if file.says("no-feature-ids") else _id_place(table, nodes)
    table.record("feature table", {} if id_place is None else {"node": id_place})
    places = _feature_places(table, id_place)
    names = [table.name_of(place) if table.header else f"column {place + 1}" for place in places]
    rows = (
        Row(line, [str(number) if id_place is None else cells[id_place], *(cells[place] for place in places)])
        for number, (line, cells) in enumerate(table.rows())
    )
    if id_place is not None:
        return _by_node(file, rows, names, node_ids)
    numbered = [str(number) for number, _ in enumerate(table.rows())]
    return _by_node(file, rows, names, numbered)[rows_of(node_ids, len(numbered), file.path)]


def _feature_places(table: Table, id_place: int | None) -> list[int]:
    """Return the columns that the user named, or else all that hold numbers."""
    file = table.file
    if named := table.places_of("feature"):
        return sorted(named)
    places = [place for place in table.free_places if place != id_place]
    if not table.header and id_place == table.margin + 1 and counts_up(table.column(table.margin)):
        places = places[1:]
    if left_out := [place for place in places if _is_no_feature(table, place)]:
        names = some(list(map(table.name_of, left_out)), 8)
        file.skipped.append(f"the columns {names}, which hold words, ids or nothing")
        file.warn(f"{file.path}: left out {names}, which hold words, ids or nothing, and so can't be features.")
    places = [place for place in places if place not in left_out]
    if not places:
        raise table.refusal("No column holds features.")
    return places


def _is_no_feature(table: Table, place: int) -> bool:
    """A column that has any number is a feature, so that a stray word in it is refused."""
    if table.header and header_word(table.names[place]) in _ID_NAMES:
        return True
    cells = table.column(place)
    if all(map(is_number, cells[:20])) and "nan" not in cells[:20]:
        return False
    distinct = {cell for cell in cells if cell not in table.file.missing}
    if not distinct:
        return len(table.sample) < 1000
    if all(cell.lower() in ("true", "false") for cell in distinct):
        return False
    return not holds_numbers(distinct) and not any(map(is_number, distinct))


def _is_header(file: InputFile, nodes: KnownIds, cells: list[str], is_first: bool) -> bool:
    """Say whether a row names the column of ids, or is the first and has no numbers for features."""
    if file.is_named_in(cells, ("node", "feature"), with_conditions=is_first):
        return True
    if len(cells) == 1:
        return False
    has_values = any(map(is_number, cells[1:])) or all(cell in file.missing for cell in cells[1:])
    if not has_values and cells[0] not in nodes:
        return is_first or not cells[0] or any(header_word(cell) in _ID_NAMES for cell in cells)
    is_unnamed = are_placeholders([cell for cell in cells if cell]) and (len(cells) > 2 or cells[0] not in nodes)
    return (is_first and is_unnamed) or header_word(cells[0]) in _ID_NAMES or (is_first and not cells[0])


def _id_place(table: Table, nodes: KnownIds) -> int:
    """Return the column that the user or the header names, or else the row names or the first column."""
    if places := table.asked_places(["node"]):
        return places["node"]
    words = [header_word(name) for name in table.names]
    named = [words.index(word) for word in _ID_NAMES if word in words]
    # Of a gene's several ids, the graph's kind is read.
    named.sort(key=lambda place: not any(cell in nodes for cell in table.column(place)))
    place = max(table.first_named - 1, table.margin)
    if named and (table.first_named == table.margin or any(cell in nodes for cell in table.column(named[0]))):
        return named[0]
    following = table.column(place + 1)
    are_ids = len(set(following)) == len(following) and all(cell in nodes and "." not in cell for cell in following)
    if are_ids and counts_up(table.column(place)) and (table.first_named > table.margin or not table.header):
        raise table.refusal(
            f"Column {place + 1} may number the rows, as column {place + 2} holds nodes too. Say which has the ids "
            f"with {table.file.column_option(node=place + 1)} or {table.file.column_option(node=place + 2)}."
        )
    return place


def _word2vec_rows(file: InputFile, count: int, width: int, node_ids: Sequence[str]) -> Iterator[Row]:
    file.format = "word2vec text"
    file.roles = {"node": "column 1"}
    nodes = KnownIds(node_ids)
    found = 0
    for line, cells in islice(read_rows(file, " ", quotes=False), 1, None):
        found += 1
        # An id may contain spaces, so the features are counted from the end.
        node = " ".join(cells[:-width])
        if not node or (node not in nodes and cells[0] in nodes and is_number(cells[1])):
            raise InputError(
                f"{file.at(line)}: the node {shown(cells[0])} has {len(cells) - 1} features, and this "
                f"word2vec file declares {width}. Is the file cut off?"
            )
        yield Row(line, [node, *cells[-width:]])
    if found < count:
        raise InputError(f"{file.path} is cut off: this word2vec file declares {count:,} rows, and has {found:,}.")
    if file.may_be_cut:
        file.warn(f"{file.path} has no line end after its last number. Is the file cut off?")


def _by_node(file: InputFile, rows: Iterator[Row], names: Sequence[str], node_ids: Sequence[str]) -> np.ndarray:
    """Return the features in the graph's order, from rows that start with a node's id."""
    limits.check("feature values", len(names) * len(node_ids), file.path)
    numbers = {node: number for number, node in enumerate(node_ids)}
    nodes = KnownIds(numbers)
    features = np.full((len(node_ids), len(names)), np.nan, np.float32)
    lines = np.zeros(len(node_ids), int)
    reader = ValueReader(names, file.options, f" To leave its column out, give {file.column_option(ignore='NAME')}.")
    strangers = []
    for line, (name, *cells) in rows:
        if (node := nodes.find(name)) is None:
            strangers.append(name)
            continue
        where = file.at(line)
        values = reader.read(cells, ([where] * len(names)).__getitem__).astype(np.float32)
        number = numbers[node]
        if lines[number] and not np.array_equal(features[number], values, equal_nan=True):
            raise InputError(f"{where}: {shown(node)} has other features on line {lines[number]}. {_id_advice(file)}")
        features[number] = values
        lines[number] = line
    reader.finish()
    if strangers:
        file.skipped.append(f"{counted(len(strangers), 'row')} whose id is not a node of the graph: {some(strangers)}")
    if lacking := [node for node, line in zip(node_ids, lines, strict=True) if not line]:
        _tell_of_nodes_without_rows(file, lacking, strangers, len(node_ids))
    return with_gaps_filled(features, names, file.path)


def _id_advice(file: InputFile) -> str:
    return (
        f"If another column has the ids, name it with {file.column_option(node='NAME')}. "
        f"If the file has no ids, and row i is for node i, give {file.format_option('no-feature-ids')}."
    )


def _tell_of_nodes_without_rows(file: InputFile, lacking: list[str], strangers: list[str], count: int) -> None:
    matched = count - len(lacking)
    problem = (
        f"{file.path} has no row for the nodes {some(lacking)}. {matched:,} of its "
        f"{counted(matched + len(strangers), 'row')} match {matched:,} of the graph's {counted(count, 'node')}."
    )
    if found := spelling_difference(lacking, strangers):
        problem += f" The likely cause is {found[0]}: it has {shown(found[2])} for {shown(found[1])}."
    if not matched:
        raise InputError(f"{problem} {_id_advice(file)}")
    if file.options.unknown_nodes == "error":
        go_on = f"To give those nodes each feature's mean, give {file.options.spell(unknown_nodes='drop')}."
        raise InputError(f"{problem} {go_on} {_id_advice(file)}")
    file.warn(problem)
