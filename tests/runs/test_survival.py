"""Kills, full disks, damaged files and divergence lose no finished work, and are named."""

import errno
import json
import logging
import os
import resource
import signal
import subprocess
import sys
import time
from dataclasses import replace

import pytest
import torch
from helpers import fit, python, toy, write_folder

from isnn import InputError, RunError, load_model
from isnn.errors import explain
from isnn.io import files as storage
from isnn.runs import features, stages


def command(data, out, epochs, *more):
    return [
        "-m",
        "isnn",
        "fit",
        "--method=isnn",
        data,
        "--out",
        out,
        "--epochs",
        str(epochs),
        "--threads",
        "1",
        "--device",
        "cpu",
        *more,
    ]


def wait_for(condition, process):
    deadline = time.monotonic() + 120
    while not condition() and process.poll() is None:
        assert time.monotonic() < deadline
        time.sleep(0.002)


# Imports take far longer than this training, so the parent imports once and each attempt is a fork of it.
KILLER = """
import os, random, signal, sys, time
from pathlib import Path
import isnn.data.folder, isnn.runs.fitting, isnn.runs.stages, isnn.runs.features, isnn.methods.isnn.network
from isnn.cli import app

def start(out):
    if (child := os.fork()) == 0:
        app([*sys.argv[1:], "--out", out])
    return child

begun = time.monotonic()
assert os.waitpid(start("straight"), 0)[1] == 0
duration, moments, kills, folders = time.monotonic() - begun, random.Random(0), 0, 0
while kills < 20:
    child = start(f"killed{folders}")
    time.sleep(moments.uniform(0, 0.45) * duration)
    os.kill(child, signal.SIGKILL)
    status = os.waitpid(child, 0)[1]
    assert status in (0, signal.SIGKILL), status
    kills, folders = kills + (status != 0), folders + (status == 0)
assert os.waitpid(start(f"killed{folders}"), 0)[1] == 0
"""


def test_20_kills_at_seeded_random_moments_lose_nothing(tmp_path):
    data = write_folder(toy(), tmp_path / "data")
    (data / "features.npy").unlink()
    options = ["--epochs", 120, "--threads", 1, "--device", "cpu", "--checkpoint-seconds", 0]
    result = python("-c", KILLER, "fit", data, "--method=isnn", *options, "--set", "proxy_start=carry", cwd=tmp_path)
    assert result.returncode == 0, result.stderr[-3000:]
    assert "Resuming" in result.stderr
    assert "damaged" not in result.stderr
    folders = list(tmp_path.glob("killed*"))
    assert folders
    for folder in folders:
        for name in ("predictions.csv", "model.safetensors"):
            assert (folder / name).read_bytes() == (tmp_path / "straight" / name).read_bytes()


def test_sigterm_writes_a_checkpoint_that_the_same_command_resumes(tmp_path):
    data, out = write_folder(toy(), tmp_path / "data"), tmp_path / "run"
    arguments = command(data, out, 600, "--checkpoint-seconds", "1000")
    process = subprocess.Popen([sys.executable, *arguments], stderr=subprocess.DEVNULL)
    wait_for((out / "supernode_edges.safetensors").exists, process)
    time.sleep(0.4)
    process.terminate()
    assert process.wait() == 128 + signal.SIGTERM
    epochs = len(storage.read_arrays(out / "checkpoint.safetensors")[1]["seconds"])
    assert 40 < epochs < 600
    assert f"after epoch {epochs}." in python(*arguments).stderr
    assert python(*command(data, tmp_path / "straight", 600)).returncode == 0
    assert (out / "predictions.csv").read_bytes() == (tmp_path / "straight/predictions.csv").read_bytes()


def test_sigterm_during_feature_pretraining_resumes_to_the_same_features(tmp_path, monkeypatch, caplog):
    dataset = replace(toy(), features=None)
    fit(dataset, tmp_path / "straight", "mlp", epochs=9)
    loss, calls = features.LinkGin.loss, []

    def loss_then_signal(network, samples):
        calls.append(samples)
        if len(calls) == 4:
            signal.raise_signal(signal.SIGTERM)
        return loss(network, samples)

    monkeypatch.setattr(features.LinkGin, "loss", loss_then_signal)
    with pytest.raises(SystemExit):
        fit(dataset, tmp_path / "stopped", "mlp", epochs=9)
    with caplog.at_level(logging.INFO):
        fit(dataset, tmp_path / "stopped", "mlp", epochs=9)
    assert "Resuming the pretraining of the node features after epoch 4." in caplog.text and len(calls) == 9
    assert len({(tmp_path / run / "features.safetensors").read_bytes() for run in ("straight", "stopped")}) == 1
    assert not list(tmp_path.glob("*/*.checkpoint"))


def test_a_finished_run_is_not_trained_again_and_other_settings_are_refused(tmp_path, monkeypatch):
    record = fit(toy(), tmp_path)
    before = {path: path.stat().st_mtime_ns for path in tmp_path.glob("[!.]*")}
    monkeypatch.setattr(stages, "train", pytest.fail)
    assert fit(toy(), tmp_path)["metrics"] == record["metrics"]
    for changes, named in [
        ({"gamma": 0.5}, "gamma was 0.01 and is now 0.5"),
        ({"seed": 1}, "seed"),
        ({"method": "mlp"}, "mlp"),
    ]:
        with pytest.raises(InputError, match=named):
            fit(toy(), tmp_path, **changes)
    with pytest.raises(InputError, match="the hash of the data was"):
        fit(toy(seed=1), tmp_path)
    assert before == {path: path.stat().st_mtime_ns for path in tmp_path.glob("[!.]*")}


def test_a_users_own_file_is_never_overwritten(tmp_path):
    (tmp_path / "splits.csv").write_text("mine")
    with pytest.raises(InputError, match=r"has splits\.csv, but is not the folder of a run"):
        fit(toy(), tmp_path)
    assert list(tmp_path.iterdir()) == [tmp_path / "splits.csv"]


def damage(path, how):
    content = path.read_bytes()
    path.write_bytes(
        content[: len(content) // 2] if how == "cut" else content[:-3] + bytes([content[-3] ^ 64]) + content[-2:]
    )


@pytest.mark.parametrize("how", ["cut", "flipped"])
@pytest.mark.parametrize(
    "name", ["checkpoint", "pretrained_state", "supernode_edges", "pretrained_embeddings", "features", "dataset"]
)
def test_a_damaged_stage_is_named_and_done_again(tmp_path, monkeypatch, caplog, name, how):
    fit(toy(), tmp_path / "straight")

    def stop(trainee, inputs):
        if name != "pretrained_state":
            trainee.save(trainee.run.files.checkpoint)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(stages, "finish", stop)
        fit(toy(), tmp_path / "run")
    damage(tmp_path / f"run/{name}.safetensors", how)
    with caplog.at_level(logging.WARNING):
        fit(toy(), tmp_path / "run")
    assert f"{name}.safetensors is damaged" in caplog.text
    assert (tmp_path / "run/predictions.csv").read_bytes() == (tmp_path / "straight/predictions.csv").read_bytes()


def test_a_damaged_record_is_written_again_without_training(tmp_path, monkeypatch, caplog):
    fit(toy(), tmp_path)
    whole = (tmp_path / "run.json").read_bytes()
    damage(tmp_path / "run.json", "cut")
    monkeypatch.setattr(stages, "train", pytest.fail)
    fit(toy(), tmp_path)
    assert "run.json is damaged" in caplog.text
    assert (tmp_path / "run.json").read_bytes() == whole


def test_a_damaged_or_newer_model_is_refused(tmp_path):
    fit(toy(), tmp_path)
    damage(tmp_path / "model.safetensors", "flipped")
    with pytest.raises(RunError, match=r"model\.safetensors is damaged"):
        load_model(tmp_path)
    (tmp_path / "model.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match="format version 99"):
        load_model(tmp_path)


def test_a_failed_write_keeps_the_old_file_and_leaves_no_other(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    storage.write_text(tmp_path / "file", "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError) as caught:
        storage.write_text(tmp_path / "file", "new")
    assert f"disk is full or a quota is reached: No space left on device ({tmp_path / 'file'})" in explain(caught.value)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"file": "old"}


def test_a_run_that_hits_a_file_quota_says_so_and_resumes(tmp_path):
    arguments = command(write_folder(toy(), tmp_path / "data"), tmp_path / "run", 9)
    result = python(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)))
    assert (result.returncode, "Traceback" in result.stderr) == (1, False)
    assert "The disk is full or a quota is reached" in result.stderr
    assert python(*arguments).returncode == 0


def test_running_out_of_memory_is_named():
    with pytest.raises(RuntimeError) as caught:
        torch.empty(2**58, dtype=torch.uint8)
    for error in (caught.value, MemoryError(), torch.OutOfMemoryError("CUDA out of memory.")):
        assert explain(error).startswith("Out of memory")
    assert explain(RuntimeError("a bug")) is None


@pytest.mark.parametrize("method", ["isnn", "mlp", "eignn_plain", "ssnp"])
def test_a_run_that_diverges_is_recorded_as_such_with_no_score(tmp_path, method):
    record = fit(toy(), tmp_path, method, epochs=30, lr=1e30)
    assert (record["status"], record["selected_epoch"]) == ("diverged", None)
    assert record["metrics"]["test"] == {"micro_f1": None, "auroc": None}
    assert record["epochs_run"] < 5
    assert json.loads((tmp_path / "run.json").read_text())["status"] == "diverged"
    assert not (tmp_path / "predictions.csv").exists()
