"""The learning curves of the seeds that are running, for the report of the target `partial`."""

from collections.abc import Sequence
from dataclasses import replace
from textwrap import fill

import pandas as pd

from isnn.paper.figures import figure_of
from isnn.render.chart import Lines, Panels
from isnn.study.progress import BegunSeed


def running_curves(running: Sequence[BegunSeed]) -> Panels | None:
    """Return a panel for each running seed that has finished an epoch, or None if there is no such seed."""
    panels, frames = [], []
    for one in running:
        progress, job = one.heartbeat.progress, one.job
        if not progress or not progress.curve:
            continue
        curve = pd.DataFrame({"x": range(1, len(progress.curve) + 1), "y": progress.curve}).astype({"y": float})
        frames.append(curve.assign(dataset=job.dataset.name, method=job.method.name, job=job.key, seed=one.seed))
        lines = [curve.assign(label="Each epoch")]
        if progress.best_score is not None:
            lines.append(curve.assign(label="Best selectable", y=progress.best_score))
        title = fill(one.description, 44, max_lines=3)
        axes = (f"Epoch, of at most {job.most_epochs:,}", "Validation micro-F1")
        panels.append(Lines(pd.concat(lines), title, *axes, has_markers=False))
    if not panels:
        return None
    csv = pd.concat(frames)[["dataset", "method", "job", "seed", "x", "y"]]
    csv = csv.rename(columns={"x": "epoch", "y": "val_micro_f1"})
    caption = "Each running seed's validation micro-F1 so far, and its best among the epochs that may be selected."
    return replace(figure_of("The seeds that are running", caption, panels, csv, height=2.4), name="running")
