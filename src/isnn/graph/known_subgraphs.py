"""Recognises a problem's own subgraphs among those that are given to a trained model."""

import numpy as np
from scipy.sparse import csr_array

from isnn.graph.problem import Problem

# Where several subgraphs have the same nodes, the first in this order of splits stands for them all.
_PREFERRED_SPLITS = ("test", "val", "unlabelled", "train")


class KnownSubgraphs:
    """A subgraph is known by the sum of a random 64-bit number for each member."""

    def __init__(self, problem: Problem) -> None:
        self._codes = np.random.default_rng(0).integers(0, 2**64, size=problem.members.shape[1], dtype=np.uint64)
        rows = np.concatenate([problem.rows(split) for split in _PREFERRED_SPLITS])
        self._keys, first = np.unique(self._keys_of(problem.members)[rows], return_index=True)
        self._rows = rows[first]

    def find(self, members: csr_array) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows of `members` that the problem has too, and their row numbers there."""
        keys = self._keys_of(members)
        places = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        found = np.flatnonzero(self._keys[places] == keys)
        return found, self._rows[places[found]]

    def _keys_of(self, members: csr_array) -> np.ndarray:
        return np.add.reduceat(self._codes[members.indices], members.indptr[:-1])
