"""Which new subgraphs are unfamiliar, and so have no trust."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import isnn

GRAPH = nx.gnm_random_graph(430, 1200, seed=0)


def pathways(count, rng):
    return [20 * rng.integers(20) + rng.choice(20, rng.integers(5, 15), replace=False) for _ in range(count)]


def majority(graph, subgraphs, unknown_nodes="drop", **arguments):
    model = isnn.SubgraphClassifier("majority", graph=graph, unknown_nodes=unknown_nodes)
    return model.fit(subgraphs, np.arange(len(subgraphs)) % 2, **{"groups": "none", **arguments})


def test_few_ordinary_subgraphs_are_unfamiliar_and_nearly_all_random_ones_are():
    rng = np.random.default_rng(0)
    model = majority(GRAPH, pathways(500, rng))
    assert model.unfamiliar(pathways(2000, rng)).mean() < 0.07
    assert model.unfamiliar([rng.choice(400, 10, replace=False) for _ in range(200)]).mean() > 0.95
    assert model.unfamiliar([range(20), range(60), [0]]).tolist() == [False, True, True]


def test_where_subgraphs_seldom_share_a_node_their_edges_decide():
    rng = np.random.default_rng(0)
    graph = nx.watts_strogatz_graph(12_000, 2, 0.3, seed=0)
    stretches = [range(start, start + rng.integers(6, 13)) for start in rng.integers(11_980, size=1500)]
    model = majority(graph, stretches[:500])
    assert model.unfamiliar(stretches[500:]).mean() < 0.08
    assert model.unfamiliar([rng.choice(12_000, 9, replace=False) for _ in range(200)]).mean() > 0.95


def test_sets_of_a_new_group_are_not_unfamiliar_for_lacking_a_near_copy():
    rng = np.random.default_rng(0)
    copies = [nodes for nodes in pathways(300, rng) for _ in range(3)]
    model = majority(GRAPH, copies, groups=np.arange(900) // 3)
    assert model.unfamiliar(pathways(1000, rng)).mean() < 0.09


def test_a_subgraph_that_has_lost_most_of_its_members_is_unfamiliar_unless_the_training_subgraphs_had_too():
    subgraphs = pathways(300, np.random.default_rng(0))
    padded = [[*nodes, *(f"absent{number}" for number in range(2 * len(nodes)))] for nodes in subgraphs]
    model = majority(GRAPH, subgraphs[:200])
    assert model.unfamiliar(padded[200:]).all()
    assert model.unfamiliar([[*nodes, "absent"] for nodes in subgraphs[200:]]).mean() < 0.05
    assert majority(GRAPH, padded[:200]).unfamiliar(padded[200:]).mean() < 0.05


def test_random_nodes_are_familiar_where_the_training_subgraphs_are_such_too():
    rng = np.random.default_rng(0)
    subgraphs = [rng.choice(430, 8, replace=False) for _ in range(1300)]
    assert majority(GRAPH, subgraphs[:300]).unfamiliar(subgraphs[300:]).mean() < 0.01


def region(name, communities=2):
    """Return a graph of communities of 100 nodes, with no edge between them."""
    graph = nx.disjoint_union_all(nx.gnm_random_graph(100, 300, seed=seed) for seed in range(communities))
    return nx.relabel_nodes(graph, lambda node: f"{name}{node}")


def add_cases(graph, name, region_name, communities, closed=(), weights=(1,), seed=0):
    """Add a path of four new nodes for each of `communities`, and join it to that one. The `closed` ones are cycles."""
    rng = np.random.default_rng(seed)
    cases = [[f"{name}{case}_{place}" for place in range(4)] for case in range(len(communities))]
    for case, (members, community) in enumerate(zip(cases, communities, strict=True)):
        (nx.add_cycle if case in closed else nx.add_path)(graph, members, weight=weights[case % len(weights)])
        graph.add_edges_from((node, f"{region_name}{100 * community + rng.integers(100)}") for node in members)
    return cases


def auto(graph, subgraphs, labels, **arguments):
    return isnn.SubgraphClassifier(graph=graph, trees=10, **arguments).fit(subgraphs, labels, groups="none")


LABELS = np.arange(120) % 2
NO_PLACE = "it has no place in the graph of training"


@pytest.fixture(scope="module")
def by_place():
    """The class is the community. No training subgraph lies in the third."""
    graph = region("old", 3)
    return auto(graph, add_cases(graph, "case", "old", LABELS), LABELS), graph


@pytest.mark.parametrize("bridges", [[], [("old0", "new0"), ("old1", "new100")]])
def test_a_subgraph_in_a_new_region_has_no_trust_and_one_in_an_old_region_has(by_place, bridges):
    model, graph = by_place
    later = nx.union(graph, region("new"))
    later.add_edges_from(bridges)
    lost = add_cases(later, "lost", "new", LABELS[:40])
    placed = add_cases(later, "placed", "old", LABELS[:40], seed=1)
    model = model.with_graph(later)
    assert set(model.unfamiliar_because(lost)) == {NO_PLACE} and np.isnan(model.trust(lost)).all()
    assert (model.predict(placed) == LABELS[:40]).all() and (model.trust(placed) > 0.9).mean() > 0.9


def test_a_subgraph_in_a_part_of_the_graph_where_training_had_none_is_unfamiliar(by_place):
    model, graph = by_place
    later = graph.copy()
    cases = add_cases(later, "apart", "old", [2] * 40)
    assert model.with_graph(later).unfamiliar(cases).mean() > 0.9


def test_a_model_of_shape_needs_no_place():
    graph = region("old")
    model = auto(graph, add_cases(graph, "case", "old", [0] * 120, closed=range(1, 120, 2)), LABELS)
    later = nx.union(graph, region("new"))
    cases = add_cases(later, "later", "new", [0] * 40, closed=range(1, 40, 2))
    model = model.with_graph(later)
    assert (model.predict(cases) == LABELS[:40]).all() and (model.trust(cases) > 0.9).mean() > 0.9


def test_weights_in_another_unit_are_unfamiliar_to_a_model_of_weights():
    graph = region("old")
    model = auto(graph, add_cases(graph, "case", "old", [0] * 120, weights=(2, 7, 3, 9)), LABELS)
    later = graph.copy()
    usual = add_cases(later, "usual", "old", [0] * 20, weights=(2, 9), seed=1)
    cents = add_cases(later, "cents", "old", [0] * 20, weights=(200, 900), seed=2)
    model = model.with_graph(later)
    assert not model.unfamiliar(usual).any()
    assert set(model.unfamiliar_because(cents)) == {"it is far from the training subgraphs in its edges"}


def test_features_that_are_missing_or_shifted_are_unfamiliar_to_a_model_of_features():
    rng = np.random.default_rng(0)

    def features(graph, cases, shift=0):
        table = pd.DataFrame({"level": rng.normal(size=len(graph))}, list(graph))
        table.loc[np.ravel(cases), "level"] += np.repeat(3 * LABELS[: len(cases)] + shift, 4)
        return table

    graph = region("old")
    cases = add_cases(graph, "case", "old", [0] * 120)
    model = auto(graph, cases, LABELS, features=features(graph, cases))
    later = graph.copy()
    new = add_cases(later, "later", "old", [0] * 20, seed=1)
    assert model.with_graph(later, features(later, new)).unfamiliar(new).mean() <= 0.1
    assert model.with_graph(later, features(later, new, shift=20)).unfamiliar(new).all()
    assert set(model.with_graph(later, "none").unfamiliar_because(new)) == {"most of its members have no features"}


def patients(count, seed):
    """The dose and the site decide the class together. The height has no part in it."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"nodes": [rng.choice(430, 4, replace=False) for _ in range(count)]})
    table["dose"] = rng.uniform(10, 20, count)
    table["site"] = rng.choice(["north", "south"], count)
    table["height"] = rng.normal(170, 10, count)
    return table, (table["dose"] > 13) & (table["site"] == "north")


@pytest.fixture(scope="module")
def by_covariates():
    return auto(GRAPH, *patients(200, 0), covariates=["dose", "site", "height"])


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"dose": np.nan}, "its covariate dose is empty"),
        ({"site": None}, "its covariate site is empty"),
        ({"dose": 40}, "its covariate dose is unlike any in training"),
        ({"dose": 0.015}, "its covariate dose is unlike any in training"),
        ({"site": "west"}, "its covariate site is unlike any in training"),
    ],
)
def test_a_covariate_that_the_model_relies_on_must_be_there_and_like_those_of_training(by_covariates, change, reason):
    new = patients(30, 1)[0].assign(**change)
    assert set(by_covariates.unfamiliar_because(new)) == {reason} and np.isnan(by_covariates.trust(new)).all()


def test_a_covariate_that_the_model_ignores_may_be_empty(by_covariates):
    new, labels = patients(100, 1)
    new["height"] = np.nan
    assert by_covariates.score(new, labels) > 0.9 and (by_covariates.trust(new) > 0.8).mean() > 0.8


def test_a_training_subgraph_is_one_with_the_same_members_and_covariates(by_covariates):
    trained = patients(200, 0)[0][:10]
    assert by_covariates.in_training(trained).all() and np.isnan(by_covariates.trust(trained)).all()
    assert not by_covariates.unfamiliar(trained).any()
    assert not by_covariates.in_training(trained.assign(dose=15)).any()
