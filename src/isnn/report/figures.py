"""Figure 4: the soft models' score against γ."""

from pathlib import Path

import matplotlib as mpl
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from isnn.report.results import Bundle, results_of
from isnn.report.tables import METRICS, method_label
from isnn.storage import atomic_writer


def gamma_figure(bundle: Bundle) -> Figure:
    results = results_of(bundle, "figure4")
    metric = results[0].metric
    points = pd.DataFrame(
        [
            (r.dataset, method_label(bundle, r.method), r.gamma, v)
            for r in results
            if r.metric == metric
            for v in r.values
        ],
        columns=["dataset", "method", "gamma", "score"],
    )
    datasets = list(dict.fromkeys(result.dataset for result in results))
    methods = list(dict.fromkeys(method_label(bundle, result.method) for result in results))
    figure = Figure(figsize=(1 + 3.8 * len(datasets), 3.4), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(datasets), squeeze=False)[0], datasets, strict=True):
        dataset, own = bundle["datasets"][name], points[points["dataset"] == name]
        axes.set_title(
            dataset["label"] + (" (generated data)" if dataset["kind"] == "generated" else ""),
            parse_math=False,
        )
        if own.empty:
            axes.text(0.5, 0.5, "not run", ha="center", va="center", color="0.4", transform=axes.transAxes)
            axes.set(xticks=[], yticks=[])
            continue
        sns.lineplot(
            own,
            x="gamma",
            y="score",
            hue="method",
            style="method",
            hue_order=methods,
            style_order=methods,
            palette="colorblind",
            markers=True,
            errorbar="sd",
            ax=axes,
        )
        axes.set(xscale="log", xlabel="γ", ylabel=f"Test {METRICS[metric]}")
        for text in axes.legend(frameon=False).get_texts():
            text.set_parse_math(False)
    return figure


def write_figures(bundle: Bundle, folder: Path) -> None:
    with sns.axes_style("whitegrid"), mpl.rc_context({"pdf.fonttype": 42}):
        figure = gamma_figure(bundle)
        for kind, metadata in (("pdf", {"CreationDate": None}), ("png", {})):
            with atomic_writer(folder / f"figure4.{kind}") as file:
                figure.savefig(file, format=kind, dpi=170, metadata=metadata)
