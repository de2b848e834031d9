"""Keeps scikit-learn's linear SVMs as plain arrays, and gives their scores from those.

A softmax or a sigmoid of these scores ranks the classes, but is not calibrated.
"""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from isnn.graph.matrices import entry_rows, from_pairs
from isnn.graph.problem import Problem

Weights = tuple[np.ndarray, np.ndarray]
"""A matrix and the biases."""


def fit_each_class(svm: Any, vectors: csr_array, problem: Problem) -> Weights:
    """Fit the SVM to each class against the rest. The matrix has a column of weights for each class."""
    weights = np.zeros((vectors.shape[1], problem.class_count), np.float32)
    # A label that every training subgraph has keeps this bias.
    bias = np.ones(problem.class_count, np.float32)
    for column, has_class in enumerate(problem.train_labels.T):
        if not has_class.all():
            svm.fit(_for_libsvm(vectors), has_class, problem.train_weights)
            weights[:, column] = csr_array(svm.coef_).toarray()[0]
            bias[column] = svm.intercept_[0]
    return weights, bias


def fit_each_pair(svm: Any, vectors: csr_array, problem: Problem) -> Weights:
    """Fit an `SVC` to each pair of classes. The matrix has a column of weights for each pair."""
    svm.fit(_for_libsvm(vectors), problem.train_labels.argmax(axis=1), problem.train_weights)
    return csr_array(svm.coef_).astype(np.float32).T.toarray(order="C"), svm.intercept_.astype(np.float32)


def fit_each_pair_in_dual(svm: Any, vectors: csr_array, problem: Problem) -> Weights:
    """Fit the same SVMs as `fit_each_pair`, in a form whose size does not grow with the number of pairs.

    The matrix has a row for each training subgraph, with its dual coefficient against each other class.
    """
    labels = problem.train_labels.argmax(axis=1)
    svm.fit(_for_libsvm(vectors), labels, problem.train_weights)
    # libsvm leaves out a support vector's own class, and signs its coefficients for the pair's first class.
    dual = svm.dual_coef_.tocoo()
    rows = svm.support_[dual.col]
    other_classes = dual.row + (dual.row >= labels[rows])
    coefficients = np.zeros(problem.train_labels.shape, np.float32)
    coefficients[rows, other_classes] = abs(dual.data)
    return coefficients, svm.intercept_.astype(np.float32)


def votes_from_margins(margins: np.ndarray, classes: int) -> np.ndarray:
    """Turn the margins of all pairs of classes into each class's votes."""
    first, second = np.triu_indices(classes, 1)
    pairs = np.arange(len(first))
    shape = (len(pairs), classes)
    sides = from_pairs(pairs, first, shape) - from_pairs(pairs, second, shape)
    wins = np.where(margins < 0, np.float32(-0.5), np.float32(0.5))
    return _with_ties_broken(wins @ sides, margins @ sides)


def votes_from_kernel(kernel: csr_array, labels: np.ndarray, coefficients: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """Return each class's votes in the dual form. `labels` has the class of each of the kernel's columns."""
    rows, classes = kernel.shape[0], coefficients.shape[1]
    # Each of a subgraph's kernel values goes into a row for the class of the training subgraph that it is with.
    places = (entry_rows(kernel) * classes + labels[kernel.indices], kernel.indices)
    by_class = csr_array((kernel.data.astype(np.float32), places), (rows * classes, len(coefficients)))
    pulls = (by_class @ coefficients).reshape(rows, classes, classes)
    pulls[:, *np.triu_indices(classes, 1)] += bias
    # This says how far each subgraph is on class i's side against class j.
    margins = pulls - pulls.swapaxes(1, 2)
    return _with_ties_broken(np.sign(margins).sum(axis=2) / 2, margins.sum(axis=2))


def _with_ties_broken(votes: np.ndarray, margins: np.ndarray) -> np.ndarray:
    """Add to each class's votes its summed margins, squeezed to less than half a vote."""
    return votes + margins / (3 * (abs(margins) + 1))


def _for_libsvm(vectors: csr_array) -> csr_array:
    """Both libsvm and liblinear take 32-bit indices only."""
    parts = (vectors.data.astype(np.float64), vectors.indices.astype(np.int32), vectors.indptr.astype(np.int32))
    return csr_array(parts, vectors.shape)
