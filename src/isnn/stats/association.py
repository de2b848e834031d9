"""Tests whether a trait of some independent cases goes with a class. docs/evaluation.md has the method.

The statistic is how much more of the trait a class has than its cases' chances give. The p-value is Chernoff's bound
on the chance of so large a sum, if each case draws its label at random. Unlike a normal approximation, that holds for
a rare trait of a rare class, and far out in the tail, where a correction for thousands of tests looks.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array
from scipy.special import expit, logit, ndtr

# Jumps are merged if they fall into one of so many steps between the largest one down and the largest one up.
_JUMP_SIZES = 64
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

    def of(self, classes: np.ndarray, columns: np.ndarray, level: float = 1) -> Association:
        """Test each class with the trait at the same place of `columns`. A p-value above `level` may be too small."""
        if not len(classes):
            return Association(*np.zeros((2, 0)))
        excess = self._observed[classes, columns].astype(np.float64)
        variance = np.zeros(len(classes))
        for stratum, inflation in enumerate(self._inflation):
            shares = self._shares[stratum, classes]
            excess -= self._class_chances[stratum, classes] * self._rates[stratum, columns]
            variance += inflation * shares * (1 - shares) * self._squares[stratum, columns]
        z = excess / np.sqrt(np.maximum(variance, _TINY)) * (variance > 1e-9)
        # The bound trusts that heavy cases draw their labels as light ones do. A class that has all heavy cases could
        # pass it by luck, so the normal approximation must agree.
        one_side = ndtr(-np.abs(z))
        near = np.flatnonzero(2 * one_side < level)
        if len(near):
            one_side[near] = np.maximum(one_side[near], self._bounds(classes[near], columns[near], excess[near]))
        return Association(z, np.minimum(2 * one_side, 1))

    def _sums(self, matrix: csr_array, weights: np.ndarray | float) -> np.ndarray:
        """Return the weighted sum of each stratum's rows."""
        count = len(self._strata)
        adding = csr_array((weights * np.ones(count), (self._strata, np.arange(count))))
        return (adding @ matrix).toarray()

    def _bounds(self, classes: np.ndarray, columns: np.ndarray, excess: np.ndarray) -> np.ndarray:
        used, columns = np.unique(columns, return_inverse=True)
        cases, jumps = self._jumps(used)
        bounds = np.empty(len(columns))
        blocks = np.cumsum(np.diff(cases.indptr)[columns]) // _TERMS_AT_ONCE
        for block in np.split(np.arange(len(columns)), np.flatnonzero(np.diff(blocks)) + 1):
            own = cases[columns[block]].tocoo()
            strata = own.col // _JUMP_SIZES
            own_jumps = jumps[columns[block]].data * np.sqrt(self._inflation[strata])
            terms = _Terms(own.row, own_jumps, self._shares[strata, classes[block][own.row]], own.data)
            bounds[block] = _chernoff_bound(excess[block], terms)
        return bounds

    def _jumps(self, columns: np.ndarray) -> tuple[csr_array, csr_array]:
        """Return how far the cases lie from chance in each trait, which is what each would add to a class's sum.

        Cases of one stratum that lie about as far are merged, so that a test costs the same however many there are.
        Both matrices have a row for each trait, and the same entries: the first their cases, the second their jumps.
        """
        held = self._traits[:, columns].tocoo()
        strata = self._strata[held.row]
        chances = self._chances[held.row]
        jumps = held.data - chances * self._rates[strata, columns[held.col]]

        # The cases that lack a trait, which are most, are taken to be as heavy as a typical one of their stratum.
        shape = (len(self._inflation), len(columns))
        all_strata, all_traits = np.indices(shape).reshape(2, -1)
        places = np.ravel_multi_index((strata, held.col), shape)
        rest = self._total_chances[all_strata] - np.bincount(places, chances, len(all_traits))
        rest_squares = self._total_squares[all_strata] - np.bincount(places, chances**2, len(all_traits))
        lacks = rest > 1e-6
        typical = rest_squares[lacks] / rest[lacks]
        traits = np.r_[held.col, all_traits[lacks]]
        strata = np.r_[strata, all_strata[lacks]]
        jumps = np.r_[jumps, -typical * self._rates[all_strata[lacks], columns[all_traits[lacks]]]]
        cases = np.r_[np.ones(held.nnz), rest[lacks] / typical]

        largest = np.full(len(columns), _TINY)
        np.maximum.at(largest, traits, np.abs(jumps))
        sizes = ((jumps / largest[traits] + 1) * (_JUMP_SIZES / 2)).astype(int).clip(max=_JUMP_SIZES - 1)
        merged = (traits, strata * _JUMP_SIZES + sizes)
        counts = csr_array((cases, merged))
        means = csr_array((cases * jumps, merged))
        means.data /= counts.data
        return counts, means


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
