"""Tells each subgraph file's format, reads it, and joins the files on the subgraphs' names."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache, partial
from pathlib import Path

from isnn.errors import InputError
from isnn.readers import limits
from isnn.readers.cells import lists_nodes
from isnn.readers.formats import gmt, subgraph_lines, subgraph_table
from isnn.readers.ids import KnownIds, plain_spelling
from isnn.readers.input_file import InputFile, check_answered
from isnn.readers.members import Entry, Subgraph
from isnn.readers.options import EDGE_ROLES, ReadOptions
from isnn.readers.table import Table, is_place, no_header, read_table
from isnn.readers.text import header_word, shown

_VALUE_NAMES = ("value", "values", "weight", "abundance", "relativeabundance", "count", "counts", "expression")


def read_subgraphs(paths: Sequence[Path], node_ids: Collection[str]) -> list[Subgraph]:
    """Return the subgraphs of the files, joined on their names. Any ids of the graph help to split lists."""
    return join_files([InputFile(path, "subgraphs", ReadOptions()) for path in paths], node_ids)


def read_new_subgraphs(path: Path, node_ids: Collection[str], options: ReadOptions) -> list[Subgraph]:
    """Return the subgraphs to classify, without labels. Their file may also be a plain list of nodes."""
    file = InputFile(path, "subgraphs", options)
    file.asked = {role: names for role, names in options.without_labels().column.items() if role not in EDGE_ROLES}
    subgraphs = join_files([file], node_ids, to_classify=True)
    check_answered([file], file.asked)
    return subgraphs


def join_files(files: Sequence[InputFile], node_ids: Collection[str], to_classify: bool = False) -> list[Subgraph]:
    nodes = KnownIds(node_ids)
    subgraphs: dict[str, Subgraph] = {}
    for file in files:
        _add(subgraphs, file, _read_entries(file, nodes, subgraphs, to_classify))
    if not subgraphs:
        raise InputError(f"{files[0].path} has no subgraphs.")
    # The role `node` may be meant for the features or the graph.
    check_answered(files, (role for role in subgraph_table.USUAL_NAMES if role != "node"))
    if not any(subgraph.nodes for subgraph in subgraphs.values()):
        raise InputError(
            f"{' with '.join(str(file.path) for file in files)} names no members. Name their column with "
            f"{files[0].column_option(nodes='NAME')} if a cell lists them all, "
            f"or with {files[0].column_option(node='NAME')} if there is one in each row."
        )
    return list(subgraphs.values())


def _read_entries(file: InputFile, nodes: KnownIds, earlier: Collection[str], to_classify: bool) -> Iterable[Entry]:
    # A format that the user names is that of the members, which come first.
    if file.ending == ".gmt" or (file.says("gmt", "gmt-no-descriptions") and not earlier and file.is_text):
        return gmt.read(file, nodes)
    is_subgnn = file.ending == ".pth" or (file.says("subgnn") and not earlier)
    table = read_table(file, no_header if is_subgnn else partial(subgraph_table.is_header, file, nodes))
    has_places = any(is_place(name) for role in ("subgraph", "nodes") for name in file.asked.get(role, ()))
    is_one_column = table.header and table.width - table.first_named == 1 and not file.asked.keys() & {"node", "nodes"}
    if to_classify and is_one_column and header_word(table.names[-1]) not in ("nodes", "nodeids"):
        return subgraph_lines.read_node_list(table, nodes)
    if table.header or has_places:
        table.check_title(lambda cell: cell in earlier or lists_nodes(cell, nodes), "Move the header to the top.")
        return subgraph_table.read(table, subgraph_table.find_places(table, nodes), nodes)
    is_named = any(cell in earlier and cell not in nodes for cell in table.column(0))
    if is_subgnn or (not is_named and subgraph_lines.are_subgnn_lines(table, nodes)):
        return subgraph_lines.read_subgnn(table, nodes, with_labels=not to_classify)
    if to_classify and (table.width - table.margin == 1 or table.separator in " ,;"):
        return subgraph_lines.read_node_list(Table(file, "\t", no_header), nodes)
    raise table.refusal(
        f"Expected a header such as subgraph,nodes,label. Name the columns with {file.column_option(subgraph='NAME')}, "
        "and likewise for nodes, node and label, or give their places from 1 if there is no header. "
        f"For those formats, give {file.format_option('gmt')} or {file.format_option('subgnn')}."
    )


def _add(subgraphs: dict[str, Subgraph], file: InputFile, entries: Iterable[Entry]) -> None:
    """Add a file's rows to the subgraphs, whose keys ignore how a spreadsheet respells a name."""
    # Subgraphs without names are numbered on from those of earlier files.
    first_number = sum(bool(subgraph.nodes) for subgraph in subgraphs.values())
    earlier_labels = {key: set(subgraph.labels) for key, subgraph in subgraphs.items() if subgraph.labels}
    labelled_members: dict[tuple[str, str], set[str]] = defaultdict(set)
    are_lists = False
    plain = cache(plain_spelling)
    for number, entry in enumerate(entries, first_number):
        name = str(number) if entry.name is None else entry.name
        # isnn's own CSV files put an apostrophe before a name that a spreadsheet would run.
        key = plain(name[1:] if name.startswith(("'=", "'+", "'-", "'@")) else name)
        if key not in subgraphs:
            subgraphs[key] = Subgraph(name, entry.where)
            limits.check("subgraphs", len(subgraphs), file.path)
        subgraph = subgraphs[key]
        are_lists = are_lists or len(entry.nodes) > 1
        if are_lists and entry.nodes and subgraph.nodes and subgraph.nodes.keys() != set(entry.nodes):
            _refuse_merging(file, entry.where, f"{shown(name)} is named again with other members")
        if key in earlier_labels and not earlier_labels[key].issuperset(entry.labels):
            _refuse_merging(file, entry.where, f"{shown(name)} has other labels in an earlier file")
        for label in entry.labels if len(entry.nodes) == 1 else ():
            labelled_members[key, plain(label)].add(entry.nodes[0])
        _merge(subgraph, entry)
    if "node" in file.roles:
        _refuse_values_of_members(file, subgraphs.values())
    first_members: dict[str, set[str]] = {}
    for (key, _), members in labelled_members.items():
        if first_members.setdefault(key, members) != members:
            _refuse_merging(file, subgraphs[key].where, f"the members of {shown(key)} have different labels")


def _refuse_values_of_members(file: InputFile, subgraphs: Collection[Subgraph]) -> None:
    """Refuse a column such as `abundance`, as a member whose value means that it is absent would count as present."""
    for name in file.header or ():
        if header_word(name) not in _VALUE_NAMES or file.says("no-member-values"):
            continue
        if varied := next((one for one in subgraphs if one.other_columns.get(name, "") is None), None):
            raise InputError(
                f"{varied.where}: the column {shown(name)} gives each member of {shown(varied.name)} a value, and "
                "members can have no values. To use the members without them, delete any row whose value "
                f"means absent, and give {file.format_option('no-member-values')}."
            )


def _refuse_merging(file: InputFile, where: str, problem: str) -> None:
    if not file.says("merge-rows"):
        raise InputError(
            f"{where}: {problem}. If these are different subgraphs, give each its own name. To make one subgraph "
            f"with all the members and labels of a name's rows, give {file.format_option('merge-rows')}."
        )


def _merge(subgraph: Subgraph, entry: Entry) -> None:
    for node in entry.nodes:
        subgraph.nodes.setdefault(node, entry.where)
    subgraph.labels.update(entry.labels)
    if entry.time:
        subgraph.times.setdefault(entry.time, entry.where)
    for name, cell in entry.other_columns.items():
        # A value that is written in only one of a subgraph's rows stands for all of them.
        if subgraph.other_columns.setdefault(name, cell) == "":
            subgraph.other_columns[name] = cell
        elif cell and subgraph.other_columns[name] != cell:
            subgraph.other_columns[name] = None
    for role in ("split", "fold", "group"):
        if (new := getattr(entry, role)) is None:
            continue
        if (old := getattr(subgraph, role)) not in (None, new):
            raise InputError(
                f"{entry.where}: the subgraph {shown(subgraph.name)} has the {role} {shown(new)} here, "
                f"and {shown(old)} above."
            )
        setattr(subgraph, role, new)
