"""The parameters that the methods share which are fitted once."""

from pydantic import PositiveInt

from isnn.nn.params import MethodParams


class FittedOnceParams(MethodParams):
    """Such a method ignores the settings of an optimiser. They are part of every run's identity all the same."""

    # The most fits that validation chooses among.
    max_epochs: PositiveInt | None = 1
