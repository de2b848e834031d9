"""Fits the models side by side in rounds, and spends no more on those that the stack has no use for."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from isnn.io.files import Arrays
from isnn.methods.auto import stacking
from isnn.methods.auto.task import Task

log = logging.getLogger(__name__)

SECONDS_BETWEEN_MESSAGES = 10
_ROUNDS = 5
# A model goes on only if its last stage took this part of its out-of-fold loss away. It stays in the stack anyway.
_LEAST_GAIN = 0.005
# From this round on, it must also have a part of the largest share in the stack, or be nearly as good as the best.
_FIRST_JUDGED_ROUND = 2
_PART_OF_LARGEST_SHARE = 0.2
_PART_OF_BEST_GAIN = 0.9


class Stage(NamedTuple):
    """A model after some of its work. Each stage takes about as long as all before it."""

    scores: np.ndarray
    """The out-of-fold scores of the training rows."""
    state: Callable[[], Arrays]
    """This makes what the model needs to score new subgraphs."""


@dataclass
class Result:
    """A model's best stage, with the scale and the biases that suit it alone, and its loss with those."""

    stage: Stage
    alone: stacking.Stack
    loss: float

    @property
    def scaled_scores(self) -> np.ndarray:
        return self.stage.scores * self.alone.weights.astype(np.float32)


def race(models: dict[str, Iterator[Stage]], task: Task, counts: np.ndarray) -> list[Result]:
    """Return each model's result. Only the out-of-fold scores decide who goes on, so a run repeats."""
    results: dict[str, Result] = {}
    running = dict(models)
    last_message = time.monotonic()
    for round_number in range(1, _ROUNDS + 1):
        for name, stages in list(running.items()):
            if time.monotonic() - last_message > SECONDS_BETWEEN_MESSAGES:
                log.info(f"auto is in round {round_number} of at most {_ROUNDS}, and is fitting its model {name}.")
                last_message = time.monotonic()
            loss_before = results[name].loss if name in results else np.inf
            if (stage := next(stages, None)) and (result := _judged(stage, task, counts)).loss < loss_before:
                results[name] = result
            if not results[name].loss < (1 - _LEAST_GAIN) * loss_before:
                del running[name]
        if running and _FIRST_JUDGED_ROUND <= round_number < _ROUNDS:
            promising = dict(zip(results, _are_promising(list(results.values()), task, counts), strict=True))
            running = {name: stages for name, stages in running.items() if promising[name]}
    return list(results.values())


def stacked(results: Sequence[Result], task: Task, counts: np.ndarray) -> tuple[stacking.Stack, np.ndarray]:
    """Return the stack of the models' scaled scores, and each model's share in it."""
    scores = np.stack([result.scaled_scores for result in results], axis=1)
    stack = stacking.fit_stack(scores, task.labels, task.multilabel, counts)
    return stack, stacking.shares(stack, scores, task.multilabel)


def _are_promising(results: Sequence[Result], task: Task, counts: np.ndarray) -> np.ndarray:
    """A slow model may have a small share only because a quick one, which sees the same, is ahead of it for now."""
    shares = stacked(results, task, counts)[1]
    gains = loss_of_guess(task, counts) - np.array([result.loss for result in results])
    return (shares >= _PART_OF_LARGEST_SHARE * shares.max()) | (gains >= _PART_OF_BEST_GAIN * gains.max())


def loss_of_guess(task: Task, counts: np.ndarray) -> float:
    """Return the log loss of a guess by class sizes."""
    guess = np.broadcast_to(stacking.prior_logits(task.labels, task.multilabel, counts), task.labels.shape)
    return stacking.log_loss(guess, task.labels, task.multilabel, counts)[0]


def _judged(stage: Stage, task: Task, counts: np.ndarray) -> Result:
    stage = stage._replace(scores=stage.scores.astype(np.float32))
    alone = stacking.calibrate(stage.scores, task.labels, task.multilabel, counts)
    loss = stacking.log_loss(alone.logits(stage.scores[:, None]), task.labels, task.multilabel, counts)[0]
    return Result(stage, alone, loss)
