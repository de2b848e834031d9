"""The learning curves of the seeds that are running, for the report of the target `partial`."""

from collections.abc import Sequence
from functools import partial
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from isnn.render.chart import Panels
from isnn.render.drawing import COLOURS, plain
from isnn.runs.progress import Progress
from isnn.study.progress import BegunSeed


def running_curves(running: Sequence[BegunSeed]) -> Panels | None:
    """Return a panel for each running seed that has finished an epoch, or None if there is no such seed."""
    drawn = [(one, progress) for one in running if (progress := one.heartbeat.progress) and progress.curve]
    if not drawn:
        return None
    return Panels(
        "running",
        "The seeds that are running",
        "Each running seed's validation micro-F1 in every epoch so far. "
        "A dashed line is at the best score among the epochs that may be selected.",
        " ".join(f"{one.description} is at epoch {progress.epoch:,}." for one, progress in drawn),
        ("dataset", "method", "job", "seed", "epoch", "val_micro_f1"),
        [
            (one.job.dataset.name, one.job.method.name, one.job.key, one.seed, epoch, score)
            for one, progress in drawn
            for epoch, score in enumerate(progress.curve, start=1)
        ],
        [partial(_draw, one, progress) for one, progress in drawn],
        height=2.2,
    )


def _draw(running: BegunSeed, progress: Progress, axes: Axes) -> None:
    scores = np.array(progress.curve, dtype=float)
    # The last epoch has a dot, without which a curve of one epoch would not show.
    axes.plot(np.arange(1, len(scores) + 1), scores, color=COLOURS[0], lw=1, marker="o", ms=3, markevery=[-1])
    if progress.best_score is not None:
        axes.axhline(progress.best_score, color="0.4", lw=0.8, linestyle="--")
    axes.xaxis.set_major_locator(MaxNLocator(nbins=5, integer=True, min_n_ticks=1))
    axes.set_title(plain(fill(running.description, 44, max_lines=3)))
    axes.set(xlabel=f"Epoch, of at most {running.job.most_epochs:,}", ylabel="Validation micro-F1")
