"""The leaderboard's figure: how far each method is behind on each dataset, and its mean rank against its time."""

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
    finished = {place: result for place, result in leaderboard.results.items() if result.records}
    gaps = {place: leaderboard.gap_to_best(result) for place, result in finished.items()}

    def draw_gaps(axes: Axes) -> None:
        grid = np.array(
            [[gaps.get((dataset, method), np.nan) for dataset in leaderboard.datasets] for method in methods]
        )
        axes.imshow(-grid, cmap="Blues", vmin=-_WIDEST_GAP, vmax=0, aspect="auto")
        for (row, column), gap in np.ndenumerate(grid):
            if not np.isnan(gap):
                colour = "white" if gap < 0.4 * _WIDEST_GAP else "black"
                axes.text(column, row, f"{100 * gap:.0f}", ha="center", va="center", size=7, c=colour)
        datasets = short_names([leaderboard.label(dataset) for dataset in leaderboard.datasets])
        axes.set_xticks(range(len(datasets)), datasets, rotation=40, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(names)), names)
        axes.set_title("Points behind the best")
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
        "How far each method is behind a dataset's best, in hundredths of test micro-F1, on the folds that both ran.",
        "The methods by mean rank: "
        + "; ".join(f"{leaderboard.scores.method_label(name)}, {ranks[name]:.1f}" for name in methods if name in ranks),
        ("dataset", "method", "mean", "mean_rank", "total_seconds", "gap_to_best"),
        [
            (dataset, method, result.mean, ranks.get(method), leaderboard.total_seconds(method), gaps[dataset, method])
            for (dataset, method), result in finished.items()
        ],
        [draw_gaps, draw_ranks] if ranks and leaderboard.has_times else [draw_gaps],
        height=3.2,
    )
