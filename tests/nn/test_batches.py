"""An epoch's batches are prepared together."""

import numpy as np
import pytest
import torch
from helpers import learner_of, toy
from scipy.sparse import csr_array, random_array
from torch.utils._python_dispatch import TorchDispatchMode

from isnn.graph.matrices import normalised, with_self_loops
from isnn.methods.s2n.network import EdgeDropout
from isnn.nn.batches import pools_of


def test_each_pool_and_its_gradient_are_those_of_its_dense_rows():
    matrix = random_array((9, 30), density=0.08, format="csr", rng=0)
    assert not np.diff(matrix.indptr).all()
    batches = [np.array([4, 0, 4]), np.arange(9), np.array([7])]
    values = torch.randn(30, 3, dtype=torch.float64, requires_grad=True)
    for pool, rows in zip(pools_of(matrix, batches, torch.device("cpu")), batches, strict=True):
        found = pool.rows @ values[pool.nodes]
        expected = torch.tensor(matrix.toarray()[rows]) @ values
        torch.testing.assert_close(found, expected)
        torch.testing.assert_close(*(torch.autograd.grad(one.square().sum(), values) for one in (found, expected)))
        assert pool.nodes.tolist() == np.flatnonzero(matrix.toarray()[rows].any(axis=0)).tolist()


def test_s2ns_edge_dropout_normalises_the_edges_that_are_left():
    edges = csr_array(np.random.default_rng(0).random((12, 12), np.float32).round(1) * (1 - np.eye(12, dtype="f")))
    found = EdgeDropout(edges, 0.4)(np.random.default_rng(1)) @ torch.eye(12)
    edges.data *= np.random.default_rng(1).random(edges.nnz, np.float32) >= 0.4
    np.testing.assert_allclose(found, normalised(with_self_loops(edges)).toarray(), atol=1e-6)


class Uploads(TorchDispatchMode):
    """Counts the arrays that become tensors, each of which a GPU would have to be sent."""

    count = 0

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        self.count += function is torch.ops.aten.lift_fresh.default and args[0].dim() > 0
        return function(*args, **kwargs or {})


@pytest.mark.parametrize("method", ["glass", "ssnp", "subgnn"])
def test_more_batches_need_no_more_uploads_and_a_later_validation_needs_none(method):
    dataset = toy()
    counts = []
    for batch_size in (4, 40):
        learner = learner_of(method, dataset.problem(dataset.features), batch_size=batch_size)
        learner.embed("val")
        with Uploads() as in_training:
            learner.train_epoch()
        with Uploads() as in_validation:
            learner.embed("val")
        counts.append((in_training.count, in_validation.count))
    assert counts[0] == counts[1]
    assert counts[0][0] > 0 and counts[0][1] == 0
