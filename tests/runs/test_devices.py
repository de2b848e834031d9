"""Choosing a device, and sharing GPUs among jobs."""

import os
import signal
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import pytest
from helpers import QUIET, fit, toy

from isnn import InputError
from isnn.runs import gpu_slots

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
