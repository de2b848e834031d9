"""A stack of models that each see one side of a subgraph. docs/auto.md describes them.

The models load scikit-learn, torch and SciPy's solvers only to be fitted. `isnn predict` needs none of them, and
takes 1.0 s on PPI-BP, where it would take 2.2 s with torch and 1.8 s with scikit-learn.
"""

from collections.abc import Iterator

import numpy as np

from isnn.graph.problem import Problem
from isnn.graph.repeats import with_repeats_summed
from isnn.io.files import Arrays
from isnn.methods.auto.ensemble import Ensemble
from isnn.methods.auto.fitting import fit_ensemble
from isnn.methods.auto.params import VERSION as VERSION
from isnn.methods.auto.params import Params as Params
from isnn.methods.common.predictor import Fitted, Predictor

USES_COVARIATES = True
USES_FEATURES = False
USES_GROUPS = True
USES_OWN_FEATURES = True


def fit(problem: Problem, params: Params, rng: np.random.Generator) -> Iterator[Fitted]:
    problem = with_repeats_summed(problem)
    arrays = fit_ensemble(problem, params, rng)
    ensemble = Ensemble(problem, params, arrays)
    yield Fitted(arrays, ensemble.predictor(), ensemble.model_scores())


def predictor(problem: Problem, params: Params, arrays: Arrays) -> Predictor:
    return Ensemble(with_repeats_summed(problem), params, arrays).predictor()
