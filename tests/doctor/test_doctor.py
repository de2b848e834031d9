"""`isnn doctor`, and the workflow's own checks, on mock machines. test_slurm.py has them on a real SLURM."""

import errno
import fcntl
import re
import shutil
import socket
import sys
from types import SimpleNamespace

import psutil
import pytest
import torch
from helpers import plan_of, toy, write_folder
from mock_machine import H100, NO_KERNEL, OLD_DRIVER, V100, MockMachine
from typer.testing import CliRunner
from workflow_helpers import outcomes, snakemake

from isnn.cli import app
from isnn.doctor import gpus, slurm, software, storage

SMALL = {"preset": "demo", "datasets": ["demo_ring"], "experiments": ["table2"], "seeds": 1, "epochs": 3}
SMALL |= {"methods": ["mlp", "gcn_plain"]}


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    machine = MockMachine(tmp_path / "machine", monkeypatch)
    # The cluster of whoever runs these tests is never asked.
    for name in ("sinfo", "squeue", "sacct"):
        machine.program(name, "echo 'fatal: Could not establish a configuration source' >&2; exit 1")
    slurm._sinfo.cache_clear()
    yield machine
    slurm._sinfo.cache_clear()


def doctor(*arguments, status=0):
    result = CliRunner().invoke(app, ["doctor", *arguments])
    assert result.exit_code == status, result.output
    # Every problem is followed by its remedy.
    assert not re.search(r"^problem .*\n(?! {9}\S)", result.output, re.MULTILINE)
    return result.output


def test_with_no_gpu_and_no_slurm_it_finds_no_problem_uses_no_network_and_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(socket, "socket", pytest.fail)
    output = doctor()
    for fact in (f"Python {sys.version.split()[0]}", "torch 2.", "No GPU was found", "of memory is free", "Locks work"):
        assert fact in output
    assert "ppi_bp, hpo_metab, hpo_neuro, em_user will be downloaded" in output
    assert output.endswith("Found no problem for the preset paper.\n")
    assert not list((tmp_path / "work").iterdir())


def test_the_real_torch_answers_the_probe(machine):
    (machine.folder / "sitecustomize.py").unlink()
    found = gpus.check_gpus("auto")
    assert len(found.usable) == (torch.cuda.device_count() if torch.cuda.is_available() else 0)
    assert torch.__version__ in found.findings[0].text


@pytest.mark.parametrize(
    ("gpu", "options", "remedy"),
    [
        (H100, {"driver": "535.104.05", "runtime": OLD_DRIVER}, "pip install torch==2.13.0+cu126 --index-url"),
        (H100, {"cuda": None, "runtime": "Torch not compiled with CUDA enabled"}, "torch==2.13.0+cu130"),
        (V100, {}, "torch==2.13.0+cu126"),
        (("B200", "10.0", None), {"driver": "570.86", "runtime": OLD_DRIVER}, "torch==2.13.0+cu129"),
        (V100, {"driver": "470.57", "runtime": OLD_DRIVER}, "driver must be 525 or later"),
        (("K80", "3.7", NO_KERNEL), {}, "No build of torch serves"),
        (("H100", "9.0", "CUDA error: out of memory"), {}, "full or in error. Run: nvidia-smi"),
    ],
)
def test_a_gpu_that_torch_cannot_use_is_named_with_its_driver_and_its_remedy(machine, gpu, options, remedy):
    machine.gpus(gpu, **options)
    output = doctor(status=1)
    (problem,) = re.findall(r"^problem .*\n.*", output, re.MULTILINE)
    for fact in (gpu[0], options.get("driver", "580.65.06"), options.get("runtime", gpu[2]), remedy):
        assert fact in problem
    assert "A second line" not in output


def test_the_builds_that_it_recommends_have_kernels_for_those_gpus_by_torchs_own_table():
    if torch.__version__.partition("+")[0] != software.tested_versions()["torch"]:
        pytest.skip("another version of torch has other builds")
    for build in gpus._BUILDS:
        kernels = torch.cuda.PYTORCH_RELEASES_CODE_CC[f"{build.tag[2:4]}.{build.tag[4:]}"]["x86_64"]
        for capability in (37, 50, 60, 61, 70, 75, 80, 86, 89, 90, 100, 120):
            served = any(torch.cuda._code_compatible_with_device(capability, kernel) for kernel in kernels)
            assert served == (build.oldest_capability <= capability / 10 <= build.newest_capability)


def test_only_the_device_that_is_asked_for_has_to_work(machine):
    machine.gpus(H100, V100)
    assert [gpus.check_gpus(device).usable for device in ("auto", "cuda:0", "cuda:1")] == [[0], [0], []]
    assert "ok       GPU 0 (H100, 32.0 GB, capability 9.0, driver 580.65.06) passed a test" in doctor("device=cpu")
    assert "device=cuda:5 names no GPU that works" in doctor("--config", "device=cuda:5", status=1)


def test_a_torch_that_crashes_and_a_library_that_is_missing_or_old_are_problems(machine, monkeypatch):
    (machine.folder / "sitecustomize.py").unlink()
    (machine.folder / "torch.py").write_text("raise ImportError('libcudnn.so.9: cannot open shared object file')")
    monkeypatch.setattr(software, "requires", lambda name: ["numpy>=999", "absent-here>=1", "x; extra == 'dev'"])
    output = doctor(status=1)
    assert re.search(r"torch does not start: .*libcudnn.*\n.*pip install --force-reinstall torch==", output)
    assert re.search(r"needs numpy>=999, and 2\..*\n.*pip install .*'numpy>=999'", output)
    assert "needs absent-here>=1, and none is installed" in output and "Found 3 problems" in output


def test_too_little_memory_or_disk_is_a_problem(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=10**9))
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=5 * 10**9))
    assert re.search(r"problem  1\.0 GB of memory.*\n.*\nok       5\.0 GB of disk", doctor(status=1))
    assert "a run needs at least 17.0 GB" in doctor("--config", "data_source=upstream", status=1)


def test_locks_are_tried_and_not_assumed(monkeypatch):
    def fails_with(number):
        def flock(*arguments):
            raise OSError(number, "Read-only file system")

        return flock

    mounts = [SimpleNamespace(mountpoint="/", opts="rw,localflock")]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    assert "mounted with localflock" in storage.check_locks().text
    for flock, level, text in [
        (fails_with(errno.ENOSYS), "note", "a lock there is a file that expires"),
        (fails_with(errno.EROFS), "problem", "Read-only"),
        (lambda *arguments: None, "problem", "the same lock twice"),
    ]:
        monkeypatch.setattr(fcntl, "flock", flock)
        finding = storage.check_locks()
        assert finding.level == level and text in finding.text


def test_data_is_looked_for_here_in_a_mirror_and_on_request_at_its_server(tmp_path, monkeypatch):
    mirror = ["--config", "preset=ppi_bp", f"data_mirror={tmp_path}/mirror"]
    assert "mirror/ppi_bp/edge_list.txt: there is no such file" in doctor(*mirror, status=1)
    write_folder(toy(), tmp_path / "mirror/ppi_bp")
    assert "ok       ppi_bp can be fetched from" in doctor(*mirror)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        (tmp_path / "my.yaml").write_text(f"data_mirror: http://127.0.0.1:{unheard.getsockname()[1]}")
        remote = ["--configfile", str(tmp_path / "my.yaml"), "--config", "preset=ppi_bp"]
        assert "will be downloaded" in doctor(*remote)
        assert "no server answers" in doctor("--downloads", *remote, status=1)
        write_folder(toy(), plan_of(preset="ppi_bp").datasets["ppi_bp"].raw_folder)
        assert "No download is needed for ppi_bp" in doctor("--downloads", *remote)


@pytest.mark.parametrize(("setting", "message"), [("sedes=3", "Did you mean 'seeds'"), ("demo", "KEY=VALUE")])
def test_a_bad_setting_is_refused(setting, message):
    assert message in doctor("--config", setting, status=2)


def test_slurms_accounts_time_limits_and_lack_of_gpus_are_read(machine):
    machine.program("sinfo", "printf 'short*|30:00|(null)\\nlong|2-12:00:00|(null)\\nany|infinite|(null)\\n'")
    machine.program("sacctmgr", "printf 'lab\\nlab\\n'")
    refusals = {"*gpus=*": "Invalid generic resource", "*=other*": "Invalid account or account/partition combination"}
    cases = "".join(f'{pattern}) echo "{text}" >&2; exit 1;; ' for pattern, text in refusals.items())
    machine.program("sbatch", f'[ "$1" = --test-only ] || exit 9; case "$*" in {cases}esac')
    output = doctor()
    assert "short (default, no GPUs, at most 30 minutes), long (no GPUs, at most 3,600 minutes), any (no" in output
    assert "your accounts are: lab." in output and "add: --config device=cpu" in output
    assert "Use: --config slurm_account=lab" in doctor("slurm_account=other", "device=cpu", status=1)
    limits = {
        name: slurm.within_time_limit(1440, plan_of(preset="demo", slurm_partition=name).config, gpu=False)
        for name in (None, "long", "any", "long,short")
    }
    assert limits == {None: 30, "long": 1440, "any": 1440, "long,short": 30}


def training_jobs_at_once(output):
    events = re.findall(r"Job \d+: Train|Finished jobid: \d+ \(Rule: train\)|Error in rule train", output)
    return [event.startswith("Job") for event in events].index(False)


def test_with_too_old_a_driver_cuda_is_refused_and_auto_warns_once_and_uses_every_core(machine, tmp_path):
    machine.gpus(H100, H100, driver="535.104.05", runtime=OLD_DRIVER)
    refusal = snakemake(tmp_path, SMALL | {"device": "cuda"}, status=2)
    assert OLD_DRIVER in refusal and "+cu126" in refusal and "Finished jobid" not in refusal
    output = snakemake(tmp_path, SMALL, "--resources", "gpu=1", "--until", "score")
    assert len(re.findall(r"runs on the CPU|The CPU is used", output)) == output.count("+cu126") == 1
    assert training_jobs_at_once(output) == len(outcomes(tmp_path)) == 2


@pytest.mark.skipif(torch.cuda.is_available(), reason="the jobs must find no GPU")
def test_a_faulty_card_hides_no_other_and_a_job_uses_its_gpu_or_fails(machine, tmp_path):
    """Only the probe sees the mock's GPUs, so the jobs fail where a real one would train."""
    machine.gpus(V100, H100, status=255)
    for flags, at_once in [(["--resources", "mem_mb=60000"], 1), (["--resources", "gpu=2"], 2)]:
        output = snakemake(tmp_path, SMALL, *flags, "--until", "score", status=1)
        assert "Jobs use only the GPUs [1]." in output and "driver 580.65.06" in output
        assert training_jobs_at_once(output) == at_once
        assert output.count("error: The device 'cuda' does not exist") == 2
    assert not outcomes(tmp_path)
