"""Prepares all of an epoch's batches at once, so that a GPU does not wait for the host between them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn


class WeightedRows(NamedTuple):
    """A CSR matrix that is used only once or twice. Unlike a `SparseMatrix`, it needs no transpose for its gradient."""

    offsets: Tensor
    columns: Tensor
    weights: Tensor

    def __matmul__(self, dense: Tensor) -> Tensor:
        weights = self.weights.to(dense.dtype)
        return nn.functional.embedding_bag(
            self.columns, dense, self.offsets, mode="sum", per_sample_weights=weights, include_last_offset=True
        )


class Pool(NamedTuple):
    """A batch's rows of a matrix that has one column a node."""

    nodes: Tensor
    """The nodes that those rows use, in order."""
    rows: WeightedRows
    """The rows, with one column for each of `nodes`."""


def shuffled_batches(count: int, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    return np.split(rng.permutation(count), np.arange(size, count, size))


def upload_together(arrays: Sequence[np.ndarray], device: torch.device) -> tuple[Tensor, ...]:
    """Move arrays of one type to the device in one copy."""
    joined = torch.from_numpy(np.concatenate(arrays)).to(device, non_blocking=True)
    return joined.split([len(array) for array in arrays])


def pools_of(matrix: csr_array, batches: Sequence[np.ndarray], device: torch.device) -> list[Pool]:
    """Return the pool of each batch, which lists some of the matrix's rows."""
    ordered = matrix[np.concatenate(batches)]
    nodes, offsets, columns, weights = [], [], [], []
    for start, end in pairwise(np.cumsum([0, *map(len, batches)])):
        entries = slice(ordered.indptr[start], ordered.indptr[end])
        used, places = np.unique(ordered.indices[entries], return_inverse=True)
        nodes.append(used.astype(np.int64))
        offsets.append(ordered.indptr[start : end + 1].astype(np.int64) - entries.start)
        columns.append(places)
        weights.append(ordered.data[entries])
    uploaded = (upload_together(arrays, device) for arrays in (nodes, offsets, columns, weights))
    return [Pool(used, WeightedRows(*parts)) for used, *parts in zip(*uploaded, strict=True)]
