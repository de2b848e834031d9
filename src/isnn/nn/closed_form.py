"""The fixed point of a linear operator, from products with the graph that are made only once."""

import math
from collections.abc import Callable, Iterator

import torch
from torch import Tensor, nn

from isnn.nn.operators import EignnOperator
from isnn.nn.sparse import SparseMatrix


def residual_bound(alpha: float, steps: int) -> float:
    """Return 1 / T_steps(1 / α), the most that ‖f(Z) − Z‖_F / ‖ψ‖_F can be with that many terms."""
    decay = math.exp(-steps * math.acosh(1 / alpha))
    return 2 * decay / (1 + decay**2)


class ClosedForm(nn.Module):
    """Z = A Z H + ψ, for a symmetric A with ρ(A) ≤ 1, ‖H‖₂ ≤ α < 1, and ψ = X Θ + b.

    Along an eigenvector of A with the eigenvalue x, Z is ψ (I − x H)⁻¹. That is EIGNN's closed form, which needs all
    eigenvectors of A. Here (I − x H)⁻¹ is interpolated at K Chebyshev points of [−1, 1], which needs none:

        Z = Σ_k T_k(A) [X 1] M_k      M_k = Σ_j c_kj [Θ; b] (I − x_j H)⁻¹

    The result is that of K steps of Chebyshev's iteration. Only the small matrices M_k depend on the weights, so the
    terms T_k(A) [X 1] are pooled once, an epoch has no product with the graph, and autograd gives the gradient.

    Args:
        operator: It holds Θ, b and H.
        graph: A.
        inputs: X.
        tolerance: K is the fewest terms whose `residual_bound` is at most this.
        max_steps: The most that K may be.
    """

    inputs: Tensor

    def __init__(
        self, operator: EignnOperator, graph: SparseMatrix, inputs: Tensor, tolerance: float, max_steps: int
    ) -> None:
        super().__init__()
        self.operator = operator
        self.graph = graph
        self.register_buffer("inputs", inputs, persistent=False)
        self.steps = 1
        while self.steps < max_steps and residual_bound(operator.alpha, self.steps) > tolerance:
            self.steps += 1
        self.residual = residual_bound(operator.alpha, self.steps)

    def pooled_terms(self, pool: Callable[[Tensor], Tensor]) -> Tensor:
        """Return the terms side by side, after a linear pooling. Its product with `coefficients` is the pooled Z."""
        return torch.cat([pool(term) for term in self._terms()], dim=1)

    def coefficients(self) -> Tensor:
        """Return the matrices M_k, one above the next."""
        coupling = self.operator.coupling()
        # In single precision, the angles' rounding would cost more than the tolerance.
        orders = torch.arange(self.steps, dtype=torch.float64, device=coupling.device)
        angles = math.pi * (orders + 0.5) / self.steps
        cosine_transform = torch.outer(orders, angles).cos() * (1 + orders.sign())[:, None] / self.steps
        points = angles.cos().to(coupling.dtype)

        identity = torch.eye(len(coupling), dtype=coupling.dtype, device=coupling.device)
        systems = identity - points[:, None, None] * coupling
        weights = torch.vstack([self.operator.theta, self.operator.bias])
        # No system is singular, and `solve_ex` does not wait for the device to learn that.
        at_points, _ = torch.linalg.solve_ex(systems, weights.expand(self.steps, -1, -1), left=False)
        return (cosine_transform.to(coupling.dtype) @ at_points.flatten(1)).view(-1, len(coupling))

    def at_every_node(self) -> Tensor:
        """Return Z itself."""
        coefficients = self.coefficients()
        state = coefficients.new_zeros(len(self.inputs), coefficients.shape[1])
        for term, coefficient in zip(self._terms(), coefficients.chunk(self.steps), strict=True):
            state = torch.addmm(state, term, coefficient)
        return state

    def _terms(self) -> Iterator[Tensor]:
        """Yield T_k(A) [X 1] for each k below K, by T_k+1 = 2 A T_k − T_k−1."""
        current = nn.functional.pad(self.inputs, (0, 1), value=1)
        yield current
        previous = None
        for _ in range(self.steps - 1):
            following = self.graph.times(current)
            if previous is not None:
                following.mul_(2).sub_(previous)
            previous, current = current, following
            yield current
