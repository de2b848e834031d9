"""Reads the tables that only describe subgraphs, such as a clinical table, and finds the column to join each on."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from isnn.readers.formats import places, subgraph_columns, subgraph_table
from isnn.readers.join import Index, Join, name_key
from isnn.readers.table import Table
from isnn.readers.text import is_number
from isnn.readers.unknown_header import with_unknown_header


class _Key(NamedTuple):
    matches: int
    place: int
    lookup: Index
    names: Collection[str]


def join_all(tables: Sequence[Table], join: Join) -> None:
    """A table of patients may need that of their samples, so one that names subgraphs themselves goes first."""
    tables = [with_unknown_header(table, lambda cell: name_key(cell) in join.subgraphs, False) for table in tables]
    while tables:
        keys = [_key(table, join) for table in tables]
        is_direct = [bool(key.matches) and not key.lookup.through for key in keys]
        chosen = is_direct.index(True) if any(is_direct) else 0
        _join(tables.pop(chosen), keys[chosen], join)


def _join(table: Table, key: _Key, join: Join) -> None:
    table.check_title(lambda cell: name_key(cell) in join.subgraphs, "Move the header to the top.")
    columns = subgraph_columns.describing_columns(table, key.place)
    table.record("subgraph table", columns.places)
    join.describe(table.file, subgraph_table.read(table, columns, join.nodes), key.lookup, key.names)


def _key(table: Table, join: Join) -> _Key:
    """Return the column that the user named, or else the one with a usual name, or else any that has the names."""
    file = table.file
    if named := table.places_of("subgraph"):
        return _best(table, named[:1], join)
    by_place = places.bare_places(table, "subgraph")
    if not table.header and not by_place:
        raise table.refusal(
            f"Expected a header such as subgraph,label. Name the columns with {file.column_option(subgraph='NAME')} "
            f"and {file.column_option(label='NAME')}, or give their numbers from 1."
        )
    usual = subgraph_columns.name_places(table)
    # Small numbers in any column would match subgraphs that are numbered.
    words = [place for place in table.free_places if table.header and not all(map(is_number, table.column(place)))]
    keys = (_best(table, candidates, join) for candidates in (usual, by_place, words) if candidates)
    key = next((key for key in keys if key.matches), None)
    if key is None and not (usual or by_place):
        raise table.refusal(f"No column names the subgraphs. Name it with {file.column_option(subgraph='NAME')}.")
    key = key or _best(table, usual or by_place, join)
    if key.place in by_place:
        file.answered.add(("subgraph", str(key.place + 1)))
    return key


def _best(table: Table, candidates: Sequence[int], join: Join) -> _Key:
    """Any match of the subgraphs' own names wins over matches through another column."""
    columns = table.distinct(candidates)

    def best_by(index_for: Callable[[int], Index]) -> _Key:
        indexes = {place: index_for(place) for place in columns}
        keys = (_Key(indexes[place].count(names), place, indexes[place], names) for place, names in columns.items())
        return max(keys, key=lambda key: key.matches)

    by_name = join.by_name()
    direct = best_by(lambda place: by_name)
    if direct.matches:
        return direct
    by_barcode = join.by_barcode()
    through_column = best_by(lambda place: join.by_column(table.names[place] if table.header else ""))
    return max(direct, through_column, best_by(lambda place: by_barcode), key=lambda key: key.matches)
