"""How often a model was right on held-out subgraphs, when it gave the same class as surely.

A call is right if every class that it gives is one of the subgraph's labels.
"""

from typing import NamedTuple, Self

import numpy as np

from isnn.data.dataset import Dataset
from isnn.runs.held_out import HeldOut, predictions_of, read_held_out
from isnn.runs.saved_model import SavedModel
from isnn.stats.calibration import effective_counts, rate_of_being_right
from isnn.stats.claims import USEFUL_AUROC, is_predictable
from isnn.stats.pooled import OutOfFold

FEWEST_CALLS = 10
"""A class that was given to fewer held-out subgraphs than this has no record."""
NO_CLASS = -1
# A class's own record counts as much as that of all classes together once it is worth this many independent calls.
_CALLS_FOR_HALF = 10
# auto chooses its models' stages on its inner folds, which flatters them by about a standard error on random labels.
_LEVEL_FOR_INNER_FOLDS = 0.003


class Calls(NamedTuple):
    """What a model said of some subgraphs."""

    classes: np.ndarray
    """Each subgraph's class, or `NO_CLASS`. Of several, this is the least likely."""
    confidence: np.ndarray
    """The probability of its class. With several, this is the product of theirs."""

    @classmethod
    def of(cls, probabilities: np.ndarray, predicted: np.ndarray) -> Self:
        weakest = np.where(predicted, probabilities, np.inf).argmin(axis=1)
        confidence = np.where(predicted, probabilities, 1).prod(axis=1, dtype=np.float64)
        return cls(np.where(predicted.any(axis=1), weakest, NO_CLASS), confidence)


class TrackRecord:
    """What a model made of the labelled subgraphs while they were held out. One that got no class doesn't count."""

    def __init__(self, held_out: HeldOut, dataset: Dataset) -> None:
        answered = held_out.predicted.any(axis=1)
        self._calls = Calls.of(held_out.probabilities[answered], held_out.predicted[answered])
        self._was_right = ~(held_out.predicted & ~held_out.labels).any(axis=1)[answered]
        self._groups = (held_out.rows if dataset.groups is None else dataset.groups[held_out.rows])[answered]
        self.given = np.bincount(self._calls.classes, minlength=len(dataset.classes))
        """How often each class was given."""
        self.right = np.bincount(self._calls.classes[self._was_right], minlength=len(dataset.classes))
        predictions = predictions_of(dataset, held_out.rows, held_out.probabilities, held_out.folds, None)
        ranking = predictions.ranking()
        self.beats_guessing = _beats_guessing(predictions, _has_inner_folds(held_out, dataset))
        self.goes_by_confidence = self.beats_guessing or (ranking is not None and ranking.value >= USEFUL_AUROC)
        """A good ranking counts here even if it is of too few groups to be sure of."""

    @classmethod
    def of(cls, model: SavedModel) -> Self | None:
        """Return the model's record, or None if it stored no held-out predictions, or too few for any class."""
        held_out = read_held_out(model.run.folder)
        if held_out is None or held_out.predicted.sum(axis=0).max() < FEWEST_CALLS:
            return None
        return cls(held_out, model.dataset)

    def trust(self, calls: Calls) -> np.ndarray:
        """Return the rate of being right for each new call. It is NaN where the record has too few like it."""
        stated = self._calls.confidence
        asked = calls.confidence
        if not self.goes_by_confidence:
            # Such a model's confidence means nothing, and going by it would only find streaks of luck.
            stated = np.zeros_like(stated)
            asked = np.zeros_like(asked)
        of_all = rate_of_being_right(stated, self._was_right, asked)
        errors = self._was_right - rate_of_being_right(stated, self._was_right, stated)
        worth = effective_counts(errors, self._calls.classes, self._groups)

        rates = np.full(len(asked), np.nan)
        for column in np.intersect1d(calls.classes, np.flatnonzero(self.given >= FEWEST_CALLS)):
            earlier = self._calls.classes == column
            new = calls.classes == column
            of_class = rate_of_being_right(stated[earlier], self._was_right[earlier], asked[new])
            rates[new] = np.average([of_class, of_all[new]], axis=0, weights=[worth[column], _CALLS_FOR_HALF])
        return rates


def _has_inner_folds(held_out: HeldOut, dataset: Dataset) -> bool:
    first_model = held_out.trained[0]
    return bool(first_model[dataset.rows("train")].all() and first_model[held_out.rows].any())


def _beats_guessing(predictions: OutOfFold, has_inner_folds: bool) -> bool:
    """Apply the test of `isnn evaluate`, at a stricter level if the predictions are from the model's inner folds."""
    if not has_inner_folds:
        return bool(is_predictable(predictions))
    ranking = predictions.ranking()
    return ranking is not None and bool(ranking.p_above(0.5) < _LEVEL_FOR_INNER_FOLDS)
