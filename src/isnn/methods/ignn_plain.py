"""IGNN-plain (Gu et al., 2020): the fixed point of ReLU(A Z W + A X Ω), with its implicit gradient."""

from typing import TYPE_CHECKING

from pydantic import Field

from isnn.graph.problem import Problem
from isnn.io.settings import OpenFraction
from isnn.nn import meanings
from isnn.nn.params import SolverParams

if TYPE_CHECKING:
    from isnn.nn.learner import PooledLearner

VERSION = 1


class Params(SolverParams):
    kappa: OpenFraction = Field(default=0.95, description=meanings.KAPPA)


def build(problem: Problem, params: Params) -> "PooledLearner":
    from isnn.nn.implicit import IteratedLearner
    from isnn.nn.operators import IgnnOperator

    return IteratedLearner(problem, params, IgnnOperator(problem.features.shape[1], params.width, params.kappa))
