"""One sparse product for several seeds."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from isnn.nn.sparse import SparseMatrix


class WideProduct(nn.Module):
    """The seeds' graphs differ only around E_s. So the entries that all share multiply all of their matrices
    side by side, in one pass over the graph, and each seed adds its own few entries."""

    def __init__(self, graphs: Sequence[SparseMatrix]) -> None:
        super().__init__()
        matrices = [graph.times.to_scipy() for graph in graphs]
        shared = matrices[0]
        for matrix in matrices[1:]:
            shared = shared - shared.multiply(shared != matrix)
        self.shared = SparseMatrix(shared)
        self.own = nn.ModuleList(SparseMatrix(matrix - shared) for matrix in matrices)

    def forward(self, transposed: bool, matrices: Sequence[Tensor]) -> list[Tensor]:
        side = "transpose_times" if transposed else "times"
        wide = getattr(self.shared, side)(torch.cat(list(matrices), dim=1))
        parts = zip(self.own, matrices, wide.chunk(len(matrices), dim=1), strict=True)
        return [getattr(own, side)(matrix).add_(part) for own, matrix, part in parts]
