"""Trains ISNN's model on Equation 1 itself, by solving for the fixed point in every epoch."""

import torch
from torch import Tensor

from isnn.graph.problem import Problem
from isnn.methods.isnn.network import IsnnForNewSubgraphs
from isnn.methods.isnn_solved import Params
from isnn.nn.fixed_point import Map, pass_back, solve


class Solved(IsnnForNewSubgraphs):
    params: Params
    diagnostics = ("solver_residual",)
    capturable = False

    def train_epoch(self) -> tuple[Tensor, ...]:
        # After the first epoch Z is settled already, unless E_s has just been built.
        self.settle()
        loss = self.set_gradients()
        self.descend()
        return loss, self.settle()

    @torch.no_grad()
    def settle(self) -> Tensor:
        """Bring Z to the fixed point of the present weights, and return the solver's residual."""
        lower = self.lower
        coupling = lower.operator.coupling()
        psi = lower.operator.psi(lower.inputs)
        z, residual = self._solve(lambda spread: lower.operator.output(spread, coupling, psi), lower.z)
        lower.z.copy_(z)
        return residual

    def set_gradients(self) -> Tensor:
        """The operator's gradient is that of ⟨u, f(Z)⟩, where u = ∂F/∂Z + α A u h(W)ᵀ. Z itself gets none."""
        lower = self.lower
        loss = self.loss(self.head(self.embed("train")), self.targets)
        loss.backward()
        gradient = lower.z.grad
        assert gradient is not None
        lower.z.grad = None

        coupling = lower.operator.coupling().detach()
        adjoint, _ = self._solve(lambda spread: torch.addmm(gradient, spread, coupling.T), gradient)
        f = lower.operator.as_function_of_z(lower.graph, lower.inputs)
        pass_back(f(lower.z.detach()), adjoint)
        return loss.detach()

    def _solve(self, f_of_spread: Map, start: Tensor) -> tuple[Tensor, Tensor]:
        times = self.lower.graph.links.times
        solution = solve(times, f_of_spread, times(start.detach()), self.params.tolerance, self.params.max_steps)
        return solution.value, solution.residual


def build(problem: Problem, params: Params) -> Solved:
    return Solved(problem, params)
