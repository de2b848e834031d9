"""A random forest that draws whole groups. scikit-learn grows the trees, and they are kept as plain arrays."""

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
from isnn.methods.auto.task import Task, few_sums_of_classes
from isnn.methods.common.trees import as_arrays, leaves_reached, summed_shares

_FEWEST_TREES = 12
# A tree draws half of the rows, within these bounds. That is as accurate as drawing all, at half of the cost.
_FEWEST_DRAWS = 250
_MOST_DRAWS = 20_000
# A split costs by the number of classes. With more than this many, each tree is grown on its own random sums of them.
_MOST_TARGETS = 4


class _Tree(NamedTuple):
    nodes: Any
    """This is scikit-learn's `tree_`."""
    leaves: np.ndarray
    """Each training row's leaf."""
    draws: np.ndarray
    """How much each training row counted. It is 0 for those that the tree did not draw."""


def forest_stages(
    columns: np.ndarray, task: Task, trees: int, share: float, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, Arrays]]:
    """Yield each row's scores from the trees that did not draw its group, and the forest, whenever it has doubled.

    Each split chooses among that `share` of the columns.
    """
    columns = np.ascontiguousarray(columns, np.float32)
    seeds = rng.integers(2**31, size=trees).tolist()
    grown: list[_Tree] = []
    for size in sorted({min(max(trees // part, _FEWEST_TREES), trees) for part in (8, 4, 2, 1)}):
        with ThreadPoolExecutor(task.threads) as pool:
            grown += pool.map(lambda seed: _grow(columns, task, share, seed), seeds[len(grown) : size])
        yield _assembled(grown, task)


def _grow(columns: np.ndarray, task: Task, share: float, seed: int) -> _Tree:
    from sklearn import config_context
    from sklearn.tree import DecisionTreeRegressor

    rng = np.random.default_rng(seed)
    rows = len(columns)
    groups = int(task.groups.max()) + 1
    wanted = min(rows, max(rows // 2, _FEWEST_DRAWS), _MOST_DRAWS)
    drawn = rng.integers(groups, size=max(1, wanted * groups // rows))
    draws = np.bincount(drawn, minlength=groups)[task.groups] * task.weights_or_ones
    used = np.flatnonzero(draws)

    # On classes as columns of 0 and 1, the squared error is Gini's impurity.
    targets = few_sums_of_classes(task.labels[used], _MOST_TARGETS, rng)
    # Larger leaves make the trees quick to grow on large data, and their shares less noisy.
    leaf_size = int(np.clip(np.sqrt(wanted) / 8, 1, 10))
    grower = DecisionTreeRegressor(max_features=share, min_samples_leaf=leaf_size, random_state=seed)
    # On small data, scikit-learn's checks would take longer than the tree does.
    with config_context(skip_parameter_validation=True, assume_finite=True):
        tree = grower.fit(columns[used], targets, sample_weight=draws[used], check_input=False).tree_
    return _Tree(tree, tree.apply(columns).astype(np.int32), draws.astype(np.float32))


def _assembled(trees: list[_Tree], task: Task) -> tuple[np.ndarray, Arrays]:
    sizes = [tree.nodes.node_count for tree in trees]
    leaves = np.array([tree.leaves for tree in trees]) + np.cumsum([0, *sizes[:-1]], dtype=np.int32)[:, None]
    draws = np.array([tree.draws for tree in trees])
    rows = np.broadcast_to(np.arange(len(task.labels), dtype=np.int32), leaves.shape)
    shape = (len(task.labels), sum(sizes))
    is_drawn = draws > 0

    in_leaves = csr_array((draws[is_drawn], (leaves[is_drawn], rows[is_drawn])), shape=shape[::-1])
    shares = scaled(in_leaves @ task.sparse_labels, 1 / np.maximum(in_leaves.sum(axis=1), 1e-30))
    forest = as_arrays([tree.nodes for tree in trees], [shares])
    forest["prior"] = prior_logits(task.labels, task.multilabel, task.weights)
    votes = from_pairs(rows[~is_drawn], leaves[~is_drawn], shape)
    return _scores(votes, forest, task.multilabel), forest


def forest_scores(columns: np.ndarray, forest: Arrays, multilabel: bool) -> np.ndarray:
    blocks = row_blocks(len(columns), 4 * len(forest["roots"]))
    return np.vstack([_scores(leaves_reached(columns[rows], forest), forest, multilabel) for rows in blocks])


def _scores(votes: csr_array, forest: Arrays, multilabel: bool) -> np.ndarray:
    """Turn the leaves that each row reached into logits. A little of the prior keeps a share of 0 finite."""
    prior = forest["prior"]
    usual = expit(prior) if multilabel else np.exp(prior)
    voters = votes.sum(axis=1)[:, None]
    shares = summed_shares(votes, forest, len(prior))
    shares *= 0.9 / np.maximum(voters, 1)
    shares += np.where(voters > 0, 0.1, 1) * usual
    return logit(shares) if multilabel else np.log(shares)
