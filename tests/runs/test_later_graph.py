"""A later graph that lacks what the model was trained on is refused."""

from functools import cache

import networkx as nx
import numpy as np
import pytest
from user_helpers import run

import isnn
from isnn.readers.options import ReadOptions
from isnn.runs.later_graph import on_graph_of_files
from isnn.runs.saved_model import SavedModel

CASES = [[f"a{case}_{place}" for place in range(3)] for case in range(20)]
LABELS = ["ordinary", "suspicious"] * 10


def payments(attribute="weight", times=2):
    """Each case is a chain that ends at one shop. The amounts are whole numbers, as sums of repeats are."""
    graph = nx.MultiDiGraph()
    for case, accounts in enumerate(CASES):
        for _ in range(times):
            nx.add_path(graph, [*accounts, "shop"], **{attribute: 700 if case % 2 else 50})
    return graph


@cache
def trained(attribute="weight", times=2, **options):
    graph = payments(attribute, times)
    return isnn.SubgraphClassifier(graph=graph, width=4, trees=4, threads=1, **options).fit(CASES, LABELS)


def both_ways(graph):
    return nx.MultiDiGraph([*graph.edges(data=True), *graph.reverse().edges(data=True)])


@pytest.mark.parametrize("options", [{}, {"repeats": "sum"}])
@pytest.mark.parametrize(
    ("later", "message"),
    [
        (nx.MultiGraph(payments()), "is directed, and the later one is not"),
        (both_ways(payments()), "has every edge both ways"),
        (payments().reverse(), "100% of the model's edges point the other way"),
        (payments("amount"), "has weights, and the later one has none"),
    ],
)
def test_a_lost_direction_or_weight_is_refused(options, later, message):
    with pytest.raises(isnn.InputError, match=message):
        trained(**options).with_graph(later)


@pytest.mark.parametrize("options", [{}, {"repeats": "sum"}])
def test_so_are_lost_repeats_and_new_weights(options):
    model = trained("amount", **options)
    with pytest.raises(isnn.InputError, match="in the later graph no edge repeats"):
        model.with_graph(payments("amount", times=1))
    with pytest.raises(isnn.InputError, match="The later graph has weights, and the model's has none"):
        model.with_graph(payments())


def test_a_dataset_that_was_read_by_another_rule_is_refused():
    merged, unmerged = (isnn.make_dataset(payments(), CASES, LABELS, repeats=rule) for rule in ("max", None))
    with pytest.raises(isnn.InputError, match='leave out repeats="max"'):
        trained().with_graph(merged)
    with pytest.raises(isnn.InputError, match='trained with repeats="sum"'):
        trained(repeats="sum").with_graph(unmerged)


def test_a_model_that_saw_no_repeats_counts_later_ones_once(caplog):
    model = trained(times=1)
    np.testing.assert_array_equal(model.with_graph(payments()).predict_proba(CASES), model.predict_proba(CASES))
    assert "each edge of the later graph counts once" in caplog.text


def test_a_later_table_has_to_state_the_direction_that_the_first_one_did(tmp_path):
    rows = "".join(f"{u},{v}\n" for u, v in payments().edges())
    (tmp_path / "edges.csv").write_text(f"sender,receiver\n{rows}")
    (tmp_path / "neutral.csv").write_text(f"node1,node2\n{rows}")
    cases = "".join(f"{' '.join(nodes)},{label}\n" for nodes, label in zip(CASES, LABELS, strict=True))
    (tmp_path / "subgraphs.csv").write_text(f"nodes,label\n{cases}")
    run("fit", tmp_path, "--out", tmp_path / "run", "--set", "trees=4", "--set", "width=4")
    predict = ["predict", tmp_path / "run", tmp_path / "subgraphs.csv", "--out", tmp_path / "out.csv", "--edges"]
    assert "a table whose header states the direction" in run(*predict, tmp_path / "neutral.csv", status=2).stderr
    run(*predict, tmp_path / "edges.csv")


def test_a_later_table_is_filtered_as_the_first_one_was(tmp_path):
    rows = [f"{u},{v},900" for u, v in payments().edges()] + [f"{nodes[0]},{nodes[2]},100" for nodes in CASES]
    (tmp_path / "edges.csv").write_text("\n".join(["sender,receiver,score", *rows, ""]))
    cases = "".join(f"{' '.join(nodes)},{label}\n" for nodes, label in zip(CASES, LABELS, strict=True))
    (tmp_path / "subgraphs.csv").write_text(f"nodes,label\n{cases}")
    run("fit", tmp_path, "--out", tmp_path / "run", "--where", "score>=700", "--set", "trees=4", "--set", "width=4")
    model = SavedModel(tmp_path / "run")
    later = on_graph_of_files(model, ReadOptions(edges=tmp_path / "edges.csv"))
    assert later.graph.arrows.nnz == 60 and not (later.graph.arrows != model.graph.arrows).nnz
