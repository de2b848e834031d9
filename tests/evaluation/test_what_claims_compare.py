"""A claim names what was compared, and does not change with the metric."""

import json

import networkx as nx
import numpy as np
import pytest
from helpers import read_csv
from user_helpers import paragraphs, run

from isnn.io.files import write_csv
from isnn.methods import registry
from isnn.methods.auto import limits


@pytest.fixture(autouse=True)
def small_auto(monkeypatch):
    resolve = registry.resolve
    small = {"trees": 8, "inner_folds": 2}
    monkeypatch.setattr(registry, "resolve", lambda name, params: resolve(name, small if name == "auto" else params))


def evaluated(folder, *options):
    said = run("evaluate", folder, "--out", folder / "out", "--folds", 3, "--jobs", 1, *options).stdout
    return json.loads((folder / "out/answer.json").read_text()), " ".join(said.split())


def write(folder, graph, subgraphs, **columns):
    write_csv(folder / "edges.csv", ["source", "target"], graph.edges)
    columns["nodes"] = [" ".join(map(str, nodes)) for nodes in subgraphs]
    write_csv(folder / "subgraphs.csv", list(columns), zip(*columns.values(), strict=True))
    return folder


def test_a_label_that_is_the_subgraphs_size_earns_the_graph_no_credit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "left_out", lambda problem, params: ["It left this out."])
    rng, labels = np.random.default_rng(0), np.arange(120) % 2
    subgraphs = [rng.choice(400, 4 + 6 * label, replace=False) for label in labels]
    write(tmp_path, nx.random_regular_graph(3, 400, seed=0), subgraphs, label=labels, age=rng.integers(80, size=120))
    found, said = evaluated(tmp_path, "--covariates", "age", "--methods", "auto")
    assert (found["predictable"], found["graph_helps"], found["adds_to_covariates"]) == (True, False, False)
    assert "With nothing but the covariates and each subgraph's size, the AUROC of auto is 1.000" in said
    for note in ("The graph was read as undirected", "too large for auto to use in full. It left this out."):
        assert note in " ".join(found["notes"]) and note in " ".join(paragraphs(tmp_path / "out/report.html"))


def test_one_class_in_four_leads_with_its_average_precision_and_no_metric_changes_a_claim(tmp_path):
    rng = np.random.default_rng(0)
    is_rare = np.arange(400) % 4 == 0
    # The graph ranks the rare class higher, but hardly ever makes it the likelier one.
    is_joined = rng.random(400) < np.where(is_rare, 0.9, 0.35)
    graph = nx.Graph([(node, 800 + node % 7) for node in range(800)])
    graph.add_edges_from((2 * row, 2 * row + 1) for row in np.flatnonzero(is_joined).tolist())
    write(tmp_path, graph, np.arange(800).reshape(400, 2), label=np.where(is_rare, "complex", "decoy"))
    usual, said = evaluated(tmp_path)
    assert "The score to report: average precision for “complex”" in said and usual["graph_helps"] is True
    assert {row["metric"] for row in read_csv(tmp_path / "out/tables/graph.csv")} == {"auroc"}
    found, _ = evaluated(tmp_path, "--metric", "micro_f1")
    assert found["score"]["mean"] < found["score"]["majority"] + 0.02
    assert all(found[key] == usual[key] for key in ("predictable", "graph_helps", "comparisons"))
