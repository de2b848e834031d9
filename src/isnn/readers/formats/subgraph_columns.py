"""Finds the header of a table of subgraphs, and the column that takes each role."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

from isnn.readers.cells import lists_nodes, node_list
from isnn.readers.frames import COMMENT_MARKS
from isnn.readers.ids import KnownIds
from isnn.readers.input_file import InputFile
from isnn.readers.known_tables import GAF_COLUMNS, KNOWN_TABLES, RARER_NAMES, USUAL_NAMES, KnownTable
from isnn.readers.options import MEMBER_ROLES, SUBGRAPH_ROLES
from isnn.readers.table import Table, no_header, read_table, unique_names
from isnn.readers.text import header_word, shown

NAME_WORDS = (*USUAL_NAMES["subgraph"], *RARER_NAMES["subgraph"])
_LIST_NAMES = (*USUAL_NAMES["node"], *USUAL_NAMES["nodes"], *RARER_NAMES["node"], "id", "x")


class Columns(NamedTuple):
    places: dict[str, int]
    known: KnownTable | None = None
    """The well-known table that this one is."""


def open_table(file: InputFile, nodes: KnownIds) -> Table:
    if file.ending == ".gaf" or (file.is_text and file.start.startswith("!gaf-version")):
        table = Table(file, "\t", no_header, quotes=False)
        table.take_names(GAF_COLUMNS, comment_mark="!")
        return table
    table = read_table(file, partial(_is_header, file, nodes))
    first = next((row.cells for row in table.sample if not row.cells[0].startswith(COMMENT_MARKS)), [])
    if not table.header and _names_subgraphs(first):
        table = Table(file, table.separator, lambda cells, is_first: cells == first)
    # These sources quote no cell, and their free text has stray quotes.
    has_quotes = table.separator != "\t" or all(known.has_quotes for known in _fitting(table.names))
    if not has_quotes and not file.marks_as_text(table.names[-1]):
        table = Table(file, table.separator, partial(_is_header, file, nodes), quotes=False)
    return table


def _names_subgraphs(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and any(header_word(cell) in NAME_WORDS for cell in cells)


def _is_header(file: InputFile, nodes: KnownIds, cells: list[str], is_first: bool) -> bool:
    """Say whether a row has a name that the user gave, or enough of the usual names."""
    if file.is_named_in(unique_names(cells), SUBGRAPH_ROLES, with_conditions=is_first) or _fitting(cells):
        return True
    words = [header_word(cell) for cell in cells]
    if len(cells) == 1:
        return is_first and words[0] in _LIST_NAMES and cells[0] not in nodes
    roles = {role for role, names in (*USUAL_NAMES.items(), *RARER_NAMES.items()) if not set(names).isdisjoint(words)}
    # A class may be called `genes`, as in `1-2 genes train`.
    if lists_nodes(cells[0], nodes) and not any(words[0] in names for names in USUAL_NAMES.values()):
        return False
    names_rows = not cells[0] or bool(roles & {"subgraph", "node"})
    return "nodes" in roles or (names_rows and len(roles) + (not cells[0]) > 1) or (is_first and "node" in roles)


def _fitting(names: Sequence[str]) -> list[KnownTable]:
    words = set(map(header_word, names))
    with_signature = (known for known in KNOWN_TABLES if words.issuperset(known.signature))
    return [known for known in with_signature if not any(map(words.isdisjoint, known.roles.values()))]


def has_members(table: Table, is_first_file: bool) -> bool:
    """Say whether a column of members is named, by the user or by the header."""
    if any(map(table.places_of, MEMBER_ROLES)):
        return True
    if any(known.roles.keys() & MEMBER_ROLES for known in _fitting(table.names)):
        return True
    words = (*USUAL_NAMES["node"], *USUAL_NAMES["nodes"], *(RARER_NAMES["node"] if is_first_file else ()))
    return any(header_word(table.names[place]) in words for place in table.free_places if table.header)


def name_places(table: Table) -> list[int]:
    """Return the columns that may name the subgraphs by their header, the likeliest first, and then any row names."""
    words = {place: header_word(table.names[place]) for place in table.free_places if table.header}
    named = [place for word in NAME_WORDS for place in words if words[place] == word]
    return named + [table.first_named - 1] * (table.first_named > table.margin)


def member_columns(table: Table, nodes: KnownIds, names: Collection[str]) -> Columns:
    """Return the columns of a table that has the members. `names` are the cells of the files that it is joined with."""
    file = table.file
    places = table.asked_places(SUBGRAPH_ROLES)
    known = _known_reading(table, places, nodes, names)
    if not places.keys() & MEMBER_ROLES:
        for role in MEMBER_ROLES:
            _take(table, places, role, USUAL_NAMES[role])
    if not places.keys() & MEMBER_ROLES:
        _take(table, places, "node", _first_present(table, places, RARER_NAMES["node"]))
    # With a row for each subgraph, a name that merged two of them would be refused, so any name will do.
    usual = USUAL_NAMES["subgraph"]
    _take(table, places, "subgraph", usual if "node" in places else _first_present(table, places, usual))
    rarer = _first_present(table, places, RARER_NAMES["subgraph"])
    # Beside lists of members, a patient that repeats is a group of subgraphs.
    if "node" in places or not _repeats(table, rarer):
        _take(table, places, "subgraph", rarer)
    if table.first_named > table.margin and "subgraph" not in places and not file.declines("subgraph"):
        row_names = table.column(table.first_named - 1)
        # Row names that never repeat beside single members only number the rows.
        if "node" not in places or len(set(row_names)) < len(row_names):
            places["subgraph"] = table.first_named - 1
    add_describing_columns(table, places, only_own_names=known is not None)
    return Columns(places, known)


def describing_columns(table: Table, name_place: int) -> Columns:
    """Return the columns of a table that has no members, given the one that it is joined on."""
    places = table.asked_places([role for role in SUBGRAPH_ROLES if role != "subgraph"])
    # The patient that a row is joined on may also be what is held out together.
    if taken := next((role for role in places if places[role] == name_place and role != "group"), None):
        raise table.two_roles(name_place, "subgraph", taken)
    places = {"subgraph": name_place} | places
    for known in _fitting(table.names):
        _take(table, places, "group", known.roles.get("group", ()))
    add_describing_columns(table, places)
    return Columns(places)


def add_describing_columns(
    table: Table, places: dict[str, int], only_own_names: bool = False, members: Collection[int] = ()
) -> None:
    """Add the labels, splits, folds, groups and times that have a usual name, and are none of the columns `members`.

    A well-known table's `category` or `date` is its source's and not the user's, so there `only_own_names` count.
    """
    for role in ("label", "split", "fold", "group", "time"):
        words = (role,) if only_own_names else USUAL_NAMES[role]
        if role == "time":
            words = _first_present(table, places, [word for word in words if word != "time"])
        # Once the user has named a column of labels, another file's `class` is not a second one.
        if role not in table.file.asked:
            _take(table, places, role, words, members)


def _take(
    table: Table, places: dict[str, int], role: str, words: Collection[str], members: Collection[int] = ()
) -> None:
    if role in places or table.file.declines(role):
        return
    if (place := table.usual_place(role, words, {*places.values(), *members})) is not None:
        places[role] = place


def _first_present(table: Table, places: dict[str, int], words: Sequence[str]) -> tuple[str, ...]:
    free = (place for place in table.free_places if table.header and place not in places.values())
    present = {header_word(table.names[place]) for place in free}
    return tuple(word for word in words if word in present)[:1]


def _repeats(table: Table, words: Collection[str]) -> bool:
    columns = (table.column(place) for place, name in enumerate(table.names) if header_word(name) in words)
    return any(len(set(cells)) < len(cells) for cells in columns)


def _known_reading(table: Table, places: dict[str, int], nodes: KnownIds, names: Collection[str]) -> KnownTable | None:
    """Give the open roles the columns of a well-known table. The ids of the other files choose among its readings."""
    columns = {header_word(name): place for place, name in enumerate(table.names) if place not in table.ignored}

    def count_members(place: int) -> int:
        cells = set(table.column(place)[:200])
        return sum(any(node in nodes for node in node_list(cell, nodes, "/")) for cell in cells)

    def count_names(place: int) -> int:
        return sum(name in names for name in set(table.column(place)))

    readings = []
    for known in _fitting(table.names):
        chosen = dict(places)
        for role, words in known.roles.items():
            is_settled = role in places or (role in MEMBER_ROLES and places.keys() & MEMBER_ROLES)
            free = [columns[word] for word in words if word in columns and columns[word] not in places.values()]
            if free and not is_settled and not table.file.declines(role):
                chosen[role] = max(free, key=count_members if role in MEMBER_ROLES else count_names)
        member = next((chosen[role] for role in MEMBER_ROLES if role in chosen), None)
        has_names = "subgraph" in chosen or table.file.declines("subgraph")
        if (
            member is not None
            and has_names
            and known.roles.keys() & MEMBER_ROLES
            and not _is_one_kind(table, known, chosen)
        ):
            fit = (count_members(member) > 0, "subgraph" in chosen and count_names(chosen["subgraph"]) > 0)
            readings.append((fit, chosen, known))
    if not readings:
        return None
    best_fit, best, known = max(readings, key=lambda reading: reading[0])
    rivals = [chosen for fit, chosen, _ in readings if fit == best_fit and chosen != best]
    if rivals and best_fit[0]:
        options = [_as_option(table, chosen) for chosen in (best, *rivals)]
        raise table.refusal(f"This table of {known.source} can be read in several ways. Give {' or '.join(options)}.")
    places.update(best)
    return known


def _is_one_kind(table: Table, known: KnownTable, chosen: dict[str, int]) -> bool:
    """Say whether the user's choice for one role is of the kind that this reading has for the other."""
    words = {role: header_word(table.names[place]) for role, place in chosen.items()}
    return words.get("node") in known.roles["subgraph"] or words.get("subgraph") in known.roles.get("node", ())


def _as_option(table: Table, places: dict[str, int]) -> str:
    return table.file.column_option(**{role: table.name_of(places[role]) for role in ("subgraph", "node")})


def check_member_columns(table: Table, places: dict[str, int], nodes: KnownIds) -> None:
    file = table.file
    if {"node", "nodes"} <= places.keys():
        raise table.refusal(
            f"Both {shown(file.roles['node'])} and {shown(file.roles['nodes'])} could hold the members. "
            f"Say which with {file.column_option(node='NAME')} or {file.column_option(nodes='NAME')}."
        )
    if not places.keys() & {"subgraph", "nodes"} and not file.declines("subgraph"):
        raise table.refusal(
            f"No column names the subgraphs. Name it with {file.column_option(subgraph='NAME')}. "
            f"If the whole file is one subgraph, give {file.column_option(subgraph='none')}."
        )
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


def member_advice(table: Table, nodes: KnownIds, taken: Collection[int] = ()) -> str:
    """Return a sentence that names the column whose first rows have by far the most nodes, if there is one."""
    found = {}
    for place in (place for place in table.free_places[:200] if place not in taken):
        cells = set(table.column(place)[:100])
        listed = {node for cell in cells for node in node_list(cell, nodes) if node in nodes}
        found[place] = (len(listed), "node" if listed <= cells else "nodes")
    if not found:
        return ""
    place = max(found, key=found.__getitem__)
    if found[place][0] < 2 or sum(2 * count > found[place][0] for count, _ in found.values()) > 1:
        return ""
    option = table.file.column_option(**{found[place][1]: table.name_of(place)})
    return f" The column {shown(table.name_of(place))} has nodes of the graph. If those are the members, give {option}."
