"""A report of several archives: which is shown, what protocol each table had, and the rebuilt graphs."""

import pytest
from helpers import read_csv
from report_helpers import (
    changed,
    claims_in,
    first_screen,
    made_up_input,
    on_a_gpu,
    pages_of,
    verdicts_in,
    with_features,
    without,
)

from isnn.paper.outputs import experiment_outputs, report_outputs, reported
from isnn.paper.report import Report

FEW = {"table2": {"methods": ["mlp", "glass", "isnn"]}}


def archive(name, isnn, features, **options):
    source = made_up_input(lambda job, seed: isnn if job.method.name == "isnn" else 0.5, 1000, **options)
    return with_features(source, lambda record: features * 64).replace(archive=name)


@pytest.fixture(scope="module")
def stopped():
    return archive("stopped", 0.6, "a", preset="reference_run", experiments="table2,cv,audit", experiment_settings=FEW)


@pytest.fixture(scope="module")
def full():
    return archive("full", 0.7, "b", preset="full_epochs", experiments="table2", experiment_settings=FEW)


def isnn_in(report):
    return f"{report.studies.by_method('table2').set_index('method').at['isnn', 'mean']:.3f}"


def test_the_earliest_archive_in_which_an_experiment_has_finished_is_shown(stopped, full):
    partial = without(full, lambda record: record.method == "mlp")
    shown = [isnn_in(Report(*sources)) for sources in [(full, stopped), (stopped, full), (partial, stopped)]]
    assert shown == ["0.700", "0.600", "0.600"]


def test_a_method_whose_runs_differ_in_length_is_not_said_to_have_one_length(full):
    mixed = changed(full, lambda record: {"epochs": 300} if (record.method, record.seed) == ("isnn", 0) else {})
    note = " ".join(Report(mixed).tables["table2"].footnotes)
    assert "Some runs of ISNN have all 300 epochs." in note and "The runs of GLASS stop early" in note


def test_each_table_says_which_protocol_it_had_and_a_claim_draws_on_both_archives(stopped, full, tmp_path, monkeypatch):
    late = changed(full, lambda record: {"pretrain_epochs": 40, "selected_epoch": [41, 89, 90][record.seed]})
    report = Report(late, stopped)
    table2, cv = (" ".join(report.tables[name].footnotes) for name in ("table2", "cv"))
    assert (
        "runs of GLASS stop early, after 50 epochs with no better validation score. The others have all 1,500" in table2
    )
    assert "among 45 settings for ISNN. Validation chose among 3 settings for the others" in table2
    assert "at least 50 epochs after Eₛ is built in 1 of 3 runs, and the median wait is 49 epochs" in table2
    assert "hash bbbbbb" in table2 and "hash aaaaaa" in cv and "after 20 to 100 epochs" in cv

    families = claims_in(late, stopped)["baselines"].families
    assert [family.pairs["difference"].max() for family in families] == pytest.approx([0.1, 0.2])
    assert "released code, with other node features" in pages_of(report, tmp_path, monkeypatch)
    runs = read_csv(tmp_path / "tables/runs.csv")
    assert {(run["experiment"], run["archive"]) for run in runs} == {
        ("table2", "full"),
        ("cv", "stopped"),
        ("audit", "stopped"),
    }
    assert {path.name for path in tmp_path.glob("*.yaml")} == {"config.yaml", "full.yaml"}


def test_runs_on_other_features_or_another_device_are_not_shown_as_sharing_them(full):
    report = Report(with_features(full, lambda record: "c" * 64 if record.method == "glass" else "b" * 64))
    notes = " ".join(report.tables["table2"].footnotes)
    assert "do not all have the same node features" in notes and "GLASS have other features" in notes
    marked = [
        label for label, row in report.tables["tests_baselines"].rows if row and "other node features" in row[0].notes
    ]
    assert marked == ["ISNN − GLASS"]
    table = Report(on_a_gpu(full, lambda record: record.method == "glass")).tables["table2"]
    assert "They ran on a CPU and a GPU (an A30)." in " ".join(table.footnotes)


@pytest.fixture(scope="module")
def rebuilt():
    def accuracy(job, seed):
        of_isnn = {"ppi_bp": 0.9, "ppi_bp_rebuilt": 0.85}.get(job.dataset.name, 0.646)
        return of_isnn if job.method.name == "isnn" else 0.5

    experiments = "table2,table3,table4,table7,figure4,audit"
    source = made_up_input(accuracy, 1000, preset="rebuilt", experiments=experiments, experiment_settings=FEW)
    return source.replace(plan=source.plan.selected(), archive="rebuilt")


def test_rebuilt_graphs_stand_apart_and_decide_no_published_number(rebuilt, stopped, tmp_path, monkeypatch):
    report = Report(rebuilt, stopped)
    page = pages_of(report, tmp_path, monkeypatch)
    before, section = page.split('id="rebuilt-graphs"')
    assert isnn_in(report) == "0.600" and "(rebuilt graph)" not in before
    assert "and ISNN's by −0.050" in section and "No method was run on the real graph of HPO-METAB" in first_screen(
        page
    )

    report.tables["rebuilt"].write(tmp_path)
    rows = read_csv(tmp_path / "rebuilt.csv")
    assert all(row["dataset"].endswith("_rebuilt") and "reproduced" not in row for row in rows)
    row = next(row for row in rows if (row["dataset"], row["method"]) == ("hpo_metab_rebuilt", "isnn"))
    assert [row[key] for key in ("metric", "n", "mean", "published")] == ["micro_f1", "3", "0.646", "0.646"]
    entries = (
        entry for name in report.tables if "rebuilt" in name for _, row in report.tables[name].rows for entry in row
    )
    assert not any("reproduced" in note for entry in entries for note in entry.notes)

    verdicts = verdicts_in(rebuilt, stopped)
    assert verdicts["label_aware", "hpo_metab_rebuilt"] == "supported"
    assert {key: one for key, one in verdicts.items() if key[1] == "ppi_bp"} == verdicts_in(stopped)
    runs = read_csv(tmp_path / "tables/runs.csv")
    assert {run["archive"] for run in runs if (run["experiment"], run["dataset"]) == ("table2", "ppi_bp")} == {
        "stopped"
    }


def test_unfinished_runs_on_rebuilt_graphs_give_the_files_that_the_workflow_expects(rebuilt, tmp_path, monkeypatch):
    report, plan = Report(without(rebuilt, lambda record: record.seed > 0 or record.method == "isnn")), rebuilt.plan
    assert 'id="rebuilt-graphs"' in pages_of(report, tmp_path, monkeypatch)
    expected = [*report_outputs(plan), *(part for name in reported(plan) for part in experiment_outputs(plan, name))]
    made = [*(f"tables/{name}" for name in report.tables), *(f"figures/{name}" for name in report.figures)]
    assert sorted(made) == sorted(expected)
