"""Spreads values over the graph, for label propagation and feature propagation."""

import numpy as np
from pydantic import Field, PositiveInt
from scipy.sparse import csr_array

from isnn.graph.matrices import normalised, with_self_loops
from isnn.io.settings import OpenFraction
from isnn.methods.common.params import FittedOnceParams


class PropagationParams(FittedOnceParams):
    alpha: OpenFraction = Field(
        default=0.95, description="The share of a value that is left after it crosses an edge, between 0 and 1."
    )
    steps: PositiveInt = Field(default=100, description="The most edges that a value crosses.")


def propagated(adjacency: csr_array, values: np.ndarray, params: PropagationParams) -> np.ndarray:
    """Return Σ αᵏ Aᵏ V for k up to `steps` (Zhou et al., 2004). Double precision keeps what comes from far away."""
    one_step = params.alpha * normalised(with_self_loops(adjacency.astype(np.float64)))
    total = values.astype(np.float64)
    for _ in range(params.steps):
        total = values + one_step @ total
    return total
