"""The score without the tested subgraphs that have a relative in training, as the user's own test rows may."""

from typing import NamedTuple

import numpy as np

from isnn.data.dataset import Dataset
from isnn.data.groups import find_kinship
from isnn.evaluation.scores import Measured, measured
from isnn.stats.metrics import Metric
from isnn.stats.pooled import OutOfFold
from isnn.stats.verdicts import MARGIN

# A score that rests on far fewer rows has changed too, even if its value happens to be the same.
_MOST_FALL_OF_LOW_END = 0.1


class Unrelated(NamedTuple):
    """How the score changes without the tested subgraphs that have a relative in training."""

    related: int
    tested: int
    score: Measured | None
    """This is None if the others lack a class that the score needs."""
    baseline: float | None
    is_higher: bool = False


def related_to_training(dataset: Dataset, rows: np.ndarray, models: np.ndarray, trained: np.ndarray) -> np.ndarray:
    """Say for each row whether its model trained on a relative of it, or on another row of its group.

    `models` has each row's model, and `trained` marks the rows of each model.
    """
    kinship = dataset.kinship
    related = np.zeros(len(dataset.labels), bool)
    if kinship is None:
        labelled = np.flatnonzero(dataset.labels.any(axis=1))
        kinship = find_kinship(dataset.members[labelled], dataset.labels[labelled], labelled, None)
    elif not dataset.grouping.has_given_test_rows:
        return related[rows]
    for model, is_trained in enumerate(trained):
        related |= kinship.related(np.isin(np.arange(len(related)), rows[models == model]), is_trained)
    return related[rows]


def without_related(
    predictions: OutOfFold, baseline: OutOfFold, related: np.ndarray, metric: Metric
) -> Unrelated | None:
    """Return the score without the `related` rows, or None if they do not change it."""
    whole = measured(predictions, metric)
    if whole is None or not related.any():
        return None
    score = None if related.all() else measured(predictions.only(~related), metric)
    if score is None:
        return Unrelated(int(related.sum()), len(related), None, None)
    if abs(score.value - whole.value) < MARGIN and whole.low - score.low < _MOST_FALL_OF_LOW_END:
        return None
    majority = baseline.only(~related).score(metric)
    return Unrelated(int(related.sum()), len(related), score, majority, is_higher=score.value >= whole.value + MARGIN)
