"""ISNN trained by V-PBGD, for the comparison of Remark 3.9. It can also trace Algorithm 1, by the same measures."""

from typing import Literal

from pydantic import Field, PositiveFloat

from isnn.methods import isnn

# It trains ISNN's network, so a new version of that is a new version of this.
VERSION = f"{isnn.VERSION}.1"

supernode_edges = isnn.supernode_edges


class Params(isnn.Params):
    inner_loop: Literal["gradient", "fixed_point"] = Field(
        default="gradient",
        description="How the steps towards the fixed point are taken. With gradient, they go down the gradient of the "
        "distance from it, which is V-PBGD. With fixed_point, they are those of the paper's Algorithm 1.",
    )
    # V-PBGD asks for a step of at most 1 / L, where g is L-smooth. With two-way edges, L ≤ (1 + α)² < 4.
    inner_lr: PositiveFloat = Field(default=0.25, description="The size of each of those gradient steps.")
    proxy_start: Literal["restart"] = Field(
        default="restart",
        description="Where those steps start. This method has only restart, which starts them at the embeddings.",
    )
    trace: bool = Field(
        default=False,
        description="Whether each epoch records how many gradients it took, and the norm of the exact gradient. That "
        "takes time, and changes no result.",
    )
