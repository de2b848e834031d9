"""Soft EIGNN: EIGNN's operator on the base graph, trained by Algorithm 1."""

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
    alpha: OpenFraction = Field(default=0.8, description=meanings.ALPHA)


def build(problem: Problem, params: Params) -> "Learner":
    from isnn.nn.isnn import BilevelLearner
    from isnn.nn.operators import EignnOperator, base_graph

    operator = EignnOperator(problem.features.shape[1], params.width, params.alpha)
    return BilevelLearner(problem, params, operator, base_graph(problem))
