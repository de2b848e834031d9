"""The metrics, and the rule that turns probabilities into classes.

F1, AUROC and average precision agree with scikit-learn's, and are here for speed, as validation asks for one in every
epoch. With scikit-learn's, `isnn fit --method mlp --metric auroc` on the example takes 16.7 s in place of 9.7 s. Their
import would also add 0.7 s to each of the workflow's jobs that scores.
"""

from typing import Literal, get_args

import numpy as np

Metric = Literal["micro_f1", "macro_f1", "auroc", "average_precision"]
METRICS: tuple[Metric, ...] = get_args(Metric)
METRIC_NAMES: dict[Metric, str] = {
    "micro_f1": "micro-F1",
    "macro_f1": "macro-F1",
    "auroc": "AUROC",
    "average_precision": "average precision",
}


def decide(probabilities: np.ndarray, multilabel: bool, thresholds: np.ndarray | None = None) -> np.ndarray:
    """Turn class probabilities into one row of booleans a subgraph.

    With several labels, a class is predicted if it is above its threshold, or above 0.5. With one label, the class
    is predicted that has the largest multiple of its threshold, or the largest probability.
    """
    if multilabel:
        return probabilities > (0.5 if thresholds is None else thresholds)
    scores = probabilities if thresholds is None else probabilities / thresholds
    return np.arange(scores.shape[1]) == scores.argmax(axis=1, keepdims=True)


def rare_classes(labels: np.ndarray) -> np.ndarray:
    """Mark the classes that micro-F1 would hide, where each subgraph has one label.

    The smaller of two classes is rare if it has under a third of the rows. Of more classes, all but the largest, or but
    the largest two, are rare if together they are at most a quarter of the size of each of those. Beside two large
    classes, fewer than ten subgraphs are too few to go by.
    """
    sizes = labels.sum(axis=0)
    ordered = np.sort(sizes)[::-1]
    if labels.sum(axis=1).max() == 1:
        if np.count_nonzero(sizes) == 2:
            return (sizes > 0) & (3 * sizes < sizes.sum())
        for common, fewest in ((1, 1), (2, 10)):
            if common < len(sizes) and fewest <= ordered[common:].sum() <= ordered[common - 1] / 4:
                return (sizes > 0) & (sizes <= ordered[common])
    return np.zeros(len(sizes), bool)


def precision_classes(labels: np.ndarray) -> np.ndarray:
    """Mark the classes whose average precision counts: the rare ones, or else the smaller of two, or else all."""
    if (rare := rare_classes(labels)).any():
        return rare
    sizes = labels.sum(axis=0)
    if len(sizes) == 2 and labels.sum(axis=1).max() == 1:
        return np.array([sizes[0] < sizes[1], sizes[0] >= sizes[1]])
    return np.ones(len(sizes), bool)


def default_metric(labels: np.ndarray) -> Metric:
    return "average_precision" if rare_classes(labels).any() else "micro_f1"


def micro_f1(labels: np.ndarray, predicted: np.ndarray) -> float:
    return float(2 * (labels & predicted).sum() / (labels.sum() + predicted.sum()))


def class_f1(labels: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    return 2 * (labels & predicted).sum(axis=0) / np.maximum(labels.sum(axis=0) + predicted.sum(axis=0), 1)


def macro_f1(labels: np.ndarray, predicted: np.ndarray) -> float:
    """Return the mean F1 of the classes that occur among the labels or the predictions."""
    return float(class_f1(labels, predicted)[(labels | predicted).any(axis=0)].mean())


def precisions(positive: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each positive, return the precision among the rows that score at least as high, and their number."""
    own = scores[positive]
    called = len(scores) - np.searchsorted(np.sort(scores), own)
    return (len(own) - np.searchsorted(np.sort(own), own)) / called, called


def average_precision(labels: np.ndarray, probabilities: np.ndarray) -> float | None:
    """Return the mean average precision of the classes that occur among the labels, or None if there is none."""
    columns = zip(labels.T, probabilities.T, strict=True)
    means = [precisions(positive, scores)[0].mean() for positive, scores in columns if positive.any()]
    return float(np.mean(means)) if means else None


def share_beaten(scores: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each score, return the share of the others that are lower. An equal one counts half."""
    ordered = np.sort(others)
    lower = np.searchsorted(ordered, scores, side="left")
    not_higher = np.searchsorted(ordered, scores, side="right")
    return (lower + not_higher) / (2 * len(others))


def auroc(labels: np.ndarray, probabilities: np.ndarray) -> float | None:
    """Return the macro one-vs-rest AUROC of the classes with a positive and a negative, or None if there is none."""
    areas = []
    for positive, scores in zip(labels.T, probabilities.T, strict=True):
        if positive.any() and not positive.all():
            areas.append(share_beaten(scores[positive], scores[~positive]).mean())
    return float(np.mean(areas)) if areas else None


def measure(
    metric: Metric, labels: np.ndarray, probabilities: np.ndarray, predicted: np.ndarray, counted: np.ndarray
) -> float | None:
    """Return a score. `counted` is what `precision_classes` gave."""
    if metric == "average_precision":
        return average_precision(labels[:, counted], probabilities[:, counted])
    if metric == "auroc":
        return auroc(labels, probabilities)
    return micro_f1(labels, predicted) if metric == "micro_f1" else macro_f1(labels, predicted)
