"""A run's result and its times do not depend on the circumstances in which it was carried out."""

import gc
import weakref
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from helpers import QUIET, ROOT, fit, python, run_of, toy

from isnn.io import machine
from isnn.io.cache import cached
from isnn.io.files import read_arrays
from isnn.runs import gpu_slots, problems, provenance, stages
from isnn.runs.run import Inputs
from isnn.runs.trainee import Trainee


def layout(arrays):
    return [
        (name, type(array), array.dtype, array.strides, array.flags.writeable, array.tobytes())
        for name, array in arrays.items()
    ]


def awkward_arrays(*_):
    values = np.arange(24.0).reshape(4, 6)
    return {
        "transposed": values.T,
        "every other": values[:, ::2],
        "broadcast": np.broadcast_to(np.float32(1), (2, 3)),
        "a number": np.int64(3),
    }


@pytest.mark.parametrize("method", ["isnn_plus", "subgnn", "sub2vec", "awkward"])
def test_what_is_precomputed_is_the_same_when_just_made_as_when_read_back(tmp_path, method):
    dataset = toy()
    run = run_of(dataset, tmp_path, "mlp" if method == "awkward" else method)
    if method == "awkward":
        run = replace(run, method=replace(run.method, precompute=awkward_arrays))
    made, read_back = (problems.precomputed_problem(run, Inputs(dataset, dataset.features)) for _ in range(2))
    assert layout(made.precomputed) == layout(read_back.precomputed) != []


def test_features_in_memory_reach_a_method_as_they_would_from_their_file(tmp_path):
    dataset = toy()
    run = run_of(dataset, tmp_path, "mlp")
    assert problems.precomputed_problem(run, Inputs(dataset, np.asfortranarray(dataset.features))).features.flags["C"]


def test_a_cache_entry_is_the_same_when_made_when_read_back_and_with_no_cache(tmp_path, monkeypatch):
    without = cached("test", [], awkward_arrays)
    monkeypatch.setenv("ISNN_CACHE", str(tmp_path))
    made = cached("test", [], awkward_arrays)
    read_back = cached("test", [], pytest.fail)
    assert layout(without) == layout(made) == layout(read_back)


@contextmanager
def float64():
    torch.set_default_dtype(torch.float64)
    try:
        yield
    finally:
        torch.set_default_dtype(torch.float32)


MODES = {
    "no_grad": torch.no_grad,
    "inference_mode": torch.inference_mode,
    "float64": float64,
    "autocast": lambda: torch.autocast("cpu"),
    "another default device": lambda: torch.device("meta"),
}


@pytest.mark.parametrize("method", ["isnn", "isnn_plus", "auto"])
def test_training_gives_the_same_bits_in_any_mode_of_its_caller_and_leaves_that_mode_on(tmp_path, method):
    def mode():
        modes = (torch.is_grad_enabled(), torch.is_inference_mode_enabled(), torch.is_autocast_enabled("cpu"))
        return *modes, torch.get_default_dtype(), torch.get_default_device()

    dataset = replace(toy(), features=None) if method == "isnn" else toy()
    fit(dataset, tmp_path / "usual", method)
    for name, enter in MODES.items():
        with enter():
            before = mode()
            fit(dataset, tmp_path / name, method)
            assert mode() == before
        assert (tmp_path / name / "predictions.csv").read_bytes() == (tmp_path / "usual/predictions.csv").read_bytes()


@pytest.mark.parametrize(
    ("timed", "change", "epochs_again"), [(True, None, 3), (True, "threads", 9), (True, "cpu", 9), (False, "cpu", 3)]
)
def test_a_timed_run_that_resumes_elsewhere_starts_again_with_its_pretraining(
    tmp_path, monkeypatch, timed, change, epochs_again
):
    dataset = toy()
    inputs = Inputs(dataset, dataset.features)
    run = run_of(dataset, tmp_path, epochs=9, resources=replace(QUIET, checkpoint_seconds=0))
    run = replace(run, identity=run.identity.replace(timed=timed))
    epoch = Trainee.epoch
    monkeypatch.setattr(Trainee, "epoch", lambda trainee: 1 / 0 if trainee.epochs_done == 6 else epoch(trainee))
    with pytest.raises(ZeroDivisionError):
        stages.train(run, inputs)
    trained = []
    monkeypatch.setattr(Trainee, "epoch", lambda trainee: trained.append(epoch(trainee)))
    if change == "cpu":
        monkeypatch.setattr(provenance, "cpu_name", lambda: "another processor")
    stages.train(replace(run, resources=replace(QUIET, threads=2 if change == "threads" else 1)), inputs)
    assert (run.pretrain_epochs, len(trained)) == (3, epochs_again)
    assert len(read_arrays(run.files.outcome)[0]["seconds"]) == 9


def test_the_methods_of_table_5_import_nothing_while_they_are_timed(tmp_path):
    code = """
import sys, torch
from pathlib import Path
from helpers import run_of, toy
from isnn.runs.problems import precomputed_problem
from isnn.runs.run import Inputs
from isnn.runs.trainee import Trainee
dataset = toy()
for method in ("isnn", "ssnp", "ignn_plain", "eignn_plain", "eignn_iterated"):
    run = run_of(dataset, Path(sys.argv[1], method), method)
    trainee = Trainee(run, precomputed_problem(run, Inputs(dataset, dataset.features)), dataset, torch.device("cpu"))
    before = set(sys.modules)
    trainee.epoch()
    print(sorted(set(sys.modules) - before), "sympy" in sys.modules)
"""
    result = python("-c", code, tmp_path, cwd=ROOT / "tests")
    assert result.stdout == "[] False\n" * 5, result.stderr


def test_an_earlier_seeds_cuda_graph_is_gone_before_the_next_is_captured(tmp_path, monkeypatch):
    class Graph:
        def __init__(self):
            alive.add(self)

        def replay(self):
            replays.append(self.__class__)

    def capture(graph, stream):
        alive_at_capture.append(len(alive))
        return nullcontext()

    alive = weakref.WeakSet()
    alive_at_capture = []
    replays = []
    stream = SimpleNamespace(wait_stream=lambda other: None)
    mocks = {"CUDAGraph": Graph, "graph": capture, "stream": nullcontext, "current_device": lambda: 0}
    for name, mock in (mocks | {"Stream": lambda gpu: stream, "current_stream": lambda: stream}).items():
        monkeypatch.setattr(torch.cuda, name, mock)
    dataset = toy()
    gc.disable()
    try:
        for seed in range(2):
            run = run_of(dataset, tmp_path / str(seed), "soft_eignn", seed=seed)
            trainee = stages.resume(run, Inputs(dataset, dataset.features), torch.device("cpu"))
            trainee.device = torch.device("cuda")
            # The traceback of a seed that failed makes such a cycle.
            trainee.cycle = [trainee]
            trainee.use_cuda_graph()
            trainee.advance(6)
    finally:
        gc.enable()
    assert (alive_at_capture, len(replays)) == ([1, 1], 2 * 3)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("echo 'GPU 0: A30'", True),
        ("echo 'Unable to determine the device handle for gpu 0000:3B:00.0'; echo 'GPU 1: A30'; exit 255", True),
        ("echo 'Failed to initialize NVML: Driver/library version mismatch'; exit 18", True),
        ("echo 'No devices were found'; exit 6", False),
        ("echo 'NVIDIA-SMI has failed'; exit 9", False),
        (None, False),
    ],
)
def test_only_nvidia_smis_word_that_there_is_no_gpu_counts_as_none(tmp_path, monkeypatch, script, expected):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if script:
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "nvidia-smi").chmod(0o755)
    assert gpu_slots.machine_has_gpu.__wrapped__() == expected


@pytest.mark.parametrize(
    ("listing", "limits"),
    [
        ("0::/job/step", {"job/memory.max": "4000", "job/step/memory.max": "max"}),
        ("5:cpu,cpuacct:/other\n4:memory:/slurm/job/step\n0::/", {"memory/slurm/job/memory.limit_in_bytes": "4000"}),
        # A container sees its own group at the top, under the name that the host has for it.
        ("4:memory:/docker/0123", {"memory/memory.limit_in_bytes": "4000"}),
    ],
)
def test_a_memory_limit_is_seen_in_either_version_of_control_groups(tmp_path, listing, limits):
    files = {"proc/self/cgroup": listing} | {f"sys/fs/cgroup/{name}": limit for name, limit in limits.items()}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert list(machine.control_group_limits(tmp_path)) == [4000]


def test_on_windows_the_command_ends_with_one_sentence():
    result = python("-c", "import sys; sys.platform = 'win32'; from isnn.cli import main")
    assert result.returncode == 1
    assert result.stderr == "isnn runs on Linux and macOS, so on Windows please use it inside WSL.\n"
