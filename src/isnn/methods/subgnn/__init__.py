"""SubGNN (Alsentzer et al., 2020): each component of a subgraph takes messages from anchor patches."""

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from isnn.graph.problem import Problem
from isnn.io.settings import Fraction
from isnn.methods.subgnn.anchors import AnchorSettings, shared_anchors, subgraph_similarities
from isnn.nn.params import MethodParams

VERSION = 1


class Params(AnchorSettings, MethodParams):
    lr: PositiveFloat = 0.001
    weight_decay: NonNegativeFloat = 0.0
    feature_scale: PositiveFloat | None = 0.03
    max_epochs: PositiveInt | None = 200
    batch_size: PositiveInt = Field(default=128, description="The number of subgraphs in each step of training.")
    gradient_clip: PositiveFloat = Field(
        default=0.2, description="A gradient whose norm is larger than this is scaled down to it."
    )
    lstm_layers: PositiveInt = Field(
        default=1, description="The number of layers in the LSTM that reads the walks of the structure channel."
    )
    lstm_dropout: Fraction = Field(
        default=0.0, description="The share of values between those layers that are set to 0 at random in training."
    )
    dropout: Fraction = Field(
        default=0.37, description="The share of the classifier's hidden values that are set to 0 at random in training."
    )
    width: PositiveInt = Field(default=64, description="The number of values in the classifier's first hidden layer.")
    second_width: PositiveInt = Field(
        default=64, description="The number of values in the classifier's second hidden layer."
    )


def precompute(problem: Problem, params: Params, rng: np.random.Generator, epochs: int) -> dict[str, np.ndarray]:
    shared = shared_anchors(problem.adjacency, params, rng)
    return shared | subgraph_similarities(problem.adjacency, problem.members, shared, params)
