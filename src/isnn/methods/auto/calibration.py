"""Gives each class its share of the probability, and predicts the training rows with stacks that did not see them."""

from typing import NamedTuple

import numpy as np
import scipy

from isnn.methods.auto.stacking import fit_stack, log_loss, shift_to_class_shares
from isnn.methods.auto.task import Task


class Calibration(NamedTuple):
    shift: np.ndarray
    """What to add to each class's logit."""
    held_out_logits: np.ndarray
    """Each training row's logits, from a stack and a shift that were fitted without its inner fold."""


def calibration(scores: np.ndarray, logits: np.ndarray, task: Task) -> Calibration:
    """Calibrate the stack that was fitted to `scores` and that gives the `logits`.

    In that stack, a class whose rows come in groups counts for less than its share. A shift of the logits puts that
    right. But if a few large groups make up a class, its share in training says little about the next groups, and the
    shift misleads. So the inner folds, each shifted by the shares of the others, say how much of it to take.
    """
    if task.has_many_small_classes:
        # The stack then has only a weight for each model, which can't flatter it, and no class's share is known well.
        return Calibration(np.zeros(logits.shape[1]), logits)
    unshifted = np.empty_like(logits)
    shifts = np.empty_like(logits)
    for fold in np.unique(task.folds):
        is_held_out = task.folds == fold
        rest = np.flatnonzero(~is_held_out)
        labels = task.labels[rest]
        weights = None if task.weights is None else task.weights[rest]
        own = fit_stack(scores[rest], labels, task.multilabel, task.counts[rest]).logits(scores)
        unshifted[is_held_out] = own[is_held_out]
        shifts[is_held_out] = shift_to_class_shares(own[rest], labels, task.multilabel, weights)

    def held_out_loss(part: float) -> float:
        return log_loss(unshifted + part * shifts, task.labels, task.multilabel, task.weights)[0]

    part = scipy.optimize.minimize_scalar(held_out_loss, bounds=(0, 1), options={"xatol": 0.01}).x
    shift = shift_to_class_shares(logits, task.labels, task.multilabel, task.weights)
    return Calibration(part * shift, unshifted + part * shifts)
