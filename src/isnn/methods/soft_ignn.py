"""Soft IGNN: IGNN's operator on the base graph, trained by Algorithm 1."""

from typing import TYPE_CHECKING

from pydantic import Field

from isnn.graph.problem import Problem
from isnn.io.settings import OpenFraction
from isnn.nn import meanings
from isnn.nn.params import BilevelParams

if TYPE_CHECKING:
    from isnn.nn.learner import Learner

VERSION = 1


class Params(BilevelParams):
    kappa: OpenFraction = Field(default=0.95, description=meanings.KAPPA)


def build(problem: Problem, params: Params) -> "Learner":
    from isnn.nn.isnn import BilevelLearner
    from isnn.nn.operators import IgnnOperator, base_graph

    operator = IgnnOperator(problem.features.shape[1], params.width, params.kappa)
    return BilevelLearner(problem, params, operator, base_graph(problem))
