"""Our fast building blocks against torch's and torch-geometric's."""

import numpy as np
import pytest
import scipy.sparse as sp
import torch
import torch_geometric.nn as geometric
from helpers import learner_of, toy
from torch_geometric.utils import from_scipy_sparse_matrix

from isnn.graph.matrices import without_self_loops
from isnn.nn import sparse
from isnn.nn.graph_norm import GraphNorm
from isnn.nn.layers import dropout
from isnn.nn.optimiser import Adam
from isnn.runs.features import pretrain_features
from isnn.runs.identity import FeatureSettings
from isnn.runs.run import Resources


@pytest.mark.parametrize("kernel", ["gather", "bands", "csr"])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_each_sparse_kernel_and_its_gradient_match_the_dense_product(monkeypatch, kernel, dtype):
    if kernel == "bands":
        monkeypatch.setattr(sparse, "BAND_COLUMNS", 32)
        monkeypatch.setattr(sparse, "FEWEST_BANDED_ENTRIES", 0)
    if kernel == "csr":
        monkeypatch.setattr(sparse._Rows, "gather_product", sparse._Rows.csr_product)
    values = sp.random_array((70, 90), density=0.6, rng=0, dtype=np.float32).toarray()
    values[5] = 0
    matrix = sparse.SparseMatrix(sp.csr_array(values)).to(dtype)
    dense, weights = torch.randn(90, 7, dtype=dtype, requires_grad=True), torch.randn(70, 7, dtype=dtype)
    found, expected = matrix @ dense, torch.tensor(values, dtype=dtype) @ dense
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(*(torch.autograd.grad(one, dense, weights) for one in (found, expected)))
    assert bool(matrix.times.bands) == (kernel == "bands")


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_sharing_hubs_out_among_threads_changes_no_bit_of_a_product(monkeypatch, dtype):
    monkeypatch.setattr(sparse, "SHUFFLED_ENTRIES", range(10**6))
    values = sp.random_array((70, 90), density=0.6, rng=0, dtype=np.float32).toarray()
    values[20:, 5:] = 0
    matrix, dense = sparse.SparseMatrix(sp.csr_array(values)).to(dtype), torch.randn(90, 7, dtype=dtype)
    products = []
    for threads in (1, 2):
        monkeypatch.setattr(torch, "get_num_threads", lambda threads=threads: threads)
        products.append(matrix @ dense)
        assert bool(vars(matrix.times).get("_shuffled_rows")) == (threads == 2)
    assert torch.equal(*products)
    torch.testing.assert_close(products[1], torch.tensor(values, dtype=dtype) @ dense)


def test_graph_norm_matches_torch_geometrics():
    ours, theirs = GraphNorm(5).double(), geometric.GraphNorm(5).double()
    for weight in ours.parameters():
        weight.data.normal_()
    theirs.load_state_dict(ours.state_dict())
    values, weights = (torch.randn(30, 5).double() + 2).requires_grad_(), torch.randn(30, 5).double()
    torch.testing.assert_close(ours(values), theirs(values))
    gradients = (torch.autograd.grad(norm(values), [values, *norm.parameters()], weights) for norm in (ours, theirs))
    torch.testing.assert_close(*gradients)


def test_gcn_plain_matches_two_gcnconv_layers():
    dataset = toy()
    problem = dataset.problem(dataset.features)
    problem.adjacency.data[:] = 1
    object.__setattr__(problem, "adjacency", without_self_loops(problem.adjacency))
    learner, values = learner_of("gcn_plain", problem), torch.tensor(dataset.features)
    for index, layer in enumerate([learner.first, learner.second]):
        layer.bias.data.normal_()
        conv = geometric.GCNConv(layer.in_features, layer.out_features)
        conv.load_state_dict({"lin.weight": layer.weight, "bias": layer.bias})
        values = conv(values.relu() if index else values, from_scipy_sparse_matrix(problem.adjacency)[0])
    torch.testing.assert_close(learner.embed_nodes(), values)


@pytest.mark.parametrize("rate", [0.25, 0.5])
def test_dropout_drops_every_column_at_its_rate_and_keeps_the_mean(rate):
    dropped = dropout(torch.ones(20_001, 8), rate, training=True)
    np.testing.assert_allclose((dropped == 0).float().mean(0), rate, atol=0.02)
    assert dropped.max() == pytest.approx(1 / (1 - rate))
    assert dropout(dropped, rate, training=False) is dropped


def test_adam_and_its_schedule_match_torchs():
    ours, theirs = (torch.nn.Parameter(torch.linspace(-1, 1, 40).view(8, 5)) for _ in range(2))
    optimiser, reference = Adam([ours], 0.01, 0.1), torch.optim.Adam([theirs], 0.01, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.ReduceLROnPlateau(reference, factor=0.2, min_lr=5e-5)
    for step in range(80):
        ours.grad = torch.randn(8, 5)
        theirs.grad, loss = ours.grad.clone(), max(1 - step / 10, 0.3)
        optimiser.step(), reference.step()
        optimiser.cut_lr_on_plateau(torch.tensor(loss), 0.2), schedule.step(loss)
        assert float(optimiser.lr) == pytest.approx(reference.param_groups[0]["lr"])
    assert float(optimiser.lr) == pytest.approx(5e-5)
    torch.testing.assert_close(ours, theirs)


def test_pretrained_features_predict_links_that_were_held_back(tmp_path):
    rng, community = np.random.default_rng(0), np.arange(150) // 30
    links = np.triu(rng.random((150, 150)) < np.where(community[:, None] == community, 0.3, 0.005), 1)
    hidden = links & (rng.random(links.shape) < 0.15)
    seen = sp.csr_array(((links & ~hidden) | (links & ~hidden).T).astype(np.float32))
    features = pretrain_features(seen, FeatureSettings(epochs=40), Resources(progress=False), tmp_path / "checkpoint")
    scores = features @ features.T
    assert (scores[hidden][:, None] > scores[np.triu(~links, 1)]).mean() > 0.8
