"""Kernel logistic regression on all inner folds at once, by the steps of `isnn.nn.logistic`."""

import logging
import time
from collections.abc import Callable, Iterator

import numpy as np

from isnn.methods.auto.race import SECONDS_BETWEEN_MESSAGES
from isnn.methods.auto.task import Task
from isnn.methods.common.predictor import softmax_or_sigmoid
from isnn.nn.logistic import BIAS_SCALE, curvature, nesterov_step

log = logging.getLogger(__name__)

Kernel = Callable[[np.ndarray], np.ndarray]
"""Multiplies a matrix, with one row for each training subgraph, by the kernel among those subgraphs."""

# Up to this many training rows, a kernel may be computed once and kept, which then takes 256 MB.
MOST_ROWS_OF_A_KEPT_KERNEL = 8192
# Stopping early regularises. A model is judged after each of these steps, one in each round of the race.
_STOPS = (10, 20, 40, 80, 160)
_WEIGHT_DECAY = 0.1
_POWER_STEPS = 6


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
    kernel: Kernel, task: Task, stops: tuple[int, ...] = _STOPS
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """At each stop, yield the out-of-fold logits, and the folds' mean coefficients, which `kernel` makes logits of."""
    rows, classes = task.labels.shape
    folds = int(task.folds.max()) + 1
    row_weights = task.weights_or_ones[:, None]
    start = np.random.default_rng(0).standard_normal((rows, 4), np.float32)
    step_size = 1 / float(curvature(kernel, start, row_weights, task.multilabel, _POWER_STEPS) + _WEIGHT_DECAY)

    # These have the shape rows × folds × classes. A row has no weight in the model of the fold that holds it out.
    is_trained = task.folds[:, None] != np.arange(folds)
    weights_in_folds = (row_weights * is_trained)[..., None]
    coefficients, velocity, logits = np.zeros((3, rows, folds, classes), np.float32)
    last_message = time.monotonic()
    for number in range(1, stops[-1] + 1):
        if time.monotonic() - last_message > SECONDS_BETWEEN_MESSAGES:
            log.info(f"auto is still fitting that model, and is at step {number} of at most {stops[-1]}.")
            last_message = time.monotonic()
        # The weights are a combination of the rows, so each row's error is the gradient of its coefficient.
        gradient = softmax_or_sigmoid(logits, task.multilabel)
        gradient -= task.labels[:, None]
        gradient *= weights_in_folds
        nesterov_step(coefficients, velocity, gradient, number, step_size, _WEIGHT_DECAY)
        del gradient
        logits = kernel(coefficients.reshape(rows, -1)).reshape(coefficients.shape)
        if number in stops:
            yield logits[np.arange(rows), task.folds], coefficients.mean(axis=1)
            last_message = time.monotonic()
