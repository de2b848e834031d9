"""The command line and the library, as the docs show them."""

import json
import re
import shutil

import networkx as nx
import numpy as np
import pytest
import torch
from helpers import ROOT, node_lists, python, read_csv, toy, write_folder
from user_helpers import run

import isnn
from isnn.io.migrations import FORMAT_VERSION

EXAMPLE = ROOT / "docs/examples/smoothed.py"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_folder(toy(count=120), tmp_path_factory.mktemp("data") / "toy")


@pytest.fixture(scope="module")
def trained(data, tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    result = run(
        "fit",
        data,
        "--method=isnn",
        "--out",
        out,
        "--epochs",
        45,
        "--threads",
        1,
        "--set",
        "gamma=1e-3",
        "--set",
        "inner_steps=3",
    )
    assert "isnn pretraining, seed 0: 100%" in result.stderr
    return out


def test_help_imports_nothing_heavy():
    result = python("-X", "importtime", "-m", "isnn", "--help")
    assert "predict" in result.stdout
    assert not re.search(r"\|\s+(torch|numpy|snakemake)$", result.stderr, re.MULTILINE)


def test_inspect(data):
    summary = json.loads(run("inspect", data, "--json").stdout)
    edges = nx.read_edgelist(data / "edge_list.txt").number_of_edges()
    assert [summary[key] for key in ("nodes", "edges", "subgraphs", "task")] == [60, edges, 120, "multiclass"]
    assert (summary["classes"], summary["splits"]) == (["0", "1", "2"], {"train": 72, "val": 24, "test": 24})
    assert "train 72, val 24, test 24" in run("inspect", data).stdout


def test_the_record_and_the_predictions(trained):
    record = json.loads((trained / "run.json").read_text())
    assert [record[key] for key in ("format_version", "status", "method", "seed", "pretrain_epochs")] == [
        FORMAT_VERSION,
        "ok",
        "isnn",
        0,
        15,
    ]
    assert (record["params"]["gamma"], record["params"]["inner_steps"]) == (0.001, 3)
    assert 15 < record["selected_epoch"] <= 45 and record["seconds_per_epoch"] > 0
    assert {"commit", "versions", "hardware", "dataset_sha256", "features_sha256"} <= set(record["provenance"])
    assert list(read_csv(trained / "predictions.csv")[0]) == ["subgraph", "split", "predicted", "p_0", "p_1", "p_2"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--method", "isn"], "Did you mean 'isnn'"),
        (["--set", "gama=1"], "unknown key 'gama'"),
        (["--set", "gamma=nan"], "gamma: "),
        (["--set", "gamma"], "KEY=VALUE"),
        (["--epochs", "0"], "epochs: "),
        (["--seed", "-1"], "seed: "),
        (["--threads", "0"], "threads: "),
        (["--device", "cuda:64"], "does not exist"),
    ],
)
def test_bad_options_exit_with_2_and_write_nothing(data, tmp_path, options, message):
    assert message in run("fit", data, "--out", tmp_path / "run", "--method=isnn", *options, status=2).stderr
    assert not (tmp_path / "run").exists()


def test_bad_data_exits_with_2_and_writes_nothing(data, tmp_path):
    broken = shutil.copytree(data, tmp_path / "broken")
    (broken / "subgraphs.pth").write_text("1-2\ta\ttrain\n1-999\tb\ttrain\n")
    assert "subgraphs.pth, line 2: the node '999'" in run("fit", broken, "--out", tmp_path / "run", status=2).stderr
    assert "is not a folder" in run("inspect", tmp_path / "absent", status=2).stderr
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("1-2-3-4\n41-42-43-44\n", ["0", "1"]),
        ("nodes\n1 2 3 4\n41 42 43 44\n", ["0", "1"]),
        ("nodes\n1,2,3,4\n41,42,43,44\n", ["0", "1"]),
        ("1-2-3-4\t2\ttest\r\n41-42-43-44\tnew\tval\r\n", ["0", "1"]),
        ("subgraph,node\n" + "".join(f"=a,{v}\nNA,{40 + v}\n" for v in range(1, 5)), ["'=a", "NA"]),
    ],
)
def test_predict_from_a_folder_that_was_moved(trained, tmp_path, text, names):
    moved = shutil.copytree(trained, tmp_path / "moved")
    (tmp_path / "new.txt").write_text(text)
    out, embeddings, evidence = (tmp_path / f"{name}.csv" for name in ("out", "embeddings", "evidence"))
    run("predict", moved, tmp_path / "new.txt", "--out", out, "--embeddings", embeddings, "--evidence", evidence)
    rows = read_csv(out)
    assert (
        ",".join(rows[0]) == "subgraph,predicted,p_0,p_1,p_2,coverage,unfamiliar,trust,in_training,unfamiliar_because"
    )
    assert [(row["subgraph"], row["predicted"]) for row in rows] == list(zip(names, "02", strict=True))
    assert [len(row) for row in read_csv(embeddings)] == [65, 65]
    assert [(row["rank"], row["label"]) for row in read_csv(evidence)] == [(rank, c) for c in "02" for rank in "123"]


def test_predict_takes_a_list_of_nodes_and_gene_sets_with_unknown_members(trained, tmp_path):
    (tmp_path / "hits.txt").write_text("41\n42\n43\n44\n")
    (tmp_path / "sets.gmt").write_text("lost\tna\tx\nhits\tna\t41\t42\t43\t44\ty\n")
    (tmp_path / "table.csv").write_text("Set,IDs\nhits,41 42 43 44\n")
    out = tmp_path / "out.csv"
    run("predict", trained, tmp_path / "hits.txt", "--out", out)
    expected = read_csv(out)
    assert [(row["subgraph"], row["predicted"]) for row in expected] == [("hits", "2")]
    assert "--unknown-nodes drop" in run("predict", trained, tmp_path / "sets.gmt", "--out", out, status=2).stderr
    dropping = run("predict", trained, tmp_path / "sets.gmt", "--out", out, "--unknown-nodes", "drop")
    assert ("'lost'" in dropping.stderr, read_csv(out)) == (True, [expected[0] | {"coverage": "0.8"}])
    run("predict", trained, tmp_path / "table.csv", "--out", out, "--column=subgraph=Set", "--column=nodes=IDs")
    assert read_csv(out) == expected


def test_fit_takes_named_files_and_writes_nothing_if_one_is_bad(data, tmp_path):
    lines = [line.split("\t") for line in (data / "subgraphs.pth").read_text().splitlines()]
    (subgraphs := tmp_path / "sets.csv").write_text(
        "ids,topic\n" + "".join(f"{line[0]}-99,{line[1]}\n" for line in lines)
    )
    (cut := tmp_path / "graph.gml").write_text("graph [ node [")
    options = ["--subgraphs", subgraphs, "--column=nodes=ids", "--column=label=topic", "--unknown-nodes=drop"]
    options += ["--method", "membership", "--epochs", 2, "--out", tmp_path / "run"]
    assert "graph.gml is cut off or is not valid GML" in run("fit", "--edges", cut, *options, status=2).stderr
    assert not (tmp_path / "run").exists()
    run("fit", "--edges", data / "edge_list.txt", *options)
    assert len(read_csv(tmp_path / "run/predictions.csv")) == 120


def test_predict_refuses_bad_input_and_writes_nothing(trained, data, tmp_path):
    (new := tmp_path / "new.txt").write_text("1-2\n1-x\n")
    out = tmp_path / "out.csv"
    assert "new.txt, line 2: the node 'x'" in run("predict", trained, new, "--out", out, status=2).stderr
    assert "no model.json" in run("predict", data, new, "--out", out, status=2).stderr
    assert "absent.txt" in run("predict", trained, tmp_path / "absent.txt", "--out", out, status=2).stderr
    assert "is an input" in run("predict", trained, new, "--out", new, status=2).stderr
    assert (
        "one of a run's own files"
        in run("predict", trained, new, "--out", trained / "predictions.csv", status=2).stderr
    )
    assert list(tmp_path.iterdir()) == [new]


def test_sub2vec_says_that_it_cannot_classify_new_subgraphs():
    model = isnn.SubgraphClassifier("sub2vec", epochs=2, walks=2).fit(toy())
    with pytest.raises(isnn.InputError, match="not there in training"):
        model.predict([[1]])


@pytest.mark.parametrize("task", ["binary", "multilabel"])
def test_the_library_fits_predicts_saves_and_loads(tmp_path, task):
    dataset, state = toy(task, count=120), torch.get_rng_state()
    model = isnn.SubgraphClassifier("isnn", epochs=60, threads=2, gamma=0.001).fit(dataset)
    assert torch.equal(state, torch.get_rng_state()) and torch.get_num_threads() == 1
    new = [range(0, 6), range(20, 26)]
    assert model.predict(new) == (["0", "1"] if task == "binary" else [["0"], ["1"]])
    assert model.embed(new).shape == (2, 64)
    row = dataset.rows("train")[5]
    assert (
        model.nearest(node_lists(dataset, [row]), 1)[0][0].classes
        == np.array(dataset.classes)[dataset.labels[row]].tolist()
    )

    model.save(tmp_path / "model")
    expected, record = model.predict_proba(new), model.record_
    del model
    loaded = isnn.load_model(tmp_path / "model")
    np.testing.assert_array_equal(loaded.predict_proba(new), expected)
    assert (loaded.record_, loaded.classes_, loaded.params["gamma"]) == (record, dataset.classes, 0.001)
    with pytest.raises(isnn.InputError, match="not an empty folder"):
        loaded.save(tmp_path)
    assert {path.suffix for path in (tmp_path / "model").iterdir()} == {".json", ".safetensors", ".csv"}


def test_a_saved_model_runs_a_users_code_only_when_the_file_is_named(data, tmp_path):
    run("fit", data, "--out", tmp_path, "--method", EXAMPLE, "--set", "hops=1", "--epochs", 30, "--threads", 1)
    with pytest.raises(isnn.InputError, match="--method-file"):
        isnn.load_model(tmp_path)
    assert isnn.load_model(tmp_path, EXAMPLE).predict([[41, 42, 43, 44, 45]]) == ["2"]


def test_the_docs_list_the_public_names_and_their_example_runs(tmp_path, monkeypatch):
    page = (ROOT / "docs/library.md").read_text()
    assert all(f"`{name}" in page and getattr(isnn, name).__doc__ for name in isnn.__all__)
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    assert names["model"].predict([[0, 1, 2]]) == ["left"]
    assert EXAMPLE.read_text() in (ROOT / "docs/extending.md").read_text()
