"""Checks which columns were taken for the ends of the edges, by where the subgraphs' members lie."""

from collections.abc import Collection, Iterable, Mapping, Set

from isnn.errors import InputError
from isnn.readers.table import Table
from isnn.readers.text import shown

Found = Mapping[int, Set[str]]
"""The members that each column has."""
Pair = tuple[int, int]


def check(table: Table, places: Mapping[str, int], node_ids: Collection[str], members: Collection[str]) -> None:
    """Refuse a table in which other columns have more of the members. If the user chose the ends, only warn."""
    file = table.file
    ends = (places["source"], places["target"])
    found = _in_first_rows(table, members)
    others = [place for place in table.free_places if place not in ends and found[place]]
    if not others:
        return
    # Counting reads the whole table again, so it is done only where the graph or the first rows leave a doubt.
    lacks_most = 2 * sum(map(members.__contains__, node_ids)) < len(members)
    have_more = set(_best_pair(found, [*ends, *others])).isdisjoint(ends)
    if not (lacks_most or have_more or _may_start_with_row_numbers(table, ends)):
        return
    found = _in_all_rows(table, [*ends, *others], members)
    rival = _rival(table, found, ends, lacks_most)
    if rival is None:
        return
    message = (
        f"{file.path}: {_names(table, ends)} were taken for the ends of the edges, and have {_counts(found, ends)} of "
        f"the subgraphs' {len(members):,} distinct members. But {_names(table, rival)} have {_counts(found, rival)}. "
        f"If those are the ends, give {ends_option(table, rival)}."
    )
    if "source" not in file.asked:
        raise InputError(f"{message} To keep the first two, give {ends_option(table, ends)}.")
    if lacks_most:
        file.warn(message)


def likeliest_ends(table: Table, members: Collection[str]) -> Pair | None:
    """Return the two columns whose first rows have the most members, if two have any."""
    found = _in_first_rows(table, members)
    columns = [place for place in table.free_places if found[place]]
    return _best_pair(found, columns) if len(columns) > 1 else None


def ends_option(table: Table, pair: Pair) -> str:
    source, target = (table.name_of(place) if table.header else place + 1 for place in pair)
    return table.file.column_option(source=source, target=target)


def _in_first_rows(table: Table, members: Collection[str]) -> Found:
    return {place: set(filter(members.__contains__, table.column(place))) for place in range(table.width)}


def _in_all_rows(table: Table, places: Collection[int], members: Collection[str]) -> Found:
    found: dict[int, set[str]] = {place: set() for place in places}
    for block in table.blocks(places):
        for place in places:
            found[place].update(filter(members.__contains__, block.coded(place)[0]))
    return found


def _rival(table: Table, found: Found, ends: Pair, lacks_most: bool) -> Pair | None:
    """Return two columns that fit the members better than the ends do, or as well where no header tells them apart."""
    best = _best_pair(found, found)
    if lacks_most and len(_in_either(found, best)) > len(_in_either(found, ends)):
        return best
    # One column that has more is no sign, as row numbers and amounts may be any node's number too.
    if set(best).isdisjoint(ends):
        return best
    later = (ends[1], ends[1] + 1)
    if _may_start_with_row_numbers(table, ends) and later[1] in found:
        is_like_ids = 2 * len(found[later[1]]) > len(found[later[0]])
        if is_like_ids and _in_either(found, later) >= _in_either(found, ends):
            return later
    return None


def _may_start_with_row_numbers(table: Table, ends: Pair) -> bool:
    sources = table.column(ends[0])
    is_unnamed = not table.header and not table.file.asked.keys() & {"source", "weight"}
    return is_unnamed and all(map(str.isdigit, sources)) and len(set(sources)) == len(sources) >= 5


def _best_pair(found: Found, places: Iterable[int]) -> Pair:
    """Of columns with equally many members, the earlier in `places` wins."""
    first, second = sorted(sorted(places, key=lambda place: -len(found[place]))[:2])
    return first, second


def _in_either(found: Found, pair: Pair) -> Set[str]:
    return found[pair[0]] | found[pair[1]]


def _names(table: Table, pair: Pair) -> str:
    return " and ".join(shown(table.name_of(place)) if table.header else f"column {place + 1}" for place in pair)


def _counts(found: Found, pair: Pair) -> str:
    return " and ".join(f"{len(found[place]):,}" for place in pair)
