"""ISNN+: exact fixed points on the hybrid graph at several α, under a convex loss. docs/method.md says why."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator
from scipy.sparse import csr_array

from isnn.graph import profiles
from isnn.graph.hybrid import hybrid_adjacency, hybrid_features
from isnn.graph.matrices import normalised, pooled, pooling_matrix
from isnn.graph.problem import Problem
from isnn.io.settings import CommaList, OpenFraction
from isnn.nn.params import MethodParams

VERSION = 1


class Params(MethodParams):
    alphas: CommaList[Annotated[float, Field(ge=0, le=0.99)]] = Field(
        default=[0.0, 0.3, 0.8],
        description="The values of α, joined by commas. Each has a channel, in which scores spread over the graph. "
        "The larger α is, the farther they spread, and with 0 a subgraph sees only its own members.",
    )
    membership_edges: bool = Field(
        default=True, description="Whether scores also spread between the members of each training subgraph."
    )
    equal_reach: bool = Field(
        default=True,
        description="Whether each channel is scaled so that large or well-connected subgraphs get no larger sums than "
        "others.",
    )
    landmarks: NonNegativeInt = Field(
        default=1536,
        description="Each subgraph also receives from at most this many training subgraphs, by how alike the two are. "
        "With 0, it receives from none.",
    )
    sharpness: PositiveFloat = Field(
        default=4.0, description="The larger this is, the faster that likeness falls as two subgraphs differ."
    )
    compare_features: bool = Field(
        default=True, description="Whether that likeness goes by the members' node features."
    )
    compare_shapes: bool = Field(default=True, description="Whether that likeness goes by the subgraphs' shapes.")
    tolerance: OpenFraction = Field(default=1e-3, description="The relative error to which each fixed point is solved.")
    lr: PositiveFloat = Field(
        default=1.0, description="The size of each step of training, as a share of the largest that is safe."
    )
    weight_decay: NonNegativeFloat = Field(
        default=0.1,
        description="The strength of the penalty on large weights, beside the loss summed over the training subgraphs.",
    )
    width: PositiveInt = Field(
        default=64, description="The number of random vectors by which equal_reach measures how far a subgraph reaches."
    )
    max_epochs: PositiveInt | None = 80
    select_from: PositiveInt = 40

    @model_validator(mode="after")
    def _has_something_to_compare(self) -> Self:
        if self.landmarks and not (self.compare_features or self.compare_shapes):
            raise ValueError("with neither features nor shapes to compare, set landmarks to 0")
        return self


def graph_of(problem: Problem, params: Params) -> csr_array:
    """Held-out supernodes only receive, so they need no row here, and are treated exactly as new ones are."""
    senders = problem.members[problem.rows("train") if params.membership_edges else []]
    return normalised(hybrid_adjacency(problem.adjacency, senders, None, "both"))


def views_of(problem: Problem, params: Params, smoothed: np.ndarray, members: csr_array) -> dict[str, np.ndarray]:
    mean, tables = pooling_matrix(members, "mean"), {"features": problem.features, "smoothed": smoothed}
    views = {name: pooled(mean, table) for name, table in tables.items() if params.compare_features}
    return views | ({profiles.SHAPE: profiles.shapes(problem.adjacency, members)} if params.compare_shapes else {})


def precompute(
    problem: Problem, params: Params, rng: np.random.Generator, epochs: int, smoothed: np.ndarray | None = None
) -> dict[str, np.ndarray]:
    """Return the fixed points whose inputs never change, and the landmarks. A caller may bring `smoothed` features."""
    import torch

    from isnn.nn.diffusion import diffuse_together
    from isnn.nn.sparse import SparseMatrix

    graph, train, nodes = graph_of(problem, params), problem.rows("train"), len(problem.features)
    times = SparseMatrix(graph, symmetric=True).times

    def spread(inputs: np.ndarray, alpha: float) -> np.ndarray:
        return diffuse_together(times, [torch.from_numpy(inputs)], [alpha], params.tolerance)[0][:nodes].numpy()

    # The norm of a subgraph's pooled noise estimates that of its row of the spreading map.
    noise = rng.choice(np.array([-1, 1], np.float32), (graph.shape[0], params.width)) / np.float32(params.width**0.5)
    arrays = {f"noise{place}": spread(noise, alpha) for place, alpha in enumerate(params.alphas)}
    if smoothed is None:
        features = hybrid_features(problem.features, problem.members[train])[: graph.shape[0]]
        smoothed = spread(features, max(params.alphas))
    arrays["smoothed"] = smoothed
    if params.landmarks:
        arrays["landmarks"] = np.sort(rng.permutation(train)[: params.landmarks])
        views = views_of(problem, params, arrays["smoothed"], problem.members[arrays["landmarks"]])
        arrays["basis"] = profiles.nystroem_basis(profiles.similarity(views, views, params.sharpness))
    return arrays
