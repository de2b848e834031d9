"""Finds the training subgraphs that a new one is, or is most like."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import xlogy

from isnn.graph.matrices import padded_matrix, row_counts
from isnn.graph.pairs import row_blocks, unit_rows
from isnn.runs.saved_model import SavedModel

_NONE_SHARED = np.finfo(float).min


class Evidence(NamedTuple):
    """A training subgraph, beside a new one."""

    name: str
    classes: list[str]
    size: int
    shared: int
    """How many members they have in common."""
    similarity: float
    """The cosine similarity of their embeddings."""


def find_evidence(model: SavedModel, members: csr_array, embeddings: np.ndarray, count: int) -> list[list[Evidence]]:
    """Return some training subgraphs for each new one. Those that share its members come first.

    Among equals, and among those that share none, the nearest by embedding comes first.
    """
    dataset = model.dataset
    train = dataset.rows("train")
    sizes = row_counts(dataset.members)[train]
    train_by_node = padded_matrix(dataset.members[train], len(train), members.shape[1]).T.tocsr()
    # In float64, so that rounding, which depends on the block's shape, does not decide between near ties.
    train_units = unit_rows(model.train_embeddings.astype(np.float64))

    def described(place: int, shared: float, similarity: float) -> Evidence:
        row = train[place]
        classes = model.class_names(dataset.labels[row])
        return Evidence(dataset.subgraph_ids[row], classes, int(sizes[place]), int(shared), float(similarity))

    found = []
    for block in row_blocks(members.shape[0], len(train)):
        shared = (members[block] @ train_by_node).toarray()
        similarity = (unit_rows(embeddings[block].astype(np.float64)) @ train_units.T).astype(np.float32)
        scores = _overlap_scores(shared, row_counts(members)[block, None], sizes / members.shape[1])
        best = _best(scores, similarity, min(count, len(train)))
        for row, places in enumerate(best):
            found.append([described(place, shared[row, place], similarity[row, place]) for place in places])
    return found


def _overlap_scores(shared: np.ndarray, sizes: np.ndarray, shares_of_graph: np.ndarray) -> np.ndarray:
    """A training subgraph that holds all of the members is ahead of any other, and one that holds none is behind."""
    scores = enrichment(shared, sizes * shares_of_graph)
    scores += (shared == sizes) * (np.ptp(scores, axis=1, keepdims=True) + 1)
    return np.where(shared > 0, scores, _NONE_SHARED)


def enrichment(shared: np.ndarray, by_chance: np.ndarray) -> np.ndarray:
    """Score an overlap as a test of enrichment does, so that a subgraph gains nothing just by being huge."""
    return xlogy(shared, shared / by_chance)


def _best(scores: np.ndarray, tie_breakers: np.ndarray, count: int) -> np.ndarray:
    """Return the columns of each row's highest scores, in order. This overwrites the scores."""
    columns = np.empty((len(scores), count), np.int64)
    for rank in range(count):
        is_highest = scores == scores.max(axis=1, keepdims=True)
        columns[:, rank] = np.where(is_highest, tie_breakers, -np.inf).argmax(axis=1)
        scores[np.arange(len(scores)), columns[:, rank]] = -np.inf
    return columns


def training_twins(model: SavedModel, members: csr_array, covariates: np.ndarray | None) -> list[int | None]:
    """Return for each subgraph the row of a training subgraph with the same members and covariates, or None."""
    train = model.dataset.rows("train")
    trained = None if model.covariates is None else model.covariates.values[train]
    rows = dict(zip(_keys(model.dataset.members[train], trained), train.tolist(), strict=True))
    return [rows.get(key) for key in _keys(members, covariates)]


def _keys(members: csr_array, covariates: np.ndarray | None) -> Iterator[tuple[bytes, bytes]]:
    nodes = members.sorted_indices().indices.astype(np.int32)
    for row, own in enumerate(np.split(nodes, members.indptr[1:-1])):
        yield own.tobytes(), b"" if covariates is None else covariates[row].tobytes()
