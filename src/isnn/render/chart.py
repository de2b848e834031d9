"""A figure is declared once, with its numbers. drawing.py writes it, and the page shows it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import pandas as pd

# There are as many colours and markers as the first, and as many dashes as the second.
MOST_CLASSES = 10
MOST_CURVES = 5


class Dot(NamedTuple):
    """One row of a dot plot."""

    label: str
    text: str
    value: float | None
    interval: tuple[float, float] | None = None
    published: float | None = None
    leaks: bool = False
    link: str | None = None


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    caption: str
    description: str
    """What the figure shows, for a reader who can't see it."""
    csv_header: Sequence[str]
    csv_rows: Sequence[Sequence[object]]
    """A figure of which nothing was run has no rows."""
    paper_number: int | None = field(default=None, kw_only=True)

    @property
    def heading(self) -> str:
        return f"Figure {self.paper_number}: {self.title}" if self.paper_number else self.title


@dataclass(frozen=True)
class DotPlot(Chart):
    """Values with their intervals, in titled groups on one scale. The page draws it to fit any screen."""

    groups: Sequence[tuple[str, Sequence[Dot]]]
    axis: str
    margin: float | None = None
    """With a margin, zero is marked and the band around it is shaded."""

    @property
    def dots(self) -> list[Dot]:
        return [dot for _, dots in self.groups for dot in dots]

    @property
    def limits(self) -> tuple[float, float]:
        values = [
            one for dot in self.dots for one in (dot.value, dot.published, *(dot.interval or ())) if one is not None
        ]
        values += [-self.margin, self.margin] if self.margin else []
        pad = 0.06 * (max(values) - min(values)) or 0.05
        return min(values) - pad, max(values) + pad

    @property
    def ticks(self) -> list[float]:
        low, high = self.limits
        step = next(
            step
            for power in range(-3, 9)
            for step in (10**power, 2 * 10**power, 5 * 10**power)
            if high - low < 5 * step
        )
        return [round(count * step, 3) for count in range(int(low // step) + 1, int(high // step) + 1)]

    def place(self, value: float) -> str:
        low, high = self.limits
        return f"{100 * (value - low) / (high - low):.1f}%"


@dataclass(frozen=True, eq=False)
class Lines:
    """A panel with a line for each `label` of its points, through their `x` and `y`, and within any `band` of that."""

    points: "pd.DataFrame"
    title: str
    x_axis: str
    y_axis: str
    log_x: bool = False
    log_y: bool = False
    y_limits: tuple[float | None, float | None] | None = None
    has_markers: bool = True
    has_ticks_at_points: bool = False
    has_legend: bool = True
    """Without one, each line is named where it ends."""

    @property
    def description(self) -> str:
        ends = self.points.groupby("label", sort=False)["y"].last()
        lines = "; ".join(f"{label}, {end:.3g}" for label, end in ends.items())
        return f"{self.title} {self.y_axis} against {self.x_axis}, at the last point: {lines}.".strip()


@dataclass(frozen=True, eq=False)
class Scatter:
    """A panel of points with an `x`, a `y`, a `label` and `is_faint`. One with no label is left out."""

    points: "pd.DataFrame"
    title: str

    @property
    def description(self) -> str:
        return f"{self.title}: a scatter plot, in a colour for each of {self.points['label'].nunique()} labels."


@dataclass(frozen=True, eq=False)
class Heatmap:
    """A panel of whole numbers, each on a colour between those of the palest value and the darkest."""

    values: "pd.DataFrame"
    title: str
    palest: float
    darkest: float
    x_axis: str = ""
    y_axis: str = ""

    @property
    def description(self) -> str:
        return f"{self.title}: a grid of {len(self.values)} rows of numbers, which the figure's CSV file has."


@dataclass(frozen=True)
class FlowChart:
    places: Mapping[str, tuple[float, float]]
    """Of each box, from the top left."""
    arrows: Mapping[tuple[str, str], bool]
    """Whether each is faint."""

    @property
    def description(self) -> str:
        return f"A flow chart through {', '.join(self.places)}."


Panel = Lines | Scatter | Heatmap | FlowChart


@dataclass(frozen=True)
class Panels(Chart):
    """Panels of equal size, each complete by itself, so that the page can set them one below another."""

    panels: Sequence[Panel]
    height: float = 3.0
    """Of a panel, in inches."""

    @property
    def grid(self) -> tuple[int, int]:
        columns = min(len(self.panels), 2)
        return -(-len(self.panels) // columns), columns


def dot_plot(
    name: str,
    title: str,
    caption: str,
    axis: str,
    groups: Sequence[tuple[str, Sequence[Dot]]],
    margin: float | None = None,
) -> DotPlot:
    groups = [(heading, dots) for heading, dots in groups if dots]
    rows = [
        [heading, dot.label, dot.value, *(dot.interval or (None, None)), dot.published]
        for heading, dots in groups
        for dot in dots
    ]
    description = " ".join(
        f"{heading}: {'; '.join(f'{dot.label}, {dot.text}' for dot in dots)}." for heading, dots in groups
    )
    header = ("group", "row", "value", "ci_low", "ci_high", "published")
    return DotPlot(name, title, caption, description, header, rows, groups, axis, margin)
