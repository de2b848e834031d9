"""Reads a table with an edge in each row."""

import re

import numpy as np

from isnn.errors import InputError
from isnn.io.console import counted
from isnn.readers import limits
from isnn.readers.cells import MISSING
from isnn.readers.columns import Block, Column, as_list, encode, release_freed_memory
from isnn.readers.edges import WEIGHT_NAMES, Edges, Members, are_invalid, best_naming, weight_advice
from isnn.readers.formats import edge_checks
from isnn.readers.formats.edge_names import DATABASE_PAIRS, are_placeholders, named_pairs
from isnn.readers.input_file import InputFile
from isnn.readers.table import Table, is_place, read_table
from isnn.readers.text import Numbers, header_word, is_number, shown, some

_FEWEST_ROWS_AT_ONCE = 500_000
_DATABASE_BLANKS = {"-", "NULL", "\\N", "None", "n/a"}
_NETWORKX_WEIGHT = re.compile(r"""^\{(?:.*['"]weight['"]:\s*(?:np\.\w+\()?'?([^,})']*))?.*""")


def read(file: InputFile, members: Members) -> Edges:
    if ("source" in file.asked) != ("target" in file.asked):
        raise InputError(f"{file.path}: name both ends, with {file.column_option(source='NAME', target='NAME')}.")
    table = read_table(file, lambda cells, is_first: _is_header(file, cells, is_first))
    if not table.sample:
        raise InputError(f"{file.path} has {'a header and ' if table.header else ''}no edges.")
    words = [header_word(name) for name in table.names]
    is_biogrid = any(set(pair) <= set(words) for pair in DATABASE_PAIRS["BioGRID"])
    # BioGRID quotes no cell, and its free text has stray quotes.
    table.quotes = not is_biogrid or file.marks_as_text(table.names[-1])
    if not table.header and any(cell.startswith("{") for cell in table.column(2)):
        table.width = 3
        table.last_column_takes_rest = True
    places = _find_places(table, members, is_biogrid)
    table.record("edge table", places)
    if unused := [name for place, name in enumerate(table.names) if name and place not in places.values()]:
        file.skipped.append(f"the columns {some(unused, 8)}")
        numeric = [name for name in unused if is_number(table.column(table.names.index(name))[0])]
        if numeric and not is_biogrid and "weight" not in places and "weight" not in file.asked:
            advice = file.column_option(weight=numeric[0] if len(numeric) == 1 else "NAME")
            file.warn(f"{file.path} is read without weights. If they are in {some(numeric)}, give {advice}.")
    edges = _read_edges(table, places)
    edges.directed = _stated_direction(table, words)
    edges = without_missing_ids(file, edges, members, is_biogrid)
    edges = edge_checks.without_pandas_header(table, edges, members)
    edge_checks.check(table, places, edges, members)
    return edges


def _stated_direction(table: Table, words: list[str]) -> bool | None:
    """Gephi says in a column whether an edge has a direction, and the databases' interactions have none."""
    kinds = set(map(header_word, table.column(words.index("type")))) if "type" in words else set()
    if kinds & {"directed", "undirected"}:
        return "directed" in kinds
    if any(set(pair) <= set(words) for name in ("BioGRID", "STRING") for pair in DATABASE_PAIRS[name]):
        return False
    return None


def _is_header(file: InputFile, cells: list[str], is_first: bool) -> bool:
    if file.says("edge-list"):
        return False
    if not all(is_place(name) for role in ("source", "target") for name in file.asked.get(role, ())):
        return None not in (file.asked_name("source", cells), file.asked_name("target", cells))
    # Only a header has an empty cell above R's or pandas' row names.
    if len(cells) > 2 and not cells[0] and cells[1] and is_first:
        return True
    # R's default names are a header. pandas' are also the first edge of many a graph, so they are looked at later.
    if are_placeholders(cells) and cells[0] != "0":
        return is_first
    # Names as short as u and v are also ids.
    return any(is_first or len(cells[source]) > 2 for source, _ in named_pairs(cells))


def _find_places(table: Table, members: Members, is_biogrid: bool) -> dict[str, int]:
    """Return the columns of the two ends and of any weight."""
    file = table.file
    places = table.asked_places(("source", "target", "weight"))
    first = table.first_named
    free_width = table.width - first
    has_names = bool(table.header) and not are_placeholders(table.names[first:])
    if "source" not in file.asked:
        if pairs := named_pairs(table.names) if has_names else []:
            places["source"], places["target"] = _pair_with_members(table, pairs, members)
        elif free_width == 2 or (free_width == 3 and not has_names and _may_be_weight(table, first + 2)):
            places["source"] = first
            places["target"] = first + 1
    if not {"source", "target"} <= places.keys():
        raise table.refusal(
            "No two columns are known to be the ends of an edge. Name them, or give their places from 1, with "
            f"{file.column_option(source='NAME', target='NAME')}. For SIF, give {file.format_option('sif')}."
        )
    # BioGRID's scores come from many studies, on scales of their own.
    if "weight" not in file.asked and not is_biogrid:
        if has_names:
            weight = table.usual_place("weight", WEIGHT_NAMES, places.values())
        else:
            weight = first + 2 if free_width == 3 and first + 2 not in places.values() else None
            weight = weight if first in places.values() and first + 1 in places.values() else None
        places |= {} if weight is None else {"weight": weight}
    return {role: places[role] for role in ("source", "target", "weight") if role in places}


def _may_be_weight(table: Table, place: int) -> bool:
    cell = table.column(place)[0]
    return "weight" in table.file.asked or not cell or is_number(cell) or table.last_column_takes_rest


def _pair_with_members(table: Table, pairs: list[tuple[int, int]], members: Members) -> tuple[int, int]:
    """Of several named pairs of columns, such as BioGRID's Entrez ids and symbols, return the subgraphs' kind."""
    if len(pairs) == 1:
        return pairs[0]
    namings: dict[tuple[int, int], set[str]] = {pair: set() for pair in pairs}
    for block in table.blocks([place for pair in pairs for place in pair]):
        for (source, target), names in namings.items():
            names.update(block.coded(source)[0], block.coded(target)[0])
    return best_naming(namings, members())[0]


class _Ends:
    """Numbers the ids at the ends of edges. They are hashed many blocks at a time, after the ids that are known."""

    def __init__(self, file: InputFile) -> None:
        self.file = file
        self.names: Column = []
        self.numbered: list[np.ndarray] = []
        self.sources: list[Column] = []
        self.targets: list[Column] = []
        self.waiting_rows = 0

    def add(self, sources: Column, targets: Column) -> None:
        self.sources.append(sources)
        self.targets.append(targets)
        self.waiting_rows += len(sources)
        if self.waiting_rows > max(len(self.names), _FEWEST_ROWS_AT_ONCE):
            self._number()

    def finish(self) -> tuple[list[str], np.ndarray]:
        """Return the ids, and 2 × edges places among them."""
        self._number()
        release_freed_memory()
        self.names = as_list(self.names)
        release_freed_memory()
        return self.names, np.concatenate(self.numbered, axis=1)

    def _number(self) -> None:
        known = len(self.names)
        self.names, codes = encode([self.names, *self.sources, *self.targets])
        limits.check("nodes", len(self.names), self.file.path)
        self.numbered.append(codes[known:].reshape(2, -1).copy())
        self.sources.clear()
        self.targets.clear()
        self.waiting_rows = 0


def _read_edges(table: Table, places: dict[str, int]) -> Edges:
    file = table.file
    reader = Numbers("weight", weight_advice(file))
    ends = _Ends(file)
    lines = []
    weights = []
    for block in table.blocks(places.values()):
        ends.add(block.columns[places["source"]], block.columns[places["target"]])
        lines.append(block.lines)
        if "weight" in places:
            weights.append(_weights(table, block, places["weight"], reader))
    reader.finish()
    edges = Edges(*ends.finish(), lines=np.concatenate(lines))
    limits.check("edges", edges.ends.shape[1], file.path)
    given = np.concatenate([np.zeros(0, np.float32), *weights])
    is_absent = np.isnan(given)
    if is_absent.all():
        file.roles.pop("weight", None)
        return edges
    if is_absent.any():
        where = edges.where(file, int(is_absent.argmax()))
        file.warn(f"{where}: this edge has no weight. It gets the weight 1, as do all such edges.")
    edges.weights = np.where(is_absent, 1, given)
    return edges


def _weights(table: Table, block: Block, place: int, reader: Numbers) -> np.ndarray:
    """Return a block's weights, with NaN for an edge that has none."""
    cells, rows = block.coded(place)
    if table.last_column_takes_rest:
        cells = [_NETWORKX_WEIGHT.sub(r"\1", cell) for cell in cells]

    def where(cell: int) -> str:
        return table.file.at(block.lines[(rows == cell).argmax()])

    weights = reader.read([cell or "1" for cell in cells], where)
    if (is_invalid := are_invalid(weights)).any():
        invalid = int(is_invalid.argmax())
        problem = f"the weight {shown(cells[invalid])} is not a positive, finite number."
        raise InputError(f"{where(invalid)}: {problem} {reader.advice}")
    if not all(cells):
        weights[[not cell for cell in cells]] = np.nan
    return weights.astype(np.float32)[rows]


def without_missing_ids(file: InputFile, edges: Edges, members: Members, is_biogrid: bool = False) -> Edges:
    """Drop the rows that lack an id if the user or the format says so, and otherwise refuse them."""
    marks = {"", "-"} if is_biogrid else {""}
    if not is_biogrid and not file.says("na-text"):
        marks.update(MISSING, (name for name in _DATABASE_BLANKS.intersection(edges.names) if name not in members()))
    # In quotes, NA is a gene's name, but a spreadsheet's #N/A is still a failed look-up.
    marks -= {name for name in ("NA", "nan") if name in edges.names and file.marks_as_text(name)}
    absent = [number for number, name in enumerate(edges.names) if name in marks]
    if not absent:
        return edges
    is_incomplete = np.isin(edges.ends[0], absent) | np.isin(edges.ends[1], absent)
    if is_biogrid or file.says("na-missing"):
        file.skipped.append(f"{counted(int(is_incomplete.sum()), 'row')} with a missing id")
        return edges.only(~is_incomplete)
    row = int(is_incomplete.argmax())
    ids = [edges.names[end] for end in edges.ends[:, row]]
    advice = f"If it is an id, give {file.format_option('na-text')}."
    advice = advice if all(ids) else "Is the file cut off, or has the row another separator?"
    raise InputError(
        f"{edges.where(file, row)}: the edge {some(ids)} has a missing value for an id. {advice} "
        f"To leave out each such row ({is_incomplete.sum():,} in all), give {file.format_option('na-missing')}."
    )
