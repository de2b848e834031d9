"""Two models that see which nodes a subgraph has, in other ways than a linear model of them does."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from isnn.graph.matrices import pooled, row_counts, scaled
from isnn.graph.rarity import rarity_of, rarity_vectors
from isnn.io.files import Arrays
from isnn.methods.auto.forest import forest_scores, forest_stages
from isnn.methods.auto.model import Scene, Scorer
from isnn.methods.auto.race import Stage
from isnn.methods.auto.task import Task

_COMMON_NODES = 64


class NodeVotes:
    """Naive Bayes: each node votes for the classes of the training subgraphs that have it, apart from other nodes."""

    def stages(self, task: Task, rng: np.random.Generator) -> Iterator[Stage]:
        nodes = np.unique(task.members.indices)
        words = _among(task.members, nodes)
        rarity = rarity_of(words.shape[0], np.bincount(words.indices, minlength=words.shape[1]))
        vectors = rarity_vectors(words, rarity)
        weights = task.weights_or_ones
        scores = np.empty_like(task.labels)
        for fold in np.unique(task.folds):
            is_held_out = task.folds == fold
            scores[is_held_out] = vectors[is_held_out] @ _votes(vectors, task.sparse_labels, weights * ~is_held_out)
        yield Stage(
            scores, lambda: {"nodes": nodes, "rarity": rarity, "votes": _votes(vectors, task.sparse_labels, weights)}
        )

    def scorer(self, state: Arrays, scene: Scene) -> Scorer:
        def scores(members: csr_array, views: Arrays) -> np.ndarray:
            return pooled(rarity_vectors(_among(members, state["nodes"]), state["rarity"]), state["votes"])

        return scores


def _votes(vectors: csr_array, labels: csr_array, weights: np.ndarray) -> np.ndarray:
    """Return the log of how much commoner each class is at each node than at all nodes. An unseen node has 0."""
    counts = (vectors.T @ scaled(labels, weights)).toarray(order="C")
    totals = vectors.T @ weights
    usual = (counts.sum(axis=0) + 1e-6) / (totals.sum() + 1e-6)
    # Each node also has one made-up subgraph with the usual shares, so that a rare node says little.
    counts /= usual
    counts += 1
    counts /= totals[:, None] + 1
    return np.log(counts, out=counts).astype(np.float32, copy=False)


@dataclass
class CommonNodes:
    """A forest finds rules among the nodes that many subgraphs have, such as one gene with another and not a third."""

    trees: int
    multilabel: bool

    def stages(self, task: Task, rng: np.random.Generator) -> Iterator[Stage]:
        used, counts = np.unique(task.members.indices, return_counts=True)
        nodes = np.sort(used[np.argsort(-counts, kind="stable")[:_COMMON_NODES]])
        for held_out, forest in forest_stages(_columns(task.members, nodes), task, self.trees, 0.25, rng):
            yield Stage(held_out, (forest | {"nodes": nodes}).copy, only_improves=True)

    def scorer(self, state: Arrays, scene: Scene) -> Scorer:
        return lambda members, views: forest_scores(_columns(members, state["nodes"]), state, self.multilabel)


def _columns(members: csr_array, nodes: np.ndarray) -> np.ndarray:
    """Return whether each subgraph has each of these nodes, and its size."""
    columns = _among(members, nodes).toarray().astype(np.float32)
    columns[:, -1] = row_counts(members)
    return columns


def _among(members: csr_array, nodes: np.ndarray) -> csr_array:
    """Number the members by their places among some sorted nodes. Each other member is an entry in one last column."""
    places = np.searchsorted(nodes, members.indices)
    places[nodes[places.clip(max=len(nodes) - 1)] != members.indices] = len(nodes)
    return csr_array((members.data.copy(), places, members.indptr.copy()), shape=(members.shape[0], len(nodes) + 1))
