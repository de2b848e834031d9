"""MLP: two layers on the node features, then pooling. It never sees an edge."""

from typing import TYPE_CHECKING

from pydantic import Field

from isnn.graph.matrices import Pooling
from isnn.graph.problem import Problem
from isnn.nn import meanings
from isnn.nn.params import MethodParams

if TYPE_CHECKING:
    from isnn.nn.learner import PooledLearner

VERSION = 1


class Params(MethodParams):
    pooling: Pooling = Field(default="sum", description=meanings.POOLING)


def build(problem: Problem, params: Params) -> "PooledLearner":
    from torch import Tensor, nn

    from isnn.nn.learner import PooledLearner

    class Mlp(PooledLearner):
        features: Tensor

        def __init__(self, problem: Problem, params: Params) -> None:
            super().__init__(problem, params, params.pooling)
            self.constant("features", problem.features)
            inputs, width = problem.features.shape[1], params.width
            self.layers = nn.Sequential(nn.Linear(inputs, width), nn.ReLU(inplace=True), nn.Linear(width, width))

        def embed_nodes(self) -> Tensor:
            return self.layers(self.features)

    return Mlp(problem, params)
