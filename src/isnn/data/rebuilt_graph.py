"""Rebuilds a graph from node embeddings that were pretrained on its edges. The result is not the real graph."""

import numpy as np
from scipy.sparse import csr_array

from isnn.graph.pairs import row_blocks, undirected, unit_rows

# Similarities are rounded to this many places, so that no processor's last bits decide between two neighbours.
_DECIMALS = 9


def rebuilt_graph(embeddings: np.ndarray, edge_count: int) -> csr_array:
    """Join each node to its nearest, then to its second nearest, and so on, until the graph has that many edges.

    Nearness is the cosine between the embeddings, after their mean is taken away.
    """
    nodes = len(embeddings)
    # An edge is found at most twice, once from each end, so this many neighbours are always enough.
    neighbours = _nearest_neighbours(embeddings, min(-(-2 * edge_count // nodes), nodes - 1))
    # All the first neighbours come before any second one.
    sources = np.tile(np.arange(nodes), neighbours.shape[1])
    targets = neighbours.T.ravel()
    pair_numbers = np.minimum(sources, targets) * nodes + np.maximum(sources, targets)
    _, first_places = np.unique(pair_numbers, return_index=True)
    kept = np.sort(first_places)[:edge_count]
    return undirected(np.column_stack([sources[kept], targets[kept]]), nodes)


def _nearest_neighbours(embeddings: np.ndarray, count: int) -> np.ndarray:
    """Return a row of other nodes for each node, with the nearest first. Of equally near ones, the earlier is first."""
    exact = embeddings.astype(np.float64)
    unit = unit_rows(exact - exact.mean(axis=0))
    nodes = np.arange(len(unit))
    neighbours = np.empty((len(unit), count), np.int64)
    for rows in row_blocks(len(unit), len(unit)):
        distances = np.rint((1 - unit[rows] @ unit.T) * 10**_DECIMALS).astype(np.int64)
        # One number holds both the distance and the node, so no two are equal.
        keys = distances * len(unit) + nodes
        keys[nodes[rows, None] == nodes] = np.iinfo(np.int64).max
        nearest_keys = np.partition(keys, count - 1, axis=1)[:, :count]
        neighbours[rows] = np.sort(nearest_keys, axis=1) % len(unit)
    return neighbours
