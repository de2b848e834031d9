"""GLASS (Wang and Zhang, 2022): a GNN whose nodes are labelled by membership in any subgraph of the batch."""

from typing import Annotated

from pydantic import Field, PositiveInt

from isnn.nn.params import EncoderParams

VERSION = 1


class Params(EncoderParams):
    patience: PositiveInt | None = 50
    label_ratio: Annotated[float, Field(ge=0.5, le=1)] = Field(
        default=0.95,
        description="Each layer has one map for members and one for other nodes. A node takes this share from its own "
        "map, and the rest from the other. With 0.5, membership plays no part.",
    )
