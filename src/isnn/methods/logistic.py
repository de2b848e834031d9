"""scikit-learn's logistic regression on which nodes a subgraph has. It sees no edge and no feature."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat
from scipy.sparse import csr_array

from isnn.graph.matrices import pooled, pooling_matrix
from isnn.graph.problem import Problem
from isnn.graph.rarity import rarity_of, rarity_vectors
from isnn.io.files import Arrays
from isnn.methods.common.params import FittedOnceParams
from isnn.methods.common.predictor import Fitted, Predictor
from isnn.nn import meanings

VERSION = 1
USES_FEATURES = False
USES_EDGES = False

# This is the logit of a label that every training subgraph has.
_CERTAIN = 10.0


class Params(FittedOnceParams):
    weighting: Literal["tf_idf", "size", "sum"] = Field(
        default="tf_idf",
        description="What a member counts for in its subgraph's vector. With sum, each counts 1. With size, the "
        "vector is then scaled to the length 1. With tf_idf, rare nodes also count for more.",
    )
    c: PositiveFloat = Field(default=10.0, description=meanings.C)


def fit(problem: Problem, params: Params, rng: np.random.Generator) -> Iterator[Fitted]:
    from sklearn.linear_model import LogisticRegression

    members = problem.members[problem.rows("train")]
    counts = np.bincount(members.indices, minlength=members.shape[1])
    rarity = rarity_of(members.shape[0], counts)
    used = np.flatnonzero(counts)
    vectors = _vectors(members, rarity, params)[:, used].astype(np.float64)
    model = LogisticRegression(C=params.c, max_iter=1000)
    weights = np.zeros((members.shape[1], problem.class_count), np.float32)
    bias = np.zeros(problem.class_count, np.float32)
    if problem.multilabel:
        for column, has_label in enumerate(problem.train_labels.T):
            if has_label.all():
                bias[column] = _CERTAIN
                continue
            model.fit(vectors, has_label, problem.train_weights)
            weights[used, column] = model.coef_[0]
            bias[column] = model.intercept_[0]
    else:
        model.fit(vectors, problem.train_labels.argmax(axis=1), problem.train_weights)
        # Of two classes, scikit-learn scores only the second.
        scored = slice(problem.class_count - len(model.coef_), None)
        weights[used, scored] = model.coef_.T
        bias[scored] = model.intercept_
    arrays = {"rarity": rarity, "weights": weights, "bias": bias}
    yield Fitted(arrays, predictor(problem, params, arrays))


def _vectors(members: csr_array, rarity: np.ndarray, params: Params) -> csr_array:
    if params.weighting == "tf_idf":
        return rarity_vectors(members, rarity)
    return pooling_matrix(members, params.weighting)


def predictor(problem: Problem, params: Params, arrays: Arrays) -> Predictor:
    rarity, weights, bias = arrays["rarity"], arrays["weights"], arrays["bias"]
    return Predictor(lambda members: (pooled(_vectors(members, rarity, params), weights) + bias).astype(np.float32))
