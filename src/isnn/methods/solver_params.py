"""The parameters of the methods that solve for a true fixed point."""

from pydantic import PositiveFloat, PositiveInt

from isnn.graph.matrices import Pooling
from isnn.settings import MethodParams


class SolverParams(MethodParams):
    pooling: Pooling = "sum"
    # On the largest change in a step, relative to the largest entry.
    tolerance: PositiveFloat = 3e-6
    max_steps: PositiveInt = 300
