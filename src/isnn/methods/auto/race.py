"""Fits the models side by side in rounds, and spends no more on those that the stack has no use for."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from isnn.io.files import Arrays
from isnn.methods.auto import stacking
from isnn.methods.auto.task import Task

log = logging.getLogger(__name__)

SECONDS_BETWEEN_MESSAGES = 10
_ROUNDS = 5
# A model goes on only if its last stage took this part of its out-of-fold loss away.
_LEAST_GAIN = 0.005
# Scores that are only noise take this much from the summed loss about once in 50 times.
_GAIN_BY_CHANCE = 2.0
# From this round on, it must also have a part of the largest share in the stack, or be nearly as good as the best.
_FIRST_JUDGED_ROUND = 2
_PART_OF_LARGEST_SHARE = 0.15
_PART_OF_BEST_GAIN = 0.9


class Stage(NamedTuple):
    """A model after some of its work. Each stage takes about as long as all before it."""

    scores: np.ndarray
    """The out-of-fold scores of the training rows."""
    state: Callable[[], Arrays]
    """This makes what the model needs to score new subgraphs."""
    only_improves: bool = False
    """Whether more work can't make the model worse, as with a forest's trees. A higher loss is then only noise."""


@dataclass
class Result:
    """A model's best stage, with the scale and the biases that suit it alone, and its loss with those."""

    stage: Stage
    alone: stacking.Stack
    loss: float
    gain: float
    """How much lower that loss is than the loss of a guess by class sizes."""

    @property
    def found_something(self) -> bool:
        return self.gain > min(_GAIN_BY_CHANCE, _LEAST_GAIN * (self.loss + self.gain))

    @property
    def scaled_scores(self) -> np.ndarray:
        return self.stage.scores * self.alone.weights.astype(np.float32)


def race(
    models: Mapping[str, Iterator[Stage]], task: Task, earlier: Mapping[str, Result] | None = None
) -> dict[str, Result]:
    """Return each model's result, with the `earlier` ones. Only the out-of-fold scores decide who goes on."""
    results = dict(earlier or {})
    running = dict(models)
    last_message = time.monotonic()
    for round_number in range(1, _ROUNDS + 1):
        for name, stages in list(running.items()):
            if time.monotonic() - last_message > SECONDS_BETWEEN_MESSAGES:
                log.info(f"auto is fitting its model {name}, in round {round_number} of at most {_ROUNDS}.")
                last_message = time.monotonic()
            stage = next(stages, None)
            if stage is None:
                del running[name]
                continue
            result = judged(stage, task)
            loss_to_beat = np.inf if stage.only_improves or name not in results else results[name].loss
            if result.loss < loss_to_beat:
                results[name] = result
            if not (result.found_something and result.loss < (1 - _LEAST_GAIN) * loss_to_beat):
                del running[name]
        if running and _FIRST_JUDGED_ROUND <= round_number < _ROUNDS:
            promising = _promising(results, task)
            running = {name: stages for name, stages in running.items() if name in promising}
    return results


class Stacked(NamedTuple):
    """The models that found something, weighted together."""

    names: list[str]
    scores: np.ndarray
    """Their scaled scores, in the shape rows × models × classes."""
    stack: stacking.Stack

    @property
    def logits(self) -> np.ndarray:
        return self.stack.logits(self.scores)


def stacked(results: Mapping[str, Result], task: Task) -> Stacked:
    """If no model found anything, the best one stands alone."""
    best = min(results, key=lambda name: results[name].loss)
    names = [name for name, result in results.items() if result.found_something or name == best]
    scores = np.stack([results[name].scaled_scores for name in names], axis=1)
    return Stacked(names, scores, stacking.fit_stack(scores, task.labels, task.multilabel, task.counts))


def _promising(results: Mapping[str, Result], task: Task) -> set[str]:
    """A slow model may have a small share only because a quick one, which sees the same, is ahead of it for now."""
    names, scores, stack = stacked(results, task)
    shares = stacking.shares(stack, scores, task.multilabel)
    gains = np.array([results[name].gain for name in names])
    return set(
        compress(names, (shares >= _PART_OF_LARGEST_SHARE * shares.max()) | (gains >= _PART_OF_BEST_GAIN * gains.max()))
    )


def loss_of_guess(task: Task) -> float:
    """Return the log loss of a guess by class sizes."""
    guess = stacking.prior_logits(task.labels, task.multilabel, task.counts)
    total = task.counts.sum()
    # All rows get the same logits, so they have the loss of one row with their mean labels.
    mean_labels = (task.counts @ task.sparse_labels) / total
    return total * stacking.log_loss(guess[None], mean_labels[None], task.multilabel)[0]


def judged(stage: Stage, task: Task) -> Result:
    stage = stage._replace(scores=stage.scores.astype(np.float32, copy=False))
    alone = stacking.calibrate(stage.scores, task.labels, task.multilabel, task.counts)
    loss = stacking.log_loss(alone.logits(stage.scores[:, None]), task.labels, task.multilabel, task.counts)[0]
    return Result(stage, alone, loss, loss_of_guess(task) - loss)
