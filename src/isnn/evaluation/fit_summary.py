"""What `isnn fit` says of a finished run."""

from pathlib import Path

import numpy as np

from isnn.data.dataset import Dataset
from isnn.data.folds import TRAIN
from isnn.evaluation.caveats import Answer, caveats, limits_of_size, relatives_warning
from isnn.evaluation.scores import (
    ClassResult,
    baseline_name,
    baseline_predictions,
    class_results,
    measured,
    measured_on,
    metric_name,
)
from isnn.evaluation.unrelated import related_to_training, without_related
from isnn.render.text import number
from isnn.runs.held_out import predictions_of, read_thresholds
from isnn.runs.record import Record
from isnn.stats.metrics import Metric, default_metric


def summarise_fit(
    dataset: Dataset, record: Record, folder: Path, metric: Metric | None, command: list[str]
) -> tuple[list[Answer], list[ClassResult]]:
    """Return the score on the test rows with what must be known of it, and each class's result."""
    rows = dataset.rows("test")
    told = caveats(dataset, () if dataset.grouping.own_test_rows else dataset.grouping.inseparable, command)
    told += limits_of_size(dataset, record)
    if record.test is None or not len(rows):
        return [Answer("There is no score to report,", "as there are no labelled test rows."), *told], []
    folds = np.zeros_like(rows)
    predictions = predictions_of(dataset, rows, record.test.probabilities.array, folds, read_thresholds(folder))
    metric = metric or default_metric(dataset.known_labels)
    score = measured(predictions, metric)
    guesses = baseline_predictions(dataset, rows, folds, metric)
    baseline = guesses.score(metric)
    related = related_to_training(dataset, rows, folds, dataset.splits[None] == TRAIN)
    unrelated = without_related(predictions, guesses, related, metric)
    name = metric_name(dataset, metric)
    if score is None or baseline is None:
        answer = Answer("There is no score to report,", f"as the test rows lack a class that {name} needs.")
    else:
        answer = Answer(
            f"The score to report: {name} {score}.",
            f"It was measured on {measured_on(dataset, len(rows), None, unrelated.related if unrelated else 0)}. "
            f"Always predicting {baseline_name(dataset)} scores {number(baseline)}.",
        )
    warnings = [relatives_warning(dataset, unrelated, metric)] if unrelated else []
    return [answer, *warnings, *told], class_results(dataset, predictions)
