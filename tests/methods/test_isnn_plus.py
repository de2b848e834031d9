"""ISNN+ against dense solves, autograd and scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import TASKS, fit, graph_of, learner_of, members_of, toy
from sklearn.linear_model import LogisticRegression

import isnn
from isnn.data.generated import write_generated
from isnn.graph import profiles
from isnn.graph.matrices import normalised
from isnn.methods.isnn_plus.predictor import reach_of
from isnn.nn.diffusion import diffuse_together


def plus(task="multiclass", **changes):
    dataset = toy(task)
    return learner_of("isnn_plus", dataset.problem(dataset.features), **changes)


def dense_design(learner):
    """The matrix from the weights to the training logits, built from the definition."""
    problem, params = learner.problem, learner.params
    members, nodes = problem.members[problem.rows("train")].toarray().astype(float), len(problem.features)
    links = np.block([[problem.adjacency.toarray(), members.T], [members, np.zeros((len(members),) * 2)]])
    links += np.eye(len(links))
    graph, eye = links / np.sqrt(np.outer(links.sum(1), links.sum(1))), np.eye(len(links))
    blocks = []
    for channel, alpha in enumerate(params.alphas):
        rows = members @ (np.linalg.solve(eye - alpha * graph, graph) if alpha else eye)[:nodes]
        noise = members @ problem.precomputed[f"noise{channel}"]
        blocks.append(rows / np.linalg.norm(noise if alpha else rows, axis=1, keepdims=True))
    design = np.hstack([*blocks, learner.landmarks("train").numpy()])
    return np.column_stack([design - design.mean(0), np.full(len(design), 0.2)])


@pytest.mark.parametrize("alpha", [0.05, 0.5, 0.99])
@pytest.mark.parametrize("tolerance", [1e-3, 1e-9])
@pytest.mark.parametrize("columns", [3, 70])
def test_diffusion_meets_its_tolerance_even_on_a_weighted_bipartite_graph(alpha, tolerance, columns):
    rng = np.random.default_rng(0)
    links = graph_of([(u, u + 1) for u in range(29)], 30).astype(float).multiply(rng.lognormal(0, 2, (30, 30)))
    graph, inputs = normalised((links + links.T).tocsr()).toarray(), rng.normal(size=(2, 30, columns))
    solved = diffuse_together(torch.tensor(graph).matmul, torch.tensor(inputs), [alpha, 0.3], tolerance)
    for found, own_alpha, own_inputs in zip(solved, [alpha, 0.3], inputs, strict=True):
        exact = np.linalg.solve(np.eye(30) - own_alpha * graph, graph @ own_inputs)
        assert np.linalg.norm(found.numpy() - exact) <= tolerance * np.linalg.norm(exact)


def test_scores_and_gradient_match_a_dense_solve_under_autograd():
    learner = plus(tolerance=1e-7)
    weights = torch.randn(learner.scratch_weights.shape, generator=torch.Generator().manual_seed(0))
    learner.solve(weights)
    tracked = weights.double().requires_grad_()
    expected = torch.tensor(dense_design(learner)) @ tracked
    torch.testing.assert_close(learner.head(learner.embed("train")).double(), expected, atol=1e-4, rtol=0)
    torch.nn.functional.cross_entropy(expected, learner.targets.double(), reduction="sum").backward()
    gradient = learner.pull_back(expected.detach().float().softmax(1) - learner.targets)
    torch.testing.assert_close(gradient.double(), tracked.grad, atol=1e-4, rtol=0)


@pytest.mark.parametrize("changes", [{}, {"alphas": "0"}, {"alphas": "0.9,0.5", "landmarks": 0}])
def test_its_kernel_is_the_product_of_its_dense_design(changes):
    learner = plus(tolerance=1e-7, **changes)
    # The design's last column is the bias, and its others are centred.
    design = dense_design(learner)[:, :-1]
    centring = np.eye(len(design)) - 1 / len(design)
    np.testing.assert_allclose(centring @ learner.kernel().numpy() @ centring, design @ design.T, atol=1e-4)


@pytest.mark.parametrize("task", ["multiclass", "multilabel"])
def test_training_ends_at_the_optimum_that_scikit_learn_finds(task):
    learner = plus(task, weight_decay=1, tolerance=1e-6, alphas="0,0.3")
    for _ in range(150):
        learner.train_epoch()
    design, labels, logits = dense_design(learner), learner.problem.train_labels, learner.head(learner.embed("train"))

    def optimum(targets):
        return LogisticRegression(C=1, fit_intercept=False, tol=1e-9).fit(design, targets).predict_proba(design)

    if task == "multilabel":
        expected = np.column_stack([optimum(column)[:, 1] for column in labels.T])
        np.testing.assert_allclose(logits.sigmoid(), expected, atol=2e-3)
    else:
        np.testing.assert_allclose(logits.softmax(1), optimum(labels.argmax(1)), atol=2e-3)


def test_pooled_noise_estimates_the_reach():
    learner = plus(width=4096, landmarks=0)
    members = learner.problem.members[learner.problem.rows("train")]
    graph = learner.graph.times.to_scipy().toarray()
    exact = members @ np.linalg.solve(np.eye(len(graph)) - 0.8 * graph, graph)[: members.shape[1]]
    np.testing.assert_allclose(
        reach_of(learner.problem, learner.params, members, 2), np.linalg.norm(exact, axis=1), rtol=0.05
    )


def test_shapes_of_a_triangle_with_a_stray_node_and_of_one_node():
    graph = graph_of([(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (4, 4)], 5)
    degrees = np.log1p([2, 2, 3, 1])
    expected = [
        [np.log(4), np.log1p(1.5), 0.5, np.log(2), degrees.mean(), degrees.std()],
        [0, 0, 0, 0, np.log(3), 0],
    ]
    np.testing.assert_allclose(profiles.shapes(graph, members_of([{0, 1, 2, 4}, {3}], 5)), expected, atol=1e-6)


@pytest.mark.parametrize("task", TASKS)
def test_held_out_subgraphs_have_no_part_in_the_model(tmp_path, task):
    dataset = toy(task)
    kept = np.flatnonzero(dataset.splits != 2)
    names = tuple(dataset.subgraph_ids[row] for row in kept)
    parts = {name: getattr(dataset, name)[kept] for name in ("members", "labels", "splits")}
    fit(dataset, tmp_path / "with", "isnn_plus")
    fit(replace(dataset, subgraph_ids=names, **parts), tmp_path / "without", "isnn_plus")
    first, second = (isnn.load_model(tmp_path / name).predict_proba([["1", "25"]]) for name in ("with", "without"))
    np.testing.assert_allclose(first, second, atol=1e-5)


def test_it_solves_the_long_range_task_only_by_spreading(tmp_path):
    write_generated("demo_ring", tmp_path / "ring")
    ring = isnn.load_dataset(tmp_path / "ring")
    whole, local = (
        fit(ring, tmp_path / name, name, epochs=30)["metrics"]["test"]["micro_f1"]
        for name in ("isnn_plus", "isnn_plus_no_spreading")
    )
    assert whole == 1 and local < 0.7


def test_shapes_tell_dense_subgraphs_from_sparse_ones_of_unseen_nodes(tmp_path):
    import networkx as nx

    pieces = [nx.complete_graph(5) if row % 2 else nx.path_graph(5) for row in range(40)]
    subgraphs = [range(5 * row, 5 * row + 5) for row in range(40)]
    noise = np.random.default_rng(0).normal(size=(200, 4))
    dataset = isnn.make_dataset(nx.disjoint_union_all(pieces), subgraphs, ["a", "b"] * 20, features=noise)
    assert fit(dataset, tmp_path, "isnn_plus", epochs=30)["metrics"]["test"]["micro_f1"] == 1
