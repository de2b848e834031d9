"""How often a model was right on held-out subgraphs like a new one.

A prediction is right if every class that it gives is one of the subgraph's labels. Two subgraphs are alike if they
are about as familiar, and the model is about as sure of them.
"""

from typing import NamedTuple, Self

import numpy as np

from isnn.data.dataset import Dataset
from isnn.evaluation.familiarity import FLAGGED_SHARE, Familiarity
from isnn.graph.pairs import row_blocks
from isnn.runs.held_out import HeldOut, predictions_of, read_held_out
from isnn.runs.saved_model import SavedModel
from isnn.stats.claims import is_predictable

LEAST_FAMILIARITY = 0.01
"""Hardly any held-out subgraph is less familiar than this, so they say nothing about a new one that is."""
_FEWEST_PEERS = 10
_MOST_PEERS = 50
_MOST_HELD_OUT = 5000
# Familiarity and sureness are both ranks from 0 to 1. Sureness says more about whether the model is right.
_WEIGHT_OF_FAMILIARITY = 0.5
# auto weights its models on its inner folds, which flatters them by about 0.7 standard errors on random labels.
_LEVEL_FOR_INNER_FOLDS = 0.003


class Tally(NamedTuple):
    """For each new subgraph, how many held-out ones are like it, and on how many of those the model was right."""

    peers: np.ndarray
    right: np.ndarray

    @classmethod
    def empty(cls, subgraphs: int) -> Self:
        return cls(np.zeros(subgraphs, int), np.zeros(subgraphs, int))

    @property
    def share(self) -> np.ndarray:
        """This is NaN for a subgraph that has no peers."""
        return np.divide(self.right, self.peers, out=np.full(len(self.peers), np.nan), where=self.peers > 0)


class TrackRecord:
    """What a model made of the labelled subgraphs while they were held out. One that got no class doesn't count."""

    def __init__(self, held_out: HeldOut, dataset: Dataset, familiarity: Familiarity) -> None:
        answered = np.flatnonzero(held_out.predicted.any(axis=1))
        wrong = (held_out.predicted & ~held_out.labels).any(axis=1)
        self.count = len(answered)
        self.right = int((~wrong[answered]).sum())
        self.beats_guessing = _beats_guessing(held_out, dataset)

        kept = np.sort(np.random.default_rng(0).permutation(answered)[:_MOST_HELD_OUT])
        self._was_right = ~wrong[kept]
        self._predicted = held_out.predicted[kept]
        self._familiarity = familiarity.of_rows(held_out.rows[kept])
        sureness = sureness_of(held_out.probabilities[kept], held_out.predicted[kept])
        self._sorted_sureness = np.sort(sureness)
        self._sureness = self._ranks(sureness)

    @classmethod
    def of(cls, model: SavedModel, familiarity: Familiarity) -> Self | None:
        """Return the model's record, or None if it stored no held-out predictions, or too few to say anything."""
        held_out = read_held_out(model.run.folder)
        if held_out is None or held_out.predicted.any(axis=1).sum() < 2 * _FEWEST_PEERS:
            return None
        return cls(held_out, model.dataset, familiarity)

    def tally(self, probabilities: np.ndarray, predicted: np.ndarray, familiarity: np.ndarray) -> Tally:
        """Find the peers of new subgraphs. Held-out subgraphs that are equally alike all count."""
        tally = Tally.empty(len(probabilities))
        judged = np.flatnonzero(predicted.any(axis=1) & (familiarity >= LEAST_FAMILIARITY))
        wanted = int(np.clip(len(self._was_right) // 5, _FEWEST_PEERS, _MOST_PEERS))
        for block in row_blocks(len(judged), len(self._was_right)):
            rows = judged[block]
            distances = self._distances(probabilities[rows], predicted[rows], familiarity[rows])
            is_peer = distances <= np.partition(distances, wanted - 1, axis=1)[:, [wanted - 1]]
            is_peer &= np.isfinite(distances)
            is_peer[is_peer.sum(axis=1) < _FEWEST_PEERS] = False
            tally.peers[rows] = is_peer.sum(axis=1)
            tally.right[rows] = (is_peer & self._was_right).sum(axis=1)
        return tally

    def _distances(self, probabilities: np.ndarray, predicted: np.ndarray, familiarity: np.ndarray) -> np.ndarray:
        """Return how unlike each new subgraph is to each held-out one."""
        if not self.beats_guessing:
            # Going by sureness would only find streaks of luck, so this counts the predicted classes that differ.
            given = predicted.astype(np.float32)
            return given @ ~self._predicted.T + (1 - given) @ self._predicted.T
        sureness = self._ranks(sureness_of(probabilities, predicted))
        by_sureness = np.abs(sureness[:, None] - self._sureness)
        distances = by_sureness + _WEIGHT_OF_FAMILIARITY * np.abs(familiarity[:, None] - self._familiarity)
        # Only unfamiliar subgraphs can speak for an unfamiliar one.
        distances[np.ix_(familiarity < FLAGGED_SHARE, self._familiarity >= FLAGGED_SHARE)] = np.inf
        return distances

    def _ranks(self, sureness: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._sorted_sureness, sureness) / len(self._sorted_sureness)


def sureness_of(probabilities: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Return the probability of each row's least likely predicted class. With none, it is that of its likeliest."""
    weakest = np.where(predicted, probabilities, np.inf).min(axis=1)
    return np.where(predicted.any(axis=1), weakest, probabilities.max(axis=1))


def _beats_guessing(held_out: HeldOut, dataset: Dataset) -> bool:
    """Apply the test of `isnn evaluate`, at a stricter level if the predictions are from the model's inner folds."""
    predictions = predictions_of(dataset, held_out.rows, held_out.probabilities, held_out.folds, None)
    first_model = held_out.trained[0]
    has_inner_folds = first_model[dataset.rows("train")].all() and first_model[held_out.rows].any()
    if not has_inner_folds:
        return bool(is_predictable(predictions))
    ranking = predictions.ranking()
    return ranking is not None and bool(ranking.p_above(0.5) < _LEVEL_FOR_INNER_FOLDS)
