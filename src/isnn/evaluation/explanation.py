"""Each member's part in a prediction, found by leaving it out and predicting again. This works for every method."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from isnn.graph.matrices import from_pairs, row_counts
from isnn.methods.common.predictor import rows_of
from isnn.runs.saved_model import SavedModel

MOST_TRIALS = 256
"""No subgraph is predicted again more often than this."""
_MEMBERS_AT_ONCE = 30_000


class Explanation(NamedTuple):
    nodes: np.ndarray
    classes: np.ndarray
    """The predicted classes, likeliest first. If a multi-label model predicts none, this has the likeliest."""
    parts: np.ndarray
    """For each of the nodes and each of the classes: how far the class's log-odds fall without the node."""
    exact: bool
    """Whether every member was left out alone."""

    def ranked(self) -> dict[int, dict[int, float]]:
        """Return, for each of the classes, a mapping from the nodes to their parts, with the largest part first."""
        by_class = {}
        for column, parts in zip(self.classes.tolist(), self.parts.T, strict=True):
            order = np.argsort(-parts, kind="stable")
            by_class[column] = dict(zip(self.nodes[order].tolist(), parts[order].tolist(), strict=True))
        return by_class


def explanations(
    model: SavedModel, members: csr_array, covariates: np.ndarray | None = None, trials: int = MOST_TRIALS
) -> Iterator[Explanation]:
    """Yield an explanation for each row.

    A subgraph with more members than `trials` spends half of them on blocks of members, each of which shares its
    block's part. The other half goes to the members of the blocks that mattered most, one at a time.
    """
    sizes = row_counts(members).astype(np.int64)
    batch = np.cumsum(sizes * np.minimum(sizes, trials)) // _MEMBERS_AT_ONCE
    for rows in np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(batch)) + 1):
        yield from _explained(model, members[rows], rows_of(covariates, rows), trials)


def _explained(
    model: SavedModel, members: csr_array, covariates: np.ndarray | None, trials: int
) -> Iterator[Explanation]:
    embeddings = model.embed(members, covariates)
    odds = model.log_odds(embeddings)
    predicted = model.decide(model.probabilities(embeddings))
    node_lists = np.split(members.indices, members.indptr[1:-1])
    blocks = [_blocks(len(nodes), trials) for nodes in node_lists]
    for row, without in enumerate(_odds_without(model, members, covariates, blocks)):
        nodes = node_lists[row]
        likeliest = np.argsort(-odds[row], kind="stable")
        classes = likeliest[predicted[row, likeliest]] if predicted[row].any() else likeliest[:1]
        falls = odds[row, classes] - without[:, classes]
        sizes = np.array([len(block) for block in blocks[row]])
        parts = np.repeat(falls / sizes[:, None], sizes, axis=0)
        if len(nodes) > trials:
            strongest = np.argsort(-np.abs(parts).max(axis=1), kind="stable")[: trials // 2]
            (alone,) = _odds_without(model, members[[row]], rows_of(covariates, [row]), [list(strongest[:, None])])
            parts[strongest] = odds[row, classes] - alone[:, classes]
        yield Explanation(nodes, classes, parts, len(nodes) <= trials)


def _blocks(size: int, trials: int) -> list[np.ndarray]:
    """Return the places of the members that are left out together."""
    return np.array_split(np.arange(size), size if size <= trials else trials // 2)


def _odds_without(
    model: SavedModel, members: csr_array, covariates: np.ndarray | None, blocks: Sequence[Sequence[np.ndarray]]
) -> list[np.ndarray]:
    """For each subgraph, return a row of log-odds for each of its blocks of places, with that block left out."""
    dataset = model.dataset
    node_lists = np.split(members.indices, members.indptr[1:-1])
    reduced = [np.delete(nodes, block) for nodes, own in zip(node_lists, blocks, strict=True) for block in own]
    sizes = np.array([len(nodes) for nodes in reduced])
    # With no member left, all that is known is how common each class is.
    shares = dataset.labels[dataset.rows("train")].mean(axis=0).clip(1e-6, 1 - 1e-6)
    odds = np.tile(np.log(shares / (1 - shares)), (len(reduced), 1))
    if len(filled := np.flatnonzero(sizes)):
        rows = np.repeat(np.arange(len(filled)), sizes[filled])
        matrix = from_pairs(rows, np.concatenate(reduced), (len(filled), len(model.graph.node_ids)))
        owners = np.repeat(np.arange(len(node_lists)), [len(own) for own in blocks])
        odds[filled] = model.log_odds(model.embed_rests(matrix, members, owners[filled], covariates))
    return np.split(odds, np.cumsum([len(own) for own in blocks])[:-1])
