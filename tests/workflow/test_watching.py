"""What a person sees of a real run: the console, `progress`, and the running seeds in `partial`."""

import json
import re
import subprocess
import time

from helpers import read_csv, toy, write_folder
from workflow_helpers import snakemake, snakemake_command

# Seed 0 fails, and seed 1 waits in its second epoch until the test lets it go on.
UNSTEADY = """
import pathlib, time, torch
from isnn.methods import mlp

Params = mlp.Params

def build(problem, params):
    if torch.initial_seed() == 0:
        raise KeyError("the cause")
    learner = mlp.build(problem, params)
    train_epoch, epochs = learner.train_epoch, []

    def waiting_epoch():
        while epochs and not pathlib.Path("go").exists():
            pathlib.Path("waiting").touch()
            time.sleep(0.05)
        epochs.append(None)
        return train_epoch()

    learner.train_epoch = waiting_epoch
    return learner
"""
CONFIG = {
    "preset": "demo",
    "datasets": ["data"],
    "experiments": ["table2"],
    "methods": ["unsteady", "mlp"],
    "method_settings": {"unsteady": {"file": "unsteady.py"}},
    "epochs": 9,
    "device": "cpu",
}


def test_a_run_with_a_failure_can_be_watched(tmp_path):
    write_folder(toy(), tmp_path / "data")
    (tmp_path / "unsteady.py").write_text(UNSTEADY)
    command = snakemake_command(tmp_path, CONFIG, "table2", "--cores", "2", console=True)
    workflow = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    try:
        while not (tmp_path / "waiting").exists():
            assert workflow.poll() is None, workflow.communicate()[0]
            time.sleep(0.1)
        progress = snakemake(tmp_path, CONFIG, "progress", cores=1, console=True)
        snakemake(tmp_path, CONFIG, "partial", cores=1, console=True)
    finally:
        (tmp_path / "go").touch()
        console = workflow.communicate()[0]

    curve = read_csv(tmp_path / "reports/demo-partial/figures/running.csv")
    (score,) = [float(row["val_micro_f1"]) for row in curve if row["method"] == "unsteady"]
    assert "The seeds that are running" in (tmp_path / "reports/demo-partial/report.html").read_text()
    assert (
        f"Running: unsteady on data, seed 1: training, epoch 1 of 9, best validation micro-F1 {score:.3f}" in progress
    )
    assert "Failed: unsteady on data, seed 0. KeyError('the cause')" in progress
    assert re.search(r"with 2 jobs at a time\. All will end at about \d\d:\d\d", progress)

    assert workflow.returncode == 1
    records = [json.loads(path.read_text()) for path in tmp_path.glob("results/runs/data/mlp-*/seed*/run.json")]
    mean = sum(record["selected_val_micro_f1"] for record in records) / 2
    line = rf"^\[ (\d\d)%\] MLP on data, seeds 0 to 1: validation micro-F1 {mean:.3f} \(\d+ s\)$"
    assert 40 <= int(re.search(line, console, re.MULTILINE)[1]) <= 50
    failure = console.partition("FAILED: Train unsteady on data, seeds 0 to 1\n")[2]
    assert "KeyError: 'the cause'" in failure
    assert (tmp_path / re.search(r"The log is (.*)", failure)[1]).is_file()
    assert ".safetensors" not in console and "Select jobs" not in console
