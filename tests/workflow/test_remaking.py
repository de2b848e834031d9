"""One call makes all that it is asked for, and trains nothing twice, whichever earlier files it makes again."""

import os
import shutil
import time

import pytest
import yaml
from helpers import ROOT, read_csv
from workflow_helpers import planned, snakemake

STORED = ROOT / "tests/stored/9ad9860/workflow"
CONFIG = yaml.safe_load((STORED / "workflow.yaml").read_text())


@pytest.fixture(scope="module")
def finished_study(tmp_path_factory):
    """It has a tuned method, no tables, and nothing of Snakemake's own notes. Its runs are taken over, not trained."""
    folder = shutil.copytree(STORED, tmp_path_factory.mktemp("finished") / "project")
    snakemake(folder, CONFIG, *CONFIG["experiments"])
    for made in ("reports", "results/rendered", ".snakemake"):
        shutil.rmtree(folder / made)
    return folder


@pytest.fixture
def project(finished_study, tmp_path):
    return shutil.copytree(finished_study, tmp_path / "project")


def test_a_copy_whose_records_are_newer_than_its_choice_renders_its_table_at_once(project):
    for path in project.glob("results/records/*/*"):
        os.utime(path, (time.time() - 10,) * 2)
    assert planned(snakemake(project, CONFIG, "table2")) == {"table2": 1}
    assert {row["n"] for row in read_csv(project / "reports/demo/tables/table2.csv")} == {"2"}


def test_missing_runs_and_tables_are_made_in_a_call_that_makes_an_existing_file_again(project):
    """Snakemake forces a job in the same way if it was killed before it had noted that job's end."""
    for path in project.glob("results/records/*/membership-*"):
        path.unlink()
    jobs = planned(snakemake(project, CONFIG, "--dry-run", "--forcerun", "prepare"))
    assert jobs.keys() >= {"prepare", "score membership", "table2", "report", "notebook"}
    assert not {"train isnn", "train mlp", "features", "choose mlp"} & jobs.keys()


def test_forcing_train_reaches_the_tuned_job_below_its_grid(project):
    jobs = planned(snakemake(project, CONFIG, "table2", "--dry-run", "--forcerun", "train"))
    assert (jobs["train mlp"], jobs["choose mlp"], jobs["table2"]) == (3, 1, 1)


def test_deleted_data_is_made_for_a_new_job_and_no_finished_job_runs_again(project):
    shutil.rmtree(project / "results/data")
    config = CONFIG | {"methods": [*CONFIG["methods"], "gcn_plain"]}
    config["experiment_settings"] = {"table2": {"methods": config["methods"]}, "table8": {"seeds": 1}}
    jobs = planned(snakemake(project, config, "table2", "--dry-run"))
    assert {name for name in jobs if "gcn_plain" not in name} - {"table2"} == {"prepare", "features"}
