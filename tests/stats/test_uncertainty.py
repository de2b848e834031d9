"""Intervals and tests, against the jackknife, SciPy, and simulations whose truth is known."""

import numpy as np
import pytest
import scipy.stats
from sklearn.metrics import f1_score, roc_auc_score

from isnn.stats import verdicts
from isnn.stats.intervals import Estimate, Score, auroc_influence, difference_of, holm, mean_of, micro_f1_influence


def scores_of(hits, folds=False):
    return [
        Score(row.mean(), row - row.mean(), seed, len(hits) if folds else None) for seed, row in enumerate(hits * 1.0)
    ]


def runs_of(values, folds=None):
    return [Score(value, np.zeros(100_000), seed, folds) for seed, value in enumerate(values)]


@pytest.mark.parametrize("metric", ["micro_f1", "auroc"])
def test_influences_match_the_jackknife_of_scikit_learns_score(metric):
    rng = np.random.default_rng(0)
    labels = rng.random((120, 3)) < [0.3, 0.5, 0.6]
    probabilities = (0.25 * labels + 0.75 * rng.random(labels.shape)).round(1)

    def score(rows):
        if metric == "auroc":
            return roc_auc_score(labels[rows], probabilities[rows])
        return f1_score(labels[rows], probabilities[rows] > 0.5, average="micro")

    everyone = np.arange(len(labels))
    jackknife = np.array([score(everyone) - score(everyone != row) for row in everyone]) * (len(labels) - 1)
    influence = (
        auroc_influence(labels, probabilities) if metric == "auroc" else micro_f1_influence(labels, probabilities > 0.5)
    )
    # The two agree to first order, so to about 1 / 120.
    np.testing.assert_allclose(influence, jackknife, rtol=0.03, atol=0.01)


@pytest.mark.parametrize("right", [0, 620, 1000])
def test_with_seeds_that_agree_the_interval_is_wilsons(right):
    estimate = mean_of(scores_of(np.tile(np.arange(1000) < right, (3, 1))))
    expected = scipy.stats.binomtest(right, 1000).proportion_ci(method="wilson")
    assert estimate.share_interval(1000) == pytest.approx(expected, abs=1e-4)


def test_with_seeds_that_agree_a_difference_is_a_paired_t_test():
    first, second = np.random.default_rng(0).random((2, 80)) < [[0.7], [0.55]]
    estimate = difference_of(scores_of(np.tile(first, (2, 1))), scores_of(np.tile(second, (4, 1))))
    expected = scipy.stats.ttest_rel(first * 1.0, second * 1.0)
    assert (estimate.p_value(), *estimate.interval()) == pytest.approx(
        (expected.pvalue, *expected.confidence_interval())
    )


def test_seeds_are_paired_by_their_number():
    first, second = [0.6, 0.7, 0.65], [0.5, 0.62, 0.54, 0.4]
    estimate = difference_of(runs_of(first), runs_of(second)[::-1])
    assert estimate.p_value() == pytest.approx(scipy.stats.ttest_rel(first, second[:3]).pvalue)
    one_sided = scipy.stats.ttest_1samp(np.subtract(first, second[:3]), 0.15, alternative="less")
    assert estimate.p_below(0.15) == pytest.approx(one_sided.pvalue)


def test_folds_have_nadeau_and_bengios_variance_and_their_agreement_is_not_taken_on_trust():
    first, second = np.random.default_rng(0).uniform(0.5, 0.7, (2, 10))
    # A tenth of the rows tests and eight tenths train, so 1/10 becomes 1/10 + 1/8.
    t = scipy.stats.ttest_rel(first, second).statistic * np.sqrt(0.1 / (0.1 + 0.125))
    estimate = difference_of(runs_of(first, 10), runs_of(second, 10)[::-1])
    assert estimate.p_value() == pytest.approx(2 * scipy.stats.t.sf(abs(t), 9))
    same = mean_of(scores_of(np.tile(np.arange(100) < 50, (4, 1)), folds=True))
    assert same.variance == pytest.approx(0.25 / 400, rel=0.02)


@pytest.mark.parametrize(("seeds", "seed_spread"), [(3, 0.0), (3, 0.08), (10, 0.03)])
def test_intervals_cover_the_truth_when_both_seeds_and_subgraphs_vary(seeds, seed_spread):
    rng, covered, false_alarms = np.random.default_rng(0), [], []
    for _ in range(400):
        ease = rng.choice([0.3, 0.9], 160)
        first, second = (
            scores_of(rng.random((seeds, 160)) < ease + rng.uniform(-1, 1, (seeds, 1)) * seed_spread) for _ in range(2)
        )
        low, high = mean_of(first).share_interval(160)
        covered.append(low < 0.6 < high)
        false_alarms.append(difference_of(first, second).p_value() < 0.05)
    assert np.mean(covered) > 0.94 and np.mean(false_alarms) < 0.06


def test_runs_that_share_their_start_show_a_gain_of_0_02_that_their_seeds_spread_would_hide():
    rng, effects, covered = np.random.default_rng(0), [], []
    for _ in range(200):
        # A seed moves both methods by up to 0.15. One of them mends 5% of what the other gets wrong.
        second = rng.random(1600) < 0.6 + rng.uniform(-0.15, 0.15, (10, 1))
        estimate = difference_of(scores_of(second | (rng.random(1600) < 0.05)), scores_of(second))
        effects.append(estimate.p_value() < 0.05)
        covered.append(estimate.interval()[0] < 0.02 < estimate.interval()[1])
    assert np.mean(effects) > 0.95 and np.mean(covered) > 0.92


def cross_validated(rng, signals, rows=400, folds=10):
    """Each method takes the nearest class mean, on 20 noisy features of its own. Return the hits of each fold."""
    labels, fold = rng.choice([-1, 1], rows), np.arange(rows) % folds
    trains = (fold != np.arange(folds)[:, None]) & (fold != (np.arange(folds)[:, None] + 1) % folds)
    methods = []
    for signal in signals:
        features = rng.normal(size=(rows, 20)) + signal * labels[:, None]
        directions = (trains * labels) @ features
        hits = np.sign((features * directions[fold]).sum(axis=1)) == labels
        methods.append(scores_of(hits.reshape(-1, folds).T, folds=True))
    return methods


def test_in_a_real_cross_validation_the_corrected_test_keeps_its_level_and_the_plain_one_does_not():
    rng, corrected, plain, means = np.random.default_rng(0), [], [], []
    for _ in range(600):
        first, second = cross_validated(rng, [0.03, 0.03])
        corrected.append(difference_of(first, second).p_value() < 0.05)
        plain.append(scipy.stats.ttest_rel(*([one.value for one in own] for own in (first, second))).pvalue < 0.05)
        means.append(mean_of(first))
    truth = np.mean([one.value for one in means])
    assert np.mean(corrected) < 0.05 < 0.07 < np.mean(plain)
    assert np.mean([low < truth < high for low, high in (one.share_interval(400) for one in means)]) > 0.95


@pytest.mark.parametrize(
    ("gain", "disagreement", "outcome", "least", "most"),
    [
        (0.06, 0.15, "ahead", 0.9, 1),
        (-0.06, 0.15, "behind", 0.9, 1),
        (0, 0.02, "no gain", 0.9, 1),
        (0.005, 0.005, "ahead", 0, 0),
        (0, 0.15, "ahead", 0, 0.025),
        (0.02, 0.04, "no gain", 0, 0.05),
    ],
)
def test_how_often_each_verdict_is_reached_on_1590_subgraphs(gain, disagreement, outcome, least, most):
    """The methods differ on the share `disagreement` of the subgraphs."""
    rng, found = np.random.default_rng(0), []
    for _ in range(200):
        draws = rng.random((10, 159))
        first, second = draws < (disagreement + gain) / 2, (draws > 1 - (disagreement - gain) / 2)
        (test,) = verdicts.tested_together([difference_of(scores_of(first, True), scores_of(second, True))], [0.02])
        found.append(test.outcome == outcome)
    assert least <= np.mean(found) <= most


def test_one_run_has_no_interval_and_no_spread_is_no_error():
    one, two = scores_of(np.ones((1, 5))), scores_of(np.ones((2, 5)))
    assert mean_of(one) is None and difference_of(one, two) is None
    assert (difference_of(two, two).p_value(), Estimate(0.1, 0, 3).p_value()) == (1, 0)


def test_holm_by_hand():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])
    assert holm([]) == []
