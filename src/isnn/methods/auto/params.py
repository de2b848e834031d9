"""The parameters of `auto`, and its version, which also names what it keeps in the cache."""

from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from isnn.methods.common.params import FittedOnceParams

VERSION = 6


class Params(FittedOnceParams):
    feature_scale: PositiveFloat | None = None
    inner_folds: Annotated[int, Field(ge=2, le=20)] = 5
    # In each forest, on small data. Larger data gets down to a quarter of them.
    trees: PositiveInt = 200
