"""Each member's part in a prediction."""

import networkx as nx
import numpy as np
import pytest
from scipy.special import logit
from scipy.stats import spearmanr

import isnn
from isnn.evaluation import explanation
from isnn.methods.auto import ensemble

# Nodes 0 to 29 are three cliques, and the class is the clique that three of a subgraph's twelve members are from.
GRAPH = nx.disjoint_union(nx.caveman_graph(3, 10), nx.gnm_random_graph(400, 1200, seed=0))


def planted(count, seed, strays=9):
    rng, kinds = np.random.default_rng(seed), np.arange(count) % 3
    parts = (
        (10 * kind + rng.choice(10, 3, replace=False), 30 + rng.choice(400, strays, replace=False)) for kind in kinds
    )
    return [np.concatenate(both).tolist() for both in parts], kinds


def trained(method):
    return isnn.SubgraphClassifier(method, graph=GRAPH, epochs=30).fit(*planted(150, 0))


@pytest.fixture(scope="module")
def membership():
    return trained("membership")


@pytest.mark.parametrize("method", ["membership", "isnn_plus", "auto"])
def test_explanations_find_the_planted_nodes_and_are_faithful(method):
    model, (subgraphs, kinds), rng = trained(method), planted(30, 1), np.random.default_rng(2)
    ranked = [list(map(int, found[kind])) for found, kind in zip(model.explain(subgraphs), kinds, strict=True)]
    assert np.mean([np.isin(order[:3], nodes[:3]) for order, nodes in zip(ranked, subgraphs, strict=True)]) > 0.9

    def mean_probability(subgraphs):
        return model.predict_proba(subgraphs)[np.arange(30), kinds].mean()

    top, random = ([order[3:] for order in orders] for orders in (ranked, map(rng.permutation, ranked)))
    assert (
        mean_probability(subgraphs) - mean_probability(top)
        > 2 * (mean_probability(subgraphs) - mean_probability(random))
        > 0
    )


def test_a_part_is_the_fall_in_log_odds_and_does_not_depend_on_the_other_subgraphs(membership):
    nodes = [11, 12, 3, 100]
    odds = logit(membership.predict_proba([nodes, *([one for one in nodes if one != out] for out in nodes)])[:, 1])
    expected = pytest.approx(dict(zip(map(str, nodes), odds[0] - odds[1:], strict=True)), abs=1e-5)
    assert membership.explain([nodes]) == [{1: expected}] == membership.explain([[5], nodes])[1:]
    alone = logit(membership.predict_proba([[5]])[0, 0]) - logit(1 / 3)
    assert membership.explain([[5]]) == [{0: {"5": pytest.approx(alone, abs=1e-5)}}]


@pytest.mark.parametrize(("method", "params"), [("membership", {}), ("auto", {"trees": 10})])
def test_the_markers_of_a_large_subgraph_are_found_at_a_cost_that_follows_its_size(method, params, monkeypatch):
    rng = np.random.default_rng(0)
    markers = np.arange(200).reshape(2, 100) * 20
    plain = np.setdiff1d(np.arange(4000), markers)
    labels = np.arange(61) % 2
    subgraphs = [
        np.r_[rng.choice(markers[label], 60, replace=False), rng.choice(plain, 640, False)] for label in labels
    ]
    model = isnn.SubgraphClassifier(method, graph=nx.gnm_random_graph(4000, 4000, seed=0), **params)
    model.fit(subgraphs[:60], labels[:60], groups="none")

    rests = []
    embed_rests = model._model.embed_rests
    monkeypatch.setattr(model._model, "embed_rests", lambda *given: rests.append(len(given[2])) or embed_rests(*given))
    (found,) = model.explain(subgraphs[60:])
    assert found.rough and sum(rests) == explanation.MOST_TRIALS
    strongest = list(map(int, found[0]))[:60]
    exact = model.predict_proba([np.delete(subgraphs[60], place) for place in range(700)])[:, 1]
    assert np.isin(strongest, subgraphs[60][np.argsort(-exact)[:60]]).sum() >= 58
    # A model that sees the edges also credits a few neighbours of markers.
    assert np.isin(strongest, markers[0]).sum() >= 55


def test_only_a_rough_explanation_is_marked_and_warned_of(membership, caplog):
    found = membership.explain({"small": range(256), "large": range(257)})
    assert [one.rough for one in found] == [False, True]
    assert "marked as rough" in caplog.text and "'large'" in caplog.text and "'small'" not in caplog.text


def test_each_of_several_predicted_classes_is_explained_by_its_own_members():
    subgraphs, kinds = planted(150, 0, strays=2)
    labels = [[kind] for kind in kinds] + [[0, 1]] * 30
    subgraphs += [subgraphs[row] + subgraphs[row + 1] for row in range(0, 90, 3)]
    (found,) = (
        isnn.SubgraphClassifier("membership", graph=GRAPH).fit(subgraphs, labels).explain([[1, 2, 3, 11, 12, 13]])
    )
    assert {kind: set(list(parts)[:3]) for kind, parts in found.items()} == {0: set("123"), 1: {"11", "12", "13"}}


def exact_and_quick(model, subgraphs, monkeypatch):
    """Return the parts with each rest described anew and as by default, and how many rows the default described."""
    members, described, views_of = model._predictions(subgraphs).members, [], ensemble.views_of
    with monkeypatch.context() as patch:
        patch.setattr(ensemble, "_LARGEST_DESCRIBED_ANEW", 10**6)
        exact = [found.parts[:, 0] for found in explanation.explanations(model._model, members)]
    monkeypatch.setattr(ensemble, "views_of", lambda *given: described.append(given[1].shape[0]) or views_of(*given))
    return exact, [found.parts[:, 0] for found in explanation.explanations(model._model, members)], sum(described)


def test_auto_describes_a_large_subgraph_once_and_ranks_its_members_as_leaving_each_out_does(monkeypatch):
    rng, graph = np.random.default_rng(0), nx.planted_partition_graph(3, 200, 0.04, 0.004, seed=0)
    kinds = np.arange(130) % 3
    subgraphs = [np.r_[200 * kind + rng.choice(200, 6), rng.choice(600, 44)] for kind in kinds]
    model = isnn.SubgraphClassifier(graph=graph, trees=40).fit(subgraphs[:120], kinds[:120])
    exact, quick, described = exact_and_quick(model, subgraphs[120:], monkeypatch)
    assert described < 200 and min(spearmanr(*pair)[0] for pair in zip(exact, quick, strict=True)) > 0.95
    assert [found.rough for found in model.explain([subgraphs[120], subgraphs[120][:40]])] == [True, False]


def test_where_shape_decides_it_leaves_each_member_out_in_full(monkeypatch):
    pieces = [(nx.cycle_graph if row % 2 else nx.path_graph)(42 + row % 5) for row in range(62)]
    subgraphs = np.split(np.arange(sum(map(len, pieces))), np.cumsum(list(map(len, pieces)))[:-1])
    model = isnn.SubgraphClassifier(graph=nx.disjoint_union_all(pieces), trees=20).fit(
        subgraphs[:60], np.arange(60) % 2
    )
    exact, quick, _ = exact_and_quick(model, subgraphs[60:], monkeypatch)
    np.testing.assert_array_equal(np.concatenate(exact), np.concatenate(quick))
    assert not model.explain(subgraphs[60:61])[0].rough
