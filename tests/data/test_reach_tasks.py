"""The tasks of long range are fair: the evidence is enough, and it is exactly as far away as their names say."""

import numpy as np
import pytest
from helpers import fit
from scipy.sparse.csgraph import dijkstra

import isnn
from isnn.data import reach_tasks
from isnn.data.generated import GENERATORS, write_generated
from isnn.data.reach_tasks import DISTANCES


def loaded(name, folder):
    write_generated(name, folder)
    return isnn.load_dataset(folder)


def hops_to_nodes(dataset):
    """Return the distance from each subgraph to each node."""
    sets = np.split(dataset.members.indices, dataset.members.indptr[1:-1])
    return np.array([dijkstra(dataset.adjacency, indices=nodes, unweighted=True, min_only=True) for nodes in sets])


def held_out_accuracy(dataset, votes):
    rows = np.r_[dataset.rows("val"), dataset.rows("test")]
    return np.mean(votes[rows].argmax(axis=1) == dataset.labels[rows].argmax(axis=1))


@pytest.mark.parametrize("distance", DISTANCES)
def test_a_beacon_decides_and_none_is_nearer_than_the_distance(tmp_path, distance):
    dataset = loaded(f"reach_feature_{distance}", tmp_path)
    hops, evidence = hops_to_nodes(dataset), dataset.features[:, :2]
    assert not ((hops < distance) @ evidence).any()
    assert held_out_accuracy(dataset, (hops <= distance) @ evidence) > 0.9
    # Each subgraph is alone in its component, so no other's label can help.
    assert (np.isfinite(hops).sum(axis=0) == 1).all()


@pytest.mark.parametrize("distance", DISTANCES)
def test_training_labels_decide_and_no_subgraph_is_nearer_than_the_distance(tmp_path, distance):
    dataset = loaded(f"reach_subgraph_{distance}", tmp_path)
    between = np.minimum.reduceat(hops_to_nodes(dataset)[:, dataset.members.indices], dataset.members.indptr[:-1], 1)
    np.fill_diagonal(between, np.inf)
    assert set(np.unique(between)) == {distance, np.inf}
    train = dataset.rows("train")
    votes = (between[:, train] <= distance) @ dataset.labels[train].astype(int)
    assert (np.delete(votes, train, axis=0).sum(axis=1) == 3).all()
    assert held_out_accuracy(dataset, votes) > 0.9


@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize(("kind", "evidence_columns"), [("feature", 2), ("subgraph", 0)])
def test_other_classes_change_nothing_but_the_evidence(monkeypatch, kind, evidence_columns, distance):
    generate, even_sides = GENERATORS[f"reach_{kind}_{distance}"], reach_tasks._even_sides
    first = generate(np.random.default_rng(0))
    monkeypatch.setattr(reach_tasks, "_even_sides", lambda count, rng: np.roll(even_sides(count, rng), 1))
    second = generate(np.random.default_rng(0))
    assert 0.3 < np.mean(np.array(first.labels) == second.labels) < 0.7
    assert 0.45 < np.mean(np.array(first.labels) == "north") < 0.55
    np.testing.assert_array_equal(first.edges, second.edges)
    np.testing.assert_array_equal(first.subgraphs, second.subgraphs)
    np.testing.assert_array_equal(first.features[:, evidence_columns:], second.features[:, evidence_columns:])
    assert first.splits == second.splits


@pytest.mark.parametrize("distance", [1, 8, 32])
@pytest.mark.parametrize(("method", "kind"), [("label_propagation", "subgraph"), ("feature_propagation", "feature")])
def test_propagation_solves_its_own_kind_of_task_at_any_distance(tmp_path, method, kind, distance):
    dataset = loaded(f"reach_{kind}_{distance}", tmp_path / "data")
    record = fit(dataset, tmp_path / "model", method)
    assert record["metrics"]["val"]["micro_f1"] > 0.85
