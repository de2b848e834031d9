"""Tells each subgraph file's format, and reads it into the join."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from isnn.errors import InputError
from isnn.io.console import counted
from isnn.readers.cells import lists_nodes, node_list
from isnn.readers.formats import (
    gmt,
    label_table,
    member_matrix,
    places,
    subgraph_columns,
    subgraph_lines,
    subgraph_table,
)
from isnn.readers.formats.matrix_cells import cell_test
from isnn.readers.formats.member_matrix import Matrix
from isnn.readers.ids import KnownIds
from isnn.readers.input_file import InputFile, check_answered
from isnn.readers.join import Join, name_key
from isnn.readers.members import Entry, Subgraph, spelling_difference
from isnn.readers.options import EDGE_ROLES, MEMBER_ROLES, NONE, SUBGRAPH_ROLES, ReadOptions
from isnn.readers.table import Table, no_header, read_table
from isnn.readers.text import header_word, shown, some
from isnn.readers.unknown_header import with_unknown_header


def read_subgraphs(paths: Sequence[Path], node_ids: Collection[str]) -> list[Subgraph]:
    """Return the subgraphs of the files, joined on their names. Any ids of the graph help to split lists."""
    return join_files([InputFile(path, "subgraphs", ReadOptions()) for path in paths], node_ids)


def read_new_subgraphs(path: Path, node_ids: Collection[str], options: ReadOptions) -> list[Subgraph]:
    """Return the subgraphs to classify, without labels. Their file may also be a plain list of nodes."""
    file = InputFile(path, "subgraphs", options)
    file.asked = {role: names for role, names in options.without_labels().column.items() if role not in EDGE_ROLES}
    subgraphs = _Reading([file], node_ids, to_classify=True).joined()
    check_answered([file], SUBGRAPH_ROLES)
    # The other options may be meant for the files of a later graph.
    later = {"edges": options.edges, "features": options.features}
    later_files = [_with_columns_found(name, part, options) for part, name in later.items() if name not in (None, NONE)]
    check_answered([file, *later_files], ("where", "ignore", "feature"))
    return subgraphs


def _with_columns_found(name: object, part: str, options: ReadOptions) -> InputFile:
    """Return a file that knows which of the user's columns it has, from its first rows alone."""
    file = InputFile(Path(str(name)).expanduser(), part, options, quiet=True)
    asked = [(role, column) for role in ("ignore", "feature") for column in options.column.get(role, ())]
    asked += [("where", condition.column) for condition in options.conditions]
    # A file that is no table has no columns.
    with suppress(InputError):
        if asked:
            table = read_table(file, lambda cells, is_first: file.is_named_in(cells, ["feature"]))
            table.record("table", {})
            for role, column in asked:
                table.place_of(column, role)
            cell_test(file)
    return file


def join_files(files: Sequence[InputFile], node_ids: Collection[str], has_features: bool = False) -> list[Subgraph]:
    """Return the subgraphs of the files. Some may have no members, and a warning has then said so."""
    subgraphs = _Reading(files, node_ids, has_features=has_features).joined()
    # The role `node` may be meant for the features or the graph.
    check_answered(files, (role for role in SUBGRAPH_ROLES if role != "node"))
    return subgraphs


class _Reading:
    """Opens all files before it reads any, because the format and the columns of one may depend on the others."""

    def __init__(
        self,
        files: Sequence[InputFile],
        node_ids: Collection[str],
        to_classify: bool = False,
        has_features: bool = False,
    ) -> None:
        self.files = files
        self.nodes = KnownIds(node_ids)
        self.to_classify = to_classify
        self.join = Join(self.nodes)
        self.tables = {file: self._open(file) for file in files if not self._is_gmt(file)}
        with_columns = [table for file, table in self.tables.items() if not self._is_subgnn(file)]
        places.assign_member_places(with_columns, self.nodes, files[0], has_features)
        # If no file lists members and none is a matrix, the first has them in some other way, or is refused.
        self.with_members = list(filter(self._lists_members, files)) or self._matrices() or [files[0]]
        self.describing = [file for file in files if file not in self.with_members]
        member_tables = [self.tables[file] for file in self.with_members if file in self.tables]
        places.assign_other_places(member_tables, [self.tables[file] for file in self.describing])

    def _is_gmt(self, file: InputFile) -> bool:
        # A format that the user names is that of the members, which come first.
        is_named = file.says("gmt", "gmt-no-descriptions") and file is self.files[0] and file.is_text
        return file.ending == ".gmt" or is_named

    def _is_subgnn(self, file: InputFile) -> bool:
        return file.ending == ".pth" or (file.says("subgnn") and file is self.files[0])

    def _open(self, file: InputFile) -> Table:
        return read_table(file, no_header) if self._is_subgnn(file) else subgraph_columns.open_table(file, self.nodes)

    def _lists_members(self, file: InputFile) -> bool:
        if self._is_gmt(file) or self._is_subgnn(file) or self._names_members(self.tables[file]):
            return True
        table = self.tables[file]
        is_bare = not table.header and not places.bare_places(table, "subgraph")
        return is_bare and subgraph_lines.are_subgnn_lines(table, self.nodes)

    def _matrices(self) -> list[InputFile]:
        """Return the widest matrix, and those like it. A clinical table may have a few columns named after genes."""
        if len(self.files) == 1:
            return []
        found = [matrix for table in self.tables.values() if (matrix := member_matrix.find(table, self.nodes))]
        widest = max(found, key=lambda matrix: matrix.width, default=None)
        return [matrix.table.file for matrix in found if widest and matrix.is_like(widest)]

    def joined(self) -> list[Subgraph]:
        for file in self.with_members:
            self.join.add_members(file, self._entries(file))
        if not self.join.subgraphs:
            raise InputError(f"{self.with_members[0].path} has no subgraphs.")
        self._tell_of_empty_subgraphs()
        label_table.join_all([self.tables[file] for file in self.describing], self.join)
        return self.join.finish()

    def _entries(self, file: InputFile) -> Iterable[Entry]:
        nodes = self.nodes
        if self._is_gmt(file):
            return gmt.read(file, nodes)
        table = self.tables[file]
        has_places = bool(file.roles_by_place & set(MEMBER_ROLES))
        if has_places:
            table = with_unknown_header(table, partial(_lists_any_node, nodes), needs_contrast=not nodes.ids)
        is_one_column = table.header and len(table.free_places) == 1 and not file.asked.keys() & MEMBER_ROLES
        if self.to_classify and is_one_column and header_word(table.names[-1]) not in ("nodes", "nodeids"):
            return subgraph_lines.read_node_list(table, nodes)
        is_bare = not table.header and not has_places
        if self._is_subgnn(file) or (is_bare and subgraph_lines.are_subgnn_lines(table, nodes)):
            return subgraph_lines.read_subgnn(table, nodes, with_labels=not self.to_classify)
        return self._table_entries(table)

    def _table_entries(self, table: Table) -> Iterable[Entry]:
        file = table.file
        nodes = self.nodes
        other_cells = {cell for other in self.describing for row in self.tables[other].sample for cell in row.cells}
        columns = subgraph_columns.member_columns(table, nodes, other_cells) if self._names_members(table) else None
        is_list = columns is not None and _is_a_list(table, columns.places)
        if not is_list and (matrix := member_matrix.find(table, nodes)):
            return self._matrix_entries(matrix)
        if columns is None:
            if self.to_classify and not table.header and (table.width - table.margin == 1 or table.separator in " ,;"):
                return subgraph_lines.read_node_list(Table(file, "\t", no_header), nodes)
            raise _no_members(table, nodes)
        table.check_title(lambda cell: lists_nodes(cell, nodes), "Move the header to the top.")
        table.record(f"table of {columns.known.source}" if columns.known else "subgraph table", columns.places)
        subgraph_columns.check_member_columns(table, columns.places, nodes)
        _advise_other_member_column(table, columns.places, nodes)
        self._note_left_out(table, columns.places.get("subgraph"))
        return subgraph_table.read(table, columns, nodes)

    def _names_members(self, table: Table) -> bool:
        return subgraph_columns.has_members(table, table.file is self.files[0])

    def _matrix_entries(self, matrix: Matrix) -> Iterable[Entry]:
        if matrix.node_place is None:
            self._note_left_out(matrix.table, next(iter(subgraph_columns.name_places(matrix.table)), None))
        return member_matrix.read(matrix, self.nodes)

    def _note_left_out(self, table: Table, name_place: int | None) -> None:
        """A row of labels is no stranger if `where` left out the rows of its members."""
        if table.conditions and name_place is not None:
            self.join.left_out.update(map(name_key, table.distinct([name_place])[name_place]))

    def _tell_of_empty_subgraphs(self) -> None:
        subgraphs = self.join.subgraphs.values()
        empty = [subgraph for subgraph in subgraphs if not subgraph.nodes]
        if len(empty) == len(subgraphs):
            raise InputError(f"{empty[0].where}: no subgraph has a member.")
        if empty and not self.to_classify:
            names = some([subgraph.name for subgraph in empty])
            self.files[0].warn(
                f"{empty[0].where}: left out {counted(len(empty), 'subgraph')} with no members: {names}."
            )


def _is_a_list(table: Table, columns: dict[str, int]) -> bool:
    """Say whether a table surely lists members. One with no subgraphs' names and a column `genes` may be a matrix."""
    if "subgraph" in columns or "nodes" not in columns:
        return "subgraph" in columns
    return "nodes" in table.file.asked or header_word(table.names[columns["nodes"]]) not in ("genes", "proteins")


def _lists_any_node(nodes: KnownIds, cell: str) -> bool:
    return any(node in nodes for node in node_list(cell, nodes))


def _advise_other_member_column(table: Table, columns: dict[str, int], nodes: KnownIds) -> None:
    """Where the graph has none of a column's first members, name another column that it has some of."""
    place = next(columns[role] for role in MEMBER_ROLES if role in columns)
    if not nodes.ids or any(_lists_any_node(nodes, cell) for cell in table.column(place)):
        return
    if advice := subgraph_columns.member_advice(table, nodes, columns.values()):
        table.file.warn(f"{table.file.path}: none of the members in its first rows is a node of the graph.{advice}")


def _no_members(table: Table, nodes: KnownIds) -> InputError:
    file = table.file
    named = with_unknown_header(table, partial(_lists_any_node, nodes), needs_contrast=False)
    advice = subgraph_columns.member_advice(named, nodes)
    if not advice and member_matrix.is_of_other_ids(table):
        for names in (named.names, table.column(table.margin)):
            if found := spelling_difference(names, nodes.ids):
                advice = f" The likely cause is {found[0]}: the graph has {shown(found[2])} for {shown(found[1])}."
        return table.refusal(
            "This looks like a matrix of 0 and 1, but neither its columns nor its rows are named after the graph's "
            f"nodes, which are {some(nodes.ids)}.{advice}"
        )
    if table.header:
        return InputError(
            f"{file.path} names no members. Name their column with {file.column_option(nodes='NAME')} if a cell lists "
            f"them all, or with {file.column_option(node='NAME')} if there is one in each row.{advice}"
        )
    return table.refusal(
        f"Expected a header such as subgraph,nodes,label. Name the columns with {file.column_option(subgraph='NAME')}, "
        "and likewise for nodes, node and label, or give their numbers from 1. "
        f"If the file is in GMT's or SubGNN's format, give {file.format_option('gmt')} or "
        f"{file.format_option('subgnn')}.{advice}"
    )
