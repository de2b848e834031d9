"""What only a GPU would show, on mocks of one: a runtime that fails, and a slow device."""

import logging
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch
from helpers import QUIET, fit, learner_of, run_of, toy
from mock_machine import NO_KERNEL, OLD_DRIVER
from torch.utils._python_dispatch import TorchDispatchMode

import isnn
from isnn.nn import fixed_point, sparse
from isnn.runs import devices, gpu_probe, record, stages, torch_state
from isnn.runs.run import Inputs


@pytest.fixture
def mock_gpus(monkeypatch, tmp_path):
    """Give torch GPUs that NVML counts. Each has a fault of its own or None, and the runtime may have one too."""

    def mock(*faults, runtime=None):
        def start():
            if runtime:
                raise RuntimeError(f"{runtime}. Please update it.\nA second line.")

        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(faults))
        monkeypatch.setattr(torch.cuda, "init", start)
        monkeypatch.setattr(gpu_probe, "kernel_fault", faults.__getitem__)

    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    devices._warn_once.cache_clear()
    return mock


@pytest.mark.parametrize(("runtime", "fault"), [(OLD_DRIVER, OLD_DRIVER), (None, NO_KERNEL)])
def test_on_gpus_that_torch_cannot_use_auto_warns_once_and_cuda_refuses(tmp_path, mock_gpus, caplog, runtime, fault):
    mock_gpus(NO_KERNEL, NO_KERNEL, runtime=runtime)
    # Features and training each choose a device.
    found = fit(replace(toy(), features=None), tmp_path / "auto", resources=replace(QUIET, device="auto"))
    assert (found["status"], found["provenance"]["device"]) == ("ok", "cpu")
    (warning,) = (one.message for one in caplog.records if one.levelno >= logging.WARNING and "GPU" in one.message)
    assert f"The CPU is used, as torch can't use this machine's GPUs: {fault}. `isnn doctor`" in warning
    for device in ("cuda", "cuda:1"):
        with pytest.raises(isnn.InputError) as refusal:
            fit(toy(), tmp_path / device, resources=replace(QUIET, device=device))
        assert f"can't use the device '{device}': {fault}. `isnn doctor`" in str(refusal.value)


def test_jobs_pass_over_a_gpu_that_runs_no_kernel_and_share_the_others(mock_gpus):
    mock_gpus(NO_KERNEL, None, None)
    with ExitStack() as jobs:
        requests = ["auto", "cuda", "cuda:1", "auto"]
        chosen = [jobs.enter_context(devices.one_device(replace(QUIET, device=request))) for request in requests]
    assert [resources.device for resources in chosen] == ["cuda:1", "cuda:2", "cuda:1", "cuda:2"]


def test_the_seeds_of_a_job_stay_on_its_gpu_and_count_as_one_job(mock_gpus):
    mock_gpus(None, None)
    any_gpu = replace(QUIET, device="cuda")
    with devices.one_device(any_gpu) as job, devices.one_device(job) as seed, devices.one_device(any_gpu) as second:
        assert (job.device, seed.device, second.device) == ("cuda:0", "cuda:0", "cuda:1")
        with devices.one_device(any_gpu) as third:
            assert third.device == "cuda:0"


@pytest.mark.parametrize("method", ["wlks", "membership", "logistic", "forest", "majority", "auto"])
def test_a_method_with_no_use_for_a_gpu_claims_none(tmp_path, mock_gpus, monkeypatch, method):
    mock_gpus(None)
    monkeypatch.setattr(devices, "claim_gpu", pytest.fail)
    found = fit(toy(), tmp_path / "run", method, resources=replace(QUIET, device="cuda"))
    assert found["provenance"]["device"] == "cpu"


def test_the_probes_products_are_right_and_a_missing_gpu_is_a_fault(monkeypatch):
    assert gpu_probe.kernel_fault(99)
    monkeypatch.setattr(torch.Tensor, "to", lambda tensor, device: tensor)
    assert gpu_probe.kernel_fault(99) is None
    monkeypatch.setattr(torch.Tensor, "to", lambda tensor, device: tensor / 2)
    assert "should sum to 512" in gpu_probe.kernel_fault(99)


def test_no_gpu_of_the_caller_is_reseeded_but_the_one_that_trains(tmp_path, monkeypatch):
    seeded = []
    monkeypatch.setattr(torch.cuda, "manual_seed_all", lambda seed: seeded.append("all"))
    monkeypatch.setattr(torch.cuda, "manual_seed", seeded.append)
    monkeypatch.setattr(torch.cuda, "device", lambda device: nullcontext(seeded.append(device.index)))
    before = torch.get_rng_state()
    fit(replace(toy(), features=None), tmp_path, seed=3)
    isnn.load_model(tmp_path).predict_proba([[1, 2]])
    assert not seeded and torch.equal(torch.get_rng_state(), before)
    torch_state.seed_generators(7, torch.device("cuda:2"))
    assert (seeded, torch.initial_seed()) == ([2, 7], 7)


class SlowDevice(TorchDispatchMode):
    """Each kernel takes the device a second and the host no time. The host's clock moves only when it waits."""

    def __init__(self, monkeypatch):
        super().__init__()
        self.busy_until = self.now = 0
        clock = SimpleNamespace(perf_counter=lambda: self.now, process_time=lambda: 0)
        monkeypatch.setattr(record, "time", clock)
        monkeypatch.setattr(torch.Tensor, "is_cpu", property(lambda tensor: False), raising=False)
        monkeypatch.setattr(torch.cuda, "Event", self.event)

    def event(self):
        due = self.busy_until
        return SimpleNamespace(record=lambda: None, query=lambda: self.now >= due, synchronize=lambda: self.wait(due))

    def wait(self, until):
        self.now = max(self.now, until)

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        self.busy_until += 1
        if function is torch.ops.aten._local_scalar_dense.default:
            self.wait(self.busy_until)
        return function(*args, **kwargs or {})


def test_on_a_slow_device_a_solver_stops_at_the_step_that_converges(monkeypatch):
    steps = []
    with SlowDevice(monkeypatch):
        solution = fixed_point.solve(lambda z: steps.append(z) or z / 2, lambda z: z + 1, torch.zeros(3), 1e-3, 300)
    # The residual of step k is 1 / (2^(k + 1) - 1), which first falls below a thousandth at k = 9.
    assert len(steps) == solution.steps == 9


@pytest.mark.parametrize("method", ["ignn_plain", "eignn_plain"])
def test_no_solve_runs_on_the_host_before_the_network_has_moved(monkeypatch, method):
    products = []
    product = sparse._Rows.forward
    monkeypatch.setattr(sparse._Rows, "forward", lambda *arguments: products.append(1) or product(*arguments))
    dataset = toy()
    learner = learner_of(method, dataset.problem(dataset.features))
    assert len(products) <= 2  # IGNN's constant input, A X
    learner.train_epoch()
    assert len(products) > 4


@pytest.mark.parametrize("method", ["ssnp", "ignn_plain", "eignn_plain", "isnn"])
def test_table_5_times_all_the_work_that_an_epoch_queued(tmp_path, monkeypatch, method):
    dataset = toy()
    trainee = stages.resume(run_of(dataset, tmp_path, method), Inputs(dataset, dataset.features), torch.device("cpu"))
    trainee.device, before = torch.device("cuda"), trainee.epochs_done
    with SlowDevice(monkeypatch) as device:
        trainee.advance(3)
    assert trainee.epochs_done == before + 3
    assert sum(trainee.seconds[before:]) == pytest.approx(device.busy_until)
    assert device.busy_until > 100
