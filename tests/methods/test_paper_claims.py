"""The paper's two claims about what the hybrid graph can express."""

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from helpers import graph_of, learner_of, members_of, toy

from isnn.graph.hybrid import hybrid_adjacency
from isnn.graph.matrices import normalised
from isnn.graph.problem import Problem
from isnn.nn.batches import pools_of


@pytest.mark.parametrize("direction", ["to_nodes", "both"])
def test_proposition_3_1_one_step_on_the_hybrid_graph_gives_the_max_zero_one_label(direction):
    dataset, batch = toy(), [2, 7, 30]
    graph = normalised(hybrid_adjacency(dataset.adjacency, dataset.members, None, direction))
    auxiliary = np.zeros(120)
    auxiliary[60 + np.array(batch)] = 1
    received = np.flatnonzero((graph @ auxiliary)[:60] > 0)
    assert 0 < len(received) < 60
    glass, labelled = learner_of("glass", dataset.problem(dataset.features)), []
    glass.encoder.register_forward_pre_hook(lambda _, arguments: labelled.append(arguments[0]))
    glass.encoder.pooled(*pools_of(glass.pooling, [np.array(batch)], torch.device("cpu")))
    np.testing.assert_array_equal(received, *labelled)


def test_figure_3_an_asymmetric_supernode_edge_separates_what_the_label_cannot():
    """A cycle with no features, whose nodes are all in one of two subgraphs, so that every label is 1."""
    cycle, members = graph_of([(i, (i + 1) % 6) for i in range(6)], 6), members_of([{0, 1, 2}, {3, 4, 5}], 6)

    def gap(method, edges=None, **changes):
        labels, splits = np.eye(2, dtype=bool), np.zeros(2, np.int8)
        problem = Problem(cycle, members, np.ones((6, 4), np.float32), splits, labels, False, edges)
        learner = learner_of(method, problem, **changes).eval()
        with torch.no_grad():
            for _ in range(300 if method == "isnn" else 0):
                lower = learner.lower
                lower.z.copy_(lower.operator.as_function_of_z(lower.graph, lower.inputs)(lower.z))
            first, second = learner.embed("train")
        return float((first - second).norm() / first.norm())

    assert gap("glass") < 1e-4
    assert gap("isnn", graph_of([(0, 1)], 2), membership_edges="to_nodes") < 1e-4
    assert gap("isnn", sp.csr_array([[0, 1.0], [0.1, 0]]), membership_edges="to_nodes") > 1e-2
