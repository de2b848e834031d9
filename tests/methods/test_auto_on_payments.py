"""`auto` on tasks that differ only in direction, in repeats, in a covariate with the shape, or on new nodes."""

from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import payment_tasks as tasks
import pytest
from helpers import fit
from sklearn.model_selection import cross_val_score

import isnn
from isnn.graph.problem import Problem
from isnn.methods.auto.covariates import CODE_WIDTH, category_flags, covariate_views
from isnn.readers.covariates import UNSEEN

SMALL = {"width": 16, "trees": 40, "threads": 1}


def score_of(dataset, folder):
    return fit(dataset, folder, "auto", width=16, trees=40)["metrics"]["test"]["micro_f1"]


@pytest.mark.parametrize(
    "rule",
    [tasks.chain_or_not, tasks.fan_in_or_out, tasks.closed_cycle, tasks.from_here_to_there, tasks.passes_through],
)
def test_it_finds_what_only_direction_shows(tmp_path, rule):
    assert score_of(tasks.dataset_of(*tasks.planted(rule, 160)), tmp_path) >= 0.95


@pytest.mark.parametrize("rule", [tasks.one_edge_six_times, tasks.paid_in_six_parts])
def test_it_finds_what_only_repeats_show(tmp_path, rule):
    assert score_of(tasks.dataset_of(*tasks.planted(rule, 120), directed=False), tmp_path) >= 0.95


def cases_of(folder, payments_of, header="sender,receiver", **options):
    """Write 80 cases of five accounts, of two classes in turn, and read them with no option but those given."""
    rng = np.random.default_rng(0)
    payments, cases = [header], ["subgraph,nodes,label"]
    for case in range(80):
        accounts = [f"a{case}_{place}" for place in range(5)]
        payments += [",".join(map(str, row)) for row in payments_of(accounts, case % 2)]
        payments.append(f"{accounts[1]},shop{rng.integers(8)}" + ",50" * header.endswith("amount"))
        cases.append(f"c{case},{' '.join(accounts)},class{case % 2}")
    (folder / "edges.csv").write_text("\n".join(payments) + "\n")
    (folder / "subgraphs.csv").write_text("\n".join(cases) + "\n")
    return isnn.load_dataset(folder, **options)


def test_a_table_in_which_nobody_pays_back_is_directed_by_its_header(tmp_path):
    def in_or_out(accounts, collects):
        return [(other, accounts[0]) if collects else (accounts[0], other) for other in accounts[1:]]

    assert score_of(cases_of(tmp_path, in_or_out), tmp_path / "run") == 1


def test_it_tells_one_payment_from_several_that_add_up_to_the_same(tmp_path):
    def whole_or_in_parts(accounts, is_split):
        return [(*pair, amount) for pair in pairwise(accounts) for amount in ([100, 200, 300] if is_split else [600])]

    dataset = cases_of(tmp_path, whole_or_in_parts, "sender,receiver,amount", column={"weight": "amount"})
    assert score_of(dataset, tmp_path / "run") == 1


def test_every_category_of_a_covariate_counts(tmp_path):
    planter, _ = tasks.planted(tasks.region, 600)
    branches = planter.rng.permutation(600) % 60
    planter.rows = [{"branch": f"b{branch}"} for branch in branches]
    assert score_of(tasks.dataset_of(planter, [str(branch % 2) for branch in branches], directed=False), tmp_path) == 1


def test_rare_categories_differ_from_each_other_and_from_a_new_one_in_few_columns():
    known = np.arange(3000.0)[:, None] // 2
    problem = Problem(None, None, known, np.zeros(3000), known, False, covariates=known, is_category=(True,))
    views = covariate_views(problem, np.vstack([known[::2], [UNSEEN]]), CODE_WIDTH)
    assert np.unique(views["covariates"], axis=0).shape == (1501, 64)
    assert (category_flags(known, views["categories"]).toarray() == np.eye(1501, 1500)).all()
    # The model of an earlier release has no shared columns.
    assert (covariate_views(problem, known[::2], code_width=0)["covariates"] == np.eye(1500, 32)).all()


@pytest.mark.parametrize(
    ("rule", "options"), [(tasks.chain_or_not, {"directed": False}), (tasks.one_edge_six_times, {"repeats": "once"})]
)
def test_those_tasks_have_no_other_sign(tmp_path, rule, options):
    assert score_of(tasks.dataset_of(*tasks.planted(rule, 240), **options), tmp_path) < 0.68


@pytest.mark.parametrize("rule", [tasks.sex_xor_shape, tasks.age_xor_shape, tasks.sex_xor_place])
def test_a_covariate_decides_together_with_shape_or_place(tmp_path, rule):
    assert score_of(tasks.dataset_of(*tasks.planted(rule, 320), directed=False), tmp_path) >= 0.85


def test_it_loses_nothing_where_direction_and_covariates_are_noise(tmp_path):
    planter, labels = tasks.planted(tasks.region, 240)
    labels = [str(planter.rng.integers(4)) if planter.rng.random() < 0.3 else label for label in labels]
    plain = score_of(tasks.dataset_of(planter, labels, directed=False), tmp_path / "plain")
    planter.rows = [planter.noise() for _ in labels]
    assert score_of(tasks.dataset_of(planter, labels), tmp_path / "noisy") >= plain - 0.02 > 0.6


@pytest.mark.parametrize("rule", [tasks.tree_or_cycle, tasks.lone_star_or_path, tasks.region, tasks.from_here_to_there])
def test_it_classifies_subgraphs_of_new_nodes_and_the_old_graph_as_before(rule):
    planter, labels = tasks.planted(rule, 100)
    old_graph = planter.graph.copy()
    model = isnn.SubgraphClassifier(graph=old_graph, **SMALL).fit(planter.subgraphs, labels)
    later_labels = [rule(planter) for _ in range(80)]
    assert model.with_graph(planter.graph).score(planter.subgraphs[100:], later_labels) >= 0.95

    in_another_order = nx.MultiDiGraph(reversed(list(old_graph.edges())))
    old = [nodes[1:] for nodes in planter.subgraphs[:20]]
    np.testing.assert_array_equal(model.with_graph(in_another_order).predict_proba(old), model.predict_proba(old))
    with pytest.raises(isnn.InputError, match="call with_graph"):
        model.predict(planter.subgraphs[100:])


def test_shape_comes_from_the_later_edges_of_old_nodes():
    planter, labels = tasks.planted(tasks.tree_or_cycle, 100)
    model = isnn.SubgraphClassifier(graph=planter.graph.copy(), **SMALL).fit(planter.subgraphs, labels)
    trees = [nodes for nodes, label in zip(planter.subgraphs, labels, strict=True) if label == "False"][:20]
    for nodes in trees:
        planter.graph.add_edge(*next(nx.non_edges(planter.graph.subgraph(nodes).to_undirected())))
    assert set(model.predict(trees)) == {"False"} and set(model.with_graph(planter.graph).predict(trees)) == {"True"}


def test_the_estimator_takes_covariates_as_columns_of_x_and_asks_for_them(tmp_path):
    planter, labels = tasks.planted(tasks.sex_xor_shape, 120)
    table = pd.DataFrame(planter.rows).assign(nodes=planter.subgraphs)
    model = isnn.SubgraphClassifier(graph=planter.graph, directed=False, covariates=["sex"], **SMALL)
    assert cross_val_score(model, table, labels, cv=2).min() > 0.85
    model.fit(table, labels).save(tmp_path / "model")
    loaded = isnn.load_model(tmp_path / "model")
    swapped = table.assign(sex=table["sex"].map({"F": "M", "M": "F"}))
    assert loaded.score(table, labels) > 0.95 and loaded.score(swapped, labels) < 0.05
    np.testing.assert_allclose(loaded.predict_proba(table[5:6]), loaded.predict_proba(table)[5:6], atol=1e-6)
    with pytest.raises(isnn.InputError, match=r"lack 'sex'\. Give a DataFrame"):
        loaded.predict(planter.subgraphs)
    with pytest.raises(isnn.InputError, match=r"also has the columns 'sex'.*Name those that are covariates"):
        model.set_params(covariates=None).fit(table, labels)
    with pytest.raises(isnn.InputError, match=r"membership can't use covariates\. The method auto can"):
        isnn.SubgraphClassifier("membership", graph=planter.graph, covariates="sex").fit(table, labels)
