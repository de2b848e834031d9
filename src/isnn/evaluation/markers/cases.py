"""The labelled subgraphs among which markers are sought, gathered into cases that are independent evidence."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from isnn.data.dataset import Dataset
from isnn.data.groups import families, find_kinship
from isnn.graph.matrices import from_pairs, row_counts
from isnn.stats.association import AssociationTest, label_correlation

LEVEL = 0.05
"""On random labels, this is the most that the chance of finding any marker may be."""
FEWEST_GROUPS = 3

# The labels' correlation is a mean over groups. Where some groups share one label and others don't, the mean is too low
# for the first, and they are the ones that make chance look like a marker.
_SAFETY_OF_CORRELATION = 2
# Sizes count as equal if they are within this factor, and among so many that are neighbours by rank.
_WIDEST_STRATUM = 1.5
_RANKS_A_STRATUM = 20


class Cases:
    """A case is a subgraph, or several related ones whose labels go together.

    Args:
        dataset: Any dataset.
        rows: The rows in which markers are sought.
        groups: For each of those, its group.
        relatives: For each, a number that its relatives share.
        share_of_level: How much of `LEVEL` the tests on these cases may use.
    """

    def __init__(
        self, dataset: Dataset, rows: np.ndarray, groups: np.ndarray, relatives: np.ndarray, share_of_level: float
    ) -> None:
        self.dataset = dataset
        self.rows = rows
        self.groups = np.unique(groups, return_inverse=True)[1]
        self.labels = csr_array(dataset.labels[rows], dtype=np.float64)
        self.sizes = row_counts(dataset.members)[rows]
        self._relatives = relatives
        self._share_of_level = share_of_level

    @classmethod
    def of(cls, dataset: Dataset) -> "Cases":
        """Take the training and validation rows. Nodes, size, descriptors and covariates share the level equally."""
        rows = np.union1d(dataset.rows("train"), dataset.rows("val"))
        return cls(dataset, rows, *_groups_and_relatives(dataset, rows), 1 / (3 if dataset.covariates is None else 4))

    def only(self, kept: np.ndarray, share_of_level: float) -> "Cases":
        """Keep some of the subgraphs, for tests that may use that share of these cases' level."""
        parts = (self.rows[kept], self.groups[kept], self._relatives[kept])
        return Cases(self.dataset, *parts, self._share_of_level * share_of_level)

    @cached_property
    def testable_classes(self) -> np.ndarray:
        """A class must have subgraphs in enough groups for anything to recur there."""
        return np.flatnonzero(self.group_counts(self.labels) >= FEWEST_GROUPS)

    def group_counts(self, traits: csr_array) -> np.ndarray:
        """Count for each column the groups in which some subgraph has it."""
        rows, columns = traits.tocoo().coords
        in_groups = from_pairs(self.groups[rows], columns, (self.groups.max() + 1, traits.shape[1]))
        return np.bincount(in_groups.indices, minlength=traits.shape[1])

    def test(self, traits: csr_array, *, by_member: bool = False, at_equal_sizes: bool = False) -> AssociationTest:
        """Set up the test of some traits, which have a row for each subgraph.

        Args:
            traits: How much each subgraph has of each.
            by_member: Whether a subgraph has a chance at a trait for each of its members, and not just one.
            at_equal_sizes: Whether only cases of about one size are compared with each other.
        """
        weights = self._weights.sum(axis=1)
        members = self._weights @ self.sizes
        labels = csr_array(self._weights @ self.labels / weights[:, None])
        strata = size_strata(members / weights) if at_equal_sizes else None
        return AssociationTest(labels, self._weights @ traits, members if by_member else weights, strata)

    def correction(self, traits: int) -> float:
        """Return Bonferroni's factor for a p-value, where each of so many traits was tried for each class.

        Of two classes that exclude each other, the second's tests are the first's.
        """
        classes = 1 if self.dataset.task == "binary" else len(self.testable_classes)
        return max(traits * classes, 1) / self._share_of_level

    @cached_property
    def _weights(self) -> csr_array:
        """This has each case's subgraphs in a row. They are gathered by group or by relatives, whichever gives fewer.

        A case of n subgraphs weighs √n, as it says more about a trait than one subgraph does, but less than n do.
        """
        options = [self._gathered(groups) for groups in (self.groups, self._relatives)]
        cases, sizes = min(options, key=lambda option: option[0].max())
        return csr_array((sizes**-0.5, (cases, np.arange(len(cases)))))

    def _gathered(self, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each subgraph's case, and how many subgraphs a full case of its group has.

        That number is Kish's design effect, 1 + (n − 1) ρ for a group of n whose labels have the correlation ρ. So a
        group is one case if groups never mix labels, and n cases if labels have nothing to do with the groups.
        """
        labels = self.dataset.labels[self.rows]
        groups, group_sizes = np.unique(groups, return_inverse=True, return_counts=True)[1:]
        correlation = min(_SAFETY_OF_CORRELATION * label_correlation(labels, groups), 1)
        full_sizes = np.round(1 + (group_sizes[groups] - 1) * correlation)
        # Where each subgraph has one class, so has each case. With several, one label would part a group that shares
        # another, and that would then count several times.
        classes = 0 if self.dataset.multilabel else labels.argmax(axis=1)
        parts = groups * labels.shape[1] + classes
        order = np.lexsort((self._relatives, parts))
        places = np.empty(len(order), int)
        places[order] = np.arange(len(order)) - np.searchsorted(parts[order], parts[order])
        keys = parts * len(order) + places // full_sizes.astype(int)
        return np.unique(keys, return_inverse=True)[1], full_sizes


def size_strata(sizes: np.ndarray) -> np.ndarray:
    """Give the same number to sizes that are about equal. In large data, they are exactly equal."""
    sizes = sizes.round(6)
    by_rank = np.searchsorted(np.sort(sizes), sizes) // _RANKS_A_STRATUM
    by_factor = np.log(sizes) // np.log(_WIDEST_STRATUM)
    return np.unique(by_rank + by_factor, return_inverse=True)[1]


def _groups_and_relatives(dataset: Dataset, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Relatives count even where the user wants random splits, as copies of a subgraph are one piece of evidence.

    They also stand in for the groups if the user gave none. Folds are too few to be those.
    """
    origin = dataset.grouping.origin
    groups = rows if dataset.groups is None else dataset.groups[rows]
    if origin == "relatives":
        return groups, groups
    kinship = dataset.kinship or find_kinship(dataset.members[rows], dataset.labels[rows], rows, None)
    relatives = families(kinship)[np.searchsorted(kinship.rows, rows)]
    return relatives if dataset.groups is None or origin == "folds" else groups, relatives
