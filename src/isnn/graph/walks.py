"""Random walks: where short ones from a subgraph end, and what long ones meet on their way."""

import numpy as np
from scipy.sparse import csr_array

from isnn.graph.matrices import normalised, pooling_matrix, row_counts, scaled, with_self_loops
from isnn.graph.products import product_in_threads


def walk_ends(adjacency: csr_array, members: csr_array, steps: int, most_edges: int) -> csr_array:
    """Return for each subgraph the chance that a walk from one of its members ends at each node.

    A step follows an edge, by its weight, or stays where it is, as if along one more edge of the node's mean weight.
    A walk also stays where its chance is too small to share out among the node's edges. So a step from one subgraph
    reads at most `most_edges` edges, however large the graph and its hubs are (Andersen, Chung and Lang, 2006).
    """
    return walked_on(adjacency, pooling_matrix(members, "mean"), steps, most_edges)


def walked_on(adjacency: csr_array, chances: csr_array, steps: int, most_edges: int) -> csr_array:
    """Return the `walk_ends` after further steps."""
    for _ in range(steps):
        chances = _after_a_step(adjacency, chances, most_edges)
    return chances


def _after_a_step(adjacency: csr_array, chances: csr_array, most_edges: int) -> csr_array:
    degrees = adjacency.indptr[chances.indices + 1] - adjacency.indptr[chances.indices]
    moves = chances.data * most_edges >= degrees
    leaving = chances.data * (moves * degrees / (degrees + 1)).astype(np.float32)
    staying = csr_array((chances.data - leaving, chances.indices, chances.indptr), chances.shape)

    # Only the rows of the nodes that a walk leaves are read.
    left, columns = np.unique(chances.indices[moves], return_inverse=True)
    edges = adjacency[left]
    steps = scaled(edges, 1 / np.where(row_counts(edges), edges.sum(axis=1), 1))
    starts = np.append(0, np.cumsum(moves))[chances.indptr]
    return staying + csr_array((leaving[moves], columns, starts), (chances.shape[0], len(left))) @ steps


def sums_along_walks(adjacency: csr_array, values: np.ndarray, steps: int, decay: float) -> np.ndarray:
    """Return for each node the expected sum of the values on a walk from it, where step k counts `decay` ** k."""
    step = product_in_threads(decay * normalised(with_self_loops(adjacency), "mean"))
    sums = values
    for _ in range(steps):
        sums = step(sums)
        sums += values
    return sums
