"""Finds relatives: subgraphs that share more members than chance explains. No label and no edge is used."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import gammaln

from isnn.graph.matrices import entry_rows, from_pairs, row_counts
from isnn.graph.pairs import BLOCK_ENTRIES

NEAR_COPY = 0.5
"""Two subgraphs are near copies if over this share of their members is in both."""
CANDIDATES_EACH = 8
"""A subgraph is tested against this many others, so it is linked with only some of a larger family."""
# The bound on the number of relatives that a subgraph has by chance. It is loose: the true number is near 0.02.
_BY_CHANCE = 0.3
# A node's subgraphs are compared in batches of this many, so that a hub does not make all pairs candidates.
_BATCH = 64
_ORDERS = 4


class Links(NamedTuple):
    """Pairs of rows, with the closest relatives first."""

    first: np.ndarray
    second: np.ndarray
    jaccard: np.ndarray
    """The share of a pair's members that both have."""

    @classmethod
    def joined(cls, parts: Iterable["Links"]) -> Self:
        first, second, jaccard = (np.concatenate(column) for column in zip(*parts, strict=True))
        order = np.argsort(-jaccard, kind="stable")
        return cls(first[order], second[order], jaccard[order])


def first_copies(members: csr_array) -> np.ndarray:
    """Return for each subgraph the first one that has the same members."""
    firsts: dict[bytes, int] = {}
    node_lists = np.split(members.sorted_indices().indices, members.indptr[1:-1])
    return np.array([firsts.setdefault(nodes.tobytes(), row) for row, nodes in enumerate(node_lists)])


def find_relatives(members: csr_array, groups: np.ndarray | None = None) -> Links:
    """Link each subgraph with its copies and its closest relatives. The time is linear in the memberships.

    With `groups`, these are its closest relatives in other groups than its own.
    """
    originals = first_copies(members)
    is_original = originals == np.arange(len(originals))
    distinct = np.flatnonzero(is_original)
    copies = np.flatnonzero(~is_original)

    ranked = _rarest_first(members[distinct])
    related = _related(ranked, *_candidates(ranked, distinct if groups is None else groups[distinct]))
    return Links(
        np.r_[originals[copies], distinct[related.first]],
        np.r_[copies, distinct[related.second]],
        np.r_[np.ones(len(copies)), related.jaccard],
    )


def closeness_to(members: csr_array, asked: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Give each row that `asked` marks its Jaccard index with its closest relative among `others`, and the rest 0.

    `find_relatives` links a subgraph with a few of a large family, which may all lie outside `others`.
    """
    distinct, copy_of = np.unique(first_copies(members), return_inverse=True)
    ranked = _rarest_first(members[distinct])
    own = np.unique(copy_of[asked])
    other = np.unique(copy_of[others])
    closeness = np.zeros(len(distinct))
    if len(own) and len(other):
        related = _related(ranked, *_candidates_among(ranked, own, other))
        np.maximum.at(closeness, related.first, related.jaccard)
    closeness[other] = 1
    return closeness[copy_of] * asked


def _related(ranked: csr_array, first: np.ndarray, second: np.ndarray) -> Links:
    """Return those of the pairs of distinct subgraphs that are relatives."""
    shared, surprise = _compared(ranked, first, second)
    sizes = row_counts(ranked)
    jaccard = shared / (sizes[first] + sizes[second] - shared)
    # A few shared members are markers, which a model should learn, unless they are much of what the two have.
    is_much = (shared >= 5) | ((shared == 4) & (jaccard >= 0.2)) | (jaccard > NEAR_COPY)
    related = np.flatnonzero(is_much & (surprise > np.log(len(sizes) / _BY_CHANCE)))
    related = related[np.argsort(-jaccard[related], kind="stable")]
    return Links(first[related], second[related], jaccard[related])


def _rarest_first(members: csr_array) -> csr_array:
    """Number the nodes by how many subgraphs have them, so that each row lists its rarest members first."""
    ranks = _frequencies(members).argsort(kind="stable").argsort()
    return from_pairs(entry_rows(members), ranks[members.indices], members.shape)


def _frequencies(members: csr_array) -> np.ndarray:
    return np.bincount(members.indices, minlength=members.shape[1])


def _candidates(members: csr_array, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the pairs worth testing: for each subgraph, the few of other groups that share the most rare members."""
    count = members.shape[0]
    frequencies = _frequencies(members)
    rng = np.random.default_rng(0)
    found = []
    for _ in range(_ORDERS if frequencies.max() > _BATCH else 1):
        batches = _in_batches(members, frequencies, rng)
        by_batch = batches.T.tocsr()
        batches.data = np.log(count / frequencies[members.indices]).astype(np.float32)
        for rows in _blocks(np.add.reduceat(np.minimum(frequencies, _BATCH)[members.indices], members.indptr[:-1])):
            owners, others = _most_shared(batches[rows] @ by_batch, groups[rows], groups, row_counts(members))
            owners += rows.start
            found.append(np.minimum(owners, others) * count + np.maximum(owners, others))
    return np.divmod(np.unique(np.concatenate(found)), count)


def _candidates_among(members: csr_array, own: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pair each of the rows `own` with the few of `other` that share the most rare members with it.

    A common node stands for one batch of the others that have it, drawn at random.
    """
    holders = members[other].T.tocsr()
    nodes = entry_rows(holders)
    order = np.lexsort((np.random.default_rng(0).random(holders.nnz), nodes))
    kept = order[np.arange(holders.nnz) - holders.indptr[nodes] < _BATCH]
    holders = from_pairs(nodes[kept], holders.indices[kept], holders.shape)
    asking = members[own]
    asking.data = np.log(members.shape[0] / _frequencies(members)[asking.indices]).astype(np.float32)
    first, second = [], []
    for rows in _blocks(np.add.reduceat(row_counts(holders)[asking.indices], asking.indptr[:-1])):
        owners, others = _most_shared(asking[rows] @ holders, own[rows], other, row_counts(members)[other])
        first.append(own[rows][owners])
        second.append(other[others])
    return np.concatenate(first), np.concatenate(second)


def _in_batches(members: csr_array, frequencies: np.ndarray, rng: np.random.Generator) -> csr_array:
    """Split each common node into one column for each batch of its subgraphs.

    The subgraphs are ordered by a min-hash (Broder, 1997), so those that share much tend to be in one batch.
    """
    # A rare node is likelier to give a subgraph its hash than a common one is.
    node_hashes = rng.exponential(size=len(frequencies)) * np.sqrt(frequencies)
    node_hashes[frequencies < 2] = np.inf
    subgraph_hashes = np.minimum.reduceat(node_hashes[members.indices], members.indptr[:-1])
    order = np.lexsort((subgraph_hashes[entry_rows(members)], members.indices))
    places = np.arange(members.nnz) - (np.cumsum(frequencies) - frequencies)[members.indices[order]]
    columns = np.empty(members.nnz, np.int32)
    columns[order] = np.cumsum(places % _BATCH == 0) - 1
    return csr_array((members.data, columns, members.indptr), shape=(members.shape[0], columns.max() + 1))


def _most_shared(
    shared: csr_array, row_groups: np.ndarray, column_groups: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the places of each row's largest entries outside its group.

    `sizes` are those of the columns' subgraphs. A large one shares much by chance, and counts less.
    """
    rows = entry_rows(shared).astype(np.int64)
    values = shared.data / np.sqrt(sizes[shared.indices])
    values[row_groups[rows] == column_groups[shared.indices]] = 0
    order = np.argsort(rows - values / (2 * values.max(initial=1)), kind="stable")
    kept = order[np.arange(len(order)) - shared.indptr[rows] < CANDIDATES_EACH]
    kept = kept[values[kept] > 0]
    return rows[kept], shared.indices[kept].astype(np.int64)


def _compared(members: csr_array, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return how many members each pair shares, and its surprise: minus the logarithm of a bound on their chance.

    By chance, a subgraph of the mean size has a node as often as the other subgraphs do, and one of twice that size
    has two such tries. The bound is the chance that the larger of the pair has the k rarest shared members, times the
    ways to choose k members of the smaller. The best k counts, so sharing a hub changes nothing.
    """
    sizes = row_counts(members)
    shares = (_frequencies(members) - 1) / max(len(sizes) - 1, 1)
    counts = np.zeros(len(first))
    surprise = np.zeros(len(first))
    for block in _blocks(sizes[first] + sizes[second]):
        shared = members[first[block]].multiply(members[second[block]]).tocsr()
        pairs = entry_rows(shared)
        smaller, larger = np.sort([sizes[first[block]], sizes[second[block]]], axis=0)[:, pairs]
        chances = 1 - (1 - shares[shared.indices]) ** (larger / sizes.mean())
        totals = np.r_[0, np.cumsum(-np.log(chances))]
        starts = shared.indptr[pairs]
        taken = np.arange(1, shared.nnz + 1) - starts
        ways = gammaln(smaller + 1) - gammaln(taken + 1) - gammaln(smaller - taken + 1)
        counts[block] = row_counts(shared)
        surprise[block] = np.maximum.reduceat(totals[1:] - totals[starts] - ways, shared.indptr[:-1])
    return counts, surprise


def _blocks(costs: np.ndarray) -> list[slice]:
    """Cut rows into blocks of a bounded total cost."""
    starts = np.unique(np.cumsum(costs) // (BLOCK_ENTRIES // 4), return_index=True)[1].tolist()
    return [slice(start, stop) for start, stop in zip(starts, [*starts[1:], len(costs)], strict=False)]
