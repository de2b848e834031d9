"""Figures of test scores: by method, against γ and against time."""

import statistics
from collections.abc import Sequence
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from isnn.report.drawing import COLOURS, MARKERS, dataset_label, mark_not_run, method_label, not_run_figure, panels
from isnn.report.labels import LEAK_MARK, METRICS
from isnn.report.results import Bundle, Result, results_of, standard_results

_OURS: dict[str, Any] = {"marker": "o", "color": COLOURS[0]}
_LEAKING: dict[str, Any] = {"marker": "s", "color": COLOURS[3]}
_PUBLISHED: dict[str, Any] = {"marker": "D", "color": "0.15", "markerfacecolor": "none", "markersize": 5}


def headline_figure(bundle: Bundle) -> Figure:
    """Each method's micro-F1 with its interval, on the standard split and cross-validated."""
    standard = standard_results(bundle)
    folded = [result for result in results_of(bundle, "cv", metrics=["micro_f1"]) if result.records]
    datasets = [name for name in bundle["datasets"] if name in standard or any(r.dataset == name for r in folded)]
    if not datasets:
        return not_run_figure()
    figure, grid = panels(len(datasets), 2, 5, 1.4 + 0.22 * max(map(len, [*standard.values(), range(7)])))
    for (left, right), name in zip(grid, datasets, strict=True):
        _dots(left, bundle, standard.get(name, []), f"{dataset_label(bundle, name)}: standard split")
        own = [result for result in folded if result.dataset == name]
        _dots(right, bundle, own, f"{dataset_label(bundle, name)}: cross-validated")
    results = [result for own in standard.values() for result in own]
    keys = [("Measured, with its 95% interval", _OURS)]
    keys += [(f"{LEAK_MARK} Uses held-out labels", _LEAKING)] * any(r.uses_held_out_labels for r in results)
    keys += [("Published", _PUBLISHED)] * any(r.published for r in results)
    handles = [Line2D([], [], linestyle="", label=label, **style) for label, style in keys]
    figure.legend(handles=handles, loc="outside lower center", ncols=3)
    return figure


def _dots(axes: Axes, bundle: Bundle, results: Sequence[Result], title: str) -> None:
    axes.set_title(title)
    if not results:
        mark_not_run(axes)
        return
    ordered = sorted(results, key=lambda result: (result.uses_held_out_labels, result.mean))
    for place, result in enumerate(ordered):
        style = _LEAKING if result.uses_held_out_labels else _OURS
        if result.interval:
            axes.plot(result.interval, [place, place], color=style["color"])
        axes.plot([statistics.fmean(result.values)], [place], **style)
        if result.published:
            axes.plot([result.published], [place], **_PUBLISHED)
    axes.set_yticks(range(len(ordered)), [method_label(bundle, result.method) for result in ordered])
    axes.set(xlabel="Test micro-F1", ylim=(-0.6, len(ordered) - 0.4))


def gamma_figure(bundle: Bundle) -> Figure:
    """Figure 4: the soft models' score against γ."""
    metric = bundle["experiments"]["figure4"]["metrics"][0]
    results = results_of(bundle, "figure4", metrics=[metric])
    points = pd.DataFrame(
        [(r.dataset, method_label(bundle, r.method), r.gamma, value) for r in results for value in r.values],
        columns=["dataset", "method", "gamma", "score"],
    )
    datasets = list(dict.fromkeys([*points["dataset"], *(result.dataset for result in results)]))
    methods = list(dict.fromkeys(method_label(bundle, result.method) for result in results))
    figure, grid = panels(1, len(datasets), 4.4, 3.4)
    for axes, name in zip(grid[0], datasets, strict=True):
        axes.set_title(dataset_label(bundle, name))
        if (own := points[points["dataset"] == name]).empty:
            mark_not_run(axes)
            continue
        series = {"hue": "method", "style": "method", "hue_order": methods, "style_order": methods}
        sns.lineplot(own, x="gamma", y="score", palette="colorblind", markers=True, errorbar="sd", ax=axes, **series)
        axes.set(xscale="log", xlabel="γ", ylabel=f"Test {METRICS[metric]}")
        axes.legend()
    return figure


def time_figure(bundle: Bundle) -> Figure:
    """Each method's score against the time of a run, early stopping included."""
    datasets = standard_results(bundle)
    methods = list(dict.fromkeys(r.method for own in datasets.values() for r in own if not r.uses_held_out_labels))
    if not methods:
        return not_run_figure()
    figure, grid = panels(len(datasets), 1, 8, 4)
    for axes, (name, results) in zip(grid[:, 0], datasets.items(), strict=True):
        for result in (result for result in results if result.method in methods):
            place = methods.index(result.method)
            axes.plot(
                [statistics.median(record["seconds"] for record in result.records)],
                [result.mean],
                # Once the colours repeat, each has another marker than the first time.
                MARKERS[(place + 5 * (place // len(COLOURS))) % len(MARKERS)],
                color=COLOURS[place % len(COLOURS)],
                markersize=10,
                markeredgewidth=0,
                label=method_label(bundle, result.method),
            )
        axes.set(title=dataset_label(bundle, name), xscale="log", xlabel="Seconds for a run", ylabel="Test micro-F1")
        axes.legend(handles=list(axes.lines), loc="center left", bbox_to_anchor=(1, 0.5))
    return figure
