"""From frames to figures."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from isnn.paper.pairs import Family, pairs_of
from isnn.paper.study import METRICS
from isnn.paper.tables import plain_rows
from isnn.render.chart import Dot, DotPlot, Lines, Panel, Panels, dot_plot
from isnn.render.text import number, signed


def figure_of(title: str, caption: str, panels: Sequence[Panel], csv: pd.DataFrame, height: float = 3.0) -> Panels:
    description = " ".join(panel.description for panel in panels)
    return Panels("", title, caption, description, list(csv.columns), plain_rows(csv), panels, height)


def line_panels(points: pd.DataFrame, by: str, x: tuple[str, str], y: tuple[str, str], **style: Any) -> list[Lines]:
    """Return a panel for each title in the column `by`, with a line for each `label`.

    Each axis is given as a column and its heading. The style is that of `Lines`.
    """
    drawn = points.assign(x=points[x[0]], y=points[y[0]]).filter(["label", "x", "y", "band"])
    return [Lines(own, title, x[1], y[1], **style) for title, own in drawn.groupby(points[by], sort=False)]


def score_dots(scores: pd.DataFrame) -> list[Dot]:
    return [
        Dot(row.label, number(row.mean, row.metric), row.mean, _interval(row), None, row.uses_held_out_labels, row.link)
        for row in scores.itertuples()
    ]


def scores_plot(title: str, caption: str, axis: str, scores: pd.DataFrame) -> DotPlot:
    """Plot each score with its interval, in a group for each dataset."""
    groups = [(dataset, score_dots(own)) for dataset, own in scores.groupby("dataset_title", sort=False)]
    return dot_plot("", title, caption, axis, groups)


def effects_plot(title: str, families: Sequence[Family]) -> DotPlot:
    pairs = pairs_of(families).dropna(subset="difference")
    headings = pairs["family"]
    if pairs["dataset"].nunique() > 1:
        headings = pairs["first_dataset_label"] + ". " + headings
    groups = [
        (heading, list(map(_effect_dot, own.itertuples()))) for heading, own in pairs.groupby(headings, sort=False)
    ]
    design = families[0].design
    metric = METRICS[design.metric]
    caption = f"{metric} on the test subgraphs, as the first method's score minus the second's, with 95% intervals."
    caption += f" The shaded band is ±{design.margin}."
    if pairs["published_difference"].notna().any():
        caption += " A diamond is the paper's lead."
    return dot_plot("", title, caption, f"{metric}: the first method's lead", groups, design.margin)


def _effect_dot(pair: Any) -> Dot:
    paper = pair.published_difference if pd.notna(pair.published_difference) else None
    leaks = pair.first_uses_held_out_labels
    link = f"runs.html#{pair.anchor}"
    return Dot(pair.label, signed(pair.difference), pair.difference, _interval(pair), paper, leaks, link)


def _interval(row: Any) -> tuple[float, float] | None:
    return (row.ci_low, row.ci_high) if pd.notna(row.ci_low) else None
