"""The majority class. Every subgraph gets the shares that the classes have in training."""

from collections.abc import Iterator

import numpy as np
from scipy.special import logit

from isnn.graph.problem import Problem
from isnn.io.files import Arrays
from isnn.methods.common.params import FittedOnceParams
from isnn.methods.common.predictor import Fitted, Predictor

VERSION = 1
USES_FEATURES = False
USES_EDGES = False

# A label that every training subgraph has gets this share less than all, so that its logit is finite.
_LEAST_SHARE = 1e-6

Params = FittedOnceParams


def fit(problem: Problem, params: Params, rng: np.random.Generator) -> Iterator[Fitted]:
    shares = np.average(problem.train_labels, axis=0, weights=problem.train_weights).astype(np.float32)
    logits = logit(shares.clip(_LEAST_SHARE, 1 - _LEAST_SHARE)) if problem.multilabel else np.log(shares)
    arrays = {"logits": logits}
    yield Fitted(arrays, predictor(problem, params, arrays))


def predictor(problem: Problem, params: Params, arrays: Arrays) -> Predictor:
    logits = arrays["logits"]
    return Predictor(lambda members: np.tile(logits, (members.shape[0], 1)))
