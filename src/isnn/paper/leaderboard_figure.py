"""The leaderboard's figure: the scores of methods by datasets, and each method's mean rank against its time."""

import numpy as np
from matplotlib.axes import Axes

from isnn.paper.leaderboard import Leaderboard
from isnn.paper.outputs import LEADERBOARD_FIGURE
from isnn.render.chart import Panels
from isnn.render.drawing import COLOURS, short_names

# A method this far below a dataset's best gets the palest colour.
_WIDEST_GAP = 0.3


def leaderboard_figure(leaderboard: Leaderboard) -> Panels:
    methods, ranks = leaderboard.methods, leaderboard.ranks
    names = short_names([leaderboard.scores.method_label(method) for method in methods])
    means = np.array(
        [[one.mean if one.records else np.nan for one in leaderboard.results_of(name)] for name in methods]
    )

    def draw_scores(axes: Axes) -> None:
        gaps = np.array([[leaderboard.gap_to_best(one) for one in leaderboard.results_of(name)] for name in methods])
        gaps[np.isnan(means)] = np.nan
        axes.imshow(-gaps, cmap="Blues", vmin=-_WIDEST_GAP, vmax=0, aspect="auto")
        for (row, column), mean in np.ndenumerate(means):
            colour = "white" if gaps[row, column] < 0.4 * _WIDEST_GAP else "black"
            axes.text(
                column, row, "" if np.isnan(mean) else f"{mean:.2f}", ha="center", va="center", size=6.5, c=colour
            )
        datasets = short_names([leaderboard.label(dataset) for dataset in leaderboard.datasets])
        axes.set_xticks(range(len(datasets)), datasets, rotation=40, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(names)), names)
        axes.set_title("Test micro-F1")
        axes.grid(False)

    def draw_ranks(axes: Axes) -> None:
        for method, name in zip(methods, names, strict=True):
            seconds = leaderboard.total_seconds(method)
            if method in ranks and seconds is not None:
                place = (max(seconds, 0.01), ranks[method])
                axes.plot(*place, "o", color=COLOURS[0], markersize=5)
                axes.annotate(name, place, xytext=(0, 5), textcoords="offset points", ha="center", size=7)
        kind = next(iter(leaderboard.ranks_by_kind))
        axes.margins(x=0.2)
        axes.set(title="Rank against time", xscale="log", ylim=(len(ranks) + 0.5, 0.4))
        axes.set(xlabel="Seconds for one fold of each dataset", ylabel=f"Mean rank on {kind} data (1 is best)")

    return Panels(
        LEADERBOARD_FIGURE,
        "Every method on every dataset",
        f"Mean test micro-F1 over the folds. A dataset's best is darkest, and a score {_WIDEST_GAP} below it is white.",
        "The methods by mean rank: "
        + "; ".join(f"{leaderboard.scores.method_label(name)}, {ranks[name]:.1f}" for name in methods if name in ranks),
        ("dataset", "method", "mean", "mean_rank", "total_seconds"),
        [
            (dataset, method, one.mean, ranks.get(method), leaderboard.total_seconds(method))
            for (dataset, method), one in leaderboard.results.items()
            if one.records
        ],
        [draw_scores, draw_ranks] if ranks and leaderboard.has_times else [draw_scores],
        height=3.2,
    )
