"""Chooses a grid's best point by validation score. No test label is read."""

from collections.abc import Sequence
from typing import Any

from isnn.errors import RunError
from isnn.io.settings import Value

Scores = Sequence[float | None]


class Candidate(Value):
    values: dict[str, Any]
    scores: list[float | None]
    mean: float | None
    """This is None if one of the point's runs diverged."""


class Choice(Value):
    """The chosen point with its rivals or, in cross-validation, one such choice for each fold."""

    chosen: dict[str, Any] = {}  # noqa: RUF012
    candidates: list[Candidate] = []  # noqa: RUF012
    folds: list["Choice"] = []  # noqa: RUF012

    def values_for(self, seed: int) -> dict[str, Any]:
        return self.folds[seed % len(self.folds)].chosen if self.folds else self.chosen

    def score_of(self, point: int, seed: int) -> float | None:
        """Return the validation score that this choice saw for one run of the grid's point with that number."""
        return self.folds[seed].score_of(point, 0) if self.folds else self.candidates[point].scores[seed]


def choose(method: str, points: Sequence[dict[str, Any]], scores: Sequence[Scores], by_fold: bool) -> Choice:
    """Choose the best mean, or the first of equals. `scores` has each point's validation score for each run."""
    if by_fold:
        folds = zip(*scores, strict=True)
        return Choice(folds=[choose(method, points, [[score] for score in fold], by_fold=False) for fold in folds])
    candidates = [
        Candidate(values=point, scores=list(own), mean=None if None in own else sum(filter(None, own)) / len(own))
        for point, own in zip(points, scores, strict=True)
    ]
    best = max(candidates, key=lambda one: -1 if one.mean is None else one.mean)
    if best.mean is None:
        raise RunError(
            f"Every setting that was tried in tuning {method} diverged. Change its `grid` in `method_settings`."
        )
    return Choice(chosen=best.values, candidates=candidates)
