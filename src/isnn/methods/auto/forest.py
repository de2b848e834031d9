"""A random forest that draws whole groups. scikit-learn grows the trees, and they are kept as plain arrays."""

import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

from isnn.graph.matrices import from_pairs, scaled
from isnn.graph.pairs import row_blocks
from isnn.io.files import Arrays
from isnn.methods.auto.stacking import prior_logits
from isnn.methods.auto.task import Task
from isnn.methods.common.trees import as_arrays, leaves_reached, summed_shares

_MOST_ROWS_A_TREE = 20_000
_DRAWN = -1
# A split costs by the number of classes. With more than this many, a tree is grown on random sums of them.
_MOST_TARGETS = 16


class _Tree(NamedTuple):
    nodes: Any
    """This is scikit-learn's `tree_`."""
    shares: csr_array
    """For each of its nodes that is a leaf, each class's share of the rows there."""
    unseen_leaves: np.ndarray
    """For each row, its leaf, or `_DRAWN` if the tree drew the row."""


def forest_stages(
    columns: np.ndarray, task: Task, trees: int, share: float, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, Arrays]]:
    """Yield each row's scores from the trees that did not draw its group, and the forest, as that doubles twice.

    Each split chooses among that `share` of the columns. The trees grow on the run's threads: on two of them,
    `isnn fit` takes 14.2 s on 8,000 subgraphs, and 15.8 s if they grow one by one.
    """
    import torch

    seeds = rng.integers(2**31, size=trees).tolist()
    grown: list[_Tree] = []
    for size in sorted({max(trees // 4, 1), max(trees // 2, 1), trees}):
        # scikit-learn warns that many classes among few rows could be a regression's target.
        quietly = warnings.catch_warnings(action="ignore", category=UserWarning)
        with quietly, ThreadPoolExecutor(torch.get_num_threads()) as pool:
            grown += pool.map(lambda seed: _grow(columns, task, share, seed), seeds[len(grown) : size])
        yield _assembled(grown, task)


def _grow(columns: np.ndarray, task: Task, share: float, seed: int) -> _Tree:
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    rng = np.random.default_rng(seed)
    rows, classes = task.labels.shape
    groups = int(task.groups.max()) + 1
    drawn = rng.integers(groups, size=max(1, min(rows, _MOST_ROWS_A_TREE) * groups // rows))
    counts = np.bincount(drawn, minlength=groups)[task.groups]
    if task.weights is not None:
        counts = counts * task.weights
    used = np.flatnonzero(counts)

    targets = task.labels[used]
    if classes > _MOST_TARGETS:
        targets = targets @ rng.standard_normal((classes, _MOST_TARGETS), np.float32)
    elif not task.multilabel:
        targets = targets.argmax(axis=1)
    # Larger leaves make the trees quick to grow on large data, and their shares less noisy.
    settings = {"max_features": share, "min_samples_leaf": int(np.clip(np.sqrt(rows) / 8, 1, 10))}
    grower = (DecisionTreeRegressor if targets.ndim == 2 else DecisionTreeClassifier)(random_state=seed, **settings)
    tree = grower.fit(columns[used], targets, sample_weight=counts[used]).tree_

    leaves = tree.apply(columns)
    in_leaf = csr_array((counts[used].astype(np.float32), (leaves[used], used)), shape=(tree.node_count, rows))
    shares = scaled(in_leaf @ task.sparse_labels, 1 / np.maximum(in_leaf.sum(axis=1), 1e-30))
    return _Tree(tree, shares, np.where(counts, _DRAWN, leaves).astype(np.int32))


def _assembled(trees: list[_Tree], task: Task) -> tuple[np.ndarray, Arrays]:
    forest = as_arrays([tree.nodes for tree in trees], [tree.shares for tree in trees])
    forest["prior"] = prior_logits(task.labels, task.multilabel, task.weights)
    leaves = np.array([tree.unseen_leaves for tree in trees])
    tree_of, row_of = np.nonzero(leaves != _DRAWN)
    shape = (len(task.labels), len(forest["columns"]))
    votes = from_pairs(row_of, leaves[tree_of, row_of] + forest["roots"][tree_of], shape)
    return _scores(votes, forest, task.multilabel), forest


def forest_scores(columns: np.ndarray, forest: Arrays, multilabel: bool) -> np.ndarray:
    blocks = row_blocks(len(columns), 4 * len(forest["roots"]))
    return np.vstack([_scores(leaves_reached(columns[rows], forest), forest, multilabel) for rows in blocks])


def _scores(votes: csr_array, forest: Arrays, multilabel: bool) -> np.ndarray:
    """Turn the leaves that each row reached into logits. A little of the prior keeps a share of 0 finite."""
    prior = forest["prior"]
    sums = summed_shares(votes, forest, len(prior))
    voters, usual = votes.sum(axis=1)[:, None], expit(prior) if multilabel else np.exp(prior)
    shares = np.where(voters > 0, 0.9 * sums / np.maximum(voters, 1) + 0.1 * usual, usual)
    return logit(shares) if multilabel else np.log(shares)
