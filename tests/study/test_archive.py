"""Records from separate runs merge into the report that one run would have made."""

import gzip
import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, plan_of, read_csv
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize
from workflow_helpers import outcomes, planned, snakemake

from isnn import InputError
from isnn.io.files import read_arrays, write_arrays
from isnn.paper.study import Study
from isnn.runs.scoring import principal_plane
from isnn.study.archive import Archive, open_archive, read_shards, write_shard
from isnn.study.plan import make_plan
from isnn.study.report_input import report_input
from isnn.study.results import Results

CONFIG = {
    "preset": "demo",
    "datasets": ["demo_mixtures"],
    "experiments": ["table2", "cv"],
    "epochs": 9,
    "tune": True,
    "experiment_settings": {"cv": {"methods": ["membership"]}},
    "method_settings": {"membership": {"grid": {"c": [1e-6, 10]}}, "mlp": {"grid": {"lr": [1e-9, 0.05]}}},
}
OWN_TABLE = {"mlp": "table2.csv", "membership": "cv.csv"}


@pytest.fixture(scope="module")
def machines(tmp_path_factory):
    """Each has run one method, and exported it."""
    folders = {method: tmp_path_factory.mktemp(method) for method in OWN_TABLE}
    for method, folder in folders.items():
        config = CONFIG | {"methods": [method], "data_mirror": "/a/private/path"}
        snakemake(folder, config, OWN_TABLE[method].removesuffix(".csv"))
        assert "Runs added: 0" not in snakemake(folder, config, "export")
    return folders


@pytest.fixture
def records(machines, tmp_path):
    for folder in machines.values():
        shutil.copytree(folder / "records", tmp_path / "records", dirs_exist_ok=True)
    return tmp_path / "records/demo"


def test_merged_records_give_each_machines_rows_with_no_data_and_no_training(machines, records, tmp_path):
    snakemake(tmp_path, CONFIG | {"methods": list(OWN_TABLE)}, "merged")
    assert [path.name for path in (tmp_path / "results").iterdir()] == ["logs"]
    for method, name in OWN_TABLE.items():
        own, merged = (
            [line for line in (folder / "tables" / name).read_text().splitlines() if f",{method}," in line]
            for folder in (machines[method] / "reports/demo", tmp_path / "reports/demo-merged")
        )
        assert own == merged and ",ok," in own[0]
    page = (tmp_path / "reports/demo-merged/report.html").read_text()
    assert "lr = 0.05 <small>best of 2, by" in page
    assert "c = 10" in (tmp_path / "reports/demo-merged/runs.html").read_text()


def test_a_second_export_adds_nothing_and_no_path_or_losers_test_score_is_stored(machines):
    folder = machines["mlp"] / "records/demo"
    assert "Runs added: 0. " in snakemake(machines["mlp"], CONFIG | {"methods": ["mlp"]}, "export")
    (shard,) = read_shards(folder).values()
    assert sorted((run["params"]["lr"], "metrics" in run) for run in shard["runs"]) == [
        (1e-9, False),
        *[(0.05, True)] * 2,
    ]
    text = json.dumps(shard) + (folder / "config.json").read_text()
    assert "/a/private/path" not in text and str(machines["mlp"]) not in text


def mlp_scores(folder):
    archive = Archive(folder)
    source = report_input(make_plan(archive.stored_config()), Results([archive]))
    (cell,) = (cell for cell in source.plan.cells["table2"] if cell.method == "mlp")
    return [record.metrics["test"]["micro_f1"] for record in source.runs_of(cell)]


def test_copies_count_once_and_the_later_of_two_runs_counts_whatever_its_score(records):
    before = mlp_scores(records)
    shutil.copytree(records, records / "from another machine")
    (records / "._made by a Mac.json.gz").write_text("resource fork")
    assert mlp_scores(records) == before and len(before) == 2
    for shard in list(read_shards(records).values()):
        for run in (run for run in shard["runs"] if "metrics" in run):
            run["metrics"]["test"]["micro_f1"] = (0.0, 1.0)[run["seed"] > 0]
            run["provenance"]["finished"] = ("2999", "1999")[run["seed"] > 0]
            # As if this parameter had been added since.
            del run["params"]["select_from"]
        write_shard(records, **shard)
    assert mlp_scores(records) == [0.0, before[1]]


def test_whoever_adds_a_method_trains_it_alone_and_two_versions_of_it_are_never_averaged(machines, records, tmp_path):
    path = shutil.copy(ROOT / "docs/examples/smoothed.py", tmp_path)
    config = CONFIG | {"methods": ["mlp", "mine"], "experiments": ["table2"], "reuse": str(records)}
    config["method_settings"] = CONFIG["method_settings"] | {"mine": {"file": path}}
    # As if the archive's machine had pretrained other features than this one would.
    (features_file,) = records.glob("features-*.safetensors")
    arrays, info = read_arrays(features_file)
    write_arrays(features_file, {"features": -arrays["features"]}, info)
    jobs = planned(snakemake(tmp_path, config, "table2"))
    (taken,) = tmp_path.glob("results/data/*/*/features-*.safetensors")
    np.testing.assert_array_equal(read_arrays(taken)[0]["features"], -arrays["features"])
    assert [name for name in jobs if name.startswith("train")] == ["train mine"] and len(outcomes(tmp_path)) == 2
    rows, theirs = (
        {row["method"]: row for row in read_csv(folder / "reports/demo/tables/table2.csv")}
        for folder in (tmp_path, machines["mlp"])
    )
    assert rows["mlp"] == theirs["mlp"] and rows["mine"]["n"] == "2"

    assert "Runs added: 2." in snakemake(tmp_path, config, "export")
    with Path(path).open("a") as file:
        file.write("# another version\n")
    shard = next(shard for shard in read_shards(records).values() if shard["runs"][0]["method"] == "mine")
    new = shard["runs"][0] | {"method_version": hashlib.sha256(Path(path).read_bytes()).hexdigest()}
    write_shard(records, shard["datasets"], [new])
    source = report_input(plan_of(**config), Results([Archive(records)]))
    (cell,) = (cell for cell in source.plan.cells["table2"] if cell.method == "mine")
    assert [run.status for run in source.runs_of(cell)] == ["ok", "missing"]


@pytest.mark.parametrize("method", OWN_TABLE)
def test_an_export_keeps_the_choice_of_a_tuning_whose_winner_was_trained_again(machines, tmp_path, method):
    (shard,) = read_shards(machines[method] / "records/demo").values()
    for run in shard["runs"]:
        # As if a machine that rounds otherwise had preferred the other point, and stopped before it scored any.
        run["selected_val_micro_f1"] = 0.99 + 0.01 * ("metrics" not in run)
        run["provenance"]["finished"] = "1999"
        run.pop("metrics", None)
    write_shard(tmp_path / "records/demo", **shard)
    config = CONFIG | {"methods": [method], "reuse": "records/demo"}
    experiment = OWN_TABLE[method].removesuffix(".csv")
    snakemake(tmp_path, config, experiment)
    snakemake(tmp_path, config, "export")
    rows = read_csv(tmp_path / "reports/demo/tables" / OWN_TABLE[method])
    (own,) = (row for row in rows if (row["method"], row["metric"]) == (method, "micro_f1"))
    source = report_input(plan_of(**config), Results([Archive(tmp_path / "records/demo")]))
    (merged,) = Study(source).finished(experiment).itertuples()
    assert (merged.status, merged.mean) == ("ok", float(own["mean"]))


def test_an_archives_own_report_shows_an_earlier_version_of_a_method_which_reuse_does_not_take(machines, tmp_path):
    (shard,) = read_shards(machines["mlp"] / "records/demo").values()
    for run in shard["runs"]:
        run["method_version"] = "0"
    write_shard(tmp_path, **shard)
    plan = plan_of(**CONFIG | {"methods": ["mlp"]})
    for is_own_report in (True, False):
        source = report_input(plan, Results([Archive(tmp_path)], takes_unhashed=is_own_report))
        assert Study(source).finished("table2").empty != is_own_report


def test_records_of_other_data_are_refused(records):
    shard = next(iter(read_shards(records).values()))
    shard["datasets"]["demo_mixtures"]["summary"]["sha256"] = "other"
    write_shard(records, **shard)
    with pytest.raises(InputError, match=r"other data or other splits.*'demo_mixtures'"):
        mlp_scores(records)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda content: content[:-20], "not a whole file"),
        (lambda content: b"", "not a whole file"),
        (lambda content: b"<html>", "not a whole file"),
        (lambda content: content.replace(b"\n", b"\r\n"), "not a whole file"),
        (lambda content: gzip.compress(b'{"format_version": 99}'), r"format version 99, .*Upgrade isnn\.$"),
        (lambda content: gzip.compress(gzip.decompress(content).replace(b'"params"', b'"x"')), "not as `export`"),
        (lambda content: gzip.compress(b'{"format_version": 1, "datasets": [], "runs": 3}'), "not as `export`"),
    ],
)
def test_a_damaged_or_newer_file_is_named(records, damage, message):
    path = max(read_shards(records), key=lambda path: path.stat().st_size)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=f"{path.name} .*{message}"):
        mlp_scores(records)


def test_a_config_of_something_else_is_named(tmp_path):
    (tmp_path / "config.json").write_text('{"format_version": 1}')
    with pytest.raises(InputError, match=r"config\.json .*no `config`"):
        Archive(tmp_path).stored_config()


def test_an_empty_folder_is_no_report(tmp_path):
    with pytest.raises(InputError, match="has no records"):
        open_archive(str(tmp_path))


def test_the_map_of_embeddings_is_a_pca_of_their_directions():
    embeddings = np.random.default_rng(0).normal(size=(50, 5)) * [5, 3, 1, 1, 1]
    np.testing.assert_allclose(
        abs(principal_plane(embeddings)), abs(PCA(2).fit_transform(normalize(embeddings))), atol=1e-3
    )
