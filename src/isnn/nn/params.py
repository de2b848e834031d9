"""The parameters of the networks that methods share. Importing this module does not import torch."""

from typing import Literal

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from isnn.graph.hybrid import MembershipEdges
from isnn.graph.matrices import Aggregation, Pooling
from isnn.io.settings import Fraction, OpenFraction, Settings


class MethodParams(Settings):
    """The parameters that every method has. A method subclasses this, and may change the defaults."""

    width: PositiveInt = 64
    lr: PositiveFloat = 0.005
    weight_decay: NonNegativeFloat = 1e-5
    # The standard deviation that node features are scaled to. None leaves them as they are.
    feature_scale: PositiveFloat | None = 1.0
    max_epochs: PositiveInt | None = None
    patience: PositiveInt | None = None
    select_from: PositiveInt = 1


class BilevelParams(MethodParams):
    """The parameters of Algorithm 1, which ISNN and the soft models share."""

    feature_scale: PositiveFloat | None = 0.03
    pooling: Pooling = "sum"
    gamma: PositiveFloat = 0.01
    inner_steps: PositiveInt = 2
    # The paper restarts Ẑ from Z in each epoch, and starts Z at 0. The released code does neither.
    proxy_start: Literal["restart", "carry"] = "restart"
    z_start: Literal["zero", "uniform"] = "zero"


class IsnnParams(BilevelParams):
    """The parameters of ISNN's network. Those of E_s are in methods/isnn."""

    alpha: OpenFraction = 0.95
    # Whether h(W) divides by its norm only while that exceeds 1, as in the released code.
    lazy_norm: bool = False
    # Only two-way edges make f a contraction in the paper's norm (Assumption 3.5). See docs/method.md.
    membership_edges: MembershipEdges = "both"


class SolverParams(MethodParams):
    """The parameters of the methods that solve for a true fixed point."""

    pooling: Pooling = "sum"
    # On the change that one more step would make, relative to the size of the embeddings.
    tolerance: PositiveFloat = 3e-6
    max_steps: PositiveInt = 300


class EncoderParams(MethodParams):
    """The parameters of the encoder that GLASS and SSNP share. The defaults are their authors' for PPI-BP."""

    lr: PositiveFloat = 0.0005
    weight_decay: NonNegativeFloat = 0.0
    # The input is normalised, so this only sets how fast the features are fine-tuned.
    feature_scale: PositiveFloat | None = 0.03
    max_epochs: PositiveInt | None = 300
    # With `constant`, all nodes share one learned vector, and the dataset's features are not used.
    node_features: Literal["given", "constant"] = "given"
    layers: PositiveInt = 2
    aggregation: Aggregation = "mean"
    pooling: Pooling = "sum"
    dropout: Fraction = 0.5
    batch_size: PositiveInt = 80
    # What the learning rate is multiplied by when the training loss stalls.
    lr_cut: OpenFraction = 0.2
