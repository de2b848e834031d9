"""The fixed point of an operator by iteration, and its implicit gradient."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from isnn.nn.operators import EignnOperator, IgnnOperator
from isnn.nn.sparse import SparseMatrix

Map = Callable[[Tensor], Tensor]


class Solution(NamedTuple):
    value: Tensor
    spread: Tensor
    """The graph's product with the iterate before `value`."""
    residual: Tensor
    """max |f(Z) − Z| / max |f(Z)|, at the last step."""
    steps: int


def _largest(values: Tensor) -> Tensor:
    low, high = torch.aminmax(values)
    return torch.maximum(-low, high)


@torch.no_grad()
def solve(times: Map, f: Map, guess: Tensor, tolerance: float, max_steps: int) -> Solution:
    """Iterate the contraction Z ← f(times(Z)) from f(guess), until a step changes next to nothing."""
    current = f(guess)
    for step in range(1, max_steps + 1):
        spread = times(current)
        mapped = f(spread)
        residual = _largest(current.sub_(mapped)) / _largest(mapped).clamp(min=1e-30)
        # This waits for the device. A host that ran ahead would queue many needless steps, and timings would show them.
        # NaN stops the iteration too; the loop records the run as diverged.
        if not residual > tolerance or step == max_steps:
            break
        current = mapped
    return Solution(mapped, spread, residual, step)


def pass_back(output: Tensor, gradient: Tensor) -> None:
    """Do what `output.backward(gradient)` does. That would import SymPy, in the middle of a timed epoch."""
    (output * gradient).sum().backward()


class Equilibrium(nn.Module):
    """Z = f(Z) on a symmetric graph. A solve starts from the last epoch's last product, which spares it one."""

    inputs: Tensor
    state: Tensor
    scratch_spread: Tensor
    scratch_spread_adjoint: Tensor
    scratch_report: Tensor

    def __init__(
        self,
        operator: EignnOperator | IgnnOperator,
        graph: SparseMatrix,
        inputs: Tensor,
        tolerance: float,
        max_steps: int,
    ) -> None:
        super().__init__()
        self.operator, self.graph, self.tolerance, self.max_steps = operator, graph, tolerance, max_steps
        self.register_buffer("inputs", inputs, persistent=False)
        self.register_buffer("state", torch.zeros(len(inputs), len(operator.bias)))
        self.register_buffer("scratch_spread", torch.zeros_like(self.state))
        self.register_buffer("scratch_spread_adjoint", torch.zeros_like(self.state))
        self.register_buffer("scratch_report", torch.zeros(3))

    @torch.no_grad()
    def settle(self) -> None:
        """Bring `state` to the fixed point of the present weights."""
        coupling = self.operator.coupling()
        psi = self.operator.psi(self.inputs)
        solution = self._solve(lambda spread: self.operator.output(spread, coupling, psi), self.scratch_spread)
        self.state.copy_(solution.value)

    def backward(self, gradient: Tensor) -> None:
        """Give the weights their gradient, from that of the settled state: solve u = σ′ (gradient + A u Hᵀ)."""
        coupling = self.operator.coupling()
        # These are the slopes of IGNN's ReLU, as no entry is negative. EIGNN is linear.
        slopes = self.state.sign() if isinstance(self.operator, IgnnOperator) else None

        def transposed(spread: Tensor) -> Tensor:
            adjoint = torch.addmm(gradient, spread, coupling.T)
            return adjoint if slopes is None else adjoint.mul_(slopes)

        solution = self._solve(transposed, self.scratch_spread_adjoint)
        # H's gradient is Zᵀ A u, and the solve has left A u.
        pass_back(coupling, (solution.spread.T @ self.state).T)
        pass_back(self.operator.psi(self.inputs), solution.value)

    def take_report(self) -> tuple[Tensor, ...]:
        """Return the worst residual, the steps and the misses of the tolerance, over the solves since the last call."""
        report = self.scratch_report.clone()
        self.scratch_report.zero_()
        return report.unbind()

    def _solve(self, f: Map, held_spread: Tensor) -> Solution:
        solution = solve(self.graph.times, f, held_spread, self.tolerance, self.max_steps)
        held_spread.copy_(solution.spread)
        worst, steps, misses = self.scratch_report
        worst.copy_(torch.maximum(worst, solution.residual))
        steps.add_(solution.steps)
        misses.add_(solution.residual > self.tolerance)
        return solution
