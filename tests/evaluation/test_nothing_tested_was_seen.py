"""No default tests a subgraph on a model that has seen its relatives, its group or its future."""

import json
import re
import shlex

import networkx as nx
import numpy as np
import pytest
from helpers import read_csv
from sklearn.metrics import average_precision_score
from user_helpers import paragraphs, run

import isnn
from isnn.data.dataset import read_prepared, write_prepared
from isnn.data.folds import make_folds
from isnn.io.files import write_csv
from isnn.runs.held_out import read_held_out

NODES = 3000
QUICK = ("--methods", "membership", "--jobs", 1, "--folds", 3)
SMALL_AUTO = ("--set", "trees=8", "--set", "inner_folds=2")


def write(folder, subgraphs, labels, nodes=NODES, **columns):
    write_csv(folder / "edges.csv", ["source", "target"], nx.path_graph(nodes).edges)
    columns = {"nodes": [" ".join(map(str, members)) for members in subgraphs], "label": labels} | columns
    write_csv(folder / "subgraphs.csv", list(columns), zip(*columns.values(), strict=True))
    return folder


def evaluated(folder, *options):
    run("evaluate", folder, "--out", folder / "out", *QUICK, *options)
    return json.loads((folder / "out/answer.json").read_text())


def families(count, size, shared=18, own=2):
    """Return subgraphs, their families, and labels that are a coin flip for each family."""
    rng = np.random.default_rng(0)
    cores = np.array([rng.choice(NODES, shared, replace=False) for _ in range(count)])
    family = np.arange(count).repeat(size)
    subgraphs = np.hstack([cores[family], rng.integers(NODES, size=(len(family), own))])
    return subgraphs, family, rng.permutation(np.arange(count) % 2)[family]


def labs(count):
    return np.random.default_rng(1).integers(12, size=count)


@pytest.mark.parametrize("column", ["group", "fold"])
def test_near_copies_in_other_groups_or_folds_are_left_out_of_training_and_counted(tmp_path, column):
    subgraphs, family, labels = families(100, 4)
    lab = labs(400) % (3 if column == "fold" else 12)
    found = evaluated(write(tmp_path, subgraphs, labels, **{column: lab}))
    assert found["predictable"] is not True and found["score"]["mean"] < 0.62

    held_out = read_held_out(tmp_path / "out/model")
    expected = []
    for fold, is_trained in enumerate(held_out.trained):
        is_tested = held_out.folds == fold
        assert not set(lab[is_tested]) & set(lab[~is_tested])
        assert (is_trained == ~np.isin(family, family[is_tested])).all()
        expected.append(int((~is_trained & ~is_tested).sum()))
    assert found["relatives_left_out"] == expected
    (said,) = [text for text in paragraphs(tmp_path / "out/report.html") if text.startswith("Each fold's")]
    assert f"left out {np.mean(expected):.0f} of its 267" in said and said in found["notes"]


def test_groups_none_turns_that_off_and_says_what_the_score_rests_on(tmp_path):
    subgraphs, _, labels = families(100, 4)
    found = evaluated(write(tmp_path, subgraphs, labels, group=labs(400)), "--groups", "none")
    assert found["score"]["mean"] > 0.9 and found["relatives_left_out"] == [0, 0, 0]
    assert found["warnings"][0].startswith("The score may be too good for unrelated subgraphs")


@pytest.mark.parametrize(("shared", "own"), [(18, 2), (6, 7), (12, 0)])
def test_a_large_family_is_left_out_whole_even_for_one_tested_row_and_so_it_is_in_the_controls(tmp_path, shared, own):
    subgraphs, family, labels = families(20, 90, shared, own)
    lab = np.where(np.arange(1800) % 180 == 0, 0, 1 + labs(1800))
    dataset = isnn.make_dataset(nx.path_graph(NODES), subgraphs, labels, groups=lab, covariates={"age": lab})
    write_prepared(tmp_path / "control", dataset.with_covariates_and_sizes_alone())
    for one in (dataset, read_prepared(tmp_path / "control")):
        trained = one.with_fold_held_out(np.minimum(lab, 1), 0, validates=False).rows("train")
        assert trained.tolist() == np.flatnonzero(family % 2).tolist()


def test_small_groups_that_share_relatives_are_held_out_together_so_that_no_row_is_lost():
    subgraphs, _, labels = families(60, 4)
    dataset = isnn.make_dataset(nx.path_graph(NODES), subgraphs, labels, groups=np.arange(240) // 2)
    folds = make_folds(dataset, np.arange(240), 5, 0, str)
    assert not np.ptp(folds.reshape(60, 4), axis=1).any()
    assert len(dataset.with_fold_held_out(folds, 0, validates=False).rows("train")) == 192


def test_relatives_are_found_where_all_of_a_subgraphs_closest_are_in_its_own_family():
    patients, _, labels = families(30, 2, shared=8, own=12)
    rng = np.random.default_rng(1)
    samples = np.hstack([patients.repeat(12, axis=0), rng.integers(NODES, size=(720, 1))])
    dataset = isnn.make_dataset(nx.path_graph(NODES), samples, labels.repeat(12))
    assert (dataset.groups // 24 == np.arange(720) // 24).all() and len(set(dataset.groups)) == 30


def test_fit_trains_auto_on_all_but_the_test_rows_and_their_relatives(tmp_path):
    subgraphs, family, labels = families(50, 4)
    write(tmp_path / "data", subgraphs, labels, group=labs(200))
    said = run("fit", tmp_path / "data", "--out", tmp_path / "run", *SMALL_AUTO).stdout
    splits = np.array([row["split"] for row in read_csv(tmp_path / "run/splits.csv")])
    is_tested = splits == "test"
    assert is_tested.tolist() == (isnn.load_dataset(tmp_path / "data").splits == 2).tolist()
    assert ((splits == "train") == ~np.isin(family, family[is_tested])).all()
    assert f"Training left out {(splits == 'unlabelled').sum()} labelled subgraphs" in said
    held_out = read_held_out(tmp_path / "run")
    for row, model in zip(held_out.rows, held_out.folds, strict=True):
        assert family[row] not in family[held_out.trained[model]]


@pytest.mark.parametrize("copies", [20, 10])
def test_a_few_tested_rows_of_a_rare_class_with_a_relative_get_the_score_without_them(tmp_path, copies):
    rng = np.random.default_rng(0)
    rings, _, _ = families(20, 5, shared=11, own=1)
    subgraphs = np.vstack([rings, rng.integers(NODES, size=(1000, 12))])
    rows = np.arange(1100)
    is_tested = rows % 5 == 0
    is_copy = is_tested & (rows < 5 * copies)
    subgraphs[is_tested & ~is_copy] = rng.integers(NODES, size=(220 - copies, 12))
    write(tmp_path, subgraphs, np.where(rows < 100, "fraud", "ok"), split=np.where(is_tested, "test", "train"))
    found = evaluated(tmp_path)

    assert found["predictable"] is not True and "the 220 subgraphs of the given test split" in found["score"]["on"]
    assert any("too good for unrelated subgraphs" in text for text in found["warnings"])
    without = found["score_without_relatives"]
    if copies == 10:
        scores = np.array([float(row["p_fraud"]) for row in read_csv(tmp_path / "out/predictions.csv")])
        expected = average_precision_score(np.arange(10, 220) < 20, scores[10:])
        assert without["mean"] == pytest.approx(expected) and expected < 0.2 < 0.5 < found["score"]["mean"]
        assert f"Without them, the average precision for “fraud” is {expected:.3f}" in " ".join(found["warnings"])
    else:
        assert (without["subgraphs"], without["mean"]) == (200, None)


def test_cases_with_a_timestamp_are_scored_on_the_last_weeks(tmp_path):
    rng, rows = np.random.default_rng(0), np.arange(600)
    weeks, is_fraud = rows // 20, rows % 2 == 1
    subgraphs = rng.integers(200, NODES, size=(600, 6))
    subgraphs[is_fraud, :2] = 6 * weeks[is_fraud, None] + rng.integers(6, size=(300, 2))
    found = evaluated(
        write(tmp_path, subgraphs, is_fraud, timestamp=1_700_000_000 + 30_000 * rows, split=["train"] * 600)
    )
    assert found["score"]["mean"] < 0.6 and found["score"]["on"] == "the 120 latest subgraphs, from 1714400000 on"
    assert [int(row["subgraph"]) for row in read_csv(tmp_path / "out/predictions.csv")] == list(range(480, 600))
    assert any(text.startswith("The latest subgraphs differ from the rest") for text in found["warnings"])


def test_the_command_that_is_printed_for_a_covariate_that_looks_like_a_group_runs(tmp_path):
    rng, rows = np.random.default_rng(0), np.arange(60)
    sites = [f"site{row % 6}" for row in rows]
    write(tmp_path / "data", rng.integers(200, size=(60, 3)), rows % 2, 200, site=sites, age=rng.random(60))
    options = ["--covariates", "age,Site", *SMALL_AUTO, "--out", f"{tmp_path / 'run'}/"]
    printed = re.search(r"^    isnn (.*)$", run("fit", tmp_path / "data", *options).stdout, re.MULTILINE)[1]
    assert "“site” held out whole" in " ".join(run(*shlex.split(printed)).stdout.split())
    assert "--covariates age" in printed and (tmp_path / "run-grouped/run.json").exists()
