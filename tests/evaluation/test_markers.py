"""What marks each class, on generated data in which the markers are known."""

from collections import Counter
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import isnn
from isnn.evaluation.markers import descriptors, find_markers

NODES = 400
GRAPH = nx.gnm_random_graph(NODES, 2400, seed=0)
POPULARITY = np.arange(10, NODES + 10) ** -0.8 / (np.arange(10, NODES + 10) ** -0.8).sum()


def drawn(rng, size):
    return rng.choice(NODES, size, replace=False, p=POPULARITY).tolist()


def dataset_of(subgraphs, labels, graph=GRAPH, **options):
    """All rows are for training, as in an evaluation."""
    dataset = isnn.make_dataset(graph, subgraphs, labels, **options)
    return replace(dataset, splits=np.zeros_like(dataset.splits))


def named(markers, kind):
    return {(marker.label, marker.title) for marker in markers if marker.kind == kind}


def rounds_with_markers(dataset, draw_labels, monkeypatch, rounds=5):
    """Count the draws of labels in which anything but the size is listed."""
    described = descriptors.descriptors_of(dataset)
    monkeypatch.setattr("isnn.evaluation.markers.descriptors_of", lambda _: described)
    count = 0
    for seed in range(rounds):
        labels = draw_labels(np.random.default_rng(seed))
        labels = labels if labels.ndim == 2 else np.eye(len(dataset.classes), dtype=bool)[labels]
        count += any(marker.name != "number of members" for marker in find_markers(replace(dataset, labels=labels)))
    return count


@pytest.fixture(scope="module")
def families():
    """Families of 1 to 40 near copies, of very different sizes, each with a site and an age of its own."""
    rng = np.random.default_rng(0)
    family = np.repeat(np.arange(90), np.minimum(rng.zipf(1.6, 90), 40))
    cores = [rng.choice(NODES, rng.integers(8, 30), replace=False).tolist() for _ in range(90)]
    subgraphs = [[*cores[one][1:], *drawn(rng, 2)] for one in family]
    covariates = {"site": rng.choice(list("pqrs"), 90)[family], "age": rng.normal(size=90)[family]}
    return family, subgraphs, covariates


@pytest.mark.parametrize("groups", ["given", None, "none"])
def test_labels_that_are_drawn_for_whole_families_have_no_markers(families, groups, monkeypatch):
    family, subgraphs, covariates = families
    dataset = dataset_of(subgraphs, family % 3, groups=family if groups == "given" else groups, covariates=covariates)
    assert rounds_with_markers(dataset, lambda rng: rng.choice(3, 90, p=[0.1, 0.3, 0.6])[family], monkeypatch) == 0


@pytest.mark.parametrize("pattern", ["each alone", "half of the families", "several labels", "the largest families"])
def test_other_random_labels_have_no_markers(families, pattern, monkeypatch):
    family, subgraphs, covariates = families
    count = len(family)
    draws = {
        "each alone": lambda rng: rng.choice(3, count, p=[0.05, 0.15, 0.8]),
        "half of the families": lambda rng: np.where(
            family % 2, rng.integers(3, size=90)[family], rng.integers(3, size=count)
        ),
        "several labels": lambda rng: np.c_[(rng.random(90) < 0.3)[family], rng.random((count, 2)) < 0.5],
        "the largest families": lambda rng: np.where(np.bincount(family) > 12, 0, rng.integers(1, 3, size=90))[family],
    }
    dataset = dataset_of(subgraphs, family % 3, groups=family, covariates=covariates)
    assert rounds_with_markers(dataset, draws[pattern], monkeypatch) == 0


@pytest.mark.parametrize("noise", [0, 0.5])
def test_where_only_the_size_differs_only_the_size_is_listed(noise, monkeypatch):
    """Popular nodes are in most large subgraphs, and with noise, one node is in all large ones and no others."""
    rng = np.random.default_rng(0)
    sizes = rng.integers(3, 40, 600)
    subgraphs = [drawn(rng, size) + [NODES - 1] * bool(noise and size > 30) for size in sizes]

    def draw(rng):
        return (np.log(sizes) + noise * rng.normal(size=600) > 3).astype(int)

    dataset = dataset_of(subgraphs, draw(rng))
    found = {(marker.label, marker.name, marker.direction) for marker in find_markers(dataset)}
    assert found == {("0", "number of members", "lower"), ("1", "number of members", "higher")}
    assert rounds_with_markers(dataset, draw, monkeypatch) == 0


def test_planted_nodes_and_covariates_are_found_with_the_figures_that_pandas_gives():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"label": np.resize(list("abc"), 300)})
    is_a, is_b, is_c = (table["label"] == name for name in "abc")
    table["has"] = rng.random(300) < np.where(is_a, 0.6, 0.04)
    table["age"] = np.where(rng.random(300) < 0.1, np.nan, rng.normal(50 + 15 * is_b, 10))
    table["site"] = np.where(is_c & (rng.random(300) < 0.7), "north", rng.choice(["south", "west"], 300))
    subgraphs = [rng.choice(NODES - 1, 8).tolist() + [NODES - 1] * has for has in table["has"]]
    found = find_markers(dataset_of(subgraphs, table["label"], covariates=table[["age", "site"]]))

    (node,) = [marker for marker in found if marker.kind == "node"]
    shares = table["has"][is_a].mean(), table["has"][~is_a].mean()
    assert (node.label, node.name, node.in_class, node.in_others) == ("a", "399", *map(pytest.approx, shares))
    assert node.summary == "in {:.0%} of this class, and {:.0%} of the others".format(*shares)
    assert {("b", "age"), ("c", "site = north")} <= named(found, "covariate")
    (age,) = [marker for marker in found if (marker.label, marker.name) == ("b", "age")]
    assert (age.in_class, age.in_others) == pytest.approx((table["age"][is_b].median(), table["age"][~is_b].median()))
    assert [marker.p_value for marker in found] == sorted(marker.p_value for marker in found)


def test_a_node_is_found_though_it_alone_makes_its_class_larger():
    rng = np.random.default_rng(0)
    kinds = np.arange(100) % 2
    subgraphs = [rng.choice(NODES - 1, 6, replace=False).tolist() + [NODES - 1] * kind for kind in kinds]
    assert named(find_markers(dataset_of(subgraphs, kinds)), "node") == {("1", "399")}


def test_a_node_must_recur_across_groups_and_is_found_within_a_few_large_ones():
    rng = np.random.default_rng(0)
    hospital = np.arange(600) // 120
    is_ill = rng.random(600) < 0.3 + 0.05 * hospital
    everywhere = rng.random(600) < np.where(is_ill, 0.5, 0.05)
    in_one = is_ill & (hospital == 0)
    extras = zip(everywhere.tolist(), in_one.tolist(), strict=True)
    subgraphs = [
        rng.choice(398, rng.integers(5, 12)).tolist() + [398] * first + [399] * second for first, second in extras
    ]
    dataset = dataset_of(subgraphs, np.where(is_ill, "ill", "well"), groups=hospital)
    assert named(find_markers(dataset), "node") == {("ill", "398")}


def test_with_several_labels_each_has_its_markers_and_one_may_be_an_absence():
    rng = np.random.default_rng(0)
    labels = np.c_[rng.random((300, 2)) < 0.4, np.ones(300, bool)]
    subgraphs = [
        [*rng.choice(398, rng.integers(5, 12)), *[398] * first, *[399] * (not second)]
        for first, second, _ in labels.tolist()
    ]
    found = [marker for marker in find_markers(dataset_of(subgraphs, labels)) if marker.kind == "node"]
    assert {(marker.label, marker.name, marker.is_higher) for marker in found} == {
        ("0", "398", True),
        ("1", "399", False),
    }


def test_descriptors_that_say_the_same_are_listed_once():
    rng = np.random.default_rng(0)
    graph = GRAPH.copy()
    subgraphs = [rng.choice(NODES, 6, replace=False).tolist() for _ in range(120)]
    for nodes in subgraphs[:60]:
        graph.add_edges_from(nx.relabel_nodes(nx.gnm_random_graph(6, 9, seed=nodes[0]), dict(enumerate(nodes))).edges)
    found = find_markers(dataset_of(subgraphs, ["dense"] * 60 + ["sparse"] * 60, graph))
    strongest = next(marker for marker in found if marker.label == "dense")
    assert "density" in (strongest.name, *strongest.similar) and len(strongest.similar) > 20
    assert max(Counter(marker.label for marker in found).values()) <= 6


@pytest.mark.parametrize("covariate", [[7.0] * 12, [np.nan] * 11 + [1.0], ["x"] * 11 + [None]])
def test_data_with_nothing_to_test_has_no_markers(covariate):
    graph = nx.from_edgelist(np.arange(24).reshape(12, 2).tolist())
    assert find_markers(dataset_of(list(graph.edges), np.arange(12) % 2, graph, covariates={"c": covariate})) == []


def test_test_rows_have_no_part():
    kinds = np.arange(200) % 2
    rng = np.random.default_rng(0)
    subgraphs = [
        [*rng.choice(399, 6), 399 if kind and row >= 80 else rng.integers(399)] for row, kind in enumerate(kinds)
    ]
    splits = np.where(np.arange(200) < 80, "train", "test")
    assert find_markers(isnn.make_dataset(GRAPH, subgraphs, kinds, splits=splits)) == []
