"""Results may move beyond rounding only together with the version of the code that makes them.

After raising a version, run this file as a script to store the new results: python tests/runs/test_versions.py
"""

import json
import tempfile
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import torch
from helpers import METHODS, QUIET, ROOT, fit, toy
from torch.optim.adam import adam

import isnn
from isnn.data.generated import GENERATORS, GENERATORS_VERSION, write_generated
from isnn.io.files import read_arrays
from isnn.methods.registry import lineage, load
from isnn.runs import identity
from isnn.runs.features import pretrain_features
from isnn.runs.scoring import _metrics
from isnn.study.datasets import READERS_VERSION
from isnn.study.prepare import write_folds
from isnn.study.tuning import choose

STORED = ROOT / "tests/stored/versions.json"


def steady_fit(*arguments, **options):
    """Adam takes a full step on a gradient that is only rounding noise. A larger ε stops that."""
    with mock.patch("isnn.nn.optimiser.adam", lambda *parts, eps, **rest: adam(*parts, eps=1e4 * eps, **rest)):
        return fit(*arguments, **options)


def defaults_of(method):
    return load(lineage(method, {})[0]).params().model_dump(mode="json")


def of_method(method, folder):
    """The losses follow every step of training, and the probabilities show the chosen epoch."""
    # From Z = 0, rounding decides on which side of a ReLU the first step starts, and so differs between processors.
    found, changes = [], {"z_start": "uniform"} if "z_start" in defaults_of(method) else {}
    for task in ("multiclass", "multilabel"):
        record = steady_fit(toy(task), folder / task, method, **changes)
        arrays = read_arrays(folder / task / "outcome.safetensors")[0]
        losses = arrays["history"][:, 1]
        if method == "wlks":
            # Its stored results have a loss for each of the five rounds that it may have.
            losses = np.pad(losses, (0, 5 - len(losses)), mode="edge")
        found += [record["selected_epoch"], *losses, *arrays["probabilities"][:5].ravel()]
    return found


def of_loop(folder):
    """A plug-in that never changes shows the loop alone: its optimiser, its patience and its choice of epoch."""
    plug_in = str(ROOT / "tests/stored/60eb5c4/smoothed.py")
    record = steady_fit(toy(), folder, plug_in, epochs=40, patience=3, select_from=4, lr=0.02)
    losses = read_arrays(folder / "outcome.safetensors")[0]["history"][:, 1]
    return [record["selected_epoch"], record["epochs_run"], *losses]


def of_pretraining(folder):
    settings = identity.FeatureSettings(width=4, epochs=5)
    return pretrain_features(toy().adjacency, settings, QUIET, folder / "checkpoint")[:8].ravel()


def of_scoring(folder):
    probabilities = np.random.default_rng(0).integers(10, size=(60, 3)) / 10
    scores = [_metrics(toy(task), "test", probabilities, None) for task in ("multiclass", "multilabel")]
    return [value for own in scores for value in own.values()]


def of_tuning(folder):
    points, scores = [{"c": c} for c in range(4)], [[0.5, 0.5], [0.75, 0.5], [0.5, 0.75], [1.0, None]]
    return [choose("", points, scores, by_fold).values_for(fold)["c"] for by_fold, fold in [(0, None), (1, 0), (1, 1)]]


def of_folds(folder):
    write_folds(toy("multilabel"), 5, folder / "folds.safetensors", folder / "folds.csv")
    return read_arrays(folder / "folds.safetensors")[0]["folds"]


def of_data(prefix, folder):
    names = [name for name in GENERATORS if name.startswith(prefix)]
    for name in names:
        write_generated(name, folder / name)
    return [int(isnn.load_dataset(folder / name).sha256[:4], 16) for name in names]


SUBJECTS = {
    "LOOP_VERSION": (identity.LOOP_VERSION, of_loop),
    "PRETRAINING_VERSION": (identity.PRETRAINING_VERSION, of_pretraining),
    "SCORING_VERSION": (identity.SCORING_VERSION, of_scoring),
    "TUNING_VERSION": (identity.TUNING_VERSION, of_tuning),
    "FOLDS_VERSION": (identity.FOLDS_VERSION, of_folds),
    "READERS_VERSION or GENERATORS_VERSION": ([READERS_VERSION, GENERATORS_VERSION], partial(of_data, "demo")),
    "GENERATORS_VERSION": ([READERS_VERSION, GENERATORS_VERSION], partial(of_data, "reach")),
} | {
    f"the VERSION of {name}": ([load(lineage(name, {})[0]).version, identity.LOOP_VERSION], partial(of_method, name))
    for name in METHODS
}


def agree(first, second):
    return len(first) == len(second) and np.allclose(first, second, rtol=0, atol=2e-3)


@pytest.mark.parametrize("subject", SUBJECTS)
def test_results_are_those_of_their_version(tmp_path, subject):
    (version, results), stored = SUBJECTS[subject], json.loads(STORED.read_text()).get(subject, {})
    assert stored.get("version") == version, "Store the new version's results: python tests/runs/test_versions.py"
    assert agree(results(tmp_path), stored["results"]), f"The results have moved. If they should, raise {subject}."


def test_a_small_change_to_a_method_shows(tmp_path, monkeypatch):
    monkeypatch.setattr("isnn.nn.logistic.BIAS_SCALE", 0.4)
    stored = json.loads(STORED.read_text())["the VERSION of isnn_plus"]["results"]
    assert not agree(of_method("isnn_plus", tmp_path), stored)


if __name__ == "__main__":
    torch.set_num_threads(1)
    entries = json.loads(STORED.read_text())
    for name, (version, results) in SUBJECTS.items():
        # The results of a version are stored once, and never replaced.
        if entries.get(name, {}).get("version") != version:
            with tempfile.TemporaryDirectory() as scratch:
                entries[name] = {"version": version, "results": [round(float(x), 5) for x in results(Path(scratch))]}
    lines = (f"{json.dumps(name)}: {json.dumps(entries[name])}" for name in SUBJECTS)
    STORED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
