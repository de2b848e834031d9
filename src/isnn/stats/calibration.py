"""Whether a probability of 0.8 is right about 80% of the time, and how often it is if not."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression

_BINS = 5
_STEP = 0.1


class Bin(NamedTuple):
    low: float
    high: float
    size: int
    stated: float
    """The mean of the probabilities in the bin."""
    observed: float
    """The share of them that came true."""


def reliability(labels: np.ndarray, probabilities: np.ndarray, multilabel: bool) -> list[Bin]:
    """Bin each subgraph's largest probability or, for multi-label data, all of them. Empty bins are left out."""
    if multilabel:
        stated = probabilities.ravel()
        true = labels.ravel()
    else:
        stated = probabilities.max(axis=1)
        true = labels[np.arange(len(labels)), probabilities.argmax(axis=1)]
    places = np.minimum(stated * _BINS, _BINS - 1).astype(int)
    bins = ((place, places == place) for place in np.unique(places).tolist())
    return [
        Bin(place / _BINS, (place + 1) / _BINS, int(rows.sum()), float(stated[rows].mean()), float(true[rows].mean()))
        for place, rows in bins
    ]


def calibration_error(bins: Sequence[Bin]) -> float:
    """Return the mean gap between what was stated and what was observed."""
    return sum(one.size * abs(one.stated - one.observed) for one in bins) / sum(one.size for one in bins)


def effective_counts(errors: np.ndarray, kinds: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return for each kind how many independent calls its calls are worth, as those of one group err together.

    This is Kish's design effect, with one correlation of the `errors` for all groups.
    """
    cells, cell_of, sizes = np.unique(np.c_[kinds, groups], axis=0, return_inverse=True, return_counts=True)
    pairs = sizes * (sizes - 1)
    squares = errors @ errors
    correlation = 0.0
    if pairs.any() and squares:
        within_cells = np.square(np.bincount(cell_of.ravel(), errors)).sum() - squares
        correlation = np.clip(within_cells / pairs.sum() / (squares / len(errors)), 0, 1)
    counts = np.bincount(kinds)
    return counts**2 / (counts + correlation * np.bincount(cells[:, 0], pairs)).clip(min=1)


def rate_of_being_right(stated: np.ndarray, was_right: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """Return how often a call is right at each probability of `asked`, given what earlier calls stated and came to.

    This is isotonic calibration (Zadrozny and Elkan, 2002), on bins of calls so that it follows no streak of luck. It
    is SciPy's, as importing scikit-learn's would nearly double the time of `isnn predict`. The rate is NaN where no
    earlier call stated about as much.
    """
    centres, rates, counts = _binned(stated, was_right)
    # Where calls are few, made-up ones decide. One at each step is as good as it says, so that many sure calls can't
    # vouch for an unsure one. The surest of all is a coin flip, so that a few right calls never amount to certainty.
    steps = np.arange(_STEP / 2, centres[-1], _STEP)
    centres = np.r_[centres, steps, centres[-1]]
    rates = np.r_[rates, steps, 0.5]
    counts = np.r_[counts, np.ones(len(steps)), 1]
    order = np.argsort(centres, kind="stable")
    fitted = isotonic_regression(rates[order], weights=counts[order]).x
    return np.where(_distances(asked, stated) <= _STEP, np.interp(asked, centres[order], fitted), np.nan)


def _binned(stated: np.ndarray, was_right: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the mean probability, the share of right calls and the size of each bin. Equal calls share a bin."""
    bins = round((len(stated) / 2) ** 0.5)
    ranks = np.searchsorted(np.sort(stated), stated)
    places = np.unique(ranks * bins // len(stated), return_inverse=True)[1]
    counts = np.bincount(places)
    return np.bincount(places, stated) / counts, np.bincount(places, was_right) / counts, counts


def _distances(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return how far each value is from the nearest of the others."""
    bounded = np.r_[-np.inf, np.sort(others), np.inf]
    above = np.searchsorted(bounded, values)
    return np.minimum(values - bounded[above - 1], bounded[above] - values)
