"""`SubgraphClassifier` in the hands of scikit-learn's own tools."""

import doctest
import gc
import os
import pickle
import random
import warnings

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from sklearn import config_context
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.metrics import accuracy_score, f1_score, rand_score
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

import isnn
from isnn.classifier import estimator as estimator_module
from isnn.runs import features

GRAPH = nx.connected_caveman_graph(3, 15)
CAVES = np.arange(45) % 3
SUBGRAPHS = [
    (15 * cave + np.random.default_rng(row).choice(15, 4, replace=False)).tolist() for row, cave in enumerate(CAVES)
]
NAMES = [f"set{row}" for row in range(45)]
NEW = [[1, 2, 3, 4], [16, 17, 18, 19], [31, 32, 33, 34]]


def estimator(method="membership", **params):
    return isnn.SubgraphClassifier(method, graph=GRAPH, **params)


def test_parameters_are_got_set_and_cloned():
    model = estimator(c=3.0).fit(SUBGRAPHS, CAVES)
    copy = clone(model).set_params(pooling="mean", seed=4)
    assert is_classifier(copy) and copy.graph is GRAPH and "c=3.0" in repr(copy)
    assert {"method": "membership", "c": 3.0, "pooling": "mean", "seed": 4}.items() <= copy.get_params().items()
    assert "pooling" not in model.get_params()
    with pytest.raises(NotFittedError):
        check_is_fitted(copy)
    with pytest.raises(NotFittedError):
        copy.predict(NEW)
    with pytest.raises(ValueError, match="Did you mean 'pooling'"):
        copy.set_params(poolin="sum")
    assert copy.fit(SUBGRAPHS, CAVES).record_["params"]["pooling"] == "mean"


@pytest.mark.parametrize(
    "values",
    [
        np.array([10, -1, 2], np.int16),
        np.array(["10", "9", "b"]),
        np.array([2.0, 0.0, 1.0]),
        np.array([True, False, True]),
    ],
)
def test_predictions_have_the_labels_own_type_also_after_saving(values, tmp_path):
    model = estimator().fit(SUBGRAPHS, values[CAVES])
    model.save(tmp_path / "model")
    for one in (model, isnn.load_model(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(one.predict(NEW), values, strict=True)
        np.testing.assert_array_equal(one.classes_, np.unique(values), strict=True)
        np.testing.assert_array_equal(one.classes_[one.predict_proba(NEW).argmax(axis=1)], values)
    wrong = values[[0, 0, 2]]
    assert model.score(NEW, wrong, [1, 2, 4]) == pytest.approx(accuracy_score(wrong, values, sample_weight=[1, 2, 4]))


def test_a_missing_label_is_left_out():
    labels = pd.Series(np.array(["a", "b", "c"])[CAVES], dtype="category").mask(np.arange(45) < 3)
    model = estimator().fit(SUBGRAPHS, labels)
    assert model.predict(NEW).tolist() == ["a", "b", "c"] and model.score(NEW, ["a", None, "c"]) == 1


@pytest.mark.parametrize("form", [pd.Series, pd.DataFrame, dict, pd.get_dummies])
def test_named_arguments_are_matched_by_name(form):
    table = pd.DataFrame({"label": CAVES, "group": np.arange(45) // 3, "weight": 1 + np.arange(45)}, NAMES)
    shuffled = table.sample(frac=1, random_state=0)
    subgraphs = dict(zip(NAMES, SUBGRAPHS, strict=True))
    model = estimator().fit(subgraphs, form(shuffled.label), groups=shuffled.group, sample_weight=dict(shuffled.weight))
    in_order = estimator().fit(SUBGRAPHS, CAVES, groups=table.group.to_numpy(), sample_weight=table.weight.to_numpy())
    np.testing.assert_array_equal(model.predict_proba(NEW), in_order.predict_proba(NEW))
    np.testing.assert_array_equal(model._model.dataset.groups, in_order._model.dataset.groups)
    assert model.score(subgraphs, form(shuffled.label)) == 1


def test_named_arguments_that_scikit_learn_has_split_in_two_orders_are_refused():
    shuffled = pd.Series(CAVES, NAMES).sample(frac=1, random_state=0)
    with pytest.raises(isnn.InputError, match="reindex"):
        cross_val_score(estimator(), pd.Series(SUBGRAPHS, NAMES), shuffled, cv=3, error_score="raise")


def test_groups_and_weights_are_routed_through_a_pipeline_and_a_grid_search(monkeypatch):
    datasets, fit = [], estimator_module.fit
    monkeypatch.setattr(estimator_module, "fit", lambda dataset, *rest: datasets.append(dataset) or fit(dataset, *rest))
    with config_context(enable_metadata_routing=True):
        model = estimator().set_fit_request(sample_weight=True).set_score_request(sample_weight=True)
        pipeline = make_pipeline(FunctionTransformer(), model)
        search = GridSearchCV(pipeline, {"subgraphclassifier__c": [2.0]}, cv=GroupKFold(3), error_score="raise")
        search.fit(SUBGRAPHS, CAVES, groups=np.arange(45) // 5, sample_weight=1 + CAVES)
    assert [len(set(dataset.groups)) for dataset in datasets] == [6, 6, 6, 9]
    assert datasets[-1].weights == pytest.approx((1 + CAVES) / 2)
    assert search.best_estimator_[-1].graph is GRAPH


def test_the_default_is_auto_and_the_subgraphs_may_be_called_x():
    assert isnn.SubgraphClassifier().method == "auto" and get_tags(estimator()).classifier_tags.multi_label
    model = estimator().fit(X=iter(SUBGRAPHS), y=CAVES)
    assert model.predict(X=NEW).tolist() == model.predict(subgraphs=NEW).tolist() == [0, 1, 2]
    assert model.score(X=NEW, y=[0, 1, 2]) == 1


@pytest.mark.parametrize("method", ["auto", "membership", "wlks", "majority", "isnn_plus", "mlp", "glass"])
@pytest.mark.parametrize("several", [False, True])
def test_the_heavier_of_two_labels_wins(method, several):
    """Each subgraph is there twice. Its heavy copy has one class, and its light copy the other."""
    params = {"auto": {"trees": 5}, "glass": {"batch_size": 10, "lr": 0.03}, "mlp": {"lr": 0.03}}.get(method, {})
    model = estimator(method, epochs=12, features=np.eye(45), metric="micro_f1", **params)
    labels = np.repeat([0, 1], 20)
    y = [[label, 2] for label in labels] if several else labels
    for heavy in (0, 1):
        model.fit(SUBGRAPHS[:20] * 2, y, sample_weight=np.where(labels == heavy, 20, 1))
        probabilities = model.predict_proba(SUBGRAPHS[:20]).mean(axis=0)
        assert probabilities[heavy] > probabilities[1 - heavy] + 0.15


def test_auto_follows_the_heavy_rows_where_the_classes_weigh_the_same():
    labels = np.concatenate([CAVES, (CAVES + 1) % 3])
    for weights, expected in (([20, 1], [0, 1, 2]), ([1, 20], [1, 2, 0])):
        model = estimator("auto", trees=5).fit(SUBGRAPHS * 2, labels, sample_weight=np.repeat(weights, 45))
        assert model.predict(NEW).tolist() == expected


def test_weights_are_those_of_scikit_learns_svm_and_equal_ones_change_nothing():
    weights = 1 + np.arange(45) % 7
    vectors = np.array([np.isin(np.arange(45), nodes) / 2 for nodes in SUBGRAPHS])
    svm = LinearSVC(tol=1e-8).fit(vectors, CAVES, weights / weights.mean())
    found = estimator().fit(SUBGRAPHS, CAVES, sample_weight=weights).embed(SUBGRAPHS)
    assert found == pytest.approx(svm.decision_function(vectors), abs=1e-3)
    with_a_wrong_row = estimator().fit([*SUBGRAPHS, NEW[0]], [*CAVES, 2], sample_weight=[3] * 45 + [0])
    np.testing.assert_array_equal(with_a_wrong_row.embed(NEW), estimator().fit(SUBGRAPHS, CAVES).embed(NEW))


@pytest.mark.parametrize("weights", [[-1] * 45, [np.nan] * 45, ["heavy"] * 45, [0] * 45, [1] * 44])
def test_bad_weights_are_refused(weights):
    with pytest.raises(isnn.InputError, match="weight"):
        estimator().fit(SUBGRAPHS, CAVES, sample_weight=weights)


def test_a_users_method_that_has_not_said_that_it_takes_weights_refuses_them(tmp_path):
    (tmp_path / "mine.py").write_text("from isnn.methods.mlp import Params, build\n")
    with pytest.raises(isnn.InputError, match="USES_WEIGHTS"):
        estimator(tmp_path / "mine.py").fit(SUBGRAPHS, CAVES, sample_weight=1 + CAVES)


def test_a_refit_that_is_refused_keeps_the_model(tmp_path):
    model = estimator().fit(SUBGRAPHS, CAVES)
    (tmp_path / "file").touch()
    for arguments in ({"folder": tmp_path / "file"}, {"sample_weight": [1]}):
        with pytest.raises(isnn.InputError):
            model.fit(SUBGRAPHS, CAVES + 5, **arguments)
    with pytest.raises(isnn.InputError):
        model.set_params(device="abacus").fit(SUBGRAPHS, CAVES + 5)
    model.save(tmp_path / "saved")
    assert model.predict(NEW).tolist() == isnn.load_model(tmp_path / "saved").predict(NEW).tolist() == [0, 1, 2]


@pytest.mark.parametrize("method", ["auto", "isnn"])
def test_the_callers_torch_settings_neither_matter_nor_change(method):
    def results():
        params = {"trees": 5} if method == "auto" else {}
        model = estimator(method, epochs=6, features=np.eye(45), threads=2, **params).fit(SUBGRAPHS, CAVES)
        return model.predict_proba(NEW).tolist(), model.nearest(NEW)

    def state():
        of_torch = torch.get_default_dtype(), torch.is_grad_enabled(), torch.get_num_threads()
        generators = torch.get_rng_state().tolist(), np.random.get_state()[1].tolist(), random.getstate()  # noqa: NPY002
        return of_torch, generators, gc.isenabled(), gc.get_threshold(), dict(os.environ), list(warnings.filters)

    expected = results()
    torch.set_default_dtype(torch.float64)
    try:
        with torch.no_grad():
            before = state()
            assert results() == expected
            assert state() == before
    finally:
        torch.set_default_dtype(torch.float32)


def test_several_labels_come_back_as_they_went_in():
    subgraphs = [*SUBGRAPHS, *(SUBGRAPHS[row] + SUBGRAPHS[row + 1] for row in range(0, 45, 3))]
    flags = np.vstack([np.eye(4, dtype=np.uint8)[CAVES], np.tile(np.uint8([1, 1, 0, 0]), (15, 1))])
    model, new = estimator(c=10).fit(subgraphs, flags), [NEW[0] + NEW[1], NEW[2]]
    np.testing.assert_array_equal(model.predict(new), np.uint8([[1, 1, 0, 0], [0, 0, 1, 0]]), strict=True)
    truth = np.array([[1, 0, 0, 1], [0, 0, 1, 0]])
    assert model.score(new, truth) == pytest.approx(f1_score(truth, model.predict(new), average="micro"))
    lists = [set((np.flatnonzero(row) + 5).tolist()) for row in flags]
    assert estimator(c=10).fit(subgraphs, lists).predict(new).tolist() == [[5, 6], [7]]


def test_a_grid_search_in_two_processes_agrees_with_one():
    noisy = np.where(np.arange(45) % 5 == 0, (CAVES + 1) % 3, CAVES)
    search = GridSearchCV(estimator(), {"c": [0.001, 1.0]}, cv=3, scoring="neg_log_loss", n_jobs=2).fit(
        SUBGRAPHS, noisy
    )
    alone = cross_val_score(estimator(c=1.0), SUBGRAPHS, noisy, cv=3, scoring="neg_log_loss")
    assert search.best_params_ == {"c": 1.0} and search.best_score_ == pytest.approx(alone.mean())
    assert search.predict(NEW).tolist() == [0, 1, 2]


def test_a_method_with_epochs_holds_out_whole_groups_and_one_without_holds_out_nothing():
    groups = np.arange(45) // 3
    trained = estimator("mlp", epochs=5, features=np.eye(45)).fit(SUBGRAPHS, CAVES, groups=groups)._model.dataset
    val, train = trained.rows("val"), trained.rows("train")
    assert len(val) and len(val) + len(train) == 45 and not set(groups[val]) & set(groups[train])
    assert rand_score(trained.problem(trained.features).train_groups, groups[train]) == 1
    assert len(estimator().fit(SUBGRAPHS, CAVES)._model.dataset.rows("train")) == 45
    assert (cross_val_predict(estimator(), SUBGRAPHS, CAVES, groups=groups, cv=GroupKFold(3)) == CAVES).all()


def test_features_are_pretrained_once_for_all_folds(tmp_path, monkeypatch):
    calls, pretrain = [], features.pretrain_features
    monkeypatch.setenv("ISNN_CACHE", str(tmp_path))
    monkeypatch.setattr(features, "pretrain_features", lambda *arguments: calls.append(1) or pretrain(*arguments))
    assert cross_val_score(estimator("isnn_plus", epochs=6), SUBGRAPHS, CAVES, cv=3).min() > 0.9
    assert len(calls) == 1


def test_unknown_members_are_refused_or_dropped_and_rows_never_shift():
    with pytest.raises(isnn.InputError, match="'x' is not in the graph"):
        estimator().fit([*SUBGRAPHS, ["x", 1]], [*CAVES, 0])
    model = estimator(unknown_nodes="drop").fit([["x"], *SUBGRAPHS], [2, *CAVES], groups=range(46))
    assert model.predict([[*nodes, "y"] for nodes in NEW]).tolist() == [0, 1, 2]
    with pytest.raises(isnn.InputError, match="Subgraph 1 has no member in the graph"):
        model.predict([[1], ["y"]])


def test_a_dataset_has_its_own_labels_and_its_classes_are_text(tmp_path):
    dataset = isnn.make_dataset(GRAPH, SUBGRAPHS, CAVES)
    model = isnn.SubgraphClassifier("membership").fit(dataset=dataset, folder=tmp_path)
    assert (model.predict(NEW), model.classes_) == (["0", "1", "2"], ("0", "1", "2"))
    with pytest.raises(isnn.InputError, match="folder="):
        model.fit(dataset, tmp_path)
    assert (tmp_path / "run.json").exists() and model.score(NEW, [0, 1, 1]) == pytest.approx(2 / 3)
    assert isnn.SubgraphClassifier("membership", graph=dataset).fit(SUBGRAPHS, CAVES).predict(NEW).tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("model", "labels", "message"),
    [
        (isnn.SubgraphClassifier(), CAVES, "make the classifier with graph="),
        (estimator(), None, "y is None"),
        (estimator(3), CAVES, "method takes a method's name"),
        (estimator(), CAVES[1:], "45 subgraphs and 44 labels"),
        (estimator(), ["a", *CAVES[1:].tolist()], "one type"),
        (estimator(), np.ones((45, 2)) * 2, "only 0 and 1"),
        (estimator(), np.linspace(0, 1, 45), "regression target"),
    ],
)
def test_bad_arguments_are_named(model, labels, message):
    with pytest.raises(isnn.InputError, match=message):
        model.fit(SUBGRAPHS, labels)


@pytest.mark.parametrize("name", ["explain", "markers"])
def test_the_example_of_a_method_gives_what_it_shows(name):
    example = doctest.DocTestParser().get_doctest(getattr(isnn.SubgraphClassifier, name).__doc__, {}, name, None, None)
    failed, tried = doctest.DocTestRunner(verbose=False).run(example)
    assert tried and not failed
