"""Real, small runs of the workflow: users' data and methods, tuning, timing, failures and the paper's plan."""

import json
import re
import socket
import subprocess
import sys

import pytest
from helpers import ROOT, node_lists, plan_of, python, read_csv, toy, write_folder
from workflow_helpers import copy_checkout, outcomes, planned, snakemake, trained_since

import isnn
from isnn.paper.outputs import reported
from isnn.paper.rule_graph import RULES

SMALL = {"preset": "demo", "datasets": ["data"], "experiments": ["table2"], "seeds": 2, "epochs": 9}

FAILS_FOR_SEED_0 = """
import pathlib, torch
from isnn.methods import mlp

Params = mlp.Params

def build(problem, params):
    if torch.initial_seed() == 0 and not pathlib.Path("mended").exists():
        torch.empty(2**58, dtype=torch.uint8)
    return mlp.build(problem, params)
"""


@pytest.fixture(autouse=True)
def data(tmp_path):
    """It has node features, so no job has to pretrain any."""
    write_folder(toy(), tmp_path / "data")


def table(directory, name, folder="demo"):
    return {row["method"]: row for row in read_csv(directory / f"reports/{folder}/tables/{name}.csv")}


def test_the_whole_paper_is_planned_without_importing_torch(tmp_path):
    command = ["-X", "importtime", "-m", "snakemake", "-n", "--cores", "all", "--resources", "gpu=8", "-d", tmp_path]
    result = python(*command, cwd=ROOT)
    assert result.returncode == 0
    assert not re.search(r"\|\s+(torch|matplotlib)$", result.stderr, re.MULTILINE)
    jobs = planned(result.stdout + result.stderr)
    assert (jobs["download"], jobs["train glass"], jobs["timing isnn"], jobs["precompute subgnn"]) == (4, 4, 4, 4)
    rendered = {name for name in jobs if re.fullmatch(r"table\d|figure4|audit\w*|cv\w*|rivals|k_sweep", name)}
    assert rendered == {*(f"table{number}" for number in range(1, 10)), "figure4", "audit"}
    assert re.search(r"table2: 440 runs; 440 to train, in about \d+ core-hours", result.stderr)
    assert "In all: 1,480 to train" in result.stderr


@pytest.mark.parametrize("target", ["figure4", "reports/paper/figures/figure4.png"])
def test_figure_4_plans_its_own_runs_alone(tmp_path, target):
    output = snakemake(tmp_path, {}, target, "--dry-run")
    runs = {f"{rule} {method}": 10 for rule in ("train", "score") for method in ("soft_ignn", "soft_eignn")}
    assert planned(output) == {"download": 2, "prepare": 2, "features": 2, "figure4": 1} | runs
    assert "Train Soft IGNN on PPI-BP, γ = 0.1, seeds 0 to 9" in output


def test_table_2_is_finished_before_another_table_is_begun(tmp_path):
    settings = {"other": {"methods": ["majority"]}, "table2": {"methods": ["membership"]}}
    config = SMALL | {"seeds": 1, "experiment_settings": settings}
    output = snakemake(tmp_path, config, "other", "table2", cores=1)
    assert output.index("Render table2") < output.index("Train Majority")


def test_the_reports_rule_graph_is_snakemakes(tmp_path):
    dot = snakemake(tmp_path, {"preset": "reference_run", "floor_datasets": None}, "--rulegraph")
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', dot))
    experiments = reported(plan_of(preset="reference_run"))
    names = {number: "experiment" if name in experiments else name for number, name in names.items()}
    names = {number: "download" if name == "generate" else name for number, name in names.items()}
    edges = {(names[source], names[target]) for source, target in re.findall(r"(\d+) -> (\d+)", dot)}
    drawn = {(source, name) for name, (_, sources) in RULES.items() for source in sources.split()}
    assert drawn == {edge for edge in edges if edge[1] != "default"}


@pytest.mark.parametrize(
    ("config", "target", "message"),
    [
        ({"sedes": 3}, "all", "unknown key 'sedes'. Did you mean 'seeds'?"),
        ({"methods": "glass"}, "table8", "table8 has no run with the `methods`"),
        ({"experiment_settings": {"train": {"methods": "mlp"}}}, "all", "the workflow has the name 'train'"),
    ],
)
def test_a_mistake_is_refused_by_name(tmp_path, config, target, message):
    output = snakemake(tmp_path, config, target, "--dry-run", status=2)
    assert message in output and "Traceback" not in output


def test_with_no_network_the_terminal_names_the_url_the_mirror_and_the_demo(tmp_path, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        output = snakemake(tmp_path, {"preset": "ppi_bp", "data_mirror": url}, status=1)
    assert re.search(f"(?s)Could not download {url}/ppi_bp/edge_list.txt.*data_mirror=.*make demo", output)
    assert not list(tmp_path.glob("results/raw/**/*.*"))


def test_own_data_and_an_own_method_are_one_config_entry_each(tmp_path):
    name = "=my <b>data & $(touch x) 100%_{a}"
    folder = write_folder(toy(), tmp_path / name)
    method = {"file": str(ROOT / "docs/examples/smoothed.py"), "label": "Smoothed", "params": {"hops": 1}}
    config = SMALL | {"preset": "paper", "datasets": [str(folder)], "method_settings": {"smoothed": method}}
    snakemake(tmp_path, config | {"methods": ["smoothed"], "epochs": 30}, "--until", "report")
    row = table(tmp_path, "table2", "paper")["smoothed"]
    assert (row["dataset"], row["n"], row["published"]) == ("'" + name, "2", "")
    assert float(row["mean"]) > 0.9
    page = (tmp_path / "reports/paper/report.html").read_text()
    assert "=my &lt;b&gt;data &amp; $(touch x)" in page
    assert "<b>" not in page
    assert r"data \& \$(touch x) 100\%\_\{a\}" in (tmp_path / "reports/paper/tables/table2.tex").read_text()
    assert not (tmp_path / "x").exists()


def test_the_floor_trains_on_subgraphs_alone_and_stands_beside_the_published_figures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = {"floor": {"grid": {"c": [1]}, "seeds": 1}}
    config = {"preset": "ppi_bp", "floor_datasets": "em_user", "experiments": "floor", "experiment_settings": settings}
    raw = write_folder(toy(), plan_of(**config).datasets["em_user_no_graph"].raw_folder)
    (raw / "edge_list.txt").unlink()
    assert "features" not in planned(snakemake(tmp_path, config, "floor"))
    row = read_csv(tmp_path / "reports/ppi_bp/tables/floor.csv")[0]
    assert (row["dataset"], row["published_isnn"]) == ("em_user", "0.914") and float(row["mean"]) > 0.9


EDITS_THE_DATA = """
import pathlib
from isnn.methods import mlp

def build(problem, params):
    pathlib.Path("data/subgraphs.pth").unlink(missing_ok=True)
    return mlp.build(problem, mlp.Params())
"""


def test_data_that_is_edited_while_the_workflow_runs_does_not_disturb_it_and_a_fold_predicts(tmp_path):
    (tmp_path / "editor.py").write_text(EDITS_THE_DATA)
    config = SMALL | {"experiments": ["cv"], "methods": ["editor"]}
    snakemake(tmp_path, config | {"method_settings": {"editor": {"file": "editor.py"}}}, "cv")
    assert table(tmp_path, "cv")["editor"]["n"] == "3"
    (fold,) = tmp_path.glob("results/runs/*/*/seed0")
    (tmp_path / "editor.py").write_text(EDITS_THE_DATA.replace("data/subgraphs.pth", str(tmp_path / "absent")))
    row = next(row for row in read_csv(fold / "predictions.csv") if row["split"] == "test")
    found = isnn.load_model(fold, tmp_path / "editor.py").predict_proba(node_lists(toy(), [int(row["subgraph"])]))
    assert found[0].tolist() == pytest.approx([float(row[f"p_{name}"]) for name in "012"], abs=1e-5)


def test_tuning_chooses_on_validation_and_feeds_the_final_runs(tmp_path):
    grid = {"grid": {"lr": [1e30, 1e-9, 0.05]}}
    config = SMALL | {"methods": ["mlp"], "tune": True, "epochs": 20}
    snakemake(tmp_path, config | {"method_settings": {"mlp": grid}}, "--until", "report")
    tuning = json.loads(next(tmp_path.glob("results/tuning/*/*")).read_text())
    diverged, still, moving = (row["mean"] for row in tuning["candidates"])
    assert (diverged, still < moving, tuning["chosen"]) == (None, True, {"lr": 0.05})
    # The final seed 0 is the winning candidate's run, and the losers are never scored on the test split.
    assert trained_since(tmp_path, {}) == {"mlp": 4}
    assert [json.loads(path.read_text())["params"]["lr"] for path in tmp_path.glob("results/runs/*/*/*/run.json")] == [
        0.05
    ] * 2
    assert table(tmp_path, "settings")["mlp"]["tuned"].startswith("lr = 0.05; best of 3")


def test_timing_runs_every_epoch_and_claims_every_core(tmp_path):
    settings = {"ssnp": {"params": {"max_epochs": 2, "patience": 1}}}
    config = SMALL | {"experiments": ["table5"], "methods": ["ssnp"], "method_settings": settings}
    output = snakemake(tmp_path, config | {"device": "cpu"}, "table5", "--verbose")
    assert re.search(r"Selected jobs: 1\nResources after job selection: \{[^}]*'_cores': 0", output)
    records = [json.loads(path.read_text()) for path in tmp_path.glob("results/runs/*/*/*/run.json")]
    assert [(record["epochs_run"], record["provenance"]["threads"]) for record in records] == [(9, 1)] * 2
    assert {(record["provenance"]["exclusive"], record["provenance"]["cuda_graph"]) for record in records} == {
        (True, False)
    }
    assert all(record["provenance"]["peak_memory_bytes"] > 1e8 for record in records)
    assert float(table(tmp_path, "table5")["ssnp"]["mean"]) == sum(record["seconds"] for record in records) / 2


def test_failed_and_diverged_runs_stop_no_others_and_the_partial_report_shows_them(tmp_path):
    (tmp_path / "flaky.py").write_text(FAILS_FOR_SEED_0)
    settings = {"flaky": {"file": "flaky.py"}, "wild": {"base": "mlp", "params": {"lr": 1e30}}}
    config = SMALL | {"methods": ["flaky", "wild"], "method_settings": settings}
    assert "flaky, seed 0: Out of memory" in snakemake(tmp_path, config, "table2", status=1)
    kept = {path: path.stat().st_mtime_ns for path in tmp_path.glob("results/*/*/*/seed*/outcome.safetensors")}

    snakemake(tmp_path, config | {"methods": ["flaky", "wild", "mlp"]}, "partial")
    cells = {name: (row["n"], row["status"]) for name, row in table(tmp_path, "table2", "demo-partial").items()}
    assert (cells["flaky"], cells["wild"], cells["mlp"]) == (("1", "1 failed"), ("0", "2 diverged"), ("0", "2 missing"))
    assert "Out of memory" in (tmp_path / "reports/demo-partial/report.html").read_text()
    progress = snakemake(tmp_path, config, "progress")
    assert "table2: 4 runs; 1 to train" in progress and "Failed: flaky on data, seed 0. Out of memory" in progress

    (tmp_path / "mended").touch()
    snakemake(tmp_path, config, "table2")
    assert len(outcomes(tmp_path)) == 4 and trained_since(tmp_path, kept) == {"flaky": 1}
    assert table(tmp_path, "table2")["flaky"]["n"] == "2"


@pytest.mark.parametrize("source", ["path", "git"])
def test_it_works_as_a_module(tmp_path, source):
    snakefile = repr(str(ROOT / "workflow/Snakefile"))
    if source == "git":
        repository = copy_checkout(tmp_path / "repository")
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        for command in (["init"], ["add", "."], [*identity, "commit", "-m", "test"], ["tag", "v1"]):
            subprocess.run(["git", *command], cwd=repository, check=True, capture_output=True)
        snakefile = f"gitfile({str(repository)!r}, path='workflow/Snakefile', tag='v1')"
    config = SMALL | {"methods": ["mlp"]}
    (tmp_path / "Snakefile").write_text(
        f"module isnn:\n    snakefile: {snakefile}\n    config: {config}\n\nuse rule * from isnn as isnn_*\n"
    )
    target = "isnn_all" if source == "path" else "isnn_table2"
    subprocess.run([sys.executable, "-m", "snakemake", target, "--cores", "2"], cwd=tmp_path, check=True)
    assert table(tmp_path, "table2")["mlp"]["n"] == "2"
