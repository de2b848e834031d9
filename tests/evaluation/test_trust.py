"""How often a model is right when it gives a class, at each probability."""

import networkx as nx
import numpy as np
import pytest
from helpers import ROOT
from sklearn.isotonic import IsotonicRegression

import isnn
from isnn.evaluation.trust import Calls, TrackRecord
from isnn.runs.held_out import HeldOut, read_held_out
from isnn.stats.calibration import effective_counts, rate_of_being_right

GRAPH = nx.gnm_random_graph(430, 1200, seed=0)


def test_with_many_calls_the_rate_is_the_true_one_and_scikit_learns():
    rng = np.random.default_rng(0)
    stated = rng.uniform(0.3, 1, 20_000)
    was_right = rng.random(len(stated)) < stated**3
    asked = np.linspace(0.35, 0.95, 13)
    rates = rate_of_being_right(stated, was_right, asked)
    assert rates == pytest.approx(asked**3, abs=0.05)
    assert rates == pytest.approx(IsotonicRegression().fit(stated, was_right).predict(asked), abs=0.04)


def test_sure_calls_vouch_neither_for_an_unsure_one_nor_for_certainty():
    stated = np.r_[0.6, np.full(29, 0.99)]
    unsure, unmet, sure = rate_of_being_right(stated, np.ones(30, bool), np.array([0.6, 0.8, 0.99]))
    assert unsure < 0.7 and np.isnan(unmet) and 0.95 < sure < 0.99


def test_a_group_whose_calls_err_together_is_worth_one_call():
    kinds = np.repeat([0, 1], 1000)
    groups = np.r_[np.arange(1000) // 100, 10 + np.arange(1000)]
    signs = np.random.default_rng(0).choice([-0.5, 0.5], 2000)
    assert effective_counts(signs[groups], kinds, groups) == pytest.approx([10, 1000])
    assert effective_counts(signs, kinds, groups) == pytest.approx([1000, 1000], rel=0.3)


def test_two_classes_that_are_given_as_surely_each_get_their_own_rate():
    rng = np.random.default_rng(0)
    rows = np.arange(4000)
    given = rows % 2
    stated = rng.uniform(0.5, 1, len(rows))
    labels = np.where(rng.random(len(rows)) < stated ** np.take([2, 0.25], given), given, 1 - given)
    predicted = np.eye(2, dtype=bool)[given]
    probabilities = np.where(predicted, stated[:, None], 1 - stated[:, None])
    dataset = isnn.make_dataset(GRAPH, [[row % 430] for row in rows], labels, groups="none")
    held_out = HeldOut(rows, dataset.labels, probabilities, predicted, rows * 0, np.zeros((1, len(rows)), bool))
    trust = TrackRecord(held_out, dataset).trust(Calls(np.array([0, 0, 1, 1]), np.array([0.6, 0.9, 0.6, 0.9])))
    assert trust == pytest.approx([0.6**2, 0.9**2, 0.6**0.25, 0.9**0.25], abs=0.06)


def marked_subgraphs(count, seed):
    """Half of the subgraphs have three of the nodes that mark a class, and the labels of the others are drawn.

    The marks of class 0 never mislead, those of class 1 do in 15% of the subgraphs, and those of class 2 in 35%.
    """
    rng = np.random.default_rng(seed)
    labels = rng.integers(3, size=count)
    marked = np.arange(count) % 2 == 0
    subgraphs = [rng.choice(np.arange(30, 430), 8, replace=False) for _ in range(count)]
    for row in np.flatnonzero(marked):
        subgraphs[row][:3] = 10 * labels[row] + rng.choice(10, 3, replace=False)
    misleads = marked & (rng.random(count) < np.take([0, 0.15, 0.35], labels))
    return subgraphs, np.where(misleads, (labels + 1) % 3, labels)


@pytest.mark.parametrize(("method", "params", "count"), [("auto", {"trees": 10}, 3000), ("membership", {}, 4000)])
def test_trust_is_how_often_each_class_is_right_among_sure_and_among_unsure_calls(method, params, count, tmp_path):
    subgraphs, labels = marked_subgraphs(count, 0)
    splits = np.repeat(["train", "val"], count // 2) if method == "membership" else None
    dataset = isnn.make_dataset(GRAPH, subgraphs, labels, splits=splits, groups="none")
    model = isnn.SubgraphClassifier(method, **params).fit(dataset)

    subgraphs, labels = marked_subgraphs(3000, 1)
    trust = model.trust(subgraphs)
    predicted = np.array(model.predict(subgraphs), int)
    assert np.isnan(trust).mean() < 0.08
    confidence = model.predict_proba(subgraphs).max(axis=1)
    for given in range(3):
        called = np.flatnonzero(predicted == given)
        for rows in np.array_split(called[np.argsort(confidence[called])], 2):
            assert np.nanmean(trust[rows]) == pytest.approx(np.mean(labels[rows] == given), abs=0.08)
    np.testing.assert_allclose(model.trust(subgraphs[5:9]), trust[5:9], atol=1e-5)
    model.save(tmp_path / "saved")
    np.testing.assert_allclose(isnn.load_model(tmp_path / "saved").trust(subgraphs[:20]), trust[:20], atol=1e-5)


def test_a_class_that_few_held_out_subgraphs_were_given_has_no_trust():
    labels = np.r_[np.arange(100) % 2, np.full(12, 2)]
    subgraphs = [[10 * label, 10 * label + 1, 30 + row] for row, label in enumerate(labels)]
    dataset = isnn.make_dataset(GRAPH, subgraphs, labels, splits=np.tile(["train", "train", "val", "val"], 28))
    model = isnn.SubgraphClassifier("membership").fit(dataset)
    new = [[0, 1, 400], [20, 21, 400]]
    assert model.predict(new) == ["0", "2"] and not model.unfamiliar(new).any()
    assert np.isnan(model.trust(new)).tolist() == [False, True]


def test_a_model_with_no_held_out_predictions_has_no_trust():
    old = isnn.load_model(next((ROOT / "tests/stored").rglob("membership/model.json")).parent)
    assert np.isnan(old.trust([old._model.dataset.node_ids[:4]])).all()


def test_on_coin_flips_trust_is_the_rate_of_all_subgraphs_that_got_the_same_class():
    subgraphs = marked_subgraphs(300, 0)[0]
    labels = np.random.default_rng(1).integers(2, size=300)
    model = isnn.SubgraphClassifier(graph=GRAPH, trees=10).fit(subgraphs, labels, groups="none")
    held_out = read_held_out(model._model.run.folder)
    new = marked_subgraphs(50, 1)[0][::2]
    rates = [held_out.labels[held_out.predicted[:, kind], kind].mean() for kind in (0, 1)]
    assert max(rates) < 0.62
    assert model.trust(new) == pytest.approx(np.take(rates, model.predict(new)), abs=0.01)
