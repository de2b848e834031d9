"""V-PBGD (Shen and Chen, 2023), which differs from Algorithm 1 in its proxy alone, and the tracing of either."""

from functools import partial

import torch
from torch import Tensor

from isnn.graph.problem import Problem
from isnn.methods.isnn.network import IsnnForNewSubgraphs
from isnn.methods.isnn_vpbgd import Params
from isnn.nn.isnn import InnerLoop, Map, fixed_point_steps, lower_objective


def gradient_steps(f: Map, z: Tensor, f_of_z: Tensor, inner_steps: int, inner_lr: float) -> Tensor:
    """Return Ẑ after K steps of Ẑ ← Ẑ − β ∇g(Ẑ) from Z. β is `inner_lr`."""
    proxy = z
    for step in range(inner_steps):
        g = lower_objective(proxy, f_of_z if step == 0 else f(proxy))
        # The penalty's own gradient passes through f(Z) again.
        (gradient,) = torch.autograd.grad(g, proxy, retain_graph=True)
        proxy = proxy.detach().sub(gradient, alpha=inner_lr).requires_grad_()
    return proxy


class Vpbgd(IsnnForNewSubgraphs):
    params: Params

    def inner_loop(self) -> InnerLoop:
        if self.params.inner_loop == "fixed_point":
            return fixed_point_steps
        return partial(gradient_steps, inner_lr=self.params.inner_lr)


class Traced(Vpbgd):
    """Records each epoch's stationarity before its step, and its gradients as Remark 3.9 counts them."""

    diagnostics = (*Vpbgd.diagnostics, "stationarity", "gradients")
    capturable = False

    def train_epoch(self) -> tuple[Tensor, ...]:
        figures = super().train_epoch()
        inner_gradients = self.params.inner_steps if self.params.inner_loop == "gradient" else 0
        return *figures, self.last_stationarity, self.last_stationarity.new_full((), inner_gradients + 1)

    def descend(self) -> None:
        self.last_stationarity = self.stationarity()
        super().descend()

    def stationarity(self) -> Tensor:
        """Return Theorem 3.8's norm of the exact gradient of Equation 4, with the optimiser's weight decay.

        The epoch's gradients are exact but for the operator's weights, where the proxy stands in for Z*. As g(x, Z*)
        is 0 for every x, the exact ones are those of γ g(x, Z) alone.
        """
        lower = self.lower
        z = lower.z.detach()
        f = lower.operator.as_function_of_z(lower.graph, lower.inputs)
        penalty = self.params.gamma * lower_objective(z, f(z))
        of_operator = list(lower.operator.parameters())
        gradients = {weight: weight.grad for weight in self.parameters() if weight.grad is not None}
        gradients.update(zip(of_operator, torch.autograd.grad(penalty, of_operator), strict=True))
        decay = self.params.weight_decay
        norms = [gradient.add(weight.detach(), alpha=decay).norm() for weight, gradient in gradients.items()]
        return torch.stack(norms).norm()


def build(problem: Problem, params: Params) -> Vpbgd:
    return Traced(problem, params) if params.trace else Vpbgd(problem, params)
