"""The fixed point of Z = α A Z + U, for a symmetric A whose spectral radius is at most 1."""

import math
from collections.abc import Callable
from typing import Any


def diffuse(times: Callable[[Any], Any], inputs: Any, alpha: float, tolerance: float) -> Any:
    """Chebyshev's iteration, on arrays or tensors. `times` multiplies by A.

    The count of steps is fixed beforehand, to bring the error below `tolerance` times the solution's norm. So the
    result is a symmetric linear map of `inputs`, and the same call carries a gradient back exactly.
    """
    rate = alpha / (1 + math.sqrt(1 - alpha**2))
    before, current, weight = 0 * inputs, inputs, 2.0
    for _ in range(math.ceil(math.log(tolerance / 2) / math.log(rate)) - 1):
        weight = 1 / (1 - alpha**2 * weight / 4)
        before, current = current, before + weight * (alpha * times(current) + inputs - before)
    return current
