"""Judges an evaluation's claims. All rest on the AUROC, so none changes with the metric that the user reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from isnn.evaluation.cross_validation import Outcome, best_outcome, selected_predictions
from isnn.evaluation.folds import Folding
from isnn.evaluation.options import Control
from isnn.evaluation.scores import Measured, measured
from isnn.stats.claims import is_gain, is_predictable
from isnn.stats.intervals import Estimate
from isnn.stats.metrics import Metric
from isnn.stats.pooled import OutOfFold

CLAIMS_METRIC: Metric = "auroc"
"""It needs no threshold and counts each class alike, so a large class can't hide a gain in a small one."""


class Effect(NamedTuple):
    """A method's score on the real data, that of its control, and the difference."""

    method: str
    real: Measured
    control: Measured
    gain: Estimate


@dataclass(frozen=True)
class Claims:
    folding: Folding
    outcomes: Sequence[Outcome]

    @cached_property
    def evidence(self) -> np.ndarray:
        """Mark the tested rows that count: those with no relative in training, unless the user wants random splits."""
        if self.folding.dataset.kinship is None:
            return np.ones(len(self.folding.scored), bool)
        return ~self.folding.has_relative_in_training

    @cached_property
    def predictable(self) -> bool | None:
        """The subgraphs of a class that is one group are no evidence either way."""
        own = selected_predictions(list(self._real.values()), CLAIMS_METRIC)
        inseparable = np.isin(self.folding.dataset.classes, self.folding.inseparable)
        rows = self.evidence & ~own.labels[:, inseparable].any(axis=1)
        verdict = is_predictable(own.only(rows)) if rows.any() else None
        return None if inseparable.any() and not verdict else verdict

    @cached_property
    def graph_effect(self) -> Effect | None:
        """Compare the methods that see the graph with themselves on the shuffled graph."""
        return self._effect("shuffled")

    @cached_property
    def effect_beyond_covariates(self) -> Effect | None:
        """Compare the methods that see covariates with themselves on the covariates and the subgraphs' sizes alone."""
        return self._effect("covariates")

    @property
    def graph_helps(self) -> bool | None:
        return self._is_gain(self.graph_effect)

    @property
    def adds_to_covariates(self) -> bool | None:
        return self._is_gain(self.effect_beyond_covariates)

    def controls(self, kind: Control | None) -> list[Outcome]:
        """Return the outcomes of one kind of control, of the methods that did not diverge on the real data."""
        names = {outcome.candidate.name for outcome in self.outcomes if outcome.candidate.control is None}
        return [one for one in self.outcomes if one.candidate.control == kind and one.candidate.name in names]

    @cached_property
    def _real(self) -> dict[str, Outcome]:
        """Each method's outcome on the real data, with its epoch chosen as it is by default."""
        return {outcome.candidate.name: outcome for outcome in [*self.controls(None), *self.controls("default_metric")]}

    def _effect(self, kind: Control) -> Effect | None:
        controls = self.controls(kind)
        if not controls or not self.evidence.any():
            return None
        originals = [self._real[control.candidate.name] for control in controls]
        real = self._evidence_of(originals)
        control = self._evidence_of(controls)
        real_score = measured(real, CLAIMS_METRIC)
        control_score = measured(control, CLAIMS_METRIC)
        gain = real.lead_over(control, CLAIMS_METRIC)
        if real_score is None or control_score is None or gain is None:
            return None
        return Effect(best_outcome(originals, CLAIMS_METRIC).candidate.name, real_score, control_score, gain)

    def _evidence_of(self, outcomes: Sequence[Outcome]) -> OutOfFold:
        return selected_predictions(outcomes, CLAIMS_METRIC).only(self.evidence)

    def _is_gain(self, effect: Effect | None) -> bool | None:
        if effect is None:
            return None
        return is_gain(effect.gain) if self.predictable else self.predictable
