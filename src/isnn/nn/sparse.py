"""The sparse product that every method uses."""

import warnings
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn


class _Rows(nn.Module):
    """One matrix in CSR form."""

    offsets: Tensor
    columns: Tensor
    values: Tensor

    def __init__(self, matrix: csr_array) -> None:
        super().__init__()
        self.shape = matrix.shape
        self.register_buffer("offsets", torch.from_numpy(matrix.indptr.astype(np.int32, copy=False)), False)
        self.register_buffer("columns", torch.from_numpy(matrix.indices.astype(np.int32, copy=False)), False)
        self.register_buffer("values", torch.from_numpy(matrix.data.astype(np.float32, copy=False)), False)

    def forward(self, dense: Tensor) -> Tensor:
        dense = dense.detach().contiguous()
        return self.gather_product(dense) if dense.is_cpu else self.csr_product(dense)

    def gather_product(self, dense: Tensor) -> Tensor:
        """On the CPU, the embedding kernel is several times as fast as torch's own CSR product."""
        return nn.functional.embedding_bag(
            self.columns,
            dense,
            self.offsets,
            mode="sum",
            per_sample_weights=self.values,
            include_last_offset=True,
        )

    def csr_product(self, dense: Tensor) -> Tensor:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # CSR tensors are "in beta"
            matrix = torch.sparse_csr_tensor(
                self.offsets, self.columns, self.values, self.shape, check_invariants=False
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
    """A constant matrix. `matrix @ dense` is differentiable, through a transpose that is built once."""

    def __init__(self, matrix: csr_array, symmetric: bool = False) -> None:
        super().__init__()
        self.times = _Rows(matrix)
        self.transpose_times = self.times if symmetric else _Rows(matrix.T.tocsr())

    def __matmul__(self, dense: Tensor) -> Tensor:
        return _Product.apply(self, dense)
