"""A score with its interval, its name and what it was measured on, as both `fit` and `evaluate` give it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from isnn.data.dataset import Dataset
from isnn.io.console import counted
from isnn.render.text import listed, number
from isnn.runs.held_out import predictions_of, thresholds_for
from isnn.stats.metrics import METRIC_NAMES, Metric, class_f1, precision_classes
from isnn.stats.pooled import OutOfFold

_NAMES_SHOWN = 4


class Measured(NamedTuple):
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{number(self.value)} (95% interval {number(self.low)} to {number(self.high)})"


class ClassResult(NamedTuple):
    name: str
    size: int
    predicted: int
    right: int
    precision: float | None
    recall: float | None
    f1: float
    average_precision: float | None


def measured(predictions: OutOfFold, metric: Metric) -> Measured | None:
    if (estimate := predictions.estimate(metric)) is None:
        return None
    # Rounding must take neither the value past 1 nor an end of the interval past the value.
    value = round(estimate.value, 12)
    if estimate.variance < 1e-20 and metric == "auroc" and value == 0.5:
        # The majority class has this on any data.
        return Measured(value, value, value)
    # A perfect score has no variance, so its interval comes from the number of independent cases that it rests on.
    counted_rows = predictions.labels[:, predictions.precision_classes].any(axis=1) | (metric == "micro_f1")
    low, high = estimate.share_interval(max(len(np.unique(predictions.groups[counted_rows])), 1))
    return Measured(value, min(low, value), max(high, value))


def class_results(dataset: Dataset, predictions: OutOfFold) -> list[ClassResult]:
    labels = predictions.labels
    predicted = predictions.predicted
    f1 = class_f1(labels, predicted)
    results = []
    for column, name in enumerate(dataset.classes):
        size = int(labels[:, column].sum())
        called = int(predicted[:, column].sum())
        right = int((labels[:, column] & predicted[:, column]).sum())
        precision = right / called if called else None
        recall = right / size if size else None
        ranked = predictions.class_precision(column)
        results.append(ClassResult(name, size, called, right, precision, recall, float(f1[column]), ranked))
    return results


def quoted(names: Sequence[str]) -> str:
    """List the first few names in quotation marks."""
    texts = [f"“{name}”" for name in names]
    more = len(texts) - _NAMES_SHOWN
    return listed([*texts[:_NAMES_SHOWN], f"{more:,} more"] if more > 1 else texts)


def counted_classes(dataset: Dataset, metric: Metric) -> list[str]:
    """Return the classes that a score is about, or none if it is about all."""
    marked = precision_classes(dataset.known_labels)
    if metric != "average_precision" or marked.all():
        return []
    return [dataset.classes[column] for column in np.flatnonzero(marked)]


def metric_name(dataset: Dataset, metric: Metric) -> str:
    names = counted_classes(dataset, metric)
    return f"{METRIC_NAMES[metric]} for {quoted(names)}" if names else METRIC_NAMES[metric]


def baseline_name(dataset: Dataset) -> str:
    return "the commonest classes" if dataset.multilabel else "the majority class"


def baseline_predictions(dataset: Dataset, rows: np.ndarray, folds: np.ndarray, metric: Metric) -> OutOfFold:
    """Give each row the classes' shares among all rows for training, and so always the same decision.

    Shares from each fold's training rows would be lowest for the very class that the fold has most of.
    """
    train = dataset.rows("train")
    shares = dataset.labels[train].mean(axis=0)
    guesses = predictions_of(dataset, train, np.tile(shares, (len(train), 1)), np.zeros_like(train), None)
    thresholds = thresholds_for(dataset, train, guesses, metric)
    return predictions_of(dataset, rows, np.tile(shares, (len(rows), 1)), folds, thresholds)


def measured_on(dataset: Dataset, tested: int, folds: int | None, related: int) -> str:
    """Say what a score was measured on, in words that follow "on".

    `folds` is None for one split. `related` counts the tested subgraphs with a relative in training, if they matter.
    """
    grouping = dataset.grouping
    subgraphs = counted(tested, "subgraph")
    if grouping.tested_from is not None:
        text = f"the {counted(tested, 'latest subgraph')}, from {grouping.tested_from} on"
    elif grouping.own_test_rows:
        text = f"the {subgraphs} of the given test split"
    elif folds is None:
        text = f"a test split of {subgraphs}, {_kept_together(dataset)}"
    elif grouping.fold_names:
        text = f"{subgraphs} in cross-validation over the {folds} given folds"
    else:
        text = f"{subgraphs} in {folds}-fold cross-validation, {_kept_together(dataset)}"
    return f"{text}; training has a relative of {related:,} of them" if related else text


def _kept_together(dataset: Dataset) -> str:
    grouping = dataset.grouping
    if grouping.origin == "none":
        return "split at random"
    if grouping.origin == "folds":
        return "with each given fold held out whole"
    if grouping.origin == "column":
        whole = f"with each value of the column “{grouping.column}” held out whole"
        has_relatives = dataset.kinship is not None and dataset.kinship.parted_by(dataset.kinship.given).any()
        return f"{whole} and no relative of a tested subgraph in training" if has_relatives else whole
    if dataset.parts_relatives:
        return "with no relative of a tested subgraph in training"
    if dataset.groups is not None:
        return "with related subgraphs held out together"
    return "split at random" if grouping.inseparable else "split at random, as no subgraphs were found to be related"
