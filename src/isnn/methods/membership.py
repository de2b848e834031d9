"""A linear SVM on which nodes a subgraph has. It sees no edge and no feature."""

from typing import TYPE_CHECKING

from pydantic import PositiveFloat, PositiveInt

from isnn.graph.matrices import Pooling, pooling_matrix
from isnn.graph.problem import Problem
from isnn.io.files import Arrays
from isnn.methods.common.predictor import Predictor
from isnn.nn.params import MethodParams

if TYPE_CHECKING:
    from isnn.nn.learner import Learner

VERSION = 1
USES_FEATURES = False
USES_GPU = False
USES_EDGES = False


class Params(MethodParams):
    pooling: Pooling = "size"
    c: PositiveFloat = 1.0
    max_epochs: PositiveInt | None = 1


def build(problem: Problem, params: Params) -> "Learner":
    from isnn.nn.svm import Svm

    return Svm(problem, params, lambda members: [pooling_matrix(members, params.pooling)], params.c, pairwise=False)


def predictor(problem: Problem, params: Params, state: Arrays) -> Predictor:
    weights, bias = state["weights"], state["bias"]
    return Predictor(lambda members: pooling_matrix(members, params.pooling) @ weights + bias, lambda scores: scores)
