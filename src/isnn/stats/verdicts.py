"""From estimates to verdicts, by the rules of docs/verdicts.md."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from scipy.special import stdtrit

from isnn.stats.intervals import LEVEL, Estimate, holm

# The least difference in a score that matters.
MARGIN = 0.02
# A time or a cost is no greater than another if it is within this factor.
TIME_FACTOR = 1.25
_POWER = 0.8

Outcome = Literal["ahead", "no gain", "behind", "can't tell"]
"""That of one comparison."""
Verdict = Literal["supported", "mixed", "not supported", "contradicted", "can't tell"]
"""That on a claim, from all of its comparisons on one dataset."""


@dataclass(frozen=True)
class Tested:
    """A lead with its p-values, each with Holm's correction for the family that it was tested in."""

    estimate: Estimate
    least_gain: float
    p_zero: float
    p_below_least_gain: float

    @property
    def outcome(self) -> Outcome:
        # A lead of exactly the least gain counts, however the subtraction rounded.
        if self.p_zero < LEVEL and abs(self.estimate.value) > self.least_gain - 1e-9:
            return "ahead" if self.estimate.value > 0 else "behind"
        return "no gain" if self.p_below_least_gain < LEVEL else "can't tell"


def tested_together(estimates: Sequence[Estimate], least_gains: Sequence[float], looks: int = 1) -> list[Tested]:
    """Test a family of leads. One that is tested again after more runs has two `looks`, which share the level."""
    p_zero = holm([looks * estimate.p_value() for estimate in estimates])
    p_below = holm([looks * estimate.p_below(gain) for estimate, gain in zip(estimates, least_gains, strict=True)])
    return [Tested(*parts) for parts in zip(estimates, least_gains, p_zero, p_below, strict=True)]


def growth_needed(estimate: Estimate, comparisons: int) -> float:
    """Return how many times the sample it takes to find a difference of this size, four times in five.

    The test is the strictest of Holm's for so many comparisons, and the variance is taken to fall with the sample.
    """
    degrees = estimate.degrees_of_freedom
    errors = stdtrit(degrees, 1 - LEVEL / 2 / comparisons) + stdtrit(degrees, _POWER)
    return float(errors**2 * estimate.variance / estimate.value**2)


def verdict_on_gain(outcomes: Iterable[Outcome]) -> Verdict:
    """Judge the claim that every comparison is a gain. One that is lacking has the outcome "can't tell"."""
    found = set(outcomes)
    if found == {"ahead"}:
        return "supported"
    if found.isdisjoint({"no gain", "behind"}):
        return "can't tell"
    if "ahead" in found:
        return "mixed"
    return "contradicted" if "behind" in found else "not supported"


def verdict_on_no_gain(outcomes: Iterable[Outcome]) -> Verdict:
    """Judge the claim that no comparison is a gain. It wins each comparison that the opposite claim loses."""
    opposite: dict[Outcome, Outcome] = {"no gain": "ahead", "behind": "ahead", "ahead": "behind"}
    return verdict_on_gain(opposite.get(outcome, outcome) for outcome in outcomes)
