"""Turns covariates into the columns that the models see. The training rows alone decide how."""

import numpy as np
from scipy.sparse import csr_array

from isnn.graph.matrices import from_pairs
from isnn.graph.problem import Problem
from isnn.io.files import Arrays

COVARIATE_VIEWS = ("covariates", "categories")
# The commonest categories of a covariate each have a column. The others share CODE_WIDTH more, so that the columns
# don't grow with the data where the categories are shops or postcodes.
_OWN_COLUMNS = 32
CODE_WIDTH = 32
# A value that is uniform between 0 and 1 has this standard deviation.
_SPREAD_OF_RANKS = 12**-0.5


def covariate_views(problem: Problem, values: np.ndarray, code_width: int) -> Arrays:
    """Return the views of some subgraphs' covariates.

    `covariates` has columns for all of them, with one for the gaps where training had any. `categories` has the
    values themselves of those that hold categories.
    """
    assert problem.covariates is not None
    columns = []
    trained = problem.covariates[problem.rows("train")]
    for is_category, known, own in zip(problem.is_category, trained.T, values.T, strict=True):
        present = known[~np.isnan(known)]
        columns.append(_category_columns(present, own, code_width) if is_category else _ranks(present, own))
        if len(present) < len(known) or not len(present):
            columns.append(np.isnan(own))
    views = {"covariates": np.column_stack(columns).astype(np.float32)}
    return views | {"categories": values[:, list(problem.is_category)]} if any(problem.is_category) else views


def category_flags(known: np.ndarray, values: np.ndarray) -> csr_array:
    """Return a column for each category of the `known` rows, and for their gaps, given two views `categories`."""
    rows, columns = [], []
    width = 0
    for own_known, own in zip(known.T, values.T, strict=True):
        categories = np.unique(np.nan_to_num(own_known, nan=np.inf))
        places = _places(np.nan_to_num(own, nan=np.inf), categories)
        rows.append(np.flatnonzero(places < len(categories)))
        columns.append(width + places[rows[-1]])
        width += len(categories)
    return from_pairs(np.concatenate(rows), np.concatenate(columns), (len(values), width))


def _category_columns(known: np.ndarray, values: np.ndarray, code_width: int) -> np.ndarray:
    """Give each known category a row of length 1: a 1 in its own column, or else random signs in the shared ones.

    Any two categories are then about as far apart, and a few splits of a tree single one out.
    """
    categories, counts = np.unique(known, return_counts=True)
    common, rare = np.split(np.argsort(-counts, kind="stable"), [_OWN_COLUMNS])
    # The last row is that of a gap, and of a category that is not known.
    codes = np.zeros((len(categories) + 1, len(common) + (code_width if len(rare) else 0)), np.float32)
    codes[common, np.arange(len(common))] = 1
    if len(rare) and code_width:
        # A saved model draws these again, and NumPy keeps the numbers of only this generator from release to release.
        signs = np.random.RandomState(0).choice([-1, 1], (len(rare), code_width))
        codes[rare, len(common) :] = signs / np.sqrt(code_width)
    return codes[_places(values, categories)]


def _places(values: np.ndarray, categories: np.ndarray) -> np.ndarray:
    """Return each value's place among some sorted categories, or their number if it is none of them."""
    return np.where(np.isin(values, categories), np.searchsorted(categories, values), len(categories))


def _ranks(known: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return each number's standardised rank among the known ones, so that no unit or outlier counts. A gap is 0."""
    if not len(known):
        return np.zeros(len(values))
    distinct, counts = np.unique(known, return_counts=True)
    ranks = (np.cumsum(counts) - counts / 2) / len(known)
    return np.where(np.isnan(values), 0, (np.interp(values, distinct, ranks) - 0.5) / _SPREAD_OF_RANKS)
