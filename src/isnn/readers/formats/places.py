"""Decides which of several files a column's place is meant for, where the user gave no file before the place."""

from collections.abc import Sequence
from functools import partial

from isnn.errors import InputError
from isnn.readers.cells import lists_nodes
from isnn.readers.formats.subgraph_columns import has_members, name_places
from isnn.readers.ids import KnownIds
from isnn.readers.input_file import InputFile
from isnn.readers.options import DESCRIBING_ROLES, MEMBER_ROLES, SUBGRAPH_ROLES
from isnn.readers.table import Table
from isnn.readers.text import is_place


def bare_places(table: Table, role: str) -> list[int]:
    """Return the places that the user gave for a role, and that this table has."""
    places = [int(name) - 1 for name in table.file.asked.get(role, ()) if is_place(name)]
    return [place for place in places if place < table.width]


def _lacks_names(table: Table) -> bool:
    """Say whether neither the header nor a name that the user gave says which column names the subgraphs."""
    file = table.file
    is_named = any(file.find_name(name, table.names) is not None for name in file.asked.get("subgraph", ()))
    return not is_named and not name_places(table)


def assign_member_places(tables: Sequence[Table], nodes: KnownIds, first_file: InputFile, has_features: bool) -> None:
    """A place of members is for the first file, and for any later one that has nodes there and no column of members.

    If there are features, a place for `node` may be theirs, so the first file too must then have nodes there.
    """
    for table in tables:
        is_first = table.file is first_file
        is_named = has_members(table, is_first)
        for role in MEMBER_ROLES:
            cells = [cell for place in bare_places(table, role)[:1] for cell in table.column(place)[:100]]
            is_member = nodes.__contains__ if role == "node" else partial(lists_nodes, nodes=nodes)
            has_nodes = 2 * sum(map(is_member, cells)) > len(cells)
            is_surely_meant = is_first and not (role == "node" and has_features)
            if cells and (is_surely_meant or (has_nodes and not is_named)):
                table.file.roles_by_place.add(role)


def assign_other_places(with_members: Sequence[Table], describing: Sequence[Table]) -> None:
    """Give each place to the files that need it most: those without names come before those with a header of their own.

    The place of the subgraphs' names in a file without members is settled when the file is joined.
    """
    ranks = [
        [table for table in tables if _lacks_names(table) == lacks_names]
        for lacks_names in (True, False)
        for tables in (describing, with_members)
    ]
    for table in ranks[1] or ([] if ranks[0] else ranks[3]):
        table.file.roles_by_place.add("subgraph")
    for role in DESCRIBING_ROLES:
        candidates = ([table for table in rank if _is_free_for(table, role)] for rank in ranks)
        chosen = next(filter(None, candidates), [])
        if len(chosen) > 1 and chosen[0] in describing:
            first, second = (table.file for table in chosen[:2])
            place = bare_places(chosen[0], role)[0] + 1
            raise InputError(
                f"Column {place}, which you gave for the {role}, could be in {first.path} or in {second.path}. "
                f"Put the file's name before the number, as in "
                f"{first.column_option(**{role: f'{first.path.name}:{place}'})}."
            )
        for table in chosen:
            table.file.roles_by_place.add(role)


def _is_free_for(table: Table, role: str) -> bool:
    taken = {place for other in SUBGRAPH_ROLES if other != role for place in table.places_of(other)[:1]}
    return any(place not in taken for place in bare_places(table, role)[:1]) and not table.places_of(role)
