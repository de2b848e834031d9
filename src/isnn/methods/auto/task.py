"""The training rows as the models get them, with the inner folds that give their out-of-fold scores."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from isnn.graph.matrices import from_pairs
from isnn.graph.problem import Problem
from isnn.io.files import Arrays
from isnn.io.machine import threads_of_blas

MOST_SCORES_OF_SMALL_CLASSES = 1_000_000
SMALL_CLASS = 10


@dataclass(frozen=True)
class Task:
    members: csr_array
    views: Arrays
    labels: np.ndarray
    multilabel: bool
    groups: np.ndarray
    """Each row's group, numbered from 0. Without groups, each row is one."""
    folds: np.ndarray
    weights: np.ndarray | None = None
    """How much each row counts, where the user has said so."""
    threads: int = 1

    @cached_property
    def sparse_labels(self) -> csr_array:
        return csr_array(self.labels)

    @cached_property
    def weights_or_ones(self) -> np.ndarray:
        return np.ones(len(self.labels), np.float32) if self.weights is None else self.weights.astype(np.float32)

    @cached_property
    def counts(self) -> np.ndarray:
        """How much each row counts in judging the models. Unchecked, a few large groups would make them too sure."""
        return row_weights(self.labels, self.groups) * self.weights_or_ones

    @property
    def has_many_small_classes(self) -> bool:
        return has_many_small_classes(self.labels)

    @classmethod
    def of(cls, problem: Problem, views: Arrays, fold_count: int, rng: np.random.Generator) -> Self:
        rows, groups = problem.rows("train"), _inner_groups(problem)
        return cls(
            problem.members[rows],
            {name: view[rows] for name, view in views.items()},
            problem.train_labels.astype(np.float32),
            problem.multilabel,
            groups,
            inner_folds(problem.train_labels, groups, fold_count, rng),
            problem.train_weights,
            threads_of_blas(),
        )


def has_many_small_classes(labels: np.ndarray) -> bool:
    """Say whether there are so many classes that fitting each is slow, and so few rows in each that it gains little."""
    return labels.size > MOST_SCORES_OF_SMALL_CLASSES and np.count_nonzero(labels) < SMALL_CLASS * labels.shape[1]


def few_sums_of_classes(values: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """Return the values, which have a column for each class, or `most` random sums of the columns if they are more.

    The factors are small whole numbers, so that rows with the same labels get exactly the same sums.
    """
    classes = values.shape[1]
    return values if classes <= most else values @ rng.integers(-4, 5, (classes, most)).astype(values.dtype)


def _inner_groups(problem: Problem) -> np.ndarray:
    """Return what the inner folds keep whole, numbered from 0.

    Where groups and families of relatives cross, that is the one whose rows give more of each other's labels away.
    """
    given = [groups for groups in (problem.train_groups, problem.train_families) if groups is not None]
    choices = [np.unique(groups, return_inverse=True)[1] for groups in given if np.ptp(groups)]
    each_alone = np.arange(len(problem.train_labels))
    return min(choices, key=lambda groups: row_weights(problem.train_labels, groups).sum(), default=each_alone)


def row_weights(labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return how much each row counts: one over its group's design effect (Kish), from how alike groups' labels are.

    A group whose rows all have one label counts as one row, and groups that mix labels at random change nothing.
    """
    sizes, deviations = np.bincount(groups), labels - labels.mean(axis=0, dtype=np.float64)
    pairs, squares = np.dot(sizes, sizes - 1), np.square(deviations).sum()
    if not pairs or not squares:
        return np.ones(len(groups))
    in_groups = from_pairs(groups, np.arange(len(groups)), (len(sizes), len(groups)))
    within_groups = np.square(in_groups @ deviations).sum() - squares
    correlation = np.clip(within_groups / pairs / (squares / len(groups)), 0, 1)
    return 1 / (1 + (sizes[groups] - 1) * correlation)


def inner_folds(labels: np.ndarray, groups: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Deal the groups out in turn, sorted by their rarest class and then by size, so that folds are much alike."""
    sizes, rank = np.bincount(groups), labels.sum(axis=0).argsort(kind="stable").argsort()
    rarest = np.full(len(sizes), len(rank))
    np.minimum.at(rarest, groups, np.where(labels, rank, len(rank)).min(axis=1))
    order = np.lexsort((rng.random(len(sizes)), -sizes, rarest))
    return (order.argsort() % count)[groups]
