"""A user's estimator joins the workflow, and a method that would ignore covariates is refused there."""

import json

import pytest
from helpers import ROOT, read_csv, toy, write_folder
from workflow_helpers import planned, snakemake

import isnn
from isnn.data.example import write_example
from isnn.data.payments_example import payment_cases

EXAMPLE = ROOT / "docs/examples/neighbourhood.py"
SMALL = {"preset": "demo", "datasets": ["data"], "experiments": ["table2"], "seeds": 1}


def test_an_estimator_is_tuned_and_joins_table_2(tmp_path):
    dataset = toy()
    # With one class the commonest, so strong a penalty as the grid's first predicts that class for all.
    dataset.splits[1::15] = 2
    write_folder(dataset, tmp_path / "data")
    entry = {"file": str(EXAMPLE), "grid": {"c": [1e-6, 10]}}
    config = SMALL | {"methods": ["mine"], "method_settings": {"mine": entry}, "tune": True, "tuning_seeds": 1}
    snakemake(tmp_path, config, "table2")
    (row,) = (row for row in read_csv(tmp_path / "reports/demo/tables/table2.csv") if row["mean"])
    (record_file,) = tmp_path.glob("results/runs/*/*/seed0/run.json")
    record = json.loads(record_file.read_text())
    assert (row["method"], record["params"]["c"]) == ("mine", 10)
    assert float(row["mean"]) == pytest.approx(record["metrics"]["test"]["micro_f1"]) and float(row["mean"]) > 0.9
    assert isnn.load_model(record_file.parent, EXAMPLE).predict([["41", "42", "43"]]) == ["2"]


def test_covariates_are_refused_for_a_method_that_ignores_them(tmp_path):
    write_example(tmp_path / "data", payment_cases())
    settings = {"dataset_settings": {"data": {"path": "data", "covariates": "holder"}}}
    config = SMALL | settings | {"experiment_settings": {"table2": {"methods": ["auto", "membership"]}}}
    output = snakemake(tmp_path, config, "table2", status=2)
    assert "dataset_settings.data.covariates: the method membership can't use covariates" in output
    assert not (tmp_path / "results/data").exists()
    assert "train auto" in planned(snakemake(tmp_path, config | {"methods": ["auto"]}, "table2", "--dry-run"))
