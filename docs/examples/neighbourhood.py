"""A method of your own that is fitted once: a logistic regression on the nodes in and next to a subgraph."""

from pydantic import PositiveFloat
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

import isnn

USES_FEATURES = False


class Params(isnn.MethodParams):
    c: PositiveFloat = 10.0


def estimator(problem: isnn.Problem, params: Params) -> Pipeline:
    with_neighbours = FunctionTransformer(lambda members: members + members @ problem.adjacency)
    return make_pipeline(with_neighbours, TfidfTransformer(), LogisticRegression(C=params.c, max_iter=1000))
