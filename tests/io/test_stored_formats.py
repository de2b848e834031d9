"""What a release stored must open in every later one. Never regenerate a folder of tests/stored/; add one."""

import json
import logging
import shutil
from dataclasses import replace

import numpy as np
import pytest
import yaml
from helpers import ROOT, fit, plan_of, read_csv, toy
from workflow_helpers import outcomes, snakemake

import isnn
from isnn.data.dataset import read_prepared
from isnn.paper.study import Study
from isnn.runs import driver
from isnn.study.archive import open_archive
from isnn.study.folder_results import FolderResults
from isnn.study.plan import make_plan
from isnn.study.prepare import prepare
from isnn.study.report_input import report_input
from isnn.study.results import Results

MODELS = sorted(ROOT.glob("tests/stored/*/models/*"))
D7AF78B = ROOT / "tests/stored/d7af78b"
WORK = ROOT / "tests/stored/60eb5c4"


def assert_predicts_as_stored(model, folder):
    rows = read_csv(folder / "expected.csv")
    found = model.predict_proba([row["nodes"].split() for row in rows])
    np.testing.assert_allclose(found, [[float(row[str(name)]) for name in model.classes_] for row in rows], atol=1e-4)


@pytest.mark.parametrize("folder", MODELS, ids=lambda folder: f"{folder.parents[1].name}-{folder.name}")
def test_a_stored_model_opens_and_predicts_what_it_did(folder):
    model = isnn.load_model(folder)
    assert (model.record_["status"], model.record_["method"]) == ("ok", folder.name)
    assert_predicts_as_stored(model, folder)


def test_so_do_a_plug_in_and_a_model_whose_task_the_held_out_labels_chose():
    assert_predicts_as_stored(isnn.load_model(WORK / "plug_in", WORK / "smoothed.py"), WORK / "plug_in")
    assert_predicts_as_stored(isnn.load_model(WORK / "held_out_multilabel"), WORK / "held_out_multilabel")


@pytest.mark.parametrize(
    ("release", "method"),
    [
        *(("60eb5c4", method) for method in ("isnn", "isnn_released", "isnn_plus", "membership")),
        *(("d7af78b", method) for method in ("isnn", "auto")),
    ],
)
def test_a_stored_run_counts_as_finished_and_keeps_its_scores(tmp_path, monkeypatch, release, method):
    folder = shutil.copytree(ROOT / "tests/stored" / release / "models" / method, tmp_path / "run")
    before = json.loads((folder / "run.json").read_text())
    monkeypatch.setattr(driver, "_carry_out", pytest.fail)
    after = fit(read_prepared(folder / "dataset.safetensors"), folder, method)
    assert before.keys() <= after.keys()
    assert all(after[key] == before[key] for key in ("status", "metrics", "selected_epoch", "seconds"))
    # A parameter that is new since then gets its default.
    assert before["params"].items() <= after["params"].items()


def test_so_do_an_estimator_and_an_evaluations_model():
    estimator = isnn.load_model(D7AF78B / "estimator")
    assert estimator.classes_.tolist() == [0, 10, 20]
    assert_predicts_as_stored(estimator, D7AF78B / "estimator")
    assert_predicts_as_stored(isnn.load_model(D7AF78B / "evaluation/model"), D7AF78B / "evaluation")


@pytest.mark.parametrize("release", [WORK, D7AF78B], ids=lambda release: release.name)
def test_a_stopped_run_resumes(tmp_path, caplog, release):
    folder = shutil.copytree(release / "stopped", tmp_path / "run")
    with caplog.at_level(logging.INFO):
        assert fit(toy(), folder)["epochs_run"] == 6
    assert "after epoch 4" in caplog.text


@pytest.mark.parametrize("model", ["eignn", "ignn"])
def test_a_stopped_run_of_an_earlier_solver_ends_as_one_of_todays(tmp_path, caplog, model):
    resumed = shutil.copytree(D7AF78B / f"stopped_{model}", tmp_path / "resumed")
    with caplog.at_level(logging.INFO):
        fit(toy(), resumed, f"{model}_plain")
    assert "after epoch 4" in caplog.text
    fit(toy(), tmp_path / "new", f"{model}_plain")
    found, expected = (isnn.load_model(folder).predict_proba([["1", "2"]]) for folder in (resumed, tmp_path / "new"))
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_a_run_that_cannot_be_told_to_be_the_same_is_kept_aside_and_trained_anew(tmp_path, caplog):
    several = read_prepared(WORK / "held_out_multilabel/dataset.safetensors")
    for name, dataset, method in [
        ("plug_in", toy(), str(WORK / "smoothed.py")),
        ("held_out_multilabel", several, "mlp"),
    ]:
        folder = shutil.copytree(WORK / name, tmp_path / name)
        record = fit(dataset, folder, method)
        (kept,) = folder.glob("earlier-*/run.json")
        assert kept.read_bytes() == (WORK / name / "run.json").read_bytes()
        assert record["provenance"]["finished"] != json.loads(kept.read_text())["provenance"]["finished"]
        with pytest.raises(isnn.InputError, match="the hash of the data was"):
            fit(replace(dataset, features=dataset.features + 1), folder, method)
    assert caplog.text.count("a new one is trained") == 2


@pytest.fixture
def project(tmp_path):
    folder = shutil.copytree(WORK / "workflow", tmp_path / "project")
    shutil.copy(WORK / "smoothed.py", folder)
    return folder, yaml.safe_load((folder / "workflow.yaml").read_text())


def scores(path, methods=("mlp", "smoothed", "isnn")):
    rows = (row for row in read_csv(path) if row["method"] in methods)
    return {(row["method"], row["metric"]): (row["n"], row["mean"]) for row in rows}


def test_a_stored_archive_renders_the_same_numbers(project):
    folder, _ = project
    stored = json.loads((folder / "records/demo/config.json").read_text())
    snakemake(folder, stored | {"experiments": ["table2", "cv"]}, "merged")
    for name in ("table2.csv", "cv.csv"):
        assert scores(folder / "reports/demo-merged/tables" / name) == scores(folder / name) != {}


def test_a_stored_workflows_runs_predict_and_are_not_trained_again(project):
    folder, config = project
    (model,) = folder.glob("results/runs/*/*/*/model.json")
    assert isnn.load_model(model.parent).predict_proba([[1, 2]]).shape == (1, 3)
    config["method_settings"]["mlp"]["params"]["lr"] = 0.05
    before = {path.read_bytes() for path in outcomes(folder)}
    snakemake(folder, config | {"methods": ["mlp"], "experiments": ["table2"], "tune": False}, "table2")
    assert {path.read_bytes() for path in outcomes(folder)} == before
    assert scores(folder / "reports/demo/tables/table2.csv", ["mlp"]) == scores(folder / "table2.csv", ["mlp"])


@pytest.fixture
def later_project(tmp_path):
    return shutil.copytree(D7AF78B / "workflow", tmp_path / "project")


def test_the_runs_of_d7af78b_are_not_trained_again_and_its_reports_config_gives_its_numbers(later_project):
    before = {path.read_bytes() for path in outcomes(later_project)}
    config = yaml.safe_load((later_project / "report-config.yaml").read_text())
    snakemake(later_project, config | {"methods": ["mlp", "isnn"]}, "table2")
    assert {path.read_bytes() for path in outcomes(later_project)} == before
    assert scores(later_project / "reports/demo/tables/table2.csv") == scores(later_project / "table2.csv") != {}


def test_the_archive_of_d7af78b_gives_its_numbers(later_project, monkeypatch):
    monkeypatch.chdir(later_project)
    archive = open_archive("records/demo")
    study = Study(report_input(make_plan(archive.stored_config()).selected(), Results([archive])))
    for name in ("table2", "table8", "cv"):
        stored = [float(row["mean"]) for row in read_csv(later_project / f"{name}.csv") if row["mean"]]
        metrics = study.config.experiment_settings[name].metrics
        assert (
            sorted(mean for metric in metrics for mean in study.finished(name, metric=metric)["mean"])
            == sorted(stored)
            != []
        )


def test_folds_of_d7af78b_are_kept_with_no_groups_and_made_anew_where_there_are_relatives(later_project, monkeypatch):
    monkeypatch.chdir(later_project)
    config = yaml.safe_load((later_project / "workflow.yaml").read_text()) | {"experiments": "cv"}
    for groups, runs_left in (("none", 0), (None, 9)):
        plan = plan_of(**config, dataset_settings={"toy": {"path": "toy", "groups": groups}})
        prepare(plan.datasets["toy"], plan.datasets["toy"].dataset_file)
        results = FolderResults([])
        assert sum(len(results.seeds_left(job)) for job in plan.jobs.values()) == runs_left


def test_a_file_of_a_later_release_is_refused(tmp_path):
    folder = shutil.copytree(D7AF78B / "models/majority", tmp_path / "model")
    (folder / "model.json").write_text('{"format_version": 99}')
    with pytest.raises(isnn.InputError, match=r"format version 99, .* up to \d\. Upgrade isnn"):
        isnn.load_model(folder)
