"""Tests whether a trait of some independent cases goes with a class. docs/evaluation.md has the method.

The statistic is how much more of the trait a class has than its cases' chances give. The p-value is Chernoff's bound
on the chance of so large a sum, if each case draws its label at random. Unlike a normal approximation, that holds for
a rare trait of a rare class, and far out in the tail, where a correction for thousands of tests looks.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array
from scipy.special import expit, logit, ndtr

# Below this many standard errors, no bound is small enough to matter, and none is computed.
_LEAST_Z = 2
_TERMS_AT_ONCE = 1 << 20
_HALVINGS = 8
_TINY = 1e-12


class Association(NamedTuple):
    """Each array has an entry for each pair of a class and a trait that was tested."""

    z: np.ndarray
    """By how many standard errors the class has more of the trait than chance gives. It is negative for less."""
    p_value: np.ndarray
    """This is for both directions, and is not yet corrected for the number of tests."""


class AssociationTest:
    """Compares the cases of each stratum with each other.

    Args:
        labels: A row for each case, which says from 0 to 1 how far it is of each class.
        traits: A row for each case, with how much it has of each trait.
        chances: How much of a trait each case would have by chance, up to a factor for each trait and stratum.
        strata: A number from 0 for each case. By default there is one stratum.
    """

    def __init__(
        self, labels: csr_array, traits: csr_array, chances: np.ndarray, strata: np.ndarray | None = None
    ) -> None:
        self._strata = np.zeros(len(chances), int) if strata is None else strata
        self._chances = chances
        self._traits = csc_array(traits)
        self._observed = (labels.T @ traits).tocsr()

        counts = np.bincount(self._strata)
        self._total_chances = np.bincount(self._strata, chances)
        self._total_squares = np.bincount(self._strata, chances**2)
        # A few cases vary less about their own mean than about the true one.
        self._inflation = counts / np.maximum(counts - 1, 1)
        self._rates = self._sums(traits, 1) / self._total_chances[:, None]
        self._class_chances = self._sums(labels, chances)
        self._squares = (
            self._sums(traits.power(2), 1)
            - 2 * self._rates * self._sums(traits, chances)
            + self._rates**2 * self._total_squares[:, None]
        )
        # If a class has the heaviest cases, its share of the cases understates how far its sum can stray.
        by_count = self._sums(labels, 1) / counts[:, None]
        by_weight = self._sums(labels, chances**2) / self._total_squares[:, None]
        self._shares = np.where(np.abs(by_count - 0.5) < np.abs(by_weight - 0.5), by_count, by_weight).clip(0, 1)

    def of(self, classes: np.ndarray, columns: np.ndarray, least_z: float = _LEAST_Z) -> Association:
        """Test each class with the trait at the same place of `columns`. Below `least_z`, the p-value is 1."""
        if not len(classes):
            return Association(*np.zeros((2, 0)))
        excess = self._observed[classes, columns].astype(np.float64)
        variance = np.zeros(len(classes))
        for stratum, inflation in enumerate(self._inflation):
            shares = self._shares[stratum, classes]
            excess -= self._class_chances[stratum, classes] * self._rates[stratum, columns]
            variance += inflation * shares * (1 - shares) * self._squares[stratum, columns]
        z = excess / np.sqrt(np.maximum(variance, _TINY)) * (variance > 1e-9)

        p_value = np.ones(len(classes))
        tested = np.flatnonzero(np.abs(z) >= least_z)
        terms = np.cumsum(np.diff(self._traits.indptr)[columns[tested]] + len(self._inflation))
        for block in np.split(tested, np.flatnonzero(np.diff(terms // _TERMS_AT_ONCE)) + 1) if len(tested) else ():
            one_side = _chernoff_bound(excess[block], self._terms(classes[block], columns[block]))
            # The bound trusts that heavy cases draw their labels as light ones do. A class that has all heavy cases
            # could pass it by luck, so the normal approximation must agree.
            p_value[block] = np.minimum(2 * np.maximum(one_side, ndtr(-np.abs(z[block]))), 1)
        return Association(z, p_value)

    def _sums(self, matrix: csr_array, weights: np.ndarray | float) -> np.ndarray:
        """Return the weighted sum of each stratum's rows."""
        count = len(self._strata)
        adding = csr_array((weights * np.ones(count), (self._strata, np.arange(count))))
        return (adding @ matrix).toarray()

    def _terms(self, classes: np.ndarray, columns: np.ndarray) -> "_Terms":
        """Each case that has a pair's trait is a term. Those that lack it, which are most, are one term a stratum."""
        held = self._traits[:, columns].tocoo()
        strata = self._strata[held.row]
        chances = self._chances[held.row]
        jumps = held.data - chances * self._rates[strata, columns[held.col]]

        shape = (len(self._inflation), len(columns))
        places = np.ravel_multi_index((strata, held.col), shape)
        all_strata, all_pairs = np.indices(shape).reshape(2, -1)
        rest = self._total_chances[all_strata] - np.bincount(places, chances, len(all_pairs))
        rest_squares = self._total_squares[all_strata] - np.bincount(places, chances**2, len(all_pairs))
        typical = np.where(rest > 1e-6, rest_squares / np.maximum(rest, 1e-6), 0)
        rest_jumps = -typical * self._rates[all_strata, columns[all_pairs]]

        pairs = np.r_[held.col, all_pairs]
        strata = np.r_[strata, all_strata]
        return _Terms(
            pairs,
            np.r_[jumps, rest_jumps] * np.sqrt(self._inflation[strata]),
            self._shares[strata, classes[pairs]],
            np.r_[np.ones(held.nnz), rest / np.where(typical > 0, typical, np.inf)],
        )


class _Terms(NamedTuple):
    """A term adds its jump to its sum if it draws the class, which it does at its share. It stands for some cases."""

    sums: np.ndarray
    jumps: np.ndarray
    shares: np.ndarray
    cases: np.ndarray


def _chernoff_bound(excess: np.ndarray, terms: _Terms) -> np.ndarray:
    """Bound the chance that each sum is so far from its mean, by exp(K(t) − t · excess) at the best t that is found.

    K is the logarithm of the sum's moment generating function. The bound holds for every t above 0.
    """
    sums, jumps, shares, cases = (part[(terms.shares > 0) & (terms.shares < 1)] for part in terms)
    jumps = jumps * np.sign(excess)[sums]
    log_odds = logit(shares)
    spread = np.sqrt(np.bincount(sums, cases * shares * (1 - shares) * jumps**2, len(excess)))
    # The best t of a normal sum is the first guess. It is multiplied or divided by ever smaller factors.
    t = np.abs(excess) / np.maximum(spread, _TINY) ** 2
    for halving in range(_HALVINGS):
        slope = np.bincount(sums, cases * jumps * (expit(log_odds + t[sums] * jumps) - shares), len(excess))
        t *= np.exp(np.where(slope < np.abs(excess), 4, -4) / 2**halving)
    tilts = t[sums] * jumps
    logarithms = np.log1p(-shares) + np.logaddexp(0, log_odds + tilts) - shares * tilts
    return np.exp(np.minimum(np.bincount(sums, cases * logarithms, len(excess)) - t * np.abs(excess), 0))


def label_correlation(labels: np.ndarray, groups: np.ndarray) -> float:
    """Return how alike the labels within groups are, for the class where they are most alike.

    This is the intraclass correlation. It is 1 if no group mixes labels, and about 0 if labels ignore the groups.
    """
    numbers, sizes = np.unique(groups, return_inverse=True, return_counts=True)[1:]
    adding = csr_array((np.ones(len(groups)), (numbers, np.arange(len(groups)))))
    counts = (adding[sizes > 1] @ csr_array(labels)).toarray()
    shares = labels.mean(axis=0)
    size = sizes[sizes > 1, None]
    squares = counts * (1 - shares) ** 2 + (size - counts) * shares**2
    products = (counts - size * shares) ** 2 - squares
    # A mean over pairs would miss small groups that share a label, and a mean over groups would miss one large one.
    over_pairs = products.sum(axis=0) / np.maximum(((size - 1) * squares).sum(axis=0), _TINY)
    over_groups = (products / size / (size - 1)).sum(axis=0) / np.maximum((squares / size).sum(axis=0), _TINY)
    return float(np.clip(max(over_pairs.max(), over_groups.max()), 0, 1))
