"""Chooses the thresholds that `decide` takes, on held-out predictions."""

import numpy as np

from isnn.stats.claims import is_predictable
from isnn.stats.metrics import Metric
from isnn.stats.pooled import OutOfFold

# With fewer positives than this, or a smaller gain in F1, a new threshold would mostly follow noise.
_FEWEST_POSITIVES = 10
_LEAST_GAIN = 0.01


def best_cut(positive: np.ndarray, scores: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return the score above which calling rows positive gives the best F1. Of equally good cuts, it is the highest."""
    weights = np.ones(len(scores)) if weights is None else weights
    order = np.argsort(-scores, kind="stable")
    ordered = scores[order].astype(np.float64)
    # Entry i of each is for calling the first i + 1 rows.
    hits = np.cumsum((weights * positive)[order])
    called = np.cumsum(weights[order])
    f1 = 2 * hits / (called + hits[-1])
    # A cut lies midway between two different scores.
    next_lower = np.r_[ordered[1:], ordered[-1] - 1]
    best = np.where(ordered > next_lower, f1, -1).argmax()
    return float((ordered[best] + next_lower[best]) / 2)


def choose_thresholds(
    held_out: OutOfFold, multilabel: bool, rare: np.ndarray, metric: Metric, weights: np.ndarray | None = None
) -> np.ndarray | None:
    """Return a threshold for each class, or None if the plain rule is as good.

    Several labels share the threshold with the best micro-F1, or for `macro_f1` each has the one with its best F1. With
    one label, each `rare` class has such a threshold, unless the metric is `micro_f1` or the model only guesses.
    """
    labels = held_out.labels
    probabilities = held_out.probabilities.astype(np.float64)
    weights = np.ones(len(labels)) if weights is None else weights
    classes = range(labels.shape[1])
    if multilabel:
        log_odds = _log(probabilities) - _log(1 - probabilities)
        if metric == "macro_f1":
            cuts = np.array([_moved_cut(labels[:, column], log_odds[:, column], weights) for column in classes])
        else:
            cuts = np.full(len(classes), _moved_cut(labels.ravel(), log_odds.ravel(), weights.repeat(len(classes))))
        return 1 / (1 + np.exp(-cuts)) if cuts.any() else None
    if metric == "micro_f1" or not rare.any() or not is_predictable(held_out):
        return None
    best_common = _log(probabilities[:, ~rare].max(axis=1))
    cuts = np.zeros(len(classes))
    for column in np.flatnonzero(rare):
        cuts[column] = _moved_cut(labels[:, column], _log(probabilities[:, column]) - best_common, weights)
    return np.exp(cuts) / np.exp(cuts).sum() if cuts.any() else None


def _log(probabilities: np.ndarray) -> np.ndarray:
    return np.log(probabilities.clip(min=1e-12))


def _moved_cut(positive: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> float:
    """Return the best cut if it is clearly better than the plain one, which is 0, and otherwise that."""
    if positive.sum() < _FEWEST_POSITIVES:
        return 0.0
    cut = best_cut(positive, scores, weights)
    gain = _f1(positive, scores > cut, weights) - _f1(positive, scores > 0, weights)
    return cut if gain > _LEAST_GAIN else 0.0


def _f1(positive: np.ndarray, called: np.ndarray, weights: np.ndarray) -> float:
    return float(2 * weights[positive & called].sum() / (weights[positive].sum() + weights[called].sum()))
