"""Which jobs Snakemake starts together on a machine with eight GPUs. With --touch it schedules them, and runs none."""

import re

import pytest
from mock_machine import H100, MockMachine
from workflow_helpers import snakemake

RATES = {"lr": [number / 100 for number in range(11, 31)]}
EXPERIMENTS = {
    "timed": {"methods": ["mlp"], "sweep": {"lr": [0.1, 0.2, 0.3]}, "timed": True},
    "untimed": {"methods": ["mlp"], "sweep": RATES},
}
CONFIG = {"preset": "demo", "datasets": ["demo_ring"], "device": "auto", "experiment_settings": EXPERIMENTS}


@pytest.fixture(autouse=True)
def eight_gpus(tmp_path, monkeypatch):
    MockMachine(tmp_path / "machine", monkeypatch).gpus(*[H100] * 8)


def first_jobs(folder, *arguments):
    """Return how many timed jobs and how many others the first round that trains has."""
    output = snakemake(folder, CONFIG, *arguments, "--touch", cores=64)
    rounds = [re.findall(r"Job \d+: (Time|Train) ", text) for text in re.split(r"Execute \d+ jobs", output)]
    first = next(filter(None, rounds))
    return first.count("Time"), first.count("Train")


def test_each_gpu_gets_one_job_whatever_other_resource_is_named(tmp_path):
    assert first_jobs(tmp_path, "timed", "untimed", "--resources", "mem_mb=600000") == (3, 5)


def test_where_two_jobs_share_each_gpu_a_timed_one_takes_the_place_of_both(tmp_path):
    assert first_jobs(tmp_path, "timed", "untimed", "--resources", "gpu=16") == (3, 10)


def test_on_the_cpu_a_timed_job_runs_alone_even_where_jobs_are_counted_in_place_of_cores(tmp_path):
    assert first_jobs(tmp_path, "timed", "untimed", "--jobs", "6", "--config", "device=cpu") == (1, 0)
