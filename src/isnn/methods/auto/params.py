"""The parameters of `auto`, and its version, which also names what it keeps in the cache."""

from pydantic import Field, PositiveFloat, PositiveInt, field_validator

from isnn.io.settings import CommaList, suggestion
from isnn.methods.auto.plans import PLANS
from isnn.methods.common.params import FittedOnceParams

VERSION = 6


class Params(FittedOnceParams):
    feature_scale: PositiveFloat | None = None
    width: PositiveInt = Field(default=64, description="The number of coordinates that place each node in the graph.")
    inner_folds: int = Field(
        default=5,
        ge=2,
        le=20,
        description="How many folds the training subgraphs are split into, to score and to weigh the models.",
    )
    trees: PositiveInt = Field(
        default=120, description="The most trees in a forest. On large data, a forest has down to 40% of them."
    )
    without: CommaList[str] | None = Field(
        default=None, description="The models to leave out, by their names, such as isnn_plus,spread."
    )

    @field_validator("without")
    @classmethod
    def _names_models(cls, without: list[str] | None) -> list[str] | None:
        names = [plan.name for plan in PLANS]
        for name in without or ():
            if name not in names:
                raise ValueError(f"auto has no model {name!r}. {suggestion(name, names)}")
        return without and sorted(set(without))
