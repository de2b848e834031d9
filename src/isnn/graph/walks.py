"""Random walks. They follow edges uniformly, whatever their weights."""

import numpy as np
from scipy.sparse import csr_array


def random_walks(adjacency: csr_array, starts: np.ndarray, steps: int, rng: np.random.Generator) -> np.ndarray:
    """The nodes visited after each start (starts × steps). A node with no neighbour stays where it is."""
    visited = np.empty((len(starts), steps), np.int32)
    current = np.array(starts)
    for step in range(steps):
        first, end = adjacency.indptr[current], adjacency.indptr[current + 1]
        moves = end > first
        current[moves] = adjacency.indices[rng.integers(first[moves], end[moves])]
        visited[:, step] = current
    return visited


def triangular_walk(
    adjacency: csr_array, start: int, length: int, beta: float, allowed: np.ndarray, rng: np.random.Generator
) -> list[int]:
    """SubGNN's walk on the allowed nodes: with probability β, a step closes a triangle with the last one."""
    walk, previous = [start], np.empty(0, np.int32)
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
