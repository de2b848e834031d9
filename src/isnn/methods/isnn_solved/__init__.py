"""ISNN's model without Algorithm 1: Z is the true fixed point, and the gradient is the implicit one.

It shows whether what ISNN fails to learn is beyond its model, or only beyond its training. It ignores γ and K.
"""

from typing import Literal

from pydantic import PositiveFloat, PositiveInt

from isnn.methods import isnn

# It trains ISNN's network, so a new version of that is a new version of this.
VERSION = f"{isnn.VERSION}.1"

supernode_edges = isnn.supernode_edges


class Params(isnn.Params):
    # The gradient's equation uses A for its transpose.
    membership_edges: Literal["both"] = "both"
    # On the change that one more step would make, relative to the size of the embeddings.
    tolerance: PositiveFloat = 1e-4
    max_steps: PositiveInt = 300
