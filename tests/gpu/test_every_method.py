"""Each method's training, checkpoint, resuming and prediction on a GPU, in a few epochs.

This is the quick part of `make test-gpu`. `make test` runs it on the pretend GPU, through tests/test_pretend_gpu.py.
"""

import logging
from dataclasses import replace

import numpy as np
import pytest
import torch
from gpu_helpers import GPU_METHODS, assert_same_course, history, probabilities
from helpers import fit, method_of, plan_of, run_of, toy

import isnn
from isnn.runs import stages
from isnn.runs.run import Inputs
from isnn.runs.torch_state import compute_device
from isnn.runs.trainee import Trainee

pytestmark = pytest.mark.gpu

TABLE_2 = plan_of(experiments=["table2"]).config.experiment_settings["table2"].methods
# These take the branches that the defaults leave out, or shorten a solve.
CHANGES = {"lstm_layers": 2, "lstm_dropout": 0.5, "max_steps": 6, "tolerance": 0.01, "layers": 1}


def changes_for(method):
    return {key: value for key, value in CHANGES.items() if key in method_of(method).params}


@pytest.fixture
def stop_after_epoch_2(monkeypatch):
    """Have the next run look at itself after each epoch, and stop as if killed once it has stored the second."""
    checkpoint = Trainee.checkpoint

    def checkpoint_and_stop(trainee):
        checkpoint(trainee)
        if trainee.epochs_done == 2:
            monkeypatch.setattr(Trainee, "checkpoint", checkpoint)
            raise InterruptedError

    monkeypatch.setattr("isnn.runs.trainee.GPU_EPOCHS_PER_LOOK", 1)
    monkeypatch.setattr(Trainee, "checkpoint", checkpoint_and_stop)


@pytest.mark.parametrize("method", GPU_METHODS)
def test_it_trains_resumes_and_predicts_as_the_cpu_does(
    tmp_path, monkeypatch, caplog, on_device, stop_after_epoch_2, method
):
    dataset = toy("multilabel" if GPU_METHODS.index(method) % 2 else "multiclass", count=30)
    changes = changes_for(method)
    with pytest.raises(InterruptedError):
        fit(dataset, tmp_path / "resumed", method, 3, resources=replace(on_device, checkpoint_seconds=0), **changes)
    with caplog.at_level(logging.INFO):
        record = fit(dataset, tmp_path / "resumed", method, 3, resources=on_device, **changes)
    assert "after epoch 2" in caplog.text
    assert (record["status"], record["provenance"]["device"]) == ("ok", torch.device(on_device.device).type)
    isnn.load_model(tmp_path / "resumed")

    on_cpu = []
    predict = Trainee.predict_at_best_epoch

    def predict_on_both(trainee):
        found = predict(trainee)
        on_cpu.append(predict(trainee.cpu()))
        trainee.to(trainee.device)
        return found

    monkeypatch.setattr(Trainee, "predict_at_best_epoch", predict_on_both)
    fit(dataset, tmp_path / "straight", method, 3, resources=on_device, **changes)
    assert_same_course(tmp_path / "resumed", tmp_path / "straight")
    np.testing.assert_allclose(probabilities(tmp_path / "straight"), on_cpu[0], atol=5e-3)


@pytest.mark.parametrize("method", TABLE_2)
def test_an_epoch_never_waits_for_the_gpu_but_in_ignns_solver(tmp_path, on_device, counting_waits, method):
    """A wait leaves the GPU idle until the host has caught up, so waits decide the time of a small epoch."""
    dataset = toy()
    run = run_of(dataset, tmp_path, method, resources=on_device)
    with compute_device(on_device) as device:
        trainee = stages.resume(run, Inputs(dataset, dataset.features), device)
        trainee.epoch()  # The first has work that is done only once.
        with counting_waits() as waits:
            trainee.epoch()
    last_row = trainee.selection.history[trainee.selection.epoch - 1].tolist()
    figures = dict(zip(trainee.columns, last_row, strict=True))
    # IGNN's solver asks once a step whether it has converged, and once whether it has solved before.
    assert waits.count == (figures["solver_steps"] + 1 if method == "ignn_plain" else 0)


def test_patience_stops_at_the_same_epoch_although_the_host_looks_only_now_and_then(tmp_path, on_device):
    found = fit(toy(), tmp_path, "mlp", epochs=60, resources=on_device, patience=4, lr=0.05)
    assert found["selected_epoch"] == history(tmp_path, "val_micro_f1").argmax() + 1
    assert found["epochs_run"] == found["selected_epoch"] + 4 < 60


def test_features_are_pretrained_there_also_if_it_is_torchs_default_device(tmp_path, on_device):
    with torch.device(on_device.device):
        found = fit(replace(toy(), features=None), tmp_path, epochs=3, resources=on_device)
    assert found["status"] == "ok"


@pytest.mark.parametrize(("method", "is_replayed"), [("isnn_empty", True), ("mlp", False)])
def test_a_cuda_graph_changes_no_result_and_is_in_the_record(tmp_path, on_device, method, is_replayed):
    found = fit(toy(), tmp_path / "graph", method, 12, resources=replace(on_device, cuda_graph=True))
    fit(toy(), tmp_path / "plain", method, 12, resources=on_device)
    assert_same_course(tmp_path / "graph", tmp_path / "plain")
    assert found["provenance"]["cuda_graph"] == (is_replayed and on_device.device != "cpu")
