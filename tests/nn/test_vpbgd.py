"""V-PBGD and the measure of stationarity against the equations, written densely and differentiated by autograd."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import fit, learner_of, read_csv, toy

from isnn.graph.label_free import random_edges
from isnn.nn import sparse


def learner_off_its_fixed_point(method, **changes):
    dataset = toy()
    problem = replace(dataset.problem(dataset.features), supernode_edges=random_edges(60, 40, np.random.default_rng(0)))
    learner = learner_of(method, problem, gamma=0.3, **changes).double()
    learner.lower.z.data.normal_()
    return learner


def equations(learner):
    """Return the dense graph, H and ψ."""
    operator = learner.lower.operator
    gram = operator.weight.T @ operator.weight
    coupling = operator.alpha * gram / (gram.square().sum().sqrt() + 1e-5)
    injection = (learner.lower.inputs @ operator.theta + operator.bias).relu()
    return torch.tensor(learner.lower.graph.links.times.to_scipy().toarray()), coupling, injection


def g(learner, z):
    graph, coupling, injection = equations(learner)
    return (z - graph @ z @ coupling - injection).square().sum() / 2


def upper_loss(learner):
    return learner.loss(learner.head(learner.embed("train")), learner.targets)


@pytest.mark.parametrize("inner_steps", [1, 2, 5])
@pytest.mark.parametrize("direction", ["both", "to_nodes"])
def test_the_gradient_matches_autograd(direction, inner_steps):
    learner = learner_off_its_fixed_point("isnn_vpbgd", inner_steps=inner_steps, membership_edges=direction)
    z, weights = learner.lower.z, list(learner.parameters())
    proxy = z.detach()
    for _ in range(inner_steps):
        point = proxy.clone().requires_grad_()
        proxy = proxy - 0.25 * torch.autograd.grad(g(learner, point), point)[0]
    assert g(learner, proxy) < g(learner, z)
    expected = torch.autograd.grad(upper_loss(learner) + 0.3 * (g(learner, z) - g(learner, proxy)), weights)

    learner.optimiser.step = lambda: None
    residual = learner.train_epoch()[1]
    torch.testing.assert_close([weight.grad for weight in weights], list(expected), rtol=1e-9, atol=1e-10)
    torch.testing.assert_close(residual, (2 * g(learner, z)).sqrt())


@pytest.mark.parametrize("inner_steps", [1, 2, 5])
def test_an_epoch_takes_2k_plus_2_products_with_the_graph(monkeypatch, inner_steps):
    learner = learner_off_its_fixed_point("isnn_vpbgd", inner_steps=inner_steps)
    shapes, forward = [], sparse._Rows.forward
    monkeypatch.setattr(sparse._Rows, "forward", lambda rows, dense: shapes.append(rows.shape) or forward(rows, dense))
    learner.train_epoch()
    assert shapes.count((120, 120)) == 2 * inner_steps + 2


@pytest.mark.parametrize(("method", "gradients"), [("isnn_traced", 1), ("isnn_vpbgd", 4)])
def test_stationarity_is_the_gradients_norm_with_the_true_fixed_point(method, gradients):
    learner = learner_off_its_fixed_point(method, trace=True, inner_steps=3, weight_decay=0.01)
    graph, coupling, injection = equations(learner)
    system = torch.eye(injection.numel()) - torch.kron(graph, coupling.T.contiguous())
    fixed_point = torch.linalg.solve(system, injection.ravel()).view_as(injection)
    weights = list(learner.parameters())
    objective = upper_loss(learner) + 0.3 * (g(learner, learner.lower.z) - g(learner, fixed_point))
    objective += 0.01 * sum(weight.square().sum() for weight in weights) / 2
    expected = torch.cat([one.ravel() for one in torch.autograd.grad(objective, weights)]).norm()

    figures = dict(zip(learner.diagnostics, learner.train_epoch()[1:], strict=True))
    torch.testing.assert_close(figures["stationarity"], expected)
    assert figures["gradients"] == gradients


@pytest.mark.parametrize(("method", "traced"), [("isnn", "isnn_traced"), ("isnn_vpbgd", "isnn_vpbgd")])
def test_tracing_adds_columns_and_changes_no_result(tmp_path, method, traced):
    fit(toy(), tmp_path / "plain", method)
    fit(toy(), tmp_path / "traced", traced, trace=True)
    for name in ("predictions.csv", "model.safetensors"):
        assert (tmp_path / "plain" / name).read_bytes() == (tmp_path / "traced" / name).read_bytes()
    plain_columns, traced_columns = (read_csv(tmp_path / name / "history.csv")[0] for name in ("plain", "traced"))
    assert traced_columns.keys() - plain_columns.keys() == {"stationarity", "gradients"}
