"""TF-IDF for subgraphs: a node counts more the fewer subgraphs have it."""

import numpy as np
from scipy.sparse import csr_array

from isnn.graph.matrices import entry_rows, scaled


def rarity_of(rows: int, counts: np.ndarray) -> np.ndarray:
    """Return each node's weight, given how many of so many subgraphs have it."""
    return (1 + np.log((1 + rows) / (1 + counts))).astype(np.float32)


def rarity_vectors(members: csr_array, rarity: np.ndarray) -> csr_array:
    """Return rows of unit length, in which each node counts by its rarity."""
    weighted = csr_array((rarity[members.indices], members.indices, members.indptr), shape=members.shape)
    squares = np.bincount(entry_rows(weighted), weighted.data**2, minlength=weighted.shape[0])
    return scaled(weighted, squares.clip(min=1) ** -0.5)
