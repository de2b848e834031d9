"""A graph that is rebuilt from embeddings."""

import numpy as np
import pytest
from sklearn.neighbors import kneighbors_graph

from isnn.data.rebuilt_graph import rebuilt_graph


def embeddings():
    return np.random.default_rng(0).normal(3, 1, (80, 6)).astype(np.float32)


def nearest_by_scikit_learn(count):
    one_way = kneighbors_graph(embeddings() - embeddings().mean(axis=0), count, metric="cosine").toarray()
    return np.maximum(one_way, one_way.T)


@pytest.mark.parametrize("count", [1, 7, 79])
def test_it_is_the_graph_of_nearest_neighbours_with_that_many_edges(count):
    expected = nearest_by_scikit_learn(count)
    np.testing.assert_array_equal(rebuilt_graph(embeddings(), int(expected.sum()) // 2).toarray(), expected)


def test_any_other_number_of_edges_lies_between_two_such_graphs():
    fewer, more = nearest_by_scikit_learn(4), nearest_by_scikit_learn(5)
    edge_count = int(fewer.sum()) // 2 + 10
    found = rebuilt_graph(embeddings(), edge_count).toarray()
    assert found.sum() == 2 * edge_count
    assert (fewer <= found).all() and (found <= more).all()


def test_nodes_with_equal_embeddings_get_no_loop():
    graph = rebuilt_graph(np.repeat(embeddings(), 3, axis=0), 500)
    assert graph.nnz == 1000
    assert not graph.diagonal().any()
