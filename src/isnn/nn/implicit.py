"""IGNN-plain and EIGNN-plain, which classify by the true fixed points of their operators."""

import numpy as np
import torch
from torch import Tensor

from isnn.graph.matrices import pooling_matrix
from isnn.graph.problem import SPLITS, Problem
from isnn.nn.closed_form import ClosedForm
from isnn.nn.fixed_point import Equilibrium
from isnn.nn.learner import PooledLearner
from isnn.nn.operators import EignnOperator, IgnnOperator, base_graph
from isnn.nn.params import SolverParams

_SOLVER_DIAGNOSTICS = ("solver_residual", "solver_steps", "solver_misses")


class IteratedLearner(PooledLearner):
    """Solves for the fixed point in every epoch, and trains by its implicit gradient."""

    diagnostics = _SOLVER_DIAGNOSTICS

    def __init__(self, problem: Problem, params: SolverParams, operator: EignnOperator | IgnnOperator) -> None:
        super().__init__(problem, params, params.pooling)
        graph = base_graph(problem)
        inputs = operator.inputs(torch.tensor(problem.features), graph)
        self.equilibrium = Equilibrium(operator, graph.links, inputs, params.tolerance, params.max_steps)

    def embed_nodes(self) -> Tensor:
        return self.equilibrium.state

    def train_epoch(self) -> tuple[Tensor, ...]:
        if not self.equilibrium.state.any():
            # The first solve is the longest, so it waits until the network is on its device.
            self.equilibrium.settle()
        loss = self.set_gradients()
        self.optimiser.step()
        self.equilibrium.operator.project()
        # This one solve serves both validation and the next epoch's forward pass.
        self.equilibrium.settle()
        return loss, *self.equilibrium.take_report()

    def set_gradients(self) -> Tensor:
        state = self.equilibrium.state.detach().requires_grad_()
        loss = self.loss(self.head(self.pool("train", self.with_node_table(state))), self.targets)
        loss.backward()
        assert state.grad is not None
        self.equilibrium.backward(state.grad)
        return loss.detach()


class PlainEignn(PooledLearner):
    """Takes each subgraph's pooled fixed point from the closed form, and trains by autograd."""

    diagnostics = _SOLVER_DIAGNOSTICS
    figures: Tensor

    def __init__(self, problem: Problem, params: SolverParams, alpha: float) -> None:
        operator = EignnOperator(problem.features.shape[1], params.width, alpha)
        super().__init__(problem, params, params.pooling)
        graph = base_graph(problem)
        form = ClosedForm(operator, graph.links, torch.tensor(problem.features), params.tolerance, params.max_steps)
        self.equilibrium = form
        self.constant("figures", np.array([form.residual, form.steps, form.residual > params.tolerance], np.float32))
        self._kept_terms: dict[torch.device, dict[str, Tensor]] = {}
        self._kept_states: dict[torch.device, Tensor] = {}

    def embed(self, split: str) -> Tensor:
        embeddings = self._terms_of_splits()[split] @ self.equilibrium.coefficients()
        if self.node_table is None:
            return embeddings
        return embeddings + self.pool(split, self.node_table)

    @torch.no_grad()
    def embed_nodes(self) -> Tensor:
        """Return Z, which only new subgraphs need. It is kept until the weights change."""
        device = self.targets.device
        if device not in self._kept_states:
            self._kept_states[device] = self.equilibrium.at_every_node()
        return self._kept_states[device]

    def train_epoch(self) -> tuple[Tensor, ...]:
        self._kept_states.clear()
        return *super().train_epoch(), *self.figures.unbind()

    def _terms_of_splits(self) -> dict[str, Tensor]:
        """The pooled terms are made on first use, when the network is on its device."""
        device = self.targets.device
        if device not in self._kept_terms:
            rows = [self.problem.rows(split) for split in SPLITS]
            pooling = self.sparse(pooling_matrix(self.problem.members[np.concatenate(rows)], self.pooling))
            terms = self.equilibrium.pooled_terms(pooling.times).split([len(part) for part in rows])
            self._kept_terms[device] = dict(zip(SPLITS, terms, strict=True))
        return self._kept_terms[device]
