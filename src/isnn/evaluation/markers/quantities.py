"""Finds the markers that are numbers: descriptors of a subgraph's edges, its size, and covariates.

A number is tested by its rank, so that neither its unit nor an outlier counts.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from isnn.evaluation.markers.cases import FEWEST_GROUPS, LEVEL, Cases, size_strata
from isnn.evaluation.markers.marker import Kind, Marker, Measure
from isnn.stats.association import AssociationTest

SIZE = "number of members"

# Two descriptors say nearly the same if their ranks have this correlation among subgraphs of one size.
_LEAST_LIKENESS = 0.6
# Of such descriptors, the plainest is listed that is nearly as strong as the strongest. After these, which most
# readers know, that is the one with the shortest name.
_PLAINEST = ("weighted density", "density", "number of edges", "weighted conductance", "conductance")
_NEARLY_AS_STRONG = 0.85


def number_markers(cases: Cases, kind: Kind, name: str, values: np.ndarray) -> Iterator[Marker]:
    ranks = _centred_ranks(values[:, None], np.zeros(len(values), int))
    for found in _markers_by_class(cases, cases.test(csr_array(ranks)), kind, [name], values[:, None]):
        yield from found.values()


def descriptor_markers(cases: Cases, names: Sequence[str], values: np.ndarray) -> Iterator[Marker]:
    """Most descriptors grow with a subgraph's size. So that is tested once, and the others at equal sizes."""
    yield from number_markers(cases, "descriptor", SIZE, cases.sizes)
    ranks = _centred_ranks(np.column_stack([cases.sizes, values]), size_strata(cases.sizes))
    unit_ranks = ranks / np.linalg.norm(ranks, axis=0).clip(min=1e-6)
    is_alike = np.abs(unit_ranks.T @ unit_ranks) >= _LEAST_LIKENESS
    # Sizes still differ a little within a stratum, and a descriptor that follows them there is the size again.
    tried = np.flatnonzero(ranks.any(axis=0) & ~is_alike[0])
    test = cases.test(csr_array(ranks[:, tried]), at_equal_sizes=True)
    tried_names = [names[column - 1] for column in tried.tolist()]
    for found in _markers_by_class(cases, test, "descriptor", tried_names, values[:, tried - 1]):
        yield from _without_repeats(found, is_alike[np.ix_(tried, tried)])


def _centred_ranks(values: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Return each value's rank in its column and stratum, from −0.5 to 0.5. Equal values share their mean rank."""
    ranks = np.empty(values.shape)
    for stratum in range(strata.max() + 1):
        rows = np.flatnonzero(strata == stratum)
        own = values[rows]
        # Sorting keeps equal values in their order, so the mean of a value's places from both ends is theirs.
        forward = _places(own)
        backward = _places(own[::-1])[::-1]
        ranks[rows] = (forward + backward + 1) / (2 * len(rows)) - 0.5
    return ranks.round(12)


def _places(values: np.ndarray) -> np.ndarray:
    return np.argsort(np.argsort(values, axis=0, kind="stable"), axis=0)


def _markers_by_class(
    cases: Cases, test: AssociationTest, kind: Kind, names: Sequence[str], values: np.ndarray
) -> Iterator[dict[int, Marker]]:
    """For each class that has any, yield its markers by their columns."""
    classes, columns = (part.ravel() for part in np.meshgrid(cases.testable_classes, np.arange(len(names))))
    correction = cases.correction(len(names))
    result = test.of(classes, columns, LEVEL / correction)
    p_values = correction * result.p_value
    passed = np.flatnonzero(p_values < LEVEL)
    for label in np.unique(classes[passed]).tolist():
        is_inside = cases.dataset.labels[cases.rows, label]
        found = {}
        for pair in passed[classes[passed] == label]:
            column = int(columns[pair])
            z = result.z[pair]
            inside = values[is_inside, column]
            measure, in_class, in_others = _middles(inside, values[~is_inside, column])
            groups = len(np.unique(cases.groups[is_inside][(inside - in_others) * z > 0]))
            # The figures count every subgraph alike, and must tell the same story as the test.
            if groups >= FEWEST_GROUPS and (in_class - in_others) * z > 0:
                figures = (in_class, in_others, groups, float(p_values[pair]), float(abs(z)))
                found[column] = Marker(cases.dataset.classes[label], kind, names[column], measure, *figures)
        yield found


def _middles(inside: np.ndarray, others: np.ndarray) -> tuple[Measure, float, float]:
    """Return the two medians or, if those are equal, the two means."""
    in_class, in_others = float(np.median(inside)), float(np.median(others))
    if in_class != in_others:
        return "median", in_class, in_others
    return "mean", float(inside.mean()), float(others.mean())


def _without_repeats(found: dict[int, Marker], is_alike: np.ndarray) -> Iterator[Marker]:
    """Yield one marker for each bunch of descriptors that say nearly the same, with the names of the others."""
    left = sorted(found, key=lambda column: -found[column].strength)
    while left:
        strongest = left[0]
        least_strength = _NEARLY_AS_STRONG * found[strongest].strength
        rivals = [column for column in left if is_alike[strongest, column] and found[column].strength >= least_strength]
        listed = min(rivals, key=lambda column: _obscurity(found[column].name))
        bunch = [column for column in left if is_alike[strongest, column] or is_alike[listed, column]]
        yield replace(found[listed], similar=tuple(found[column].name for column in bunch if column != listed))
        left = [column for column in left if column not in bunch]


def _obscurity(name: str) -> int:
    return _PLAINEST.index(name) if name in _PLAINEST else len(_PLAINEST) + len(name)
