"""Whether a probability of 0.8 is right about 80% of the time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_BINS = 5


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
