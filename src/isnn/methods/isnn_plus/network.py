"""ISNN+'s network. A channel's Z solves Z = α A Z + A Θ, and holds one score for each class."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from isnn.graph.matrices import padded_matrix
from isnn.graph.problem import SPLITS, Problem
from isnn.methods.isnn_plus import Params, graph_of
from isnn.methods.isnn_plus.predictor import landmark_map, pool_of, scales_of
from isnn.nn import logistic
from isnn.nn.diffusion import diffuse_together, pooled_after_two_diffusions
from isnn.nn.learner import Learner
from isnn.nn.sparse import SparseMatrix

_POWER_STEPS = 4
_KERNEL_COLUMNS = 64


class ChannelSum(nn.Module):
    bias: Tensor

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.register_buffer("bias", torch.zeros(classes))

    def forward(self, embeddings: Tensor) -> Tensor:
        return embeddings.unflatten(1, (-1, len(self.bias))).sum(1) + self.bias


class IsnnPlus(Learner):
    """The scores are linear in the weights, so it is trained by Nesterov's method with a closed-form gradient.

    The weights are one matrix: each channel's Θ, then a row for each landmark direction, then the bias.
    """

    head: ChannelSum
    z: Tensor
    """Each channel's fixed point on the nodes, then the landmark weights."""
    scratch_weights: Tensor
    scratch_velocity: Tensor
    scratch_steps: Tensor
    scratch_step_size: Tensor

    def __init__(
        self, problem: Problem, params: Params, directions: int, from_landmarks: Callable[[csr_array], np.ndarray]
    ) -> None:
        super().__init__(problem, params)
        self.params, self.from_landmarks, graph = params, from_landmarks, graph_of(problem, params)
        self.graph, self.nodes = SparseMatrix(graph, symmetric=True), problem.members.shape[1]
        self.head = ChannelSum(problem.class_count)
        self.pools = nn.ModuleList(
            SparseMatrix(pool_of(problem, params, problem.members[problem.rows(s)])) for s in SPLITS
        )
        self._kept_landmarks: dict[tuple[str, torch.device], Tensor] = {}
        channels = len(params.alphas)
        self.blocks = [graph.shape[0]] * channels + [directions, 1]
        self.register_buffer("z", torch.zeros(channels * self.nodes + directions, problem.class_count))
        for name in ("weights", "velocity"):
            self.register_buffer(f"scratch_{name}", torch.zeros(sum(self.blocks), problem.class_count))
        self.register_buffer("scratch_steps", torch.tensor(0.0))
        self.register_buffer("scratch_step_size", torch.tensor(0.0))
        self.stepped = False

    def landmarks(self, split: str) -> Tensor:
        """Return a split's coordinates among the landmarks. A model that only predicts never computes them."""
        key = (split, self.z.device)
        if key not in self._kept_landmarks:
            members = self.problem.members[self.problem.rows(split)]
            self._kept_landmarks[key] = torch.from_numpy(self.from_landmarks(members)).to(self.z)
        return self._kept_landmarks[key]

    def embed(self, split: str) -> Tensor:
        return torch.cat(self._scores(self.pools[SPLITS.index(split)], self.landmarks(split), self.z), dim=1)

    def embed_new(self, members: csr_array) -> Tensor:
        landmarks = torch.from_numpy(self.from_landmarks(members)).to(self.z)
        return torch.cat(
            self._scores(self.sparse(pool_of(self.problem, self.params, members)), landmarks, self.z), dim=1
        )

    @torch.no_grad()
    def train_epoch(self) -> tuple[Tensor, ...]:
        weights = self.scratch_weights
        weight_decay = self.params.weight_decay
        if not self.stepped:
            self.stepped = True
            self.scratch_step_size.copy_(self.params.lr / (self._curvature() + weight_decay))
            self.solve(weights)
        logits = self.head(self.embed("train"))
        gradient = self.pull_back(self._errors(logits))
        number = self.scratch_steps.add_(1)
        logistic.nesterov_step(weights, self.scratch_velocity, gradient, number, self.scratch_step_size, weight_decay)
        del gradient
        self.solve(weights)
        return (self.loss(logits, self.targets),)

    def solve(self, weights: Tensor) -> None:
        """Set Z and the bias."""
        self.head.bias.copy_(self.solution(weights, self.z)[0])

    def solution(self, weights: Tensor, z: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Return the bias and the training logits, for weights with any number of columns, and fill `z` if given.

        The scores are centred on the training subgraphs, which keeps the steps large.
        """
        *thetas, of_landmarks, of_bias = weights.split(self.blocks)
        z = torch.cat([*(one[: self.nodes] for one in self._spread(thetas)), of_landmarks], out=z)
        scores = torch.stack(self._scores(self.pools[0], self.landmarks("train"), z)).sum(0)
        bias = logistic.BIAS_SCALE * of_bias[0] - scores.mean(0)
        return bias, scores + bias

    def pull_back(self, errors: Tensor) -> Tensor:
        """Turn the gradient of the training logits into that of the weights.

        This is the transpose of `solve` and pooling.
        """
        centred, channels, pool = errors - errors.mean(0), len(self.params.alphas), self.pools[0]
        assert isinstance(pool, SparseMatrix)
        to_nodes = pool.transpose_times(centred.repeat(channels, 1)).unflatten(0, (channels, -1))
        to_z = nn.functional.pad(to_nodes, (0, 0, 0, self.blocks[0] - self.nodes))
        del to_nodes
        to_landmarks = (centred.T @ self.landmarks("train")).T
        return torch.cat(
            [*self._spread(to_z.unbind()), to_landmarks, logistic.BIAS_SCALE * errors.sum(0, keepdim=True)]
        )

    def kernel(self) -> Tensor:
        """Return the matrix of `solution` after `pull_back`, but without their centring and their bias."""
        train = self.problem.members[self.problem.rows("train")]
        scales = self.upload(np.array(scales_of(self.problem, self.params, train), np.float32))
        members = padded_matrix(train, train.shape[0], self.blocks[0])
        pool = self.sparse(members)
        landmarks = self.landmarks("train")
        kernel = landmarks @ landmarks.T
        for start in range(0, len(kernel), _KERNEL_COLUMNS):
            columns = slice(start, start + _KERNEL_COLUMNS)
            inputs = self.upload(members[columns].T.toarray(order="C"))
            of_channels = pooled_after_two_diffusions(
                self.graph.times, pool.times, inputs, self.params.alphas, self.params.tolerance
            )
            kernel[:, columns] += (scales[:, :, None] * of_channels * scales[:, None, columns]).sum(0)
        return kernel

    def _errors(self, logits: Tensor) -> Tensor:
        """Return the gradient of the loss, summed over the training rows, at their logits."""
        errors = logits.sigmoid() if self.problem.multilabel else logits.softmax(dim=-1)
        errors.sub_(self.targets)
        return errors if self.problem.train_weights is None else errors.mul_(self.row_weights)

    def _curvature(self) -> Tensor:
        def kernel(errors: Tensor) -> Tensor:
            _, logits = self.solution(self.pull_back(errors), self.z)
            return logits

        start = self.upload(np.random.default_rng(0).standard_normal(tuple(self.targets.shape))).to(self.z)
        return logistic.curvature(kernel, start, self._row_weights(), self.problem.multilabel, _POWER_STEPS)

    def _row_weights(self) -> Tensor | None:
        return None if self.problem.train_weights is None else self.row_weights

    def _spread(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        return diffuse_together(self.graph.times, inputs, self.params.alphas, self.params.tolerance)

    def _scores(self, pool: nn.Module, landmarks: Tensor, z: Tensor) -> list[Tensor]:
        assert isinstance(pool, SparseMatrix)
        channels = len(self.params.alphas)
        on_nodes, of_landmarks = z.split([channels * self.nodes, self.blocks[-2]])
        return [*pool.times(on_nodes).unflatten(0, (channels, -1)), landmarks @ of_landmarks]


def build(problem: Problem, params: Params) -> IsnnPlus:
    return IsnnPlus(problem, params, *landmark_map(problem, params))
