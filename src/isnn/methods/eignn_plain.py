"""EIGNN-plain (Liu et al., 2021): the fixed point of α A Z h(W) + X Θ, in closed form."""

from typing import TYPE_CHECKING

from pydantic import Field, PositiveFloat

from isnn.graph.problem import Problem
from isnn.io.settings import OpenFraction
from isnn.nn import meanings
from isnn.nn.params import SolverParams

if TYPE_CHECKING:
    from isnn.nn.learner import PooledLearner

VERSION = 1


class Params(SolverParams):
    feature_scale: PositiveFloat | None = 0.03
    alpha: OpenFraction = Field(default=0.8, description=meanings.ALPHA)
    tolerance: PositiveFloat = 1e-6


def build(problem: Problem, params: Params) -> "PooledLearner":
    from isnn.nn import implicit

    return implicit.PlainEignn(problem, params, params.alpha)
