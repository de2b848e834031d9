"""Each member's part in a prediction, found by leaving it out and predicting again. This works for every method."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from isnn.graph.matrices import from_pairs, row_counts
from isnn.methods.common.predictor import rows_of
from isnn.runs.saved_model import SavedModel

MOST_TRIALS = 256
"""No subgraph is predicted again without some of its members more often than this."""
_MEMBERS_AT_ONCE = 30_000
# Log-odds that vary less than this differ by rounding alone.
_LEAST_SQUARES = 1e-9


class Explanation(NamedTuple):
    nodes: np.ndarray
    classes: np.ndarray
    """The predicted classes, likeliest first. If a multi-label model predicts none, this has the likeliest."""
    parts: np.ndarray
    """For each of the nodes and each of the classes: how far the class's log-odds fall without the node."""
    rough: bool
    """Whether any part is an estimate, and not what leaving that member out and predicting again gives."""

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

    A subgraph with more members than `trials` spends half of them on blocks of members, from which every part is
    estimated. The other half goes to the members with the largest estimates, one at a time.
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
    for row, (without, is_rough) in enumerate(_odds_without(model, members, covariates, blocks)):
        nodes = node_lists[row]
        likeliest = np.argsort(-odds[row], kind="stable")
        classes = likeliest[predicted[row, likeliest]] if predicted[row].any() else likeliest[:1]
        falls = odds[row, classes] - without[:, classes]
        if len(nodes) <= trials:
            yield Explanation(nodes, classes, falls, is_rough)
            continue
        own_covariates = rows_of(covariates, [row])
        parts = _shared_out(falls, blocks[row], _odds_alone(model, nodes, own_covariates)[:, classes])
        strongest = np.argsort(-np.abs(parts).max(axis=1), kind="stable")[: trials // 2]
        ((without, _),) = _odds_without(model, members[[row]], own_covariates, [list(strongest[:, None])])
        parts[strongest] = odds[row, classes] - without[:, classes]
        yield Explanation(nodes, classes, parts, rough=True)


def _odds_alone(model: SavedModel, nodes: np.ndarray, covariates: np.ndarray | None) -> np.ndarray:
    """Return the log-odds of each node as a subgraph of its own. That costs by the nodes, and not by their square."""
    alone = from_pairs(np.arange(len(nodes)), nodes, (len(nodes), len(model.graph.node_ids)))
    return model.log_odds(model.embed(alone, rows_of(covariates, [0] * len(nodes))))


def _shared_out(falls: np.ndarray, blocks: Sequence[np.ndarray], alone: np.ndarray) -> np.ndarray:
    """Share out each block's fall among its members, with more for those that speak for the class when alone.

    How much more is the slope of the blocks' falls on their members' odds alone. So where those odds say nothing, as
    for a model of shape, the members of a block get equal shares.
    """
    sizes = np.array([len(block) for block in blocks])
    mean_falls = falls / sizes[:, None]
    mean_alone = np.array([alone[block].mean(axis=0) for block in blocks])
    centred = mean_alone - mean_alone.mean(axis=0)
    slopes = (centred * mean_falls).sum(axis=0) / np.square(centred).sum(axis=0).clip(min=_LEAST_SQUARES)
    return np.repeat(mean_falls, sizes, axis=0) + slopes.clip(min=0) * (alone - np.repeat(mean_alone, sizes, axis=0))


def _blocks(size: int, trials: int) -> list[np.ndarray]:
    """Return the places of the members that are left out together."""
    return np.array_split(np.arange(size), size if size <= trials else trials // 2)


def _odds_without(
    model: SavedModel, members: csr_array, covariates: np.ndarray | None, blocks: Sequence[Sequence[np.ndarray]]
) -> list[tuple[np.ndarray, bool]]:
    """For each subgraph, return a row of log-odds without each of its blocks of places, and whether any is rough."""
    dataset = model.dataset
    node_lists = np.split(members.indices, members.indptr[1:-1])
    reduced = [np.delete(nodes, block) for nodes, own in zip(node_lists, blocks, strict=True) for block in own]
    sizes = np.array([len(nodes) for nodes in reduced])
    # With no member left, all that is known is how common each class is.
    shares = dataset.labels[dataset.rows("train")].mean(axis=0).clip(1e-6, 1 - 1e-6)
    odds = np.tile(np.log(shares / (1 - shares)), (len(reduced), 1))
    is_rough = np.zeros(len(reduced), bool)
    if len(filled := np.flatnonzero(sizes)):
        rows = np.repeat(np.arange(len(filled)), sizes[filled])
        matrix = from_pairs(rows, np.concatenate(reduced), (len(filled), len(model.graph.node_ids)))
        owners = np.repeat(np.arange(len(node_lists)), [len(own) for own in blocks])
        embeddings, is_rough[filled] = model.embed_rests(matrix, members, owners[filled], covariates)
        odds[filled] = model.log_odds(embeddings)
    ends = np.cumsum([0, *map(len, blocks)])
    return [(odds[start:end], bool(is_rough[start:end].any())) for start, end in pairwise(ends)]
