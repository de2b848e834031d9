"""What the held-out predictions show. Every number of an evaluation's page and files comes from here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from isnn.evaluation.claims import Claims
from isnn.evaluation.cross_validation import Outcome, best_outcome, selected_predictions
from isnn.evaluation.folds import Folding
from isnn.evaluation.markers import Marker, find_markers
from isnn.evaluation.options import BASELINE, SELECTED
from isnn.evaluation.scores import (
    ClassResult,
    Measured,
    baseline_predictions,
    class_results,
    measured,
    measured_on,
    metric_name,
)
from isnn.evaluation.unrelated import Unrelated, without_related
from isnn.stats.claims import is_gain
from isnn.stats.metrics import METRICS, Metric
from isnn.stats.pooled import OutOfFold

# A mistake casts doubt on a label if, of so many calls of that class with about its probability, so many were right.
_LIKE_CALLS = 20
_RIGHT_OF_LIKE_CALLS = 19


class Suspect(NamedTuple):
    """A labelled subgraph that got another class, at a probability at which the model is hardly ever wrong."""

    subgraph: str
    labels: list[str]
    predicted: list[str]
    doubt: float
    """This is from 0 to 1: how much likelier the model finds its own answer than the given one."""


@dataclass(frozen=True)
class Findings:
    folding: Folding
    outcomes: Sequence[Outcome]
    metric: Metric

    @cached_property
    def summary(self) -> dict[str, Any]:
        return self.folding.dataset.summary()

    @cached_property
    def methods(self) -> dict[str, Outcome]:
        """The outcomes on the real data."""
        return {outcome.candidate.name: outcome for outcome in self.outcomes if not outcome.candidate.control}

    @property
    def contestants(self) -> list[Outcome]:
        return list(self.methods.values())

    @cached_property
    def recommended(self) -> Outcome:
        return best_outcome(self.contestants, self.metric)

    @cached_property
    def predictions(self) -> dict[str, OutOfFold]:
        own = {name: outcome.predictions for name, outcome in self.methods.items()}
        baseline = baseline_predictions(self.folding.dataset, self.folding.scored, self.folding.models, self.metric)
        return {BASELINE: baseline} | own | {SELECTED: selected_predictions(self.contestants, self.metric)}

    @cached_property
    def scores(self) -> dict[str, dict[Metric, Measured]]:
        """Each method has every metric that is defined on these rows."""
        return {
            name: {metric: score for metric in METRICS if (score := measured(predictions, metric))}
            for name, predictions in self.predictions.items()
        }

    @property
    def score(self) -> Measured:
        """The one score to report."""
        return self.scores[SELECTED][self.metric]

    @cached_property
    def unrelated(self) -> Unrelated | None:
        """The score without the tested subgraphs that have a relative in training, if they change it."""
        related = self.recommended.folding.has_relative_in_training
        return without_related(self.predictions[SELECTED], self.predictions[BASELINE], related, self.metric)

    @cached_property
    def measured_on(self) -> str:
        folding = self.folding
        related = self.unrelated.related if self.unrelated else 0
        return measured_on(folding.dataset, len(folding.scored), folding.count, related)

    def name_of(self, metric: Metric) -> str:
        return metric_name(self.folding.dataset, metric)

    @cached_property
    def claims(self) -> Claims:
        return Claims(self.folding, self.outcomes)

    @property
    def leads_baseline(self) -> bool:
        """The baseline's own score swings with any large group, so an interval that is clear of it counts too."""
        if self.score.low > self.scores[BASELINE][self.metric].value:
            return True
        lead = self.predictions[SELECTED].lead_over(self.predictions[BASELINE], self.metric)
        return lead is not None and bool(is_gain(lead))

    @cached_property
    def classes(self) -> list[ClassResult]:
        return class_results(self.folding.dataset, self.recommended.predictions)

    @cached_property
    def confusion(self) -> np.ndarray:
        """Rows are labels and columns are predictions.

        With several labels, a cell off the diagonal counts the subgraphs whose label was missed while that other
        class was wrongly predicted.
        """
        labels = self.recommended.predictions.labels
        predicted = self.recommended.predictions.predicted
        mistakes = csr_array(labels & ~predicted, dtype=int).T @ csr_array(predicted & ~labels, dtype=int)
        return mistakes.toarray() + np.diag((labels & predicted).sum(axis=0))

    @cached_property
    def markers(self) -> list[Marker]:
        return find_markers(self.folding.dataset)

    @cached_property
    def suspects(self) -> list[Suspect]:
        """The surest come first. A model that ranks no better than chance has no grounds to doubt any label."""
        if not self.claims.predictable:
            return []
        own = self.recommended.predictions
        dataset = self.folding.dataset
        is_doubted = _sure_mistakes(own)
        # A class that the run never saw is missed whether or not the label is right.
        seen = self.recommended.folding.trained @ dataset.labels
        is_doubted[(own.labels & ~seen[own.folds]).any(axis=1)] = False
        stated = (own.probabilities * is_doubted).max(axis=1)
        doubts = stated - (1 - stated if dataset.multilabel else (own.probabilities * own.labels).max(axis=1))
        # A threshold can overrule a label that the model finds likeliest, which is no reason to doubt it.
        rows = np.flatnonzero(is_doubted.any(axis=1) & (doubts > 0))
        classes = np.array(dataset.classes, object)
        return [
            Suspect(
                dataset.subgraph_ids[self.folding.scored[row]],
                classes[own.labels[row]].tolist(),
                classes[own.predicted[row]].tolist(),
                float(doubts[row]),
            )
            for row in rows[np.argsort(-doubts[rows], kind="stable")]
        ]


def _sure_mistakes(own: OutOfFold) -> np.ndarray:
    """Mark where a class was wrongly given, at a probability at which it was otherwise nearly always right."""
    is_sure = np.zeros(own.labels.shape, bool)
    for column in np.flatnonzero((own.predicted & ~own.labels).any(axis=0)):
        called = np.flatnonzero(own.predicted[:, column])
        if len(called) <= _LIKE_CALLS:
            continue
        called = called[np.argsort(own.probabilities[called, column], kind="stable")]
        is_right = own.labels[called, column]
        # Each call is judged by a window of the calls that are next to it in probability.
        starts = np.clip(np.arange(len(called)) - _LIKE_CALLS // 2, 0, len(called) - _LIKE_CALLS - 1)
        right_before = np.r_[0, np.cumsum(is_right)]
        right_around = right_before[starts + _LIKE_CALLS + 1] - right_before[starts]
        is_sure[called, column] = ~is_right & (right_around >= _RIGHT_OF_LIKE_CALLS)
    return is_sure
