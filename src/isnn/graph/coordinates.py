"""Gives each node a place, from the graph alone, so that nodes of one region lie close together."""

import numpy as np
from scipy.sparse import csr_array

from isnn.graph.matrices import scaled
from isnn.graph.pairs import unit_rows
from isnn.graph.products import product_in_threads

_STEPS = 12
_MOST_COORDINATES = 1 << 23


def coordinate_count(nodes: int, width: int) -> int:
    """Return how many coordinates each node gets. A large graph gets fewer than `width`, to save time."""
    return min(width, max(8, _MOST_COORDINATES // max(nodes, 1)))


def node_coordinates(adjacency: csr_array, width: int) -> np.ndarray:
    """Return rows of unit length that span the leading eigenvectors, roughly. A node with no edge is at 0.

    The mean degree is added to each degree (Qin and Rohe, 2013), as the leading eigenvectors would otherwise each
    sit on one small, loosely attached cluster.
    """
    times_graph = product_in_threads(_regularised(adjacency))
    basis = np.random.default_rng(0).standard_normal((adjacency.shape[0], width), np.float32)
    for _ in range(_STEPS // 2):
        basis = times_graph(basis)
        basis = times_graph(basis)
        values, vectors = np.linalg.eigh((basis.T @ basis).astype(np.float64))
        # A small graph has fewer directions than `width`.
        kept = values > 1e-5 * max(values[-1], 1e-20)
        basis = basis @ (vectors * kept / np.sqrt(np.where(kept, values, 1)))[:, ::-1].astype(np.float32)
    basis = times_graph(basis)
    del times_graph
    return unit_rows(basis)


def _regularised(adjacency: csr_array) -> csr_array:
    """Only the weights are copied, and self-loops get a weight of 0, so that a large graph takes little more memory."""
    graph = csr_array((adjacency.data.copy(), adjacency.indices, adjacency.indptr), adjacency.shape)
    looped = np.flatnonzero(adjacency.diagonal())
    graph[looped, looped] = 0
    strength = graph.sum(axis=1)
    scale = (strength + (strength.mean() or 1)) ** -0.5
    return scaled(graph, scale, scale)
