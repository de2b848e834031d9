"""Draws each kind of panel on matplotlib's axes."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, singledispatch

import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from isnn.render.chart import FlowChart, Heatmap, Lines, Panel, Scatter

# Colour is never the only difference between two series: each has a marker or a dash of its own too.
COLOURS = ("#0173b2", "#de8f05", "#029e73", "#d55e00", "#cc78bc", "#ca9161", "#56b4e9", "#949494", "#fbafe4", "#ece133")
MARKERS = "osD^vP<X>*"
DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))


def plain(text: str) -> str:
    """Keep a name as text: matplotlib reads dollar signs as a formula, and draws a box for a glyph it lacks."""
    return "".join(one if one == "\n" or ord(one) in _glyphs() else f"[U+{ord(one):04X}]" for one in text).replace(
        "$", r"\$"
    )


@cache
def _glyphs() -> set[int]:
    return set(font_manager.get_font(font_manager.findfont("DejaVu Sans")).get_charmap())


def short_names(names: Sequence[str]) -> list[str]:
    """Shorten long names in the middle. Any that would then look alike are numbered."""
    short = [
        name if len(name) <= 20 else f"{name[:10]}…{name[-9:]}"
        for name in (plain(one).replace(r"\$", "$") for one in names)
    ]
    counts = Counter(short)
    return [plain(name if counts[name] == 1 else f"{name} ({place})") for place, name in enumerate(short, 1)]


@singledispatch
def draw_panel(panel: Panel, axes: Axes) -> None:
    raise NotImplementedError


@draw_panel.register
def _draw_lines(panel: Lines, axes: Axes) -> None:
    is_numeric = panel.points["x"].dtype.kind in "if"
    for place, (label, line) in enumerate(panel.points.groupby("label", sort=False)):
        x = line["x"] if is_numeric else line["x"].map(plain)
        colour = COLOURS[place % len(COLOURS) if panel.has_legend else 0]
        # Once the colours repeat, each has another marker than the first time.
        marker = MARKERS[(place + 5 * (place // len(COLOURS))) % len(MARKERS) if panel.has_legend else 0]
        axes.plot(
            x,
            line["y"],
            color=colour,
            linestyle=DASHES[place % len(DASHES)] if len(line) > 1 else "",
            marker=marker if panel.has_markers or len(line) == 1 else "",
            markersize=5,
            label=plain(label),
        )
        if "band" in line:
            axes.fill_between(x, line["y"] - line["band"], line["y"] + line["band"], color=colour, alpha=0.15, lw=0)
        if not panel.has_legend:
            end = (x.iloc[-1], line["y"].iloc[-1])
            (name,) = short_names([label])
            axes.annotate(name, end, xytext=(0, 5), textcoords="offset points", ha="center", size=7)
    if panel.log_x:
        axes.set_xscale("log")
    elif panel.points["x"].dtype.kind == "i":
        axes.xaxis.set_major_locator(MaxNLocator(nbins=6, integer=True))
    if panel.log_y:
        axes.set_yscale("log")
    if panel.has_ticks_at_points:
        ticks = sorted(panel.points["x"].unique())
        axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
        axes.minorticks_off()
    axes.set(title=plain(panel.title), xlabel=plain(panel.x_axis), ylabel=panel.y_axis, ylim=panel.y_limits)
    if panel.has_legend:
        _legend_below(axes)
    else:
        axes.margins(x=0.2)


@draw_panel.register
def _draw_scatter(panel: Scatter, axes: Axes) -> None:
    groups = dict(list(panel.points.groupby("label", sort=False)))
    for name, points, colour, marker in zip(short_names(list(groups)), groups.values(), COLOURS, MARKERS, strict=False):
        faint, solid = points[points["is_faint"]], points[~points["is_faint"]]
        axes.scatter(faint["x"], faint["y"], s=4, color=colour, alpha=0.25, linewidths=0, zorder=1)
        axes.plot(solid["x"], solid["y"], marker, ms=3.5, color=colour, mew=0, label=name)
    axes.set(title=plain(panel.title), xticks=[], yticks=[])
    _legend_below(axes)


@draw_panel.register
def _draw_heatmap(panel: Heatmap, axes: Axes) -> None:
    values = panel.values.to_numpy(float)
    depths = (values - panel.palest) / (panel.darkest - panel.palest)
    axes.pcolormesh(depths, cmap="Blues", vmin=0, vmax=1)
    for (row, column), value in np.ndenumerate(values):
        if not np.isnan(value):
            colour = "white" if depths[row, column] > 0.6 else "black"
            axes.text(column + 0.5, row + 0.5, f"{value:.0f}", ha="center", va="center", size=7, color=colour)
    rows, columns = (short_names(list(names)) for names in panel.values.axes)
    axes.set_xticks(np.arange(len(columns)) + 0.5, columns, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(np.arange(len(rows)) + 0.5, rows)
    axes.set(title=plain(panel.title), xlabel=panel.x_axis, ylabel=panel.y_axis, ylim=(len(rows), 0))
    axes.grid(False)


@draw_panel.register
def _draw_flow_chart(panel: FlowChart, axes: Axes) -> None:
    box = {"boxstyle": "round,pad=0.35", "facecolor": "white", "edgecolor": COLOURS[0]}
    boxes = {name: axes.text(*place, name, ha="center", va="center", bbox=box) for name, place in panel.places.items()}
    for (source, target), is_faint in panel.arrows.items():
        arrow = {
            "arrowstyle": "-|>",
            "color": "0.78" if is_faint else "0.2",
            "patchA": boxes[source].get_bbox_patch(),
            "patchB": boxes[target].get_bbox_patch(),
            "connectionstyle": f"arc3,rad={0.2 if (target, source) in panel.arrows else 0}",
        }
        axes.annotate("", panel.places[target], panel.places[source], arrowprops=arrow, zorder=1 if is_faint else 2)
    right, bottom = np.max(list(panel.places.values()), axis=0)
    axes.set(xlim=(-0.6, right + 0.8), ylim=(bottom + 0.4, -0.4))
    axes.set_axis_off()


def _legend_below(axes: Axes) -> None:
    # The handles are named, as a label that starts with an underscore would be left out.
    labels = [" " + str(line.get_label()) for line in axes.lines]
    columns = 3 if len(labels) > 6 else 2
    axes.figure.legend(list(axes.lines), labels, loc="outside lower center", ncols=columns, fontsize=7, columnspacing=1)
