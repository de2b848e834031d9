"""EIGNN-plain (Liu et al., 2021): the fixed point of α A Z h(W) + X Θ, with its implicit gradient."""

from typing import TYPE_CHECKING

from pydantic import PositiveFloat

from isnn.methods.solver_params import SolverParams
from isnn.problem import Problem
from isnn.settings import OpenFraction

if TYPE_CHECKING:
    from isnn.nn.learner import Learner


class Params(SolverParams):
    feature_scale: PositiveFloat | None = 0.03
    alpha: OpenFraction = 0.8
    tolerance: PositiveFloat = 1e-6


def build(problem: Problem, params: Params) -> "Learner":
    from isnn.models import implicit

    return implicit.Plain(problem, params, implicit.eignn(problem, params.width, params.alpha))
