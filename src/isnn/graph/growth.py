"""Extends what is known of a graph's nodes to the new nodes of a later graph, which are numbered after them."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import spsolve_triangular

from isnn.graph.matrices import entry_rows, pooled, row_counts, scaled


def padded(table: np.ndarray, rows: int, value: float | np.ndarray = 0) -> np.ndarray:
    """Return the table with further rows of that value, up to so many in all."""
    if rows == len(table):
        return table
    return np.concatenate([table, np.full((rows - len(table), *table.shape[1:]), value, table.dtype)])


def placed_by_neighbours(table: np.ndarray, adjacency: csr_array, otherwise: float | np.ndarray = 0) -> np.ndarray:
    """Return the table with a row for each new node: the weighted mean of its neighbours that are nearer to old ones.

    A new node from which no path leads to an old one gets the row `otherwise`.
    """
    old_count = len(table)
    table = padded(table, adjacency.shape[0], otherwise)
    if len(table) == old_count:
        return table
    edges = adjacency[old_count:]
    next_to_old = np.flatnonzero(row_counts(edges[:, :old_count]))
    if not len(next_to_old):
        return table
    steps = dijkstra(edges[:, old_count:], indices=next_to_old, unweighted=True, min_only=True)
    in_order = np.argsort(steps, kind="stable")[: np.isfinite(steps).sum()]
    placed = old_count + in_order

    edges = edges[in_order]
    steps_of_all = np.concatenate([np.full(old_count, -1), steps])
    edges.data *= steps_of_all[edges.indices] < steps[in_order][entry_rows(edges)]
    edges.eliminate_zeros()
    means = scaled(edges, 1 / edges.sum(axis=1))
    # Each row is a mean of old rows and of earlier new ones. That is a triangular system, however long a chain is.
    from_old = pooled(means[:, :old_count], table)
    table[placed] = spsolve_triangular(-means[:, placed].astype(np.float64), from_old, unit_diagonal=True)
    return table
