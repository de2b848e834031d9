"""Scores subgraphs with the fitted models and their weights. All of the state is one mapping of arrays."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from isnn.graph.matrices import row_counts
from isnn.graph.pairs import row_blocks
from isnn.graph.problem import Problem
from isnn.graph.repeats import with_repeats_summed
from isnn.io.files import Arrays
from isnn.methods.auto.covariates import COVARIATE_VIEWS, covariate_views
from isnn.methods.auto.model import Scene, Scorer
from isnn.methods.auto.models import model_of
from isnn.methods.auto.params import Params
from isnn.methods.auto.plans import plans_from_array
from isnn.methods.auto.views import POOLED_VIEWS, later_tables, views_of, views_of_rests
from isnn.methods.common.predictor import Predictor, channel_sum, rows_of

_LARGEST_DESCRIBED_ANEW = 40
_MOST_SHARE_OF_STRUCTURE = 1 / 3


class Ensemble:
    """Scores subgraphs of the problem's graph, or of a `later` one."""

    def __init__(
        self, problem: Problem, params: Params, arrays: Mapping[str, np.ndarray], later: Problem | None = None
    ) -> None:
        self.problem = problem
        self.params = params
        self.arrays = arrays
        tables = _part("nodes", arrays)
        self.plans = plans_from_array(arrays["plans"])
        self.scene = Scene(later, later_tables(problem, tables, later)) if later else Scene(problem, tables)

    def predictor(self) -> Predictor:
        """A subgraph's embedding is what each model adds to each class's logit."""
        return Predictor(
            self.embed,
            channel_sum(self.arrays["bias"].astype(np.float32)),
            self.embed_rests,
            known_embeddings=self.arrays["parts"],
            on_graph=self._on_graph,
            views=self.views,
            embed_views=self.parts,
        )

    def _on_graph(self, later: Problem) -> Predictor:
        return Ensemble(self.problem, self.params, self.arrays, with_repeats_summed(later)).predictor()

    def model_scores(self) -> list[dict[str, Any]]:
        scores, shares = self.arrays["scores"].tolist(), self.arrays["shares"].tolist()
        return [
            {"name": plan.name, "sees": plan.sees, "micro_f1": micro_f1, "loss_explained": gain, "weight": share}
            for plan, (micro_f1, gain), share in zip(self.plans, scores, shares, strict=True)
        ]

    @cached_property
    def _scorers(self) -> dict[int, Scorer]:
        """Return the scorer of each model that has any weight, by the model's number."""
        scorers = {}
        for number in np.flatnonzero(self.arrays["weights"].any(axis=1)).tolist():
            plan = self.plans[number]
            model = model_of(plan, self.problem, self.params, _part("nodes", self.arrays))
            scorers[number] = model.scorer(_part(plan.name, self.arrays), self.scene)
        return scorers

    def embed(self, members: csr_array, covariates: np.ndarray | None = None) -> np.ndarray:
        """Return the `parts` of new subgraphs."""
        return self.parts(members, self.views(members, covariates))

    def embed_rests(
        self, rests: csr_array, wholes: csr_array, owners: np.ndarray, covariates: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Embed `rests`, each of which is a subgraph without a few of its members. `owners` has its row of `wholes`.

        One member changes a large subgraph's structure little. So the structure is not described anew, unless it counts
        for much in that subgraph's scores. `covariates` are those of the wholes. On the 26 largest subgraphs of PPI-BP,
        `isnn predict --explain` takes 2.3 s so, and 5.7 s otherwise.

        Return the rests' `parts`, and whether each is rough, as it kept the structure of its whole.
        """
        large = np.flatnonzero(row_counts(wholes) > _LARGEST_DESCRIBED_ANEW)
        parts = np.empty((rests.shape[0], self.arrays["weights"].size), np.float32)
        is_done = np.zeros(len(parts), bool)
        for row in large.tolist():
            views = self.views(wholes[[row]], rows_of(covariates, [row]))
            if self._share_of_structure(self.parts(wholes[[row]], views)[0]) > _MOST_SHARE_OF_STRUCTURE:
                continue
            is_own = owners == row
            own = rests[is_own]
            parts[is_own] = self.parts(own, views_of_rests(self.scene.problem.adjacency, own, self.scene.tables, views))
            is_done |= is_own
        if not is_done.all():
            parts[~is_done] = self.embed(rests[~is_done], rows_of(covariates, owners[~is_done]))
        return parts, is_done

    def _share_of_structure(self, parts: np.ndarray) -> float:
        """Return how much the models that see shape or border count: for one subgraph or, if more, for all."""
        by_model = parts.reshape(len(self.plans), -1)
        if not self.scene.problem.multilabel:
            by_model = by_model - by_model.mean(axis=1, keepdims=True)
        sizes = np.linalg.norm(by_model, axis=1)
        sees_structure = [not {*POOLED_VIEWS, *COVARIATE_VIEWS}.issuperset(plan.views) for plan in self.plans]
        return max(sizes[sees_structure].sum() / (sizes.sum() or 1), self.arrays["shares"][sees_structure].sum())

    def views(self, members: csr_array, covariates: np.ndarray | None) -> Arrays:
        views = views_of(self.scene.problem, members, self.scene.tables)
        if covariates is not None:
            views |= covariate_views(self.scene.problem, covariates, self.arrays["code_width"].item())
        return views

    def parts(self, members: csr_array, views: Arrays) -> np.ndarray:
        """Return what each model adds to each class's logit, side by side, with one row a subgraph."""
        parts = np.zeros((members.shape[0], *self.arrays["weights"].shape), np.float32)
        for rows in row_blocks(len(parts), 1024):
            own_views = {name: view[rows] for name, view in views.items()}
            for number, score in self._scorers.items():
                centred = score(members[rows], own_views) - self.arrays["centres"][number]
                parts[rows, number] = centred * self.arrays["weights"][number]
        return parts.reshape(len(parts), -1)


def _part(owner: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    return {name.partition(".")[2]: array for name, array in arrays.items() if name.startswith(f"{owner}.")}
