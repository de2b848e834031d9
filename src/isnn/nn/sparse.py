"""The sparse product that every method uses."""

import warnings
from functools import cached_property, reduce
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

# The rows of the dense matrix that one band reads: 1 MB at width 64, which stays in a core's own cache.
BAND_COLUMNS = 4096
FEWEST_BANDED_ENTRIES = 1_000_000
# A smaller matrix gains nothing from shuffled rows, and the copy of a larger one would count in a run's memory.
SHUFFLED_ENTRIES = range(100_000, 2_000_000)


class _Rows(nn.Module):
    """One matrix in CSR form."""

    offsets: Tensor
    columns: Tensor
    values: Tensor

    def __init__(self, matrix: csr_array) -> None:
        super().__init__()
        self.shape = matrix.shape
        self.bands: list[_Rows] | None = None
        self.register_buffer("offsets", torch.from_numpy(matrix.indptr.astype(np.int32, copy=False)), False)
        self.register_buffer("columns", torch.from_numpy(matrix.indices.astype(np.int32, copy=False)), False)
        self.register_buffer("values", torch.from_numpy(matrix.data.astype(np.float32, copy=False)), False)

    def forward(self, dense: Tensor) -> Tensor:
        dense = dense.detach().contiguous()
        return self.gather_product(dense) if dense.is_cpu else self.csr_product(dense)

    def to_scipy(self) -> csr_array:
        return csr_array(
            tuple(part.numpy(force=True) for part in (self.values, self.columns, self.offsets)), self.shape
        )

    def gather_product(self, dense: Tensor) -> Tensor:
        """On the CPU, the embedding kernel is several times as fast as torch's own CSR product."""
        if self.bands is None:
            self.bands = self._cut_into_bands()
        if self.bands:
            blocks = zip(self.bands, dense.split(BAND_COLUMNS), strict=True)
            return reduce(Tensor.add_, (band.to(dense.dtype)._weighted_sums(rows) for band, rows in blocks))
        if torch.get_num_threads() > 1 and self._shuffled_rows:
            shuffled, places = self._shuffled_rows
            return shuffled.to(dense.dtype)._weighted_sums(dense).index_select(0, places)
        return self._weighted_sums(dense)

    def _weighted_sums(self, dense: Tensor) -> Tensor:
        return nn.functional.embedding_bag(
            self.columns, dense, self.offsets, mode="sum", per_sample_weights=self.values, include_last_offset=True
        )

    @cached_property
    def _shuffled_rows(self) -> tuple["_Rows", Tensor] | None:
        """Return the rows in a random order and the place of each, if most entries are in one half of the rows.

        Each thread takes an equal run of rows, and real graphs list their hubs first. No sum changes its order.
        """
        rows, entries = self.shape[0], len(self.values)
        if entries not in SHUFFLED_ENTRIES or 1 / 3 < int(self.offsets[rows // 2]) / entries < 2 / 3:
            return None
        order = np.random.default_rng(0).permutation(rows)
        return _Rows(self.to_scipy()[order]), torch.from_numpy(order.argsort())

    def _cut_into_bands(self) -> list["_Rows"]:
        """Return bands of columns, if the matrix is dense enough that the cache saves more than the sums cost."""
        (rows, columns), entries = self.shape, len(self.values)
        starts = range(0, columns, BAND_COLUMNS)
        if len(starts) < 2 or entries < max(FEWEST_BANDED_ENTRIES, 8 * rows * len(starts)):
            return []
        matrix = self.to_scipy()
        return [_Rows(matrix[:, start : start + BAND_COLUMNS]) for start in starts]

    def csr_product(self, dense: Tensor) -> Tensor:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # CSR tensors are "in beta"
            matrix = torch.sparse_csr_tensor(
                self.offsets, self.columns, self.values, self.shape, device=dense.device, check_invariants=False
            )
        return matrix @ dense


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, matrix: "SparseMatrix", dense: Tensor) -> Tensor:
        ctx.matrix = matrix
        return matrix.times(dense)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor]:
        return None, ctx.matrix.transpose_times(gradient)


class SparseMatrix(nn.Module):
    """A constant matrix. `matrix @ dense` is differentiable, through a transpose that is built once.

    Args:
        matrix: A SciPy CSR array.
        symmetric: Whether it is its own transpose, which then need not be stored.

    Example:
        >>> import numpy as np
        >>> import torch
        >>> from scipy.sparse import csr_array
        >>> import isnn
        >>> swap = isnn.SparseMatrix(csr_array(np.array([[0, 1], [1, 0]], np.float32)))
        >>> (swap @ torch.tensor([[1.0], [2.0]])).tolist()
        [[2.0], [1.0]]
    """

    def __init__(self, matrix: csr_array, symmetric: bool = False) -> None:
        super().__init__()
        self.times = _Rows(matrix)
        self.transpose_times = self.times if symmetric else _Rows(matrix.T.tocsr())

    def __matmul__(self, dense: Tensor) -> Tensor:
        return _Product.apply(self, dense)
