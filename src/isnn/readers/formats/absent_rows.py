"""Refuses a column that may mark rows as absent, until the user has said what it means."""

from collections.abc import Collection, Iterable, Iterator

from isnn.errors import InputError
from isnn.readers.formats.matrix_cells import as_flag
from isnn.readers.known_tables import ABSENCE_NAMES, ABSENCE_WORDS, AMOUNT_NAMES, PRESENCE_NAMES
from isnn.readers.missing import USUAL_MISSING
from isnn.readers.table import Table
from isnn.readers.text import header_word, is_number, shown, some

# A column with more distinct values than this holds no marks, though it may hold amounts.
_MOST_MARKS = 30
_MARKERS = (*ABSENCE_NAMES, *PRESENCE_NAMES)
_MARKS_AMONG_MANY = frozenset(("0", "0.0", "0.00", "0,0", "NOT"))


def check_edges(table: Table, unused: Iterable[int]) -> None:
    """Tables of edges have many columns of 0 and 1 that say other things, so only a column's name counts."""
    places = [place for place in _unexplained(table, unused) if header_word(table.names[place]) in _MARKERS]
    values = _distinct_values(table, places)
    _refuse(table, {place: cells for place, cells in values.items() if len(cells) > 1 and _may_deny(cells)}, "an edge")


def check_members(table: Table, unused: Iterable[int], subgraph_place: int | None) -> None:
    """For a table with a member in each row. A column that has one value for each subgraph describes the subgraph."""
    values = _distinct_values(table, list(_unexplained(table, unused)))
    doubtful = {}
    for place, cells in values.items():
        name = header_word(table.names[place]) if table.names else ""
        is_marker = (name in _MARKERS and _may_deny(cells)) or any(map(is_denial, cells))
        if is_marker or name in AMOUNT_NAMES or _has_a_no(cells):
            doubtful[place] = is_marker
    varied = _varied_in_a_subgraph(table, doubtful, subgraph_place)
    _refuse(table, {place: values[place] for place in doubtful if place in varied}, "a member")


def _unexplained(table: Table, unused: Iterable[int]) -> Iterator[int]:
    """The word no-member-values ignores all such columns."""
    if not table.file.says("no-member-values"):
        yield from (place for place in unused if place not in table.conditions)


def _distinct_values(table: Table, places: Collection[int]) -> dict[int, list[str]]:
    """Return each column's first values, and among them any that says no."""
    values: dict[int, dict[str, None]] = {place: {} for place in places}
    for block in table.blocks(places) if places else ():
        for place, seen in values.items():
            cells = block.coded(place)[0]
            seen.update(dict.fromkeys(cells[: max(_MOST_MARKS - len(seen), 0)]))
            seen.update(dict.fromkeys(sorted(_MARKS_AMONG_MANY.intersection(cells))))
    return {place: list(seen) for place, seen in values.items()}


def is_denial(cell: str) -> bool:
    return header_word(cell) in ABSENCE_WORDS or cell.startswith("NOT|")


def _has_a_no(cells: Collection[str]) -> bool:
    """A zero may mean absent among any numbers, but an N or an F only where the other values are yes or no too."""
    noes = [cell for cell in cells if as_flag(cell) is False]
    are_flags = all(as_flag(cell) is not None for cell in cells if cell not in USUAL_MISSING)
    return bool(noes) and (are_flags or any(len(cell) > 1 or is_number(cell) for cell in noes))


def _may_deny(cells: Collection[str]) -> bool:
    """A qualifier such as `enables` denies nothing, and a single mark beside blank cells may."""
    is_single_mark = len(cells) == 2 and "" in cells
    return is_single_mark or any(is_denial(cell) or as_flag(cell) is not None for cell in cells)


def _varied_in_a_subgraph(table: Table, is_marker: dict[int, bool], subgraph_place: int | None) -> set[int]:
    """Return the columns in which some subgraph's rows differ. An empty cell is a value only beside marks."""
    keys = [] if subgraph_place is None else [subgraph_place]
    firsts: dict[tuple[int, str], str] = {}
    varied: set[int] = set()
    for block in table.blocks([*keys, *is_marker]) if is_marker else ():
        names, name_codes = block.coded(keys[0]) if keys else ([""], 0 * block.lines)
        for place in is_marker.keys() - varied:
            cells, codes = block.coded(place)
            for name, code in set(zip(name_codes.tolist(), codes.tolist(), strict=True)):
                cell = cells[code]
                if (cell or is_marker[place]) and firsts.setdefault((place, names[name]), cell) != cell:
                    varied.add(place)
    return varied


def _refuse(table: Table, doubtful: dict[int, list[str]], what: str) -> None:
    if not doubtful:
        return
    file = table.file
    place, cells = next(iter(doubtful.items()))
    names = list(map(table.name_of, doubtful))
    others = f" The same goes for {some(names[1:], 8)}." if names[1:] else ""
    keep_some = table.where_option(place, *_likely_tests(cells, names[0]))
    raise InputError(
        f"{file.path}: the column {shown(names[0])} has values such as {some(cells, 4)}, so it may say that a row is "
        f"not {what}.{others} Say which rows to keep, as with {keep_some}. "
        f"To keep all rows, give {file.column_option(ignore=names)}."
    )


def _likely_tests(cells: Collection[str], name: str) -> list[str]:
    """Return the conditions that would keep the rows which hold."""
    if denials := list(filter(is_denial, cells)):
        return [f"!={cell}" for cell in denials]
    if header_word(name) in ABSENCE_NAMES:
        return [f"!={cell}" for cell in cells if cell and as_flag(cell) is not False][:1] or ["="]
    if all(is_number(cell) for cell in cells if cell) and any(map(is_number, cells)):
        return [">0"]
    return [f"!={cell}" for cell in cells if as_flag(cell) is False] or ["!="]
