"""A user's dataset in its folds, and which of its rows are scored by which model."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from isnn.data.dataset import Dataset
from isnn.data.folds import TRAIN, UNLABELLED
from isnn.evaluation.unrelated import related_to_training

_FEWEST_TO_JUDGE = 10


@dataclass(frozen=True)
class Folding:
    dataset: Dataset
    """Its labelled rows are all for training, but for the user's own test rows."""
    folds: np.ndarray
    """Each subgraph has a fold's number, or -1 if it has no label or is a test row."""
    validates: bool = False
    """Whether each fold's run keeps the next fold for validation, as it must if it chooses an epoch."""

    @property
    def count(self) -> int:
        return int(self.folds.max()) + 1

    @cached_property
    def rows(self) -> np.ndarray:
        """The rows that are in a fold."""
        return np.flatnonzero(self.folds >= 0)

    @cached_property
    def unseen_classes(self) -> np.ndarray:
        """For each fold, this marks the classes that its run has none of to train on."""
        return ~(self._trained_in_folds @ self.dataset.labels)

    @cached_property
    def trainable_folds(self) -> list[int]:
        """Where a fold has one class to train on, every method would predict that class, so it needs no run."""
        return np.flatnonzero((~self.unseen_classes).sum(axis=1) > 1).tolist()

    @cached_property
    def left_out(self) -> np.ndarray:
        """For each fold, this counts the relatives of its rows that its run does not train on."""
        return ((self._splits_in_folds == UNLABELLED) & (self.folds >= 0)).sum(axis=1)

    @cached_property
    def scored(self) -> np.ndarray:
        """The rows whose scores are reported: the user's test rows, or else all that are in a fold."""
        return self.dataset.rows("test") if self._has_test_rows else self.rows

    @property
    def models(self) -> np.ndarray:
        """For each scored row, the number of the model that predicts it."""
        return np.zeros_like(self.scored) if self._has_test_rows else self.folds[self.scored]

    @cached_property
    def model_names(self) -> tuple[str, ...]:
        if self._has_test_rows:
            return ("test",)
        return self.dataset.grouping.fold_names or tuple(map(str, range(self.count)))

    @property
    def trained(self) -> np.ndarray:
        """For each of those models, this marks the rows that it trains on."""
        return self.dataset.splits[None] == TRAIN if self._has_test_rows else self._trained_in_folds

    @property
    def left_out_of_models(self) -> list[int]:
        """For each of those models, this counts the relatives of its tested rows that it does not train on."""
        return [self.dataset.grouping.left_out] if self._has_test_rows else self.left_out.tolist()

    @cached_property
    def has_relative_in_training(self) -> np.ndarray:
        return related_to_training(self.dataset, self.scored, self.models, self.trained)

    @cached_property
    def inseparable(self) -> tuple[str, ...]:
        """The classes that are in effect one group, or of which most subgraphs are relatives of all the others.

        That does not matter if the user says what to test on.
        """
        if self._has_test_rows:
            return ()
        sizes = self.dataset.labels[self.scored].sum(axis=0)
        is_related = (2 * self._untrained_counts > sizes) & (sizes > 1)
        names = {*self.dataset.grouping.inseparable, *compress(self.dataset.classes, is_related)}
        return tuple(name for name in self.dataset.classes if name in names)

    @cached_property
    def small_classes(self) -> list[str]:
        sizes = self.dataset.labels[self.scored].sum(axis=0)
        return [self.dataset.classes[column] for column in np.flatnonzero(sizes < _FEWEST_TO_JUDGE)]

    @cached_property
    def untrained_classes(self) -> list[str]:
        """Some subgraph of each of these classes is scored by a model that had none to train on."""
        return list(compress(self.dataset.classes, self._untrained_counts))

    @cached_property
    def _untrained_counts(self) -> np.ndarray:
        seen = self.trained @ self.dataset.labels
        return (self.dataset.labels[self.scored] & ~seen[self.models]).sum(axis=0)

    @property
    def _has_test_rows(self) -> bool:
        return self.dataset.grouping.own_test_rows

    @property
    def _trained_in_folds(self) -> np.ndarray:
        return self._splits_in_folds == TRAIN

    @cached_property
    def _splits_in_folds(self) -> np.ndarray:
        views = (self.dataset.with_fold_held_out(self.folds, fold, self.validates) for fold in range(self.count))
        return np.array([view.splits for view in views])
