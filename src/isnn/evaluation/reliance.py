"""Finds out whether a model relies on an input, by shuffling that input among some training subgraphs."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from isnn.io.files import Arrays
from isnn.methods.common.predictor import rows_of
from isnn.runs.saved_model import SavedModel

_MOST_SAMPLED = 200
_LEAST_SHARE = 0.1


class Reliance:
    """A model relies on an input if shuffling it moves the probabilities a tenth as far as shuffling all would."""

    def __init__(self, model: SavedModel) -> None:
        self._model = model.as_trained
        dataset = model.dataset
        rng = np.random.default_rng(0)
        train = dataset.rows("train")
        # The classes have equal chances, as what the model relies on for a rare one counts too.
        labels = dataset.labels[train]
        chances = labels @ (1 / labels.sum(axis=0).clip(min=1))
        sample = rng.choice(train, min(len(train), _MOST_SAMPLED), replace=False, p=chances / chances.sum())
        self._members = dataset.members[sample]
        self._covariates = rows_of(None if model.covariates is None else model.covariates.values, sample)
        self._order = rng.permutation(len(sample))

    @cached_property
    def views(self) -> Arrays:
        """The model's views of the sample."""
        return self._model.views(self._members, self._covariates)

    def on_covariate(self, column: int) -> bool:
        assert self._covariates is not None
        covariates = self._covariates.copy()
        covariates[:, column] = covariates[self._order, column]
        return self._moves(self._model.embed(self._members, covariates))

    def on_views(self, names: Collection[str], with_members: bool) -> bool:
        """`with_members` also shuffles the members, for the models that read those and no view."""
        views = self.views | {name: self.views[name][self._order] for name in names}
        members = self._members[self._order] if with_members else self._members
        return self._moves(self._model.embed(members, self._covariates, views))

    @cached_property
    def _probabilities(self) -> np.ndarray:
        return self._model.probabilities(self._model.embed(self._members, self._covariates, self.views))

    def _moves(self, embeddings: np.ndarray) -> bool:
        moved = np.abs(self._model.probabilities(embeddings) - self._probabilities).sum()
        moved_by_all = np.abs(self._probabilities[self._order] - self._probabilities).sum()
        return bool(moved > _LEAST_SHARE * moved_by_all)
