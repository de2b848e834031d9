"""SSNP (Jacob et al., 2023): pool a subgraph, and beside it the outside nodes that short walks from it visit."""

from typing import Literal, Self

from pydantic import Field, PositiveInt, model_validator

from isnn.nn.params import EncoderParams

VERSION = 1


class Params(EncoderParams):
    batch_size: PositiveInt = 1000
    walks: PositiveInt = Field(
        default=1,
        description="The number of random walks from each member. The outside nodes that they visit are one view of "
        "the subgraph's neighbourhood.",
    )
    walk_length: PositiveInt = Field(default=1, description="The number of steps in each walk.")
    views: Literal["ov", "pv", "pov"] = Field(
        default="ov",
        description="Which views an epoch trains on. With ov, it draws a new one. With pv, all epochs have the same "
        "views_per_epoch views. With pov, each takes that many from a pool.",
    )
    views_per_epoch: PositiveInt = Field(default=5, description="The number of views in an epoch, with pv and pov.")
    view_pool: PositiveInt = Field(default=20, description="The number of views in the pool, with pov.")

    @model_validator(mode="after")
    def _pool_is_large_enough(self) -> Self:
        if self.views == "pov" and self.views_per_epoch > self.view_pool:
            raise ValueError("views_per_epoch can't exceed view_pool")
        return self
