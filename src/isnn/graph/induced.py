"""The graphs that subgraphs induce: their components, and how alike their degree sequences are."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from dtaidistance import dtw
from scipy.sparse import block_diag, csr_array
from scipy.sparse.csgraph import connected_components

from isnn.graph.matrices import entry_rows, from_pairs, row_counts

EDGES_AT_ONCE = 1 << 21
_MANY_SUBGRAPHS_A_NODE = 8


class MemberEdges(NamedTuple):
    """Every edge at a member of some subgraphs. A member is numbered by its place among their stored entries."""

    entry: np.ndarray
    neighbour: np.ndarray
    weight: np.ndarray
    other: np.ndarray
    """The neighbour's own entry in the same subgraph, or -1 if it is outside."""

    def induced(self, entries: int) -> csr_array:
        inside = self.other >= 0
        places = (self.entry[inside], self.other[inside])
        return csr_array((self.weight[inside], places), shape=(entries, entries))


def member_edges(adjacency: csr_array, members: csr_array) -> MemberEdges:
    """The cost follows the members' degrees, and not the size of the graph."""
    around = adjacency[members.indices]
    offsets = entry_rows(members).astype(np.int64) * members.shape[1]
    wanted = np.repeat(offsets, row_counts(around))
    wanted += around.indices
    return MemberEdges(entry_rows(around), around.indices, around.data, _places(wanted, offsets + members.indices))


def _places(wanted: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Return the place of each wanted number among the keys, or -1."""
    order = np.argsort(keys, kind="stable")
    found = order[np.searchsorted(keys[order], wanted).clip(max=len(keys) - 1)]
    return np.where(keys[found] == wanted, found, -1).astype(np.int32)


def member_degrees(adjacency: csr_array, members: csr_array) -> np.ndarray:
    return adjacency.indptr[members.indices + 1] - adjacency.indptr[members.indices]


def blocks_of_subgraphs(adjacency: csr_array, members: csr_array) -> Iterator[csr_array]:
    """Yield the subgraphs in order, a few at a time, so that the edges at their members take little memory."""
    before = np.concatenate([[0], np.cumsum(member_degrees(adjacency, members) + 8)])[members.indptr[:-1]]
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
        adjacency = member_edges(adjacency, union).induced(len(nodes))
        members = csr_array((members.data, columns, members.indptr), (members.shape[0], len(nodes)))
    parts = [member_edges(adjacency, block).induced(block.nnz) for block in blocks_of_subgraphs(adjacency, members)]
    return csr_array(block_diag(parts, format="csr"))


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
