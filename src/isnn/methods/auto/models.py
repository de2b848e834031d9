"""The models of the stack, and which of them run on data of a given size."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from isnn.graph.growth import padded, placed_by_neighbours
from isnn.graph.matrices import degrees, normalised, with_self_loops
from isnn.graph.pairs import row_blocks, unit_rows
from isnn.graph.problem import Problem
from isnn.graph.profiles import gaussian, nystroem_basis
from isnn.io.files import Arrays
from isnn.methods import isnn_plus
from isnn.methods.auto.forest import forest_scores, forest_stages
from isnn.methods.auto.limits import why_no_counterparties, why_no_isnn_plus
from isnn.methods.auto.linear_models import Categories, Counterparties, Membership
from isnn.methods.auto.model import Model, Scene, Scorer
from isnn.methods.auto.node_models import CommonNodes, NodeVotes
from isnn.methods.auto.params import Params
from isnn.methods.auto.race import Stage
from isnn.methods.auto.task import Task
from isnn.methods.auto.views import LEADING
from isnn.methods.isnn_plus.predictor import predictor as plus_predictor

# Up to this many training rows, the kernel of ISNN+ may be computed once and kept. On 1,100 subgraphs of some 60
# classes, `isnn fit` takes 10 s with it and 26 s without.
_MOST_ROWS_OF_A_KEPT_KERNEL = 8192
# The columns of these views each have their own unit. Those of a place share theirs.
_DESCRIPTIONS = ("shape", "border", "direction", "flows")


@dataclass
class IsnnPlus:
    """ISNN+ with its defaults. The nodes' coordinates stand in for features where the dataset has none."""

    problem: Problem
    params: isnn_plus.Params
    has_features: bool
    name, sees = "isnn_plus", "what lies near its nodes"
    views: tuple[str, ...] = ()

    def stages(self, task: Task, rng: np.random.Generator) -> Iterator[Stage]:
        import torch

        from isnn.methods.auto.logistic import centred_with_bias, logistic_stages
        from isnn.methods.isnn_plus import network as plus_network

        smoothed = self._nearby_features() if self.has_features else None
        arrays = isnn_plus.precompute(self.problem, self.params, rng, 0, smoothed)
        network = plus_network.build(replace(self.problem, precomputed=arrays), self.params)

        def kernel(coefficients: np.ndarray) -> np.ndarray:
            blocks = torch.from_numpy(coefficients).split(64, dim=1)
            return torch.cat([network.solution(network.pull_back(block))[1] for block in blocks], dim=1).numpy()

        def state(coefficients: np.ndarray) -> Arrays:
            network.solve(network.pull_back(torch.from_numpy(coefficients)))
            return arrays | {"z": network.z.numpy(), "bias": network.head.bias.numpy()}

        rows, classes = task.labels.shape
        stops = (10, 20, 40, 80)
        # Keeping the kernel pays if it has fewer columns than half of the steps would pass through it.
        columns = stops[-2] * (task.folds.max() + 1) * classes
        keeps_kernel = rows <= min(columns, _MOST_ROWS_OF_A_KEPT_KERNEL)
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


@dataclass
class Similarity:
    """Compares a subgraph with landmarks among the training ones. To be alike, two must be so in all of `views`."""

    name: str
    sees: str
    views: tuple[str, ...]

    def stages(self, task: Task, rng: np.random.Generator) -> Iterator[Stage]:
        from isnn.methods.auto.logistic import bias_of, centred_with_bias, logistic_stages

        rows, state = len(task.labels), Arrays()
        for name in self.views:
            view = tamed(task.views[name])
            spread = view.std(axis=0) if name in _DESCRIPTIONS else np.ones(view.shape[1])
            if name == "covariates":
                # Many of these columns may be rare categories, so they are scaled together.
                spread *= np.sqrt(view.var(axis=0).mean())
            state |= {f"{name}_centre": view.mean(axis=0), f"{name}_spread": np.where(spread > 1e-6, spread, np.inf)}
        points = self._points(task.views, state)
        state["landmarks"] = points[rng.permutation(rows)[: 1024 if rows <= 20_000 else 256]]
        basis = nystroem_basis(_similarity(state["landmarks"], state["landmarks"]))
        features = np.empty((rows, basis.shape[1]), np.float32)
        for block in row_blocks(rows, len(basis)):
            features[block] = _similarity(points[block], state["landmarks"]) @ basis

        def fitted(coefficients: np.ndarray) -> Arrays:
            weights = features.T @ (coefficients - coefficients.mean(axis=0))
            return state | {"weights": basis @ weights, "bias": bias_of(features @ weights, coefficients)}

        kernel = centred_with_bias(lambda values: features @ (values.T @ features).T)
        for held_out, coefficients in logistic_stages(kernel, task):
            yield Stage(held_out, partial(fitted, coefficients))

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


def tamed(view: np.ndarray) -> np.ndarray:
    """Shrink large values, as counts of motifs run over many orders of magnitude."""
    return np.arcsinh(view, dtype=np.float64)


def _similarity(points: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """Mix a wide and a narrow Gaussian, so that no width has to be chosen."""
    wide = gaussian(points / np.sqrt(2), landmarks / np.sqrt(2))
    return (wide + np.square(np.square(wide))) / 2


@dataclass
class Forest:
    name: str
    sees: str
    views: tuple[str, ...]
    trees: int
    multilabel: bool

    def stages(self, task: Task, rng: np.random.Generator) -> Iterator[Stage]:
        # A forest of one view has to find sharp rules, and one of many views has to use many weak signs.
        share = 0.5 if len(self.views) == 1 else 0.25
        for held_out, forest in forest_stages(self._columns(task.views), task, self.trees, share, rng):
            yield Stage(held_out, forest.copy)

    def scorer(self, state: Arrays, scene: Scene) -> Scorer:
        return lambda members, views: forest_scores(self._columns(views), state, self.multilabel)

    def _columns(self, views: Arrays) -> np.ndarray:
        parts = {name: views[name][:, :LEADING] if name.endswith("place") else views[name] for name in self.views}
        if "covariates" in parts:
            # A split chooses among a random share of the columns. With copies, a few covariates are among them too.
            copies = sum(part.shape[1] for part in parts.values()) // (8 * parts["covariates"].shape[1])
            parts["covariates"] = np.tile(parts["covariates"], max(copies, 1))
        return np.hstack(list(parts.values()))


def models_for(problem: Problem, params: Params, tables: Arrays) -> list[Model]:
    """Return the models that suit the data, but for those that its size rules out."""
    rows, has_features = len(problem.train_labels), bool(problem.features.shape[1])
    trees = max(1, int(params.trees * np.clip(500 / rows, 0.25, 1)))
    attributes = ("attributes", "central_attributes", "extreme_attributes") if has_features else ()

    def forest(name: str, sees: str, *views: str) -> Forest:
        return Forest(name, sees, views, trees, problem.multilabel)

    models: list[Model] = [Membership(problem)]
    if not why_no_isnn_plus(problem):
        features = tables["attributes" if has_features else "coordinates"]
        plus_params = isnn_plus.Params(width=params.width)
        models.append(IsnnPlus(replace(problem, features=features), plus_params, has_features))
    models.append(Similarity("place", "where it lies in the graph", ("place",)))
    if has_features:
        models.append(Similarity("features", "its nodes' mean features", ("attributes",)))
        models.append(forest("feature_rules", "single features, and their extremes", *attributes))
    mixed = ("shape", "border", "place", "central_place", *attributes)
    models += [
        forest("shape", "its own shape", "shape"),
        forest("border", "how it is joined to the rest", "border"),
        Similarity("place_and_shape", "its place and shape together", ("place", "shape")),
        forest("mixed_rules", "rules that mix all of these", *mixed),
        NodeVotes(),
        CommonNodes(trees, problem.multilabel),
    ]
    # Direction and covariates only add models, so the others are the same with them and without them.
    directed: tuple[str, ...] = ()
    if problem.arrows is not None:
        tables_of_ends = ("place", "attributes") if has_features else ("place",)
        ends = [f"{end}_{table}" for end in ("senders", "receivers", "heading") for table in tables_of_ends]
        directed = ("direction", "flows")
        models += [
            forest("direction", "which way its own edges point", "direction"),
            forest("flows", "what flows into it and out of it", "flows"),
            Similarity(
                "counterparty_place", "where its senders and receivers lie", ("senders_place", "receivers_place")
            ),
            forest("directed_rules", "rules that mix direction and place", *directed, "place", *ends),
        ]
        if not why_no_counterparties(problem):
            models.append(Counterparties(problem, tables["hub_degree"].item()))
    if problem.covariates is not None:
        models += [
            Similarity("covariates", "its covariates", ("covariates",)),
            forest("covariate_rules", "single covariates, and rules among them", "covariates"),
            Similarity("covariates_and_place", "its covariates and place together", ("covariates", "place")),
            Similarity("covariates_and_shape", "its covariates and shape together", ("covariates", "shape")),
            forest("covariates_and_graph", "rules that mix covariates and the graph", "covariates", *mixed, *directed),
        ]
    if any(problem.is_category):
        models.append(Categories(problem))
    return models
