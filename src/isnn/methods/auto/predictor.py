"""A fitted stack's predictions, which need no torch."""

from isnn.graph.problem import Problem
from isnn.io.files import Arrays
from isnn.methods.auto import Params
from isnn.methods.auto.ensemble import Ensemble
from isnn.methods.common.predictor import Predictor, channel_sum


def predictor(problem: Problem, params: Params, state: Arrays, later: Problem | None = None) -> Predictor:
    ensemble = Ensemble(problem, params, problem.precomputed, later)
    return Predictor(ensemble.embed, channel_sum(state["head.bias"]), ensemble.embed_rests)
