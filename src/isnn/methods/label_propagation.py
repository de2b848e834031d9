"""Label propagation: each training subgraph's labels spread from its members, and a subgraph takes what reaches it."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array
from scipy.special import logit

from isnn.graph.matrices import pooled, pooling_matrix
from isnn.graph.problem import Problem
from isnn.io.files import Arrays
from isnn.methods.common.predictor import Fitted, Predictor
from isnn.methods.common.propagation import PropagationParams, propagated

VERSION = 1
USES_FEATURES = False

# No class's share is nearer to 0 or to 1 than this, so that its logit is finite.
_LEAST_SHARE = 1e-6

Params = PropagationParams


def fit(problem: Problem, params: Params, rng: np.random.Generator) -> Iterator[Fitted]:
    # A subgraph votes for each of its classes, and the last column counts all votes.
    votes = np.column_stack([problem.train_labels, np.ones(len(problem.train_labels))])
    if problem.train_weights is not None:
        votes *= problem.train_weights[:, None]
    at_members = pooling_matrix(problem.members[problem.rows("train")], "mean").T @ votes
    arrays = {"votes": propagated(problem.adjacency, at_members, params), "all_votes": votes.sum(axis=0)}
    yield Fitted(arrays, predictor(problem, params, arrays))


def predictor(problem: Problem, params: Params, arrays: Arrays) -> Predictor:
    def logits(members: csr_array) -> np.ndarray:
        votes = pooled(members, arrays["votes"])
        # A subgraph that no vote reaches gets the shares that the classes have in training.
        votes[votes[:, -1] == 0] = arrays["all_votes"]
        shares = (votes[:, :-1] / votes[:, -1:]).clip(_LEAST_SHARE, 1 - _LEAST_SHARE)
        return (logit(shares) if problem.multilabel else np.log(shares)).astype(np.float32)

    return Predictor(logits)
