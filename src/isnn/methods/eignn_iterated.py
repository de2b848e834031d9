"""EIGNN-plain, with each epoch iterating to find the fixed point and its gradient.

Our `eignn_plain` is quicker, by a closed form of our own. So this form is the fair rival for ISNN's time.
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
