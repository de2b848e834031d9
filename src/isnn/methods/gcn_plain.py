"""GCN-plain: two graph convolutions, then pooling."""

from typing import TYPE_CHECKING

from isnn.graph.matrices import Pooling
from isnn.problem import Problem
from isnn.settings import MethodParams

if TYPE_CHECKING:
    from isnn.nn.learner import Learner


class Params(MethodParams):
    pooling: Pooling = "sum"


def build(problem: Problem, params: Params) -> "Learner":
    from isnn.models.gcn import Gcn

    return Gcn(problem, params, params.pooling)
