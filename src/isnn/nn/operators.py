"""The operators of EIGNN and IGNN, each written as what it changes in ISNN's. They run on the base graph."""

import torch
from scipy.sparse import csr_array
from torch import Tensor

from isnn.graph.problem import Problem
from isnn.nn.hybrid_graph import HybridGraph
from isnn.nn.isnn import ImplicitOperator


def base_graph(problem: Problem) -> HybridGraph:
    """Return the problem's graph with no supernode."""
    nodes = problem.adjacency.shape[0]
    no_members = csr_array((0, nodes), dtype=problem.adjacency.dtype)
    return HybridGraph(problem.adjacency, no_members, nodes)


class EignnOperator(ImplicitOperator):
    """f(Z) = α A Z h(W) + X Θ + b."""

    def inputs(self, x: Tensor, graph: HybridGraph) -> Tensor:
        return x

    def psi(self, inputs: Tensor) -> Tensor:
        return torch.addmm(self.bias, inputs, self.theta)


class IgnnOperator(ImplicitOperator):
    """f(Z) = ReLU(A Z Wᵀ + A X Θ). It is a contraction while each row of W has an L1 norm of at most κ < 1."""

    def __init__(self, in_features: int, width: int, kappa: float) -> None:
        super().__init__(in_features, width)
        self.kappa = kappa
        self.bias.requires_grad_(False)
        # W starts uniform in ±1 / √width, where ISNN's starts in [0, 1].
        with torch.no_grad():
            self.weight.copy_((2 * self.weight - 1) / width**0.5)
        self.project()

    def output(self, spread: Tensor, coupling: Tensor, psi: Tensor) -> Tensor:
        return super().output(spread, coupling, psi).relu_()

    def coupling(self) -> Tensor:
        return self.weight.T

    def psi(self, inputs: Tensor) -> Tensor:
        return inputs @ self.theta

    @torch.no_grad()
    def project(self) -> None:
        self.weight.copy_(onto_l1_ball(self.weight, self.kappa))


def onto_l1_ball(rows: Tensor, radius: float) -> Tensor:
    """Return the Euclidean projection of each row (Duchi et al., 2008)."""
    sizes = rows.abs()
    excess = sizes.sort(dim=1, descending=True).values.cumsum(dim=1) - radius
    counts = torch.arange(1, rows.shape[1] + 1, device=rows.device)
    threshold = (excess / counts).amax(dim=1, keepdim=True).clamp(min=0)
    return rows.sign() * (sizes - threshold).clamp(min=0)
