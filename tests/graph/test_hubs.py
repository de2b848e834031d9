"""A hub's edges are looked up and sampled, against going through all of them."""

import numpy as np
import pytest
import scipy.sparse as sp
from helpers import members_of

from isnn.graph import hubs, induced
from isnn.graph.matrices import both_ways_summed
from isnn.graph.problem import Problem
from isnn.methods.auto import Params, limits, views

HUBS = (0, 1)


def exchanges(accounts, hubs_in_each, count=12):
    """Node 0 pays two in three accounts of a chain, and half of them pay node 1. Each subgraph is a piece of it."""
    rng = np.random.default_rng(0)
    chain = np.arange(2, accounts)
    paid, paying = (chain[rng.random(len(chain)) < share] for share in (2 / 3, 1 / 2))
    tails = np.r_[chain[:-1], 0 * paid, paying, 0]
    heads = np.r_[chain[1:], paid, 0 * paying + 1, 1]
    arrows = sp.csr_array((rng.uniform(1, 2, len(tails)).astype(np.float32), (tails, heads)), shape=(accounts,) * 2)
    repeats = sp.csr_array(arrows > 1.5, dtype=np.float32)
    pieces = [{*range(2 + 10 * row, 6 + 10 * row), *HUBS[: hubs_in_each * (row > 0)]} for row in range(count)]
    parts = (np.zeros((accounts, 0), np.float32), np.zeros(count), np.ones((count, 1), bool), False)
    members = members_of(pieces, accounts)
    return Problem(both_ways_summed(arrows), members, *parts, arrows=arrows, edge_repeats=repeats)


def described(problem, members, hub_degree=hubs.HUB_DEGREE):
    rng = np.random.default_rng(0)
    nodes = problem.adjacency.shape[0]
    tables = {
        "degrees": np.diff(problem.adjacency.indptr),
        "cores": np.ones(nodes),
        "coordinates": rng.uniform(1, 2, (nodes, 2)),
        "attributes": problem.features,
        "hub_degree": np.array([hub_degree]),
        "describes_weights": np.array([False]),
    }
    return views.views_of(problem, members, tables)


@pytest.mark.parametrize("hubs_in_each", [1, 2])
def test_the_sample_describes_a_subgraph_as_all_edges_do_and_its_inside_exactly(hubs_in_each):
    problem = exchanges(12_000, hubs_in_each)
    sampled, exact = (described(problem, problem.members, degree) for degree in (hubs.HUB_DEGREE, np.inf))
    assert (sampled["border"][1:] != exact["border"][1:]).any()
    for name, view in sampled.items():
        # A sample may miss an extreme, such as the one account at the chain's end.
        is_close = np.isclose(view, exact[name], rtol=0.1, atol=0.04)
        assert (~is_close).sum() <= 0.02 * view.size, name
        np.testing.assert_array_equal(view[0], exact[name][0])
    for name in ("shape", "direction"):
        np.testing.assert_array_equal(sampled[name], exact[name])
    cut, other_cut = (found["border"][:, 0] for found in (sampled, exact))
    np.testing.assert_allclose(cut, other_cut, atol=0.01)


def test_a_subgraph_with_a_hub_is_described_alike_alone_and_among_others():
    problem = exchanges(12_000, 2)
    alone, together = described(problem, problem.members[[5]]), described(problem, problem.members)
    for name, view in alone.items():
        np.testing.assert_allclose(view[0], together[name][5], rtol=1e-6)


def test_induced_graphs_with_hubs_are_exact():
    problem = exchanges(12_000, 2)
    rows = np.split(problem.members.indices, problem.members.indptr[1:-1])
    expected = sp.block_diag([problem.adjacency[nodes][:, nodes] for nodes in rows])
    assert not (induced.induced_graphs(problem.adjacency, problem.members) != expected).nnz


def test_ten_times_the_subgraphs_on_a_hub_of_ten_times_the_degree_take_ten_times_the_edges(monkeypatch):
    visited, find_places = [], induced._places
    monkeypatch.setattr(induced, "_places", lambda edges, keys: visited.append(len(edges)) or find_places(edges, keys))
    totals = []
    for count in (20, 200):
        problem = exchanges(400 * count, 1, count)
        described(problem, problem.members)
        induced.induced_graphs(problem.adjacency, problem.members)
        totals.append(sum(visited))
        visited.clear()
    assert 9 < totals[1] / totals[0] < 11


def test_the_sample_is_among_what_auto_says_that_it_left_out():
    assert limits.left_out(exchanges(12_000, 0), Params()) == []
    (sentence,) = limits.left_out(exchanges(12_000, 2), Params())
    assert "For 2 members with over 4,096 neighbours, auto looked only at a sample of 512" in sentence
