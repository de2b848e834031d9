"""GCN-plain: two graph convolutions, then pooling."""

from typing import TYPE_CHECKING

from pydantic import Field, PositiveFloat

from isnn.graph.matrices import Pooling, normalised, with_self_loops
from isnn.graph.problem import Problem
from isnn.nn import meanings
from isnn.nn.params import MethodParams

if TYPE_CHECKING:
    from isnn.nn.learner import PooledLearner

VERSION = 1


class Params(MethodParams):
    feature_scale: PositiveFloat | None = 0.03
    pooling: Pooling = Field(default="sum", description=meanings.POOLING)


def build(problem: Problem, params: Params) -> "PooledLearner":
    from torch import Tensor, nn

    from isnn.nn.layers import glorot
    from isnn.nn.learner import PooledLearner
    from isnn.nn.sparse import SparseMatrix

    class Gcn(PooledLearner):
        """A ReLU(A X Θ₁ + b₁) Θ₂ + b₂, with the constant A X computed once."""

        spread_features: Tensor

        def __init__(self, problem: Problem, params: Params) -> None:
            super().__init__(problem, params, params.pooling)
            graph = normalised(with_self_loops(problem.adjacency))
            self.graph = SparseMatrix(graph, symmetric=True)
            self.constant("spread_features", graph @ problem.features)
            inputs, width = problem.features.shape[1], params.width
            self.first, self.second = nn.Linear(inputs, width), nn.Linear(width, width)
            for layer in (self.first, self.second):
                layer.weight = glorot(layer.out_features, layer.in_features)
                nn.init.zeros_(layer.bias)

        def embed_nodes(self) -> Tensor:
            return self.second(self.graph @ self.first(self.spread_features).relu_())

    return Gcn(problem, params)
