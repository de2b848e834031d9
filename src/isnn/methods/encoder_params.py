"""The parameters of the node encoder that GLASS and SSNP share. The defaults are their authors' for PPI-BP."""

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from isnn.graph.matrices import Aggregation, Pooling
from isnn.settings import Fraction, MethodParams, OpenFraction


class EncoderParams(MethodParams):
    lr: PositiveFloat = 0.0005
    weight_decay: NonNegativeFloat = 0.0
    # The input is normalised, so this only sets how fast the features are fine-tuned.
    feature_scale: PositiveFloat | None = 0.03
    max_epochs: PositiveInt | None = 300
    layers: PositiveInt = 2
    aggregation: Aggregation = "mean"
    pooling: Pooling = "sum"
    dropout: Fraction = 0.5
    batch_size: PositiveInt = 80
    # What the learning rate is multiplied by when the training loss stalls.
    lr_cut: OpenFraction = 0.2
