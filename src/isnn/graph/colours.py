"""Weisfeiler-Lehman colours. A colour is a 64-bit hash, so the same pattern gets the same one in any graph."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from isnn.graph.matrices import entry_rows


def refined_colours(adjacency: csr_array, depth: int) -> Iterator[np.ndarray]:
    """Each node's colour after each round, from one colour for all. Edge weights are ignored."""
    colours = np.ones(adjacency.shape[0], np.uint64)
    for _ in range(depth):
        # A sum of hashes, which wraps around, stands for the multiset of the neighbours' colours.
        sums = np.cumsum(np.concatenate([np.zeros(1, np.uint64), _mixed(colours)[adjacency.indices]]))
        colours = _mixed(_mixed(~colours) + np.diff(sums[adjacency.indptr]))
        yield colours


def histograms(members: csr_array, colours: np.ndarray, known: np.ndarray, unit_length: bool) -> csr_array:
    """How often each subgraph has each of the sorted `known` colours. `colours` has one for each stored member."""
    distinct, columns = np.unique(colours, return_inverse=True)
    counts = csr_array((np.ones(len(colours)), (entry_rows(members), columns)), shape=(members.shape[0], len(distinct)))
    # Unknown colours match no training subgraph, but they count towards the length.
    lengths = np.sqrt(counts.power(2).sum(axis=1)) if unit_length else np.ones(members.shape[0])
    _, own, places = np.intersect1d(distinct, known, assume_unique=True, return_indices=True)
    kept = counts[:, own].tocoo()
    return csr_array((kept.data / lengths[kept.row], (kept.row, places[kept.col])), (len(lengths), len(known)))


def _mixed(values: np.ndarray) -> np.ndarray:
    """SplitMix64's output function."""
    values = (values ^ (values >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> 27)) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> 31)
