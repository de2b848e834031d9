"""Matches the estimator's arguments with each other, and makes the dataset that it trains on."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from isnn.data.dataset import Dataset
from isnn.data.in_memory import assembled
from isnn.data.label_form import label_lists
from isnn.data.matching import one_each
from isnn.data.subgraph_objects import Subgraphs, categorical_columns, named_subgraphs
from isnn.errors import InputError
from isnn.readers.options import ReadOptions

# libsvm and the forests take a weight that rounds to 0 for a row that is not there.
_LEAST_WEIGHT = 1e-12


class GivenSubgraphs:
    """The subgraphs of a call. Its other arguments are matched with them as in `make_dataset`."""

    def __init__(self, subgraphs: Subgraphs) -> None:
        self.subgraphs, self._named = named_subgraphs(subgraphs)
        self._categorical = categorical_columns(subgraphs)

    def matched(self, values: Any, argument: str) -> list[Any]:
        """Return an entry for each subgraph, which is None where values that are matched by name have none."""
        if isinstance(values, Mapping) and not self._named:
            raise InputError(f"`{argument}` is a mapping, so the subgraphs need distinct names to be matched with it.")
        if not isinstance(values, pd.Series):
            return one_each(values, self.subgraphs, self._named, argument)
        places = one_each(pd.Series(range(len(values)), values.index), self.subgraphs, self._named, argument)
        if None in places and len(places) == len(values):
            raise InputError(
                f"`{argument}` has as many entries as there are subgraphs, but only some of their names. "
                "scikit-learn splits by position, so first put both in one order, as with y.reindex(X.index)."
            )
        entries = values.tolist()
        return [None if place is None else entries[place] for place in places]

    def labels(self, y: Any) -> list[list[Any]]:
        """Return each subgraph's classes."""
        rows: Any = label_lists(y)
        if isinstance(y, Mapping):
            rows = dict(zip(y, rows, strict=True))
        elif isinstance(y, pd.Series | pd.DataFrame):
            rows = pd.Series(rows, y.index)
        return [row or [] for row in self.matched(rows, "labels")]

    def weights(self, sample_weight: Any, labels: Sequence[Collection[Any]]) -> np.ndarray:
        """Return each subgraph's weight, which is 0 if it has no label."""
        given = [1] * len(labels) if sample_weight is None else self.matched(sample_weight, "sample_weight")
        fault = InputError("`sample_weight` must have a finite number, 0 or more, for each labelled subgraph.")
        try:
            weights = np.array([weight if own else 0 for weight, own in zip(given, labels, strict=True)], float)
        except (TypeError, ValueError):
            raise fault from None
        if not np.isfinite(weights).all() or (weights < 0).any():
            raise fault
        if not weights.any():
            raise InputError("No subgraph has a label and a weight above zero.")
        return weights

    def for_training(
        self,
        graph: Any,
        features: Any,
        labels: Sequence[Collection[str]],
        groups: Any,
        sample_weight: Any,
        options: ReadOptions,
    ) -> Dataset:
        """Return a dataset in which every labelled subgraph is for training. A weight of 0 is the same as no label.

        `labels` has an entry for each subgraph. `groups` may also be "none", or "overlap", which is the default.
        """
        weights = self.weights(sample_weight, labels)
        weight_of = {}
        for subgraph, names, weight in zip(self.subgraphs, labels, weights, strict=True):
            subgraph.labels = set(names) if weight > 0 else set()
            weight_of[subgraph.name] = weight
        if groups is not None and not isinstance(groups, str):
            groups = self.matched(groups, "groups")
        dataset = assembled(graph, self.subgraphs, groups, features, options, self._categorical, holds_out=False)
        return _weighted(dataset, weight_of)


def _weighted(dataset: Dataset, by_name: Mapping[str, float]) -> Dataset:
    """Give the labelled subgraphs their weights, scaled to a mean of 1. Equal weights are the same as none."""
    weights = np.array([by_name[name] for name in dataset.subgraph_ids])
    labelled = weights[dataset.labels.any(axis=1)]
    if not np.ptp(labelled):
        return dataset
    return replace(dataset, weights=(weights / labelled.mean()).clip(min=_LEAST_WEIGHT).astype(np.float32))
