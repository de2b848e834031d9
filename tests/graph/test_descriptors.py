"""The descriptions of a subgraph's shape, border and place, against networkx and counting by hand."""

from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from helpers import members_of

from isnn.graph import induced, profiles, shape
from isnn.graph.border import border_columns, node_standing
from isnn.graph.coordinates import node_coordinates
from isnn.graph.induced import induced_graphs, member_edges
from isnn.graph.problem import Problem
from isnn.graph.shape import core_numbers, shape_columns
from isnn.graph.weights import inner_weight_columns, outer_weight_columns

GRAPH = nx.gnp_random_graph(40, 0.2, seed=0)
ADJACENCY = sp.csr_array(nx.to_scipy_sparse_array(GRAPH, dtype=np.float32))
SUBGRAPHS = [
    set(np.random.default_rng(size).choice(40, size, replace=False).tolist()) for size in (1, 2, 7, 11, 11, 14)
]
MOTIFS = {
    "triangles": nx.cycle_graph(3),
    "4-cycles": nx.cycle_graph(4),
    "3-stars": nx.star_graph(3),
    "3-paths": nx.path_graph(4),
    "tailed triangles": nx.lollipop_graph(3, 1),
    "diamonds": nx.diamond_graph(),
}


def copies_of(motif, graph):
    placements = (nodes for nodes in permutations(graph, len(motif)))
    edge_sets = ([frozenset((nodes[u], nodes[v])) for u, v in motif.edges] for nodes in placements)
    present = set(map(frozenset, graph.edges))
    return len({frozenset(edges) for edges in edge_sets if present.issuperset(edges)})


@pytest.mark.parametrize("row", range(len(SUBGRAPHS)))
def test_shapes_agree_with_networkx(row):
    members, own = members_of(SUBGRAPHS, 40), GRAPH.subgraph(SUBGRAPHS[row])
    distances = [far for _, others in nx.shortest_path_length(own) for far in others.values() if far]
    expected = {
        "number of edges": own.number_of_edges(),
        "density": nx.density(own),
        "number of components": nx.number_connected_components(own),
        "number of independent cycles": len(nx.cycle_basis(own)),
        "mean inner core number": np.mean(list(nx.core_number(own).values())),
        "spread of inner degree": np.std([degree for _, degree in own.degree]),
        "transitivity": nx.transitivity(own),
        "clustering coefficient": nx.average_clustering(own),
        "diameter": max(distances, default=0),
        "mean distance between members": np.mean(distances or [0]),
        "global efficiency": nx.global_efficiency(own),
        "largest eigenvalue": nx.adjacency_spectrum(own).real.max(),
        "heat trace at time 1": np.exp(-nx.normalized_laplacian_spectrum(own)).mean(),
        **{name: copies_of(motif, own) for name, motif in MOTIFS.items()},
    }
    if len(own) > 7:
        expected["degree assortativity"] = nx.degree_assortativity_coefficient(own)
    found = shape_columns(induced_graphs(ADJACENCY, members), members)
    assert {name: found[name][row] for name in expected} == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("row", range(len(SUBGRAPHS)))
def test_borders_agree_with_networkx(row):
    members, nodes = members_of(SUBGRAPHS, 40), SUBGRAPHS[row]
    border = nx.node_boundary(GRAPH, nodes)
    within_two = nx.Graph(GRAPH.subgraph(nodes))
    within_two.add_edges_from((u, v) for u, v in combinations(nodes, 2) if set(GRAPH[u]) & set(GRAPH[v]))
    expected = {
        "number of edges that leave it": nx.cut_size(GRAPH, nodes),
        "conductance": nx.cut_size(GRAPH, nodes) / nx.volume(GRAPH, nodes),
        "number of outside neighbours": len(border),
        "number of outside neighbours that members share": sum(len(nodes & set(GRAPH[node])) > 1 for node in border),
        "components within two steps": nx.number_connected_components(within_two),
        "smallest core number of a member in the graph": min(nx.core_number(GRAPH)[node] for node in nodes),
    }
    found = border_columns(member_edges(ADJACENCY, members), members, **node_standing(ADJACENCY))
    assert {name: found[name][row] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("row", range(1, len(SUBGRAPHS)))
def test_weights_agree_with_networkx_and_ignore_self_loops(row):
    graph, members, nodes = GRAPH.copy(), members_of(SUBGRAPHS, 40), SUBGRAPHS[row]
    nx.set_edge_attributes(graph, {(u, v): 1 + (u * v) % 7 for u, v in graph.edges}, "weight")
    adjacency = sp.csr_array(nx.to_scipy_sparse_array(graph, dtype=np.float32) + 9 * sp.eye_array(40))
    own = graph.subgraph(nodes)
    tree = [weight for *_, weight in nx.maximum_spanning_tree(own).edges(data="weight")]
    pulls = [nx.cut_size(graph, nodes, [other], "weight") for other in nx.node_boundary(graph, nodes)]
    expected = {
        "weighted density": own.size("weight") / len(list(combinations(nodes, 2))),
        "largest strength of a member inside it": max(strength for _, strength in own.degree(weight="weight")),
        "smallest weight in its heaviest spanning tree": min(tree, default=0),
        "weighted conductance": nx.cut_size(graph, nodes, weight="weight") / nx.volume(graph, nodes, "weight"),
        "weight from the closest outside node to each member": max(pulls) / len(nodes),
    }
    found = inner_weight_columns(induced_graphs(adjacency, members), members)
    found |= outer_weight_columns(member_edges(adjacency, members), members)
    assert {name: found[name][row] for name in expected} == pytest.approx(expected)


def test_core_numbers_agree_with_networkx():
    graph = nx.disjoint_union_all([nx.powerlaw_cluster_graph(200, 4, 0.5, seed=0), nx.path_graph(9), nx.empty_graph(1)])
    graph.remove_edges_from(list(graph.edges)[::3])
    assert core_numbers(sp.csr_array(nx.to_scipy_sparse_array(graph))).tolist() == list(nx.core_number(graph).values())


def test_a_large_subgraph_gives_its_motifs_for_its_best_connected_members(monkeypatch):
    monkeypatch.setattr(shape, "MOST_DENSE_NODES", 5)
    adjacency = sp.csr_array(nx.to_scipy_sparse_array(nx.lollipop_graph(5, 20)))
    members = members_of([range(25)], 25)
    found = shape_columns(induced_graphs(adjacency, members), members)
    assert (found["number of members"], found["triangles"], found["diameter"]) == (25, 10, 1)


def test_induced_graphs_are_the_same_in_blocks_and_keep_weights_and_the_members_order(monkeypatch):
    monkeypatch.setattr(induced, "EDGES_AT_ONCE", 50)
    weighted = sp.csr_array(ADJACENCY.multiply(np.add.outer(np.arange(40), np.arange(40))) + sp.eye_array(40))
    subgraphs = [[5, 3, 9, 1], [7], list(range(30, 10, -1)), [3, 5]]
    members = sp.csr_array(
        (np.ones(27), np.concatenate(subgraphs), np.cumsum([0, *map(len, subgraphs)])), shape=(4, 40)
    )
    expected = sp.block_diag([weighted.toarray()[np.ix_(nodes, nodes)] for nodes in subgraphs])
    np.testing.assert_array_equal(induced_graphs(weighted, members).toarray(), expected.toarray())


def test_describing_a_subgraph_takes_no_memory_for_the_rest_of_the_graph():
    import tracemalloc

    from isnn.methods.auto.views import views_of

    nodes = 2_000_000
    ring = sp.csr_array(sp.eye_array(nodes, k=1, dtype=np.float32) + sp.eye_array(nodes, k=-1, dtype=np.float32))
    members = sp.csr_array((np.ones(4, np.float32), np.arange(4, dtype=np.int32), [0, 4]), shape=(1, nodes))
    tables = dict.fromkeys(["degrees", "cores"], np.ones(nodes, np.int32))
    tables |= dict.fromkeys(["coordinates", "attributes"], np.ones((nodes, 2), np.float32))
    tables |= {"hub_degree": np.array([4096]), "describes_weights": np.array([True])}
    arrows = sp.csr_array(sp.eye_array(nodes, k=1, dtype=np.float32))
    problem = Problem(ring, members, np.zeros((nodes, 0)), np.zeros(1), np.ones((1, 1), bool), False, arrows=arrows)
    assert problem.reversed_arrows.nnz == nodes - 1
    tracemalloc.start()
    views_of(problem, members, tables), profiles.shapes(ring, members)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < nodes / 4


def test_coordinates_put_a_community_together():
    graph = nx.planted_partition_graph(4, 50, 0.3, 0.01, seed=0)
    places = node_coordinates(sp.csr_array(nx.to_scipy_sparse_array(graph, dtype=np.float32)), 8)
    likeness, community = places @ places.T - 2 * np.eye(200), np.arange(200) // 50
    assert (community[likeness.argmax(axis=1)] == community).all()
