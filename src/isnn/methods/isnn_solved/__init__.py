"""ISNN's model without Algorithm 1: Z is the true fixed point, and the gradient is the implicit one.

It shows whether what ISNN fails to learn is beyond its model, or only beyond its training. It ignores γ and K.
"""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from isnn.methods import isnn
from isnn.nn import meanings

# It trains ISNN's network, so a new version of that is a new version of this.
VERSION = f"{isnn.VERSION}.1"

supernode_edges = isnn.supernode_edges


class Params(isnn.Params):
    # The gradient's equation uses A for its transpose.
    membership_edges: Literal["both"] = Field(
        default="both",
        description="Which way messages pass between a subgraph's members and its supernode. This method has only "
        "both.",
    )
    tolerance: PositiveFloat = Field(default=1e-4, description=meanings.TOLERANCE)
    max_steps: PositiveInt = Field(default=300, description=meanings.MAX_STEPS)
