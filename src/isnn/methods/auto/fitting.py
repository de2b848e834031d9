"""Fits the models of `auto` and their weights."""

from collections.abc import Mapping

import numpy as np

from isnn.errors import InputError
from isnn.graph.problem import Problem
from isnn.io.files import Arrays
from isnn.methods.auto import stacking
from isnn.methods.auto.calibration import calibration
from isnn.methods.auto.covariates import CODE_WIDTH
from isnn.methods.auto.ensemble import Ensemble
from isnn.methods.auto.far_reach import explains_errors
from isnn.methods.auto.limits import models_too_dear
from isnn.methods.auto.models import model_of
from isnn.methods.auto.params import Params
from isnn.methods.auto.plans import PLANS, Plan, plans_as_array, plans_for
from isnn.methods.auto.race import Result, Stacked, loss_of_guess, race, stacked
from isnn.methods.auto.task import Task
from isnn.methods.auto.views import node_tables, views_of_problem
from isnn.methods.common.predictor import probabilities_from

# This is a share of the loss of a guess by class sizes.
_LEAST_GAIN_OF_ISNN_PLUS = 0.002


def fit_ensemble(problem: Problem, params: Params, rng: np.random.Generator) -> Arrays:
    """Return the arrays from which `Ensemble` scores subgraphs."""
    tables = node_tables(problem, params)
    views = views_of_problem(problem, tables)
    task = Task.of(problem, views, params.inner_folds, rng)
    plans = _plans(problem, params, views)
    # Each model has its own generator, so leaving one out changes no other.
    generators = dict(zip((plan.name for plan in PLANS), rng.spawn(len(PLANS)), strict=True))
    stages = {plan.name: model_of(plan, problem, params, tables).stages(task, generators[plan.name]) for plan in plans}

    # ISNN+ costs more than all other models together, so it waits until they have left it something to find.
    waiting = {"isnn_plus": stages.pop("isnn_plus")} if "isnn_plus" in stages and len(stages) > 1 else {}
    results = race(stages, task)
    together = stacked(results, task)
    if waiting and _leaves_work_for_isnn_plus(together, problem, tables, task):
        results = race(waiting, task, results)
        together = stacked(results, task)

    plans = [plan for plan in plans if plan.name in results]
    arrays = _named("nodes", tables) | _weights_and_scores(plans, results, together, task)
    del together
    for plan, weights in zip(plans, arrays["weights"], strict=True):
        result = results.pop(plan.name)
        if weights.any():
            arrays |= _named(plan.name, result.stage.state())
    return arrays | {"parts": Ensemble(problem, params, arrays).parts(problem.members, views)}


def _plans(problem: Problem, params: Params, views: Arrays) -> list[Plan]:
    left_out = {*(params.without or ()), *models_too_dear(problem)}
    suited = plans_for([name for name, view in views.items() if view.shape[1]])
    plans = [plan for plan in suited if plan.name not in left_out]
    if not plans:
        raise InputError("`without` leaves auto no model that suits this data. Name fewer models there.")
    return plans


def _leaves_work_for_isnn_plus(together: Stacked, problem: Problem, tables: Arrays, task: Task) -> bool:
    loss, errors = stacking.log_loss(together.logits, task.labels, task.multilabel, task.counts)
    least_gain = _LEAST_GAIN_OF_ISNN_PLUS * loss_of_guess(task)
    return loss > least_gain and explains_errors(problem.adjacency, tables["attributes"], task, errors, least_gain)


def _weights_and_scores(plans: list[Plan], results: Mapping[str, Result], together: Stacked, task: Task) -> Arrays:
    """Return how the models are combined, and how well they did. A model outside the stack has a weight of 0."""
    names = [plan.name for plan in plans]
    in_stack = [names.index(name) for name in together.names]
    weights = np.zeros((len(plans), task.labels.shape[1]))
    weights[in_stack] = together.stack.weights * np.vstack([results[name].alone.weights for name in together.names])
    shares = np.zeros(len(plans))
    shares[in_stack] = stacking.shares(together.stack, together.scores, task.multilabel)
    logits = together.logits
    shift, held_out_logits = calibration(together.scores, logits, task)
    return {
        "plans": plans_as_array(plans),
        "weights": weights,
        "centres": np.array([results[name].stage.scores.mean(axis=0, dtype=np.float64) for name in names]),
        "bias": logits.mean(axis=0, dtype=np.float64) + shift,
        "shares": shares,
        "code_width": np.array([CODE_WIDTH]),
        "scores": np.array([_scores_alone(results[name], task) for name in names]),
        "inner_folds": task.folds,
        "inner_probabilities": probabilities_from(held_out_logits, task.multilabel),
    }


def _scores_alone(result: Result, task: Task) -> tuple[float, float]:
    """Return a model's micro-F1, and the share of the log loss of a guess by class sizes that it takes away."""
    logits = result.alone.logits(result.stage.scores[:, None])
    labels = task.labels > 0
    predicted = logits > 0 if task.multilabel else np.arange(logits.shape[1]) == logits.argmax(axis=1)[:, None]
    micro_f1 = 2 * (predicted & labels).sum() / (predicted.sum() + labels.sum())
    of_guess = result.loss + result.gain
    return micro_f1, result.gain / of_guess if of_guess else 0.0


def _named(owner: str, arrays: Arrays) -> Arrays:
    return {f"{owner}.{name}": array for name, array in arrays.items()}
