"""Finds the markers that a subgraph has or lacks: nodes, and the categories of a covariate."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from isnn.evaluation.markers.cases import FEWEST_GROUPS, LEVEL, Cases, size_strata
from isnn.evaluation.markers.marker import Kind, Marker
from isnn.graph.matrices import from_pairs

# A node's subgraphs are large if, without it, they have this many times the members of the mean subgraph.
_LARGE = 1.1
# Below this, by `_overlap_in_size`, too few subgraphs of other classes are of equal size to compare a class with.
_LEAST_OVERLAP = 0.25


class _Tested(NamedTuple):
    """Pairs of a class and a trait, with their corrected p-values."""

    classes: np.ndarray
    columns: np.ndarray
    z: np.ndarray
    p_values: np.ndarray

    def only(self, kept: np.ndarray) -> "_Tested":
        return _Tested(*(part[kept] for part in self))


def node_markers(cases: Cases) -> Iterator[Marker]:
    members = cases.dataset.members[cases.rows]
    # Only nodes that are members get a column, however large the graph is.
    nodes, columns = np.unique(members.indices, return_inverse=True)
    traits = csr_array((np.ones(members.nnz), columns, members.indptr), (members.shape[0], len(nodes)))
    recurs = cases.group_counts(traits) >= FEWEST_GROUPS
    nodes, traits = nodes[recurs], traits[:, recurs]

    found = _beyond_size(cases, traits, _significant(cases, traits))
    for column, marker in _markers(cases, "node", traits, found):
        yield replace(marker, name=cases.dataset.node_ids[nodes[column]], node=int(nodes[column]))


def category_markers(cases: Cases, name: str, categories: Sequence[str], values: np.ndarray) -> Iterator[Marker]:
    traits = from_pairs(np.arange(len(values)), values, (len(values), len(categories))).astype(np.float64)
    recurring = np.flatnonzero(cases.group_counts(traits) >= FEWEST_GROUPS)
    traits = traits[:, recurring]
    for column, marker in _markers(cases, "covariate", traits, _significant(cases, traits)):
        yield replace(marker, name=name, category=categories[recurring[column]])


def _significant(cases: Cases, traits: csr_array) -> _Tested:
    classes, columns = _pairs_that_could_pass(cases, traits)
    correction = cases.correction(traits.shape[1])
    result = cases.test(traits).of(classes, columns, LEVEL / correction)
    tested = _Tested(classes, columns, result.z, correction * result.p_value)
    return tested.only(tested.p_values < LEVEL)


def _pairs_that_could_pass(cases: Cases, traits: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Return the pairs that occur together a few times, or would by chance. Any others can't be markers.

    Their number grows with the subgraphs' members, and not with the classes times the nodes.
    """
    together = (cases.labels.T @ traits).tocoo()
    is_frequent = together.data >= FEWEST_GROUPS
    classes, columns = ([part[is_frequent]] for part in together.coords)
    counts = traits.sum(axis=0)
    by_count = np.argsort(counts, kind="stable")
    least_counts = FEWEST_GROUPS / np.maximum(cases.labels.mean(axis=0), 1e-12)
    for label, start in enumerate(np.searchsorted(counts[by_count], least_counts)):
        columns.append(by_count[start:])
        classes.append(np.full(len(by_count) - start, label))
    pairs = from_pairs(np.concatenate(classes), np.concatenate(columns), together.shape).tocoo()
    is_testable = np.isin(pairs.row, cases.testable_classes)
    return pairs.row[is_testable], pairs.col[is_testable]


def _beyond_size(cases: Cases, traits: csr_array, found: _Tested) -> _Tested:
    """A large subgraph has more chances to hold any node. So a node must also pass as a share of a class's members.

    That still lets through a node that only large subgraphs ever have. So one whose subgraphs are large must also show
    among subgraphs of equal size, unless its class hardly overlaps with the others in size.
    """
    used, columns = np.unique(found.columns, return_inverse=True)
    held = traits[:, used]
    by_member = cases.test(held, by_member=True).of(found.classes, columns)
    p_values = np.maximum(found.p_values, cases.correction(traits.shape[1]) * by_member.p_value)
    passes = (p_values < LEVEL) & (by_member.z * found.z > 0)

    other_members = (cases.sizes - 1) @ held / held.sum(axis=0)
    is_in_large_ones = other_members > _LARGE * cases.sizes.mean()
    is_doubted = is_in_large_ones[columns] & (_overlap_in_size(cases)[found.classes] >= _LEAST_OVERLAP)
    at_equal_sizes = cases.test(held, at_equal_sizes=True).of(found.classes, columns)
    is_confirmed = (at_equal_sizes.p_value < LEVEL) & (at_equal_sizes.z * found.z > 0)
    return found._replace(p_values=p_values).only(passes & (is_confirmed | ~is_doubted))


def _overlap_in_size(cases: Cases) -> np.ndarray:
    """Return for each class the share of its label's variance that is left among subgraphs of equal size."""
    strata = size_strata(cases.sizes)
    counts = (from_pairs(strata, np.arange(len(strata)), (strata.max() + 1, len(strata))) @ cases.labels).toarray()
    within = (counts * (1 - counts / np.bincount(strata)[:, None])).sum(axis=0)
    totals = counts.sum(axis=0)
    return within / np.maximum(totals * (1 - totals / len(strata)), 1e-12)


def _markers(cases: Cases, kind: Kind, traits: csr_array, found: _Tested) -> Iterator[tuple[int, Marker]]:
    """Yield each marker with its column, and as yet with no name."""
    # A trait that marks one class is scarce in all others for that very reason, which is not listed again.
    found = found.only((found.z > 0) | ~np.isin(found.columns, found.columns[found.z > 0]))
    holders = traits.T.tocsr()
    class_sizes = cases.labels.sum(axis=0)
    for label, column, z, p_value in zip(*(part.tolist() for part in found), strict=True):
        rows = holders.indices[holders.indptr[column] : holders.indptr[column + 1]]
        is_inside = cases.dataset.labels[cases.rows[rows], label]
        in_class = float(is_inside.sum() / class_sizes[label])
        in_others = float((~is_inside).sum() / (len(cases.rows) - class_sizes[label]))
        groups = len(np.unique(cases.groups[rows[is_inside == (z > 0)]]))
        # The figures count every subgraph alike, and must tell the same story as the test.
        if groups >= FEWEST_GROUPS and (in_class - in_others) * z > 0:
            class_name = cases.dataset.classes[label]
            yield column, Marker(class_name, kind, "", "share", in_class, in_others, groups, p_value, abs(z))
