"""What the figures share."""

from collections.abc import Sequence

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from isnn.report import labels
from isnn.report.results import Bundle

# Colour is never the only difference between two series: each has a marker or a dash of its own too.
COLOURS = [sns.color_palette("colorblind")[place] for place in (0, 1, 2, 3, 4, 5, 9, 7, 6, 8)]
MARKERS = "osD^vP<X>*"
DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))


def panels(rows: int, columns: int, width: float, height: float, **shared: str | bool) -> tuple[Figure, np.ndarray]:
    """`width` and `height` are one panel's, in inches."""
    figure = Figure(figsize=(width * columns, height * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **shared)  # type: ignore[call-overload]


def mark_not_run(axes: Axes) -> None:
    axes.text(0.5, 0.5, "not run", ha="center", va="center", color="0.4", transform=axes.transAxes)
    axes.set(xticks=[], yticks=[])


def not_run_figure() -> Figure:
    figure, grid = panels(1, 1, 8, 0.8)
    mark_not_run(grid[0, 0])
    return figure


def plain(text: str) -> str:
    """Matplotlib would read what is between two dollar signs as a formula."""
    return text.replace("$", r"\$")


def method_label(bundle: Bundle, name: str) -> str:
    return plain(labels.method_label(bundle, name))


def dataset_label(bundle: Bundle, name: str) -> str:
    return plain(labels.dataset_label(bundle, name))


def short_names(names: Sequence[str]) -> list[str]:
    return [plain(name if len(name) <= 20 else name[:19] + "…") for name in names]
