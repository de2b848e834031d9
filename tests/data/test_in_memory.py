"""make_dataset takes graphs, labels and features as Python's libraries hold them."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import torch
from reader_helpers import FEATURES
from torch_geometric.data import Data
from torch_geometric.utils import from_networkx

from isnn import InputError, make_dataset

GRAPH = nx.path_graph("dcba")
SUBGRAPHS = {"w": ["a"], "x": ["b"], "y": ["c"], "z": ["d"]}
SPLITS = ["train", "train", "train", "val"]
HOT = [[1, 0, 0], [0, 1, 1], [0, 1, 0], [1, 0, 0]]


def label_text(dataset):
    return " ".join("+".join(np.array(dataset.classes)[row]) or "?" for row in dataset.labels)


@pytest.mark.parametrize("subgraphs", [SUBGRAPHS, pd.Series(SUBGRAPHS)])
@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (pd.Series(list("qqrp"), index=list("zyxw")), "p r q q"),
        (pd.Series(list("pqp"), index=list("zxw")), "p q ? p"),
        (pd.Series([0, 1, None, 1], dtype="Int64"), "0 1 ? 1"),
        (pd.Series(["p", "q", None, "q"], dtype="category"), "p q ? q"),
        (pd.DataFrame({"label": list("qqpp")}, index=list("zxyw")), "p q p q"),
        ([0, 1, np.nan, 1.0], "0 1 ? 1"),
        ([np.array(["p"]), np.array(["p", "q"]), ["q", pd.NA], "p"], "p p+q q p"),
        ([[0], [0, 1], [1], [0]], "0 0+1 1 0"),
        *((form(HOT), "0 1+2 1 0") for form in (list, np.array, torch.Tensor, sp.csr_array)),
        (np.array(HOT, bool), "0 1+2 1 0"),
        (pd.DataFrame(HOT, index=list(SUBGRAPHS), columns=list("pqr"))[::-1], "p q+r q p"),
    ],
)
def test_labels(subgraphs, labels, expected):
    dataset = make_dataset(GRAPH, subgraphs, labels, splits=pd.Series(SPLITS, index=list(SUBGRAPHS))[::-1])
    assert (label_text(dataset), dataset.subgraph_ids, dataset.splits[-1]) == (expected, tuple(SUBGRAPHS), 1)


def test_a_series_beside_a_list_is_matched_by_position(caplog):
    labels = pd.Series(list("ppqq"), index=[3, 2, 1, 0])
    assert label_text(make_dataset(GRAPH, list(SUBGRAPHS.values()), labels, splits=SPLITS)) == "p p q q"
    assert "matched by position and not by its index" in caplog.text


def test_a_frame_of_features_is_matched_by_its_index():
    frame = pd.DataFrame(FEATURES, index=list("dcba")).sort_index()
    np.testing.assert_array_equal(
        make_dataset(GRAPH, SUBGRAPHS, "pqpq", splits=SPLITS, features=frame).features, FEATURES
    )
    unnamed = make_dataset(GRAPH, SUBGRAPHS, "pqpq", splits=SPLITS, features=pd.DataFrame(FEATURES))
    np.testing.assert_array_equal(unnamed.features, FEATURES)
    with pytest.raises(InputError, match="lacks the nodes 'a'"):
        make_dataset(GRAPH, SUBGRAPHS, "pqpq", splits=SPLITS, features=frame[1:])


def test_from_networkx_keeps_its_weights():
    graph = nx.karate_club_graph()
    dataset = make_dataset(from_networkx(graph), [[0], [1], [2], [3]], "pqpq", splits=SPLITS)
    np.testing.assert_array_equal(dataset.adjacency.toarray(), nx.to_numpy_array(graph))


@pytest.mark.filterwarnings("ignore:Sparse")
def test_a_data_may_have_weights_in_edge_attr_an_adj_t_and_a_sparse_x():
    ends = torch.tensor([[0, 1, 1, 2], [1, 0, 2, 1]])
    weights = torch.tensor([2.0, 2, 5, 5])
    features = torch.eye(3).to_sparse()
    adjacency = torch.sparse_coo_tensor(ends, weights, check_invariants=True).to_sparse_csr()
    for data in (Data(features, ends, edge_attr=weights[:, None]), Data(features, adj_t=adjacency)):
        dataset = make_dataset(data, [[0], [1], nx.path_graph(3).nodes], "pqp", splits=SPLITS[1:])
        assert dataset.adjacency.toarray().tolist() == [[0, 2, 0], [2, 0, 5], [0, 5, 0]]
        np.testing.assert_array_equal(dataset.features, np.eye(3))


def test_the_advice_for_an_unknown_node_can_be_followed():
    subgraphs = SUBGRAPHS | {"w": ["a", "e"]}
    with pytest.raises(InputError, match="unknown_nodes"):
        make_dataset(GRAPH, subgraphs, "pqpq", splits=SPLITS)
    dropped, isolated = (
        make_dataset(GRAPH, subgraphs, "pqpq", splits=SPLITS, unknown_nodes=x) for x in ("drop", "isolate")
    )
    assert dropped.sha256 == make_dataset(GRAPH, SUBGRAPHS, "pqpq", splits=SPLITS).sha256
    assert isolated.node_ids == tuple("dcbae")


def test_networkx_torch_geometric_and_scipy_give_the_same_dataset():
    graph = nx.Graph([(0, 1, {"weight": 2.0}), (1, 2), (2, 3), (3, 3)])
    dense = nx.to_numpy_array(graph)
    index = torch.tensor(np.array(np.nonzero(dense)))
    data = Data(x=torch.tensor(FEATURES), edge_index=index, edge_weight=torch.tensor(dense[dense > 0]))
    rest = ([[0, 1], np.array([2]), torch.tensor([1, 3])], np.array([0, 1, 0]))
    datasets = [
        make_dataset(one, *rest, splits=["train", "train", "val"], features=None if one is data else FEATURES)
        for one in (graph, data, sp.csr_matrix(dense), sp.coo_array(np.triu(dense)), nx.MultiGraph(graph))
    ]
    np.testing.assert_array_equal(datasets[0].adjacency.toarray(), dense)
    assert len({dataset.sha256 for dataset in datasets}) == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"graph": np.eye(3)}, "Expected a networkx graph"),
        ({"graph": sp.csr_array(-np.eye(3))}, "weight -1"),
        ({"subgraphs": [[0], [9], [2]]}, "Subgraph 1: the node '9'"),
        ({"subgraphs": [[0], [], [2]]}, "Subgraph 1: no members are given"),
        ({"subgraphs": [0, 1, 2]}, "Subgraph 0: expected a collection"),
        ({"subgraphs": np.eye(3, dtype=int)}, "are masks"),
        ({"subgraphs": list(torch.eye(3, dtype=bool))}, "are masks"),
        ({"subgraphs": sp.eye_array(3)}, "are masks"),
        ({"subgraphs": [{0: 0.5}, {1: 2}, {2: 0}]}, "Subgraph 0 gives a value for each node"),
        ({"graph": Data(edge_index=torch.tensor([[0], [1]]), edge_attr=torch.ones(1, 2), num_nodes=3)}, "edge_attr"),
        ({"labels": "ab"}, "3 subgraphs and 2 labels"),
        ({"labels": 2 * np.eye(3)}, "2 axes"),
        ({"features": np.zeros((2, 2))}, "2 rows, and the graph has 3"),
    ],
)
def test_bad_python_input(changes, message):
    good = {
        "graph": nx.path_graph(3),
        "subgraphs": [[0], [1], [2]],
        "labels": "aba",
        "splits": ["train", "train", "val"],
    }
    with pytest.raises(InputError, match=message):
        make_dataset(**good | changes)


@pytest.mark.parametrize(
    ("edge_index", "message"),
    [([[0, 1], [1, 2], [2, 0]], "edge_index.T"), ([0, 1, 2], "two rows"), ([[0, 1], [1, 7]], "the nodes 0 to 7")],
)
def test_an_edge_index_of_the_wrong_shape_is_named(edge_index, message):
    with pytest.raises(InputError, match=message):
        make_dataset(Data(edge_index=torch.tensor(edge_index), num_nodes=3), [[0], [1]], "ab")
