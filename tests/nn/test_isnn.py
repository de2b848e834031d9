"""ISNN against its equations, written densely, and against the recorded epochs of a gradient in closed form."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from helpers import learner_of, toy
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file

from isnn.graph.hybrid import hybrid_adjacency
from isnn.graph.label_free import random_edges
from isnn.graph.matrices import normalised
from isnn.nn import sparse
from isnn.nn.isnn import Attention, ImplicitOperator


def problem_with_edges(task="multiclass", seed=0):
    dataset = toy(task)
    return replace(dataset.problem(dataset.features), supernode_edges=random_edges(60, 40, np.random.default_rng(seed)))


def dense_graph(learner):
    return torch.tensor(learner.lower.graph.links.times.to_scipy().toarray())


def equation(method, learner, graph):
    """f, from the paper and not from the operator's own code."""
    operator, inputs = learner.lower.operator, learner.lower.inputs
    if method == "soft_ignn":
        return lambda z: torch.relu(graph @ z @ operator.weight.T + inputs @ operator.theta)

    def f(z):
        gram = operator.weight.T @ operator.weight
        psi = inputs @ operator.theta + operator.bias
        h = gram / (gram.square().sum().sqrt() + 1e-5)
        return operator.alpha * graph @ z @ h + (psi.relu() if method == "isnn" else psi)

    return f


@pytest.mark.parametrize("inner_steps", [1, 2, 5])
@pytest.mark.parametrize("proxy_start", ["restart", "carry"])
@pytest.mark.parametrize(
    ("method", "changes"),
    [
        ("isnn", {"membership_edges": "both"}),
        ("isnn", {"membership_edges": "to_nodes"}),
        ("isnn", {"membership_edges": "to_supernodes"}),
        ("soft_ignn", {}),
        ("soft_eignn", {}),
    ],
)
def test_an_epochs_gradient_is_that_of_equation_4(method, changes, proxy_start, inner_steps):
    learner = learner_of(
        method, problem_with_edges(), gamma=0.3, inner_steps=inner_steps, proxy_start=proxy_start, **changes
    ).double()
    lower, graph = learner.lower, dense_graph(learner)
    f, carried = equation(method, learner, graph), torch.randn_like(lower.z)
    if proxy_start == "carry":
        lower.scratch_spread_proxy.copy_(graph @ carried)
    weights = [weight for weight in learner.parameters() if weight.requires_grad]
    applied = []
    learner.optimiser.step = lambda: applied.append([weight.grad.clone() for weight in weights])

    for _ in range(2):
        lower.z.data.normal_()
        with torch.no_grad():
            proxy = carried if proxy_start == "carry" else lower.z
            for _ in range(inner_steps):
                proxy = f(proxy)
        carried = proxy
        penalty = (lower.z - f(lower.z)).square().sum() / 2 - (proxy - f(proxy)).square().sum() / 2
        upper = learner.loss(learner.head(learner.embed("train")), learner.targets)
        expected = torch.autograd.grad(upper + 0.3 * penalty, weights)
        size = (lower.z - f(lower.z)).norm().detach()
        learner.zero_grad()
        _, residual, _ = learner.train_epoch()
        torch.testing.assert_close(applied[-1], list(expected), rtol=1e-9, atol=1e-10)
        torch.testing.assert_close(residual, size)


@pytest.mark.parametrize(
    "method", ["isnn", "isnn_released_train_labels", "isnn_vpbgd", "isnn_traced", "soft_ignn", "soft_eignn"]
)
def test_eight_epochs_are_those_of_the_closed_form(method):
    """Release 9ad9860 derived every gradient by hand. The file has its history and its last weights on this problem.

    Z starts at random, as the first step from Z = 0 is decided by how the processor rounds.
    """
    recorded = load_file(Path(__file__).with_name("closed_form_epochs.safetensors"))
    learner = learner_of(method, problem_with_edges(), gamma=0.3, inner_steps=3, z_start="uniform").double()
    history = [[float(figure) for figure in learner.train_epoch()] for _ in range(8)]
    np.testing.assert_allclose(history, recorded[f"{method}/history"], rtol=1e-5)
    for name, weight in learner.named_parameters():
        np.testing.assert_allclose(weight.detach(), recorded[f"{method}/{name}"], atol=1e-5, err_msg=name)


def test_attention_is_a_softmax_over_the_two_views():
    attention, views = Attention(4), torch.randn(2, 6, 4)
    shares = (torch.tanh(views @ attention.weight + attention.bias) @ attention.query).softmax(dim=0)
    torch.testing.assert_close(attention(*views), (shares * views).sum(0))


def test_the_step_size_estimates_how_far_all_parameters_moved():
    learner = learner_of("isnn", problem_with_edges())
    for _ in range(3):
        before = torch.nn.utils.parameters_to_vector(learner.parameters()).detach()
        step_size = learner.train_epoch()[2]
    moved = torch.nn.utils.parameters_to_vector(learner.parameters()).detach() - before
    assert float(step_size) == pytest.approx(float(moved.norm()), rel=0.1)


@pytest.mark.parametrize("inner_steps", [1, 2, 5])
def test_an_epoch_takes_k_plus_2_products_with_the_graph(monkeypatch, inner_steps):
    learner = learner_of("isnn", problem_with_edges(), inner_steps=inner_steps)
    shapes, forward = [], sparse._Rows.forward
    monkeypatch.setattr(sparse._Rows, "forward", lambda rows, dense: shapes.append(rows.shape) or forward(rows, dense))
    learner.train_epoch()
    learner.embed("val")
    assert shapes.count((120, 120)) == inner_steps + 2


@pytest.mark.parametrize("direction", ["both", "to_nodes", "to_supernodes"])
def test_iteration_reaches_the_solution_of_the_dense_system(direction):
    lower = (learner := learner_of("isnn", problem_with_edges(), membership_edges=direction).double()).lower
    with torch.no_grad():
        coupling, psi = lower.operator.coupling(), lower.operator.psi(lower.inputs)
        f = lower.operator.as_function_of_z(lower.graph, lower.inputs)
        z = torch.randn_like(lower.z)
        for _ in range(800):
            z = f(z)
    system = np.eye(z.numel()) - np.kron(dense_graph(learner).numpy(), coupling.numpy().T)
    np.testing.assert_allclose(z.numpy().ravel(), np.linalg.solve(system, psi.numpy().ravel()), atol=1e-10)


@given(st.integers(0, 10**6), st.sampled_from(["both", "to_nodes", "to_supernodes"]), st.integers(-4, 4))
def test_any_hybrid_graph_and_any_weights_give_a_spectral_radius_below_1(seed, direction, power):
    rng = np.random.default_rng(seed)

    def symmetric(values):
        upper = np.triu(values * (rng.random(values.shape) < 0.4) * 10.0**power)
        return sp.csr_array(upper + upper.T)

    members = sp.csr_array((rng.random((5, 9)) < 0.5) * 1.0)
    links = hybrid_adjacency(symmetric(rng.random((9, 9))), members, symmetric(rng.normal(size=(5, 5))), direction)
    assert np.abs(np.linalg.eigvals(normalised(links).toarray())).max() <= 1 + 1e-6
    for lazy_norm in (False, True):
        operator = ImplicitOperator(3, 4, 0.95, lazy_norm=lazy_norm).double()
        operator.weight.data = torch.tensor(rng.normal(size=(4, 4)) * 10.0**power)
        assert torch.linalg.matrix_norm(operator.coupling(), 2) <= 0.95


@pytest.mark.parametrize("direction", ["both", "to_nodes", "to_supernodes"])
def test_a_new_supernode_solves_its_row_of_the_larger_graph(direction):
    problem = problem_with_edges()
    learner = learner_of("isnn", problem, membership_edges=direction, z_start="uniform").double()
    learner.lower.z.data.normal_()
    new = np.isin(np.arange(60), [3, 25, 26, 50]) * 1.0
    with torch.no_grad():
        z, operator = learner.lower.z.numpy(), learner.lower.operator
        pooled = new @ z[:60]
        found = learner.new_supernodes(sp.csr_array(new[None].astype(np.float32)), torch.tensor(pooled[None])).numpy()[
            0
        ]
        coupling, theta, bias = (value.numpy() for value in (operator.coupling(), operator.theta, operator.bias))

    train = problem.rows("train")
    known = problem.members.toarray()[train] @ z[:60]
    closest = train[np.argmax(known @ pooled / np.linalg.norm(known, axis=1))]
    members, edges = np.vstack([problem.members.toarray(), new]), np.pad(problem.supernode_edges.toarray(), (0, 1))
    edges[60, closest] = edges[closest, 60] = 1
    links = np.eye(121) + np.block(
        [
            [problem.adjacency.toarray(), members.T * (direction != "to_supernodes")],
            [members * (direction != "to_nodes"), edges],
        ]
    )
    degree = np.abs(links).sum(1)
    row = (links / np.sqrt(np.outer(degree, degree)))[-1]
    features = np.vstack([problem.features, members @ problem.features / members.sum(1, keepdims=True)])
    expected = row @ np.vstack([z, found]) @ coupling + np.maximum(row @ features @ theta + bias, 0)
    np.testing.assert_allclose(found, expected, atol=1e-5)
