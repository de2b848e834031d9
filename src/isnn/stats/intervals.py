"""Intervals and paired tests that allow for both the seeds and the test subgraphs. docs/verdicts.md has the method."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtr, stdtrit

from isnn.stats.metrics import micro_f1, share_beaten

LEVEL = 0.05


@dataclass(frozen=True)
class Score:
    """One run's score, with what is needed to tell how far it can be trusted."""

    value: float
    influence: np.ndarray
    """For each test subgraph: to first order, the score's sampling error is the mean of these."""
    seed: int = 0
    """In cross-validation, this is the fold too. Seeds beyond the last fold go through the folds again."""
    folds: int | None = None
    """In cross-validation, the number of folds. One tests, one validates, and the others train."""
    redrawn: bool = False
    """Whether each seed drew folds of its own."""


@dataclass(frozen=True)
class Estimate:
    value: float
    variance: float
    degrees_of_freedom: float

    def interval(self) -> tuple[float, float]:
        half = self._quantile() * self.variance**0.5
        return self.value - half, self.value + half

    def share_interval(self, subgraphs: int) -> tuple[float, float]:
        """Return Wilson's interval at the sample size with this variance. Unlike Student's, it stays within 0 to 1."""
        spread = self.value * (1 - self.value)
        size = spread / self.variance if spread > 1e-12 and self.variance > 1e-12 else subgraphs
        pull = self._quantile() ** 2 / size
        centre = self.value + pull / 2
        half = (pull * spread + pull**2 / 4) ** 0.5
        return max((centre - half) / (1 + pull), 0.0), min((centre + half) / (1 + pull), 1.0)

    def p_value(self) -> float:
        """Test, on both sides, that the true value is 0."""
        return min(2 * min(self.p_below(0), self.p_above(0)), 1.0)

    def p_below(self, bound: float) -> float:
        """Test on one side. A small result says that the true value is below the bound."""
        if self.variance <= 0:
            return float(self.value >= bound)
        return float(stdtr(self.degrees_of_freedom, (self.value - bound) / self.variance**0.5))

    def p_above(self, bound: float) -> float:
        return replace(self, value=-self.value).p_below(-bound)

    def _quantile(self) -> float:
        return float(stdtrit(self.degrees_of_freedom, 1 - LEVEL / 2))


def micro_f1_influence(labels: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    hits = 2 * (labels & predicted).sum(axis=1)
    sizes = labels.sum(axis=1) + predicted.sum(axis=1)
    return (hits - micro_f1(labels, predicted) * sizes) / sizes.mean()


def auroc_influence(labels: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Return DeLong's placements, averaged over the classes that count in the macro AUROC."""
    influences = []
    for positive, scores in zip(labels.T, probabilities.T, strict=True):
        if positive.any() and not positive.all():
            influence = np.empty(len(scores))
            for side, sign in ((positive, 1), (~positive, -1)):
                beaten = share_beaten(scores[side], scores[~side])
                influence[side] = sign * (beaten - np.mean(beaten)) / side.mean()
            influences.append(influence)
    return np.mean(influences, axis=0)


def one_for_each_fold(scores: Sequence[Score]) -> Sequence[Score]:
    """Average the seeds of each fold, as they share their test subgraphs. Other scores stay as they are."""
    if not scores or (folds := scores[0].folds) is None or scores[0].redrawn:
        return scores
    by_fold: dict[int, list[Score]] = {}
    for score in scores:
        by_fold.setdefault(score.seed % folds, []).append(score)
    averaged = []
    for fold, own in by_fold.items():
        value = float(np.mean([score.value for score in own]))
        influence = np.mean([score.influence for score in own], axis=0)
        averaged.append(Score(value, influence, fold, folds))
    return averaged


def subgraphs_tested(scores: Sequence[Score]) -> int:
    """Return how many subgraphs these runs tested. Runs on redrawn folds count as at most one round of folds."""
    return sum(len(score.influence) for score in one_for_each_fold(scores)[: scores[0].folds or 1])


def mean_of(scores: Sequence[Score]) -> Estimate | None:
    """Estimate the mean score. Fewer than two seeds or folds say nothing of how they vary, and give None."""
    scores = one_for_each_fold(scores)
    if len(scores) < 2:
        return None
    values = np.array([score.value for score in scores])
    if (folds := scores[0].folds) is None:
        return _from_samples(values.mean(), [values, np.mean([score.influence for score in scores], axis=0)])
    # Folds share most of their training rows, so they agree more than independent samples would (Nadeau and Bengio,
    # 2003). They can also agree by luck, so the variance is never less than the test subgraphs alone give.
    corrected = values.var(ddof=1) * (1 / len(values) + 1 / (folds - 2))
    floor = sum(_variance_of_mean(score.influence) for score in scores) / len(scores) ** 2
    return Estimate(float(values.mean()), float(max(corrected, floor)), len(scores) - 1)


def difference_of(first: Sequence[Score], second: Sequence[Score]) -> Estimate | None:
    """Estimate the first's lead, paired on the test subgraphs and on the seeds or folds that both have.

    Runs of one seed may share their start, and then their noise cancels. Otherwise pairing is still valid.
    """
    pairs = [(a, b) for a in first for b in second if a.seed == b.seed]
    differences = [replace(a, value=a.value - b.value, influence=a.influence - b.influence) for a, b in pairs]
    estimate = mean_of(differences)
    if estimate is None:
        return None
    # Methods that agree on every subgraph tested could still differ on the next one.
    return replace(estimate, variance=max(estimate.variance, subgraphs_tested(differences) ** -2.0))


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1).tolist()


def _variance_of_mean(sample: np.ndarray) -> float:
    return float(sample.var(ddof=1) / len(sample)) if len(sample) > 1 else 0.0


def _from_samples(value: float, samples: Sequence[np.ndarray]) -> Estimate:
    """Each sample adds the variance of its mean. The degrees of freedom are Welch's."""
    parts = np.array([_variance_of_mean(sample) for sample in samples])
    degrees = np.array([max(len(sample) - 1, 1) for sample in samples])
    welch = parts.sum() ** 2 / (parts**2 / degrees).sum() if parts.any() else degrees.max()
    return Estimate(float(value), float(parts.sum()), float(welch))
