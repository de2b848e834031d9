"""Hop distances with no all-pairs matrix, and random walks. Both follow edges whatever their weights."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from isnn.graph.matrices import entry_rows, row_counts

UNREACHED = 255
_LANES = 64


def hop_blocks(
    adjacency: csr_array, sources: csr_array, limit: int = UNREACHED - 1
) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield some rows of `sources`, and each node's distance from each of those rows (n × rows, uint8).

    One breadth-first search serves 64 rows: each has one bit of a word that is kept for every node.
    Nodes more than `limit` hops away count as UNREACHED.
    """
    counts = row_counts(adjacency)
    for start in range(0, sources.shape[0], _LANES):
        block = sources[start : start + _LANES]
        lanes = block.shape[0]
        frontier = np.zeros(adjacency.shape[0], "<u8")
        np.bitwise_or.at(frontier, block.indices, np.uint64(1) << entry_rows(block).astype(np.uint64))
        unseen = np.full_like(frontier, (1 << lanes) - 1)
        hops = np.full((len(frontier), lanes), UNREACHED, np.uint8)
        for level in range(limit + 1):
            active = np.flatnonzero(frontier)
            if not len(active):
                break
            bits = np.unpackbits(frontier[active, None].view(np.uint8), axis=1, count=lanes, bitorder="little")
            hops[active] -= bits * np.uint8(UNREACHED - level)
            if level == limit:
                break
            unseen &= ~frontier
            frontier = _spread(adjacency, counts, frontier, active, np.flatnonzero(unseen * (counts > 0))) & unseen
        yield slice(start, start + lanes), hops


def _spread(
    adjacency: csr_array, counts: np.ndarray, frontier: np.ndarray, active: np.ndarray, waiting: np.ndarray
) -> np.ndarray:
    """Push from the frontier or pull into the waiting nodes, whichever touches fewer edges."""
    reached = np.zeros_like(frontier)
    if 4 * counts[active].sum() < counts[waiting].sum():
        np.bitwise_or.at(reached, adjacency[active].indices, np.repeat(frontier[active], counts[active]))
    elif len(waiting):
        rows = adjacency[waiting]
        reached[waiting] = np.bitwise_or.reduceat(frontier.take(rows.indices), rows.indptr[:-1])
    return reached


def closeness(hops: np.ndarray) -> np.ndarray:
    """Return 1 / (1 + distance), and 0 where there is no path."""
    return np.where(hops == UNREACHED, np.float32(0), 1 / (1 + hops.astype(np.float32)))


def random_walks(adjacency: csr_array, starts: np.ndarray, steps: int, rng: np.random.Generator) -> np.ndarray:
    """Return the nodes visited after each start (starts × steps). A node with no neighbour stays where it is."""
    visited = np.empty((len(starts), steps), np.int32)
    current = np.array(starts)
    for step in range(steps):
        first = adjacency.indptr[current]
        end = adjacency.indptr[current + 1]
        moves = end > first
        current[moves] = adjacency.indices[rng.integers(first[moves], end[moves])]
        visited[:, step] = current
    return visited


def triangular_walk(
    adjacency: csr_array, start: int, length: int, beta: float, allowed: np.ndarray, rng: np.random.Generator
) -> list[int]:
    """Return SubGNN's walk on the allowed nodes: with probability β, a step closes a triangle with the last one."""
    walk = [start]
    previous = np.empty(0, np.int32)
    while len(walk) < length:
        neighbours = adjacency.indices[adjacency.indptr[walk[-1]] : adjacency.indptr[walk[-1] + 1]]
        neighbours = neighbours[allowed[neighbours]]
        if not len(neighbours):
            break
        closes = np.isin(neighbours, previous)
        options = neighbours[closes if rng.random() < beta else ~closes]
        walk.append(int(rng.choice(options if len(options) else neighbours)))
        previous = neighbours
    return walk
