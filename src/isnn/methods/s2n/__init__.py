"""S2N (Kim and Oh, 2024): each subgraph becomes one node of a small graph, which a GCNII classifies."""

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from isnn.io.settings import Fraction
from isnn.nn.params import MethodParams

VERSION = 1


class Params(MethodParams):
    """The defaults are its authors' for PPI-BP."""

    lr: PositiveFloat = 0.0025
    weight_decay: NonNegativeFloat = 0.0
    feature_scale: PositiveFloat | None = 0.03
    max_epochs: PositiveInt | None = 400
    constant_features: PositiveFloat | None = Field(
        default=None,
        description="With a number, every node starts from features of that value, in place of the dataset's. That "
        "suits labels that follow from shape alone.",
    )
    weighs_by_degree: bool = Field(
        default=False,
        description="Whether a member counts by the root of its degree over the number of subgraphs that its subgraph "
        "touches. Otherwise all members count the same.",
    )
    threshold: NonNegativeFloat = Field(
        default=2.75,
        description="Two subgraphs are joined if the number of edges between them is over this many standard "
        "deviations above the mean.",
    )
    ramp: PositiveFloat = Field(
        default=1.5, description="The weight of that link rises from 0 to 1 over this many further standard deviations."
    )
    layers: PositiveInt = Field(default=2, description="The number of layers that pass messages between subgraphs.")
    alpha: Fraction = Field(
        default=0.5, description="The share of its input that each layer takes from the subgraph's first embedding."
    )
    theta: PositiveFloat = Field(
        default=0.3,
        description="How strongly the layers' weights act: layer l mixes them in with the share log(theta / l + 1).",
    )
    batch_norm: bool = Field(default=True, description="Whether each layer has batch normalisation.")
    skip: bool = Field(default=True, description="Whether each layer adds a linear map of its input to its output.")
    dropout: Fraction = Field(
        default=0.1, description="The share of hidden values that are set to 0 at random in training."
    )
    edge_dropout: Fraction = Field(
        default=0.5,
        description="The share of the links between subgraphs that each layer leaves out at random in training.",
    )
    gradient_clip: PositiveFloat = Field(
        default=0.1, description="A gradient whose norm is larger than this is scaled down to it."
    )
