"""The two kinds of model that see a subgraph through some of its views: a kernel method, and a forest."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import spstrf

from isnn.graph.pairs import row_blocks, unit_rows
from isnn.graph.profiles import gaussian
from isnn.io.files import Arrays
from isnn.methods.auto.forest import forest_scores, forest_stages
from isnn.methods.auto.linear import Line, linear_stages
from isnn.methods.auto.model import Scene, Scorer
from isnn.methods.auto.race import Stage
from isnn.methods.auto.task import Task
from isnn.methods.auto.views import LEADING, tamed

# The columns of these views each have their own unit. Those of a place share theirs.
_DESCRIPTIONS = ("shape", "border", "direction", "flows")
# A landmark is dropped if the others make up its similarities but for this share.
_LEAST_NOVELTY = 1e-3


@dataclass
class Similarity:
    """Compares a subgraph with landmarks among the training ones. To be alike, two must be so in all of `views`."""

    views: tuple[str, ...]

    def stages(self, task: Task, rng: np.random.Generator) -> Iterator[Stage]:
        rows, state = len(task.labels), Arrays()
        for name in self.views:
            view = tamed(task.views[name])
            spread = view.std(axis=0) if name in _DESCRIPTIONS else np.ones(view.shape[1])
            if name == "covariates":
                # Many of these columns may be rare categories, so they are scaled together.
                spread *= np.sqrt(view.var(axis=0).mean())
            state |= {f"{name}_centre": view.mean(axis=0), f"{name}_spread": np.where(spread > 1e-6, spread, np.inf)}
        points = self._points(task.views, state)
        candidates = points[rng.permutation(rows)[: 1024 if rows <= 20_000 else 256]]
        # Nyström's features, by a Cholesky factor that leaves out the landmarks which add nothing to the others.
        factor, order, rank, _ = spstrf(_similarity(candidates, candidates), tol=_LEAST_NOVELTY, lower=True)
        factor = factor[:rank, :rank]
        state["landmarks"] = candidates[order[:rank] - 1]
        features = np.empty((rows, rank), np.float32)
        for block in row_blocks(rows, rank):
            features[block] = solve_triangular(factor, _similarity(points[block], state["landmarks"]).T, lower=True).T

        def fitted(line: Callable[[], Line]) -> Arrays:
            weights, bias = line()
            return state | {"weights": solve_triangular(factor, weights, trans="T", lower=True), "bias": bias}

        for held_out, line in linear_stages(features, task):
            yield Stage(held_out, partial(fitted, line))

    def scorer(self, state: Arrays, scene: Scene) -> Scorer:
        weights = state["weights"].astype(np.float64)
        return lambda _, views: _similarity(self._points(views, state), state["landmarks"]) @ weights + state["bias"]

    def _points(self, views: Arrays, state: Arrays) -> np.ndarray:
        """Give each view's rows a length of about 1, so that the views count alike."""
        parts = []
        for name in self.views:
            spread = state[f"{name}_spread"]
            part = (tamed(views[name]) - state[f"{name}_centre"]) / spread
            is_place = name.endswith("place")
            parts.append(unit_rows(part) if is_place else part / np.sqrt(max(np.isfinite(spread).sum(), 1)))
        return np.hstack(parts) / np.sqrt(len(parts))


def _similarity(points: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """Mix a wide and a narrow Gaussian, so that no width has to be chosen."""
    wide = gaussian(points / np.sqrt(2), landmarks / np.sqrt(2))
    return (wide + np.square(np.square(wide))) / 2


@dataclass
class Forest:
    views: tuple[str, ...]
    trees: int
    multilabel: bool

    def stages(self, task: Task, rng: np.random.Generator) -> Iterator[Stage]:
        # A forest of one view has to find sharp rules, and one of many views has to use many weak signs.
        share = 0.5 if len(self.views) == 1 else 0.25
        for held_out, forest in forest_stages(self._columns(task.views), task, self.trees, share, rng):
            yield Stage(held_out, forest.copy, only_improves=True)

    def scorer(self, state: Arrays, scene: Scene) -> Scorer:
        return lambda members, views: forest_scores(self._columns(views), state, self.multilabel)

    def _columns(self, views: Arrays) -> np.ndarray:
        parts = {name: views[name][:, :LEADING] if name.endswith("place") else views[name] for name in self.views}
        if "covariates" in parts:
            # A split chooses among a random share of the columns. With copies, a few covariates are among them too.
            copies = sum(part.shape[1] for part in parts.values()) // (8 * parts["covariates"].shape[1])
            parts["covariates"] = np.tile(parts["covariates"], max(copies, 1))
        return np.hstack(list(parts.values()))
