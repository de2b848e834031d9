"""A method of your own: smooth the features over the graph, map them linearly, pool and classify."""

import torch
from pydantic import NonNegativeInt

import isnn


class Params(isnn.MethodParams):
    hops: NonNegativeInt = 2


class Smoothed(isnn.PooledLearner):
    def __init__(self, problem: isnn.Problem, params: Params) -> None:
        super().__init__(problem, params)
        features, degrees = problem.features, problem.adjacency.sum(axis=1)[:, None]
        for _ in range(params.hops):
            features = (features + problem.adjacency @ features) / (1 + degrees)
        self.constant("smoothed", features)
        self.linear = torch.nn.Linear(features.shape[1], params.width)

    def embed_nodes(self) -> torch.Tensor:
        return self.linear(self.smoothed)


def build(problem: isnn.Problem, params: Params) -> isnn.Learner:
    return Smoothed(problem, params)
