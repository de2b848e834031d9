"""A user's method that is fitted once, around a scikit-learn estimator."""

import json
import pickle
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from helpers import ROOT, TASKS, fit, node_lists, python, read_csv, toy, with_labels_permuted, write_folder
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import LinearSVC

import isnn
from isnn.io.files import read_arrays

EXAMPLE = ROOT / "docs/examples/neighbourhood.py"
HEAD = """
import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer
from sklearn.svm import LinearSVC
USES_FEATURES = False
USES_WEIGHTS = True
"""


def method_file(folder, estimator, more=""):
    path = folder / "mine.py"
    path.write_text(f"{HEAD}{more}\ndef estimator(problem, params):\n    return {estimator}\n")
    return path


def scored_probabilities(folder):
    return read_arrays(folder / "outcome.safetensors")[0]["probabilities"]


@pytest.mark.parametrize("task", TASKS)
def test_the_example_predicts_as_scikit_learn_does_by_hand_and_so_does_its_saved_model(tmp_path, task):
    dataset = toy(task)
    record = fit(dataset, tmp_path, str(EXAMPLE), c=3)
    assert (record["epochs_run"], record["pretraining"]) == (1, None)
    train = dataset.rows("train")
    counts = dataset.members + dataset.members @ dataset.adjacency
    vectors = TfidfTransformer().fit(counts[train]).transform(counts)
    if dataset.multilabel:
        by_hand = OneVsRestClassifier(LogisticRegression(C=3)).fit(vectors[train], dataset.labels[train])
    else:
        by_hand = LogisticRegression(C=3).fit(vectors[train], dataset.labels[train].argmax(axis=1))
    expected = by_hand.predict_proba(vectors)
    np.testing.assert_allclose(scored_probabilities(tmp_path), expected, atol=1e-4)
    reopened = isnn.load_model(tmp_path, EXAMPLE).predict_proba(node_lists(dataset, range(60)))
    np.testing.assert_allclose(reopened, expected, atol=1e-4)


def test_the_commands_take_it_with_no_torch_and_store_no_pickle(tmp_path):
    write_folder(toy(), tmp_path / "data")
    (tmp_path / "new.txt").write_text("1-2-3\n")
    calls = [
        ["fit", "data", f"--method={EXAMPLE}", "--out=run"],
        ["predict", "run", "new.txt", f"--method-file={EXAMPLE}", "--out=new.csv"],
        ["evaluate", "data", f"--methods={EXAMPLE}", "--folds=3", "--jobs=1", "--out=evaluation"],
    ]
    script = f"from isnn.cli import app; [app(one, standalone_mode=False) for one in {calls}]"
    result = python("-c", f"{script}; import sys; print('torch' in sys.modules)", cwd=tmp_path)
    assert result.stdout.endswith("False\n"), result.stderr
    assert "epoch" not in result.stdout + result.stderr
    assert read_csv(tmp_path / "new.csv")[0]["predicted"] == "0"
    assert json.loads((tmp_path / "evaluation/answer.json").read_text())["method"] == "neighbourhood"
    for path in (tmp_path / "run").glob("[!.]*"):
        assert path.suffix in (".csv", ".json", ".safetensors") and not zipfile.is_zipfile(path)


def test_no_held_out_label_reaches_it(tmp_path):
    dataset = toy()
    fit(dataset, tmp_path / "true", str(EXAMPLE))
    permuted = with_labels_permuted(with_labels_permuted(dataset, "val"), "test")
    fit(permuted, tmp_path / "permuted", str(EXAMPLE))
    assert (scored_probabilities(tmp_path / "true") == scored_probabilities(tmp_path / "permuted")).all()


def test_a_random_estimator_follows_the_seed_and_survives_pickling(tmp_path):
    dataset = toy()
    path = method_file(tmp_path, "make_pipeline(Normalizer(), ExtraTreesClassifier(5))")
    first, second = (isnn.SubgraphClassifier(path, seed=seed).fit(dataset) for seed in (0, 1))
    new = node_lists(toy(seed=1), range(60))
    assert (first.predict_proba(new) != second.predict_proba(new)).any()
    assert (pickle.loads(pickle.dumps(first)).predict_proba(new) == first.predict_proba(new)).all()


def test_a_model_that_comes_out_otherwise_is_refused_though_it_has_all_its_subgraphs_by_heart(tmp_path):
    dataset = replace(toy(), splits=np.zeros(60, np.int8))
    path = method_file(tmp_path, "ExtraTreesClassifier(5, random_state=np.random.default_rng().integers(2**31))")
    fit(dataset, tmp_path / "run", str(path))
    with pytest.raises(isnn.RunError, match="probabilities now differ"):
        isnn.load_model(tmp_path / "run", path)


@pytest.mark.parametrize("task", TASKS)
def test_an_estimator_with_no_probabilities_decides_as_it_would_alone(tmp_path, task):
    dataset = toy(task)
    fit(dataset, tmp_path / "run", str(method_file(tmp_path, "LinearSVC(dual=False)")))
    train, found = dataset.rows("train"), scored_probabilities(tmp_path / "run")
    labels = dataset.labels if dataset.multilabel else dataset.labels.argmax(axis=1)
    alone = OneVsRestClassifier(LinearSVC(dual=False)).fit(dataset.members[train], labels[train])
    decided = found > 0.5 if dataset.multilabel else found.argmax(axis=1)
    assert (decided == alone.predict(dataset.members)).all()


def test_a_class_that_training_lacks_is_never_given_and_a_label_that_all_have_always_is(tmp_path):
    dataset = toy()
    is_tested = np.isin(np.arange(60), dataset.rows("test"))
    labels = np.column_stack([is_tested, dataset.labels & ~is_tested[:, None]])
    fit(replace(dataset, labels=labels, classes=tuple("abcd")), tmp_path / "lacking", str(EXAMPLE))
    found = isnn.load_model(tmp_path / "lacking", EXAMPLE).predict_proba(node_lists(dataset, range(3)))
    assert found.argmax(axis=1).tolist() == [1, 2, 3] and not found[:, 0].any()

    labels = np.column_stack([np.ones(60, bool), dataset.labels])
    fit(replace(dataset, labels=labels, classes=tuple("abcd")), tmp_path / "all", str(EXAMPLE))
    assert (scored_probabilities(tmp_path / "all")[:, 0] > 0.999).all()


def test_weights_reach_the_last_step_of_a_pipeline(tmp_path):
    weights = np.where(np.arange(60) % 3, 0.1, 2.8).astype(np.float32)
    dataset = replace(toy(), weights=weights)
    path = method_file(tmp_path, "make_pipeline(FunctionTransformer(), LogisticRegression())")
    fit(dataset, tmp_path / "run", str(path))
    train = dataset.rows("train")
    by_hand = LogisticRegression().fit(dataset.members[train], dataset.labels[train].argmax(axis=1), weights[train])
    expected = by_hand.predict_proba(dataset.members)
    np.testing.assert_allclose(scored_probabilities(tmp_path / "run"), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("estimator", "more", "message"),
    [
        ("LinearRegression()", "", "with predict_proba or decision_function, not LinearRegression"),
        ("LogisticRegression", "", "must return a scikit-learn classifier"),
        ("KNeighborsClassifier()", "", "KNeighborsClassifier takes no sample_weight"),
        ("LogisticRegression()", "def supernode_edges(): ...", "works only beside build"),
        ("LogisticRegression()", "class Params: ...", "Params must extend"),
    ],
)
def test_a_wrong_file_is_refused(tmp_path, estimator, more, message):
    dataset = replace(toy(), weights=np.linspace(0.5, 1.5, 60, dtype=np.float32))
    with pytest.raises(isnn.InputError, match=message):
        fit(dataset, tmp_path / "run", str(method_file(tmp_path, estimator, more)))
