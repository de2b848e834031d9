"""What every registered method must do, on every kind of task."""

import logging
from dataclasses import fields, replace

import numpy as np
import payment_tasks
import pytest
import torch
from helpers import (
    HONEST_METHODS,
    METHODS,
    NETWORKS,
    QUIET,
    TASKS,
    fit,
    method_of,
    node_lists,
    read_csv,
    toy,
    with_labels_permuted,
)
from sklearn.metrics import f1_score, roc_auc_score

import isnn
from isnn.io.files import read_arrays
from isnn.methods.registry import catalog, lineage
from isnn.runs import fitted_once, stages
from isnn.runs.held_out import read_thresholds
from isnn.runs.trainee import Trainee


def with_tasks(methods, of_variants):
    """A variant shares most of its code with its base, which runs on every task."""
    return [(method, task) for method in methods for task in (of_variants if catalog()[method].base else TASKS)]


@pytest.fixture
def last_weights(monkeypatch):
    """Collects each run's whole state at its last epoch or fit, before the best one's replaces it."""
    states, finish, best_fit = [], stages.finish, fitted_once._best_fit

    def finish_and_note(trainee, inputs):
        states.append({name: value.numpy().copy() for name, value in trainee.learner.state_dict().items()})
        finish(trainee, inputs)

    def fit_and_note(run, problem, dataset):
        def noting(*arguments):
            fits = list(run.method.fit(*arguments))
            states.append(fits[-1].arrays)
            return fits

        return best_fit(replace(run, method=replace(run.method, fit=noting)), problem, dataset)

    monkeypatch.setattr(stages, "finish", finish_and_note)
    monkeypatch.setattr(fitted_once, "_best_fit", fit_and_note)
    return states


def built_files(folder):
    paths = [folder / "supernode_edges.safetensors", folder / "precomputed.safetensors"]
    return [{name: array.tobytes() for name, array in read_arrays(path)[0].items()} for path in paths if path.exists()]


def leaks(method, dataset, folder, last_weights):
    """Whether test labels reach the predictions, and whether validation labels reach the graph or the weights."""
    versions = {"true": dataset} | {split: with_labels_permuted(dataset, split) for split in ("test", "val")}
    for name, version in versions.items():
        assert fit(version, folder / name, method)["status"] == "ok"
    true, _, other = last_weights
    same_weights = all(np.array_equal(true[name], other[name]) for name in true)
    return (
        (folder / "true/predictions.csv").read_bytes() != (folder / "test/predictions.csv").read_bytes(),
        built_files(folder / "true") != built_files(folder / "val") or not same_weights,
    )


@pytest.mark.parametrize(("method", "task"), with_tasks(HONEST_METHODS, of_variants=["multiclass", "multilabel"]))
def test_no_held_out_label_reaches_a_method(tmp_path, last_weights, method, task):
    assert leaks(method, toy(task), tmp_path, last_weights) == (False, False)


def test_nor_does_one_reach_auto_through_direction_repeats_or_covariates(tmp_path, last_weights):
    dataset = payment_tasks.dataset_of(*payment_tasks.planted(payment_tasks.sex_xor_shape, 48))
    assert dataset.arrows is not None and dataset.covariates is not None
    assert leaks("auto", dataset, tmp_path, last_weights) == (False, False)


def test_held_out_covariates_change_nothing_that_auto_learns(tmp_path):
    planter, labels = payment_tasks.planted(payment_tasks.sex_xor_shape, 48)
    first = payment_tasks.dataset_of(planter, labels)
    for row in first.rows("test"):
        planter.rows[row] = {"sex": "another", "age": 1e6, "site": "a new one", "income": None}
    for name, dataset in {"first": first, "second": payment_tasks.dataset_of(planter, labels)}.items():
        fit(dataset, tmp_path / name, "auto")
    found, expected = (read_arrays(tmp_path / name / "outcome.safetensors")[0] for name in ("second", "first"))
    others = first.splits != first.splits[first.rows("test")[0]]
    np.testing.assert_allclose(found["probabilities"][others], expected["probabilities"][others], atol=1e-6)


@pytest.mark.parametrize("task", TASKS)
def test_the_released_construction_fails_that_test_and_says_so(tmp_path, last_weights, caplog, task):
    assert set(METHODS) - set(HONEST_METHODS) == {"isnn_released", "isnn_all_labels"}
    with caplog.at_level(logging.WARNING):
        assert leaks("isnn_released", toy(task), tmp_path, last_weights) == (True, True)
    assert "validation and test labels" in caplog.text


def test_a_second_label_on_a_held_out_subgraph_does_not_choose_the_loss(tmp_path):
    dataset = toy()
    labels = dataset.labels.copy()
    labels[dataset.rows("test")[0]] = True
    fit(dataset, tmp_path / "one", "mlp"), fit(replace(dataset, labels=labels), tmp_path / "several", "mlp")
    assert (tmp_path / "one/predictions.csv").read_bytes() == (tmp_path / "several/predictions.csv").read_bytes()


def test_a_problem_is_frozen_and_does_not_even_know_of_a_class_that_is_only_held_out():
    dataset = toy()
    labels = np.column_stack([dataset.labels, np.zeros(60, bool)])
    labels[dataset.rows("test")] = [False, False, False, True]
    other = replace(dataset, labels=labels, classes=(*dataset.classes, "new"))
    first, second = (one.problem(dataset.features) for one in (dataset, other))
    for field in fields(first):
        assert repr(getattr(first, field.name)) == repr(getattr(second, field.name))
    assert first.train_labels.shape == (36, 3)
    assert not np.shares_memory(first.train_labels, dataset.labels)
    with pytest.raises(ValueError, match="read-only"):
        first.train_labels[0] = False


@pytest.mark.parametrize(("method", "task"), with_tasks(METHODS, of_variants=["multilabel"]))
def test_a_method_learns_and_its_record_agrees_with_scikit_learn_and_its_saved_model(tmp_path, method, task):
    dataset = toy(task, count=120)
    changes = {
        "sub2vec": {"lr": 0.02, "walks": 30, "doc2vec_epochs": 40, "dimensions": 32, "words": "neighborhood"},
        "isnn_plus": {},
    }.get(lineage(method, {})[0], {"lr": 0.02})
    record = fit(dataset, tmp_path, method, epochs=40, width=16, **changes)
    rows = read_csv(tmp_path / "predictions.csv")
    assert [row["subgraph"] for row in rows] == list(dataset.subgraph_ids)
    for split in ("val", "test"):
        own, truth = [row for row in rows if row["split"] == split], dataset.labels[dataset.rows(split)]
        predicted = [[name in row["predicted"].split("|") for name in dataset.classes] for row in own]
        scores = [[float(row[f"p_{name}"]) for name in dataset.classes] for row in own]
        expected = {"micro_f1": f1_score(truth, predicted, average="micro"), "auroc": roc_auc_score(truth, scores)}
        assert record["metrics"][split] == pytest.approx(expected)
    assert record["metrics"]["test"]["auroc"] > 0.8 or (method, expected["auroc"]) == ("majority", 0.5)

    history = [float(row["val_micro_f1"]) for row in read_csv(tmp_path / "history.csv")]
    first = record["first_selectable_epoch"]
    assert record["selected_epoch"] == first + np.argmax(history[first - 1 :])
    if read_thresholds(tmp_path) is None:
        assert record["metrics"]["val"]["micro_f1"] == pytest.approx(history[record["selected_epoch"] - 1])
    else:
        # Thresholds are chosen after the epoch, and only where they raise the held-out score.
        assert record["metrics"]["val"]["micro_f1"] >= history[record["selected_epoch"] - 1] - 1e-6

    if method != "sub2vec":
        model, test = isnn.load_model(tmp_path), dataset.rows("test")
        predicted = [
            [name in np.atleast_1d(found) for name in dataset.classes]
            for found in model.predict(node_lists(dataset, test))
        ]
        saved_score = f1_score(dataset.labels[test], predicted, average="micro")
        # GLASS predicts in other batches than it is tested in, which may turn a close call.
        assert saved_score == pytest.approx(record["metrics"]["test"]["micro_f1"], abs=0.05 if method == "glass" else 0)


@pytest.mark.parametrize("method", NETWORKS)
def test_a_run_that_stops_at_every_epoch_ends_with_the_same_bits(tmp_path, monkeypatch, method):
    dataset = toy()
    fit(dataset, tmp_path / "straight", method)
    save = Trainee.save

    def save_and_stop(trainee, path):
        save(trainee, path)
        raise KeyboardInterrupt

    monkeypatch.setattr(Trainee, "save", save_and_stop)
    stops = 0
    while not (tmp_path / "stopped/run.json").exists():
        try:
            torch.manual_seed(stops)
            fit(dataset, tmp_path / "stopped", method, resources=replace(QUIET, checkpoint_seconds=0))
        except KeyboardInterrupt:
            stops += 1
            assert stops < 10
    assert stops >= min(method_of(method).params["max_epochs"] or 6, 6)
    for name in ("predictions.csv", "model.safetensors"):
        assert (tmp_path / "straight" / name).read_bytes() == (tmp_path / "stopped" / name).read_bytes()
    histories = (read_arrays(tmp_path / run / "outcome.safetensors")[0]["history"] for run in ("straight", "stopped"))
    np.testing.assert_array_equal(*histories)


@pytest.mark.parametrize("method", [name for name in METHODS if name != "sub2vec"])
def test_a_new_subgraphs_prediction_does_not_depend_on_the_others(tmp_path, method):
    dataset = toy()
    fit(dataset, tmp_path, method)
    model, subgraphs = isnn.load_model(tmp_path), [*node_lists(dataset, dataset.rows("test")), ["7"]]
    together = model.predict_proba(subgraphs)
    np.testing.assert_allclose(model.predict_proba(subgraphs[::-1])[::-1], together, atol=1e-6)
    np.testing.assert_allclose(model.predict_proba(subgraphs[3:4])[0], together[3], atol=1e-6)
    # GLASS alone gives a test row other probabilities, as they depend on the rest of its batch.
    if method != "glass":
        stored = read_arrays(tmp_path / "outcome.safetensors")[0]["probabilities"][dataset.rows("test")]
        np.testing.assert_allclose(together[:-1], stored, atol=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_weights_lone_nodes_tiny_classes_and_no_test_split_just_work(tmp_path, method):
    import networkx as nx

    graph = nx.path_graph(8)
    graph.add_weighted_edges_from([(0, 1, 1e4), (2, 2, 0.001)])
    graph.add_node(8)
    subgraphs = [[0], [1, 2], [8], [3, 5, 7], [0, 1], [6]]
    splits = ["train"] * 4 + ["val", None]
    dataset = isnn.make_dataset(graph, subgraphs, ["a", "a", "b", "c", "a", None], splits=splits)
    record = fit(dataset, tmp_path, method, epochs=2)
    assert record["status"] == "ok"
    assert record["metrics"]["test"] == {"micro_f1": None, "auroc": None}
    last = read_csv(tmp_path / "predictions.csv")[-1]
    assert last["split"] == "unlabelled" and last["predicted"] in {"a", "b", "c"}
