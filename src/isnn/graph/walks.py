"""Random walks: where short ones from a subgraph end, and what long ones meet on their way."""

from functools import reduce
from operator import add

import numpy as np
from scipy.sparse import csr_array

from isnn.graph.matrices import member_degrees, normalised, pooling_matrix, row_counts, scaled, with_self_loops
from isnn.graph.products import product_in_threads


def walk_ends(adjacency: csr_array, members: csr_array, steps: int, most_edges: int) -> csr_array:
    """Return for each subgraph the chance that a walk from one of its members ends at each node.

    A step follows an edge, by its weight, or stays where it is, as if along one more edge of the node's mean weight.
    A walk ends early where its chance is too small to share out among the node's edges. So a step from one subgraph
    reads at most `most_edges` edges, however large the graph and its hubs are (Andersen, Chung and Lang, 2006).
    """
    walking = pooling_matrix(members, "mean")
    ended = []
    for _ in range(steps):
        degrees = member_degrees(adjacency, walking)
        goes_on = (walking.data * most_edges >= degrees) & (degrees > 0)
        ended.append(_entries(walking, ~goes_on))
        walking = _after_a_step(adjacency, _entries(walking, goes_on))
    return reduce(add, reversed(ended), walking)


def _entries(matrix: csr_array, kept: np.ndarray) -> csr_array:
    places = np.flatnonzero(kept)
    starts = np.searchsorted(places, matrix.indptr).astype(matrix.indptr.dtype)
    return csr_array((matrix.data[places], matrix.indices[places], starts), matrix.shape)


def _after_a_step(adjacency: csr_array, chances: csr_array) -> csr_array:
    """Only the rows of the nodes that a walk is at are read."""
    nodes, columns = np.unique(chances.indices, return_inverse=True)
    edges = adjacency[nodes]
    degrees = row_counts(edges)
    moves = scaled(edges, degrees / (degrees + 1) / edges.sum(axis=1))
    stays = csr_array((np.float32(1) / (degrees + 1).astype(np.float32), nodes, np.arange(len(nodes) + 1)), edges.shape)
    at_nodes = csr_array((chances.data, columns, chances.indptr), (chances.shape[0], len(nodes)))
    return at_nodes @ (moves + stays)


def sums_along_walks(adjacency: csr_array, values: np.ndarray, steps: int, decay: float) -> np.ndarray:
    """Return for each node the expected sum of the values on a walk from it, where step k counts `decay` ** k."""
    step = product_in_threads(decay * normalised(with_self_loops(adjacency), "mean"))
    sums = values
    for _ in range(steps):
        sums = step(sums)
        sums += values
    return sums
