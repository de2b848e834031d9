"""Fits a linear model to one vector for each training subgraph, by the quickest way that the vectors allow."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array, issparse

from isnn.graph.matrices import scaled
from isnn.methods.auto.logistic import MOST_ROWS_OF_A_KEPT_KERNEL, Kernel, bias_of, centred_with_bias, logistic_stages
from isnn.methods.auto.task import Task

Vectors: TypeAlias = np.ndarray | csr_array
Line = tuple[np.ndarray, np.ndarray]
"""The weights, with a row for each of the vectors' columns, and the bias."""

# A sparse product does about this many times fewer operations a second than a dense one.
_SLOWNESS_OF_SPARSE = 30


def linear_stages(vectors: Vectors, task: Task) -> Iterator[tuple[np.ndarray, Callable[[], Line]]]:
    """Yield the out-of-fold scores from time to time, with a function that gives the model at that stage."""
    if task.has_many_small_classes:
        yield class_means_stage(vectors, task)
        return

    def line(coefficients: np.ndarray) -> Line:
        weights = vectors.T @ (coefficients - coefficients.mean(axis=0))
        return weights, bias_of(vectors @ weights, coefficients)

    for held_out, coefficients in logistic_stages(centred_with_bias(kernel_of(vectors)), task):
        yield held_out, partial(line, coefficients)


def kernel_of(vectors: Vectors) -> Kernel:
    """Return the product with `vectors @ vectors.T`."""
    if isinstance(vectors, np.ndarray):
        return lambda values: vectors @ (vectors.T @ values)
    rows = vectors.shape[0]
    counts = np.bincount(vectors.indices, minlength=vectors.shape[1])
    # On a large graph, most columns belong to one row. They only add to the kernel's diagonal.
    is_shared = counts > 1
    if rows > MOST_ROWS_OF_A_KEPT_KERNEL or rows**2 > 2 * _SLOWNESS_OF_SPARSE * counts[is_shared].sum():
        diagonal = vectors[:, counts == 1].power(2).sum(axis=1)[:, None]
        shared = vectors[:, is_shared]
        return lambda values: shared @ (shared.T @ values) + diagonal * values

    is_common = counts * _SLOWNESS_OF_SPARSE / 2 > rows
    common = vectors[:, is_common].toarray()
    rare = vectors[:, ~is_common]
    kernel = common @ common.T
    kernel += (rare @ rare.T).toarray()
    return kernel.__matmul__


def class_means_stage(vectors: Vectors, task: Task) -> tuple[np.ndarray, Callable[[], Line]]:
    """Score a subgraph by its likeness to each class's mean vector, which takes no steps to fit."""
    scores = np.empty_like(task.labels)
    for fold in np.unique(task.folds):
        is_held_out = task.folds == fold
        weights, bias = _class_means(vectors, task, task.weights_or_ones * ~is_held_out)
        scores[is_held_out] = vectors[is_held_out] @ weights + bias
    return scores, lambda: _class_means(vectors, task, task.weights_or_ones)


def _class_means(vectors: Vectors, task: Task, row_weights: np.ndarray) -> Line:
    """A class's weights point from the mean of all rows to its own mean, and have a length of 1."""
    labels = scaled(task.sparse_labels, row_weights)
    sums = labels.T @ vectors
    centre = (vectors.T @ row_weights) / row_weights.sum()
    directions = sums.toarray() if issparse(sums) else sums
    directions -= labels.sum(axis=0)[:, None] * centre
    directions /= np.sqrt(np.einsum("cd,cd->c", directions, directions)).clip(min=1e-6)[:, None]
    return np.ascontiguousarray(directions.T), -(directions @ centre)
