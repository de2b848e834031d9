"""The test behind the markers, against exact tests and enumeration."""

from itertools import product

import numpy as np
import pytest
from scipy import stats
from scipy.sparse import csr_array

from isnn.stats.association import AssociationTest, label_correlation

FIRST = (np.array([0]), np.array([0]))


def outcome(labels, trait, chances=None, strata=None):
    columns = (csr_array(np.array(part, float)[:, None]) for part in (labels, trait))
    result = AssociationTest(*columns, np.ones(len(labels)) if chances is None else chances, strata).of(*FIRST)
    return result.z.item(), result.p_value.item()


@pytest.mark.parametrize(
    "table",
    [[[4, 6], [0, 990]], [[62, 38], [8, 192]], [[70, 30], [30, 70]], [[0, 100], [60, 140]], [[5, 45], [10, 4940]]],
)
def test_the_bound_is_above_fishers_exact_p_value_and_not_far(table):
    counts = np.ravel(table)
    z, p_value = outcome(np.repeat([1, 1, 0, 0], counts), np.repeat([1, 0, 1, 0], counts))
    exact = stats.fisher_exact(table, "greater" if z > 0 else "less").pvalue
    assert exact < p_value < exact**0.6
    chi_square = stats.chi2_contingency(table, correction=False).statistic
    assert z**2 == pytest.approx(chi_square * (counts.sum() - 1) / counts.sum())


def test_on_ranks_it_is_the_test_of_mann_and_whitney():
    rng = np.random.default_rng(0)
    labels = np.arange(200) < 50
    values = (rng.normal(size=200) + labels).round(1)
    z, p_value = outcome(labels, stats.rankdata(values))
    expected = stats.mannwhitneyu(values[labels], values[~labels], use_continuity=False).pvalue
    assert 2 * stats.norm.sf(z) == pytest.approx(expected) and expected < p_value < 30 * expected


def test_within_strata_it_bounds_the_share_of_all_labellings_that_go_so_far():
    strata = np.arange(16) // 8
    labels = np.array([1, 1, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 0, 0, 0])
    trait = np.array([3, 2, 0, 0, 0, 0.5, 0, 0, 5, 4, 4, 6, 3, 0, 1, 0])
    every = np.array(list(product([0, 1], repeat=16)))
    alike = every[(every[:, :8].sum(axis=1) == 2) & (every[:, 8:].sum(axis=1) == 5)]
    z, p_value = outcome(labels, trait, strata=strata)
    assert z == pytest.approx((labels @ trait - (alike @ trait).mean()) / (alike @ trait).std())
    assert (alike @ trait >= labels @ trait).mean() < p_value < 0.05


def test_a_trait_that_follows_its_chances_is_no_association():
    chances = np.repeat([1.0, 4.0], 50)
    assert outcome(chances > 1, chances / 4)[1] < 1e-9
    assert outcome(chances > 1, chances / 4, chances) == (0, 1)


def test_the_correlation_of_labels_is_that_of_the_model_that_drew_them():
    rng = np.random.default_rng(0)
    groups = np.arange(20000) // 5
    # Shares from a beta distribution with both parameters a give a correlation of 1 / (2 a + 1).
    labels = rng.random(20000) < rng.beta(2, 2, 4000)[groups]
    assert label_correlation(labels[:, None], groups) == pytest.approx(0.2, abs=0.02)
    assert label_correlation(groups[:, None] % 3 == 0, groups) == pytest.approx(1)
    assert label_correlation(labels[:, None], np.arange(20000)) == 0
