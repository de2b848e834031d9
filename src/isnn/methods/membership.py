"""A linear SVM on which nodes a subgraph has. It sees no edge and no feature."""

from collections.abc import Iterator

import numpy as np
from pydantic import Field, PositiveFloat

from isnn.graph.matrices import Pooling, pooling_matrix
from isnn.graph.problem import Problem
from isnn.io.files import Arrays
from isnn.methods.common import svm
from isnn.methods.common.params import FittedOnceParams
from isnn.methods.common.predictor import Fitted, Predictor
from isnn.nn import meanings

VERSION = 1
USES_FEATURES = False
USES_EDGES = False


class Params(FittedOnceParams):
    pooling: Pooling = Field(default="size", description=meanings.POOLING)
    c: PositiveFloat = Field(default=1.0, description=meanings.C)


def fit(problem: Problem, params: Params, rng: np.random.Generator) -> Iterator[Fitted]:
    from sklearn.svm import LinearSVC

    vectors = pooling_matrix(problem.members[problem.rows("train")], params.pooling)
    weights, bias = svm.fit_each_class(LinearSVC(C=params.c, random_state=0), vectors, problem)
    arrays = {"weights": weights, "bias": bias}
    yield Fitted(arrays, predictor(problem, params, arrays))


def predictor(problem: Problem, params: Params, arrays: Arrays) -> Predictor:
    weights, bias = arrays["weights"], arrays["bias"]
    return Predictor(lambda members: pooling_matrix(members, params.pooling) @ weights + bias)
