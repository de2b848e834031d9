"""Keeps a hub from costing its whole degree in each subgraph that has it.

A hub's edges to the other members, and to their neighbours, are looked up one by one, so those are exact. Its other
neighbours are the same for nearly all such subgraphs, and a fixed sample stands for them.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from isnn.graph.matrices import entries_of_rows, entry_rows, member_degrees, row_counts

HUB_DEGREE = 4096
SAMPLE_SIZE = 512
# Multiples of the golden ratio spread evenly over a hub's neighbours, and follow no period that their ids may have.
_SAMPLE_PLACES = np.arange(SAMPLE_SIZE) * (5**0.5 - 1) / 2 % 1


class Hubs(NamedTuple):
    """The members of some subgraphs whose edges are looked up, and the nodes at which they are."""

    is_hub: np.ndarray
    """This has a boolean for each stored entry of the members."""
    looked_at: csr_array
    """Each subgraph's row has those nodes, each with the number of nodes that it stands for."""

    def edges(self, graph: csr_array, members: csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return for each edge that is found its hub's entry, its place in `looked_at`, and its weight."""
        graph = graph if graph.has_sorted_indices else graph.sorted_indices()
        hub_entries = np.flatnonzero(self.is_hub)
        hub_entries = hub_entries[np.argsort(members.indices[hub_entries], kind="stable")]
        owners = entry_rows(members)[hub_entries]
        entries = np.repeat(hub_entries, row_counts(self.looked_at)[owners])
        places = entries_of_rows(self.looked_at, owners)
        hubs, starts = np.unique(members.indices[entries], return_index=True)
        wanted = np.split(self.looked_at.indices[places].astype(graph.indices.dtype), starts[1:])
        weights = np.concatenate([_weights(graph, hub, own) for hub, own in zip(hubs.tolist(), wanted, strict=True)])
        is_edge = weights != 0
        return entries[is_edge], places[is_edge], weights[is_edge]


def _weights(graph: csr_array, node: int, others: np.ndarray) -> np.ndarray:
    """Return the weight of a node's edge to each of some others, or 0. SciPy's indexing may read the whole row."""
    row = slice(graph.indptr[node], graph.indptr[node + 1])
    neighbours = graph.indices[row]
    if not len(neighbours):
        return np.zeros(len(others), graph.dtype)
    found = np.searchsorted(neighbours, others).clip(max=len(neighbours) - 1)
    return np.where(neighbours[found] == others, graph.data[row][found], 0)


def costs_inside(adjacency: csr_array, members: csr_array) -> np.ndarray:
    """Return for each member how many nodes are looked at to find its edges inside its subgraph."""
    degrees = member_degrees(adjacency, members)
    sizes = row_counts(members)[entry_rows(members)]
    return np.where(degrees > HUB_DEGREE, np.minimum(sizes, degrees), degrees)


def hubs_inside(adjacency: csr_array, members: csr_array) -> Hubs:
    """Return the hubs, with the members alone to look at."""
    return Hubs(costs_inside(adjacency, members) < member_degrees(adjacency, members), members)


def costs_around(adjacency: csr_array, members: csr_array, hub_degree: float) -> np.ndarray:
    """Return for each member how many nodes are looked at to describe its surroundings.

    A subgraph's hubs are sampled only if that saves half of their cost, which it does not if they are many.
    """
    owners = entry_rows(members)
    degrees = member_degrees(adjacency, members)
    is_large = degrees > hub_degree
    looked_at = np.bincount(owners, 1 + np.where(is_large, SAMPLE_SIZE, degrees)).astype(np.int64)[owners]
    saves_half = np.bincount(owners, is_large * (degrees - 2 * looked_at)) > 0
    return np.where(is_large & saves_half[owners], np.minimum(looked_at, degrees), degrees)


def hubs_around(adjacency: csr_array, members: csr_array, hub_degree: float) -> Hubs:
    """Return the hubs, with the nodes near the other members and a sample of the rest to look at."""
    degrees = member_degrees(adjacency, members)
    is_hub = costs_around(adjacency, members, hub_degree) < degrees
    if not is_hub.any():
        return Hubs(is_hub, members)
    count, nodes = members.shape
    owners = entry_rows(members)
    # A node of a subgraph's surroundings is known by one number, which is this offset plus its own.
    offsets = owners.astype(np.int64) * nodes
    is_with_hub = np.bincount(owners, is_hub)[owners] > 0
    is_ordinary = is_with_hub & ~is_hub
    neighbours = adjacency.indices[entries_of_rows(adjacency, members.indices[is_ordinary])]
    near = np.union1d(
        (offsets + members.indices)[is_with_hub], np.repeat(offsets[is_ordinary], degrees[is_ordinary]) + neighbours
    )

    drawn_by = np.repeat(np.flatnonzero(is_hub), SAMPLE_SIZE)
    steps = (degrees[is_hub, None] * _SAMPLE_PLACES).astype(np.int64).ravel()
    drawn = offsets[drawn_by] + adjacency.indices[adjacency.indptr[members.indices[drawn_by]] + steps]
    is_far = ~np.isin(drawn, near, kind="sort")
    drawn_by = drawn_by[is_far]

    keys, place_of = np.unique(np.concatenate([near, drawn[is_far]]), return_inverse=True)
    starts = np.searchsorted(keys, np.arange(count + 1) * nodes)
    is_near = np.bincount(place_of[: len(near)], minlength=len(keys)).astype(np.float64)
    hubs = Hubs(is_hub, csr_array((is_near, keys % nodes, starts), shape=members.shape))

    # A hub's far edges are shared out among its draws. A node that several hubs have could be drawn by each of them.
    entries, places, _ = hubs.edges(adjacency, members)
    far_edges = degrees - np.bincount(entries, is_near[places], members.nnz)
    for_each_draw = far_edges[drawn_by] / np.bincount(drawn_by)[drawn_by]
    hubs_at = np.bincount(places, minlength=len(keys)).clip(min=1)
    hubs.looked_at.data = is_near + np.bincount(place_of[len(near) :], for_each_draw, len(keys)) / hubs_at
    return hubs
