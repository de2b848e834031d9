"""Placing the new nodes of a later graph, against a walk through them one by one."""

import networkx as nx
import numpy as np
import scipy.sparse as sp

from isnn.graph.growth import placed_by_neighbours


def test_a_new_node_has_the_weighted_mean_of_its_neighbours_that_are_nearer_to_old_ones():
    rng = np.random.default_rng(0)
    graph = nx.gnm_random_graph(80, 90, seed=0)
    graph.add_edges_from([(40, 40), (80, 81)])
    nx.set_edge_attributes(graph, {edge: rng.uniform(1, 5) for edge in graph.edges}, "weight")
    table = rng.normal(size=(10, 3)).astype(np.float32)

    expected = np.vstack([table, np.full((72, 3), 7.0)])
    nearer, *layers = nx.bfs_layers(graph, list(range(10)))
    for layer in layers:
        for node in layer:
            weights = {other: edge["weight"] for other, edge in graph[node].items() if other in nearer}
            expected[node] = np.average(expected[list(weights)], axis=0, weights=list(weights.values()))
        nearer = layer

    adjacency = nx.to_scipy_sparse_array(graph, dtype=np.float32)
    assert len(layers) > 3
    np.testing.assert_allclose(placed_by_neighbours(table, adjacency, 7), expected, atol=1e-5)


def test_a_long_chain_of_new_nodes_is_placed_at_once():
    """A step for each link would take half a minute."""
    nodes = 100_000
    chain = sp.csr_array(sp.eye_array(nodes, k=1, dtype=np.float32) + sp.eye_array(nodes, k=-1, dtype=np.float32))
    assert (placed_by_neighbours(np.array([[2, 3]], np.float32), chain) == [2, 3]).all()
