"""ISNN+ as one of the models of `auto`. It is the only one that needs torch, and only to be fitted."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from isnn.graph.growth import padded, placed_by_neighbours
from isnn.graph.matrices import degrees, normalised, with_self_loops
from isnn.graph.problem import Problem
from isnn.io.files import Arrays
from isnn.methods import isnn_plus
from isnn.methods.auto.logistic import MOST_ROWS_OF_A_KEPT_KERNEL, centred_with_bias, logistic_stages
from isnn.methods.auto.model import Scene, Scorer
from isnn.methods.auto.race import Stage
from isnn.methods.auto.task import Task
from isnn.methods.isnn_plus.predictor import predictor as plus_predictor


@dataclass
class IsnnPlus:
    """ISNN+ with its defaults. The nodes' coordinates stand in for features where the dataset has none."""

    problem: Problem
    params: isnn_plus.Params
    has_features: bool

    def stages(self, task: Task, rng: np.random.Generator) -> Iterator[Stage]:
        import torch

        from isnn.methods.isnn_plus import network as plus_network
        from isnn.nn.modes import torch_defaults, torch_threads

        @contextmanager
        def torch_for_the_run() -> Iterator[None]:
            with torch_defaults(), torch_threads(task.threads):
                yield

        with torch_for_the_run():
            smoothed = self._nearby_features() if self.has_features else None
            arrays = isnn_plus.precompute(self.problem, self.params, rng, 0, smoothed)
            network = plus_network.build(replace(self.problem, precomputed=arrays), self.params)

        @torch_for_the_run()
        def kernel(coefficients: np.ndarray) -> np.ndarray:
            blocks = torch.from_numpy(coefficients).split(64, dim=1)
            return torch.cat([network.solution(network.pull_back(block))[1] for block in blocks], dim=1).numpy()

        @torch_for_the_run()
        def state(coefficients: np.ndarray) -> Arrays:
            network.solve(network.pull_back(torch.from_numpy(coefficients)))
            return arrays | {"z": network.z.numpy(), "bias": network.head.bias.numpy()}

        rows, classes = task.labels.shape
        stops = (10, 20, 40, 80)
        # Keeping the kernel pays if it has fewer columns than half of the steps would pass through it.
        columns = stops[-2] * (task.folds.max() + 1) * classes
        keeps_kernel = rows <= min(columns, MOST_ROWS_OF_A_KEPT_KERNEL)
        with torch_for_the_run():
            times = centred_with_bias(network.kernel().numpy().__matmul__) if keeps_kernel else kernel
        for held_out, coefficients in logistic_stages(times, task, stops):
            yield Stage(held_out, partial(state, coefficients))

    def scorer(self, state: Arrays, scene: Scene) -> Scorer:
        """On a later graph, a new node has its neighbours' mean of all that spreads along edges."""
        adjacency = scene.problem.adjacency
        *channels, of_landmarks = np.split(
            state["z"], len(self.problem.features) * np.arange(1, len(self.params.alphas) + 1)
        )
        spread = {"smoothed": placed_by_neighbours(state["smoothed"], adjacency)}
        for channel, alpha in enumerate(self.params.alphas):
            spread[f"noise{channel}"] = placed_by_neighbours(state[f"noise{channel}"], adjacency)
            own = channels[channel]
            channels[channel] = placed_by_neighbours(own, adjacency) if alpha else padded(own, adjacency.shape[0])
        features = scene.tables["attributes" if self.has_features else "coordinates"]
        later = replace(scene.problem, features=features, precomputed=state | spread)
        weights = {"z": np.vstack([*channels, of_landmarks]), "head.bias": state["bias"]}
        plus = plus_predictor(replace(self.problem, precomputed=state), self.params, weights, later)
        return lambda members, views: plus.head(plus.embed(members))

    def _nearby_features(self) -> np.ndarray:
        """Return, up to one factor, each node's mean of the features along random walks on the base graph.

        ISNN+'s own smoothing would turn the offset of standardised features into a sign of a node's degree and of its
        supernodes. Only training rows have supernodes, so the inner folds could not show how that misleads on others.
        """
        import torch

        from isnn.nn.diffusion import diffuse_together
        from isnn.nn.sparse import SparseMatrix

        links = with_self_loops(self.problem.adjacency)
        times = SparseMatrix(normalised(links), symmetric=True).times
        # A walk's step is the symmetric graph between a product with these and a division by them.
        roots = np.sqrt(degrees(links))[:, None]
        inputs = torch.from_numpy(roots * self.problem.features)
        (spread,) = diffuse_together(times, [inputs], [max(self.params.alphas)], self.params.tolerance)
        return spread.numpy() / roots
