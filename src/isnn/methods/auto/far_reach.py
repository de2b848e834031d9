"""A quick test of whether ISNN+ has anything to find: do things far from a subgraph explain the other models' errors?

The training subgraphs are cut into two halves. Each half's errors are guessed from the other's in two ways: from the
subgraphs that long random walks reach, and from the node features that those walks meet.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from isnn.graph.matrices import pooling_matrix
from isnn.graph.pairs import unit_rows
from isnn.graph.walks import sums_along_walks
from isnn.methods.auto.task import Task, few_sums_of_classes

# The walks go about as far as ISNN+ sees, and fade as quickly.
_STEPS = 20
_DECAY = 0.8
_MOST_COLUMNS = 6
# Chance gives a z-score this high less than once in a hundred times, although each pair of rows counts twice.
_LEAST_Z_SCORE = 3.5


def explains_errors(
    adjacency: csr_array, features: np.ndarray, task: Task, errors: np.ndarray, least_gain: float
) -> bool:
    """Say whether the guesses could take `least_gain` from the loss, given the errors of out-of-fold predictions."""
    errors = few_sums_of_classes(errors, _MOST_COLUMNS, np.random.default_rng(0)).astype(np.float32)
    z_score = max(_z_score(guesses, errors, task.groups) for guesses in _guesses(adjacency, features, task, errors))
    # By the score test, adding the guesses to the logits would take half of the z-score's square from the loss.
    return z_score > _LEAST_Z_SCORE and z_score**2 / 2 > least_gain


def _guesses(adjacency: csr_array, features: np.ndarray, task: Task, errors: np.ndarray) -> Iterator[np.ndarray]:
    is_even = (task.folds % 2 == 0)[:, None]
    of_halves = np.hstack([errors * is_even, errors * ~is_even])
    mean = pooling_matrix(task.members, "mean")

    def from_other_half(by_halves: np.ndarray) -> np.ndarray:
        from_even, from_odd = np.hsplit(by_halves, 2)
        return np.where(is_even, from_odd, from_even)

    yield from_other_half(mean @ sums_along_walks(adjacency, mean.T @ of_halves, _STEPS, _DECAY))
    if features.shape[1]:
        met = mean @ sums_along_walks(adjacency, features, _STEPS, _DECAY)
        met = unit_rows(met - met.mean(axis=0))
        yield from_other_half(met @ (met.T @ of_halves))


def _z_score(guesses: np.ndarray, errors: np.ndarray, groups: np.ndarray) -> float:
    """Only a guess's direction counts, as what comes from far away is faint. A group is one observation."""
    agreement = np.bincount(groups, (unit_rows(guesses.astype(np.float64)) * errors).sum(axis=1))
    return float(agreement.sum() / (np.linalg.norm(agreement) or 1))
