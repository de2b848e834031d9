"""What the held-out predictions show. Every number of an evaluation's page and files comes from here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from isnn.evaluation.claims import Claims
from isnn.evaluation.cross_validation import Outcome, best_outcome, selected_predictions
from isnn.evaluation.folds import Folding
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


class Suspect(NamedTuple):
    """A labelled subgraph whose held-out prediction is not its label."""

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
    def suspects(self) -> list[Suspect]:
        """The surest come first. A model that ranks no better than chance has no grounds to doubt any label."""
        if not self.claims.predictable:
            return []
        own = self.recommended.predictions
        dataset = self.folding.dataset
        wrong = own.labels != own.predicted
        # A class that the run never saw is missed whether or not the label is right.
        seen = self.recommended.folding.trained @ dataset.labels
        wrong[(own.labels & ~seen[own.folds]).any(axis=1)] = False
        if dataset.multilabel:
            doubts = ((1 - 2 * own.probabilities) * np.where(own.labels, 1, -1) * wrong).max(axis=1)
        else:
            doubts = own.probabilities.max(axis=1) - (own.probabilities * own.labels).max(axis=1)
        # A threshold can overrule a label that the model finds likeliest, which is no reason to doubt it.
        rows = np.flatnonzero(wrong.any(axis=1) & (doubts > 0))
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
