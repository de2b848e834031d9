"""A stack of models that each see one side of a subgraph. docs/auto.md describes them."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from isnn.graph.problem import Problem
from isnn.io.files import Arrays
from isnn.methods.common.params import FittedOnceParams
from isnn.methods.common.predictor import Fitted, Predictor

VERSION = 4
USES_COVARIATES = True
USES_FEATURES = False
USES_GROUPS = True
USES_OWN_FEATURES = True
USES_TORCH = True


class Params(FittedOnceParams):
    feature_scale: PositiveFloat | None = None
    inner_folds: Annotated[int, Field(ge=2, le=20)] = 5
    # In each forest, on small data. Larger data gets down to a quarter of them.
    trees: PositiveInt = 200


def fit(problem: Problem, params: Params, rng: np.random.Generator) -> Iterator[Fitted]:
    from isnn.methods.auto.ensemble import Ensemble, fit_ensemble

    arrays = fit_ensemble(problem, params, rng)
    ensemble = Ensemble(problem, params, arrays)
    yield Fitted(arrays, ensemble.predictor(), ensemble.model_scores())


def predictor(problem: Problem, params: Params, arrays: Arrays) -> Predictor:
    from isnn.methods.auto.ensemble import Ensemble

    return Ensemble(problem, params, arrays).predictor()
