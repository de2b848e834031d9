"""Turns covariates into the columns that the models see. The training rows alone decide how."""

import numpy as np

from isnn.graph.problem import Problem

_MOST_CATEGORIES = 32
# A value that is uniform between 0 and 1 has this standard deviation.
_SPREAD_OF_RANKS = 12**-0.5


def covariate_view(problem: Problem, values: np.ndarray) -> np.ndarray:
    """Return the columns of some subgraphs' covariates. They include one for the gaps, where training had any."""
    assert problem.covariates is not None
    columns = []
    trained = problem.covariates[problem.rows("train")]
    for is_category, known, own in zip(problem.is_category, trained.T, values.T, strict=True):
        present = known[~np.isnan(known)]
        columns += _flags(present, own) if is_category else [_ranks(present, own)]
        if len(present) < len(known) or not len(present):
            columns.append(np.isnan(own))
    return np.column_stack(columns).astype(np.float32)


def _flags(known: np.ndarray, values: np.ndarray) -> list[np.ndarray]:
    """Return a column for each of the commonest categories."""
    categories, counts = np.unique(known, return_counts=True)
    commonest = categories[np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]]
    return [values == category for category in commonest]


def _ranks(known: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return each number's standardised rank among the known ones, so that no unit or outlier counts. A gap is 0."""
    if not len(known):
        return np.zeros(len(values))
    distinct, counts = np.unique(known, return_counts=True)
    ranks = (np.cumsum(counts) - counts / 2) / len(known)
    return np.where(np.isnan(values), 0, (np.interp(values, distinct, ranks) - 0.5) / _SPREAD_OF_RANKS)
