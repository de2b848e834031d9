"""WLKS, S2N and the models of membership against torch-geometric, scikit-learn and dense algebra."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import TASKS, fit, fits_of, learner_of, read_csv, toy
from scipy.special import expit, softmax
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC
from torch_geometric.nn import GCN2Conv, WLConv
from torch_geometric.utils import from_scipy_sparse_matrix

from isnn.graph.induced import induced_graphs
from isnn.graph.matrices import entry_rows
from isnn.io.files import write_arrays
from isnn.io.migrations import read_model_arrays
from isnn.methods import wlks


def logits_of(fitted, dataset, split):
    return fitted.predictor.head(fitted.predictor.embed(dataset.members[dataset.rows(split)]))


def probabilities_of(fitted, dataset, split):
    logits = logits_of(fitted, dataset, split)
    return expit(logits) if dataset.multilabel else softmax(logits, axis=1)


def reference_kernel(dataset, depth, weight):
    """The mixed kernel over all subgraphs, from torch-geometric's colours."""
    owners, total = torch.tensor(entry_rows(dataset.members)).long(), 0
    graphs = (dataset.adjacency, induced_graphs(dataset.adjacency, dataset.members))
    for graph, rows, share in zip(graphs, (dataset.members.indices, slice(None)), (weight, 1 - weight), strict=True):
        colours = torch.zeros(graph.shape[0], dtype=torch.long)
        for _ in range(depth):
            colours = (layer := WLConv())(colours, from_scipy_sparse_matrix(graph.tocoo())[0])
        histograms = layer.histogram(colours[rows], owners, norm=True).double().numpy()
        total = total + share * histograms @ histograms.T
    return total


@pytest.mark.parametrize("task", ["binary", "multiclass"])
def test_wlks_is_an_svm_on_the_mixed_kernel_of_each_round_in_turn(task):
    dataset = toy(task)
    fits = fits_of("wlks", dataset.problem(dataset.features), depth=3, global_weight=0.7, c=2)
    train, test = dataset.rows("train"), dataset.rows("test")
    for depth, fitted in zip((1, 2, 3), fits, strict=True):
        kernel = reference_kernel(dataset, depth, 0.7)
        svm = SVC(kernel="precomputed", C=2).fit(kernel[np.ix_(train, train)], dataset.labels[train].argmax(1))
        expected, scores = svm.decision_function(kernel[np.ix_(test, train)]), logits_of(fitted, dataset, "test")
        # Ours are the votes less their mean.
        np.testing.assert_allclose(scores[:, 1] if task == "binary" else scores + 1, expected, atol=5e-3)


def test_wlks_keeps_the_round_that_is_best_on_validation_among_those_that_it_may_fit(tmp_path):
    dataset = toy(count=120)
    classes = dataset.labels[dataset.rows("val")].argmax(axis=1)
    fits = fits_of("wlks", dataset.problem(dataset.features), depth=4)
    scores = [np.mean(logits_of(fitted, dataset, "val").argmax(axis=1) == classes) for fitted in fits]
    assert np.argmax(scores) > 0
    assert fit(dataset, tmp_path / "all", "wlks", depth=4)["selected_epoch"] == 1 + np.argmax(scores)
    assert [float(row["val_micro_f1"]) for row in read_csv(tmp_path / "all/history.csv")] == pytest.approx(scores)
    assert fit(dataset, tmp_path / "one", "wlks", depth=4, epochs=1)["selected_epoch"] == 1


def test_wlks_votes_alike_in_either_form_and_opens_both_as_version_2_stored_them(tmp_path, monkeypatch):
    dataset = replace(toy(count=120), labels=np.eye(7, dtype=bool)[np.arange(120) % 7])
    problem = dataset.problem(dataset.features)
    with_weights = fits_of("wlks", problem, global_weight=0.5)
    monkeypatch.setattr(wlks, "MOST_CLASSES_WITH_PAIR_WEIGHTS", 2)
    monkeypatch.setattr("isnn.io.files.FORMAT_VERSION", 2)
    for first, second in zip(with_weights, fits_of("wlks", problem, global_weight=0.5), strict=True):
        expected = logits_of(first, dataset, "test")
        for fitted, name in ((first, "weights"), (second, "coefficients")):
            write_arrays(tmp_path / "model", {"weights": fitted.arrays[name], "bias": fitted.arrays["bias"]})
            arrays = read_model_arrays(tmp_path / "model", "wlks")
            reopened = fitted._replace(predictor=wlks.predictor(problem, wlks.Params(global_weight=0.5), arrays))
            for one in (fitted, reopened):
                np.testing.assert_allclose(logits_of(one, dataset, "test"), expected, atol=1e-4)


def test_membership_is_a_linear_svm_on_unit_rows():
    dataset = toy()
    (fitted,) = fits_of("membership", dataset.problem(dataset.features), c=3)
    rows, train = dataset.members.toarray() / np.sqrt(5), dataset.rows("train")
    svm = LinearSVC(C=3).fit(rows[train], dataset.labels[train].argmax(1))
    expected = svm.decision_function(rows[dataset.rows("val")])
    np.testing.assert_allclose(logits_of(fitted, dataset, "val"), expected, atol=1e-3)


def test_s2n_edges_are_standardised_among_training_subgraphs_and_clipped():
    dataset = toy()
    learner = learner_of("s2n", dataset.problem(dataset.features), threshold=0.5, ramp=1)
    members, train = dataset.members.toarray(), dataset.rows("train")
    counts = members @ np.maximum(dataset.adjacency.toarray(), np.eye(60)) @ members[train].T
    expected = np.clip((counts - counts[train].mean()) / counts[train].std() - 0.5, 0, 1)
    assert 0.1 < (expected > 0).mean() < 0.5
    np.testing.assert_allclose(learner.edges_to_train(dataset.members).toarray(), expected, atol=1e-5)


def test_s2n_layers_are_gcnii():
    dataset = toy()
    learner = learner_of("s2n", dataset.problem(dataset.features), threshold=0.5)
    values, first = torch.randn(2, 36, 8)
    edges, weights = from_scipy_sparse_matrix(learner.train_edges.tocoo())
    for number, layer in enumerate(learner.layers, 1):
        reference = GCN2Conv(8, alpha=0.5, theta=0.3, layer=number)
        reference.weight1 = layer.weight
        ours = layer.convolve(values, first, learner._graph(learner.train_edges))
        torch.testing.assert_close(ours, reference(values, first, edges, weights), atol=1e-5, rtol=0)


@pytest.mark.parametrize("task", TASKS)
def test_logistic_is_scikit_learns_pipeline_of_tf_idf_and_a_logistic_regression(task):
    dataset = toy(task)
    train, test = dataset.rows("train"), dataset.rows("test")
    regression = LogisticRegression(C=3)
    pipeline = make_pipeline(TfidfTransformer(), OneVsRestClassifier(regression) if dataset.multilabel else regression)
    pipeline.fit(
        dataset.members[train], dataset.labels[train] if dataset.multilabel else dataset.labels[train].argmax(1)
    )
    (fitted,) = fits_of("logistic", dataset.problem(dataset.features), c=3)
    found = probabilities_of(fitted, dataset, "test")
    np.testing.assert_allclose(found, pipeline.predict_proba(dataset.members[test]), atol=2e-3)


@pytest.mark.parametrize("task", TASKS)
def test_the_stored_forest_predicts_as_the_one_that_scikit_learn_grew(monkeypatch, task):
    grown = []
    for kind in (RandomForestClassifier, RandomForestRegressor):
        monkeypatch.setattr(kind, "fit", lambda self, *data, fit=kind.fit: grown.append(self) or fit(self, *data))
    dataset = toy(task)
    (fitted,) = fits_of("forest", dataset.problem(dataset.features))
    (forest,) = grown
    columns = dataset.members[dataset.rows("test")][:, fitted.arrays["used"]]
    expected = forest.predict(columns) if dataset.multilabel else forest.predict_proba(columns)
    np.testing.assert_allclose(probabilities_of(fitted, dataset, "test"), expected, atol=1e-3)
