"""Scores over all folds, their intervals, and the allowance for having picked the best method."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import average_precision_score, f1_score, precision_recall_curve, roc_auc_score

from isnn.stats.calibration import calibration_error, reliability
from isnn.stats.claims import is_predictable
from isnn.stats.metrics import METRICS, decide, precision_classes, rare_classes
from isnn.stats.pooled import OutOfFold, with_choice_allowed_for
from isnn.stats.thresholds import best_cut, choose_thresholds


def out_of_fold(labels, probabilities, folds, groups=None, multilabel=False):
    groups = np.arange(len(labels)) if groups is None else groups
    return OutOfFold(labels, probabilities, decide(probabilities, multilabel), folds, groups, precision_classes(labels))


def predictions(rng, rows=200, signal=1.0, folds=5, labels=None):
    labels = np.eye(3, dtype=bool)[rng.choice(3, rows, p=[0.55, 0.3, 0.15])] if labels is None else labels
    odds = np.exp(rng.normal(size=labels.shape) + signal * labels)
    # Rounding makes ties, which ranking metrics must treat as scikit-learn does.
    probabilities = (odds / odds.sum(axis=1, keepdims=True)).round(2)
    return out_of_fold(labels, probabilities, np.arange(len(labels)) % folds)


def test_the_metrics_agree_with_scikit_learn():
    own = predictions(np.random.default_rng(0))
    for average in ("micro", "macro"):
        assert own.score(f"{average}_f1") == pytest.approx(f1_score(own.labels, own.predicted, average=average))
    assert own.score("average_precision") == pytest.approx(average_precision_score(own.labels, own.probabilities))
    folds = [own.only(own.folds == fold) for fold in range(5)]
    assert own.score("auroc") == pytest.approx(
        np.mean([roc_auc_score(fold.labels, fold.probabilities) for fold in folds])
    )


def test_macro_f1_counts_a_class_that_is_only_predicted():
    own = out_of_fold(np.eye(4, dtype=bool)[[0, 0, 1, 1]], np.eye(4)[[0, 2, 1, 1]], np.zeros(4))
    assert own.score("macro_f1") == pytest.approx(f1_score([0, 0, 1, 1], [0, 2, 1, 1], average="macro"))


@pytest.mark.parametrize(
    ("sizes", "rare"),
    [
        ((93, 7), [1]),
        ((67, 33), [1]),
        ((66, 33), []),
        ((60, 20, 20), []),
        ((5, 90, 5), [0, 2]),
        ((480, 470, 50), [2]),
        ((48, 47, 5), []),
        ((9, 8, 7, 1), []),
    ],
)
def test_which_classes_are_rare(sizes, rare):
    assert np.flatnonzero(rare_classes(np.eye(len(sizes), dtype=bool).repeat(sizes, axis=0))).tolist() == rare


def test_three_folds_are_enough_to_see_a_clear_effect():
    own = predictions(np.random.default_rng(0), 60, 1.7, 3, np.eye(3, dtype=bool)[np.arange(60) // 20])
    assert 0.75 < own.score("micro_f1") < 0.9 and is_predictable(own)


def test_the_variance_of_the_ranking_is_that_of_shuffled_labels():
    rng = np.random.default_rng(0)
    own = predictions(rng, 80, folds=1)
    values = [replace(own, labels=rng.permutation(own.labels)).ranking().value for _ in range(600)]
    assert (np.mean(values), np.var(values)) == (
        pytest.approx(0.5, abs=0.01),
        pytest.approx(own.ranking().variance, rel=0.15),
    )


@pytest.mark.parametrize("decimals", [0, 6])
def test_the_best_cut_is_the_best_point_of_scikit_learns_curve_with_ties_and_weights(decimals):
    rng = np.random.default_rng(0)
    positive = rng.random(300) < 0.3
    scores = (positive - 3 + rng.standard_normal(300)).round(decimals)
    for weights in (None, rng.exponential(size=300)):
        precision, recall, _ = precision_recall_curve(positive, scores, sample_weight=weights)
        best = (2 * precision * recall / (precision + recall + 1e-12)).max()
        called = scores > best_cut(positive, scores, weights)
        assert f1_score(positive, called, sample_weight=weights) == pytest.approx(best)


def test_a_shared_threshold_has_the_best_micro_f1_of_all_cuts():
    rng = np.random.default_rng(0)
    probabilities = (0.6 * rng.random((400, 4)) ** 2).round(2)
    labels = rng.random(probabilities.shape) < probabilities
    own = out_of_fold(labels, probabilities, np.zeros(400), multilabel=True)
    thresholds = choose_thresholds(own, True, np.zeros(4, bool), "micro_f1")
    best = max(f1_score(labels.ravel(), probabilities.ravel() > cut) for cut in np.unique(probabilities))
    assert f1_score(labels, decide(probabilities, True, thresholds), average="micro") == pytest.approx(best)


def test_a_rare_class_gets_a_threshold_only_from_a_model_that_ranks_it():
    rng = np.random.default_rng(0)
    risk = 0.4 * rng.random(2000) ** 6
    positive = rng.random(2000) < risk
    labels, probabilities = np.column_stack([~positive, positive]), np.column_stack([1 - risk, risk])
    own, rare = out_of_fold(labels, probabilities, np.arange(2000) % 5), rare_classes(labels)
    called = decide(probabilities, False, choose_thresholds(own, False, rare, "average_precision"))[:, 1]
    precision, recall, _ = precision_recall_curve(positive, risk)
    assert f1_score(positive, called) == pytest.approx((2 * precision * recall / (precision + recall + 1e-12)).max())
    assert choose_thresholds(own, False, rare, "micro_f1") is None
    assert choose_thresholds(replace(own, labels=rng.permutation(labels)), False, rare, "auroc") is None


def test_class_shares_that_shift_between_folds_leave_the_majority_class_at_chance():
    positive, folds = np.arange(90) % 30 < np.repeat([5, 10, 24], 30), np.arange(90) // 30
    shares = np.array([positive[folds != fold].mean() for fold in folds])
    labels, probabilities = np.column_stack([~positive, positive]), np.column_stack([1 - shares, shares])
    own = out_of_fold(labels, probabilities, folds)
    assert roc_auc_score(positive, shares) < 0.3
    assert (own.score("auroc"), own.score("average_precision")) == (0.5, pytest.approx(positive.mean()))


@pytest.mark.parametrize("metric", METRICS)
def test_intervals_cover_the_true_score_and_their_variance_is_the_sampling_error(metric):
    rng = np.random.default_rng(0)
    truth = predictions(rng, 100_000, folds=1).score(metric)
    estimates = [predictions(rng, 300, folds=1).estimate(metric) for _ in range(200)]
    intervals = np.array([estimate.share_interval(300) for estimate in estimates])
    assert ((intervals[:, 0] < truth) & (truth < intervals[:, 1])).mean() >= 0.9
    errors = [estimate.variance**0.5 for estimate in estimates]
    assert np.mean(errors) == pytest.approx(np.std([estimate.value for estimate in estimates]), rel=0.15)


def test_copies_in_a_group_are_no_further_evidence():
    own = predictions(np.random.default_rng(0))
    copied = own.only(np.arange(200).repeat(4))
    assert copied.estimate("micro_f1").interval() == pytest.approx(own.estimate("micro_f1").interval())


def test_the_best_of_many_guessers_looks_good_until_the_choice_is_allowed_for():
    rng, best, allowed = np.random.default_rng(0), [], []
    for _ in range(60):
        labels = np.eye(3, dtype=bool)[rng.integers(3, size=100)]
        guessers = [predictions(rng, signal=0, labels=labels) for _ in range(8)]
        best.append(max(one.score("micro_f1") for one in guessers))
        allowed.append(with_choice_allowed_for(guessers, "micro_f1").score("micro_f1"))
    assert np.mean(best) > 0.39 and np.mean(allowed) == pytest.approx(1 / 3, abs=0.02)
    able = predictions(rng, signal=3, labels=labels)
    assert with_choice_allowed_for([*guessers, able], "micro_f1").score("micro_f1") == able.score("micro_f1")


def test_calibration_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    stated = rng.random((5000, 2))
    labels = rng.random(stated.shape) < stated**2
    bins = reliability(labels, stated, multilabel=True)
    observed, means = calibration_curve(labels.ravel(), stated.ravel(), n_bins=5)
    np.testing.assert_allclose([(one.observed, one.stated) for one in bins], np.column_stack([observed, means]))
    assert calibration_error(bins) == pytest.approx(1 / 2 - 1 / 3, abs=0.02)
    (only,) = reliability(np.eye(2, dtype=bool), np.array([[0.9, 0.1], [1.0, 0.0]]), multilabel=False)
    assert only[2:] == (2, 0.95, 0.5)


def test_scoring_each_class_touches_the_whole_matrix_only_once():
    class Counted(np.ndarray):
        passes = 0

        def __ne__(self, other):
            Counted.passes += self.size == 3000
            return super().__ne__(other)

    labels = np.eye(30, dtype=bool)[np.arange(100) % 30]
    probabilities = np.random.default_rng(0).random((100, 30))
    own = out_of_fold(labels, probabilities.view(Counted), np.arange(100) % 3)
    found = [own.class_precision(column) for column in range(30)]
    np.testing.assert_allclose(found, average_precision_score(labels, probabilities, average=None))
    assert Counted.passes == 1
