"""The label-aware constructions of E_s (Section 3.5 and Appendix B)."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from isnn.graph.pairs import nearest, undirected, unit_rows
from isnn.graph.problem import Problem

# From the embeddings of one class to pairs of its rows.
PairRule = Callable[[np.ndarray], np.ndarray]


def label_classes(labels: np.ndarray, multilabel: bool, columns: int) -> np.ndarray:
    """Return one class a row. Multi-label rows are read as a binary number, on at most `columns` labels.

    Labels are dropped one at a time, each time so as to leave the class sizes most even.
    """
    if not multilabel:
        return labels.argmax(axis=1)
    return _row_classes(labels[:, _kept_labels(labels, columns)])


def _kept_labels(labels: np.ndarray, count: int) -> np.ndarray:
    """Dropping a label merges the classes that differ in it alone, so a step costs only by the labels that rows have.

    A row's class is known by the sum of a random 64-bit number for each of its labels.
    """
    codes = np.random.default_rng(0).integers(0, 2**64, size=labels.shape[1:], dtype=np.uint64)
    rows, columns = np.nonzero(labels)
    keys = np.zeros(len(labels), np.uint64)
    kept = np.ones(len(codes), bool)
    np.add.at(keys, rows, codes[columns])
    for _ in range(len(codes) - count):
        classes, sizes = np.unique(keys, return_counts=True)
        without = keys[rows] - codes[columns]
        partner = np.searchsorted(classes, without) % len(classes)
        # This is half of what the sum of the classes' squared sizes would grow by.
        growth = np.bincount(columns, sizes[partner] * (classes[partner] == without), len(codes))
        dropped = np.where(kept, growth, np.inf).argmin()
        kept[dropped] = False
        stay = columns != dropped
        keys[rows[~stay]] = without[~stay]
        rows = rows[stay]
        columns = columns[stay]
    return kept


def _row_classes(labels: np.ndarray) -> np.ndarray:
    packed = np.ascontiguousarray(np.packbits(labels, axis=1))
    return np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)[1]


def star_pairs(embeddings: np.ndarray) -> np.ndarray:
    """Pair the row with the least total cosine distance to the others with each of them."""
    unit = unit_rows(embeddings)
    centre = int((unit @ unit.sum(axis=0)).argmax())
    others = np.delete(np.arange(len(unit)), centre)
    return np.column_stack([np.full_like(others, centre), others])


def pairs_to_nearest(embeddings: np.ndarray, rows: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    return np.column_stack([rows, candidates[nearest(embeddings[rows], embeddings[candidates])[0][:, 0]]])


def label_aware_edges(problem: Problem, embeddings: np.ndarray, rule: PairRule, columns: int) -> csr_array:
    """Join training supernodes within each class, and each other supernode to the nearest one of any class."""
    train = problem.rows("train")
    classes = label_classes(problem.train_labels, problem.multilabel, columns)
    groups = (train[classes == label] for label in np.unique(classes))
    pairs = [group[rule(embeddings[group])] for group in groups]
    pairs.append(pairs_to_nearest(embeddings, problem.held_out_rows(), train))
    return undirected(np.vstack(pairs), len(embeddings))
