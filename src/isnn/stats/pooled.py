"""Scores of held-out predictions, from one test set or from all folds together. docs/evaluation.md has the method."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from isnn.stats.intervals import Estimate, auroc_influence, micro_f1_influence
from isnn.stats.metrics import Metric, auroc, average_precision, class_f1, measure, precisions, share_beaten

# In cross-validation each of two rows helps to predict the other, which can double the variance of a score.
_SHARED_TRAINING = 2


@dataclass(frozen=True)
class OutOfFold:
    """Each subgraph has one row, from a model that did not train on it. A single test set is one fold."""

    labels: np.ndarray
    probabilities: np.ndarray
    predicted: np.ndarray
    folds: np.ndarray
    groups: np.ndarray
    """Rows with one number here are related, so they are not independent evidence."""
    precision_classes: np.ndarray
    """This marks the classes whose average precision counts."""

    def only(self, rows: np.ndarray) -> Self:
        per_row = ("labels", "probabilities", "predicted", "folds", "groups")
        return replace(self, **{name: getattr(self, name)[rows] for name in per_row})

    def score(self, metric: Metric) -> float | None:
        """Return the score, or None if the classes that it needs are missing. AUROC is the mean of the folds'."""
        if metric == "auroc":
            areas = [area for _, area in self._fold_areas()]
            return float(np.mean(areas)) if areas else None
        return measure(metric, self.labels, self.ranked_by, self.predicted, self.precision_classes)

    def estimate(self, metric: Metric) -> Estimate | None:
        if (value := self.score(metric)) is None:
            return None
        return self._with_variance(value, self._influence(metric))

    def lead_over(self, other: Self, metric: Metric) -> Estimate | None:
        """Estimate how much better these predictions score than others of the same rows."""
        own_score = self.score(metric)
        other_score = other.score(metric)
        if own_score is None or other_score is None:
            return None
        lead = self._with_variance(own_score - other_score, self._influence(metric) - other._influence(metric))
        # Two methods that agree on every group tested could still differ on the next one.
        return replace(lead, variance=lead.variance + len(np.unique(self.groups)) ** -2.0)

    def class_precision(self, column: int) -> float | None:
        """Return one class's average precision."""
        return average_precision(self.labels[:, [column]], self.ranked_by[:, [column]])

    def ranking(self) -> Estimate | None:
        """Return an AUROC to test against 0.5, with the variance that it has if labels are shuffled within folds.

        A class counts by the root of its size, so that neither a tiny class's noise nor a large class drowns the rest.
        The result is None if no fold has a class both in and out of it.
        """
        shares = self.labels.mean(axis=0)
        weights = 1 / np.sqrt(np.maximum(shares * (1 - shares), 1e-12))
        deviations = np.zeros(self.labels.shape)
        covariance = variance = untied_variance = pairs = 0.0
        for rows in self._fold_rows():
            count = int(rows.sum())
            labels = weights * (self.labels[rows] - self.labels[rows].mean(axis=0))
            ranks = np.column_stack([_centred_ranks(scores) for scores in self.probabilities[rows].T])
            deviations[rows] = labels
            covariance += np.vdot(labels, ranks)
            variance += _squared_products(self.labels[rows], weights * ranks) / max(count - 1, 1)
            untied_variance += np.square(labels).sum() * (count + 1) / count / 12
            pairs += (np.square(labels) / weights).sum()
        if not pairs:
            return None
        # A group whose rows share their label is worth one row (Kish's design effect).
        groups = np.unique(self.groups, return_inverse=True)[1]
        by_group = sum(np.square(np.bincount(groups, column)).sum() for column in deviations.T)
        design_effect = max(by_group / np.square(deviations).sum(), 1)
        variance = max(variance, untied_variance) * design_effect * self._inflation
        return Estimate(0.5 + covariance / pairs, variance / pairs**2, max(len(self.labels) / design_effect - 1, 1))

    @property
    def _inflation(self) -> int:
        return _SHARED_TRAINING if np.ptp(self.folds) else 1

    def _fold_rows(self) -> list[np.ndarray]:
        return [self.folds == fold for fold in np.unique(self.folds)]

    def _fold_areas(self) -> list[tuple[np.ndarray, float]]:
        """Return the rows and the macro AUROC of each fold that has one."""
        areas = [(rows, auroc(self.labels[rows], self.probabilities[rows])) for rows in self._fold_rows()]
        return [(rows, area) for rows, area in areas if area is not None]

    @cached_property
    def ranked_by(self) -> np.ndarray:
        """The probabilities, but 0 for a class that has one probability in each fold, and so ranks nothing."""
        _, first, fold = np.unique(self.folds, return_index=True, return_inverse=True)
        return self.probabilities * (self.probabilities != self.probabilities[first][fold]).any(axis=0)

    def _with_variance(self, value: float, influence: np.ndarray) -> Estimate:
        """Take the variance from the rows, the groups or the folds, whichever gives the largest."""
        by_row = _from_clusters(value, influence, np.arange(len(influence)))
        by_group = _from_clusters(value, influence, self.groups)
        by_fold = _from_clusters(value, influence, self.folds)
        variance = self._inflation * max(by_row.variance, by_group.variance)
        sampled = replace(by_group if np.ptp(self.groups) else by_row, variance=variance)
        return by_fold if by_fold.variance > sampled.variance else sampled

    def _influence(self, metric: Metric) -> np.ndarray:
        """Return a number for each row, whose mean is the score's sampling error to first order."""
        labels = self.labels
        predicted = self.predicted
        if metric == "auroc":
            areas = self._fold_areas()
            mean = np.mean([area for _, area in areas])
            influence = np.zeros(len(labels))
            for rows, area in areas:
                within = auroc_influence(labels[rows], self.probabilities[rows])
                influence[rows] = (within + area - mean) / (rows.mean() * len(areas))
            return influence
        if metric == "average_precision":
            counted = self.precision_classes & labels.any(axis=0)
            columns = zip(labels.T[counted], self.ranked_by.T[counted], strict=True)
            return np.mean([_precision_influence(*column) for column in columns], axis=0)
        if metric == "micro_f1":
            return micro_f1_influence(labels, predicted)
        hits = 2.0 * (labels & predicted)
        sizes = labels.astype(np.float32) + predicted
        present = sizes.any(axis=0)
        errors = (hits - class_f1(labels, predicted) * sizes)[:, present]
        return (errors / sizes[:, present].mean(axis=0)).mean(axis=1)


def _centred_ranks(scores: np.ndarray) -> np.ndarray:
    """Return ranks between -0.5 and 0.5. Equal scores get their mean rank."""
    return share_beaten(scores, scores) - 0.5


def _squared_products(labels: np.ndarray, ranks: np.ndarray) -> float:
    """Return the sum of the squared products of each row of the centred labels with each row of the ranks.

    Few pairs of classes share a subgraph, so the time does not grow with the square of the classes.
    """
    sparse = csr_array(labels, dtype=np.float64)
    uncentred = np.vdot(ranks @ (sparse.T @ sparse), ranks)
    return float(uncentred - len(labels) * np.square(ranks @ labels.mean(axis=0)).sum())


def _from_clusters(value: float, influence: np.ndarray, clusters: np.ndarray) -> Estimate:
    """Estimate with independent clusters of rows. Large ones leave fewer degrees of freedom."""
    numbers = np.unique(clusters, return_inverse=True)[1]
    shares = np.bincount(numbers) / len(numbers)
    if len(shares) == 1:
        return Estimate(value, 0.0, 1)
    errors = np.bincount(numbers, influence) / len(numbers)
    return Estimate(value, float((errors**2 / (1 - shares)).sum()), max(1 / (shares**2).sum() - 1, 1))


def _precision_influence(positive: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """A row moves the precision of each positive that it is not below, and a positive also adds its own."""
    precision, called = precisions(positive, scores)
    order = np.argsort(scores[positive])
    reached = np.searchsorted(scores[positive][order], scores, side="right")
    gains, losses = (np.r_[0, np.cumsum(part[order])][reached] for part in (1 / called, precision / called))
    influence = positive * gains - losses
    influence[positive] += precision - precision.mean()
    return influence / positive.mean()


def best_of(candidates: Sequence[OutOfFold], metric: Metric) -> int:
    """Return the place of the best, or of the first among equals."""
    return int(np.argmax([candidate.score(metric) or 0 for candidate in candidates]))


def with_choice_allowed_for(candidates: Sequence[OutOfFold], metric: Metric) -> OutOfFold:
    """Give each fold the predictions of the candidate that is best on the other folds.

    The best of several scores is partly luck. Here no fold's own luck has a part in choosing what it is scored on.
    """
    first = candidates[0]
    probabilities = np.empty_like(first.probabilities)
    predicted = np.empty_like(first.predicted)
    for fold in np.unique(first.folds):
        rows = first.folds == fold
        chosen = candidates[best_of([candidate.only(~rows) for candidate in candidates], metric)]
        probabilities[rows] = chosen.probabilities[rows]
        predicted[rows] = chosen.predicted[rows]
    return replace(first, probabilities=probabilities, predicted=predicted)
