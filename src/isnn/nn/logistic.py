"""Logistic regression by Nesterov's method. It trains ISNN+ on tensors, and the linear models of `auto` on arrays.

The logits may be any linear map of the weights, which need not be a matrix in memory. The loss is summed over rows.
"""

from collections.abc import Callable
from typing import Any

BIAS_SCALE = 0.2
"""The bias is this multiple of its weight, so the loss is about as curved along it as along the stiffest other one."""

Numbers = Any
"""A tensor of torch or an array of NumPy. This module uses only what the two have in common."""


def curvature(
    kernel: Callable[[Numbers], Numbers], start: Numbers, row_weights: Numbers | None, multilabel: bool, steps: int
) -> Numbers:
    """Estimate the largest second derivative of the loss, by the power method from `start`, which has a row a subgraph.

    `kernel` is the map from weights to logits after its transpose. One over this plus the weight decay is a safe step.
    """
    roots = 1 if row_weights is None else row_weights**0.5
    vectors = start
    for _ in range(steps):
        unit = vectors / _length(vectors).clip(min=1e-30)
        vectors = roots * kernel(roots * unit)
    largest_eigenvalue = _length(vectors).clip(min=BIAS_SCALE**2 * len(vectors))
    # The slope of a sigmoid is at most a quarter, and that of a softmax at most a half.
    return largest_eigenvalue * (0.25 if multilabel else 0.5)


def _length(vectors: Numbers) -> Numbers:
    return (vectors * vectors).sum() ** 0.5


def nesterov_step(
    weights: Numbers, velocity: Numbers, gradient: Numbers, number: Numbers, step_size: Numbers, weight_decay: float
) -> None:
    """Take the step with that number, counted from 1. All is done in place, and `gradient` is used up."""
    step = gradient
    step += weight_decay * weights
    step *= -step_size
    velocity += step
    velocity *= number / (number + 3)
    weights += step
    weights += velocity
