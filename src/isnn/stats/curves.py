"""The points of a class's ROC and precision-recall curves. Importing scikit-learn's would take 0.7 s."""

from typing import NamedTuple

import numpy as np


class Curve(NamedTuple):
    """What comes of giving a class to all subgraphs that have at least some probability, from the highest down."""

    threshold: np.ndarray
    false_positive_rate: np.ndarray
    recall: np.ndarray
    precision: np.ndarray

    @property
    def auroc(self) -> float:
        return float(np.trapezoid(np.r_[0, self.recall], np.r_[0, self.false_positive_rate]))

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall, prepend=0) @ self.precision)


def curve_of(positive: np.ndarray, probabilities: np.ndarray) -> Curve:
    """There must be a positive and a negative. A point that lies on a flat stretch of the ROC curve is left out."""
    negated, places = np.unique(-probabilities, return_inverse=True)
    gained = np.bincount(places, positive)
    hits = np.cumsum(gained)
    called = np.cumsum(np.bincount(places))
    curve = Curve(-negated + 0.0, (called - hits) / (~positive).sum(), hits / positive.sum(), hits / called)
    is_corner = (gained > 0) | np.r_[gained[1:] > 0, True]
    return Curve(*(part[is_corner] for part in curve))
