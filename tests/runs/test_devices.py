"""Sharing GPUs, and the CUDA code paths as far as the CPU can run them. tests/gpu has the rest."""

import json
import os
import signal
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import METHODS, QUIET, ROOT, fit, python, run_of, toy
from torch.utils._python_dispatch import TorchDispatchMode

from isnn import InputError
from isnn.io.files import read_arrays
from isnn.runs import gpu_slots
from isnn.runs.problems import final_problem
from isnn.runs.run import Inputs
from isnn.runs.trainee import Trainee

HOLDER = """
import sys
from pathlib import Path
from isnn.runs.gpu_slots import claim_gpu, listed_gpus
with claim_gpu(listed_gpus(), folder=Path(sys.argv[1])) as index:
    print(listed_gpus()[index], flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def start_jobs(tmp_path):
    started = []

    def start(count, visible):
        environment = os.environ | {"CUDA_VISIBLE_DEVICES": visible}
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "env": environment}
        jobs = [subprocess.Popen([sys.executable, "-c", HOLDER, tmp_path], **options) for _ in range(count)]
        started.extend(jobs)
        return [(job.stdout.readline().strip(), job) for job in jobs]

    yield start
    for job in started:
        job.kill()
        job.communicate()


def test_jobs_that_start_together_get_different_gpus_and_a_killed_one_frees_its_own(start_jobs):
    visible = "0,1,2,3,4,5,6,7"
    jobs = dict(start_jobs(8, visible))
    assert sorted(jobs) == visible.split(",")
    jobs["5"].send_signal(signal.SIGKILL)
    jobs["5"].wait()
    assert start_jobs(1, visible)[0][0] == "5"


def test_jobs_share_the_visible_gpus_evenly(start_jobs):
    jobs = start_jobs(8, "6,2,GPU-8932f937")
    assert Counter(gpu for gpu, _ in jobs) == {"6": 3, "2": 3, "GPU-8932f937": 2}
    for gpu, job in jobs:
        if gpu == "2":
            job.kill()
            job.wait()
    assert [gpu for gpu, _ in start_jobs(2, "6,2,GPU-8932f937")] == ["2", "2"]


@pytest.mark.parametrize(("value", "gpus"), [("", []), ("-1", []), ("3, 1,-1,2", ["3", "1"]), ("NoDevFiles", [])])
def test_cuda_visible_devices_is_read_as_cuda_reads_it(monkeypatch, value, gpus):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", value)
    assert gpu_slots.listed_gpus() == gpus


@pytest.mark.parametrize(
    ("device", "message"), [("cuda:99", "'cuda:99' does not exist"), ("gpu", "Unknown device 'gpu'")]
)
def test_a_device_that_is_not_there_is_refused_before_anything_is_written(tmp_path, device, message):
    with pytest.raises(InputError, match=message):
        fit(toy(), tmp_path / "run", resources=replace(QUIET, device=device))
    assert not (tmp_path / "run").exists()


class Operations(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.names = []

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        self.names.append(function.__name__.partition(".")[0])
        return function(*args, **kwargs or {})


@pytest.fixture
def as_if_on_a_gpu(monkeypatch):
    """Take the branches for CUDA, on CPU tensors."""

    def pretend():
        monkeypatch.setattr(torch.Tensor, "is_cpu", property(lambda tensor: False), raising=False)

    return pretend


def trainee_of(folder, method, **changes):
    dataset = toy()
    fit(dataset, folder, method, **changes)
    run = run_of(dataset, folder, method, **changes)
    problem = final_problem(run, Inputs(dataset, dataset.features))
    return Trainee(run, problem, dataset, torch.device("cpu"))


# scikit-learn fits the two SVMs, on the host.
@pytest.mark.parametrize("method", [name for name in METHODS if name not in ("wlks", "membership")])
def test_an_epoch_reads_nothing_back_from_the_device_but_a_solvers_flag(tmp_path, monkeypatch, as_if_on_a_gpu, method):
    trainee = trainee_of(tmp_path, method, **({"max_steps": 5} if method.endswith("ignn_plain") else {}))
    as_if_on_a_gpu()
    # The seed for sampling on the host comes from the host's generator.
    monkeypatch.setattr(torch, "randint", lambda *arguments: 7)
    with Operations() as operations:
        trainee.epoch()
    waits = {"_local_scalar_dense", "item", "nonzero", "masked_select", "_unique2", "equal", "_linalg_eigh"}
    figures = dict(zip(trainee.columns, trainee.selection.history[0].tolist(), strict=True))
    # IGNN's solver asks once a step, and once whether it has solved before.
    expected = figures["solver_steps"] + 1 if method.startswith("ignn_plain") else 0
    assert sum(name in waits for name in operations.names) == expected
    assert "where" in operations.names
    assert trainee.selection.epoch == 1


@pytest.mark.parametrize("method", ["isnn", "isnn_released", "soft_ignn", "soft_eignn"])
def test_a_capturable_epoch_is_the_same_kernels_on_the_same_state(tmp_path, as_if_on_a_gpu, method):
    trainee = trainee_of(tmp_path, method)
    traces = []
    as_if_on_a_gpu()
    for _ in range(5):
        with Operations() as operations:
            trainee.epoch()
        addresses = [value.data_ptr() for value in trainee.state_dict().values()]
        traces.append((operations.names, addresses, torch.get_rng_state().tolist()))
    assert trainee.learner.capturable
    assert all(trace == traces[0] for trace in traces)
    assert "lift_fresh" not in traces[0][0]  # no tensor is made from host data


def test_selection_without_asking_the_host_chooses_the_same_epoch(tmp_path, as_if_on_a_gpu):
    expected = fit(toy(), tmp_path / "host", epochs=60, patience=4)
    as_if_on_a_gpu()
    found = fit(toy(), tmp_path / "device", epochs=60, patience=4)
    assert (found["selected_epoch"], found["epochs_run"]) == (
        expected["selected_epoch"],
        expected["selected_epoch"] + 4,
    )
    np.testing.assert_allclose(probabilities(tmp_path / "device"), probabilities(tmp_path / "host"), atol=1e-2)


def probabilities(folder):
    return read_arrays(folder / "outcome.safetensors")[0]["probabilities"]


def test_make_test_gpu_writes_one_file_whether_it_passes_or_finds_no_gpu(tmp_path):
    def run(device):
        variables = {"ISNN_TEST_DEVICE": device, "ISNN_TEST_REPORT": str(tmp_path / "found.json")}
        chosen = ["-m", "gpu", "-k", "(gcn_plain and not table) or (same_course and soft_eignn)", "tests/gpu"]
        result = python("-m", "pytest", *chosen, cwd=ROOT, env=os.environ | variables)
        return result.returncode, json.loads((tmp_path / "found.json").read_text())

    status, found = run("cpu")
    assert (status, found["passed"], len(found["tests"])) == (0, True, 6)
    assert len(found["tests"]["test_a_method_scores_as_on_the_cpu_within_seed_noise[gcn_plain]"]["cpu"]["auroc"]) == 3
    status, found = run("cuda:99")
    assert (status, found["passed"]) == (1, False)
    assert "names no GPU that works" in " ".join(found["hardware"])
