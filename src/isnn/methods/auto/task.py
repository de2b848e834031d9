"""The training rows as the models get them, with the inner folds that give their out-of-fold scores."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from isnn.graph.problem import Problem
from isnn.io.files import Arrays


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

    @cached_property
    def sparse_labels(self) -> csr_array:
        return csr_array(self.labels)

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
        )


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
    within_groups = sum(np.square(np.bincount(groups, column)).sum() for column in deviations.T) - squares
    correlation = np.clip(within_groups / pairs / (squares / len(groups)), 0, 1)
    return 1 / (1 + (sizes[groups] - 1) * correlation)


def inner_folds(labels: np.ndarray, groups: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Deal the groups out in turn, sorted by their rarest class and then by size, so that folds are much alike."""
    sizes, rank = np.bincount(groups), labels.sum(axis=0).argsort(kind="stable").argsort()
    rarest = np.full(len(sizes), len(rank))
    np.minimum.at(rarest, groups, np.where(labels, rank, len(rank)).min(axis=1))
    order = np.lexsort((rng.random(len(sizes)), -sizes, rarest))
    return (order.argsort() % count)[groups]
