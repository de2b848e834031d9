"""When a graph is directed, and what becomes of edges that are listed several times."""

import json

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
import torch
from torch_geometric.data import Data
from user_helpers import run

from isnn import InputError, load_dataset, make_dataset
from isnn.readers.graph_files import read_graph
from isnn.readers.input_file import InputFile
from isnn.readers.options import ReadOptions

SUBGRAPHS = "subgraph,nodes,label,split\na,0 1,x,train\nb,1 2,y,train\nc,2,x,val\n"
RING = [(node, (node + 1) % 200) for node in range(200)]
BACK = [(v, u) for u, v in RING]


def folder_of(folder, rows, header="source,target"):
    folder.mkdir(exist_ok=True)
    (folder / "subgraphs.csv").write_text(SUBGRAPHS)
    (folder / "edges.csv").write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n")
    return folder


def from_object(graph, **options):
    return make_dataset(graph, [[0, 1], [1, 2], [2]], list("xyx"), splits=["train", "train", "val"], **options)


@pytest.mark.parametrize(("both_ways", "directed"), [(0, False), (2, False), (20, True), (180, True), (200, False)])
def test_a_table_is_directed_if_a_real_share_of_its_edges_stand_both_ways_but_not_all(tmp_path, both_ways, directed):
    folder_of(tmp_path, RING + BACK[:both_ways])
    assert load_dataset(tmp_path).summary()["directed"] == directed
    assert load_dataset(tmp_path, directed=False).arrows is None
    arrows = load_dataset(tmp_path, directed=True).arrows
    assert set(zip(*arrows.nonzero(), strict=True)) == {*RING, *BACK[:both_ways]}


@pytest.mark.parametrize("both_ways", [0, 2, 20, 200])
@pytest.mark.parametrize("header", ["sender,receiver", "From,To", "payer_id,payee_id", "FromNodeId,ToNodeId"])
def test_a_header_states_a_direction_however_many_edges_stand_both_ways(tmp_path, header, both_ways):
    dataset = load_dataset(folder_of(tmp_path, RING + BACK[:both_ways], header))
    assert set(zip(*dataset.arrows.nonzero(), strict=True)) == {*RING, *BACK[:both_ways]}
    assert not dataset.edge_reading.is_assumed_undirected
    assert load_dataset(tmp_path, directed=False).arrows is None


@pytest.mark.parametrize(
    ("source", "target", "directed"),
    [
        ("nameOrig", "nameDest", True),
        ("From Account", "To Account", True),
        ("CUSTOMER", "PAYEE_IBAN", True),
        ("subject_a", "subject_b", False),
        ("topic", "token", False),
        ("parent 1", "parent 2", False),
    ],
)
def test_columns_that_the_user_names_state_a_direction_by_their_words(tmp_path, source, target, directed):
    folder_of(tmp_path, RING, f"{source},{target}")
    assert (load_dataset(tmp_path, column={"source": source, "target": target}).arrows is not None) == directed


@pytest.mark.parametrize("repeats", ["once", "sum", "max"])
def test_the_papers_methods_get_one_graph_whatever_the_columns_are_called(tmp_path, repeats):
    rng = np.random.default_rng(0)
    rows = [(u, v, rng.uniform(1, 9)) for u, v in RING * 2 + BACK[:3] * 2]
    neutral, stated = (
        load_dataset(folder_of(tmp_path / header, rows, f"{header},weight"), repeats=repeats)
        for header in ("source,target", "sender,receiver")
    )
    assert neutral.arrows is None and stated.as_the_papers_methods_see_it().sha256 == neutral.sha256


@pytest.mark.parametrize(
    ("header", "extra", "directed"),
    [("Source,Target,Type", "Undirected", False), ("Source,Target,Type", "Directed", True)],
)
def test_gephis_column_says_more_than_the_rows(tmp_path, header, extra, directed):
    rows = RING if directed else RING + BACK[:50]
    dataset = load_dataset(folder_of(tmp_path, [(*row, extra) for row in rows], header))
    assert (dataset.arrows is not None) == directed and not dataset.edge_reading.is_assumed_undirected


def test_inspect_says_that_a_table_of_one_way_edges_was_read_as_undirected_and_names_the_option(tmp_path):
    folder_of(tmp_path, RING)
    assert "read as undirected, as it lists its edges one way; if they have a direction, give --directed" in (
        run("inspect", tmp_path).stdout
    )
    assert json.loads(run("inspect", tmp_path, "--directed", "--json").stdout)["directed"]
    assert "--directed" not in run("inspect", tmp_path, "--undirected").stdout


@pytest.mark.parametrize("repeats", [None, "once", "sum", "max"])
def test_nothing_of_an_undirected_graph_depends_on_the_rows_way_or_order(tmp_path, repeats):
    rng = np.random.default_rng(0)
    rows = [(u, v, 1 + u % 3) for u, v in RING] * 2 + [(5, 5, 2)]
    rows += [(u, v, rng.integers(1, 9)) for u, v in RING[:40]] if repeats else []
    turned = [(v, u, weight) if rng.random() < 0.5 else (u, v, weight) for u, v, weight in rng.permutation(rows)]
    first, second = (
        load_dataset(folder_of(tmp_path / name, own, "source,target,weight"), directed=False, repeats=repeats)
        for name, own in {"first": rows, "second": turned}.items()
    )
    assert first.sha256 == second.sha256 and first.edge_reading == second.edge_reading


ROWS = [(0, 1, 1), (0, 1, 5), (1, 0, 12), (1, 2, 4), (2, 2, 3), (2, 2, 1)]


@pytest.mark.parametrize(
    ("repeats", "undirected", "arrows"),
    [
        ("once", [6, 4, 2], [3, 12, 4, 2]),
        ("sum", [18, 4, 4], [6, 12, 4, 4]),
        ("max", [12, 4, 3], [5, 12, 4, 3]),
    ],
)
def test_a_worked_example_of_each_rule_in_a_file_and_in_each_object(tmp_path, repeats, undirected, arrows):
    folder_of(tmp_path, ROWS, "source,target,weight")
    multigraph = nx.MultiDiGraph([(u, v, {"weight": weight}) for u, v, weight in ROWS])
    table = torch.tensor(ROWS)
    data = Data(edge_index=table[:, :2].T, edge_weight=table[:, 2], num_nodes=3)
    for directed in (False, True):
        options = {"repeats": repeats, "directed": directed}
        for dataset in (
            load_dataset(tmp_path, **options),
            *(from_object(one, **options) for one in (multigraph, data)),
        ):
            found = dataset.arrows if directed else sp.triu(dataset.adjacency, format="csr")
            assert found.data.tolist() == (arrows if directed else undirected)


def test_different_weights_are_refused_until_a_rule_is_given(tmp_path):
    folder_of(tmp_path, ROWS, "source,target,weight")
    message = run("inspect", tmp_path, status=2).stderr
    assert "line 3: the edge '0 1' has the weight 5 here and 1 on line 2" in message and "--repeats sum" in message
    with pytest.raises(InputError, match='repeats="sum"'):
        from_object(nx.MultiGraph([(u, v, {"weight": weight}) for u, v, weight in ROWS]))
    assert "'once', 'sum' or 'max'" in run("inspect", tmp_path, "--repeats", "mean", status=2).stderr


def test_two_directions_with_two_weights_name_the_option_that_keeps_both(tmp_path):
    folder_of(tmp_path, [(0, 1, 1), (1, 0, 2), (1, 2, 1), (2, 1, 1)], "source,target,weight")
    assert "If the two directions are two edges, give --directed." in run("inspect", tmp_path, status=2).stderr
    assert load_dataset(tmp_path, directed=True).arrows.data.tolist() == [1, 2, 1, 1]


def graph_in(folder, **options):
    return read_graph(InputFile(folder / "edges.csv", "edges", ReadOptions(**options)))


def entries(matrix):
    return dict(matrix.todok().items())


def test_repeats_are_kept_beside_the_graph_unless_a_rule_merges_them(tmp_path, caplog):
    folder_of(tmp_path, RING + RING[:1] * 4 + BACK[:1])
    graph = graph_in(tmp_path)
    assert graph.adjacency.max() == 1 and entries(graph.edge_repeats) == {(0, 1): 5, (1, 0): 5}
    assert entries(graph_in(tmp_path, directed=True).edge_repeats) == {(0, 1): 4}
    summed, once = (graph_in(tmp_path, repeats=rule) for rule in ("sum", "once"))
    assert summed.adjacency[0, 1] == 6 and once.adjacency.max() == 1
    assert summed.edge_repeats is None and once.edge_repeats is None and not caplog.text


def test_payments_of_different_amounts_need_no_rule(tmp_path):
    graph = graph_in(folder_of(tmp_path, ROWS, "sender,receiver,weight"))
    assert entries(graph.arrows) == {(0, 1): 3, (1, 0): 12, (1, 2): 4, (2, 2): 2}
    assert entries(graph.edge_repeats) == {(0, 1): 1, (2, 2): 1}


def test_a_third_column_with_no_name_is_not_taken_for_the_amounts_of_repeats(tmp_path):
    folder_of(tmp_path, [(u, v, 1 + row % 7) for row, (u, v) in enumerate(RING * 2)], header="")
    with pytest.raises(InputError, match="has the weight"):
        graph_in(tmp_path, directed=True)


def test_the_second_way_of_a_symmetric_table_or_matrix_is_no_repeat(tmp_path, caplog):
    assert graph_in(folder_of(tmp_path, RING + BACK)).edge_repeats is None
    matrix = nx.to_scipy_sparse_array(nx.Graph(RING))
    assert from_object(matrix, repeats="sum").adjacency.max() == from_object(matrix).adjacency.max() == 1
    assert not caplog.text


def test_an_object_says_whether_it_is_directed():
    cycle = nx.DiGraph([(0, 1), (1, 2), (2, 0)])
    matrix = nx.to_scipy_sparse_array(cycle)
    assert from_object(cycle).sha256 == from_object(matrix).sha256 and from_object(cycle).arrows.nnz == 3
    assert from_object(cycle, directed=False).arrows is None
    assert from_object(sp.triu(matrix + matrix.T)).sha256 == from_object(cycle.to_undirected()).sha256


def test_isolated_members_and_a_shuffle_keep_the_arrows_in_step_with_the_edges():
    graph = nx.gnp_random_graph(12, 0.3, seed=0, directed=True)
    dataset = make_dataset(
        graph, [[0, 99], [1], [2]], list("xyx"), splits=["train"] * 2 + ["val"], unknown_nodes="isolate"
    )
    for one in (dataset, dataset.with_graph_shuffled(0)):
        assert one.arrows.shape == (13, 13) and not (one.arrows.maximum(one.arrows.T) != one.adjacency).nnz
