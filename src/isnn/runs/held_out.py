"""A user's model keeps its held-out predictions, and the decision thresholds that were chosen on them."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from isnn.data.dataset import Dataset
from isnn.io.files import read_arrays, read_if_intact, read_json, write_arrays, write_json
from isnn.runs.run import Run, RunFiles
from isnn.stats.metrics import Metric, decide, precision_classes, rare_classes
from isnn.stats.pooled import OutOfFold
from isnn.stats.thresholds import choose_thresholds


@dataclass(frozen=True)
class HeldOut:
    """Predictions of labelled subgraphs, each by a model that did not train on it."""

    rows: np.ndarray
    labels: np.ndarray
    probabilities: np.ndarray
    predicted: np.ndarray
    folds: np.ndarray
    """For each prediction, the number of the model that made it."""
    trained: np.ndarray
    """For each of those models, a row that marks the subgraphs that it trained on."""


def read_held_out(folder: Path) -> HeldOut | None:
    path = RunFiles(folder).held_out
    return HeldOut(**read_arrays(path)[0]) if path.exists() else None


def write_held_out(folder: Path, held_out: HeldOut) -> None:
    write_arrays(RunFiles(folder).held_out, {field.name: getattr(held_out, field.name) for field in fields(HeldOut)})


def read_thresholds(folder: Path) -> np.ndarray | None:
    """Return what `decide` takes: a threshold for each class, or None where the plain rule holds."""
    path = RunFiles(folder).thresholds
    thresholds = read_json(path)["thresholds"] if path.exists() else None
    return None if thresholds is None else np.array(thresholds)


def write_thresholds(folder: Path, thresholds: np.ndarray | None, metric: Metric) -> None:
    content = {"metric": metric, "thresholds": None if thresholds is None else thresholds.tolist()}
    write_json(RunFiles(folder).thresholds, content)


def predictions_of(
    dataset: Dataset, rows: np.ndarray, probabilities: np.ndarray, folds: np.ndarray, thresholds: np.ndarray | None
) -> OutOfFold:
    """Put the predictions of some rows together with all that scoring them needs."""
    # A user's folds may be few and large, and `OutOfFold` allows for folds anyway.
    groups = rows if dataset.groups is None or dataset.grouping.origin == "folds" else dataset.groups[rows]
    predicted = decide(probabilities, dataset.multilabel, thresholds)
    counted = precision_classes(dataset.known_labels)
    return OutOfFold(dataset.labels[rows], probabilities, predicted, folds, groups, counted)


def thresholds_for(dataset: Dataset, rows: np.ndarray, predictions: OutOfFold, metric: Metric) -> np.ndarray | None:
    """Choose thresholds on the held-out predictions of these rows."""
    weights = None if dataset.weights is None else dataset.weights[rows]
    return choose_thresholds(predictions, dataset.multilabel, rare_classes(dataset.known_labels), metric, weights)


def keep_held_out(run: Run, dataset: Dataset, metric: Metric) -> None:
    """Store the thresholds and the held-out predictions of a finished run. Test rows have no part in the thresholds."""
    stored = read_if_intact(run.files.thresholds, read_json)
    if stored and stored["metric"] == metric and read_if_intact(run.files.held_out, read_arrays):
        return
    probabilities = read_arrays(run.files.outcome)[0]["probabilities"].copy()
    train = dataset.rows("train")
    is_trained = np.isin(np.arange(len(probabilities)), train)
    # The run's own model has the number 0, and those of a method's inner folds follow.
    folds = np.zeros(len(probabilities), np.int32)
    rows = dataset.rows("val")
    inner = run.model_arrays() if run.method.is_fitted_once else {}
    if "inner_folds" in inner:
        probabilities[np.ix_(train, dataset.trained_classes)] = inner["inner_probabilities"]
        folds[train] = 1 + inner["inner_folds"]
        rows = np.union1d(train, rows)
    trained = np.array([is_trained & ((folds != model) | (model == 0)) for model in range(folds.max() + 1)])
    rows = _unrelated(dataset, rows, folds, trained)
    thresholds = None
    if len(rows):
        predictions = predictions_of(dataset, rows, probabilities[rows], folds[rows], None)
        thresholds = thresholds_for(dataset, rows, predictions, metric)
    write_thresholds(run.folder, thresholds, metric)

    test = dataset.rows("test")
    rows = test if dataset.grouping.own_test_rows else np.union1d(rows, test)
    if len(rows):
        predicted = decide(probabilities[rows], dataset.multilabel, thresholds)
        held_out = HeldOut(rows, dataset.labels[rows], probabilities[rows], predicted, folds[rows], trained)
        write_held_out(run.folder, held_out)


def _unrelated(dataset: Dataset, rows: np.ndarray, models: np.ndarray, trained: np.ndarray) -> np.ndarray:
    """Return those of the rows whose model trained on no relative of theirs. Only those were truly held out."""
    if dataset.kinship is None or not dataset.parts_relatives:
        return rows
    is_held_out = np.isin(np.arange(len(models)), rows)
    for model, is_trained in enumerate(trained):
        is_held_out &= ~dataset.kinship.related(is_held_out & (models == model), is_trained)
    return np.flatnonzero(is_held_out)
