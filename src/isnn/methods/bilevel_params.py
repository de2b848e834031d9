"""The parameters of Algorithm 1, which ISNN and the soft models share."""

from typing import Literal

from pydantic import PositiveFloat, PositiveInt

from isnn.graph.matrices import Pooling
from isnn.settings import MethodParams


class BilevelParams(MethodParams):
    feature_scale: PositiveFloat | None = 0.03
    pooling: Pooling = "sum"
    gamma: PositiveFloat = 0.01
    inner_steps: PositiveInt = 2
    # The paper restarts Ẑ from Z in each epoch, and starts Z at 0. The released code does neither.
    proxy_start: Literal["restart", "carry"] = "restart"
    z_start: Literal["zero", "uniform"] = "zero"
