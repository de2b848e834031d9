"""Which new subgraphs are unfamiliar, and how often the model was right on held-out subgraphs like them."""

import networkx as nx
import numpy as np
import pytest
from helpers import ROOT

import isnn
from isnn.runs.held_out import read_held_out

GRAPH = nx.gnm_random_graph(430, 1200, seed=0)


def pathways(count, rng):
    return [20 * rng.integers(20) + rng.choice(20, rng.integers(5, 15), replace=False) for _ in range(count)]


def majority(graph, subgraphs, unknown_nodes="drop", **arguments):
    model = isnn.SubgraphClassifier("majority", graph=graph, unknown_nodes=unknown_nodes)
    return model.fit(subgraphs, np.arange(len(subgraphs)) % 2, **{"groups": "none", **arguments})


def test_about_one_ordinary_subgraph_in_twenty_is_unfamiliar_and_nearly_all_random_ones_are():
    rng = np.random.default_rng(0)
    model = majority(GRAPH, pathways(500, rng))
    assert 0.03 < model.unfamiliar(pathways(2000, rng)).mean() < 0.07
    assert model.unfamiliar([rng.choice(400, 10, replace=False) for _ in range(200)]).mean() > 0.95
    assert model.unfamiliar([range(20), range(60), [0]]).tolist() == [False, True, True]


def test_where_subgraphs_seldom_share_a_node_their_edges_decide():
    rng = np.random.default_rng(0)
    graph = nx.watts_strogatz_graph(12_000, 2, 0.3, seed=0)
    stretches = [range(start, start + rng.integers(6, 13)) for start in rng.integers(11_980, size=1500)]
    model = majority(graph, stretches[:500])
    assert 0.02 < model.unfamiliar(stretches[500:]).mean() < 0.08
    assert model.unfamiliar([rng.choice(12_000, 9, replace=False) for _ in range(200)]).mean() > 0.95


def test_sets_of_a_new_group_are_not_unfamiliar_for_lacking_a_near_copy():
    rng = np.random.default_rng(0)
    copies = [nodes for nodes in pathways(300, rng) for _ in range(3)]
    model = majority(GRAPH, copies, groups=np.arange(900) // 3)
    assert 0.02 < model.unfamiliar(pathways(1000, rng)).mean() < 0.09


def test_a_subgraph_that_has_lost_most_of_its_members_is_unfamiliar_unless_the_training_subgraphs_had_too():
    subgraphs = pathways(200, np.random.default_rng(0))
    padded = [[*nodes, *(f"absent{number}" for number in range(2 * len(nodes)))] for nodes in subgraphs]
    model = majority(GRAPH, subgraphs)
    assert model.unfamiliar(padded).all() and not model.unfamiliar([[*nodes, "absent"] for nodes in subgraphs]).any()
    assert not majority(GRAPH, padded).unfamiliar(padded).any()


def marked_subgraphs(count, seed):
    """Half of the subgraphs have three of the nodes that mark their class. The labels of the others are coin flips."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(2, size=count)
    marked = np.arange(count) % 2 == 0
    subgraphs = [rng.choice(np.arange(20, 430), 8, replace=False) for _ in range(count)]
    for row in np.flatnonzero(marked):
        subgraphs[row][:3] = 10 * labels[row] + rng.choice(10, 3, replace=False)
    return subgraphs, labels, marked


@pytest.fixture(scope="module")
def model():
    return isnn.SubgraphClassifier(graph=GRAPH, trees=10).fit(*marked_subgraphs(600, 0)[:2], groups="none")


def test_trust_is_how_often_the_model_is_right_on_such_subgraphs(model, tmp_path):
    subgraphs, labels, marked = marked_subgraphs(1000, 1)
    trust = model.trust(subgraphs)
    right = model.predict(subgraphs) == labels
    assert np.isnan(trust).mean() < 0.03
    assert right[marked].mean() > 0.97 and right[~marked].mean() < 0.56
    for kind in (marked, ~marked):
        assert np.nanmean(trust[kind]) == pytest.approx(right[kind].mean(), abs=0.08)
    np.testing.assert_array_equal(model.trust(subgraphs[5:9]), trust[5:9])
    model.save(tmp_path / "saved")
    np.testing.assert_array_equal(isnn.load_model(tmp_path / "saved").trust(subgraphs[:20]), trust[:20])


def test_trust_is_unknown_for_a_subgraph_like_none_that_was_held_out(model):
    assert np.isnan(model.trust([range(100)])).all()


def test_familiar_held_out_subgraphs_do_not_vouch_for_an_unfamiliar_one(model):
    new = model._predictions(marked_subgraphs(1000, 1)[0])
    unfamiliar_held_out = (new.yardstick.of_rows(np.arange(600)) < 0.05).sum()
    assert set(new.trust.peers[new.unfamiliar]) - {0} == {unfamiliar_held_out} and unfamiliar_held_out < 50


def test_a_model_with_no_held_out_predictions_has_no_trust():
    old = isnn.load_model(next((ROOT / "tests/stored").rglob("membership/model.json")).parent)
    assert np.isnan(old.trust([old._model.dataset.node_ids[:4]])).all()


def test_on_coin_flips_trust_is_the_rate_of_all_subgraphs_that_got_the_same_class():
    subgraphs = marked_subgraphs(300, 0)[0]
    labels = np.random.default_rng(1).integers(2, size=300)
    model = isnn.SubgraphClassifier(graph=GRAPH, trees=10).fit(subgraphs, labels, groups="none")
    held_out = read_held_out(model._model.run.folder)
    rates = [held_out.labels[held_out.predicted[:, kind], kind].mean() for kind in (0, 1)]
    assert (
        model.trust(subgraphs[:50]) == pytest.approx(np.take(rates, model.predict(subgraphs[:50])))
        and max(rates) < 0.62
    )
