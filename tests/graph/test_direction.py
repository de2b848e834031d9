"""Directed descriptors against networkx and brute force, and the placing of new nodes."""

from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from helpers import members_of

from isnn.graph.direction import direction_columns, flow_columns, inner_arrows
from isnn.graph.growth import placed_by_neighbours
from isnn.graph.induced import member_edges

SUBGRAPHS = [range(8), range(5, 14), [20], [3, 17, 21, 25]]


def described(seed):
    graph = nx.gnp_random_graph(30, 0.25, seed=seed, directed=True)
    graph.add_edges_from([(0, 0), (20, 20)])
    nx.set_edge_attributes(graph, {(u, v): 1 + (3 * u + v) % 5 for u, v in graph.edges}, "weight")
    arrows, members = sp.csr_array(nx.to_scipy_sparse_array(graph, dtype=np.float32)), members_of(SUBGRAPHS, 30)
    outgoing, incoming = member_edges(arrows, members), member_edges(arrows.T.tocsr(), members)
    inner = direction_columns(inner_arrows(outgoing, members), members)
    return graph, inner, flow_columns(outgoing, incoming, members, arrows, arrows.T.tocsr())


@pytest.mark.parametrize("seed", range(3))
def test_a_subgraphs_own_arrows(seed):
    graph, columns, _ = described(seed)
    for row, nodes in enumerate(SUBGRAPHS):
        own = nx.DiGraph(graph.subgraph(nodes))
        own.remove_edges_from(list(nx.selfloop_edges(own)))
        has, cycles = own.has_edge, [len(cycle) for cycle in nx.simple_cycles(own, 4)]
        two_paths = [(a, b, c) for a, b, c in permutations(own, 3) if has(a, b) and has(b, c)]
        expected = {
            "number of directed edges": own.size(),
            "reciprocity": nx.reciprocity(own) if own.size() else 0,
            "sources": sum(own.out_degree(node) > 0 == own.in_degree(node) for node in own),
            "sinks": sum(own.in_degree(node) > 0 == own.out_degree(node) for node in own),
            "largest size of the strong component": max(map(len, nx.strongly_connected_components(own))),
            "directed 3-cycles": cycles.count(3),
            "directed 4-cycles": cycles.count(4),
            "2-paths": len(two_paths),
            "feed-forward triangles": sum(has(a, c) for a, _, c in two_paths),
            "bi-fans": sum(len(list(combinations({*own[a]} & {*own[b]}, 2))) for a, b in combinations(own, 2)),
            "directed diameter": max(max(far.values()) for _, far in nx.shortest_path_length(own)),
            "largest share of members that one reaches": max(len(nx.descendants(own, node)) for node in own)
            / max(len(own) - 1, 1),
        }
        assert {name: columns[name][row] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_the_flows_across_its_border(seed):
    graph, _, columns = described(seed)
    for row, nodes in enumerate(SUBGRAPHS):
        receivers, senders = nx.node_boundary(graph, nodes), nx.node_boundary(graph.reverse(), nodes)
        out, into = (
            [edge[2] for edge in nx.edge_boundary(one, nodes, data="weight")] for one in (graph, graph.reverse())
        )
        expected = {
            "number of edges of the outflow": len(out),
            "weight of the inflow": sum(into),
            "outside ends of the inflow": len(senders),
            "senders that also receive": len(senders & receivers),
            "lead of outgoing over incoming edges in weight": (sum(out) - sum(into)) / (sum(out) + sum(into)),
            "largest log out-degree of an end of the inflow": np.log1p(max(map(graph.out_degree, senders))),
        }
        assert {name: columns[name][row] for name in expected} == pytest.approx(expected)


def test_new_nodes_are_placed_outwards_from_the_old_ones():
    graph = nx.Graph([(0, 1), (0, 2), (1, 2, {"weight": 3}), (2, 3), (3, 4), (1, 4), (5, 6)])
    adjacency = sp.csr_array(nx.to_scipy_sparse_array(graph, range(7), np.float32))
    placed = placed_by_neighbours(np.array([[4.0], [8.0]]), adjacency, -1)
    assert placed.ravel().tolist() == [4, 8, 7, 7.5, 8, -1, -1]
