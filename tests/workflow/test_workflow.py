"""Real, small runs of the workflow: what they make, and what a change makes them do again."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest
from helpers import read_csv
from workflow_helpers import copy_checkout, outcomes, planned, snakemake, trained_since

import isnn
from isnn.io.files import read_arrays, write_arrays

CONFIG = {
    "preset": "demo",
    "datasets": ["demo_mixtures"],
    "methods": ["isnn", "mlp"],
    "experiments": ["table2", "table3"],
    "seeds": 3,
    "epochs": 9,
}
REPORT = {"table1": 1, "table2": 1, "table3": 1, "report": 1, "notebook": 1}
ISNN = {f"{rule} isnn": 1 for rule in ("pretrain", "hybrid_graph", "train", "score")}
MLP = {"train mlp": 1, "score mlp": 1}


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    return copy_checkout(tmp_path_factory.mktemp("checkout"))


@pytest.fixture(scope="module")
def first_run(tmp_path_factory, checkout):
    directory = tmp_path_factory.mktemp("with space")
    return directory, snakemake(directory, CONFIG, "--resources", "gpu=8", checkout=checkout)


@pytest.fixture
def finished(tmp_path, first_run):
    return shutil.copytree(first_run[0], tmp_path / "copy")


@contextmanager
def edited(path, addition=b"# edited\n"):
    before, times = path.read_bytes(), path.stat()
    path.write_bytes(before + addition)
    try:
        yield
    finally:
        path.write_bytes(before)
        os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))


def report_files(directory):
    return {path: path.read_bytes() for path in directory.glob("reports/**/*.*")}


def table2_row(directory, method):
    return next(row for row in read_csv(directory / "reports/demo/tables/table2.csv") if row["method"] == method)


def test_the_stages_run_to_a_report_whose_numbers_are_the_records(first_run):
    directory, output = first_run
    assert planned(output) == {"generate": 1, "prepare": 1, "features": 1} | ISNN | MLP | REPORT
    assert "table2: 6 runs; 6 to train" in output and "Train ISNN on Mixtures, seeds 0 to 2" in output
    assert f"The report is {directory}/reports/demo/report.html" in output
    assert "Generated data" in (directory / "reports/demo/report.html").read_text()
    row = table2_row(directory, "isnn")
    records = [json.loads(path.read_text()) for path in directory.glob("results/runs/*/isnn-*/*/run.json")]
    assert sorted(record["seed"] for record in records) == [0, 1, 2]
    assert float(row["mean"]) == pytest.approx(np.mean([record["metrics"]["test"]["micro_f1"] for record in records]))
    assert (row["n"], row["published"], table2_row(directory, "glass")["status"]) == ("3", "", "not run")
    assert {record["provenance"]["threads"] for record in records} == {1}
    assert len(list(directory.glob("results/runs/*/*/*/model.json"))) == 2


def test_nothing_is_written_for_what_was_not_asked_and_no_unfinished_work_is_left(first_run):
    directory, _ = first_run
    tables = {path.stem for path in directory.glob("reports/demo/tables/*")}
    assert tables == {"table1", "table2", "table3", "claims", "tests_baselines", "tests_auroc", "settings", "runs"}
    assert all(read_csv(path) for path in directory.glob("reports/demo/figures/*.csv"))
    assert not list(directory.glob("results/unfinished/*/*")) and not list(directory.glob("results/trained/*/*"))


def test_a_sweep_by_its_figures_path_runs_what_it_lacks_and_touches_nothing_else(finished, checkout):
    before, runs = report_files(finished), outcomes(finished)
    sweep = {"methods": ["mlp"], "seeds": 1, "sweep": {"pooling": ["sum", "mean"]}}
    config = CONFIG | {"experiment_settings": {"pooled": sweep}}
    output = snakemake(finished, config, "reports/demo/figures/pooled.png", checkout=checkout)
    assert "Train MLP on Mixtures, pooling = mean, seed 0" in output
    assert trained_since(finished, runs) == {"mlp": 1}
    after = report_files(finished)
    assert before.items() < after.items() and {path.stem for path in after.keys() - before.keys()} == {"pooled"}
    rows = read_csv(finished / "reports/demo/tables/pooled.csv")
    assert [(row["pooling"], row["n"]) for row in rows] == [("sum", "1"), ("mean", "1")]
    assert "Nothing to be done" in snakemake(finished, config, "pooled", checkout=checkout)


def test_a_copy_with_dates_in_the_worst_order_and_other_machine_settings_has_nothing_to_do(finished, checkout):
    for age, folder in enumerate(["results/raw", "results/data", "results/runs", "results/records", "reports"]):
        for place, path in enumerate(sorted((finished / folder).rglob("*"))):
            os.utime(path, (time.time() - 1000 * age - place,) * 2)
    config = CONFIG | {"data_mirror": "elsewhere", "checkpoint_seconds": 5, "device": "cpu", "threads": 2}
    copied_code = shutil.copytree(checkout, finished.with_name("code"), copy_function=shutil.copy)
    assert "Nothing to be done" in snakemake(finished, config, checkout=copied_code)
    shutil.rmtree(finished / ".snakemake")
    assert planned(snakemake(finished, CONFIG, "--dry-run", checkout=checkout)).keys() <= REPORT.keys()


def test_an_edited_comment_reruns_nothing_but_the_report_and_a_new_version_reruns_its_method(finished, checkout):
    def plan():
        return planned(snakemake(finished, CONFIG, "--dry-run", checkout=checkout))

    with ExitStack() as edits:
        for name in ("src/isnn/errors.py", "src/isnn/methods/mlp.py", "src/isnn/runs/loop.py", "scripts/stage.py"):
            edits.enter_context(edited(checkout / name))
        assert plan() == {}
        edits.enter_context(edited(checkout / "src/isnn/render/templates/page.css"))
        assert plan() == REPORT
    with edited(checkout / "src/isnn/methods/mlp.py", b"VERSION = 99\n"):
        assert plan().keys() == (MLP | REPORT).keys() - {"table1"}


def test_only_a_deleted_folder_of_runs_is_trained_again(finished, checkout):
    before = outcomes(finished)
    shutil.rmtree(next(finished.glob("results/runs/*/mlp-*")))
    next(finished.glob("results/records/*/isnn-*")).unlink()
    snakemake(finished, CONFIG, "--until", "table2", checkout=checkout)
    assert trained_since(finished, before) == {"mlp": 3}


def test_training_reads_the_hybrid_graph_that_its_rule_is_given(finished, checkout):
    config = CONFIG | {"methods": ["isnn"], "seeds": 1, "epochs": 12, "features": {"epochs": 9}}
    snakemake(finished, config, "table2", "--until", "hybrid_graph", "--notemp", checkout=checkout)
    (path,) = finished.glob("results/hybrid_graphs/*/*/seed0/supernode_edges.safetensors")
    arrays, info = read_arrays(path)
    arrays["edges.data"] *= 7
    write_arrays(path, arrays, info)
    assert "hybrid_graph isnn" not in planned(snakemake(finished, config, "table2", checkout=checkout))
    used = read_arrays(finished / "results/runs" / path.relative_to(finished / "results/hybrid_graphs"))[0]
    assert used["edges.data"].min() == 7


def test_a_runs_folder_predicts_wherever_it_is_copied(first_run, tmp_path):
    first, second = sorted(first_run[0].glob("results/runs/*/isnn-*/seed*"))[:2]
    assert isnn.load_model(shutil.copytree(first, tmp_path / "alone")).predict_proba([[1, 2]]).shape == (1, 4)
    with pytest.raises(isnn.InputError, match="finished, but kept no model"):
        isnn.load_model(second)


def test_a_table_follows_the_config_there_and_back_even_without_snakemakes_metadata(finished, checkout):
    first_row, before = table2_row(finished, "mlp"), outcomes(finished)
    config = CONFIG | {"method_settings": {"mlp": {"params": {"lr": "1e-9"}}}}
    shutil.rmtree(finished / ".snakemake")
    assert planned(snakemake(finished, config, "table2", checkout=checkout)) == MLP | {"table2": 1}
    assert trained_since(finished, before) == {"mlp": 3} and table2_row(finished, "mlp") != first_row
    shutil.rmtree(finished / ".snakemake")
    assert planned(snakemake(finished, CONFIG, "table2", checkout=checkout)) == {"table2": 1}
    assert table2_row(finished, "mlp") == first_row


def test_prune_lists_first_and_deletes_only_when_confirmed(finished, checkout):
    before = outcomes(finished)
    for arguments in (["prune"], ["prune", "--dry-run"]):
        output = snakemake(finished, CONFIG | {"epochs": 90}, *arguments, checkout=checkout)
        assert all(str(path.parents[1].relative_to(finished)) in output for path in before)
        assert "epochs was 9 and is now 90" in output and outcomes(finished) == before
    # Neither a choice of methods nor fewer seeds gives up a run.
    narrow = {"methods": ["mlp"], "seeds": 1, "confirm": True, "method_settings": {"mlp": {"params": {"lr": 1}}}}
    assert "with 3 runs, were deleted" in snakemake(finished, CONFIG | narrow, "prune", checkout=checkout)
    assert outcomes(finished).keys() == {path for path in before if "isnn-" in str(path)}
    assert [path.name[:4] for path in finished.glob("results/records/*/*")] == ["isnn"]


def test_going_from_3_seeds_to_5_trains_only_the_2_new_ones(finished, checkout):
    before = outcomes(finished)
    output = snakemake(finished, CONFIG | {"seeds": 5, "methods": ["isnn"]}, "table2", checkout=checkout)
    assert "table2: 5 runs; 2 to train" in output
    assert before.items() < outcomes(finished).items() and trained_since(finished, before) == {"isnn": 2}
    assert table2_row(finished, "isnn")["n"] == "5"


def test_a_damaged_result_is_named_and_only_it_is_trained_again(finished, checkout):
    before = outcomes(finished)
    (damaged,) = finished.glob("results/runs/*/mlp-*/seed1/outcome.safetensors")
    damaged.write_bytes(damaged.read_bytes()[:100])
    next(finished.glob("results/records/*/mlp-*.json")).write_text("{")
    assert ".json is damaged" in snakemake(finished, CONFIG, "table2", checkout=checkout, status=1)
    assert "outcome.safetensors is damaged" in snakemake(finished, CONFIG, "table2", checkout=checkout)
    assert trained_since(finished, before) == {"mlp": 1}


def test_the_command_beside_a_score_repeats_it_from_the_report_alone(first_run, tmp_path, checkout):
    shutil.copytree(first_run[0] / "reports", tmp_path / "reports")
    (tmp_path / "reports/demo/tables/table2.csv").unlink()
    commands = re.findall("<pre>(.*)</pre>", (tmp_path / "reports/demo/runs.html").read_text())
    command = shlex.split(next(command for command in commands if "methods=mlp" in command))
    subprocess.run([sys.executable, "-m", *command, "--snakefile", checkout / "Snakefile"], cwd=tmp_path, check=True)
    assert table2_row(tmp_path, "mlp") == table2_row(first_run[0], "mlp")


def test_snakemakes_own_report_has_the_captions(finished, checkout):
    snakemake(finished, CONFIG, "--report", "provenance.html", checkout=checkout)
    assert "The LaTeX file needs booktabs" in (finished / "provenance.html").read_text()
