"""What marks each class: the nodes, descriptors and covariates that go with it. docs/evaluation.md has the method.

A marker is found in the labelled subgraphs themselves, with no model.
"""

from collections.abc import Iterator

import numpy as np

from isnn.data.dataset import Dataset
from isnn.evaluation.markers.cases import Cases
from isnn.evaluation.markers.descriptors import descriptors_of
from isnn.evaluation.markers.marker import Marker
from isnn.evaluation.markers.presence import category_markers, node_markers
from isnn.evaluation.markers.quantities import descriptor_markers, number_markers

__all__ = ["Marker", "find_markers"]


def find_markers(dataset: Dataset) -> list[Marker]:
    """Return the markers among the training and validation rows, with the strongest first."""
    cases = Cases.of(dataset)
    if not len(cases.testable_classes):
        return []
    names, values = descriptors_of(dataset)
    found = [*node_markers(cases), *descriptor_markers(cases, names, values[cases.rows]), *_of_covariates(cases)]
    return sorted(found, key=lambda marker: (marker.p_value, -marker.strength))


def _of_covariates(cases: Cases) -> Iterator[Marker]:
    """A subgraph with a gap takes no part in the test of that covariate."""
    covariates = cases.dataset.covariates
    if covariates is None:
        return
    for covariate, values in zip(covariates.columns, covariates.values[cases.rows].T, strict=True):
        is_known = ~np.isnan(values)
        if not is_known.any():
            continue
        known = cases.only(is_known, share_of_level=1 / len(covariates.columns))
        if covariate.categories is None:
            yield from number_markers(known, "covariate", covariate.name, values[is_known])
        else:
            yield from category_markers(known, covariate.name, covariate.categories, values[is_known].astype(int))
