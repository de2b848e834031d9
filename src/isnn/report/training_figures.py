"""Figures of how training went: learning curves, and the convergence of Algorithm 1."""

import math
from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from isnn.report.drawing import COLOURS, DASHES, dataset_label, method_label, not_run_figure, panels
from isnn.report.results import Bundle, Record, results_of, standard_results

_CONVERGENCE = {"residual": "Residual ‖Z − f(Z)‖", "step_size": "Step ‖z(t+1) − z(t)‖"}


def median_curve(records: Sequence[Record], name: str) -> pd.Series:
    """Over the runs, at each epoch that more than half of them have recorded."""
    curves = pd.DataFrame([pd.Series(r["curves"][name], r["curves"]["epoch"], dtype=float) for r in records])
    return curves.median()[curves.count() > len(records) / 2].sort_index()


def learning_figure(bundle: Bundle) -> Figure:
    datasets = {
        name: honest
        for name, results in standard_results(bundle).items()
        if (honest := [result for result in results if not result.uses_held_out_labels])
    }
    if not datasets:
        return not_run_figure()
    # A panel has as many curves as there are dashes to tell them apart.
    size = len(DASHES)
    columns = math.ceil(max(map(len, datasets.values())) / size)
    figure, grid = panels(len(datasets), columns, max(3.5, 6 / columns), 3.8, sharey="row")
    for row, (name, results) in zip(grid, datasets.items(), strict=True):
        for column, axes in enumerate(row):
            own = results[column * size : (column + 1) * size]
            _curves(axes, {method_label(bundle, result.method): result.records for result in own}, "val_micro_f1")
            axes.set_visible(bool(own))
        row[0].set(title=dataset_label(bundle, name), ylabel="Validation micro-F1")
    return figure


def convergence_figure(bundle: Bundle) -> Figure:
    datasets: dict[str, dict[str, Sequence[Record]]] = {}
    standard = [(result, "") for results in standard_results(bundle).values() for result in results]
    timed = [(result, ", no early stop") for result in results_of(bundle, "table5") if result.records]
    for result, note in [*standard, *timed]:
        if not result.uses_held_out_labels and _CONVERGENCE.keys() <= result.records[0]["curves"].keys():
            datasets.setdefault(result.dataset, {})[method_label(bundle, result.method) + note] = result.records
    if not datasets:
        return not_run_figure()
    figure, grid = panels(len(datasets), 2, 4.6, 3.8)
    for row, (name, series) in zip(grid, datasets.items(), strict=True):
        for axes, (curve, label) in zip(row, _CONVERGENCE.items(), strict=True):
            _curves(axes, series, curve)
            axes.set(title=dataset_label(bundle, name), ylabel=label, yscale="log")
    return figure


def _curves(axes: Axes, series: dict[str, Sequence[Record]], name: str) -> None:
    for place, (label, records) in enumerate(series.items()):
        style = {"color": COLOURS[place % len(COLOURS)], "linestyle": DASHES[place % len(DASHES)]}
        curve = median_curve(records, name)
        axes.plot(curve, label=label, marker="o" if len(curve) == 1 else "", **style)
    axes.set(xscale="log", xlabel="Epoch")
    axes.legend(handles=list(axes.lines), loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2, fontsize=8)
