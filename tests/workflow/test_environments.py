"""Which Python is accepted, and the environments of `--sdm conda`."""

import os
import subprocess
import sys

import pytest
from helpers import ROOT
from mock_machine import H100, MockMachine
from workflow_helpers import snakemake_command


@pytest.fixture
def machine(tmp_path, monkeypatch):
    return MockMachine(tmp_path / "machine", monkeypatch)


def test_this_python_is_accepted_and_another_is_refused_with_one_that_works(machine):
    def check(python):
        return subprocess.run(["sh", ROOT / "envs/check-python", python], capture_output=True, text=True)

    assert check(sys.executable).returncode == 0
    for name, version in {"snake": "3.14", "python3.13": "", "python3.12": "3.12"}.items():
        machine.program(name, f"echo {version}")
    refused = check("snake")
    assert refused.returncode == 1 and "PYTHON=python3.12" in refused.stderr


CONDA = """
case "$*" in
  --version) echo "conda 26.1.0";;
  info*) echo '{"conda_prefix": "/", "platform": "linux-64"}';;
  config*) echo '{"get": {"channel_priority": "strict"}}';;
  *create*)
    for word; do [ ! -f "$word" ] || echo "$(grep -o 'pytorch-.pu' "$word") $CONDA_OVERRIDE_CUDA" >> created; done
    while [ "$1" != --prefix ]; do shift; done; mkdir -p "$2";;
esac
"""


@pytest.mark.parametrize(
    ("device", "gpus", "expected"), [("auto", [], None), ("cuda", [], ["12.9"]), ("auto", [H100], [])]
)
def test_conda_is_told_of_a_driver_only_where_the_cuda_environment_is_built_without_one(
    machine, tmp_path, device, gpus, expected
):
    machine.gpus(*gpus)
    machine.program("conda", CONDA)
    config = {"preset": "demo", "experiments": ["table2"], "methods": ["mlp"], "device": device}
    command = snakemake_command(tmp_path, config, "--sdm", "conda", "--conda-create-envs-only", "--cores", "1")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("CONDA")}
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    created = {line.split()[0]: line.split()[1:] for line in (tmp_path / "created").read_text().splitlines()}
    assert "pytorch-cpu" in created and created.get("pytorch-gpu") == expected
