"""How the run of a method that is fitted once is validated, recorded and taken up again."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from helpers import FITTED_ONCE, ROOT, fit, run_of, toy
from sklearn.metrics import f1_score, log_loss, roc_auc_score

import isnn
from isnn.io.files import read_arrays
from isnn.methods.common.predictor import Fitted, Predictor
from isnn.runs.driver import drive
from isnn.runs.fitting import refuse_if_diverged
from isnn.runs.run import Inputs


def noisy(task):
    """A third of the subgraphs have another one's labels."""
    dataset = toy(task, count=150)
    labels = dataset.labels.copy()
    labels[:50] = np.random.default_rng(0).permutation(labels[:50])
    return replace(dataset, labels=labels)


def outcome_of(run, dataset, **changes):
    run = replace(run, identity=run.identity.replace(**changes))
    drive(run, lambda: Inputs(dataset, dataset.features if run.method.uses_features else None))
    return run.unscored_record(), read_arrays(run.files.outcome)[0]


@pytest.mark.parametrize("task", ["multiclass", "multilabel"])
def test_its_one_row_of_history_is_what_scikit_learn_measures(tmp_path, task):
    weights = np.linspace(0.5, 1.5, 150, dtype=np.float32)
    dataset = replace(noisy(task), weights=weights)
    _, arrays = outcome_of(run_of(dataset, tmp_path, "logistic"), dataset, selected_on="auroc")
    train, val, labels, found = dataset.rows("train"), dataset.rows("val"), dataset.labels, arrays["probabilities"]
    if dataset.multilabel:
        predicted = found > 0.5
        summed_loss = log_loss(
            labels[train].ravel(), found[train].ravel(), normalize=False, sample_weight=weights[train].repeat(3) / 3
        )
    else:
        predicted = np.eye(3)[found.argmax(axis=1)]
        summed_loss = log_loss(labels[train], found[train], normalize=False, sample_weight=weights[train])
    micro_f1 = f1_score(labels[val], predicted[val], average="micro", sample_weight=weights[val])
    expected = [micro_f1, summed_loss / len(train), roc_auc_score(labels[val], found[val])]
    np.testing.assert_allclose(arrays["history"], [expected], rtol=1e-5)


def test_a_run_that_chooses_its_threshold_is_validated_at_the_best_one(tmp_path):
    dataset = noisy("multilabel")
    record, arrays = outcome_of(run_of(dataset, tmp_path, "logistic", c=0.01), dataset, chooses_threshold=True)
    labels, found = dataset.labels[dataset.rows("val")], arrays["probabilities"][dataset.rows("val")]
    best = max(f1_score(labels.ravel(), found.ravel() >= threshold) for threshold in found.ravel())
    assert record.selected_val_micro_f1 == pytest.approx(best)
    assert best > f1_score(labels.ravel(), found.ravel() > 0.5)


@pytest.mark.parametrize(("method", "kept", "fits"), [*((name, 1, 1) for name in FITTED_ONCE), ("wlks", 5, 2)])
def test_with_no_validation_rows_it_keeps_the_given_fit_or_its_last(tmp_path, method, kept, fits):
    dataset = replace(toy(), splits=np.zeros(60, np.int8))
    record, _ = outcome_of(run_of(dataset, tmp_path, method), dataset, kept_epoch=kept)
    assert (record.status, record.selected_epoch, record.epochs_run) == ("ok", fits, fits)


def test_a_fit_whose_scores_are_no_numbers_has_diverged(tmp_path):
    def fit_nothing(problem, params, rng):
        yield Fitted({}, Predictor(lambda members: np.full((members.shape[0], 3), np.nan)))

    run = run_of(toy(), tmp_path, "majority")
    record, _ = outcome_of(replace(run, method=replace(run.method, fit=fit_nothing)), toy())
    assert record.selected_val_micro_f1 is None and not run.files.model.exists()
    with pytest.raises(isnn.RunError, match="Fitting majority diverged"):
        refuse_if_diverged(record)


@pytest.mark.parametrize("lost", ["outcome.safetensors", "precomputed.safetensors"])
def test_a_folder_of_version_2_that_was_stopped_or_lost_its_model_ends_as_that_run_did(tmp_path, lost):
    stored = ROOT / "tests/stored/9ad9860/models/forest"
    folder = shutil.copytree(stored, tmp_path / "run")
    (folder / lost).unlink()
    fit(toy(), folder, "forest")
    assert not (folder / "precomputed.safetensors").exists()
    found, expected = (isnn.load_model(one).predict_proba([["1", "2"], ["30", "50"]]) for one in (folder, stored))
    np.testing.assert_allclose(found, expected, atol=1e-6)
