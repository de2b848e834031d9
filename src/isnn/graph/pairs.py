"""Searches over all pairs of subgraphs, a block of rows at a time, so that no m × m matrix is held."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.sparse import csr_array

BLOCK_ENTRIES = 1 << 22


def row_blocks(rows: int, columns: int) -> Iterator[slice]:
    step = max(1, BLOCK_ENTRIES // max(columns, 1))
    for start in range(0, rows, step):
        yield slice(start, min(start + step, rows))


def unit_rows(embeddings: np.ndarray) -> np.ndarray:
    return embeddings / np.maximum(np.linalg.norm(embeddings, axis=1, keepdims=True), 1e-30)


def largest_entries(blocks: Iterable[np.ndarray], count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the places (count × 2) and values of the largest entries of a matrix that comes as blocks of rows.

    Entries of -inf are never taken. Of equal entries, the earlier one wins.
    """
    places = np.empty((0, 2), np.int64)
    values = np.empty(0)
    start = 0
    for block in blocks:
        flat = block.ravel()
        found = np.flatnonzero(flat > (values[-1] if 0 < count == len(values) else -np.inf))
        if len(found) > count > 0:
            found = found[flat[found] >= np.partition(flat[found], -count)[-count]]
        rows, columns = np.divmod(found, block.shape[1])
        places = np.vstack([places, np.column_stack([rows + start, columns])])
        values = np.concatenate([values, flat[found]])
        kept = np.argsort(-values, kind="stable")[:count]
        places = places[kept]
        values = values[kept]
        start = start + len(block)
    return places, values


def most_distant_pairs(embeddings: np.ndarray, count: int) -> np.ndarray:
    """Return up to `count` pairs of rows with the greatest cosine distance."""
    unit = unit_rows(embeddings)
    index = np.arange(len(unit))
    blocks = (
        np.where(index[rows, None] < index, -unit[rows] @ unit.T, -np.inf) for rows in row_blocks(len(unit), len(unit))
    )
    return largest_entries(blocks, count)[0]


def nearest(queries: np.ndarray, candidates: np.ndarray, count: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """For each query, return the indices and cosine similarities of its nearest candidates, nearest first."""
    count = min(count, len(candidates))
    indices = np.empty((len(queries), count), np.int64)
    values = np.empty((len(queries), count))
    # In float64, so that rounding, which depends on the block's shape, does not decide between near ties.
    unit = unit_rows(candidates.astype(np.float64))
    for rows in row_blocks(len(queries), len(candidates)):
        similarity = (unit_rows(queries[rows].astype(np.float64)) @ unit.T).astype(np.float32)
        each = np.arange(len(similarity))
        for rank in range(count):
            best = similarity.argmax(axis=1)
            indices[rows, rank] = best
            values[rows, rank] = similarity[each, best]
            similarity[each, best] = -np.inf
    return indices, values


def distinct_random_pairs(size: int, count: int, rng: np.random.Generator) -> np.ndarray:
    total = size * (size - 1) // 2
    drawn = rng.choice(total, min(count, total), replace=False)
    # The pair (i, j) with i < j has the number j (j - 1) / 2 + i.
    larger = ((1 + np.sqrt(1 + 8 * drawn)) // 2).astype(np.int64)
    return np.column_stack([drawn - larger * (larger - 1) // 2, larger])


def undirected(pairs: np.ndarray, size: int, weights: np.ndarray | None = None) -> csr_array:
    """Return a symmetric matrix of the pairs. A pair that is given twice keeps its first weight."""
    pairs, first = np.unique(np.sort(pairs, axis=1), axis=0, return_index=True)
    values = np.ones(len(pairs)) if weights is None else weights[first]
    upper = csr_array((values.astype(np.float32), tuple(pairs.T.astype(np.int32))), shape=(size, size))
    return (upper + upper.T).tocsr()
