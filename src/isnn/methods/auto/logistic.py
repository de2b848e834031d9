"""Kernel logistic regression on all inner folds at once, by the same steps that train ISNN+."""

import logging
import time
from collections.abc import Callable, Iterator

import numpy as np

from isnn.methods.auto.task import Task

log = logging.getLogger(__name__)

Kernel = Callable[[np.ndarray], np.ndarray]
"""Multiplies a matrix, with one row for each training subgraph, by the kernel among those subgraphs."""

# Stopping early regularises. A member is judged after each of these steps.
STOPS = (10, 20, 40, 80, 160)
_WEIGHT_DECAY = 0.1
_POWER_STEPS = 6
SECONDS_BETWEEN_MESSAGES = 10
# As in ISNN+, this makes the loss about as curved along the bias as along the stiffest other direction.
BIAS_SCALE = 0.2


def centred_with_bias(kernel: Kernel) -> Kernel:
    def times(coefficients: np.ndarray) -> np.ndarray:
        mean = coefficients.mean(axis=0)
        scores = kernel(coefficients - mean)
        scores += BIAS_SCALE**2 * len(coefficients) * mean - scores.mean(axis=0)
        return scores

    return times


def bias_of(train_scores: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """Return what `centred_with_bias` adds to a kernel's scores, so that new subgraphs get it too."""
    return BIAS_SCALE**2 * coefficients.sum(axis=0) - train_scores.mean(axis=0)


def logistic_stages(
    kernel: Kernel, task: Task, stops: tuple[int, ...] = STOPS
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """At each stop, yield the out-of-fold logits, and the folds' mean coefficients, which `kernel` makes logits of."""
    import torch

    rows, classes = task.labels.shape
    folds = int(task.folds.max()) + 1
    weights = np.ones((rows, 1), np.float32) if task.weights is None else task.weights[:, None]
    stiffness = _largest_eigenvalue(lambda values: np.sqrt(weights) * kernel(np.sqrt(weights) * values), rows)
    step_size = 1 / (stiffness * (0.25 if task.multilabel else 0.5) + _WEIGHT_DECAY)

    # These have the shape rows × folds × classes, and are changed in place, as they are large.
    trains = torch.from_numpy(weights * (task.folds[:, None] != np.arange(folds)))[..., None]
    labels = torch.tensor(task.labels)[:, None]
    coefficients, velocity, logits = (torch.zeros(rows, folds, classes) for _ in range(3))
    last_message = time.monotonic()
    for number in range(1, stops[-1] + 1):
        # With thousands of classes, one stage takes minutes.
        if time.monotonic() - last_message > SECONDS_BETWEEN_MESSAGES:
            log.info(f"auto is at step {number} of at most {stops[-1]} of this member.")
            last_message = time.monotonic()
        gradient = logits.sigmoid() if task.multilabel else logits.softmax(dim=2)
        gradient.sub_(labels).mul_(trains).add_(coefficients, alpha=_WEIGHT_DECAY)
        velocity.add_(gradient, alpha=-step_size).mul_(number / (number + 3))
        coefficients.add_(gradient, alpha=-step_size).add_(velocity)
        del gradient
        logits = torch.from_numpy(kernel(coefficients.numpy().reshape(rows, -1))).view(rows, folds, classes)
        if number in stops:
            yield logits.numpy()[np.arange(rows), task.folds], coefficients.numpy().mean(axis=1)
            last_message = time.monotonic()


def _largest_eigenvalue(kernel: Kernel, rows: int) -> float:
    vectors = np.random.default_rng(0).standard_normal((rows, 4), np.float32)
    for _ in range(_POWER_STEPS):
        vectors = kernel(vectors / (np.linalg.norm(vectors) or 1))
    return max(float(np.linalg.norm(vectors)), BIAS_SCALE**2 * rows)
