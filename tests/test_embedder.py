"""Embeddings that need no label, from the command line and from the transformer."""

import copy

import networkx as nx
import numpy as np
import pandas as pd
import payment_tasks as tasks
import pytest
from helpers import node_lists, toy, write_folder
from sklearn.cluster import KMeans
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from user_helpers import run

import isnn


@pytest.mark.parametrize(
    ("rule", "parts"), [(tasks.region, None), (tasks.star_or_path, None), (tasks.fan_in_or_out, "shape")]
)
def test_in_a_pipeline_the_nearest_subgraphs_share_place_shape_or_direction(rule, parts):
    planter, labels = tasks.planted(rule, 120)
    embedder = isnn.SubgraphEmbedder(planter.graph, parts=parts, repeats="sum")
    assert (
        cross_val_score(make_pipeline(embedder, KNeighborsClassifier(3)), planter.subgraphs, labels, cv=2).min() > 0.9
    )


def test_the_members_part_estimates_what_two_subgraphs_share():
    rng = np.random.default_rng(0)
    subgraphs = [range(20), range(10, 30), *(rng.choice(np.arange(30, 5000), 20, replace=False) for _ in range(200))]
    vectors = isnn.SubgraphEmbedder(nx.path_graph(5000), parts="members").fit_transform(subgraphs)
    assert vectors[0] @ vectors[1] == pytest.approx(0.5, abs=0.15) and np.abs(vectors[2:] @ vectors[0]).max() < 0.25


def test_the_command_needs_no_labels_ignores_any_and_agrees_with_the_transformer(tmp_path):
    dataset = toy()
    data, subgraphs = write_folder(dataset, tmp_path / "data"), node_lists(dataset, range(60))
    run("embed", data, "--out", tmp_path / "labelled.csv")
    (data / "subgraphs.pth").unlink()
    (data / "subgraphs.csv").write_text("nodes\n" + "".join(" ".join(nodes) + "\n" for nodes in subgraphs))
    run("embed", data, "--out", tmp_path / "bare.csv")
    assert (tmp_path / "bare.csv").read_bytes() == (tmp_path / "labelled.csv").read_bytes()

    (data / "labels.csv").write_text("subgraph,label,split\n0,Case,early\n1,case,late\n")
    run("embed", data, "--out", tmp_path / "bare.csv")
    table = pd.read_csv(tmp_path / "bare.csv", index_col="subgraph")
    clusters = KMeans(3, n_init=3, random_state=0).fit_predict(table)
    assert adjusted_rand_score(dataset.labels.argmax(axis=1), clusters) > 0.9
    graph = nx.read_edgelist(data / "edge_list.txt", nodetype=int)
    embedder = isnn.SubgraphEmbedder(nx.to_scipy_sparse_array(graph, range(60)), features=dataset.features).fit(
        subgraphs
    )
    assert list(embedder.get_feature_names_out()) == list(table) and "features5" in table
    np.testing.assert_allclose(embedder.transform(subgraphs[7:9]), table[7:9], atol=1e-5)

    assert "is an input" in run("embed", data, "--out", data / "subgraphs.csv", status=2).stderr
    assert "Did you mean 'place'" in run("embed", data, "--out", tmp_path / "x.csv", "--parts", "plac", status=2).stderr


def test_a_descriptors_column_has_its_name_and_no_name_occurs_twice():
    planter, _ = tasks.planted(tasks.fan_in_or_out, 30)
    embedder = isnn.SubgraphEmbedder(planter.graph).set_output(transform="pandas")
    table = embedder.fit_transform(planter.subgraphs)
    assert table.columns.is_unique and all(name.isidentifier() for name in table)
    graph = nx.Graph(planter.graph)
    densities = [nx.density(graph.subgraph(nodes)) for nodes in planter.subgraphs]
    assert table["shape_density"].corr(pd.Series(densities), "spearman") == pytest.approx(1)


def test_a_stored_embedder_keeps_its_numbered_columns():
    """A later step of its pipeline may check their names."""
    embedder = isnn.SubgraphEmbedder(nx.path_graph(9), parts="shape").fit([[0, 1], [2, 5, 6]])
    del embedder.embedding_.column_names
    assert list(copy.deepcopy(embedder).get_feature_names_out()[:2]) == ["shape0", "shape1"]


def test_refusals():
    embedder = isnn.SubgraphEmbedder(nx.path_graph(5))
    with pytest.raises(NotFittedError):
        embedder.transform([[0]])
    with pytest.raises(isnn.InputError, match="the node '9' is not in the graph"):
        embedder.fit([[0, 1], [2]]).transform([[9]])
    with pytest.raises(isnn.InputError, match="has no member in the graph"):
        embedder.set_params(unknown_nodes="drop").transform([[1], [9]])
    with pytest.raises(isnn.InputError, match="no node features"):
        embedder.set_params(parts=["features"]).fit([[0]])
