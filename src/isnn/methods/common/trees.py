"""Keeps scikit-learn's trees as plain arrays, so that a saved forest needs no pickle."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from isnn.graph.matrices import from_pairs
from isnn.io.files import Arrays

LEAF = -1
_SPARSE_PARTS = ("data", "indices", "indptr")


def as_arrays(trees: Sequence[Any], shares: Sequence[csr_array]) -> Arrays:
    """Number the nodes of all trees in one row. Each tree is a `tree_`, and has each class's share at each leaf."""
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    sides = [np.column_stack([tree.children_left, tree.children_right]) for tree in trees]
    all_shares = vstack(shares, "csr")
    return {
        "roots": roots,
        "columns": np.concatenate([tree.feature.clip(min=LEAF) for tree in trees]).astype(np.int32),
        "thresholds": np.concatenate([tree.threshold for tree in trees]),
        "children": np.vstack([own + root for own, root in zip(sides, roots, strict=True)]).astype(np.int32),
        **{f"shares_{part}": getattr(all_shares, part) for part in _SPARSE_PARTS},
    }


def leaves_reached(values: np.ndarray, forest: Arrays) -> csr_array:
    """Return for each row of `values` a 1 at the leaf that it reaches in each tree."""
    rows = np.repeat(np.arange(len(values)), len(forest["roots"]))
    nodes = np.tile(forest["roots"], len(values))
    moving = np.flatnonzero(forest["columns"][nodes] != LEAF)
    while len(moving):
        at = nodes[moving]
        goes_right = values[rows[moving], forest["columns"][at]] > forest["thresholds"][at]
        nodes[moving] = forest["children"][at, goes_right.astype(np.intp)]
        moving = moving[forest["columns"][nodes[moving]] != LEAF]
    return from_pairs(rows, nodes, (len(values), len(forest["columns"])))


def summed_shares(leaves: csr_array, forest: Arrays, classes: int) -> np.ndarray:
    """Return for each row the sum of the classes' shares at its leaves."""
    shares = csr_array(tuple(forest[f"shares_{part}"] for part in _SPARSE_PARTS), shape=(leaves.shape[1], classes))
    return (leaves @ shares).toarray().astype(np.float64)
