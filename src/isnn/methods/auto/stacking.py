"""Weights the models by their out-of-fold scores. The loss is the log loss, so the result is calibrated."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import scipy
from scipy.special import expit, logit

from isnn.methods.auto.task import has_many_small_classes

# Penalties on the loss summed over rows. They matter on small data, where they keep the weights modest and alike.
_ON_WEIGHTS, _ON_DIFFERENCES_BETWEEN_CLASSES, _ON_BIAS = 1.0, 30.0, 0.5
_ON_SCALE = 0.05
# Logits that vary less than this are a constant. Scaling their rounding up would magnify any offset of new subgraphs.
_LEAST_SPREAD = 1e-3
_ROWS_FOR_SHARED_WEIGHTS = 1000


class Stack(NamedTuple):
    weights: np.ndarray
    """One for each model and class. None is negative."""
    bias: np.ndarray

    def logits(self, scores: np.ndarray) -> np.ndarray:
        """They have the precision of the scores."""
        logits = np.einsum("rmc,mc->rc", scores, self.weights.astype(scores.dtype))
        logits += self.bias.astype(scores.dtype)
        return logits


def log_loss(
    logits: np.ndarray, labels: np.ndarray, multilabel: bool, counts: np.ndarray | None = None
) -> tuple[float, np.ndarray]:
    """Return the loss summed over rows, and its gradient. Here and below, `counts` says how much each row counts."""
    counts = np.ones(len(logits)) if counts is None else counts
    if multilabel:
        losses = (np.logaddexp(0, logits) - logits * labels).sum(axis=1)
        errors = expit(logits)
    else:
        shifted = logits - logits.max(axis=1, keepdims=True)
        errors = np.exp(shifted)
        totals = errors.sum(axis=1)
        losses = np.log(totals) - np.einsum("rc,rc->r", shifted, labels)
        errors /= totals[:, None]
    errors -= labels
    errors *= counts[:, None].astype(errors.dtype)
    return float(counts @ losses), errors


def prior_logits(labels: np.ndarray, multilabel: bool, counts: np.ndarray | None = None) -> np.ndarray:
    counts = np.ones(len(labels)) if counts is None else counts
    shares = (counts @ labels + 0.5) / (counts.sum() + 1)
    return logit(shares) if multilabel else np.log(shares)


def calibrate(scores: np.ndarray, labels: np.ndarray, multilabel: bool, counts: np.ndarray | None = None) -> Stack:
    """Return the best scale and biases for one model alone."""
    spread = float(_centred(scores, multilabel).std())
    if spread < _LEAST_SPREAD:
        return Stack(np.zeros((1, labels.shape[1])), prior_logits(labels, multilabel, counts))
    weights, bias = _fit(scores[:, None] / spread, labels, multilabel, counts, _ON_SCALE, None)
    return Stack(weights / spread, bias)


def fit_stack(scores: np.ndarray, labels: np.ndarray, multilabel: bool, counts: np.ndarray | None = None) -> Stack:
    """Weight scores of the shape rows × models × classes, to which `calibrate`'s scales have been applied.

    A class may weight the models in its own way, as one label may follow from shape and another from place.
    """
    return _fit(scores, labels, multilabel, counts, _ON_WEIGHTS, _ON_DIFFERENCES_BETWEEN_CLASSES)


def shift_to_class_shares(
    logits: np.ndarray, labels: np.ndarray, multilabel: bool, counts: np.ndarray | None = None
) -> np.ndarray:
    """Return what to add to each class's logit, so that its mean probability is its share of the rows.

    That is where the log loss is least, as its slope along a bias is the difference of the two.
    """
    total = len(labels) if counts is None else counts.sum()
    units = (labels.mean(axis=0) * (1 - labels.mean(axis=0)) + _ON_BIAS / total) ** -0.5

    def objective(in_units: np.ndarray) -> tuple[float, np.ndarray]:
        shift = in_units * units
        loss, errors = log_loss(logits + shift, labels, multilabel, counts)
        return (loss + _ON_BIAS * shift @ shift / 2) / total, (errors.sum(axis=0) + _ON_BIAS * shift) * units / total

    return _minimum(objective, np.zeros(len(units))) * units


def shares(stack: Stack, scores: np.ndarray, multilabel: bool) -> np.ndarray:
    """Return each model's share in how much the stack's logits vary between subgraphs."""
    of_models = zip(scores.swapaxes(0, 1), stack.weights.astype(scores.dtype), strict=True)
    parts = np.array([_centred(own * weights, multilabel).std() for own, weights in of_models], np.float64)
    return parts / (parts.sum() or 1)


def _centred(scores: np.ndarray, multilabel: bool) -> np.ndarray:
    """Take away what the biases can make up for, and what a softmax ignores."""
    scores = scores - scores.mean(axis=0)
    return scores if multilabel else scores - scores.mean(axis=-1, keepdims=True)


def _fit(
    scores: np.ndarray, labels: np.ndarray, multilabel: bool, counts: np.ndarray | None, decay: float, tie: float | None
) -> Stack:
    """Without a `tie` between the classes' weights, they all share one."""
    prior = prior_logits(labels, multilabel, counts)
    counts = np.ones(len(labels)) if counts is None else counts
    centre = np.tensordot((counts / counts.sum()).astype(scores.dtype), scores, 1).astype(np.float64)
    bounds_of_biases: tuple[float | None, float | None] = (None, None)
    if has_many_small_classes(labels):
        # No class has the rows for weights or a bias of its own, and a sample is enough for the few that they share.
        tie, bounds_of_biases = None, (0, 0)
        sample = np.random.default_rng(0).permutation(len(labels))[:_ROWS_FOR_SHARED_WEIGHTS]
        scores, labels, counts = scores[sample], labels[sample], counts[sample]
    rows, models, classes = scores.shape
    # Single precision is enough for the sums over rows, and several times as fast.
    centred = scores.astype(np.float32) - centre.astype(np.float32)
    labels = labels.astype(np.float32, copy=False)
    shape = (models, classes if tie else 1)
    units = _units(centred, expit(prior) if multilabel else np.exp(prior), tie)

    def objective(in_units: np.ndarray) -> tuple[float, np.ndarray]:
        values = in_units * units
        shift = values[:classes]
        weights = values[classes:].reshape(shape)
        each = np.broadcast_to(weights.astype(np.float32), (models, classes))
        loss, errors = log_loss(
            Stack(each, (prior + shift).astype(np.float32)).logits(centred), labels, multilabel, counts
        )
        to_weights = np.einsum("rmc,rc->mc", centred, errors)
        mean = weights.mean(axis=1, keepdims=True)
        pull = decay * mean / shape[1] + (tie or 0) * (weights - mean)
        to_weights = (to_weights if tie else to_weights.sum(axis=1, keepdims=True)) + pull
        loss += (np.vdot(pull, weights) + _ON_BIAS * shift @ shift) / 2
        return loss / rows, np.append(errors.sum(axis=0) + _ON_BIAS * shift, to_weights) * units / rows

    start = np.append(np.zeros(classes), np.full(shape, 1 / models)) / units
    bounds = [bounds_of_biases] * classes + [(0, None)] * (len(start) - classes)
    found = _minimum(objective, start, bounds) * units
    weights = np.broadcast_to(found[classes:].reshape(shape), (models, classes)).copy()
    return Stack(weights, prior + found[:classes] - (weights * centre).sum(axis=0))


def _minimum(
    objective: Callable[[np.ndarray], tuple[float, np.ndarray]], start: np.ndarray, bounds: list[Any] | None = None
) -> np.ndarray:
    limits = {"maxiter": 200, "ftol": 1e-7}
    return scipy.optimize.minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=limits).x


def _units(centred: np.ndarray, class_shares: np.ndarray, tie: float | None) -> np.ndarray:
    """Return a unit for each bias and weight in which the mean loss is about equally curved.

    The solver's tolerance is in these units. In others it would stop elsewhere, and probabilities would move by 0.001.
    """
    rows = len(centred)
    variances = class_shares * (1 - class_shares)
    of_biases = rows * variances + _ON_BIAS
    of_weights = np.einsum("rmc,rmc->mc", centred, centred) * variances
    of_weights = of_weights + tie if tie else of_weights.sum(axis=1) + _ON_WEIGHTS
    return (np.append(of_biases, of_weights) / rows) ** -0.5
