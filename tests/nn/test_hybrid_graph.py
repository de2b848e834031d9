"""The hybrid graph, as a user makes it from torch-geometric's tensors."""

from dataclasses import replace
from functools import partial

import networkx as nx
import numpy as np
import pytest
import torch
from helpers import learner_of, toy

import isnn
from isnn.methods.isnn import supernode_edges


def hybrid_graph_of(data):
    return isnn.HybridGraph(data.edge_index, data.members, data.num_nodes, data.edge_weight)


@pytest.mark.parametrize(("task", "inner_steps"), [("multiclass", 1), ("multilabel", 3)])
def test_a_users_own_loop_has_the_graph_and_the_penalty_of_a_run(task, inner_steps):
    dataset = toy(task)
    data = dataset.to_pyg()
    problem = dataset.problem(dataset.features)
    z = torch.randn(120, 8, requires_grad=True)
    graph = hybrid_graph_of(data).with_label_aware_edges(z, data.train_mask, data.y[data.train_mask], pairs_per_class=4)

    params = learner_of("isnn", problem).params
    edges = supernode_edges(problem, params, dataset.members @ z[:60].detach().numpy(), None)
    assert edges.nnz > 2 * 24
    lower = learner_of("isnn", replace(problem, supernode_edges=edges)).lower
    torch.testing.assert_close(graph @ torch.eye(120), lower.graph @ torch.eye(120))
    penalty = isnn.bilevel_penalty(partial(lower.operator, x=data.x, graph=graph), z, inner_steps)
    expected = isnn.bilevel_penalty(lower.operator.as_function_of_z(lower.graph, lower.inputs), z, inner_steps)
    torch.testing.assert_close(penalty, expected)


def test_pooling_and_features_on_a_worked_example_and_a_gradient_reaches_the_features():
    graph = hybrid_graph_of(
        isnn.make_dataset(nx.path_graph(3), [[0, 1], [2]] * 2, list("abab"), groups="none").to_pyg()
    )
    x = torch.tensor([[1.0], [3.0], [7.0]], requires_grad=True)
    z = graph.features(x)
    assert z.ravel().tolist() == [1, 3, 7, 2, 7, 2, 7]
    assert graph.pooled(z).ravel().tolist() == [4, 7, 4, 7]
    graph.supernodes(z).sum().backward()
    np.testing.assert_array_equal(x.grad.ravel(), [1, 1, 2])


def test_the_labels_of_all_subgraphs_are_refused():
    data = toy().to_pyg()
    with pytest.raises(isnn.InputError, match="training subgraphs alone"):
        hybrid_graph_of(data).with_label_aware_edges(torch.randn(120, 8), data.train_mask, data.y)
