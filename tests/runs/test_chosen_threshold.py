"""Runs that decide several labels at the threshold that is best on validation, and how their decisions are kept."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import node_lists, plan_of, run_of, toy
from sklearn.metrics import f1_score, precision_recall_curve

import isnn
from isnn.data.dataset import write_prepared
from isnn.runs.driver import drive
from isnn.runs.record import Predictions
from isnn.runs.run import Inputs
from isnn.runs.scoring import score
from isnn.runs.selection import Validation
from isnn.study.datasets import DatasetSummary


@pytest.mark.parametrize("decimals", [0, 6])
def test_validation_scores_the_best_threshold_as_scikit_learn_does_even_with_ties(decimals):
    dataset = toy("multilabel")
    labels = dataset.labels[dataset.rows("val")]
    logits = (labels - 3 + np.random.default_rng(0).standard_normal(labels.shape)).round(decimals)
    precision, recall, _ = precision_recall_curve(labels.ravel(), logits.ravel())
    best = (2 * precision * recall / (precision + recall).clip(min=1e-12)).max()
    assert float(Validation(dataset, at_best_threshold=True)._micro_f1(torch.tensor(logits))) == pytest.approx(best)
    assert best > f1_score(labels, logits > 0, average="micro") + 0.3


def test_only_several_labels_change_what_a_run_of_the_benchmark_is():
    job = next(iter(plan_of(preset="benchmark", tune=False).scored_jobs.values()))
    plain = job.replace(chooses_threshold=False)
    for task, is_the_same_run in {"multiclass": True, "multilabel": False}.items():
        data = DatasetSummary.model_validate(toy(task).summary())
        assert (job.identity(0, data, {}).key == plain.identity(0, data, {}).key) == is_the_same_run


def test_half_precision_changes_no_decision():
    probabilities = np.array([[0.49999, 0.50001], [0.2, 0.8]], np.float32)
    predicted = np.array([[False, True]] * 2)
    exact = Predictions.of(predicted, probabilities, predicted, multilabel=False)
    halved = Predictions.model_validate_json(exact.in_half_precision().model_dump_json())
    assert exact.predicted is None
    assert halved.probabilities.array[0].tolist() == [0.5, 0.5] and (halved.decisions == predicted).all()


def test_a_saved_model_decides_at_the_threshold_that_its_run_was_scored_with(tmp_path):
    dataset = toy("multilabel", count=150)
    # So strong a penalty leaves the probabilities near the labels' shares, which are above one half.
    run = run_of(dataset, tmp_path, "logistic", c=0.01)
    run = replace(run, identity=run.identity.replace(chooses_threshold=True))
    write_prepared(run.files.dataset, dataset)
    inputs = Inputs.read({"dataset": run.files.dataset})
    drive(run, lambda: inputs)
    record = score(run, inputs)

    rows, model = dataset.rows("test"), isnn.load_model(tmp_path)
    subgraphs = node_lists(dataset, rows)
    predicted = [np.isin(dataset.classes, labels) for labels in model.predict(subgraphs)]
    saved_score = f1_score(dataset.labels[rows], predicted, average="micro")
    assert saved_score == pytest.approx(record.metrics["test"]["micro_f1"])
    assert saved_score > f1_score(dataset.labels[rows], model.predict_proba(subgraphs) > 0.5, average="micro") + 0.05
