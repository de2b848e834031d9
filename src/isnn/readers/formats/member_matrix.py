"""Reads a matrix of subgraphs by nodes, either way round, whose cells say which nodes are members."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import compress
from typing import NamedTuple

from isnn.errors import InputError
from isnn.io.console import counted
from isnn.readers import limits
from isnn.readers.cells import lists_nodes
from isnn.readers.formats import subgraph_columns, subgraph_table
from isnn.readers.formats.absent_rows import is_denial
from isnn.readers.formats.matrix_cells import CELL, as_flag, as_matrix, cell_test
from isnn.readers.ids import KnownIds, refuse_rounded_ids
from isnn.readers.known_tables import RARER_NAMES, USUAL_NAMES
from isnn.readers.labels import read_labels
from isnn.readers.members import Entry
from isnn.readers.options import DESCRIBING_ROLES
from isnn.readers.table import Table
from isnn.readers.text import header_word, is_number, shown, some

_NODE_WORDS = (*USUAL_NAMES["node"], *USUAL_NAMES["nodes"], *RARER_NAMES["node"])
_ROWS_LOOKED_AT = 30
_COLUMNS_LOOKED_AT = 200


class Matrix(NamedTuple):
    table: Table
    node_place: int | None
    """The column of the nodes' ids. It is None if the header names the nodes."""
    node_count: int
    """How many of the graph's nodes its header or its first rows name."""

    @property
    def width(self) -> int:
        return self.node_count if self.node_place is None else self.table.width

    def is_like(self, other: "Matrix") -> bool:
        """Say whether this stands the same way round as another, and has over half as many nodes."""
        return (self.node_place is None) == (other.node_place is None) and 2 * self.node_count > other.node_count


def find(table: Table, nodes: KnownIds) -> Matrix | None:
    """Return a table as a matrix, if its header or its rows' names are nodes of the graph."""
    file = table.file
    if not table.sample or table.width < 2 or file.declines("subgraph"):
        return None
    matrix = table if table.header else as_matrix(table, partial(_may_be_header, nodes))
    if matrix is None:
        return None
    if matrix is table and all(len(row.cells) == table.width + 1 for row in table.sample):
        matrix.add_row_names()
    in_header = [place for place in matrix.free_places if matrix.names[place] in nodes]
    if len(in_header) < 2 or not _are_cells(matrix, in_header, nodes) or _has_lists(matrix, nodes):
        in_header = []
    node_place = _node_place(matrix, nodes)
    if node_place is None:
        return Matrix(matrix, None, len(in_header)) if in_header else None
    ids = set(matrix.column(node_place))
    in_rows = sum(name in nodes for name in ids)
    shares = (len(in_header) / len(matrix.free_places), in_rows / len(ids))
    is_named = bool(matrix.places_of("node")) or header_word(matrix.names[node_place]) in _NODE_WORDS
    if min(shares) > 0.5 and not is_named:
        raise matrix.refusal(
            "Both the rows and the columns of this matrix are named like nodes. If each row is a subgraph, give "
            f"{file.column_option(subgraph=matrix.name_of(node_place))}. "
            f"If it is a node, give {file.column_option(node=matrix.name_of(node_place))}."
        )
    return (
        Matrix(matrix, node_place, in_rows)
        if is_named or shares[1] > shares[0]
        else Matrix(matrix, None, len(in_header))
    )


def is_of_other_ids(table: Table) -> bool:
    """Say whether a table in which no matrix was found is nearly all 0 and 1, as a matrix of unknown nodes is."""
    cells = [cell for row in table.sample[1:_ROWS_LOOKED_AT] for cell in row.cells[1:]]
    return table.width > 4 and 4 * sum(as_flag(cell) is not None for cell in cells) > 3 * len(cells)


def _may_be_header(nodes: KnownIds, cells: list[str]) -> bool:
    """A row that starts with a node is a header only if it goes on with nodes, or with words above a matrix's cells."""
    if 2 * len(set(cells)) <= len(cells) or all(as_flag(cell) is not None for cell in cells[1:]):
        return False
    return cells[0] not in nodes or 2 * sum(cell in nodes for cell in cells[1:]) >= len(cells) - 1


def _first_cells(table: Table, place: int) -> list[str]:
    cells = (row.cells[place] for row in table.sample[:_ROWS_LOOKED_AT] if place < len(row.cells))
    return [cell for cell in cells if cell not in table.file.missing]


def _is_amount(cell: str) -> bool:
    return as_flag(cell) is not None or is_number(cell)


def _holds_amounts(table: Table, place: int) -> bool:
    cells = _first_cells(table, place)
    return 2 * sum(map(_is_amount, cells)) >= len(cells)


def _are_cells(table: Table, places: Sequence[int], nodes: KnownIds) -> bool:
    """Say whether columns hold a matrix's cells. Rows that only list nodes have a first row of nodes too."""
    cells = [cell for place in places[:_COLUMNS_LOOKED_AT] for cell in _first_cells(table, place)]
    is_ragged = any(len(row.cells) < table.width for row in table.sample)
    if is_ragged and all(name in nodes for name in table.names):
        return False
    return 2 * sum(cell in nodes and as_flag(cell) is None for cell in cells) < len(cells)


def _has_lists(table: Table, nodes: KnownIds) -> bool:
    """Say whether a column lists members, so that the columns named after nodes only describe the subgraphs."""
    for place in table.free_places[:_COLUMNS_LOOKED_AT]:
        cells = _first_cells(table, place)
        lists = [cell for cell in cells if not is_number(cell) and cell not in nodes and lists_nodes(cell, nodes)]
        if 2 * len(lists) > len(cells):
            return True
    return False


def _node_place(table: Table, nodes: KnownIds) -> int | None:
    """Return the column of the nodes' ids, if each row is a node and at least two other columns hold cells."""
    if table.places_of("subgraph"):
        return None
    named = [place for place in table.free_places if header_word(table.names[place]) in _NODE_WORDS]
    first = max(table.first_named - 1, table.margin)
    is_first_free = header_word(table.names[first]) not in set(subgraph_columns.NAME_WORDS) - {"id", "name"}
    candidates = table.places_of("node") or named + [first] * is_first_free
    found = {place: sum(name in nodes for name in set(table.column(place))) for place in candidates}
    place = max(found, key=found.__getitem__, default=None)
    if (
        place is None
        or found[place] < 2
        or _has_lists(table, nodes)
        or 2 * len(set(table.column(place))) <= len(table.sample)
    ):
        return None
    if all(as_flag(name) is not None for name in table.column(place)):
        return None
    columns = _subgraph_places(table, place)
    has_labels = table.places_of("label") or "label" in map(header_word, table.names)
    return place if len(columns) > 1 and not has_labels and _are_cells(table, columns, nodes) else None


def _subgraph_places(table: Table, node_place: int) -> list[int]:
    """Return the columns that are subgraphs. Beside numbers, a column of words describes the nodes."""
    places = [place for place in table.free_places if place != node_place and table.names[place]]
    places = [place for place in places if header_word(table.names[place]) not in _NODE_WORDS]
    amounts = [place for place in places if _holds_amounts(table, place)]
    if 2 * len(amounts) > len(places):
        return amounts
    # Columns of words are one matrix only if they have the same few words, such as the kinds of mutation.
    words = [set(_first_cells(table, place)) for place in places]
    is_shared = len(set().union(*words)) * 2 <= sum(map(len, words))
    return places if is_shared else []


def read(matrix: Matrix, nodes: KnownIds) -> Iterator[Entry]:
    if matrix.node_place is None:
        return _read_subgraph_rows(matrix.table, nodes)
    return _read_node_rows(matrix.table, matrix.node_place, nodes)


class _Cells:
    """Says which of a row's cells make a member."""

    def __init__(self, table: Table, places: Sequence[int], name_place: int | None) -> None:
        self.table = table
        self.places = places
        self.name_place = name_place
        self.test = cell_test(table.file)
        self.is_member = lru_cache(maxsize=1 << 16)(self._is_member)
        self.where = ""
        self.gaps: set[str] = set()
        self.count = 0

    def members(self, line: int, row: Sequence[str]) -> list[int]:
        """Return the places, among the matrix's columns, of the cells that make a member."""
        self.where = self.table.file.at(line)
        verdicts = list(map(self.is_member, map(row.__getitem__, self.places)))
        if None in verdicts:
            raise self._no_flag(row, self.places[verdicts.index(None)])
        members = list(compress(range(len(verdicts)), verdicts))
        self.count += len(members)
        limits.check("memberships", self.count, self.table.file.path)
        return members

    def _is_member(self, cell: str) -> bool | None:
        if cell in self.table.file.missing:
            self.gaps.update([cell] if cell else [])
            return False
        return bool(self.test.passed([cell], lambda place: self.where)[0]) if self.test else as_flag(cell)

    def _no_flag(self, row: Sequence[str], place: int) -> InputError:
        table = self.table
        file = table.file
        cell = row[place]
        condition = CELL + _likely_test([row[place] for place in self.places])
        sentences = [
            f"{self.where}: this matrix has {shown(cell)} in the column {shown(table.name_of(place))}, and members "
            "can have no values but 0 and 1.",
            f"Say which cells make a member, as with {file.options.spell(where=[condition])}.",
            f"To leave a column out, give {file.column_option(ignore='NAME')}.",
        ]
        if self.name_place is not None:
            sentences.append(
                f"To leave this row out, give {table.where_option(self.name_place, f'!={row[self.name_place]}')}."
            )
        if "node" in file.roles:
            sentences.append(f"If the rows are one subgraph's members, give {file.column_option(subgraph='none')}.")
        return InputError(" ".join(sentences))

    def finish(self) -> None:
        file = self.table.file
        if self.test:
            self.test.numbers.finish()
        if not self.count:
            raise InputError(f"{file.path}: no cell of this matrix makes a member.")
        if self.gaps:
            file.warn(f"{file.path}: a cell of the matrix that is missing, such as {some(self.gaps)}, makes no member.")


def _likely_test(cells: Sequence[str]) -> str:
    """Return the condition that would tell a row's members, such as `>0` for counts."""
    if denials := list(filter(is_denial, cells)):
        return f"!={denials[0]}"
    if not any(map(is_number, cells)):
        return "!=" if "" in cells else "=WORD"
    return ">0" if all(is_number(cell) and not cell.startswith("-") for cell in cells if cell) else "!=0"


def _read_subgraph_rows(table: Table, nodes: KnownIds) -> Iterator[Entry]:
    file = table.file
    places = table.asked_places(("subgraph", *DESCRIBING_ROLES))
    covariates = set(map(header_word, file.options.covariates))
    free = [place for place in table.free_places if place not in places.values()]
    free = [place for place in free if header_word(table.names[place]) not in covariates]
    known = [place for place in free if table.names[place] in nodes]
    if "subgraph" not in places and (name_place := _name_place(table, set(known), places)) is not None:
        places["subgraph"] = name_place
    subgraph_columns.add_describing_columns(table, places, members=known)
    columns = _node_places(table, [place for place in free if place not in places.values()], known)
    table.record(f"matrix with a column for each of {counted(len(columns), 'node')}", places)
    others = subgraph_table.other_columns(table, places, columns)
    labels, missing_names = subgraph_table.survey(table, places)
    describer = subgraph_table.Describer(file, places, others, labels)
    cells = _Cells(table, columns, places.get("subgraph"))
    ids = [table.names[place] for place in columns]
    for line, row in subgraph_table.with_names(table, table.rows(), places, missing_names):
        name = row[places["subgraph"]] if "subgraph" in places else None
        yield describer.entry(name, file.at(line), [ids[at] for at in cells.members(line, row)], row)
    cells.finish()


def _name_place(table: Table, known: set[int], places: dict[str, int]) -> int | None:
    """Return the column with a usual name, or else a first column of words that never repeat."""
    if named := [place for place in subgraph_columns.name_places(table) if place not in {*known, *places.values()}]:
        return named[0]
    first = table.margin
    names = table.column(first)
    is_free = first not in {*known, *places.values(), *table.ignored}
    return first if is_free and len(set(names)) == len(names) and not _holds_amounts(table, first) else None


def _node_places(table: Table, free: Sequence[int], known: Sequence[int]) -> list[int]:
    """Return the columns of the graph's nodes, and those among them that look the same but that the graph lacks.

    A column of 0 and 1 before or after the nodes may be a patient's sex or outcome, so it is never a member.
    """
    file = table.file
    is_known = set(known)
    some_known = known[:_COLUMNS_LOOKED_AT]
    are_amounts = 2 * sum(_holds_amounts(table, place) for place in some_known) > len(some_known)
    unknown = [place for place in free if place not in is_known and table.names[place]]
    unknown = [place for place in unknown if not are_amounts or _holds_amounts(table, place)]
    beside = [place for place in unknown if not known[0] < place < known[-1]]
    if flags := [place for place in beside if all(as_flag(cell) is not None for cell in _first_cells(table, place))]:
        names = [table.names[place] for place in flags]
        file.warn(f"{file.path}: the columns {some(names)} are not nodes of the graph, and are not read as members.")
    return sorted(is_known.union(unknown).difference(beside))


def _read_node_rows(table: Table, node_place: int, nodes: KnownIds) -> Iterator[Entry]:
    """A row whose name is that of a role or a covariate, such as `label`, describes the subgraphs."""
    file = table.file
    columns = _subgraph_places(table, node_place)
    names = [table.names[place] for place in columns]
    limits.check("subgraphs", len(names), file.path)
    refuse_rounded_ids(names, file.path)
    table.record(f"matrix with a column for each of {counted(len(columns), 'subgraph')}", {"node": node_place})
    if unused := sorted(set(table.free_places) - {node_place, *columns}):
        file.skipped.append(f"the columns {some([table.names[place] for place in unused], 8)}, which are not subgraphs")
    cells = _Cells(table, columns, node_place)
    members: list[list[str]] = [[] for _ in columns]
    described: list[list[str]] = []
    places: dict[str, int] = {}
    others: dict[str, int] = {}
    labels: dict[str, set[str]] = {}
    for line, row in table.rows():
        name = row[node_place]
        role = _role_of_row(table, name, nodes)
        if role is None:
            for column in cells.members(line, row):
                members[column].append(name)
            continue
        if role == "covariate":
            others[name] = len(described)
        else:
            places[role] = len(described)
            file.roles[role] = name
        described.append([row[place] for place in columns])
        if role == "label":
            labels = read_labels(file, dict.fromkeys(described[-1], line), "|")
    cells.finish()
    describer = subgraph_table.Describer(file, places, others, labels)
    for column, (place, name) in enumerate(zip(columns, names, strict=True)):
        where = f"{file.path}, column {place + 1}"
        yield describer.entry(name, where, members[column], [row[column] for row in described])


def _role_of_row(table: Table, name: str, nodes: KnownIds) -> str | None:
    file = table.file
    if name in nodes:
        return None
    word = header_word(name)
    for role in DESCRIBING_ROLES:
        is_usual = role not in file.asked and word in USUAL_NAMES[role] and name != name.upper()
        if is_usual or file.asked_name(role, [name]) is not None:
            return role
    return "covariate" if word in map(header_word, file.options.covariates) else None
