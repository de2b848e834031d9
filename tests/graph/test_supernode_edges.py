"""Each construction of E_s, on graphs worked by hand."""

import tracemalloc
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from helpers import graph_of, members_of
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from isnn.graph import label_free, pairs
from isnn.graph.hybrid import hybrid_adjacency, hybrid_features
from isnn.graph.label_aware import label_classes
from isnn.graph.paths import UNREACHED, hop_blocks
from isnn.graph.problem import Problem
from isnn.methods import isnn_released
from isnn.methods.registry import load, resolve

# Nine subgraphs whose embeddings are unit vectors at these angles. The last two are held out.
ANGLES = np.radians([0, 10, 30, 70, 100, 130, 175, 95, 3])
EMBEDDINGS = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)]) * np.arange(1, 10)[:, None]
LABELS = np.eye(2, dtype=bool)[[0, 0, 0, 0, 1, 1, 1, 0, 1]]
SPLITS = np.array([0, 0, 0, 0, 0, 0, 0, 1, 2], np.int8)
TO_NEAREST = {(4, 7), (0, 8)}

# A path 0-1-2-3-4-5-6-7 with the chord 0-2.
PATH = graph_of([*((i, i + 1) for i in range(7)), (0, 2)], 8)
SUBGRAPHS = members_of([{0, 1, 2}, {3, 4}, {6, 7}], 8)


def angled():
    return Problem(PATH, members_of([{0}] * 9, 8), np.zeros((8, 1)), SPLITS, LABELS[:7], multilabel=False)


def edges_of(method, problem, embeddings=EMBEDDINGS, seed=0, **changes):
    _, source, values = resolve(method, changes)
    hook, params = load(source).supernode_edges, load(source).params(**values)
    return as_pairs(hook(problem, params, embeddings, np.random.default_rng(seed)))


def as_pairs(matrix):
    assert (matrix != matrix.T).nnz == 0
    return {(int(i), int(j)): float(weight) for (i, j), weight in sp.triu(matrix).todok().items()}


def test_isnn_joins_the_most_distant_training_pairs_and_held_out_rows_to_any_class():
    assert edges_of("isnn", angled(), pairs_per_class=2) == dict.fromkeys(
        {(0, 3), (1, 3), (4, 6), (5, 6)} | TO_NEAREST, 1
    )


@pytest.mark.parametrize("method", ["isnn", "isnn_class_random"])
def test_a_class_with_fewer_than_k_pairs_gets_them_all(method):
    within = {*combinations(range(4), 2), *combinations(range(4, 7), 2)}
    assert set(edges_of(method, angled(), pairs_per_class=50)) == within | TO_NEAREST


def test_class_random_draws_k_pairs_within_each_class():
    draws = [set(edges_of("isnn_class_random", angled(), seed=s, pairs_per_class=2)) - TO_NEAREST for s in range(20)]
    assert all(sorted((i < 4, j < 4) for i, j in draw) == [(False, False)] * 2 + [(True, True)] * 2 for draw in draws)
    assert len(set().union(*draws)) == 9


def test_star_joins_each_class_to_its_most_central_member():
    assert set(edges_of("isnn_star", angled())) == {(0, 2), (1, 2), (2, 3), (4, 5), (5, 6)} | TO_NEAREST


def test_empty_has_no_edges():
    assert edges_of("isnn_empty", angled()) == {}


def test_the_released_construction_follows_the_held_out_labels():
    params = isnn_released.Params(pairs_per_class=1)
    edges = isnn_released.supernode_edges_from_held_out_labels(angled(), params, EMBEDDINGS, LABELS)
    # The most distant pairs now take in 7 and 8, and each goes to the nearest of its own class, far as that is.
    assert set(as_pairs(edges)) == {(0, 7), (6, 8), (3, 7), (4, 8)}


def test_random_has_normal_weights_on_pairs_of_any_class():
    problem = Problem(
        PATH, members_of([{0}] * 200, 8), np.zeros((8, 1)), np.zeros(200, np.int8), LABELS[[0, 4] * 100], False
    )
    edges = edges_of("isnn_random", problem, np.zeros((200, 2)), pairs_per_class=1000)
    weights = np.array(list(edges.values()))
    assert len(weights) == 2000
    assert (abs(weights.mean()), weights.std()) == pytest.approx((0, 1), abs=0.06)
    assert np.mean([(i + j) % 2 for i, j in edges]) == pytest.approx(0.5, abs=0.05)


STEP = np.log(3 / 2)  # the cost of matching degree 2 with degree 1


@pytest.mark.parametrize(
    ("kind", "similarity"),
    [
        (
            "position",
            [
                [1, (1 / 2 + 1 / 3) / 2, (1 / 5 + 1 / 6) / 2],
                [(1 / 3 + 1 / 3 + 1 / 2) / 3, 1, (1 / 3 + 1 / 4) / 2],
                [(1 / 6 + 1 / 6 + 1 / 5) / 3, (1 / 4 + 1 / 3) / 2, 1],
            ],
        ),
        # The neighbours are {0, 1, 2, 3}, {2, 3, 4, 5} and {5, 6, 7}.
        ("neighborhood", [[4, 2, 0], [2, 4, 1], [0, 1, 3]]),
        # The degrees are (2, 2, 2), (1, 1) and (1, 1).
        ("structure", [[1, *[1 / (1 + 3 * STEP)] * 2], [1 / (1 + 3 * STEP), 1, 1], [1 / (1 + 3 * STEP), 1, 1]]),
    ],
)
def test_the_structural_variants(monkeypatch, kind, similarity):
    monkeypatch.setattr(pairs, "BLOCK_ENTRIES", 2)
    found = np.vstack(list(getattr(label_free, f"{kind}_similarity")(PATH, SUBGRAPHS)))
    np.testing.assert_allclose(found, similarity, rtol=1e-6)

    shares = np.array(similarity) * (1 - np.eye(3))
    shares /= shares.sum(1, keepdims=True)
    weights = {(i, j): max(shares[i, j], shares[j, i]) / shares.max() for i, j in combinations(range(3), 2)}
    problem = Problem(PATH, SUBGRAPHS, np.zeros((8, 1)), np.zeros(3, np.int8), LABELS[[0, 0, 4]], multilabel=False)
    strongest = dict(sorted(weights.items(), key=lambda item: -item[1])[:2])
    assert edges_of(f"isnn_{kind}", problem, np.zeros((3, 2)), pairs_per_class=1) == pytest.approx(strongest)


def test_multi_label_classes_use_the_columns_that_give_the_most_even_sizes():
    labels = np.array([[0, 0, 1], [0, 1, 1], [1, 0, 1], [1, 1, 1], [0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 1]], bool)
    assert label_classes(labels, multilabel=True, columns=2).tolist() == [0, 1, 2, 3, 0, 1, 2, 3]
    assert len(set(label_classes(labels, multilabel=True, columns=9))) == 5


def test_the_hybrid_graph_of_two_nodes_and_two_subgraphs():
    members, edges = members_of([{0, 1}, {1}], 2), graph_of([(0, 1)], 2)
    one_way = [[1, 1, 1, 0], [1, 1, 1, 1], [0, 0, 1, 1], [0, 0, 1, 1]]
    for direction, expected in {
        "to_nodes": one_way,
        "to_supernodes": np.transpose(one_way),
        "both": np.maximum(one_way, np.transpose(one_way)),
    }.items():
        np.testing.assert_array_equal(hybrid_adjacency(edges, members, edges, direction).toarray(), expected)
    assert hybrid_features(np.array([[2.0], [4.0]]), members).ravel().tolist() == [2, 4, 3, 4]


@given(st.integers(0, 10**6), st.integers(1, 30), st.integers(1, 40))
def test_searches_in_blocks_match_the_full_matrix(seed, size, count):
    embeddings = np.random.default_rng(seed).normal(size=(size, 3))
    distance = cdist(embeddings, embeddings, "cosine")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pairs, "BLOCK_ENTRIES", 50)
        found, closest = pairs.most_distant_pairs(embeddings, count), pairs.nearest(embeddings, embeddings, 3)[0]
    assert list(map(tuple, found)) == sorted(combinations(range(size), 2), key=lambda pair: -distance[pair])[:count]
    np.testing.assert_array_equal(closest, np.argsort(distance, axis=1)[:, :3])


@given(st.integers(0, 10**6), st.sampled_from([0.02, 0.06, 0.4]), st.sampled_from([1, 2, UNREACHED - 1]))
def test_hop_distances_match_networkx(seed, density, limit):
    graph, rng = nx.gnp_random_graph(40, density, seed), np.random.default_rng(seed)
    subgraphs = [set(rng.integers(40, size=rng.integers(1, 4)).tolist()) for _ in range(70)]
    found = np.hstack([hops for _, hops in hop_blocks(graph_of(graph.edges, 40), members_of(subgraphs, 40), limit)])
    for sources, hops in zip(subgraphs, found.T, strict=True):
        lengths = nx.multi_source_dijkstra_path_length(graph, sources, cutoff=limit)
        assert hops.tolist() == [lengths.get(node, UNREACHED) for node in range(40)]


def test_50_000_subgraphs_need_no_m_by_m_matrix():
    rng, count = np.random.default_rng(0), 50_000
    splits = np.resize(np.array([0] * 24 + [2], np.int8), count)
    labels = np.eye(6, dtype=bool)[rng.integers(6, size=48_000)]
    problem = Problem(PATH, sp.csr_array((count, 8)), np.zeros((8, 1)), splits, labels, multilabel=False)
    tracemalloc.start()
    edges = edges_of("isnn", problem, rng.normal(size=(count, 8)).astype(np.float32))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(edges) == 6 * 50 + 2000
    assert peak < 200e6  # one class's own float32 matrix would be 256 MB
