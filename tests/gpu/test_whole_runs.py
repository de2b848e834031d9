"""Longer runs on a GPU, against the CPU. `make test-gpu` runs these after test_every_method.py."""

import json
from dataclasses import replace

import numpy as np
import pytest
import time_isnn
import torch
from gpu_helpers import GPU_IMPLEMENTATIONS, GPU_METHODS, assert_same_course, history
from helpers import QUIET, fit, toy
from workflow_helpers import snakemake

import isnn
from isnn.methods.registry import load, resolve
from isnn.runs.trainee import Trainee

pytestmark = pytest.mark.gpu

EPOCHS = 45
# Their epochs draw no random number and they have no E_s, so only rounding can set two devices apart.
DETERMINISTIC = ["isnn_empty", "soft_ignn", "soft_eignn", "ignn_plain", "eignn_plain"]


@pytest.mark.parametrize("method", GPU_METHODS)
def test_a_method_scores_as_on_the_cpu_within_seed_noise(tmp_path, on_device, record_property, method):
    dataset, scores = toy(count=120), []
    changes = {"lr": 0.02} if "lr" in resolve(method, {}).params and "isnn_plus" not in method else {}
    for name, resources in {"cpu": QUIET, "device": on_device}.items():
        records = [fit(dataset, tmp_path / f"{name}{n}", method, 30, n, resources, **changes) for n in range(3)]
        expected = resources.for_method(load(resolve(method, {}).source)).device.partition(":")[0]
        assert {(record["status"], record["provenance"]["device"]) for record in records} == {("ok", expected)}
        scores.append([record["metrics"]["test"]["auroc"] for record in records])
        record_property(name, {"auroc": scores[-1], "seconds_per_epoch": records[-1]["seconds_per_epoch"]})
    noise = np.sqrt(np.var(scores, axis=1, ddof=1).sum() / 3)
    assert abs(np.mean(scores[0]) - np.mean(scores[1])) <= 0.05 + 4 * noise


@pytest.mark.parametrize("method", DETERMINISTIC)
def test_training_takes_the_same_course_as_on_the_cpu(tmp_path, on_device, record_property, method):
    # From Z = 0, the classifier's ReLUs start at 0 but for rounding, which then decides the first step.
    changes = {"z_start": "uniform"} if "z_start" in resolve(method, {}).params else {}
    fit(toy(), tmp_path / "cpu", method, EPOCHS, **changes)
    found = fit(toy(), tmp_path / "device", method, EPOCHS, resources=on_device, **changes)
    assert_same_course(tmp_path / "device", tmp_path / "cpu")
    if "solver_steps" in found["diagnostics"]:
        steps = {name: float(history(tmp_path / name, "solver_steps").mean()) for name in ("cpu", "device")}
        record_property("solver_steps_per_epoch", steps)
        assert steps["device"] == pytest.approx(steps["cpu"], abs=4)  # An epoch has two solves.


@pytest.mark.parametrize("method", GPU_IMPLEMENTATIONS)
def test_a_stopped_run_resumes_on_the_device_and_on_the_cpu(tmp_path, monkeypatch, on_device, method):
    straight = fit(toy(), tmp_path / "straight", method, EPOCHS, resources=on_device)
    checkpoint = Trainee.checkpoint

    def checkpoint_and_stop(trainee):
        checkpoint(trainee)
        if trainee.epochs_done >= straight["epochs_run"] / 2:
            raise InterruptedError

    for name, resources in {"device": on_device, "cpu": QUIET}.items():
        with monkeypatch.context() as patch, pytest.raises(InterruptedError):
            patch.setattr(Trainee, "checkpoint", checkpoint_and_stop)
            fit(toy(), tmp_path / name, method, EPOCHS, resources=replace(on_device, checkpoint_seconds=0))
        assert fit(toy(), tmp_path / name, method, EPOCHS, resources=resources)["status"] == "ok"
    assert_same_course(tmp_path / "device", tmp_path / "straight")


def test_features_are_pretrained_and_the_callers_generators_are_left_alone(tmp_path, on_device):
    def states():
        return [state.tolist() for state in (torch.get_rng_state(), *torch.cuda.get_rng_state_all())]

    before = states()
    found = fit(replace(toy(count=200), features=None), tmp_path, "mlp", 100, resources=on_device, lr=0.02)
    isnn.load_model(tmp_path)
    assert found["metrics"]["test"]["auroc"] > 0.9
    assert states() == before


def test_the_workflow_trains_and_times_there(tmp_path, device):
    config = {"preset": "demo", "datasets": ["demo_mixtures"], "device": device}
    snakemake(tmp_path, config | {"methods": ["isnn"], "epochs": 12}, "table2", "table5")
    records = [json.loads(path.read_text()) for path in tmp_path.glob("results/runs/*/*/*/run.json")]
    assert [(record["status"], record["provenance"]["device"]) for record in records] == [
        ("ok", torch.device(device).type)
    ] * 4


@pytest.fixture
def time_epochs(real_gpu, capsys, record_property):
    """On a random graph of PPI-BP's size."""

    def timed_methods(*options):
        time_isnn.main([f"--device={real_gpu}", *options])
        lines = capsys.readouterr().out.splitlines()
        record_property("timings", lines)
        return {line.split()[0] for line in lines if " ms " in line}

    return timed_methods


def test_timings_of_table_5s_methods(time_epochs):
    methods = {"isnn", "ssnp", "ignn_plain", "eignn_plain"}
    assert methods <= time_epochs(*(f"--method={method}" for method in sorted(methods)))


# CUDA graphs come last, as a capture that fails may leave CUDA unusable in this process.
@pytest.mark.parametrize("method", ["isnn_empty", "isnn_released_empty", "soft_ignn", "soft_eignn"])
def test_a_cuda_graph_takes_the_same_course_as_plain_epochs(tmp_path, on_device, method):
    for seed in range(3):
        fit(toy(), tmp_path / f"graph{seed}", method, EPOCHS, seed, replace(on_device, cuda_graph=True))
        fit(toy(), tmp_path / f"plain{seed}", method, EPOCHS, seed, on_device)
        assert_same_course(tmp_path / f"graph{seed}", tmp_path / f"plain{seed}")


@pytest.mark.parametrize("cuda_graph", [False, True])
def test_the_gpus_memory_is_flat_over_seeds(tmp_path, on_device, real_gpu, cuda_graph):
    resources = replace(on_device, cuda_graph=cuda_graph)
    records = [fit(toy(), tmp_path / str(seed), "isnn", 12, seed, resources) for seed in range(10)]
    peaks = [record["provenance"]["peak_gpu_memory_bytes"] for record in records]
    assert max(peaks) <= 1.15 * peaks[0]


def test_timings_of_a_cuda_graph(time_epochs):
    assert "isnn" in time_epochs("--cuda-graph")
