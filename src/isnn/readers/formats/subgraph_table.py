"""Reads a table of subgraphs, with a row for each subgraph or for each member."""

from collections.abc import Iterator

import numpy as np

from isnn.errors import InputError
from isnn.readers import limits
from isnn.readers.cells import NEVER_NAMES, SEPARATOR, lists_nodes, node_list, parse_split, read_labels
from isnn.readers.frames import COMMENT_MARKS
from isnn.readers.ids import KnownIds
from isnn.readers.input_file import InputFile
from isnn.readers.members import Entry
from isnn.readers.table import Table, is_place
from isnn.readers.text import header_word, shown, some

USUAL_NAMES = {
    "node": ("node", "nodeid", "member", "memberid", "gene", "protein", "vertex"),
    "nodes": ("nodes", "nodeids", "members", "genes", "proteins", "vertices"),
    "subgraph": ("subgraph", "subgraphid", "subgraphname", "sample", "sampleid", "id", "name"),
    "label": ("label", "labels", "class", "classes", "category", "target", "y"),
    "split": ("split", "set", "subset", "partition"),
    "fold": ("fold", "folds", "foldid", "cvfold", "kfold"),
    "group": ("group",),
    # A column called `time` often holds a duration, such as a survival time.
    "time": ("timestamp", "date"),
}
_LIST_NAMES = (*USUAL_NAMES["node"], *USUAL_NAMES["nodes"], "id", "symbol", "genesymbol", "x")


def is_header(file: InputFile, nodes: KnownIds, cells: list[str], is_first: bool) -> bool:
    """Say whether a row has a name that the user gave, or enough of the usual names."""
    for role in USUAL_NAMES:
        place = file.asked_name(role, cells)
        if place is not None and not is_place(cells[place]):
            return True
    words = [header_word(cell) for cell in cells]
    if len(cells) == 1:
        return is_first and words[0] in _LIST_NAMES and cells[0] not in nodes
    roles = {role for role, names in USUAL_NAMES.items() if set(names).intersection(words)}
    # A class may be called `genes`, as in `1-2 genes train`.
    if lists_nodes(cells[0], nodes) and not any(words[0] in names for names in USUAL_NAMES.values()):
        return False
    names_rows = not cells[0] or bool(roles & {"subgraph", "node"})
    return "nodes" in roles or (names_rows and len(roles) + (not cells[0]) > 1) or (is_first and "node" in roles)


def find_places(table: Table, nodes: KnownIds) -> dict[str, int]:
    """Return the columns that the user named, and for the other roles those with a usual name."""
    file = table.file
    # Places are for the files that have no header, unless the header's own names give the subgraphs no name.
    has_own_names = any(header_word(name) in USUAL_NAMES["subgraph"] for name in table.names)
    asked = [role for role in USUAL_NAMES if role in file.asked]
    asked = [role for role in asked if not (has_own_names and all(map(is_place, file.asked[role])))]
    places = table.asked_places(asked)
    for role, words in USUAL_NAMES.items():
        # Once the user has named a column of labels, another file's `class` is not a second one.
        is_settled = file.declines(role) or (role in asked and role not in ("subgraph", "node", "nodes"))
        if role in places or is_settled or (role in ("node", "nodes") and {"node", "nodes"} & {*asked} & {*places}):
            continue
        present = [header_word(name) for place, name in enumerate(table.names) if place not in places.values()]
        if role == "time":
            words = tuple(word for word in words if word in present)[:1]
        if role == "subgraph" and "node" not in places:
            # With a row for each subgraph, a name that merged two of them would be refused, so any name will do.
            words = tuple(sorted(set(words).intersection(present), key=_name_rank)[:1])
        if (place := table.usual_place(role, words, places.values())) is not None:
            places[role] = place
    if table.first_named > table.margin and "subgraph" not in places and not file.declines("subgraph"):
        row_names = table.column(table.first_named - 1)
        # Row names that never repeat beside single members only number the rows.
        if "node" not in places or len(set(row_names)) < len(row_names):
            places["subgraph"] = table.first_named - 1
    table.record("subgraph table", places)
    _check_places(table, places, nodes)
    return places


def _name_rank(word: str) -> int:
    return ("subgraph", "subgraphid", "subgraphname", "id", "name", "sampleid", "sample").index(word)


def _check_places(table: Table, places: dict[str, int], nodes: KnownIds) -> None:
    file = table.file
    if {"node", "nodes"} <= places.keys():
        raise table.refusal(
            f"Both {shown(file.roles['node'])} and {shown(file.roles['nodes'])} could hold the members. "
            f"Say which with {file.column_option(node='NAME')} or {file.column_option(nodes='NAME')}."
        )
    if not places.keys() & {"subgraph", "nodes"} and not ("node" in places and file.declines("subgraph")):
        raise table.refusal(f"No column names the subgraphs. Name it with {file.column_option(subgraph='NAME')}.")
    has_bare_row_names = table.is_name_added and not file.marks_as_text(table.column(0)[0])
    if has_bare_row_names and "nodes" in places and not file.says("row-names"):
        lists = table.column(places["nodes"])
        if all(node_list(cell, nodes, "-") == [cell] for cell in lists):
            raise table.refusal(
                "Each row has one cell more than the header. If a list of members has fallen into two cells, put "
                f"each list in quotes. If the first cell names the row, give {file.format_option('row-names')}."
            )
    if "nodes" in places and "nodes" not in file.asked and all(map(str.isdigit, table.column(places["nodes"]))):
        for place, name in enumerate(table.names):
            cells = [cell for cell in table.column(place)[:20] if len(node_list(cell, nodes)) > 1]
            if place not in places.values() and any(lists_nodes(cell, nodes) for cell in cells):
                raise table.refusal(
                    f"The column {shown(file.roles['nodes'])} may only count the members that {shown(name)} lists. "
                    f"Name the column of members, as in {file.column_option(nodes=name)}."
                )


def read(table: Table, places: dict[str, int], nodes: KnownIds, joiner: str = "|") -> Iterator[Entry]:
    """Yield what each row says. `joiner` is the mark between several labels."""
    file = table.file
    others = {name: place for place, name in enumerate(table.names) if name and place not in places.values()}
    covariates = set(map(header_word, file.options.covariates))
    if unused := [name for name in others if header_word(name) not in covariates]:
        advice = file.options.spell(covariates="NAME")
        file.skipped.append(f"the columns {some(unused, 8)}, which have no role; to use one, give {advice}")
    if "time" in places and header_word(file.roles["time"]) in covariates:
        others[file.roles["time"]] = places["time"]
    labels = read_labels(file, _survey(table, places), joiner)
    node_joiner = _node_joiner(table.column(places["nodes"]), nodes, joiner) if "nodes" in places else ""
    split_advice = f" If the column holds no splits, give {file.column_option(split='none')}." if table.header else ""
    only_name = file.path.stem if "node" in places else None
    for line, row in table.rows():
        where = file.at(line)
        cells = {role: row[place] for role, place in places.items()}
        for role in ("subgraph", "node", "nodes"):
            if cells.get(role) == "":
                raise InputError(f"{where}: {shown(table.printed(row))} has no {role}. Is the file cut off?")
        members = node_list(cells["nodes"], nodes, node_joiner) if "nodes" in cells else []
        yield Entry(
            cells.get("subgraph", only_name),
            where,
            [cells["node"]] if "node" in cells else members,
            labels.get(cells.get("label", ""), ()),
            parse_split(cells.get("split", ""), where, split_advice),
            cells.get("fold") or None,
            cells.get("group") or None,
            {name: row[place] for name, place in others.items()},
            cells.get("time"),
        )


def _node_joiner(cells: list[str], nodes: KnownIds, label_joiner: str) -> str:
    """Return the slash or the hyphen if that is what separates a column's ids, which may otherwise hold them."""
    lists = [cell for cell in cells if cell not in nodes]
    if any(map(SEPARATOR.search, lists)):
        return ""
    # In SubGNN's lines, hyphens join both labels and nodes.
    marks = (mark for mark in "/-" if 2 * sum(mark in cell for cell in lists) > len(cells))
    return label_joiner if label_joiner == "-" else next(marks, "")


def _survey(table: Table, places: dict[str, int]) -> dict[str, int]:
    """Count against the limits before any subgraph is made, and return the first line of each cell of labels."""
    file = table.file
    names: set[str] = set()
    label_lines: dict[str, int] = {}
    memberships = rows = last_line = 0
    for block in table.blocks(places.values()):
        lines = block.lines
        rows += len(lines)
        last_line = lines[-1]
        if "subgraph" in places:
            names.update(block.coded(places["subgraph"])[0])
        if "nodes" in places:
            cells, codes = block.coded(places["nodes"])
            sizes = np.array([1 + max(map(cell.count, " ,;|/-")) for cell in cells])
            memberships += int(sizes[codes].sum())
            limits.check("memberships", memberships, file.path)
        if "label" in places:
            cells, codes = block.coded(places["label"])
            for code, row in zip(*np.unique(codes, return_index=True), strict=True):
                label_lines.setdefault(cells[code], int(lines[row]))
        limits.check("subgraphs", rows if "nodes" in places and not names else len(names), file.path)
    if label_lines and places["label"] == table.width - 1 and max(label_lines.values()) == last_line:
        *earlier, last = label_lines
        file.warn_if_cut(last, earlier)
    if (missing := names.intersection(NEVER_NAMES)) and not file.says("na-text"):
        advice = f"If it is a name, give {file.format_option('na-text')}."
        raise InputError(f"{file.path} has the missing value {shown(min(missing))} for a subgraph's name. {advice}")
    if "node" in places and len(names) == rows > 1 and "subgraph" not in file.asked:
        _check_unrepeated_names(table)
    marked = sorted(name for name in names if name.startswith(COMMENT_MARKS))
    if marked and places["subgraph"] == 0 and not file.says("hash-ids") and not file.marks_as_text(marked[0]):
        advice = f"If those lines are comments, give {file.format_option('hash-comments')}."
        file.warn(f"{file.path}: {some(marked)} are read as names of subgraphs. {advice}")
    return label_lines


def _check_unrepeated_names(table: Table) -> None:
    """Refuse a column such as `id` that makes each member a subgraph, because it may be the row's own id."""
    file = table.file
    name = file.roles["subgraph"]
    if header_word(name) in ("id", "name"):
        raise table.refusal(
            f"No value of {shown(name)} is repeated, so it may only number the rows. Name the column that says which "
            f"subgraph a member is in with {file.column_option(subgraph='NAME')}, or add one. If each row is a "
            f"subgraph of one node, give {file.column_option(subgraph=name)}. "
            f"If the whole file is one subgraph, give {file.column_option(subgraph='none')}."
        )
