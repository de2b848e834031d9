"""Presents a model that `precompute` has fitted to the training loop, which has only to validate it."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array
from torch import Tensor, nn

from isnn.graph.problem import Problem
from isnn.nn.learner import Learner
from isnn.nn.params import MethodParams


class Fitted(Learner):
    """A subgraph's embedding is its logits."""

    def __init__(self, problem: Problem, params: MethodParams, logits: Callable[[csr_array], np.ndarray]) -> None:
        super().__init__(problem, params)
        self.logits = logits
        self.head = nn.Identity()

    def embed(self, split: str) -> Tensor:
        return self.embed_new(self.problem.members[self.problem.rows(split)])

    def embed_new(self, members: csr_array) -> Tensor:
        return self.upload(self.logits(members))

    def train_epoch(self) -> tuple[Tensor, ...]:
        return (self.loss(self.embed("train"), self.targets),)
