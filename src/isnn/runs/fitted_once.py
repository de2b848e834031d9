"""Carries out the run of a method that is fitted once. There is no checkpoint, so one that is stopped starts again."""

import logging
from itertools import islice

import numpy as np
from scipy.special import log_expit, log_softmax
from threadpoolctl import threadpool_limits

from isnn.data.dataset import Dataset
from isnn.graph.problem import SPLITS, Problem
from isnn.methods.common.predictor import Fitted, Predictor, probabilities_from
from isnn.runs.finishing import History, Selected, store_outcome
from isnn.runs.identity import RunIdentity
from isnn.runs.problems import precomputed_problem
from isnn.runs.provenance import provenance
from isnn.runs.record import Stopwatch
from isnn.runs.run import Inputs, Run
from isnn.stats.metrics import decide, measure, precision_classes
from isnn.stats.thresholds import best_cut

log = logging.getLogger(__name__)


def fit_once(run: Run, inputs: Inputs) -> None:
    """Fit the method, and store the outcome. The method gets the problem alone, and never the validation labels."""
    resources = run.resources.for_method(run.method)
    dataset = inputs.dataset_of(run.identity)
    if resources.progress:
        log.info(f"Fitting {run.identity.method}, seed {run.identity.seed}.")
    with threadpool_limits(resources.threads):
        problem = precomputed_problem(run, inputs)
        history, number, fitted = _best_fit(run, problem, dataset)
        selected = None
        if np.isfinite(history.figures).all():
            probabilities = _all_probabilities(fitted.predictor, problem, dataset)
            selected = Selected(number, fitted.arrays, probabilities, model_scores=fitted.model_scores)
    store_outcome(run, inputs, history, selected, provenance(resources))


def _best_fit(run: Run, problem: Problem, dataset: Dataset) -> tuple[History, int, Fitted]:
    """Return the history, and the number and the model of the best fit.

    Most methods yield one fit. WLKS yields one for each round of colours, and the rules for epochs choose among those.
    """
    assert run.method.fit is not None
    fits = run.method.fit(problem, run.params, np.random.default_rng(run.identity.seed))
    rows, seconds = [], []
    best_number, best_score = 0, -1.0
    whole, each = Stopwatch(), Stopwatch()
    for number, fitted in enumerate(islice(fits, run.identity.kept_epoch or run.epochs), 1):
        scores = _validation_scores(run.identity, dataset, _logits(fitted.predictor, problem, "val"))
        loss = _mean_loss(problem, _logits(fitted.predictor, problem, "train"))
        rows.append([scores[0], loss, *scores[1:]])
        seconds.append(each.read()["seconds"])
        each = Stopwatch()
        if number <= run.first_selectable_epoch or scores[-1] > best_score:
            best, best_number, best_score = fitted, number, scores[-1]
        elif run.patience and number - best_number >= run.patience:
            break
    metric = run.identity.selected_on
    history = History(
        columns=["val_micro_f1", "loss"] + ([] if metric == "micro_f1" else [f"val_{metric}"]),
        figures=np.array(rows, np.float32),
        seconds=seconds,
        cpu_seconds=whole.read()["cpu_seconds"],
        first_selectable=min(run.first_selectable_epoch, len(rows)),
    )
    return history, best_number, best


def _logits(predictor: Predictor, problem: Problem, split: str) -> np.ndarray:
    if not len(problem.rows(split)):
        return np.zeros((0, problem.class_count), np.float32)
    return predictor.head(predictor.embed_split(problem, split))


def _mean_loss(problem: Problem, logits: np.ndarray) -> float:
    """Return the log loss on the training rows, as a network's history has it."""
    labels = problem.train_labels
    if problem.multilabel:
        losses = -log_expit(np.where(labels, logits, -logits)).mean(axis=1)
    else:
        losses = -log_softmax(logits, axis=1)[labels]
    weights = 1 if problem.train_weights is None else problem.train_weights
    return float(np.mean(weights * losses))


def _validation_scores(identity: RunIdentity, dataset: Dataset, logits: np.ndarray) -> list[float]:
    """Return micro-F1, and then the metric that chooses if that is another. With no validation rows, they are 0."""
    metric = identity.selected_on
    rows = dataset.rows("val")
    if not len(rows):
        return [0.0] if metric == "micro_f1" else [0.0, 0.0]
    labels = dataset.labels[rows]
    trained_labels = labels[:, dataset.trained_classes]
    if not dataset.multilabel:
        predicted = decide(logits, multilabel=False)
    elif identity.chooses_threshold:
        predicted = logits > np.float64(best_cut(trained_labels.ravel(), logits.ravel()))
    else:
        predicted = logits > 0
    weights = np.ones(len(rows)) if dataset.weights is None else dataset.weights[rows]
    hits = weights @ (predicted & trained_labels).sum(axis=1)
    micro_f1 = float(2 * hits / (weights @ (predicted.sum(axis=1) + labels.sum(axis=1))))
    if metric == "micro_f1":
        return [micro_f1]
    probabilities = _of_all_classes(logits, dataset)
    counted = precision_classes(dataset.labels[dataset.rows("train")])
    score = measure(metric, labels, probabilities, decide(probabilities, dataset.multilabel), counted)
    # A split with one class has no AUROC.
    return [micro_f1, micro_f1 if score is None else score]


def _all_probabilities(predictor: Predictor, problem: Problem, dataset: Dataset) -> np.ndarray:
    probabilities = np.zeros(dataset.labels.shape, np.float32)
    for split in SPLITS:
        probabilities[dataset.rows(split)] = _of_all_classes(_logits(predictor, problem, split), dataset)
    return probabilities


def _of_all_classes(logits: np.ndarray, dataset: Dataset) -> np.ndarray:
    """Return probabilities with a column for each of the dataset's classes. One that training lacks has 0."""
    probabilities = np.zeros((len(logits), len(dataset.classes)), np.float32)
    probabilities[:, dataset.trained_classes] = probabilities_from(logits, dataset.multilabel)
    return probabilities
