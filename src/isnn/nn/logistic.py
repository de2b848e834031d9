"""Logistic regression by Nesterov's method. It trains ISNN+, and the linear and kernel models of `auto`.

The logits may be any linear map of the weights, which need not be a matrix in memory. The loss is summed over rows.
"""

from collections.abc import Callable

import torch
from torch import Tensor

BIAS_SCALE = 0.2
"""The bias is this multiple of its weight, so the loss is about as curved along it as along the stiffest other one."""


def curvature(
    kernel: Callable[[Tensor], Tensor], start: Tensor, row_weights: Tensor | None, multilabel: bool, power_steps: int
) -> Tensor:
    """Estimate the largest second derivative of the loss, by the power method from `start`, which has a row a subgraph.

    `kernel` is the map from weights to logits after its transpose. One over this plus the weight decay is a safe step.
    """
    roots = 1 if row_weights is None else row_weights.sqrt()
    vectors = start
    for _ in range(power_steps):
        unit = vectors / vectors.norm().clamp(min=torch.finfo(vectors.dtype).tiny)
        vectors = roots * kernel(roots * unit)
    largest_eigenvalue = vectors.norm().clamp(min=BIAS_SCALE**2 * len(vectors))
    # The slope of a sigmoid is at most a quarter, and that of a softmax at most a half.
    return largest_eigenvalue * (0.25 if multilabel else 0.5)


def errors(logits: Tensor, labels: Tensor, row_weights: Tensor | None, multilabel: bool) -> Tensor:
    """Return the gradient of the loss at the logits, whose last dimension is the class."""
    gradient = logits.sigmoid() if multilabel else logits.softmax(dim=-1)
    gradient.sub_(labels)
    return gradient if row_weights is None else gradient.mul_(row_weights)


def nesterov_step(
    weights: Tensor, velocity: Tensor, gradient: Tensor, number: int | Tensor, step_size: Tensor, weight_decay: float
) -> None:
    """Take the step with that number, counted from 1. All is done in place, and `gradient` is used up."""
    step = gradient.add_(weights, alpha=weight_decay).mul_(-step_size)
    momentum = number / (number + 3)
    velocity.add_(step).mul_(momentum)
    weights.add_(step).add_(velocity)
