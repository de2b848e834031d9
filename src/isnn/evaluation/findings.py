"""What the held-out predictions show. Every number of an evaluation's page and files comes from here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from isnn.evaluation.cross_validation import Outcome
from isnn.evaluation.folds import Folding
from isnn.evaluation.options import BASELINE, SELECTED, Control
from isnn.evaluation.scores import (
    ClassResult,
    Measured,
    baseline_predictions,
    class_results,
    measured,
    measured_on,
    metric_name,
)
from isnn.stats.claims import is_gain, is_predictable
from isnn.stats.intervals import Estimate
from isnn.stats.metrics import METRICS, Metric
from isnn.stats.pooled import OutOfFold, best_of, with_choice_allowed_for


class Suspect(NamedTuple):
    """A labelled subgraph whose held-out prediction is not its label."""

    subgraph: str
    labels: list[str]
    predicted: list[str]
    doubt: float
    """This is from 0 to 1: how much likelier the model finds its own answer than the given one."""


class Effect(NamedTuple):
    """A method's score on the real data, that of its control, and the difference."""

    method: str
    real: Measured
    control: Measured
    gain: Estimate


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
        return self._best(self.contestants)

    @cached_property
    def predictions(self) -> dict[str, OutOfFold]:
        own = {name: outcome.predictions for name, outcome in self.methods.items()}
        baseline = baseline_predictions(self.folding.dataset, self.folding.scored, self.folding.models, self.metric)
        return {BASELINE: baseline} | own | {SELECTED: self._selected(self.contestants)}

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
    def measured_on(self) -> str:
        folding = self.folding
        return measured_on(folding.dataset, folding.scored, folding.count, folding.has_relative_in_training)

    def name_of(self, metric: Metric) -> str:
        return metric_name(self.folding.dataset, metric)

    @cached_property
    def predictable(self) -> bool | None:
        """The subgraphs of a class that is one group are no evidence either way."""
        own = self.predictions[SELECTED]
        inseparable = np.isin(self.folding.dataset.classes, self.folding.inseparable)
        rows = np.flatnonzero(~own.labels[:, inseparable].any(axis=1))
        verdict = is_predictable(own.only(rows)) if len(rows) else None
        return None if inseparable.any() and not verdict else verdict

    @property
    def leads_baseline(self) -> bool:
        """The baseline's own score swings with any large group, so an interval that is clear of it counts too."""
        if self.score.low > self.scores[BASELINE][self.metric].value:
            return True
        lead = self.predictions[SELECTED].lead_over(self.predictions[BASELINE], self.metric)
        return lead is not None and bool(is_gain(lead))

    @cached_property
    def graph_effect(self) -> Effect | None:
        """Compare the methods that see the graph with themselves on the shuffled graph."""
        return self._effect("shuffled")

    @cached_property
    def effect_beyond_covariates(self) -> Effect | None:
        """Compare the methods that see covariates with themselves on the covariates alone."""
        return self._effect("covariates")

    @property
    def graph_helps(self) -> bool | None:
        return self._is_gain(self.graph_effect)

    @property
    def adds_to_covariates(self) -> bool | None:
        return self._is_gain(self.effect_beyond_covariates)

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
        mistakes = (labels & ~predicted).T.astype(np.float32) @ (predicted & ~labels).astype(np.float32)
        return mistakes.astype(int) + np.diag((labels & predicted).sum(axis=0))

    @cached_property
    def suspects(self) -> list[Suspect]:
        """The surest come first. A model that ranks no better than chance has no grounds to doubt any label."""
        if not self.predictable:
            return []
        own = self.recommended.predictions
        dataset = self.folding.dataset
        wrong = own.labels != own.predicted
        # A class that the run never saw is missed whether or not the label is right.
        seen = self.folding.trained @ dataset.labels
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

    def _effect(self, kind: Control) -> Effect | None:
        controls = [
            outcome
            for outcome in self.outcomes
            if outcome.candidate.control == kind and outcome.candidate.name in self.methods
        ]
        if not controls:
            return None
        originals = [self.methods[control.candidate.name] for control in controls]
        real = self._selected(originals)
        control = self._selected(controls)
        real_score = measured(real, self.metric)
        control_score = measured(control, self.metric)
        gain = real.lead_over(control, self.metric)
        assert real_score and control_score and gain
        return Effect(self._best(originals).candidate.name, real_score, control_score, gain)

    def _is_gain(self, effect: Effect | None) -> bool | None:
        if effect is None:
            return None
        return is_gain(effect.gain) if self.predictable else self.predictable

    def _best(self, outcomes: Sequence[Outcome]) -> Outcome:
        """Cross-validation chooses, so the user's test rows have no say."""
        return outcomes[best_of([outcome.cross_validated for outcome in outcomes], self.metric)]

    def _selected(self, outcomes: Sequence[Outcome]) -> OutOfFold:
        """Return the best method's predictions, where no row had a part in choosing the method that predicts it."""
        if tested := self._best(outcomes).tested:
            return tested
        return with_choice_allowed_for([outcome.cross_validated for outcome in outcomes], self.metric)
