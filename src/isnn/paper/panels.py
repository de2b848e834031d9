"""The figures that matplotlib draws for the page too: time, and what went on inside the runs."""

import statistics
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from isnn.paper.hardware import UsualHardware
from isnn.paper.rule_graph import RULES, draw_rules
from isnn.paper.scores import Result, Scores
from isnn.render.chart import Panels
from isnn.render.drawing import COLOURS, DASHES, MARKERS, legend_below, line_style, plain, short_names
from isnn.render.text import listed, number
from isnn.runs.record import Record

# The methods whose confusions are drawn. Where one was not run, the next of the tables takes its place.
_CONFUSED = ("isnn", "isnn_plus")
_CONVERGENCE = {"residual": "Residual ‖Z − f(Z)‖", "step_size": "Step ‖z(t+1) − z(t)‖"}

Series = Mapping[str, Sequence[Record]]
Panel = Callable[[Axes], None]


def panel_figures(scores: Scores) -> list[Panels]:
    rules = Panels(
        "rules",
        "The rule graph",
        "Snakemake's rules, when every stage is on. Faint arrows carry the prepared data. Tuning's candidates pass "
        "through score to choose, whose choice feeds the final runs. Each experiment has a rule of its own name.",
        f"A flow chart through the rules {listed(list(RULES))}.",
        ("source", "rule"),
        [(source, name) for name, (_, sources) in RULES.items() for source in sources.split()],
        [draw_rules],
        height=4.6,
    )
    return [*(make(scores) for make in (_time, _learning, _convergence, _confusion, _embeddings)), rules]


def _time(scores: Scores) -> Panels:
    compared = [result for on_dataset in scores.compared.values() for result in on_dataset]
    hardware = UsualHardware([record for result in compared for record in result.records])
    results = [result for result in compared if hardware.own(result.records)]

    def seconds(result: Result) -> float:
        return statistics.median(record.seconds for record in hardware.own(result.records))

    def draw(dataset: str, axes: Axes) -> None:
        for place, result in enumerate(result for result in results if result.cell.dataset == dataset):
            # Once the colours repeat, each has another marker than the first time.
            marker = MARKERS[(place + 5 * (place // len(COLOURS))) % len(MARKERS)]
            label = plain(scores.method_label(result.cell.method))
            axes.plot([seconds(result)], [result.mean], marker, color=COLOURS[place % len(COLOURS)], label=label)
        axes.set(
            title=plain(scores.dataset_label(dataset)), xscale="log", xlabel="Seconds for a run", ylabel="Test micro-F1"
        )
        legend_below(axes, columns=3)

    caption = (
        "The mean score and the median time of the runs on the fixed split, with their early stops. Unlike those of "
        "Table 5, they may have shared their machine."
    )
    return Panels(
        "time",
        "Score against time",
        " ".join([caption, *hardware.notes]),
        "; ".join(
            f"{scores.method_label(one.cell.method)} has {number(one.mean)} in {seconds(one):.1f} s" for one in results
        ),
        ("dataset", "method", "median_seconds", "micro_f1"),
        [(one.cell.dataset, one.cell.method, seconds(one), one.mean) for one in results],
        [partial(draw, dataset) for dataset in dict.fromkeys(result.cell.dataset for result in results)],
        height=3.6,
    )


def median_curve(records: Sequence[Record], name: str) -> pd.Series:
    """Return the median over the runs, at each epoch that more than half of them have recorded."""
    curves = pd.DataFrame([pd.Series(one.curves[name], one.curves["epoch"], dtype=float) for one in records])
    return curves.median()[curves.count() > len(records) / 2].sort_index()


def _curve_figure(name: str, title: str, caption: str, groups: Sequence[tuple[str, str, str, Series]]) -> Panels:
    """Each group is a panel: its dataset, its curve, that curve's label, and the runs of each line."""
    medians = [
        {label: median_curve(records, curve) for label, records in series.items()} for _, curve, _, series in groups
    ]

    def draw(index: int, axes: Axes) -> None:
        dataset, curve, axis, _ = groups[index]
        for place, (label, line) in enumerate(medians[index].items()):
            axes.plot(line, label=plain(label), marker="o" if len(line) == 1 else "", **line_style(place))
        axes.set(
            title=plain(dataset),
            xscale="log",
            xlabel="Epoch",
            ylabel=axis,
            yscale="log" if curve in _CONVERGENCE else "linear",
        )
        legend_below(axes)

    lines = [
        (group, label, line)
        for group, own in zip(groups, medians, strict=True)
        for label, line in own.items()
        if len(line)
    ]
    return Panels(
        name,
        title,
        caption,
        "; ".join(f"{group[2]} of {label} ends at {line.iloc[-1]:.3g}" for group, label, line in lines),
        ("dataset", "method", "curve", "epoch", "median"),
        [(group[0], label, group[1], *point) for group, label, line in lines for point in line.items()],
        [partial(draw, index) for index in range(len(groups))],
    )


def _learning(scores: Scores) -> Panels:
    groups = []
    for dataset, results in scores.compared.items():
        # A panel has as many curves as there are dashes to tell them apart.
        for start in range(0, len(results), len(DASHES)):
            series = {scores.method_label(one.cell.method): one.records for one in results[start : start + len(DASHES)]}
            groups.append((scores.dataset_label(dataset), "val_micro_f1", "Validation micro-F1", series))
    caption = "The median over seeds, for as long as more than half of them are still running."
    return _curve_figure("learning", "Learning curves", caption, groups)


def _convergence(scores: Scores) -> Panels:
    datasets: dict[str, dict[str, Sequence[Record]]] = {}
    for result in [*(one for own in scores.compared.values() for one in own), *scores.finished("table5")]:
        if _CONVERGENCE.keys() <= result.records[0].curves.keys():
            label = scores.method_label(result.cell.method) + (", no early stop" if result.records[0].timed else "")
            datasets.setdefault(scores.dataset_label(result.cell.dataset), {})[label] = result.records
    caption = (
        "Medians over seeds. Theorem 3.8 has the steps in z = (x, Z) shrink on average, for projected gradient "
        "descent. These runs use Adam, as the released code does, so they illustrate it and don't test it. "
        "The step of Z is estimated from a sample of its rows."
    )
    groups = [
        (dataset, curve, axis, series) for dataset, series in datasets.items() for curve, axis in _CONVERGENCE.items()
    ]
    return _curve_figure("convergence", "The fixed-point residual and the step size", caption, groups)


def confusion(result: Result) -> np.ndarray:
    """Of the test subgraphs with the row's class, return the share that was given the column's. Runs are pooled."""
    tests = [record.test for record in result.records if record.test]
    labels = np.concatenate([test.labels.array for test in tests])
    counts = labels.T.astype(float) @ np.concatenate([test.decisions for test in tests])
    return counts / np.where(labels.any(axis=0), labels.sum(axis=0), np.nan)[:, None]


def _confusion(scores: Scores) -> Panels:
    def draw(title: str, names: Sequence[str], shares: np.ndarray, axes: Axes) -> None:
        axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=100)
        for (row, column), share in np.ndenumerate(shares):
            colour, text = "white" if share > 55 else "black", "" if np.isnan(share) else f"{share:.0f}"
            axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", size=7, color=colour)
        middles = np.arange(len(names)) + 0.5
        axes.set_xticks(middles, short_names(names), rotation=45, ha="right", rotation_mode="anchor")
        axes.set_yticks(middles, short_names(names))
        axes.set(title=plain(title), xlabel="Predicted", ylabel="True class", ylim=(len(names), 0))
        axes.grid(False)

    panels: list[Panel] = []
    rows: list[Sequence[object]] = []
    sentences = []
    for dataset, results in scores.compared.items():
        classes, names = _largest_classes(scores, dataset)
        for result in sorted(results, key=lambda one: one.cell.method not in _CONFUSED)[: len(_CONFUSED)]:
            shares, method = 100 * confusion(result)[np.ix_(classes, classes)], result.cell.method
            title = f"{scores.method_label(method)}\n{scores.dataset_label(dataset)}"
            panels.append(partial(draw, title, names, shares))
            rows += [(dataset, method, names[a], names[b], share) for (a, b), share in np.ndenumerate(shares)]
            right = ", ".join(f"{share:.0f}% of {name}" for name, share in zip(names, shares.diagonal(), strict=True))
            sentences.append(f"{scores.method_label(method)} finds {right}.")
    caption = (
        "Of the test subgraphs with the row's class, the percentage given the column's, over all seeds. With many "
        "classes, the largest are shown."
    )
    header = ("dataset", "method", "true_class", "predicted_class", "percent")
    return Panels("confusion", "Confusion matrices", caption, " ".join(sentences), header, rows, panels, height=3.4)


def _embeddings(scores: Scores) -> Panels:
    def draw(title: str, dataset: str, plane: np.ndarray, classes: np.ndarray, trained: np.ndarray, axes: Axes) -> None:
        columns, names = _largest_classes(scores, dataset)
        for column, name, colour, marker in zip(columns, short_names(names), COLOURS, MARKERS, strict=False):
            x, y = plane[(classes == column) & trained].T
            axes.scatter(x, y, s=4, color=colour, alpha=0.25, linewidths=0, zorder=1)
            axes.plot(*plane[(classes == column) & ~trained].T, marker, ms=3.5, color=colour, mew=0, label=name)
        axes.set(title=plain(title), xticks=[], yticks=[])
        legend_below(axes)

    panels: list[Panel] = []
    rows: list[Sequence[object]] = []
    for dataset in scores.plan.datasets:
        results = scores.by_method(dataset, "table2", "table3", "rivals", "audit")
        maps = [(method, found) for method, one in results.items() if (found := one.records[0].map)]
        for method, found in maps[:2]:
            classes, trained = found.first_class.array, found.trained_on.array
            for stage, plane in (("before", found.before.array), ("after", found.after.array)):
                title = f"{scores.method_label(method)}, {stage} Eₛ\n{scores.dataset_label(dataset)}"
                panels.append(partial(draw, title, dataset, plane, classes, trained))
                rows += [(dataset, method, stage, *point) for point in zip(*plane.T, classes, trained, strict=True)]
    caption = (
        "The first two principal components of the first seed's pooled embeddings, at the end of pretraining and "
        "at the selected epoch. Training subgraphs are faint, and held-out ones solid. “After” has also had more "
        "epochs, so not all of the change is due to Eₛ."
    )
    description = "Scatter plots with one point a subgraph, coloured by class, in pairs: before Eₛ is built and after."
    header = ("dataset", "method", "stage", "x", "y", "class_number", "trained_on")
    return Panels(
        "embeddings", "Subgraph embeddings before and after Eₛ", caption, description, header, rows, panels, height=3.4
    )


def _largest_classes(scores: Scores, dataset: str) -> tuple[list[int], list[str]]:
    summary = scores.source.summaries[dataset]
    columns = sorted(np.argsort(-np.array(summary.class_sizes), kind="stable")[: len(COLOURS)].tolist())
    return columns, [summary.classes[column] for column in columns]
