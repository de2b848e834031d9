"""What `isnn fit` does with no options."""

import json
import shutil
from dataclasses import replace

import networkx as nx
import numpy as np
from helpers import ROOT, fit, read_csv
from sklearn.metrics import average_precision_score, recall_score
from user_helpers import run

from isnn.data.dataset import read_prepared
from isnn.io.files import write_csv
from isnn.runs.held_out import read_held_out, read_thresholds


def test_a_rare_class_leads_and_gets_a_threshold_that_no_test_label_chose(tmp_path):
    rng, rare, rows = np.random.default_rng(0), np.arange(600) % 17 == 0, np.arange(600)
    subgraphs = [" ".join(map(str, [*rng.choice(300, 5), rng.integers(12 if is_rare else 300)])) for is_rare in rare]
    is_test = rows >= 420
    splits = np.select([is_test, rows >= 380], ["test", "val"], "train")
    outputs = []
    for name, labels in (("given", rare), ("scrambled", np.where(is_test, np.roll(rare, 1), rare))):
        write_csv(tmp_path / name / "edges.csv", ["source", "target"], nx.path_graph(300).edges)
        cells = zip(subgraphs, np.where(labels, "fraud", "normal"), splits, strict=True)
        write_csv(tmp_path / name / "subgraphs.csv", ["nodes", "label", "split"], cells)
        outputs.append(run("fit", tmp_path / name, "--out", tmp_path / name / "run", "--set", "trees=8").stdout)
    folder = tmp_path / "given/run"
    assert json.loads((folder / "run.json").read_text())["method"] == "auto"
    assert read_thresholds(folder)[0] < 0.5
    assert read_thresholds(folder).tolist() == read_thresholds(tmp_path / "scrambled/run").tolist()
    assert read_held_out(folder).rows.tolist() == rows[is_test].tolist()

    tested = [row for row in read_csv(folder / "predictions.csv") if row["split"] == "test"]
    precision = average_precision_score(rare[is_test], [float(row["p_fraud"]) for row in tested])
    recall = recall_score(rare[is_test], [row["predicted"] == "fraud" for row in tested])
    text = " ".join(outputs[0].split())
    assert f"The score to report: average precision for “fraud” {precision:.3f}" in text
    assert f"majority class scores {rare[is_test].mean():.3f}" in text
    assert recall > 0.2 and f"{recall:.3f} {round(11 * recall)} of 11 fraud" in text


def test_a_run_of_d7af78b_on_the_same_splits_counts_as_finished_although_relatives_are_found_now(tmp_path):
    folder = shutil.copytree(ROOT / "tests/stored/d7af78b/models/membership", tmp_path / "run")
    stored, before = read_prepared(folder / "dataset.safetensors"), (folder / "predictions.csv").read_bytes()
    fit(replace(stored, groups=np.arange(len(stored.labels)) // 2), folder, "membership")
    assert (folder / "predictions.csv").read_bytes() == before and not (folder / "thresholds.json").exists()
