"""One marker, its row in markers.csv, and its figure in words."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from isnn.runs.scoring import LABEL_SEPARATOR

Kind = Literal["node", "descriptor", "covariate"]
Measure = Literal["share", "median", "mean"]
COLUMNS = (
    *("class", "kind", "name", "category", "direction", "measure", "in_class", "in_others"),
    *("groups", "p_value", "summary", "similar"),
)


@dataclass(frozen=True)
class Marker:
    label: str
    kind: Kind
    name: str
    measure: Measure
    """What the next two figures are: the shares of the subgraphs that have it, or the middles of their values."""
    in_class: float
    in_others: float
    groups: int
    """In how many groups it recurs."""
    p_value: float
    """This is corrected for all that was tried."""
    strength: float
    """By how many standard errors it differs from chance. It orders markers whose p-values round to 0."""
    node: int | None = None
    """The node's number in the graph, if the marker is one."""
    category: str | None = None
    """The covariate's value, if the covariate holds categories."""
    similar: tuple[str, ...] = ()
    """Further descriptors that mark the class, and say nearly the same as this one."""

    @property
    def is_higher(self) -> bool:
        return self.in_class > self.in_others

    @property
    def direction(self) -> str:
        return "higher" if self.is_higher else "lower"

    @property
    def title(self) -> str:
        return self.name if self.category is None else f"{self.name} = {self.category}"

    @property
    def summary(self) -> str:
        """The figures, in words that follow the title and "is"."""
        if self.measure == "share":
            only = "" if self.is_higher or not self.in_class else "only "
            return f"in {only}{_percent(self.in_class)} of this class, and {_percent(self.in_others)} of the others"
        figures = f"{self.measure}s of {_figure(self.in_class)} and {_figure(self.in_others)}"
        return f"{self._comparison} in the others ({figures})"

    @property
    def row(self) -> list[object]:
        """This has a cell for each of `COLUMNS`."""
        subject = [self.label, self.kind, self.name, self.category or ""]
        figures = [self.direction, self.measure, float(f"{self.in_class:.6g}"), float(f"{self.in_others:.6g}")]
        evidence = [self.groups, float(f"{self.p_value:.2g}")]
        return [*subject, *figures, *evidence, self.summary, LABEL_SEPARATOR.join(self.similar)]

    @property
    def _comparison(self) -> str:
        """A covariate may be a year or a temperature, of which a multiple means nothing."""
        comparison = f"{self.direction} in this class than"
        if self.kind != "descriptor" or min(self.in_class, self.in_others) <= 0:
            return comparison
        ratio = self.in_class / self.in_others
        if ratio >= 1.5:
            return f"{ratio:,.1f} times as high in this class as"
        return f"{_percent(abs(ratio - 1))} {comparison}"


def _percent(share: float) -> str:
    """A share is never rounded to none or to all."""
    if 0 < share < 0.01:
        return f"{_figure(100 * share, digits=1)}%"
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def _figure(value: float, digits: int = 3) -> str:
    if abs(value) >= 1000:
        return f"{value:z.0f}".replace("-", "−")
    return np.format_float_positional(value + 0.0, digits, fractional=False, trim="-").replace("-", "−")
