"""Makes a graph of the edges that a reader found: settles its direction, and what becomes of repeated edges."""

import logging
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from isnn.errors import InputError
from isnn.graph.matrices import both_ways_summed, from_pairs, padded_matrix
from isnn.io.console import counted
from isnn.io.settings import Value
from isnn.readers.edges import WEIGHT_NAMES, Edges, are_invalid, weight_advice
from isnn.readers.formats.edge_names import state_a_direction
from isnn.readers.input_file import InputFile
from isnn.readers.options import EDGE_ROLES, ReadOptions, Repeats
from isnn.readers.text import header_word

log = logging.getLogger(__name__)

# Where nothing states a direction, a table is directed if at least this share of its edges stand both ways, and as many
# one way. Fewer are strays, which many a list of undirected edges has.
_REAL_SHARE = 0.02
_FEWEST_EDGES = 2
_OUTCOMES = {
    None: "the method auto sees how often an edge occurs, and other methods count it once",
    "once": "a repeated edge counts once",
    "sum": "a repeated edge has the sum of its weights, or the number of its rows if there are none",
    "max": "a repeated edge has its largest weight",
}


class EdgeReading(Value):
    """Says how a graph's edges were read. A model reads a later graph in the same way."""

    repeats: Repeats | None = None
    column: dict[str, tuple[str, ...]] = {}  # noqa: RUF012, pydantic copies it
    """The columns that the user named for the edges and the features."""
    where: tuple[str, ...] = ()
    """The conditions that chose the edges' rows."""
    missing: tuple[str, ...] = ()
    is_assumed_undirected: bool = False
    """Whether nothing said if the edges have a direction, and each was listed one way."""
    is_directed_by_header: bool = False
    """Whether the names of the ends' columns said that the edges have a direction."""
    says_undirected: bool = False
    """Whether the format or the object said that the edges have no direction, whatever the user said."""
    has_weights: bool | None = None
    """Whether the rows had weights, which a sum of repeats no longer shows. It is None where that is not known."""


@dataclass(frozen=True)
class Graph:
    node_ids: tuple[str, ...]
    adjacency: csr_array
    """This is symmetric. An edge in either direction joins two nodes."""
    arrows: csr_array | None = None
    """In a directed graph, this has the weight of the edge from each row's node to each column's."""
    reading: EdgeReading = field(default_factory=EdgeReading)
    edge_repeats: csr_array | None = None
    """Where edges repeat and no rule merged them, this has how often each occurs after its first time.

    It has a direction if the graph has one, and is otherwise symmetric.
    """

    def with_lone_nodes(self, node_ids: list[str]) -> Self:
        size = len(self.node_ids) + len(node_ids)
        return replace(
            self,
            node_ids=(*self.node_ids, *node_ids),
            adjacency=padded_matrix(self.adjacency, size, size),
            arrows=None if self.arrows is None else padded_matrix(self.arrows, size, size),
            edge_repeats=None if self.edge_repeats is None else padded_matrix(self.edge_repeats, size, size),
        )

    def without_direction(self) -> Self:
        if self.arrows is None:
            return self
        edge_repeats = None if self.edge_repeats is None else both_ways_summed(self.edge_repeats)
        return replace(self, arrows=None, edge_repeats=edge_repeats)


class _Listing(NamedTuple):
    """Counts how a graph's distinct edges are listed."""

    loops: int
    pairs: int
    """The pairs of two nodes that are joined."""
    both_ways: int
    """Those of them that are listed in both directions."""

    @classmethod
    def of(cls, one_way: csr_array, either_way: csr_array) -> Self:
        loops = int(np.count_nonzero(one_way.diagonal()))
        pairs = (either_way.nnz - loops) // 2
        return cls(loops, pairs, one_way.nnz - loops - pairs)

    @property
    def share_both_ways(self) -> float:
        return self.both_ways / max(self.pairs, 1)

    @property
    def has_both_ways(self) -> bool:
        return self._is_real_share(self.both_ways)

    @property
    def has_one_way(self) -> bool:
        return self._is_real_share(self.pairs - self.both_ways)

    def _is_real_share(self, count: int) -> bool:
        return count >= max(_REAL_SHARE * self.pairs, _FEWEST_EDGES)


def symmetric_adjacency(ends: np.ndarray, size: int) -> csr_array:
    """Return the unweighted, undirected graph of 2 × edges node numbers."""
    return _either_way(from_pairs(ends[0], ends[1], (size, size)))


def graph_of(edges: Edges, options: ReadOptions, file: InputFile | None = None) -> Graph:
    """Return the graph of edges whose names are distinct. Edges from Python objects have no `file`."""
    source = str(file.path) if file else "The graph"
    edges = _without_zeros(edges, source, file)
    size = len(edges.names)
    one_way = from_pairs(edges.ends[0], edges.ends[1], (size, size))
    adjacency = _either_way(one_way)
    listing = _Listing.of(one_way, adjacency)

    stated = edges.directed if options.directed is None else options.directed
    by_header = stated is None and _header_states_direction(file)
    without_header = listing.has_both_ways and listing.has_one_way if stated is None else stated
    directed = by_header or without_header
    is_stated = by_header or stated is not None
    is_assumed_undirected = not is_stated and not listing.has_both_ways and listing.both_ways < listing.pairs
    if file:
        _note_direction(file, directed, is_stated, listing.share_both_ways, is_assumed_undirected)

    if edges.is_mirrored and not directed:
        edges = edges.rows(edges.ends[0] <= edges.ends[1])
    # Where all edges of a table stand both ways, or have a direction, the second way is no repeat.
    counts_each_pair_once = not directed and (edges.is_mirrored or listing.has_one_way or is_assumed_undirected)
    distinct = listing.pairs + listing.loops if counts_each_pair_once else one_way.nnz
    repeats = edges.ends.shape[1] - distinct

    if edges.weights is not None or options.repeats == "sum":
        del one_way, adjacency
        # Rows of arrows are events, such as payments. Any others must agree on an edge's weight.
        rule = options.repeats or ("once" if directed and _weights_are_named(file) else None)
        one_way = _weighted(edges, directed, rule, options, file)
        # The header only adds the arrows, so that the paper's methods get one graph whatever the columns are called.
        merged = one_way if directed == without_header else _weighted(edges, False, rule or "once", options, file)
        adjacency = both_ways_summed(merged) if rule == "sum" else _either_way(merged)
        if not np.isfinite(adjacency.data).all():
            raise InputError(f"{source} has an edge whose weights add up to more than 3e38.")
    if repeats and file:
        file.notes.append(f"an earlier edge is repeated in {counted(repeats, 'row')}; {_OUTCOMES[options.repeats]}")

    reading = EdgeReading(
        repeats=options.repeats,
        column={role: options.column[role] for role in (*EDGE_ROLES, "feature", "ignore") if role in options.column},
        where=tuple(map(str, file.conditions)) if file else (),
        missing=options.missing,
        is_assumed_undirected=is_assumed_undirected,
        is_directed_by_header=by_header,
        says_undirected=edges.directed is False,
        has_weights=edges.weights is not None and bool((edges.weights != 1).any()),
    )
    arrows = one_way if directed else None
    del one_way
    edge_repeats = _edge_repeats(edges, directed, counts_each_pair_once) if repeats and not options.repeats else None
    return Graph(tuple(edges.names), adjacency.tocsr(), arrows, reading, edge_repeats)


def _header_states_direction(file: InputFile | None) -> bool:
    return file is not None and state_a_direction(file.roles.get("source", ""), file.roles.get("target", ""))


def _weights_are_named(file: InputFile | None) -> bool:
    """A third column with no name may as well hold times, and its repeats are the only sign of that."""
    return file is None or "weight" in file.asked or header_word(file.roles.get("weight", "weight")) in WEIGHT_NAMES


def _edge_repeats(edges: Edges, directed: bool, counts_each_pair_once: bool) -> csr_array:
    """Each edge becomes one number, and those are sorted in place. A matrix of counts would take twice the memory."""
    size = len(edges.names)
    first, second = edges.ends
    keys = (np.minimum(first, second) if counts_each_pair_once else first).astype(np.int64)
    keys *= size
    keys += np.maximum(first, second) if counts_each_pair_once else second
    keys.sort()
    repeated = np.divmod(keys[1:][keys[1:] == keys[:-1]], size)
    places = tuple(end.astype(np.int32) for end in repeated)
    repeats = csr_array((np.ones(len(places[0]), np.float32), places), shape=(size, size))
    return repeats if directed else _either_way(repeats)


def _either_way(one_way: csr_array) -> csr_array:
    return one_way.maximum(one_way.T).tocsr()


def _without_zeros(edges: Edges, source: str, file: InputFile | None) -> Edges:
    """Refuse a weight that can't be, and leave out those of 0, which stand for no edge."""
    if edges.weights is None:
        return edges
    if (is_invalid := are_invalid(edges.weights)).any():
        row = int(is_invalid.argmax())
        problem = f"{source} has the weight {edges.weights[row]:g} on the edge {edges.shown(row)}."
        advice = f" {weight_advice(file)}" if file else ""
        raise InputError(f"{problem} Weights must be positive and finite.{advice}")
    is_edge = edges.weights != 0
    if is_edge.all():
        return edges
    if file:
        file.skipped.append(f"{counted(int((~is_edge).sum()), 'row')} with the weight 0, which is no edge")
    return edges.rows(is_edge)


def _weighted(
    edges: Edges, directed: bool, rule: Repeats | None, options: ReadOptions, file: InputFile | None
) -> csr_array:
    """Return each distinct edge with its one weight. An undirected edge stands from its lower number to its higher."""
    size = len(edges.names)
    ends = edges.ends if directed else np.sort(edges.ends, axis=0)
    weights = np.ones(ends.shape[1], np.float32) if edges.weights is None else edges.weights.astype(np.float32)
    keys = ends[0].astype(np.int64) * size + ends[1]
    _, first_rows, edge_of_row = np.unique(keys, return_index=True, return_inverse=True)
    merged: np.ndarray = weights[first_rows]
    if rule == "sum":
        merged = np.bincount(edge_of_row, weights)
    elif rule == "once":
        merged = np.bincount(edge_of_row, weights) / np.bincount(edge_of_row)
    elif rule == "max":
        np.maximum.at(merged, edge_of_row, weights)
    elif (differs := weights != merged[edge_of_row]).any():
        later = int(differs.argmax())
        raise _two_weights(edges, int(first_rows[edge_of_row[later]]), later, options, file)
    with np.errstate(over="ignore"):
        return csr_array((merged.astype(np.float32), tuple(ends[:, first_rows].astype(np.int32))), shape=(size, size))


def _two_weights(edges: Edges, earlier: int, later: int, options: ReadOptions, file: InputFile | None) -> InputError:
    assert edges.weights is not None
    where = edges.where(file, later) if file else "The graph"
    elsewhere = "elsewhere" if edges.lines is None else f"on line {edges.lines[earlier]}"
    sentences = [
        f"{where}: the edge {edges.shown(earlier)} has the weight {edges.weights[later]:g} here and "
        f"{edges.weights[earlier]:g} {elsewhere}.",
        f"Give {options.spell(repeats='sum')} to add an edge's weights up, {options.spell(repeats='max')} to take the "
        f"largest, or {options.spell(repeats='once')} to count it once, with their mean.",
    ]
    if edges.ends[0, earlier] != edges.ends[0, later]:
        sentences.append(f"If the two directions are two edges, give {options.spell(directed=True)}.")
    if file:
        sentences.append(weight_advice(file))
    return InputError(" ".join(sentences))


def _note_direction(file: InputFile, directed: bool, is_stated: bool, share: float, is_assumed: bool) -> None:
    spell = file.options.spell
    if is_assumed:
        file.notes.append(
            f"read as undirected, as it lists its edges one way; if they have a direction, give {spell(directed=True)}"
        )
    elif directed and not is_stated:
        reason = f"read as directed, as it lists {share:.0%} of its edges both ways"
        file.notes.append(f"{reason}; if they have no direction, give {spell(directed=False)}")
        log.info(f"{file.path} is {reason}. If they have no direction, give {spell(directed=False)}.")
    else:
        file.notes.append("read as directed" if directed else "read as undirected")
