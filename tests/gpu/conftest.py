"""Sets up the device under test, and gathers what the tests found, with the hardware, into one file."""

import os
import time
import warnings
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from helpers import QUIET, ROOT

from isnn.doctor.gpus import check_gpus
from isnn.doctor.software import check_software
from isnn.io.files import write_json
from isnn.runs.provenance import cpu_name, software

DEVICE = os.environ.get("ISNN_TEST_DEVICE", "cuda")
results = {}


def pytest_runtest_logreport(report):
    if "gpu" in report.keywords and (report.when == "call" or report.failed):
        result = {"outcome": report.outcome, "seconds": round(report.duration, 2), **dict(report.user_properties)}
        results[report.head_line] = result | ({"failure": report.longreprtext.splitlines()} if report.failed else {})


def install_pretend_gpu():
    """Give it to this process, and to those that it starts."""
    import pretend_cuda

    pretend_cuda.install()
    paths = [str(ROOT / "tests/pretend_cuda/site"), os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))


@pytest.fixture(scope="session")
def device():
    """The device under test. With `cpu` the tests only rehearse."""
    start = time.monotonic()
    if DEVICE == "pretend":
        install_pretend_gpu()
    gpus = check_gpus("cuda" if DEVICE == "pretend" else DEVICE)
    works = DEVICE == "cpu" or bool(gpus.usable)
    if works:
        yield f"cuda:{gpus.usable[0]}" if gpus.usable else DEVICE
    found = {
        "device": DEVICE,
        "passed": works and all(result["outcome"] != "failed" for result in results.values()),
        "seconds": round(time.monotonic() - start),
        "hardware": [cpu_name(), *map(str, gpus.findings), *map(str, check_software())],
        **software(),
        "cuda": torch.version.cuda,
        "tests": results,
    }
    write_json(Path(os.environ.get("ISNN_TEST_REPORT", "reports/gpu-test.json")), found)
    if not works:
        pytest.exit(" ".join(map(str, gpus.findings)), 1)


@pytest.fixture
def on_device(device):
    return replace(QUIET, device=device)


@pytest.fixture
def real_gpu(device):
    if DEVICE in ("cpu", "pretend"):
        pytest.skip("needs a real GPU")
    return device


@pytest.fixture
def counting_waits(device):
    """A context manager. When its block has ended, `count` is how often the host waited for the GPU in it."""
    if DEVICE == "cpu":
        pytest.skip("the host never waits for itself")
    return pretend_waits if DEVICE == "pretend" else real_waits


@contextmanager
def pretend_waits():
    from pretend_cuda import gpu

    waits = SimpleNamespace()
    before = gpu.waits
    yield waits
    waits.count = gpu.waits - before


@contextmanager
def real_waits():
    waits = SimpleNamespace()
    torch.cuda.set_sync_debug_mode("warn")
    try:
        with warnings.catch_warnings(record=True, action="always") as caught:
            yield waits
    finally:
        torch.cuda.set_sync_debug_mode("default")
    waits.count = sum("synchronizing CUDA operation" in str(warning.message) for warning in caught)
