"""Writes figures and tables with matplotlib."""

import textwrap
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from isnn.io.files import atomic_writer, write_csv, write_text
from isnn.render.chart import Chart, DotPlot, Panels
from isnn.render.panels import COLOURS, draw_panel, plain
from isnn.render.table import Entry, Table, latex_text

# One column of a two-column paper, in inches. It also fits a phone.
PANEL_WIDTH = 3.3
PIXELS_PER_INCH = 180
_STYLE: Any = {
    **{"pdf.fonttype": 42, "font.size": 8, "axes.titlesize": 9, "legend.frameon": False, "axes.edgecolor": "0.75"},
    **{"axes.grid": True, "grid.color": "0.92", "axes.axisbelow": True, "xtick.color": "0.3", "ytick.color": "0.3"},
}


def draw(chart: Chart) -> Figure:
    if isinstance(chart, DotPlot) and chart.csv_rows:
        return _draw_dots(chart)
    if isinstance(chart, Panels) and chart.csv_rows:
        rows, columns = chart.grid
        figure = Figure(figsize=(PANEL_WIDTH * columns, chart.height * rows), layout="constrained")
        # With no space between them, the page can cut the picture into equal panels.
        cells = figure.subfigures(rows, columns, squeeze=False, wspace=0, hspace=0).ravel()
        for panel, cell in zip(chart.panels, cells, strict=False):
            draw_panel(panel, cell.subplots())
        return figure
    figure = Figure(figsize=(PANEL_WIDTH, 0.5))
    figure.text(0.5, 0.5, "not run", ha="center", va="center", color="0.4")
    return figure


def _draw_dots(chart: DotPlot) -> Figure:
    count = len(chart.dots) + len(chart.groups)
    figure = Figure(
        figsize=(2 * PANEL_WIDTH, 0.55 + 0.19 * count + 0.13 * (len(chart.axis) // 70)), layout="constrained"
    )
    axes, labels = figure.subplots(), []
    if chart.margin:
        axes.axvspan(-chart.margin, chart.margin, color="0.9", lw=0)
        axes.axvline(0, color="0.4", lw=0.8)
    for heading, dots in chart.groups:
        labels.append((heading, "bold"))
        for dot in dots:
            place, colour = len(labels), COLOURS[3 if dot.leaks else 0]
            labels.append((f"{dot.label}: {dot.text}", "normal"))
            if dot.interval:
                axes.plot(dot.interval, [place, place], color=colour)
            if dot.value is not None:
                axes.plot([dot.value], [place], "s" if dot.leaks else "o", color=colour, markersize=5)
            if dot.published is not None:
                axes.plot([dot.published], [place], "D", color="0.15", markerfacecolor="none", markersize=5)
    axes.set_yticks(
        range(count), [plain(textwrap.shorten(text, 70, placeholder="…")) for text, _ in labels], color="0.1"
    )
    for label, (_, weight) in zip(axes.get_yticklabels(), labels, strict=True):
        label.set_fontweight(weight)
    axes.set(xlabel=plain(textwrap.fill(chart.axis, 70)), xlim=chart.limits, ylim=(count - 0.4, -0.6))
    axes.tick_params(axis="y", length=0)
    axes.grid(False, axis="y")
    return figure


def write_part(part: Table | Chart, folder: Path) -> None:
    """Write all files of a table or a figure into its subfolder."""
    if isinstance(part, Table):
        part.write(folder / "tables")
        write_table_pdf(part, folder / "tables")
    else:
        write_figure(part, folder / "figures")


def write_figure(chart: Chart, folder: Path) -> None:
    """Write the picture as PNG and PDF, its numbers as CSV, and a LaTeX float that needs the graphicx package."""
    with mpl.rc_context(_STYLE):
        figure = draw(chart)
        for kind in ("png", "pdf"):
            _save(figure, folder / f"{chart.name}.{kind}")
            # Laying a figure out takes as long as drawing it, and once is enough.
            figure.set_layout_engine("none")
    write_csv(folder / f"{chart.name}.csv", chart.csv_header, chart.csv_rows)
    kind = "figure*" if figure.get_figwidth() > PANEL_WIDTH else "figure"
    # LaTeX numbers the caption itself.
    title = f"{chart.title} (the paper's Figure {chart.paper_number})" if chart.paper_number else chart.title
    lines = [
        rf"\begin{{{kind}}}[tp]",
        rf"\centering\includegraphics[width=\linewidth,height=0.8\textheight,keepaspectratio]{{{chart.name}.pdf}}",
        rf"\caption{{{latex_text(f'{title}. {chart.caption}')}}}",
        rf"\label{{fig:{chart.name}}}",
        rf"\end{{{kind}}}",
    ]
    write_text(folder / f"{chart.name}.tex", "\n".join(lines) + "\n")


def write_table_pdf(table: Table, folder: Path) -> None:
    """Set a table with no LaTeX at hand."""
    # STIX is a paper's Times, and is embedded in a third of DejaVu's time.
    with mpl.rc_context(_STYLE | {"font.family": ["STIXGeneral", "DejaVu Sans"]}):
        _save(_draw_table(table), folder / f"{table.name}.pdf")


def _draw_table(table: Table) -> Figure:
    """Each column is one text, and its bold lines another, as laying out a text is what takes the time."""
    columns = _column_lines(table)
    # These sizes are in inches, for a font of 8 points.
    line = 0.17
    widths = [0.25 + 0.068 * max(len(text) for text, _ in column) for column in columns]
    width = max(sum(widths), 4.5) + 0.2
    caption = textwrap.wrap(" ".join([f"{table.heading}.", table.caption, *table.footnotes]), int(width / 0.068))
    top = line * (len(columns[0]) + 1)
    figure = Figure(figsize=(width, top + line * (len(caption) + 1)))
    style: dict[str, Any] = {"size": 8, "va": "top", "linespacing": 72 * line / 8, "transform": figure.dpi_scale_trans}
    figure.text(0.1, top + line * (len(caption) + 0.5), plain("\n".join(caption)), **style)
    for place, column in enumerate(columns):
        for weight in sorted({weight for _, weight in column}):
            text = "\n".join(text if own == weight else "" for text, own in column)
            figure.text(0.1 + sum(widths[:place]), top, text, weight=weight, **style)
    for height in (top + 0.02, top - line):
        rule = Line2D([0.1, width - 0.1], [height] * 2, color="black", lw=0.5, transform=figure.dpi_scale_trans)
        figure.add_artist(rule)
    return figure


def _column_lines(table: Table) -> list[list[tuple[str, str]]]:
    """Return each column's lines from the top down, with their weights. All cells of a row have as many lines."""
    columns: list[list[tuple[str, str]]] = [[] for _ in table.columns]
    heading = (table.columns[0], [Entry(name) for name in table.columns[1:]])
    for label, entries in [heading, *(table.rows or [("Not run", [])])]:
        cells = [Entry(label), *entries] if entries else [Entry(f"{label}:"), *[Entry("")] * (len(columns) - 1)]
        most_notes = max(len(cell.notes) for cell in cells)
        for column, cell in zip(columns, cells, strict=True):
            notes = [*cell.notes, *[""] * (most_notes - len(cell.notes))]
            column.append((plain(cell.text), "bold" if cell.best else "normal"))
            column += [(plain(note), "normal") for note in notes]
    return columns


def _save(figure: Figure, path: Path) -> None:
    with atomic_writer(path) as file:
        metadata = {"CreationDate": None} if path.suffix == ".pdf" else {}
        figure.savefig(file, format=path.suffix[1:], dpi=PIXELS_PER_INCH, metadata=metadata)
