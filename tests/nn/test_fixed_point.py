"""IGNN and EIGNN: true fixed points, and their gradients."""

import numpy as np
import pytest
import torch
from helpers import fit, learner_of, toy
from scipy.optimize import brentq

from isnn.nn.operators import onto_l1_ball


def exact(method, **changes):
    dataset = toy()
    params = {"tolerance": 1e-14, "max_steps": 2000} | changes
    learner = learner_of(method, dataset.problem(dataset.features), **params).double()
    return learner, torch.tensor(learner.equilibrium.graph.times.to_scipy().toarray())


def gradients(learner, embeddings):
    weights = [weight for weight in learner.parameters() if weight.requires_grad]
    return list(torch.autograd.grad(learner.loss(learner.head(embeddings), learner.targets), weights))


def dense_fixed_point(learner, graph):
    operator = learner.equilibrium.operator
    system = torch.eye(480) - torch.kron(graph, operator.coupling().T.contiguous())
    return torch.linalg.solve(system, operator.psi(learner.equilibrium.inputs).ravel()).view(60, 8)


def test_ignns_implicit_gradient_matches_unrolled_autograd():
    learner, graph = exact("ignn_plain")
    operator = learner.equilibrium.operator
    z, injection = torch.zeros(60, 8).double(), learner.equilibrium.inputs @ operator.theta + operator.bias
    for _ in range(400):
        z = (graph @ z @ operator.coupling() + injection).relu()
    expected = gradients(learner, learner.pool("train", z))
    learner.equilibrium.settle()
    learner.set_gradients()
    torch.testing.assert_close(learner.equilibrium.state, z.detach(), rtol=0, atol=1e-10)
    found = [weight.grad for weight in learner.parameters() if weight.requires_grad]
    torch.testing.assert_close(found, expected, rtol=1e-7, atol=1e-10)


def test_eignns_gradient_by_iteration_matches_a_dense_solve():
    learner, graph = exact("eignn_iterated")
    z = dense_fixed_point(learner, graph)
    expected = gradients(learner, learner.pool("train", z))
    learner.equilibrium.settle()
    learner.set_gradients()
    torch.testing.assert_close(learner.equilibrium.state, z.detach(), rtol=0, atol=1e-10)
    torch.testing.assert_close([weight.grad for weight in learner.parameters()], expected, rtol=1e-7, atol=1e-10)


def test_the_solved_isnn_and_its_gradient_match_a_dense_solve():
    dataset = toy()
    learner = learner_of("isnn_solved", dataset.problem(dataset.features), tolerance=1e-14, max_steps=2000).double()
    lower, rows = learner.lower, learner.train_rows
    graph = torch.tensor(lower.graph.links.times.to_scipy().toarray())
    system = torch.eye(lower.z.numel()) - torch.kron(graph, lower.operator.coupling().T.contiguous())
    z = torch.linalg.solve(system, lower.operator.psi(lower.inputs).ravel()).view_as(lower.z)
    embeddings = learner.attention(lower.graph.pooled(z)[rows], lower.graph.supernodes(z)[rows])
    weights = [weight for weight in learner.parameters() if weight is not lower.z]
    expected = torch.autograd.grad(learner.loss(learner.head(embeddings), learner.targets), weights)
    learner.settle()
    learner.set_gradients()
    torch.testing.assert_close(lower.z.detach(), z.detach(), rtol=0, atol=1e-9)
    torch.testing.assert_close([weight.grad for weight in weights], list(expected), rtol=1e-6, atol=1e-9)
    assert lower.z.grad is None


@pytest.mark.parametrize("pooling", ["sum", "mean"])
def test_eignns_closed_form_and_its_gradient_match_a_dense_solve(pooling):
    learner, graph = exact("eignn_plain", pooling=pooling)
    z = dense_fixed_point(learner, graph)
    torch.testing.assert_close(learner.embed_nodes(), z.detach(), rtol=0, atol=1e-10)
    for split in ("train", "val", "test"):
        torch.testing.assert_close(learner.embed(split), learner.pool(split, z), rtol=0, atol=1e-9)
    expected = gradients(learner, learner.pool("train", z))
    torch.testing.assert_close(gradients(learner, learner.embed("train")), expected, rtol=1e-7, atol=1e-10)


@pytest.mark.parametrize(("alpha", "tolerance", "steps"), [(0.8, 1e-6, 21), (0.8, 1e-2, 8), (0.99, 1e-3, 54)])
def test_the_closed_form_has_the_fewest_terms_that_keep_its_residual_within_the_tolerance(alpha, tolerance, steps):
    learner, graph = exact("eignn_plain", alpha=alpha, tolerance=tolerance)
    form = learner.equilibrium
    z = learner.embed_nodes()
    injection = form.operator.psi(form.inputs)
    residual = graph @ z @ form.operator.coupling() + injection - z
    assert form.steps == steps
    assert residual.norm() / injection.norm() <= form.residual <= tolerance
    shorter = np.polynomial.Chebyshev.basis(steps - 1)
    assert 1 / shorter(1 / alpha) > tolerance


def test_eignns_node_embeddings_follow_its_weights():
    learner, graph = exact("eignn_plain")
    learner.embed_nodes()
    learner.train_epoch()
    torch.testing.assert_close(learner.embed_nodes(), dense_fixed_point(learner, graph).detach(), rtol=0, atol=1e-10)


@pytest.mark.parametrize(("method", "solves"), [("ignn_plain", 2), ("eignn_plain", 1)])
def test_a_miss_of_the_tolerance_is_recorded(tmp_path, method, solves):
    met, missed = (fit(toy(), tmp_path / str(steps), method, max_steps=steps)["diagnostics"] for steps in (300, 2))
    assert met["solver_misses"]["max"] == 0
    assert met["solver_residual"]["max"] <= 3e-6
    assert missed["solver_misses"]["last"] == solves
    assert missed["solver_steps"]["last"] == 2 * solves
    assert missed["solver_residual"]["last"] > 3e-6


def test_projection_onto_the_l1_ball_matches_a_root_search():
    rows = np.random.default_rng(0).normal(size=(6, 9)) * np.array([0.01, 0.05, 0.2, 1, 5, 50])[:, None]
    for row, found in zip(rows, onto_l1_ball(torch.tensor(rows), 0.9).numpy(), strict=True):
        size = np.abs(row)
        cut = brentq(lambda t, size=size: np.maximum(size - t, 0).sum() - 0.9, 0, 1e3) if size.sum() > 0.9 else 0
        np.testing.assert_allclose(found, np.sign(row) * np.maximum(size - cut, 0), atol=1e-9)


@pytest.mark.parametrize("method", ["ignn_plain", "soft_ignn"])
def test_training_keeps_ignn_a_contraction(method):
    dataset = toy()
    learner = learner_of(method, dataset.problem(dataset.features), lr=0.5, kappa=0.9)
    for _ in range(5):
        learner.train_epoch()
    weight = next(value for name, value in learner.named_parameters() if name.endswith("operator.weight"))
    assert 0.89 < weight.abs().sum(1).max() <= 0.9 + 1e-5
