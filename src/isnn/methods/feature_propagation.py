"""Feature propagation: the node features spread over the graph, and a linear SVM reads each subgraph's mean of them."""

from collections.abc import Iterator

import numpy as np
from pydantic import Field, PositiveFloat
from scipy.sparse import csr_array

from isnn.graph.matrices import pooled, pooling_matrix
from isnn.graph.problem import Problem
from isnn.io.files import Arrays
from isnn.methods.common import svm
from isnn.methods.common.predictor import Fitted, Predictor
from isnn.methods.common.propagation import PropagationParams, propagated
from isnn.nn import meanings

VERSION = 1


class Params(PropagationParams):
    c: PositiveFloat = Field(default=1.0, description=meanings.C)


def fit(problem: Problem, params: Params, rng: np.random.Generator) -> Iterator[Fitted]:
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import LinearSVC

    features = propagated(problem.adjacency, problem.features, params)
    means = pooling_matrix(problem.members[problem.rows("train")], "mean") @ features
    # Once each column has the same spread, it no longer matters how faint a feature has become on its way.
    scaler = StandardScaler().fit(means)
    vectors = csr_array(scaler.transform(means))
    weights, bias = svm.fit_each_class(LinearSVC(C=params.c, random_state=0), vectors, problem)
    arrays = {"node_logits": scaler.transform(features) @ weights + bias}
    yield Fitted(arrays, predictor(problem, params, arrays))


def predictor(problem: Problem, params: Params, arrays: Arrays) -> Predictor:
    def logits(members: csr_array) -> np.ndarray:
        return pooled(pooling_matrix(members, "mean"), arrays["node_logits"]).astype(np.float32)

    return Predictor(logits)
