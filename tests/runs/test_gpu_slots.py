"""Sharing a machine's GPUs among jobs."""

import logging
import os
import signal
import subprocess
import sys
import threading
from collections import Counter

import pytest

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


class Claim:
    """A job that claims one of two GPUs, in a thread of its own."""

    def __init__(self, folder, exclusive=False):
        self.gpu = None
        self.started, self.ended = threading.Event(), threading.Event()
        self.thread = threading.Thread(target=self.work, args=(folder, exclusive), daemon=True)
        self.thread.start()

    def work(self, folder, exclusive):
        with gpu_slots.claim_gpu(["0", "1"], exclusive, folder) as self.gpu:
            self.started.set()
            self.ended.wait()

    def starts_on(self):
        assert self.started.wait(30)
        return self.gpu

    def end(self):
        self.ended.set()
        self.thread.join()


@pytest.fixture
def waiting_claim(tmp_path, monkeypatch, caplog):
    """Returns a claim once it has said that it waits."""
    monkeypatch.setattr(gpu_slots, "_SECONDS_BETWEEN_LOOKS", 0.01)
    caplog.set_level(logging.INFO, "isnn")

    def claim(exclusive):
        caplog.clear()
        job = Claim(tmp_path, exclusive)
        while not caplog.records:
            assert not job.started.wait(0.01)
        return job

    return claim


def test_a_timed_job_closes_a_shared_gpu_and_waits_for_it_while_the_other_works(tmp_path, waiting_claim):
    first = Claim(tmp_path)
    assert (first.starts_on(), Claim(tmp_path).starts_on()) == (0, 1)
    timed = waiting_claim(exclusive=True)
    assert [Claim(tmp_path).starts_on() for _ in range(2)] == [1, 1]
    assert not timed.started.is_set()
    first.end()
    assert (timed.starts_on(), Claim(tmp_path).starts_on()) == (0, 1)
    timed.end()
    assert Claim(tmp_path).starts_on() == 0


def test_a_timed_job_takes_the_gpu_that_is_free_first_and_no_job_joins_a_timed_one(tmp_path, waiting_claim):
    first = Claim(tmp_path)
    assert first.starts_on() == 0
    second = Claim(tmp_path)
    assert second.starts_on() == 1
    timed = waiting_claim(exclusive=True)
    second.end()
    assert timed.starts_on() == 1
    first.end()
    assert Claim(tmp_path, exclusive=True).starts_on() == 0
    ordinary = waiting_claim(exclusive=False)
    timed.end()
    assert ordinary.starts_on() == 1


def test_two_slurm_jobs_that_each_see_a_gpu_0_do_not_wait_for_each_other(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(gpu_slots, "_say_why_waiting", lambda exclusive: pytest.fail("It waits."))
    monkeypatch.setenv("SLURM_JOB_ID", "1")
    with gpu_slots.claim_gpu(["0"], exclusive=True):
        monkeypatch.setenv("SLURM_JOB_ID", "2")
        with gpu_slots.claim_gpu(["0"], exclusive=True) as index:
            assert index == 0


@pytest.mark.parametrize(("value", "gpus"), [("", []), ("-1", []), ("3, 1,-1,2", ["3", "1"]), ("NoDevFiles", [])])
def test_cuda_visible_devices_is_read_as_cuda_reads_it(monkeypatch, value, gpus):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", value)
    assert gpu_slots.listed_gpus() == gpus
