"""Tells how much new subgraphs look like the training ones. It needs no model, so it is the same for every method."""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from isnn.data.dataset import Dataset
from isnn.graph.induced import blocks_of_subgraphs, member_edges
from isnn.graph.matrices import entry_rows, from_pairs, padded_matrix, row_counts
from isnn.graph.pairs import row_blocks

FLAGGED_SHARE = 0.05
"""A subgraph whose familiarity is below this is unfamiliar. So is about this share of the ordinary ones."""
_MOST_SAMPLED = 2000
_NO_GROUP = -1
# Every trait has at least this weight, so that having more of it always makes a subgraph more familiar.
_LEAST_WEIGHT = 0.1


class Familiarity:
    """Gives a subgraph a familiarity from 0 to 1: the share of the training subgraphs that look no more familiar.

    Three traits make a subgraph look familiar: its largest cosine to a training subgraph, the share of its members
    that occur in training, and the share that have an edge to another member. Which of them matter depends on the
    data, so they get the weights that best tell training subgraphs from subgraphs of random nodes.
    """

    def __init__(self, dataset: Dataset, adjacency: csr_array) -> None:
        """`adjacency` is the graph of the new subgraphs. If it is a later one, the dataset's nodes are its first."""
        self._dataset = dataset
        self._new_adjacency = adjacency
        train = dataset.rows("train")
        self._groups = np.arange(len(dataset.subgraph_ids)) if dataset.groups is None else dataset.groups
        self._train_groups = self._groups[train]
        self._train_sizes = row_counts(dataset.members)[train]
        self._train_by_node = padded_matrix(dataset.members[train], len(train), self._new_adjacency.shape[0]).T.tocsr()

        rng = np.random.default_rng(0)
        sample = np.sort(rng.permutation(train)[:_MOST_SAMPLED])
        usual = self._traits(dataset.adjacency, dataset.members[sample], self._groups[sample])
        at_random = _random_subgraphs(row_counts(dataset.members)[sample], len(dataset.node_ids), rng)
        self._weights = _separating_weights(usual, self._traits(dataset.adjacency, at_random))
        self._usual_scores = np.sort(self._scores(usual))

    def of_new(self, members: csr_array, coverage: np.ndarray) -> np.ndarray:
        """Return the familiarity of new subgraphs. `coverage` is the share of each one's members that the graph has.

        It is 0 for a subgraph of a kind that training never met: one that is over twice as large as the largest,
        under half as large as the smallest, or left with under half of the coverage that is usual.
        """
        sizes = row_counts(members)
        odd_size = (sizes > 2 * self._train_sizes.max()) | (2 * sizes < self._train_sizes.min())
        mostly_lost = 2 * coverage < self._usual_coverage()
        return np.where(odd_size | mostly_lost, 0, self._levels(self._traits(self._new_adjacency, members)))

    def of_rows(self, rows: np.ndarray) -> np.ndarray:
        """Return the familiarity that some of the dataset's own subgraphs have when they are held out.

        A training subgraph is held out with its whole group. Any other is held out already.
        """
        groups = np.where(np.isin(rows, self._dataset.rows("train")), self._groups[rows], _NO_GROUP)
        return self._levels(self._traits(self._dataset.adjacency, self._dataset.members[rows], groups))

    def closest(self, members: csr_array, groups: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Return, for each subgraph, the place among the training rows of the one with the largest cosine, and that.

        With `groups`, no subgraph is compared with those of its own group.
        """
        places = np.zeros(members.shape[0], np.int64)
        cosines = np.zeros(members.shape[0])
        sizes = row_counts(members).astype(float)
        members = padded_matrix(members, members.shape[0], self._train_by_node.shape[0])
        for block in row_blocks(members.shape[0], len(self._train_sizes)):
            shared = members[block] @ self._train_by_node
            owners = entry_rows(shared) + block.start
            values = shared.data / np.sqrt(sizes[owners] * self._train_sizes[shared.indices])
            if groups is not None:
                values[groups[owners] == self._train_groups[shared.indices]] = 0
            np.maximum.at(cosines, owners, values)
            is_best = values == cosines[owners]
            places[owners[is_best]] = shared.indices[is_best]
        return places, cosines

    def _usual_coverage(self) -> float:
        dropped = self._dataset.dropped
        if dropped is None:
            return 1.0
        return float(np.median(self._train_sizes / (self._train_sizes + dropped[self._dataset.rows("train")])))

    def _levels(self, traits: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._usual_scores, self._scores(traits), side="right") / len(self._usual_scores)

    def _scores(self, traits: np.ndarray) -> np.ndarray:
        # A matrix product could round equal traits differently, and so break ties.
        return (traits * self._weights).sum(axis=1)

    def _traits(self, adjacency: csr_array, members: csr_array, groups: np.ndarray | None = None) -> np.ndarray:
        """Return a row of the three traits for each subgraph."""
        owners = entry_rows(members)
        own_groups = np.full(members.nnz, _NO_GROUP) if groups is None else groups[owners]
        seen = np.bincount(owners, self._occurs_outside(members.indices, own_groups))
        linked = np.bincount(owners, _has_neighbour_inside(adjacency, members))
        sizes = row_counts(members)
        return np.column_stack([self.closest(members, groups)[1], seen / sizes, linked / sizes])

    def _occurs_outside(self, nodes: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """Say for each node whether a training subgraph has it that is not of the group beside it."""
        by_node = self._train_by_node
        lowest = np.full(by_node.shape[0], np.inf)
        highest = np.full(by_node.shape[0], -np.inf)
        holders = self._train_groups[by_node.indices].astype(float)
        np.minimum.at(lowest, entry_rows(by_node), holders)
        np.maximum.at(highest, entry_rows(by_node), holders)
        return (lowest[nodes] < groups) | (highest[nodes] > groups)


def _has_neighbour_inside(adjacency: csr_array, members: csr_array) -> np.ndarray:
    """Say for each stored entry whether that member has an edge to another of its subgraph."""
    found = []
    for block in blocks_of_subgraphs(adjacency, members):
        edges = member_edges(adjacency, block)
        inside = (edges.other >= 0) & (edges.other != edges.entry)
        found.append(np.bincount(edges.entry[inside], minlength=block.nnz) > 0)
    return np.concatenate(found)


def _random_subgraphs(sizes: np.ndarray, node_count: int, rng: np.random.Generator) -> csr_array:
    nodes = np.concatenate([rng.choice(node_count, size, replace=False) for size in sizes])
    return from_pairs(np.repeat(np.arange(len(sizes)), sizes), nodes, (len(sizes), node_count))


def _separating_weights(usual: np.ndarray, random: np.ndarray) -> np.ndarray:
    """Return the weights of a logistic regression, with a ridge penalty, that tells the two kinds of rows apart."""
    traits = np.vstack([usual, random])
    spread = np.maximum(traits.std(axis=0), 0.01)
    columns = np.column_stack([(traits - traits.mean(axis=0)) / spread, np.ones(len(traits))])
    signed = columns * np.repeat([1, -1], [len(usual), len(random)])[:, None]

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        margins = signed @ weights
        return np.logaddexp(0, -margins).sum() + weights @ weights / 2, weights - expit(-margins) @ signed

    bounds = [(_LEAST_WEIGHT, None)] * len(spread) + [(None, None)]
    found = minimize(loss_and_gradient, np.ones(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds)
    return found.x[:-1] / spread
