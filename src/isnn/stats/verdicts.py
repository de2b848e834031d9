"""From estimates to verdicts, by the rules of docs/verdicts.md."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from scipy.special import stdtrit

from isnn.stats.intervals import LEVEL, Estimate, holm

# The least difference in micro-F1 that matters.
MARGIN = 0.02
# A time or a cost is no greater than another if it is within this factor.
TIME_FACTOR = 1.25
_POWER = 0.8

Effect = Literal["holds", "too small to matter", "reversed", "undecided", "not run"]
Reproduced = Literal["yes", "partly", "no", "not run", "not comparable", "none published"]


@dataclass(frozen=True)
class Tested:
    """A difference with its p-values, each with Holm's correction for the family that it was tested in."""

    estimate: Estimate
    p_zero: float
    p_equivalent: float
    """A small value says that the difference is within the margin of 0."""
    p_below_margin: float
    margin: float = MARGIN

    @property
    def effect(self) -> Effect:
        if self.p_equivalent < LEVEL:
            return "too small to matter"
        # A difference of exactly the margin counts, however the subtraction rounded.
        if self.p_zero < LEVEL and abs(self.estimate.value) > self.margin - 1e-9:
            return "holds" if self.estimate.value > 0 else "reversed"
        return "undecided"


def tested_together(estimates: Sequence[Estimate], margin: float = MARGIN, looks: int = 1) -> list[Tested]:
    """Test a family of differences. One that is tested again after more runs has two `looks`, which share the level."""

    def corrected(p_values: Sequence[float]) -> list[float]:
        return holm([looks * p_value for p_value in p_values])

    zero = corrected([estimate.p_value() for estimate in estimates])
    equivalent = corrected([max(estimate.p_below(margin), estimate.p_above(-margin)) for estimate in estimates])
    below = corrected([estimate.p_below(margin) for estimate in estimates])
    return [Tested(*parts, margin) for parts in zip(estimates, zero, equivalent, below, strict=True)]


def growth_needed(estimate: Estimate, comparisons: int) -> float:
    """Return how many times the sample it takes to find a difference of this size, four times in five.

    The test is the strictest of Holm's for so many comparisons, and the variance is taken to fall with the sample.
    """
    degrees = estimate.degrees_of_freedom
    errors = stdtrit(degrees, 1 - LEVEL / 2 / comparisons) + stdtrit(degrees, _POWER)
    return float(errors**2 * estimate.variance / max(abs(estimate.value), MARGIN) ** 2)


def verdict_on_gain(tests: Sequence[Tested], complete: bool) -> Effect:
    """Judge the claim that every difference is a gain. It is `complete` if all of its comparisons were tested."""
    effects = {test.effect for test in tests}
    if "reversed" in effects:
        return "reversed"
    if "too small to matter" in effects:
        return "too small to matter"
    return "holds" if complete and effects == {"holds"} else "undecided"


def verdict_on_no_gain(tests: Sequence[Tested], complete: bool) -> Effect:
    """Judge the claim that no difference is a gain."""
    if any(test.effect == "holds" for test in tests):
        return "reversed"
    return "holds" if complete and all(test.p_below_margin < LEVEL for test in tests) else "undecided"


def verdict_on_published(inside: Sequence[bool]) -> Reproduced:
    """`inside` says for each published difference whether our interval has it."""
    if not inside:
        return "not run"
    return "yes" if all(inside) else "partly" if any(inside) else "no"
