"""The graphs that subgraphs induce: their components, and how alike their degree sequences are."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from dtaidistance import dtw
from scipy.sparse import block_diag, csr_array
from scipy.sparse.csgraph import connected_components

from isnn.graph.hubs import Hubs, costs_inside, hubs_inside
from isnn.graph.matrices import entry_rows, from_pairs, member_degrees, row_counts

EDGES_AT_ONCE = 1 << 21
_MANY_SUBGRAPHS_A_NODE = 8


class MemberEdges(NamedTuple):
    """The edges at the members of some subgraphs. A member is numbered by its place among their stored entries."""

    entry: np.ndarray
    neighbour: np.ndarray
    weight: np.ndarray
    other: np.ndarray
    """The neighbour's own entry in the same subgraph, or -1 if it is outside."""
    stands_for: np.ndarray
    """How many edges this one counts as. That is 1, but in the sample of a hub's edges."""

    def only(self, kept: np.ndarray) -> Self:
        return type(self)(*(values[kept] for values in self))

    def induced(self, entries: int) -> csr_array:
        inside = self.other >= 0
        places = (self.entry[inside], self.other[inside])
        return csr_array((self.weight[inside], places), shape=(entries, entries))


def member_edges(graph: csr_array, members: csr_array, hubs: Hubs | None = None) -> MemberEdges:
    """The cost follows the degrees of the members that are not among the `hubs`, and not the size of the graph."""
    if hubs is None or not hubs.is_hub.any():
        around = graph[members.indices]
        entry, neighbour, weight = entry_rows(around), around.indices, around.data
        stands_for = np.broadcast_to(1.0, around.nnz)
    else:
        entry, neighbour, weight, stands_for = _edges_with_hubs(graph, members, hubs)
    offsets = entry_rows(members).astype(np.int64) * members.shape[1]
    wanted = offsets[entry]
    wanted += neighbour
    return MemberEdges(entry, neighbour, weight, _places(wanted, offsets + members.indices), stands_for)


def _edges_with_hubs(graph: csr_array, members: csr_array, hubs: Hubs) -> list[np.ndarray]:
    """Return the edges' entries, neighbours and weights, and what each stands for, in the order of the entries."""
    others = np.flatnonzero(~hubs.is_hub).astype(np.int32)
    around = graph[members.indices[others]]
    of_others = (others[entry_rows(around)], around.indices, around.data, np.ones(around.nnz))
    entries, places, weights = hubs.edges(graph, members)
    of_hubs = (entries, hubs.looked_at.indices[places], weights, hubs.looked_at.data[places])
    joined = [np.concatenate(pair) for pair in zip(of_others, of_hubs, strict=True)]
    order = np.argsort(joined[0], kind="stable")
    return [values[order].astype(own.dtype) for values, own in zip(joined, of_others, strict=True)]


def _places(wanted: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Return the place of each wanted number among the keys, or -1."""
    order = np.argsort(keys, kind="stable")
    found = order[np.searchsorted(keys[order], wanted).clip(max=len(keys) - 1)]
    return np.where(keys[found] == wanted, found, -1).astype(np.int32)


def blocks_of_subgraphs(
    adjacency: csr_array, members: csr_array, costs: np.ndarray | None = None
) -> Iterator[csr_array]:
    """Yield the subgraphs in order, a few at a time, so that the edges at their members take little memory.

    `costs` says how many edges each member brings, if that is not its degree.
    """
    costs = member_degrees(adjacency, members) if costs is None else costs
    before = np.concatenate([[0], np.cumsum(costs + 8)])[members.indptr[:-1]]
    starts = np.flatnonzero(np.diff(before // EDGES_AT_ONCE)) + 1
    for start, end in pairwise([0, *starts, members.shape[0]]):
        yield members[start:end]


def induced_graphs(adjacency: csr_array, members: csr_array) -> csr_array:
    """Return the induced graphs side by side. Its node i is the i-th stored entry of `members`.

    Where the subgraphs overlap much, the graph is first cut down to their union. Without that, `isnn predict --explain`
    on MSigDB's 50 hallmark gene sets takes 7.7 s in place of 5.3 s.
    """
    nodes, columns = np.unique(members.indices, return_inverse=True)
    if 0 < _MANY_SUBGRAPHS_A_NODE * len(nodes) < members.nnz:
        union = from_pairs(np.zeros_like(nodes), nodes, (1, members.shape[1]))
        adjacency = _induced(adjacency, union)
        members = csr_array((members.data, columns, members.indptr), (members.shape[0], len(nodes)))
    blocks = blocks_of_subgraphs(adjacency, members, costs_inside(adjacency, members))
    return csr_array(block_diag([_induced(adjacency, block) for block in blocks], format="csr"))


def _induced(adjacency: csr_array, members: csr_array) -> csr_array:
    return member_edges(adjacency, members, hubs_inside(adjacency, members)).induced(members.nnz)


def components(adjacency: csr_array, members: csr_array) -> tuple[csr_array, np.ndarray]:
    """Return the connected components of all subgraphs in order, as rows of members, and each one's subgraph."""
    count, component = connected_components(induced_graphs(adjacency, members), directed=False)
    owners = np.empty(count, np.int64)
    owners[component] = entry_rows(members)
    order = np.argsort(owners, kind="stable")
    return from_pairs(component, members.indices, (count, members.shape[1]))[order], owners[order]


def degree_sequences(adjacency: csr_array, members: csr_array) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """For each subgraph, return its nodes' sorted counts of neighbours inside it, and of neighbours outside it."""
    inside = row_counts(induced_graphs(adjacency, members))
    outside = member_degrees(adjacency, members) - inside
    internal, border = ([np.sort(part) for part in np.split(d, members.indptr[1:-1])] for d in (inside, outside))
    return internal, border


def dtw_similarity(first: Sequence[np.ndarray], second: Sequence[np.ndarray]) -> np.ndarray:
    """Return 1 / (1 + DTW) for each pair of degree sequences. Matching degrees a and b costs |log (1+a)/(1+b)|."""
    # Most components are tiny, so few of their sequences differ.
    distinct: dict[tuple[int, ...], int] = {}
    rows = [distinct.setdefault(tuple(sequence.tolist()), len(distinct)) for sequence in first]
    series = [np.log1p(np.asarray(sequence, np.float64)) for sequence in (*distinct, *second)]
    block = ((0, len(distinct)), (len(distinct), len(series)))
    distances = dtw.distance_matrix_fast(series, block=block, compact=True, parallel=False, inner_dist="euclidean")
    return (1 / (1 + np.asarray(distances, np.float32))).reshape(len(distinct), len(second))[rows]
