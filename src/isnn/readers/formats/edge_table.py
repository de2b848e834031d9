"""Reads a table with an edge in each row."""

import re
from functools import partial

import numpy as np

from isnn.errors import InputError
from isnn.readers import limits
from isnn.readers.cells import SEPARATOR
from isnn.readers.columns import Block, Column, as_list, encode, release_freed_memory
from isnn.readers.edges import WEIGHT_NAMES, Edges, Members, are_invalid, best_naming, weight_advice
from isnn.readers.formats import absent_rows, adjacency_table, edge_checks, edge_ends
from isnn.readers.formats.edge_names import DATABASE_PAIRS, are_placeholders, named_pairs
from isnn.readers.input_file import InputFile
from isnn.readers.missing_ids import missing_ends, tell_of_rows_without
from isnn.readers.table import Table, read_table, unique_names
from isnn.readers.text import Numbers, header_word, is_number, shown, some
from isnn.readers.unknown_header import with_unknown_header

_FEWEST_ROWS_AT_ONCE = 500_000
_NETWORKX_WEIGHT = re.compile(r"""^\{(?:.*['"]weight['"]:\s*(?:np\.\w+\()?'?([^,})']*))?.*""")


def read(file: InputFile, members: Members) -> Edges:
    if ("source" in file.asked) != ("target" in file.asked):
        raise InputError(f"{file.path}: name both ends, with {file.column_option(source='NAME', target='NAME')}.")
    table = read_table(file, lambda cells, is_first: _is_header(file, cells, is_first))
    if not table.sample:
        raise InputError(f"{file.path} has {'a header and ' if table.header else ''}no edges.")
    if not named_pairs(table.names) and not file.says("edge-list"):
        if "source" not in file.asked and (matrix := adjacency_table.find(table, members)):
            return adjacency_table.read(matrix)
        table = with_unknown_header(table, lambda cell: cell in members(), needs_contrast=True)
    words = [header_word(name) for name in table.names]
    is_biogrid = any(set(pair) <= set(words) for pair in DATABASE_PAIRS["BioGRID"])
    # BioGRID quotes no cell, and its free text has stray quotes.
    table.quotes = not is_biogrid or file.marks_as_text(table.names[-1])
    if not table.header and any(cell.startswith("{") for cell in table.column(2)):
        table.width = 3
        table.last_column_takes_rest = True
    places = _find_places(table, members, is_biogrid)
    table.record("edge table", places)
    if table.header:
        _account_for_unused_columns(table, places, may_have_weights=not is_biogrid)
    edges = _read_edges(table, places)
    if len(table.free_places) > 2:
        # Other columns could be the ends. The check keeps a copy of the ids until the members have been read.
        file.member_checks.append(partial(edge_ends.check, table, places, edges.names))
    edges.directed = _stated_direction(table, words)
    edges = without_missing_ids(file, edges, members, is_biogrid)
    edges = edge_checks.without_pandas_header(table, edges, members)
    edge_checks.check(table, places, edges, members)
    return edges


def _account_for_unused_columns(table: Table, places: dict[str, int], may_have_weights: bool) -> None:
    file = table.file
    unused = [place for place in table.free_places if table.names[place] and place not in places.values()]
    if not unused:
        return
    file.skipped.append(f"the columns {some(list(map(table.name_of, unused)), 8)}")
    absent_rows.check_edges(table, unused)
    unexplained = (place for place in unused if place not in table.conditions)
    numeric = [table.name_of(place) for place in unexplained if is_number(table.column(place)[0])]
    if numeric and may_have_weights and "weight" not in places and "weight" not in file.asked:
        advice = file.column_option(weight=numeric[0] if len(numeric) == 1 else "NAME")
        file.warn(f"{file.path} is read without weights. If they are in {some(numeric)}, give {advice}.")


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
    named = [role for role in ("source", "target") if file.has_name_for(role)]
    if named:
        return all(file.asked_name(role, unique_names(cells)) is not None for role in named)
    if is_first and file.is_named_in(cells, ["weight"]):
        return True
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
    has_names = bool(table.header) and not are_placeholders(table.names[table.first_named :])
    # BioGRID's scores come from many studies, on scales of their own.
    if "weight" not in file.asked and has_names and not is_biogrid:
        weight = table.usual_place("weight", WEIGHT_NAMES, places.values())
        places |= {} if weight is None else {"weight": weight}
    free = table.free_places
    is_unnamed_triple = len(free) == 3 and not has_names
    if "source" not in file.asked:
        pairs = [pair for pair in named_pairs(table.names) if has_names and table.ignored.isdisjoint(pair)]
        rest = [place for place in free if place not in places.values()]
        if pairs:
            places["source"], places["target"] = _pair_with_members(table, pairs, members)
        elif len(rest) == 2 or (is_unnamed_triple and _may_be_weight(table, free[2])):
            places["source"], places["target"] = rest[:2]
    if not {"source", "target"} <= places.keys():
        raise _no_ends(table, members)
    if "weight" not in file.asked and is_unnamed_triple and set(places.values()) == set(free[:2]):
        places["weight"] = free[2]
    return {role: places[role] for role in ("source", "target", "weight") if role in places}


def _no_ends(table: Table, members: Members) -> InputError:
    file = table.file
    advice = f"Name them, or give their numbers from 1, with {file.column_option(source='NAME', target='NAME')}."
    if likeliest := edge_ends.likeliest_ends(table, members()):
        advice += f" The columns with the most members are those of {edge_ends.ends_option(table, likeliest)}."
    if not table.header:
        advice += f" For SIF, give {file.format_option('sif')}."
    return table.refusal(f"The header does not show which two columns hold the ends of an edge. {advice}")


def _may_be_weight(table: Table, place: int) -> bool:
    cell = table.column(place)[0]
    return "weight" in table.file.asked or cell in table.file.missing or is_number(cell) or table.last_column_takes_rest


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
    reader = Numbers("weight", weight_advice(file), file.missing)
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

    weights = reader.read(cells, where)
    for gap in np.flatnonzero(np.isnan(weights)).tolist():
        if cells[gap] and not table.file.missing.is_added(cells[gap]) and not table.file.says("na-missing"):
            raise InputError(
                f"{where(gap)}: the weight {shown(cells[gap])} is missing, so the row may not be an edge. To leave out "
                f"such rows, give {table.where_option(place, '!=')}. To give them the weight 1, give "
                f"{table.file.options.spell(missing=[cells[gap]])}."
            )
    if (is_invalid := are_invalid(weights) & ~np.isnan(weights)).any():
        invalid = int(is_invalid.argmax())
        problem = f"the weight {shown(cells[invalid])} is not a positive, finite number."
        raise InputError(f"{where(invalid)}: {problem} {reader.advice}")
    return weights.astype(np.float32)[rows]


def without_missing_ids(file: InputFile, edges: Edges, members: Members, is_biogrid: bool = False) -> Edges:
    """Leave out the rows that lack an end."""

    def where(name: str) -> str:
        return edges.where(file, int((edges.ends == edges.names.index(name)).any(axis=0).argmax()))

    words = {"", "-"}.intersection(edges.names) if is_biogrid else missing_ends(file, edges.names, where, members)
    if not words:
        return edges
    is_missing = np.array([name in words for name in edges.names])[edges.ends]
    is_incomplete = is_missing.any(axis=0)
    if "" in words and not is_biogrid and not file.says("na-missing"):
        _refuse_doubtful_blanks(file, edges)
    first = edges.where(file, int(is_incomplete.argmax()))
    tell_of_rows_without(file, "end of an edge", int(is_incomplete.sum()), first, () if is_biogrid else words)
    return edges.only(~is_incomplete)


def _refuse_doubtful_blanks(file: InputFile, edges: Edges) -> None:
    """An empty first end may stand for the one above it, and an empty second end may be in the first one's cell."""
    is_blank = edges.ends == edges.names.index("")
    for row in np.flatnonzero(is_blank[0] != is_blank[1]).tolist():
        ids = [edges.names[end] for end in edges.ends[:, row]]
        if not ids[0] or SEPARATOR.search(ids[0]):
            doubt = (
                "Are this row's cells separated in another way than the others?"
                if ids[0]
                else "If the blank stands for the node above it, write that in each row."
            )
            raise InputError(
                f"{edges.where(file, row)}: the edge {some(ids)} lacks an end. {doubt} To leave out each such row "
                f"({is_blank.any(axis=0).sum():,} in all), give {file.format_option('na-missing')}."
            )
