"""Small operations on sparse matrices that several methods share."""

from typing import Literal

import numpy as np
from scipy.sparse import csr_array, eye_array

Pooling = Literal["sum", "mean", "size"]
Aggregation = Literal["gcn", "mean", "sum"]


def from_pairs(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    """Return a matrix with a 1 at each given place, however often that place is given."""
    places = (rows.astype(np.int32, copy=False), columns.astype(np.int32, copy=False))
    return pattern(csr_array((np.ones(len(rows), np.float32), places), shape=shape))


def pattern(matrix: csr_array) -> csr_array:
    return csr_array((np.ones(matrix.nnz, np.float32), matrix.indices, matrix.indptr), shape=matrix.shape)


def row_counts(matrix: csr_array) -> np.ndarray:
    return np.diff(matrix.indptr)


def neighbour_counts(graph: csr_array) -> np.ndarray:
    """Return how many other nodes each node has an edge to."""
    return row_counts(graph) - (graph.diagonal() != 0)


def entry_rows(matrix: csr_array) -> np.ndarray:
    """Return the row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), row_counts(matrix))


def entries_of_rows(matrix: csr_array, rows: np.ndarray) -> np.ndarray:
    """Return the places of some rows' stored entries, row after row."""
    ends = matrix.indptr[rows + 1]
    lengths = ends - matrix.indptr[rows]
    return np.repeat(ends - np.cumsum(lengths), lengths) + np.arange(lengths.sum())


def member_degrees(adjacency: csr_array, members: csr_array) -> np.ndarray:
    return adjacency.indptr[members.indices + 1] - adjacency.indptr[members.indices]


def scaled(matrix: csr_array, rows: np.ndarray, columns: np.ndarray | None = None) -> csr_array:
    """The two factors are multiplied first, so that a symmetric scaling is symmetric to the last bit."""
    data = np.repeat(rows.astype(matrix.dtype), row_counts(matrix))
    if columns is not None:
        data *= columns.astype(matrix.dtype)[matrix.indices]
    data *= matrix.data
    return csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def degrees(matrix: csr_array) -> np.ndarray:
    """Return sums of absolute weights, with 1 for an empty row."""
    sums = abs(matrix).sum(axis=1)
    return np.where(sums > 0, sums, 1)


def normalised(matrix: csr_array, aggregation: Aggregation = "gcn") -> csr_array:
    """Return D⁻¹ B for "mean", and D^-½ B D^-½ for "gcn", where D holds the `degrees` of B.

    For "sum" it is B itself. The other two are similar matrices, and the absolute row sums of the first are at
    most 1. So their spectral radius is at most 1 for every B: weighted, signed or directed.
    """
    if aggregation == "sum":
        return matrix
    if aggregation == "mean":
        return scaled(matrix, 1 / degrees(matrix))
    scale = degrees(matrix) ** -0.5
    return scaled(matrix, scale, scale)


def with_self_loops(matrix: csr_array) -> csr_array:
    return matrix + eye_array(matrix.shape[0], dtype=matrix.dtype, format="csr")


def without_self_loops(matrix: csr_array) -> csr_array:
    result = matrix.copy()
    result.data[entry_rows(result) == result.indices] = 0
    result.eliminate_zeros()
    return result


def both_ways_summed(one_way: csr_array) -> csr_array:
    """Return the symmetric matrix in which two nodes have the sum of their two directions. A self-loop counts once."""
    return (one_way + without_self_loops(one_way).T).tocsr()


def pooling_matrix(members: csr_array, pooling: Pooling) -> csr_array:
    """Return rows that sum the members, average them, or divide their sum by √size."""
    power = {"sum": 0.0, "mean": -1.0, "size": -0.5}[pooling]
    return scaled(members, np.maximum(row_counts(members), 1) ** power)


def pooled(pool: csr_array, table: np.ndarray) -> np.ndarray:
    """Return `pool @ table` in float64. Only the rows that are pooled are read, however long the table is."""
    used, columns = np.unique(pool.indices, return_inverse=True)
    return csr_array((pool.data.astype(np.float64), columns, pool.indptr), (pool.shape[0], len(used))) @ table[used]


def padded_matrix(matrix: csr_array, rows: int, columns: int) -> csr_array:
    """Return the matrix with empty rows and columns after its own. It shares the entries."""
    offsets = np.pad(matrix.indptr, (0, rows - matrix.shape[0]), mode="edge")
    return csr_array((matrix.data, matrix.indices, offsets), shape=(rows, columns))
