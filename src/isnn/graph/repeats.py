"""How often edges occur: as weights of the graph, and as numbers that describe a subgraph."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from isnn.graph.induced import MemberEdges
from isnn.graph.matrices import both_ways_summed, entry_rows
from isnn.graph.problem import Problem
from isnn.graph.shape import Columns, ratio, summaries


def with_repeats_summed(problem: Problem) -> Problem:
    """Return the problem in which an edge weighs as much as all of its occurrences together."""
    if problem.edge_repeats is None:
        return problem
    if problem.arrows is None:
        return replace(problem, adjacency=_times_occurrences(problem.adjacency, problem.edge_repeats))
    arrows = _times_occurrences(problem.arrows, problem.edge_repeats)
    return replace(problem, adjacency=both_ways_summed(arrows), arrows=arrows)


def _times_occurrences(graph: csr_array, repeats: csr_array) -> csr_array:
    """Only the weights are copied, as a large graph's other arrays would take as much memory again."""
    summed = csr_array((graph.data.copy(), graph.indices, graph.indptr), graph.shape)
    repeated = repeats.tocoo()
    if repeated.nnz:
        weights = graph[repeated.coords]
        summed[repeated.coords] = weights + weights * repeated.data
    return summed


def repeat_columns(name: str, edges: MemberEdges, repeats: MemberEdges, members: csr_array) -> Columns:
    """Describe how often some edges occur, given those of them that repeat, whose weights are their repeats.

    A sum of weights can't tell one payment from many small ones, and these can.
    """
    count = members.shape[0]
    owners = entry_rows(members)
    repeat_owners = owners[repeats.entry]
    totals = np.bincount(owners[edges.entry], edges.stands_for, count)
    return {
        f"repeats for each {name}": ratio(
            np.bincount(repeat_owners, repeats.weight * repeats.stands_for, count), totals
        ),
        f"share of {name}s that repeat": ratio(np.bincount(repeat_owners, repeats.stands_for, count), totals),
        **summaries(f"repeats of a repeated {name}", repeats.weight, repeat_owners, count, repeats.stands_for),
    }
