"""`auto` on tasks that it was not developed on, and its parts against scikit-learn and ISNN+ itself."""

from dataclasses import replace
from itertools import permutations

import generated_tasks as tasks
import numpy as np
import pytest
import torch
from helpers import fit, learner_of, node_lists, toy
from scipy.sparse import csr_array
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, log_loss
from sklearn.tree import DecisionTreeRegressor

import isnn
from isnn.graph import products
from isnn.graph.walks import walk_ends
from isnn.io.files import read_arrays
from isnn.methods.auto import Params, forest, limits, linear, node_models, race, stacking
from isnn.methods.auto.calibration import calibration
from isnn.methods.auto.logistic import BIAS_SCALE, centred_with_bias, logistic_stages
from isnn.methods.auto.task import Task, inner_folds, row_weights
from isnn.methods.auto.views import node_tables, views_of_problem
from isnn.runs.left_out import left_out_for_size


def fitted(dataset, folder):
    """Return the record, and the labels and probabilities of the test rows."""
    record, rows = fit(dataset, folder, "auto", width=16, trees=60), dataset.rows("test")
    return record, dataset.labels[rows], read_arrays(folder / "outcome.safetensors")[0]["probabilities"][rows]


def weight_of(record, *names):
    return sum(model["weight"] for model in record["members"] if model["name"] in names)


def task_of(dataset, groups=None):
    problem = replace(dataset.problem(dataset.features), train_groups=groups)
    views = views_of_problem(problem, node_tables(problem, Params(width=8)))
    return Task.of(problem, views, 3, np.random.default_rng(0))


@pytest.mark.parametrize(
    ("rule", "responsible"),
    [
        (tasks.odd_cycle, ["shape"]),
        (tasks.long_tree, ["shape"]),
        (tasks.place_xor_shape, ["place_and_shape"]),
        (tasks.region_of_the_hub, []),
        (tasks.common_neighbour, ["border"]),
        (tasks.one_heavy_edge, ["shape", "border"]),
        (tasks.three_labels, ["shape", "place", "place_and_shape", "spread"]),
    ],
)
def test_it_finds_other_rules_and_weights_the_models_that_see_them(tmp_path, rule, responsible):
    record = fitted(tasks.generate(rule, 240), tmp_path)[0]
    assert record["metrics"]["test"]["micro_f1"] >= 0.9
    assert weight_of(record, "mixed_rules", *responsible) > 0.6
    assert sum(model["weight"] for model in record["members"]) == pytest.approx(1)


def test_it_finds_one_extreme_feature_among_noise(tmp_path):
    record = fitted(tasks.one_extreme_feature(240), tmp_path)[0]
    assert record["metrics"]["test"]["micro_f1"] >= 0.95
    assert weight_of(record, "feature_rules", "mixed_rules") > 0.8


@pytest.mark.parametrize(("distance", "leaves"), [(10, 0), (8, 600)])
def test_it_finds_a_feature_as_far_away_as_isnn_plus_does(tmp_path, distance, leaves):
    dataset = tasks.far_feature(150, distance, leaves)
    alone, record = fit(dataset, tmp_path / "alone", "isnn_plus", epochs=80), fitted(dataset, tmp_path / "auto")[0]
    assert record["metrics"]["test"]["micro_f1"] == alone["metrics"]["test"]["micro_f1"] == 1
    assert weight_of(record, "isnn_plus") > 0.9


def test_isnn_plus_runs_only_for_labels_that_lie_too_far_for_the_other_models(tmp_path):
    near, far = (fitted(tasks.far_relatives(60, distance), tmp_path / str(distance))[0] for distance in (4, 16))
    explained = {model["name"]: model["loss_explained"] for model in near["members"]}
    assert near["metrics"]["test"]["micro_f1"] == 1 and explained["spread"] > 0.9 > explained["membership"]
    assert ["isnn_plus" in [model["name"] for model in one["members"]] for one in (near, far)] == [False, True]


def test_a_model_that_is_switched_off_is_not_fitted_and_changes_no_other(tmp_path):
    dataset = tasks.generate(tasks.long_tree, 80)
    whole, fewer = (
        {model["name"]: model["loss_explained"] for model in fit(dataset, tmp_path / name, "auto", **own)["members"]}
        for name, own in (("whole", {"trees": 12}), ("fewer", {"trees": 12, "without": "shape,spread,isnn_plus"}))
    )
    assert whole.keys() - fewer.keys() - {"isnn_plus"} == {"shape", "spread"} and fewer["border"] == whole["border"]
    with pytest.raises(isnn.InputError, match=r"no model 'shapes'\. Did you mean 'shape'"):
        Params.parse({"without": "shapes"}, "auto")


def test_walks_end_where_powers_of_the_matrix_say_and_stop_at_a_hub():
    weights = np.triu(np.random.default_rng(0).random((9, 9)) * (np.arange(81).reshape(9, 9) % 4 > 0), 1)
    weights = (weights + weights.T).astype(np.float32)
    degrees = (weights > 0).sum(axis=1)
    step = (degrees[:, None] * weights / weights.sum(axis=1, keepdims=True) + np.eye(9)) / (degrees[:, None] + 1)
    members = np.array([np.arange(9) < 2, np.arange(9) == 8], np.float32)
    expected = members / members.sum(axis=1, keepdims=True) @ np.linalg.matrix_power(step, 3)
    np.testing.assert_allclose(
        walk_ends(csr_array(weights), csr_array(members), 3, 10**6).toarray(), expected, atol=1e-6
    )
    assert (walk_ends(csr_array(weights), csr_array(members[1:]), 3, degrees[8] - 1).toarray() == members[1:]).all()


@pytest.mark.parametrize("density", [0.002, 0.1])
def test_each_way_to_a_kernel_gives_the_dense_product(density):
    rng = np.random.default_rng(0)
    vectors = (rng.random((300, 400)) < density * rng.random(400)) * rng.random((300, 400))
    values = rng.random((300, 3))
    np.testing.assert_allclose(linear.kernel_of(csr_array(vectors))(values), vectors @ vectors.T @ values)


def test_a_product_in_threads_is_scipys(monkeypatch):
    monkeypatch.setattr(products, "_ENTRIES_IN_A_BAND", 7)
    monkeypatch.setattr(products, "threads_of_blas", lambda: 2)
    matrix, dense = toy().adjacency, np.random.default_rng(0).random((60, 3), np.float32)
    np.testing.assert_array_equal(products.product_in_threads(matrix)(dense), matrix @ dense)


def test_many_small_classes_are_told_apart_by_their_means_which_is_said(tmp_path, monkeypatch):
    monkeypatch.setattr("isnn.methods.auto.task.MOST_SCORES_OF_SMALL_CLASSES", 1000)
    rng, classes = np.random.default_rng(0), np.arange(200) % 50
    subgraphs = [[*(5 * own + rng.permutation(5)[:3]), 250 + rng.integers(50)] for own in classes]
    graph = csr_array(np.roll(np.eye(300), 97, axis=1))
    dataset = isnn.make_dataset(graph, subgraphs, classes, splits=["train"] * 150 + ["test"] * 50, directed=False)
    assert "compared a subgraph with each class's mean" in left_out_for_size(dataset, {})[0]
    assert fitted(dataset, tmp_path)[0]["metrics"]["test"]["micro_f1"] >= 0.95


def test_it_finds_a_rare_class(tmp_path):
    dataset = tasks.generate(tasks.rare_square, 480)
    _, labels, probabilities = fitted(dataset, tmp_path)
    rare = dataset.classes.index("rare")
    assert labels[:, rare].any() and average_precision_score(labels[:, rare], probabilities[:, rare]) > 0.95


def test_a_model_whose_scores_differ_by_rounding_alone_gets_no_weight():
    labels = np.eye(2)[np.arange(100) % 2]
    scores = np.float32(0.2) + 1e-7 * labels
    assert not stacking.calibrate(scores, labels, False).weights.any()
    assert stacking.calibrate(0.2 + 0.1 * labels, labels, False).weights.all()


def test_it_learns_from_twenty_subgraphs(tmp_path):
    assert fitted(tasks.generate(tasks.one_heavy_edge, 32), tmp_path)[0]["metrics"]["test"]["micro_f1"] >= 0.85


def test_its_probabilities_are_calibrated_under_label_noise(tmp_path):
    _, labels, probabilities = fitted(tasks.generate(tasks.noisy_region, 640), tmp_path)
    assert probabilities.max(axis=1).mean() == pytest.approx(0.775, abs=0.06)
    best_possible = -(0.775 * np.log(0.775) + 0.225 * np.log(0.075))
    assert log_loss(labels, probabilities) < best_possible + 0.15


def test_with_no_rule_it_says_little_more_than_the_class_sizes(tmp_path):
    record, _, probabilities = fitted(tasks.generate(tasks.no_rule, 400), tmp_path)
    assert probabilities[:, 1].mean() == pytest.approx(0.25, abs=0.06) and probabilities[:, 1].std() < 0.08
    assert max(model["loss_explained"] for model in record["members"]) < 0.03


def test_copies_of_a_subgraph_fool_the_inner_folds_unless_they_are_grouped(tmp_path):
    base = tasks.generate(tasks.no_rule, 60)
    rows = np.repeat(np.arange(60), 4)
    parts = {name: getattr(base, name)[rows] for name in ("members", "labels", "splits")}
    copied = replace(base, subgraph_ids=tuple(map(str, range(240))), **parts)
    loose, grouped = (
        max(one["loss_explained"] for one in fitted(replace(copied, groups=groups), tmp_path / name)[0]["members"])
        for name, groups in (("loose", None), ("grouped", rows))
    )
    assert loose > 0.8 and grouped < 0.25


@pytest.mark.parametrize("multilabel", [False, True])
def test_copies_in_a_group_give_the_stack_no_more_than_one_row_would(multilabel):
    rng = np.random.default_rng(0)
    labels = np.eye(3)[np.arange(30) % 3]
    scores = labels[:, None] + rng.normal(size=(30, 2, 3))
    groups = np.repeat(np.arange(30), np.where(np.arange(30) < 3, 40, 2))
    copied = stacking.fit_stack(scores[groups], labels[groups], multilabel, row_weights(labels[groups], groups))
    for found, expected in zip(copied, stacking.fit_stack(scores, labels, multilabel), strict=True):
        np.testing.assert_allclose(found, expected, atol=5e-3)


@pytest.mark.parametrize("multilabel", [False, True])
def test_the_mean_probability_of_a_class_is_its_share_though_its_rows_come_in_groups(tmp_path, multilabel):
    """A quarter of the rows are of one class, in groups of six. The others are alone, and look the same."""
    dataset = tasks.generate(tasks.no_rule, 480)
    rows = np.arange(480)
    is_grouped = rows < 120
    labels = np.column_stack([is_grouped, ~is_grouped | (multilabel & (rows < 12))])
    groups = np.where(is_grouped, rows // 6, rows)
    splits = np.where(groups % 4 == 0, 2, 0).astype(np.int8)
    probabilities = fitted(replace(dataset, labels=labels, groups=groups, splits=splits), tmp_path)[2]
    assert probabilities[:, 0].mean() == pytest.approx(0.25, abs=0.04)


def calibrated(scores, classes, groups):
    """Return the calibration of a stack of these scores, and the stack's own logits."""
    labels = np.eye(classes.max() + 1, dtype=np.float32)[classes]
    task = Task(None, {}, labels, False, groups, inner_folds(labels, groups, 5, np.random.default_rng(0)))
    logits = stacking.fit_stack(scores, labels, False, task.counts).logits(scores)
    return calibration(scores, logits, task), logits


def test_a_share_that_hangs_on_one_large_group_is_not_forced_on_the_others():
    groups = np.r_[np.arange(40).repeat(5), np.full(200, 40)]
    found, _ = calibrated(np.zeros((400, 1, 2), np.float32), groups % 2, groups)
    assert abs(found.shift).max() < 0.02


def test_the_held_out_logits_are_not_flattered_by_the_stack():
    classes = np.arange(200) % 4
    noise = np.random.default_rng(0).normal(size=(200, 40, 4)).astype(np.float32)
    found, logits = calibrated(noise, classes, np.arange(200))
    assert (found.held_out_logits.argmax(axis=1) == classes).mean() < 0.32 < (logits.argmax(axis=1) == classes).mean()


def test_the_shift_gives_each_class_its_weighted_share():
    rng = np.random.default_rng(0)
    labels, counts = np.eye(3)[rng.choice(3, 2000, p=[0.05, 0.25, 0.7])], rng.uniform(0.5, 1.5, 2000)
    logits = labels + rng.normal(size=labels.shape)
    probabilities = softmax(logits + stacking.shift_to_class_shares(logits, labels, False, counts), axis=1)
    np.testing.assert_allclose(counts @ probabilities / 2000, counts @ labels / 2000, atol=1e-3)


def test_rows_count_in_full_without_groups_and_in_groups_that_mix_the_classes():
    rows = np.arange(90)
    for groups in (rows, rows // 9):
        assert (row_weights(np.eye(3)[rows % 3], groups) == 1).all()


def test_where_groups_and_relatives_cross_the_inner_folds_keep_whole_those_that_give_labels_away():
    dataset = toy()
    problem = dataset.problem(dataset.features)
    rows = np.arange(len(problem.train_labels))
    classes = problem.train_labels.argmax(axis=1)
    of_one_class, mixed = 2 * classes + rows % 2, np.argsort(np.argsort(classes, kind="stable")) % 4
    for groups, families in permutations([of_one_class, mixed]):
        crossed = replace(problem, train_groups=groups, train_families=families)
        task = Task.of(crossed, {}, 3, np.random.default_rng(0))
        assert len(set(zip(of_one_class, task.folds, strict=True))) == len(set(of_one_class))


def test_inner_folds_keep_groups_whole_and_spread_a_rare_class():
    labels, rng = np.eye(2, dtype=bool)[(np.arange(100) < 10) * 1], np.random.default_rng(0)
    folds = inner_folds(labels, np.arange(100) // 2, 5, rng)
    assert (folds[::2] == folds[1::2]).all()
    assert np.bincount(folds).tolist() == [20] * 5 and np.bincount(folds[:10]).tolist() == [2] * 5


def test_out_of_fold_logits_are_those_of_scikit_learn_on_the_other_folds():
    task = task_of(toy())
    features = task.views["attributes"] / 4
    ((logits, _),) = logistic_stages(centred_with_bias(lambda values: features @ (features.T @ values)), task, (600,))
    design = np.column_stack([features - features.mean(axis=0), np.full(len(features), BIAS_SCALE)])
    for held_out in (task.folds == fold for fold in range(3)):
        model = LogisticRegression(C=10, fit_intercept=False, tol=1e-9)
        model.fit(design[~held_out], task.labels[~held_out].argmax(axis=1))
        np.testing.assert_allclose(softmax(logits[held_out], axis=1), model.predict_proba(design[held_out]), atol=5e-3)


def test_a_slow_stage_shows_its_steps(monkeypatch, caplog):
    monkeypatch.setattr("isnn.methods.auto.logistic.SECONDS_BETWEEN_MESSAGES", -1)
    with caplog.at_level("INFO"):
        list(logistic_stages(np.copy, task_of(toy()), (2,)))
    assert caplog.messages[-2:] == [
        f"auto is still fitting that model, and is at step {step} of at most 2." for step in (1, 2)
    ]


def test_the_votes_of_nodes_are_those_of_a_worked_example():
    """Node 0 is in three subgraphs of the first class, node 1 in one of the second, and node 2 in none."""
    members = csr_array(np.array([[1, 0, 0]] * 3 + [[0, 1, 0]], np.float32))
    task = Task(members, {}, np.eye(2, dtype=np.float32)[[0, 0, 0, 1]], False, np.arange(4), np.array([0, 1, 1, 0]))
    model = node_models.NodeVotes()
    (stage,) = model.stages(task, np.random.default_rng(0))
    scores = model.scorer(stage.state(), None)(csr_array(np.eye(3, dtype=np.float32)), {})
    np.testing.assert_allclose(np.exp(scores), [[5 / 4, 1 / 4], [1 / 2, 5 / 2], [1, 1]], rtol=1e-4)
    # Out of fold, the last subgraph's node has never been seen.
    assert stage.scores[3].tolist() == [0, 0]


def test_the_forest_of_common_nodes_finds_that_exactly_one_of_two_is_there():
    rng = np.random.default_rng(0)
    members = rng.random((400, 300)) < np.r_[0.5, 0.5, np.full(6, 0.3), np.full(292, 0.005)]
    members = csr_array(members.astype(np.float32))
    classes = (members[:, :2].sum(axis=1) == 1).astype(int)
    task = Task(
        members[:300], {}, np.eye(2, dtype=np.float32)[classes[:300]], False, np.arange(300), np.arange(300) % 3
    )
    model = node_models.CommonNodes(40, multilabel=False)
    *_, stage = model.stages(task, rng)
    assert (model.scorer(stage.state(), None)(members[300:], {}).argmax(axis=1) == classes[300:]).mean() > 0.9


def test_the_model_isnn_plus_ends_where_the_method_does():
    dataset = toy()
    learner, task = learner_of("isnn_plus", dataset.problem(dataset.features)), task_of(dataset)
    for _ in range(300):
        learner.train_epoch()

    def kernel(values):
        return learner.solution(learner.pull_back(torch.from_numpy(values)))[1].numpy()

    # A fold that holds out one row is nearly the whole training set. The other has no part in that row's logits.
    alone = replace(task, folds=(np.arange(len(task.folds)) == 0) * 1)
    expected = learner.head(learner.embed("train")).softmax(1)[0]
    np.testing.assert_allclose(softmax(next(logistic_stages(kernel, alone, (300,)))[0][0]), expected, atol=0.03)


def test_a_stored_forest_predicts_what_scikit_learns_trees_do(monkeypatch):
    task, trees, grow = task_of(toy(count=120)), [], DecisionTreeRegressor.fit
    monkeypatch.setattr(DecisionTreeRegressor, "fit", lambda *a, **k: trees.append(grow(*a, **k)) or trees[-1])
    *_, (_, arrays) = forest.forest_stages(task.views["border"], task, 7, 0.5, np.random.default_rng(0))
    new = task_of(toy(seed=1)).views["border"]
    expected = 0.9 * np.mean([tree.predict(new) for tree in trees], axis=0) + 0.1 * np.exp(arrays["prior"])
    np.testing.assert_allclose(np.exp(forest.forest_scores(new, arrays, False)), expected, atol=1e-6)


def test_a_forest_of_many_classes_splits_on_sums_of_them_and_still_finds_each():
    rng, classes = np.random.default_rng(0), np.arange(600) % 60
    columns = (np.column_stack(np.divmod(classes, 8)) + rng.normal(0, 0.1, (600, 2))).astype(np.float32)
    task = Task(None, {}, np.eye(60, dtype=np.float32)[classes], False, np.arange(600), np.arange(600) % 5)
    *_, (scores, _) = forest.forest_stages(columns, task, 20, 1.0, rng)
    assert (scores.argmax(axis=1) == classes).mean() > 0.95


def test_the_race_stops_useless_and_stalled_models_keeps_a_slow_one_and_shows_progress(monkeypatch, caplog):
    rng, labels = np.random.default_rng(0), np.eye(2, dtype=np.float32)[np.arange(2000) % 2]
    task, begun = Task(None, {}, labels, False, np.arange(2000), np.arange(2000) % 5), []
    shared, own = rng.normal(size=(2, 2000, 2))

    def stages(name, noise, strengths):
        for strength in strengths:
            begun.append(name)
            yield race.Stage(strength * labels + noise, dict)

    entrants = {
        "quick": stages("quick", shared, [1.5, 2, 1.9, 3, 3]),
        "slow": stages("slow", shared, [1, 1.9, 2.2, 2.5, 2.8]),
        "weak": stages("weak", shared + own, [0.3, 0.6, 0.9, 1.2, 1.5]),
    }
    monkeypatch.setattr(race, "SECONDS_BETWEEN_MESSAGES", -1)
    with caplog.at_level("INFO"):
        quick, slow, _ = race.race(entrants, task).values()
    assert [begun.count(name) for name in entrants] == [3, 5, 2] and slow.loss < quick.loss
    np.testing.assert_allclose(quick.stage.scores, 2 * labels + shared, atol=1e-6)
    assert "auto is fitting its model slow, in round 5 of at most 5." in caplog.text


def test_the_stack_recovers_the_weights_that_made_the_labels_and_gives_none_below_zero():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(6000, 4, 3))
    logits = np.einsum("rmc,m->rc", scores, [1.0, 0.5, 0.0, -0.2]) + np.array([1.0, 0, -1])
    stack = stacking.fit_stack(scores, np.eye(3)[(logits + rng.gumbel(size=logits.shape)).argmax(axis=1)], False)
    np.testing.assert_allclose(stack.weights.mean(axis=1), [1, 0.5, 0, 0], atol=0.06)
    np.testing.assert_allclose(stack.bias - stack.bias.mean(), [1, 0, -1], atol=0.1)


def test_on_large_data_isnn_plus_is_left_out_which_is_said_and_the_model_still_opens(tmp_path, monkeypatch):
    dataset = toy()
    assert left_out_for_size(dataset, {}) == []
    monkeypatch.setitem(limits.MOST_FOR_ISNN_PLUS, "nodes", 10)
    monkeypatch.setattr("isnn.methods.auto.fitting.explains_errors", lambda *_: True)
    (sentence,) = left_out_for_size(dataset, {})
    assert "left out its model isnn_plus" in sentence and "has 60 nodes and that model takes at most 10." in sentence
    record, _, probabilities = fitted(dataset, tmp_path)
    assert "isnn_plus" not in [model["name"] for model in record["members"]]
    found = isnn.load_model(tmp_path).predict_proba(node_lists(dataset, dataset.rows("test")))
    np.testing.assert_allclose(found, probabilities, atol=1e-6)
