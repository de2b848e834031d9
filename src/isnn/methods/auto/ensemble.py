"""Fits the models and their stack, and scores subgraphs with them. All of the state is one mapping of arrays."""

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
from isnn.methods.auto.calibration import calibration
from isnn.methods.auto.covariates import CODE_WIDTH, COVARIATE_VIEWS, covariate_views
from isnn.methods.auto.model import Scene, Scorer
from isnn.methods.auto.models import models_for
from isnn.methods.auto.params import Params
from isnn.methods.auto.race import Result, loss_of_guess, race, stacked
from isnn.methods.auto.task import Task, row_weights
from isnn.methods.auto.views import POOLED_VIEWS, later_tables, node_tables, views_of, views_of_problem, views_of_rests
from isnn.methods.common.predictor import Predictor, channel_sum, probabilities_from, rows_of

_LARGEST_DESCRIBED_ANEW = 40
_MOST_SHARE_OF_STRUCTURE = 1 / 3


def fit_ensemble(problem: Problem, params: Params, rng: np.random.Generator) -> Arrays:
    tables = node_tables(problem, params)
    views = views_of_problem(problem, tables)
    task = Task.of(problem, views, params.inner_folds, rng)
    models = models_for(problem, params, tables)
    # A few large groups would otherwise decide the weights, and make them far too sure.
    counts = row_weights(task.labels, task.groups)
    if task.weights is not None:
        counts = counts * task.weights
    generators = zip(models, rng.spawn(len(models)), strict=True)
    results = race({model.name: model.stages(task, own_rng) for model, own_rng in generators}, task, counts)

    stack, shares = stacked(results, task, counts)
    scores = np.stack([result.scaled_scores for result in results], axis=1)
    logits = stack.logits(scores)
    shift, held_out_logits = calibration(scores, logits, task, counts)
    del scores
    arrays = _named("nodes", tables) | {
        "weights": stack.weights * np.vstack([result.alone.weights for result in results]),
        "centres": np.array([result.stage.scores.mean(axis=0, dtype=np.float64) for result in results]),
        "bias": logits.mean(axis=0) + shift,
        "shares": shares,
        "code_width": np.array([CODE_WIDTH]),
        "scores": np.array([_judged(result, task, counts) for result in results]),
        "inner_folds": task.folds,
        "inner_probabilities": probabilities_from(held_out_logits, task.multilabel),
    }
    for model in models:
        arrays |= _named(model.name, results.pop(0).stage.state())
    return arrays | {"parts": Ensemble(problem, params, arrays).parts(problem.members, views)}


def _judged(result: Result, task: Task, counts: np.ndarray) -> tuple[float, float]:
    """Return a model's micro-F1, and the share of the log loss of a guess by class sizes that it takes away."""
    logits = result.alone.logits(result.stage.scores[:, None])
    labels = task.labels > 0
    predicted = logits > 0 if task.multilabel else np.arange(logits.shape[1]) == logits.argmax(axis=1)[:, None]
    micro_f1 = 2 * (predicted & labels).sum() / (predicted.sum() + labels.sum())
    of_guess = loss_of_guess(task, counts)
    return micro_f1, 1 - result.loss / of_guess if of_guess else 0.0


class Ensemble:
    """Scores subgraphs of the problem's graph, or of a `later` one."""

    def __init__(
        self, problem: Problem, params: Params, arrays: Mapping[str, np.ndarray], later: Problem | None = None
    ) -> None:
        self.problem = problem
        self.params = params
        self.arrays = arrays
        tables = _part("nodes", arrays)
        # The arrays say which were fitted.
        self.models = [model for model in models_for(problem, params, tables) if _part(model.name, arrays)]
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
            {"name": model.name, "sees": model.sees, "micro_f1": micro_f1, "loss_explained": gain, "weight": share}
            for model, (micro_f1, gain), share in zip(self.models, scores, shares, strict=True)
        ]

    @cached_property
    def _scorers(self) -> list[Scorer]:
        return [model.scorer(_part(model.name, self.arrays), self.scene) for model in self.models]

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
        by_model = parts.reshape(len(self.models), -1)
        if not self.scene.problem.multilabel:
            by_model = by_model - by_model.mean(axis=1, keepdims=True)
        sizes = np.linalg.norm(by_model, axis=1)
        sees_structure = [not {*POOLED_VIEWS, *COVARIATE_VIEWS}.issuperset(model.views) for model in self.models]
        return max(sizes[sees_structure].sum() / (sizes.sum() or 1), self.arrays["shares"][sees_structure].sum())

    def views(self, members: csr_array, covariates: np.ndarray | None) -> Arrays:
        views = views_of(self.scene.problem, members, self.scene.tables)
        if covariates is not None:
            views |= covariate_views(self.scene.problem, covariates, self.arrays["code_width"].item())
        return views

    def parts(self, members: csr_array, views: Arrays) -> np.ndarray:
        """Return what each model adds to each class's logit, side by side, with one row a subgraph."""
        parts = np.empty((members.shape[0], *self.arrays["weights"].shape), np.float32)
        for rows in row_blocks(len(parts), 1024):
            own_views = {name: view[rows] for name, view in views.items()}
            scores = np.stack([score(members[rows], own_views) for score in self._scorers], axis=1)
            parts[rows] = (scores - self.arrays["centres"]) * self.arrays["weights"]
        return parts.reshape(len(parts), -1)


def _named(owner: str, arrays: Arrays) -> Arrays:
    return {f"{owner}.{name}": array for name, array in arrays.items()}


def _part(owner: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    return {name.partition(".")[2]: array for name, array in arrays.items() if name.startswith(f"{owner}.")}
