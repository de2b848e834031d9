"""Runs the quick part of `make test-gpu`. The pretend GPU changes torch for good, so it gets a process of its own."""

import json
import os

from gpu_helpers import GPU_METHODS
from helpers import ROOT, python


def run_gpu_tests(device, report):
    variables = {"ISNN_TEST_DEVICE": device, "ISNN_TEST_REPORT": str(report)}
    files = ["tests/gpu/test_the_device.py", "tests/gpu/test_every_method.py"]
    result = python("-m", "pytest", "-m", "gpu", "--tb=short", *files, cwd=ROOT, env=os.environ | variables)
    return result, json.loads(report.read_text())


def test_every_method_passes_on_the_pretend_gpu(tmp_path):
    result, found = run_gpu_tests("pretend", tmp_path / "found.json")
    assert result.returncode == 0, result.stdout[-8000:]
    assert {test["outcome"] for test in found["tests"].values()} == {"passed"}
    assert len(found["tests"]) > len(GPU_METHODS)


def test_a_missing_gpu_fails_and_is_reported(tmp_path):
    result, found = run_gpu_tests("cuda:99", tmp_path / "found.json")
    assert (result.returncode, found["passed"]) == (1, False)
    assert "names no GPU that works" in " ".join(found["hardware"])
