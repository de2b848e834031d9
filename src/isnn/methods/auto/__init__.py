"""A stack of members that each see one side of a subgraph. docs/auto.md describes them."""

from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from isnn.graph.problem import Problem
from isnn.nn.params import MethodParams

VERSION = 4
TAKES_LATER_GRAPHS = True
USES_COVARIATES = True
USES_FEATURES = False
USES_GPU = False
USES_GROUPS = True
USES_OWN_FEATURES = True


class Params(MethodParams):
    # The members are fitted and weighted before the first epoch, which only validates the result.
    max_epochs: PositiveInt | None = 1
    feature_scale: PositiveFloat | None = None
    inner_folds: Annotated[int, Field(ge=2, le=20)] = 5
    # In each forest, on small data. Larger data gets down to a quarter of them.
    trees: PositiveInt = 200


def precompute(problem: Problem, params: Params, rng: np.random.Generator, epochs: int) -> dict[str, np.ndarray]:
    from isnn.methods.auto.ensemble import fit_ensemble

    return fit_ensemble(problem, params, rng)
