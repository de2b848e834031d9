"""The parameters of the networks that methods share. Importing this module does not import torch."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from isnn.graph.hybrid import MembershipEdges
from isnn.graph.matrices import Aggregation, Pooling
from isnn.io.settings import Fraction, OpenFraction, Settings
from isnn.nn import meanings


class MethodParams(Settings):
    """The parameters that every method has. A method subclasses this to add its own, or to change the defaults.

    `isnn methods` prints each parameter's `description`, and a value of the wrong type is refused before training.

    Example:
        >>> from pydantic import Field, NonNegativeInt
        >>> import isnn
        >>> class Params(isnn.MethodParams):
        ...     hops: NonNegativeInt = Field(default=2, description="How far the features are smoothed.")
        >>> params = Params(hops=3)
        >>> params.hops, params.width
        (3, 64)
    """

    width: PositiveInt = Field(
        default=64, description="The number of values in each hidden layer, and so in the embedding of a node."
    )
    lr: PositiveFloat = Field(default=0.005, description="The learning rate of the optimiser, Adam.")
    weight_decay: NonNegativeFloat = Field(default=1e-5, description="The strength of the penalty on large weights.")
    feature_scale: PositiveFloat | None = Field(
        default=1.0,
        description="The standard deviation that the node features are scaled to. With null, they stay as they are.",
    )
    max_epochs: PositiveInt | None = Field(
        default=None,
        description="The most epochs to train for, even if the run allows more. With null, the method has no limit of "
        "its own.",
    )
    patience: PositiveInt | None = Field(
        default=None,
        description="Training stops after this many epochs with no better validation score. With null, it does not "
        "stop early.",
    )
    select_from: PositiveInt = Field(
        default=1,
        description="The first epoch whose model may be kept. In a short run, it is lowered to half of the epochs.",
    )


class BilevelParams(MethodParams):
    """The parameters of Algorithm 1, which ISNN and the soft models share."""

    feature_scale: PositiveFloat | None = 0.03
    pooling: Pooling = Field(default="sum", description=meanings.POOLING)
    gamma: PositiveFloat = Field(
        default=0.01,
        description="The paper's γ: the weight of the penalty that pulls the embeddings towards the fixed point.",
    )
    inner_steps: PositiveInt = Field(
        default=2, description="The paper's K: how many steps are taken towards the fixed point in each epoch."
    )
    proxy_start: Literal["restart", "carry"] = Field(
        default="restart",
        description="Where those steps start. With restart, it is at the embeddings, as in the paper. With carry, it "
        "is where the last epoch's steps ended, as in the authors' released code.",
    )
    z_start: Literal["zero", "uniform"] = Field(
        default="zero",
        description="What the embeddings are before training: zero, as in the paper, or uniform random numbers, as in "
        "the authors' released code.",
    )


class IsnnParams(BilevelParams):
    """The parameters of ISNN's network. Those of E_s are in methods/isnn."""

    alpha: OpenFraction = Field(default=0.95, description=meanings.ALPHA)
    lazy_norm: bool = Field(
        default=False,
        description="Whether the weights are divided by their norm only while it exceeds 1, as in the authors' "
        "released code. The paper always divides.",
    )
    # Only two-way edges make f a contraction in the paper's norm (Assumption 3.5). See docs/method.md.
    membership_edges: MembershipEdges = Field(
        default="both",
        description="Which way messages pass between a subgraph's members and its supernode, which is the added node "
        "that stands for it: both, to_supernodes, or to_nodes as in the authors' released code.",
    )


class SolverParams(MethodParams):
    """The parameters of the methods that solve for a true fixed point."""

    pooling: Pooling = Field(default="sum", description=meanings.POOLING)
    tolerance: PositiveFloat = Field(default=3e-6, description=meanings.TOLERANCE)
    max_steps: PositiveInt = Field(default=300, description=meanings.MAX_STEPS)


class EncoderParams(MethodParams):
    """The parameters of the encoder that GLASS and SSNP share. The defaults are their authors' for PPI-BP."""

    lr: PositiveFloat = 0.0005
    weight_decay: NonNegativeFloat = 0.0
    feature_scale: PositiveFloat | None = Field(
        default=0.03,
        description="The standard deviation that the node features are scaled to. The network normalises its input, "
        "so this only sets how fast the features are fine-tuned.",
    )
    max_epochs: PositiveInt | None = 300
    node_features: Literal["given", "constant"] = Field(
        default="given",
        description="With given, the network starts from the dataset's node features. With constant, all nodes share "
        "one learned vector, which suits labels that follow from shape alone.",
    )
    layers: PositiveInt = Field(default=2, description="The number of layers that pass messages along the edges.")
    aggregation: Aggregation = Field(
        default="mean",
        description="How a node combines the messages of its neighbours: their mean, their sum, or with gcn a sum in "
        "which each is divided by the roots of the two nodes' degrees.",
    )
    pooling: Pooling = Field(default="sum", description=meanings.POOLING)
    dropout: Fraction = Field(
        default=0.5, description="The share of hidden values that are set to 0 at random in training."
    )
    batch_size: PositiveInt = Field(default=80, description="The number of subgraphs in each step of training.")
    lr_cut: OpenFraction = Field(
        default=0.2, description="The learning rate is multiplied by this whenever the training loss stops falling."
    )
