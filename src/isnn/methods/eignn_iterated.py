"""EIGNN-plain's model, with its fixed point and its gradient found by iteration in every epoch.

The iterative form is the one that scales to the paper's graphs as published, so it is the fair rival for times.
"""

from typing import TYPE_CHECKING

from isnn.graph.problem import Problem
from isnn.methods import eignn_plain

if TYPE_CHECKING:
    from isnn.nn.learner import PooledLearner

VERSION = 1

Params = eignn_plain.Params


def build(problem: Problem, params: Params) -> "PooledLearner":
    from isnn.nn.implicit import IteratedLearner
    from isnn.nn.operators import EignnOperator

    return IteratedLearner(problem, params, EignnOperator(problem.features.shape[1], params.width, params.alpha))
