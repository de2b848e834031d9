"""The lower level of Algorithm 1: the proxy, and the gradient of the penalty γ (g(x, Z) − g(x, Ẑ))."""

from typing import Literal

import torch
from torch import Tensor, nn

from isnn.nn.operators import Operator
from isnn.nn.sparse import SparseMatrix


def _masked(values: Tensor, rectified: Tensor) -> Tensor:
    """`values` where `rectified` is positive, and 0 elsewhere: the backward pass of a ReLU."""
    return torch.ops.aten.threshold_backward(values, rectified, 0)


class Bilevel(nn.Module):
    """Holds Z, and computes the penalty's gradient in closed form, with K + 2 sparse products.

    With r = Z − f(Z), u = σ′ r, and r̂ and û the same at Ẑ:

        ∇_Z = γ (r − Aᵀ u Hᵀ)      ∇_H = −γ ((A Z)ᵀ u − (A Ẑ)ᵀ û)      ∇_ψ = −γ (u − û)
    """

    inputs: Tensor
    scratch_spread_proxy: Tensor

    def __init__(
        self,
        operator: Operator,
        graph: SparseMatrix,
        inputs: Tensor,
        gamma: float,
        inner_steps: int,
        proxy_start: Literal["restart", "carry"],
        z_start: Literal["zero", "uniform"],
    ) -> None:
        super().__init__()
        self.operator, self.graph = operator, graph
        self.gamma, self.inner_steps, self.carries = gamma, inner_steps, proxy_start == "carry"
        self.register_buffer("inputs", inputs, persistent=False)
        shape = (len(inputs), len(operator.bias))
        self.z = nn.Parameter(torch.zeros(shape) if z_start == "zero" else 0.01 * torch.rand(shape))
        if self.carries:
            # The next epoch needs Ẑ only as A Ẑ.
            self.register_buffer("scratch_spread_proxy", graph.times(0.1 * torch.randn(shape)))

    def set_gradients(self) -> Tensor:
        """Set the penalty's gradient on Z and on the operator's weights. Return ‖Z − f(Z)‖_F."""
        operator, coupling = self.operator, self.operator.coupling()
        with torch.no_grad():
            injection = operator.injection(self.inputs)
            spread = self.graph.times(self.z)
            mapped = operator.output(spread, coupling, injection)
            proxy = (
                operator.output(self.scratch_spread_proxy, coupling, injection) if self.carries else mapped
            )
            for _ in range(self.inner_steps - 1):
                proxy = operator.output(self.graph.times(proxy), coupling, injection)
            spread_proxy = self.graph.times(proxy)
            mapped_proxy = operator.output(spread_proxy, coupling, injection)
            if self.carries:
                self.scratch_spread_proxy.copy_(spread_proxy)

            residual = self.z - mapped
            active, active_proxy = residual, proxy.sub_(mapped_proxy)
            if operator.rectifies_output:
                active, active_proxy = _masked(active, mapped), _masked(active_proxy, mapped_proxy)

            to_coupling = self.gamma * (spread_proxy.T @ active_proxy - spread.T @ active)
            to_injection = active_proxy.sub_(active)
            if operator.rectifies_injection:
                to_injection = _masked(to_injection, injection)
            operator.theta.grad = self.gamma * (self.inputs.T @ to_injection)
            if operator.bias.requires_grad:
                operator.bias.grad = self.gamma * to_injection.sum(0)
            to_z = self.graph.transpose_times(active @ (-self.gamma * coupling.T))
            self.z.grad = to_z.add_(residual, alpha=self.gamma)
        coupling.backward(to_coupling)
        return torch.dot(residual.ravel(), residual.ravel()).sqrt()
