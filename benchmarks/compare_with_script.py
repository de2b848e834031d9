"""Scores `auto` beside what an expert would write with scikit-learn, on the folds of `isnn evaluate`.

The rivals are logistic regression on where a walk of two steps from the members ends, boosted trees on the descriptors
of shape and border that `auto` has, and a stack of the two. They choose their settings on inner folds, as `auto` does.
The arguments after the script's own are those of `isnn evaluate`.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import measure
from scipy.linalg import cholesky
from scipy.special import logit
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score
from sklearn.model_selection import GroupKFold

from isnn.data.dataset import Dataset, read_prepared
from isnn.evaluation.folds import Folding
from isnn.graph.matrices import normalised, pooling_matrix, with_self_loops
from isnn.io.files import read_arrays
from isnn.methods.auto import Params
from isnn.methods.auto.views import descriptor_names, node_tables, views_of_problem
from isnn.stats.metrics import decide

STRENGTHS = (3, 30)
INNER_FOLDS = 3
RESAMPLES = 30
# There is a tree for each class in each round, so many classes get fewer rounds.
MOST_TREES = 600

Rival = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From the rows to train on and the rows to score, to the probabilities of those."""


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folds", type=int, default=3)
    options, data = parser.parse_known_args(arguments)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "result")
        measure(["-m", "isnn", "evaluate", *data, "--methods", "auto", "--folds", options.folds, "--out", folder], {})
        dataset = read_prepared(folder / "data/dataset.safetensors")
        folding = Folding(dataset, read_arrays(folder / "data/folds.safetensors")[0]["folds"])
        of_auto = pd.read_csv(folder / "predictions.csv").iloc[:, 4:].to_numpy()

    found = {"auto": of_auto, **rivals_probabilities(folding)}
    labels = dataset.labels[folding.scored]
    groups = folding.scored if dataset.groups is None else dataset.groups[folding.scored]
    print("Beside each rival's score is auto's lead, and its standard error over resampled groups.")
    print(f"{'':16}{'log loss':>9}{'micro-F1':>12}{'':17}{'average precision':>17}")
    for name, probabilities in found.items():
        line = f"{name:16}{log_loss(labels, probabilities, dataset.multilabel):9.3f}"
        for score in (micro_f1, average_precision):
            own = partial(score, dataset, labels, probabilities)
            automatic = partial(score, dataset, labels, of_auto)
            everything = np.ones(len(labels))
            error = np.std([automatic(counts) - own(counts) for counts in resamples(groups)], ddof=1)
            line += f"{own(everything):12.3f} ({automatic(everything) - own(everything):+.3f} ± {error:.3f})"
        print(line)


def micro_f1(dataset: Dataset, labels: np.ndarray, probabilities: np.ndarray, counts: np.ndarray) -> float:
    predicted = decide(probabilities, dataset.multilabel)
    return float(f1_score(labels, predicted, average="micro", sample_weight=counts))


def average_precision(dataset: Dataset, labels: np.ndarray, probabilities: np.ndarray, counts: np.ndarray) -> float:
    """With two classes it is that of the rarer one. Otherwise all classes are ranked together."""
    judged = [labels.sum(axis=0).argmin()] if dataset.task == "binary" else slice(None)
    return float(
        average_precision_score(labels[:, judged], probabilities[:, judged], average="micro", sample_weight=counts)
    )


def resamples(groups: np.ndarray) -> Iterator[np.ndarray]:
    """Yield how often each row is in a bootstrap sample of whole groups."""
    rng = np.random.default_rng(0)
    names, numbers = np.unique(groups, return_inverse=True)
    for _ in range(RESAMPLES):
        yield np.bincount(rng.integers(len(names), size=len(names)), minlength=len(names))[numbers]


def rivals_probabilities(folding: Folding) -> dict[str, np.ndarray]:
    """Return each rival's predictions of the scored rows, by the models that `isnn evaluate` trains for them."""
    dataset = folding.dataset
    walks = walk_vectors(dataset)
    linear = [rival(dataset, walks, LogisticRegression(C=strength, max_iter=100)) for strength in STRENGTHS]
    rounds = int(np.clip(MOST_TREES // len(dataset.classes), 20, 100))
    boosting = HistGradientBoostingClassifier(
        max_iter=rounds, max_leaf_nodes=15, max_features=0.3, l2_regularization=1, early_stopping=False, random_state=0
    )
    trees = rival(dataset, descriptors(dataset), boosting)

    found = {
        name: np.zeros(dataset.labels[folding.scored].shape) for name in ("spread members", "trees", "their stack")
    }
    for number, is_trained in enumerate(folding.trained):
        train = np.flatnonzero(is_trained)
        is_tested = folding.models == number
        test = folding.scored[is_tested]
        inner = [out_of_fold(one, dataset, train) for one in linear]
        best = int(np.argmin([log_loss(dataset.labels[train], own, dataset.multilabel) for own in inner]))
        of_test = [linear[best](train, test), trees(train, test)]
        of_train = [inner[best], out_of_fold(trees, dataset, train)]
        inputs = np.zeros((len(dataset.labels), 2 * len(dataset.classes)))
        inputs[train] = np.hstack([as_logits(own) for own in of_train])
        inputs[test] = np.hstack([as_logits(own) for own in of_test])
        found["spread members"][is_tested], found["trees"][is_tested] = of_test
        found["their stack"][is_tested] = rival(dataset, inputs, LogisticRegression(C=0.1, max_iter=300))(train, test)
    return found


def walk_vectors(dataset: Dataset) -> np.ndarray:
    """Return the square roots of where two steps end, or shorter rows with the same products, which fit alike."""
    step = normalised(with_self_loops(dataset.adjacency), "mean")
    vectors = (pooling_matrix(dataset.members, "mean") @ step @ step).sqrt()
    if vectors.shape[1] <= vectors.shape[0]:
        return vectors.toarray()
    products = np.zeros((vectors.shape[0],) * 2)
    for start in range(0, vectors.shape[1], 4096):
        block = vectors[:, start : start + 4096].toarray()
        products += block @ block.T
    return cholesky(products + 1e-4 * np.eye(len(products)), lower=True).astype(np.float32)


def descriptors(dataset: Dataset) -> np.ndarray:
    problem = dataset.problem(np.zeros((len(dataset.node_ids), 0), np.float32))
    tables = node_tables(problem, Params())
    views = views_of_problem(problem, tables)
    return np.hstack([views[name] for name in descriptor_names(problem, tables) if name in ("shape", "border")])


def rival(dataset: Dataset, inputs: np.ndarray, model: LogisticRegression | HistGradientBoostingClassifier) -> Rival:
    def probabilities(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        labels = dataset.labels[train]
        found = np.zeros((len(test), labels.shape[1]))
        if dataset.multilabel:
            for column in np.flatnonzero(labels.any(axis=0)):
                found[:, column] = model.fit(inputs[train], labels[:, column]).predict_proba(inputs[test])[:, 1]
        else:
            model.fit(inputs[train], labels.argmax(axis=1))
            found[:, model.classes_] = model.predict_proba(inputs[test])
        return found

    return probabilities


def out_of_fold(fitted_on: Rival, dataset: Dataset, train: np.ndarray) -> np.ndarray:
    groups = train if dataset.groups is None else dataset.groups[train]
    found = np.zeros(dataset.labels[train].shape)
    for rest, held_out in GroupKFold(INNER_FOLDS, shuffle=True, random_state=0).split(train, groups=groups):
        found[held_out] = fitted_on(train[rest], train[held_out])
    return found


def as_logits(probabilities: np.ndarray) -> np.ndarray:
    return logit(probabilities.clip(1e-3, 1 - 1e-3))


def log_loss(labels: np.ndarray, probabilities: np.ndarray, multilabel: bool) -> float:
    """A class that training lacked has a probability of 0, so each is taken to be at least a millionth."""
    of_truth = np.where(labels, probabilities, 1 - probabilities) if multilabel else probabilities[labels]
    return float(-np.log(of_truth.clip(min=1e-6)).sum() / len(labels))


if __name__ == "__main__":
    main()
