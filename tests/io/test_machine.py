"""How many cores the commands take."""

import os

import pytest

from isnn.evaluation.options import EvaluationOptions
from isnn.io.machine import usable_cores
from isnn.runs.fitting import FitOptions


@pytest.fixture
def sixteen_cores(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 16)


@pytest.mark.parametrize(("asked", "cores"), [("3", 3), (" 4,2", 4), ("64", 16), ("", 16), ("0", 16), ("many", 16)])
def test_omp_num_threads_lowers_the_cores(monkeypatch, sixteen_cores, asked, cores):
    monkeypatch.setenv("OMP_NUM_THREADS", asked)
    assert usable_cores() == cores


def test_fit_and_evaluate_keep_to_it_unless_they_are_given_a_number(monkeypatch, sixteen_cores):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    assert FitOptions().thread_count(nodes=10**6) == EvaluationOptions(methods="auto").cores == 2
    assert FitOptions(threads=5).thread_count(nodes=10**6) == EvaluationOptions(methods="auto", jobs=5).cores == 5


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="This system binds no process to cores.")
def test_a_process_that_is_bound_to_one_core_takes_one(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS")
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        assert usable_cores() == 1
    finally:
        os.sched_setaffinity(0, allowed)
