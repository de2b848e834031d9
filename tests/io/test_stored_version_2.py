"""What release 9ad9860 stored, in format version 2, must open in every later one."""

import json
import logging
import shutil
from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp
import yaml
from helpers import ROOT, fit, read_csv, toy
from typer.testing import CliRunner
from workflow_helpers import outcomes, snakemake

import isnn
from isnn.cli import app
from isnn.readers.graph import EdgeReading

STORED = ROOT / "tests/stored/9ad9860"


def names_in(folder):
    return sorted(path.name for path in (STORED / folder).iterdir())


def assert_predicts_as_stored(model, folder, tolerance=1e-4):
    rows = read_csv(folder / "expected.csv")
    found = model.predict_proba([row["nodes"].split() for row in rows])
    expected = [[float(row[str(name)]) for name in model.classes_] for row in rows]
    np.testing.assert_allclose(found, expected, atol=tolerance)


def means(table):
    return [(row["method"], row["n"], row["mean"]) for row in read_csv(table)]


@pytest.mark.parametrize("method", names_in("multilabel"))
def test_a_multilabel_model_predicts_what_it_did(method):
    folder = STORED / "multilabel" / method
    assert_predicts_as_stored(isnn.load_model(folder), folder)


def test_so_do_a_plug_in_an_estimator_and_an_evaluations_model():
    assert_predicts_as_stored(isnn.load_model(STORED / "plug_in", STORED / "smoothed.py"), STORED / "plug_in")
    assert_predicts_as_stored(isnn.load_model(STORED / "estimator"), STORED / "estimator")
    assert_predicts_as_stored(isnn.load_model(STORED / "evaluation/model"), STORED / "evaluation")


@pytest.mark.parametrize("method", names_in("models"))
def test_a_run_counts_as_finished_and_keeps_its_record(tmp_path, method):
    folder = shutil.copytree(STORED / "models" / method, tmp_path / "run")
    before = json.loads((folder / "run.json").read_text())
    after = fit(toy(), folder, method)
    for key in ("status", "metrics", "selected_epoch", "seconds", "members"):
        assert after[key] == before[key]
    assert before["params"].items() <= after["params"].items()
    assert before["provenance"].items() <= after["provenance"].items()


def test_so_does_one_on_a_table_whose_direction_and_repeats_that_release_did_not_read(tmp_path):
    folder = shutil.copytree(STORED / "models/membership", tmp_path / "run")
    before = json.loads((folder / "run.json").read_text())
    arrows = sp.triu(toy().adjacency, format="csr")
    as_read_now = replace(
        toy(), arrows=arrows, edge_repeats=arrows, edge_reading=EdgeReading(is_directed_by_header=True)
    )
    assert fit(as_read_now, folder, "membership")["seconds"] == before["seconds"]


@pytest.mark.parametrize("method", names_in("stopped"))
def test_a_stopped_run_ends_as_it_did_in_that_release(tmp_path, caplog, method):
    folder = shutil.copytree(STORED / "stopped" / method, tmp_path / "run")
    with caplog.at_level(logging.INFO):
        assert fit(toy(), folder, method)["epochs_run"] == 6
    assert "after epoch 4" in caplog.text
    # Sub2Vec can't classify new subgraphs, so it has no stored predictions.
    if method != "sub2vec":
        assert_predicts_as_stored(isnn.load_model(folder), STORED / "models" / method, tolerance=2e-3)


def test_an_evaluation_is_taken_up_with_no_training_and_gives_its_scores(tmp_path):
    folder = shutil.copytree(STORED / "evaluation", tmp_path / "evaluation")
    before = {path: path.read_bytes() for path in folder.glob("runs/**/outcome.safetensors")}
    options = ["--out", str(folder), "--folds", "3", "--methods", "membership,mlp", "--epochs", "6"]
    result = CliRunner().invoke(app, ["evaluate", str(STORED / "workflow/toy"), *options])
    assert result.exit_code == 0, result.output
    assert {path: path.read_bytes() for path in folder.glob("runs/**/outcome.safetensors")} == before != {}
    found, expected = (read_csv(one / "scores.csv") for one in (folder, STORED / "evaluation"))
    assert [float(row["mean"]) for row in found] == pytest.approx([float(row["mean"]) for row in expected])


def test_a_workflows_runs_are_not_trained_again_and_its_archive_gives_its_numbers(tmp_path):
    project = shutil.copytree(STORED / "workflow", tmp_path / "project")
    config = yaml.safe_load((project / "workflow.yaml").read_text())
    before = {path.read_bytes() for path in outcomes(project)}
    snakemake(project, config, "cv", "merged")
    assert {path.read_bytes() for path in outcomes(project)} == before
    assert means(project / "reports/demo/tables/cv.csv") == means(project / "cv.csv")
    for name in ("table2.csv", "table8.csv", "cv.csv"):
        assert means(project / "reports/demo-merged/tables" / name) == means(project / name)
