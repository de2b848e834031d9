"""Tells subgraphs like the training ones from nodes drawn at random. It needs no model, so it serves every method."""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from isnn.data.dataset import Dataset
from isnn.evaluation.evidence import enrichment
from isnn.graph.induced import blocks_of_subgraphs, induced_graphs, member_degrees
from isnn.graph.matrices import entry_rows, from_pairs, padded_matrix, row_counts
from isnn.graph.pairs import row_blocks

MOST_FLAGGED_SHARE = 0.05
"""At most about this share of the ordinary subgraphs look random."""
_LEAST_ODDS = 2
_MOST_SAMPLED = 2000
# A hub would cost its whole degree in every subgraph that has it, and shares neighbours with any node.
_LEAST_DEGREE_OF_A_HUB = 1000
# More of these traits never makes a subgraph look more random. The others may count either way.
_SIGNS_OF_ORDER = ("overlap", "use in training", "linked members", "edges", "shared neighbours")


class RandomNodesTest:
    """A logistic regression of a few traits, which has learned from training subgraphs and random ones of their sizes.

    A subgraph looks random if its traits are twice as common among the random ones, and nearly every training
    subgraph looks less so. Where the training subgraphs are themselves like random nodes, none does. Nor does one
    that overlaps a training subgraph more than any of the random ones does.
    """

    def __init__(self, dataset: Dataset) -> None:
        rng = np.random.default_rng(0)
        train = dataset.rows("train")
        sample = np.sort(rng.permutation(train)[:_MOST_SAMPLED])
        groups = np.arange(len(dataset.subgraph_ids)) if dataset.groups is None else dataset.groups
        self._sample = dataset.members[sample]
        self._sample_groups = groups[sample]
        self._groups_of_nodes = _group_counts(dataset.members[train], groups[train])
        self._density = dataset.adjacency.nnz / len(dataset.node_ids) ** 2
        self._shared_by_a_pair = (row_counts(dataset.adjacency) - 1).clip(min=0).sum() / len(dataset.node_ids) ** 2

        real = self._traits(dataset.adjacency, self._sample, self._sample_groups)
        random = self._traits(dataset.adjacency, random_subgraphs(self._sample, rng))
        self._most_random_overlap = random["overlap"].max()
        self._weights, self._bias = _regression(real, random)
        self._cut = min(np.quantile(self._log_odds(real), MOST_FLAGGED_SHARE, method="lower"), -np.log(_LEAST_ODDS))

    def looks_random(self, adjacency: csr_array, members: csr_array) -> np.ndarray:
        """`adjacency` is the graph of these subgraphs. If it is a later one, the dataset's nodes are its first."""
        traits = self._traits(adjacency, members)
        return (self._log_odds(traits) < self._cut) & (traits["overlap"] <= self._most_random_overlap)

    def _log_odds(self, traits: dict[str, np.ndarray]) -> np.ndarray:
        # A matrix product could round equal traits differently, and so break ties.
        return (np.column_stack(list(traits.values())) * self._weights).sum(axis=1) + self._bias

    def _traits(
        self, adjacency: csr_array, members: csr_array, groups: np.ndarray | None = None
    ) -> dict[str, np.ndarray]:
        """Training subgraphs come with their `groups`, and each is described as if its group had been held out."""
        owners = entry_rows(members)
        sizes = row_counts(members).astype(float)
        induced = induced_graphs(adjacency, members)
        inner_degrees = row_counts(induced) - (induced.diagonal() != 0)
        edges = np.bincount(owners, inner_degrees) / 2
        pairs = sizes * (sizes - 1) / 2
        shared = _shared_neighbours(adjacency, members)
        uses = np.pad(self._groups_of_nodes, (0, members.shape[1] - len(self._groups_of_nodes)))[members.indices]
        if groups is not None:
            uses = uses - 1
        return {
            "overlap": np.log1p(self._largest_overlaps(members, groups)),
            "use in training": np.bincount(owners, np.log1p(uses)) / sizes,
            "linked members": np.bincount(owners, inner_degrees > 0) / sizes,
            "edges": np.log((edges + 0.5) / (self._density * pairs + 0.5)),
            "shared neighbours": np.log((shared + 0.02) / (self._shared_by_a_pair * pairs + 0.02)),
            "degree": np.bincount(owners, np.log1p(member_degrees(adjacency, members))) / sizes,
            "size": np.log(sizes),
        }

    def _largest_overlaps(self, members: csr_array, groups: np.ndarray | None) -> np.ndarray:
        """Return each subgraph's largest `enrichment` in a sampled training subgraph of another group."""
        sizes = row_counts(members).astype(float)
        sample_sizes = row_counts(self._sample)
        sample_by_node = padded_matrix(self._sample, len(sample_sizes), members.shape[1]).T.tocsr()
        largest = np.zeros(len(sizes))
        for block in row_blocks(len(sizes), len(sample_sizes)):
            shared = members[block] @ sample_by_node
            owners = entry_rows(shared) + block.start
            by_chance = sizes[owners] * sample_sizes[shared.indices] / self._sample.shape[1]
            overlaps = enrichment(shared.data, by_chance)
            if groups is not None:
                overlaps[groups[owners] == self._sample_groups[shared.indices]] = 0
            np.maximum.at(largest, owners, overlaps)
        return largest


def random_subgraphs(members: csr_array, rng: np.random.Generator) -> csr_array:
    """Return a subgraph of random nodes for each of these, with as many members."""
    nodes = np.concatenate([rng.choice(members.shape[1], size, replace=False) for size in row_counts(members)])
    return from_pairs(entry_rows(members), nodes, members.shape)


def _shared_neighbours(adjacency: csr_array, members: csr_array) -> np.ndarray:
    """Count the neighbours that each pair of members has in common, each by one over its degree."""
    all_degrees = row_counts(adjacency)
    costs = member_degrees(adjacency, members)
    counts = []
    for block in blocks_of_subgraphs(adjacency, members, np.where(costs < _LEAST_DEGREE_OF_A_HUB, costs, 0)):
        counted = all_degrees[block.indices] < _LEAST_DEGREE_OF_A_HUB
        around = adjacency[block.indices[counted]]
        owners = entry_rows(block)[counted][entry_rows(around)]
        links = csr_array((np.ones(around.nnz), (owners, around.indices)), block.shape)
        links.data *= (links.data - 1) / 2 / all_degrees[links.indices]
        counts.append(links.sum(axis=1))
    return np.concatenate(counts)


def _group_counts(members: csr_array, groups: np.ndarray) -> np.ndarray:
    """Return for each node how many groups have it as a member."""
    by_group = from_pairs(groups[entry_rows(members)], members.indices, (groups.max() + 1, members.shape[1]))
    return np.bincount(by_group.indices, minlength=members.shape[1])


def _regression(real: dict[str, np.ndarray], random: dict[str, np.ndarray]) -> tuple[np.ndarray, float]:
    """Return the weights and the bias that give the log-odds of being real. A ridge penalty keeps them modest."""
    traits = np.column_stack([np.r_[real[name], random[name]] for name in real])
    centre = traits.mean(axis=0)
    spread = np.maximum(traits.std(axis=0), 0.01)
    columns = np.column_stack([(traits - centre) / spread, np.ones(len(traits))])
    signed = columns * np.repeat([1, -1], len(traits) // 2)[:, None]

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        margins = signed @ weights
        return np.logaddexp(0, -margins).sum() + weights @ weights / 2, weights - expit(-margins) @ signed

    bounds = [(0 if name in _SIGNS_OF_ORDER else None, None) for name in (*real, "bias")]
    found = minimize(loss_and_gradient, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x
    weights = found[:-1] / spread
    return weights, found[-1] - weights @ centre
