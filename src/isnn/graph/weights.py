"""Numbers that describe how heavy a subgraph's edges are, inside it and across its border.

A member's strength is the sum of its edges' weights. Self-loops have no part in any of these numbers.
"""

import numpy as np
from scipy.sparse import csr_array, triu
from scipy.sparse.csgraph import minimum_spanning_tree

from isnn.graph.induced import MemberEdges
from isnn.graph.matrices import entry_rows, row_counts, without_self_loops
from isnn.graph.shape import Columns, lead, ratio, summaries


def is_weighted(adjacency: csr_array) -> bool:
    return bool(adjacency.nnz and np.ptp(adjacency.data))


def inner_weight_columns(induced: csr_array, members: csr_array) -> Columns:
    """Describe the weights of each subgraph's own edges, given the `induced_graphs` of its members."""
    graph = without_self_loops(induced)
    owners = entry_rows(members)
    sizes = row_counts(members).astype(np.float64)
    count = len(sizes)
    strength = graph.sum(axis=1, dtype=np.float64)
    total = np.bincount(owners, strength) / 2
    heaviest = _heaviest(graph.data, entry_rows(graph), members.nnz)
    tree = _heaviest_spanning_tree(graph)
    return {
        "total weight of its edges": total,
        "weighted density": ratio(2 * total, sizes * (sizes - 1)),
        **summaries("strength of a member inside it", strength, owners, count),
        **summaries("share of its weight at one member", ratio(strength, total[owners]), owners, count),
        **summaries("weight of a member's heaviest inner edge", heaviest, owners, count),
        **summaries("weight in its heaviest spanning tree", tree.data, owners[entry_rows(tree)], count),
    }


def outer_weight_columns(edges: MemberEdges, members: csr_array) -> Columns:
    """Set the weights of the edges that leave each subgraph against those inside it, given its `member_edges`."""
    count, nodes = members.shape
    owners = entry_rows(members)
    inner = edges.only((edges.other >= 0) & (edges.other != edges.entry))
    outer = edges.only(edges.other < 0)
    strength_inside = np.bincount(inner.entry, inner.weight, members.nnz)
    strength_outside = np.bincount(outer.entry, outer.weight * outer.stands_for, members.nnz)
    strength = strength_inside + strength_outside
    inside = np.bincount(owners, strength_inside)
    outside = np.bincount(owners, strength_outside)
    mean_inside = ratio(inside, np.bincount(owners[inner.entry], minlength=count))
    mean_outside = ratio(outside, np.bincount(owners[outer.entry], outer.stands_for, count))
    heaviest_inside = _heaviest(inner.weight, inner.entry, members.nnz)
    heaviest_outside = _heaviest(outer.weight, outer.entry, members.nnz)

    # An outside node's pull is the weight of all its edges to one subgraph.
    pulls = csr_array((outer.weight, (owners[outer.entry], outer.neighbour)), shape=(count, nodes))
    strongest_pull = _heaviest(pulls.data, entry_rows(pulls), count)
    sizes = row_counts(members)
    return {
        "weighted conductance": ratio(outside, inside + outside),
        "lead of its inner edges over its outer ones in weight": lead(mean_inside, mean_outside),
        "weight from the closest outside node to each member": strongest_pull / sizes,
        "lead of a mean member over the closest outside node in weight": lead(inside / sizes, strongest_pull),
        **summaries("share of a member's strength that leaves it", ratio(strength_outside, strength), owners, count),
        **summaries("log strength of a member in the graph", np.log1p(strength), owners, count),
        **summaries("weight of a member's heaviest outer edge", heaviest_outside, owners, count),
        **summaries(
            "lead of a member's heaviest inner edge over its heaviest outer one",
            lead(heaviest_inside, heaviest_outside),
            owners,
            count,
        ),
    }


def _heaviest(weights: np.ndarray, owners: np.ndarray, count: int) -> np.ndarray:
    heaviest = np.zeros(count, weights.dtype)
    np.maximum.at(heaviest, owners, weights)
    return heaviest.astype(np.float64)


def _heaviest_spanning_tree(graph: csr_array) -> csr_array:
    """Its lightest edge is the weakest link that the subgraph needs to hang together."""
    return -csr_array(minimum_spanning_tree(-triu(graph, format="csr")))
