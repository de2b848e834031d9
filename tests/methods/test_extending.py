"""The examples of docs/extending.md work as they are written."""

import runpy

import numpy as np
import pytest
from helpers import ROOT, fit, node_lists, toy, write_folder
from user_helpers import run

import isnn
from isnn.io.files import read_arrays
from isnn.nn.learner import Learner

EXAMPLES = ROOT / "docs/examples"


@pytest.mark.parametrize("task", ["multiclass", "multilabel"])
def test_the_example_in_torch_geometric_takes_a_step_for_each_batch_learns_and_predicts(tmp_path, monkeypatch, task):
    sizes = []
    step = Learner.step
    monkeypatch.setattr(Learner, "step", lambda self, *batch: sizes.append(len(batch[0])) or step(self, *batch))
    dataset = toy(task, count=120)
    record = fit(dataset, tmp_path, str(EXAMPLES / "induced_gin.py"), epochs=10, lr=0.02, batch_size=32)
    assert sizes == [32, 32, 8] * 10
    assert record["metrics"]["test"]["auroc"] > 0.9
    model = isnn.load_model(tmp_path, EXAMPLES / "induced_gin.py")
    stored = read_arrays(tmp_path / "outcome.safetensors")[0]["probabilities"]
    np.testing.assert_allclose(model.predict_proba(node_lists(dataset, [4, 9])), stored[[4, 9]], atol=1e-5)


def test_the_example_of_a_loop_learns_with_the_datas_own_features(tmp_path):
    evaluate = runpy.run_path(str(EXAMPLES / "own_loop.py"))["evaluate"]
    assert evaluate(str(write_folder(toy(count=120), tmp_path / "data")), epochs=30, pretrain_epochs=10) > 0.9


def test_the_example_of_a_loop_learns_where_memorising_members_does_not_help(tmp_path):
    """`isnn example` has no features, and holds out whole families. Its largest class has two fifths of the rows."""
    run("example", tmp_path)
    evaluate = runpy.run_path(str(EXAMPLES / "own_loop.py"))["evaluate"]
    assert evaluate(str(tmp_path), epochs=100) > 0.55
