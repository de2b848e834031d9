"""How far away each method can use evidence, on generated tasks with two classes."""

from dataclasses import replace
from statistics import fmean

import pandas as pd

from isnn.data.reach_tasks import WRONG_SHARE
from isnn.io.console import counted
from isnn.paper.claims import NOT_RUN, Claim, Judgement
from isnn.paper.experiment import Experiment
from isnn.paper.figures import figure_of, line_panels
from isnn.paper.study import Study
from isnn.paper.tables import SCORE_COLUMNS, entry, spread, table_of
from isnn.render.chart import Chart
from isnn.render.table import Table
from isnn.render.text import number
from isnn.stats.intervals import Estimate, Score, mean_of
from isnn.stats.verdicts import tested_together, verdict_on_gain

LONG_RANGE = 8
CHANCE = 0.5
# This is a little under half of the way from chance to the best possible score.
MARGIN = 0.2
_TASKS = {"feature": "Evidence in a node's features", "subgraph": "Evidence in other subgraphs' labels"}
_TITLE = "Score against the distance of the evidence"
_CAPTION = (
    f"Mean test micro-F1 on generated tasks, in which chance is {CHANCE} and the best possible {1 - WRONG_SHARE}. "
    "These figures say nothing about real data."
)


def _scores(study: Study) -> pd.DataFrame:
    """Return the scores with their `task` and `distance`, and their `lead` over chance.

    A setting's `reach` on a task is the greatest distance up to which that lead holds at each that was tried.
    """
    scores = study.finished("reach").copy()
    scores[["task", "distance"]] = scores["dataset"].str.extract(r"_(\w+)_(\d+)").astype({1: int})
    scores["group"] = scores["task"].map(_TASKS)
    scores["lead"] = scores["samples"].map(_lead_over_chance)
    scores["holds"] = [bool(lead) and tested_together([lead], MARGIN)[0].effect == "holds" for lead in scores["lead"]]
    holds_so_far = scores.sort_values("distance").groupby(["task", "label"])["holds"].cummin()
    scores["reached"] = scores["distance"] * holds_so_far
    lines = scores.groupby(["task", "label"], sort=False)
    return scores.assign(reach=lines["reached"].transform("max"), line=lines.ngroup()).sort_values(["line", "distance"])


def _lead_over_chance(samples: list[Score]) -> Estimate | None:
    estimate = mean_of(samples)
    return replace(estimate, value=estimate.value - CHANCE) if estimate else None


class LongRange(Claim):
    name = "reach"
    text = "ISNN captures long-range dependencies"
    terms = f"""In generated tasks, the evidence of a subgraph's class lies 1 to 32 hops away. This holds if, at
        {LONG_RANGE} hops, ISNN is significantly above chance in both kinds of task, by at least {MARGIN}. It has the γ
        that is best there on validation."""
    evidence = """
        {% for isnn, farthest in tasks %}
          {{ isnn.group }}: at {{ isnn.distance }} hops, {{ isnn.label }} scores {{ isnn.mean | number }}
          (95% interval: {{ isnn | interval or "none" }}).
          {% if farthest.reach.any() %}
            The farthest reach is {{ farthest.reach.max() | counted("hop") }},
            by {{ farthest.label.unique() | listed }}.
          {% else %}
            No method learns it.
          {% endif %}
        {% endfor %}
    """
    experiments = ("reach",)
    folded = ("reach",)

    def judge(self) -> Judgement:
        scores = _scores(self.study)
        isnn = scores[(scores["method"] == "isnn") & (scores["distance"] == LONG_RANGE)]
        if isnn.empty:
            return NOT_RUN
        on_validation = isnn["records"].map(lambda records: fmean(one.selected_val_micro_f1 or 0 for one in records))
        chosen = isnn.loc[on_validation.groupby(isnn["task"]).idxmax()]
        farthest = scores[scores["reach"] == scores.groupby("task")["reach"].transform("max")]
        tasks = [(row, farthest[farthest["task"] == row.task]) for row in chosen.itertuples()]
        tests = tested_together(list(chosen["lead"].dropna()), MARGIN)
        return verdict_on_gain(tests, complete=len(tests) == len(_TASKS)), {"tasks": tasks}

    def figure(self) -> Chart:
        """Draw two panels for each task: the forms of ISNN, and the other methods."""
        scores = _scores(self.study)
        who = scores["method"].str.startswith("isnn").map({True: "ISNN", False: "The baselines"})
        points = scores.assign(title=[f"{task}\n{name}" for task, name in zip(scores["group"], who, strict=True)])
        points = points.sort_values("title", kind="stable")
        axes = ("distance", "Hops to the evidence"), ("mean", "Test micro-F1")
        panels = line_panels(points, "title", *axes, log_x=True, y_limits=(0.3, 1.02), has_ticks_at_points=True)
        csv = scores[["task", "label", "distance", "mean", "sd"]].rename(columns={"label": "line"})
        return figure_of(_TITLE, _CAPTION, panels, csv, height=3.4)


class Reach(Experiment):
    claims = (LongRange,)
    section = None

    def table(self) -> Table:
        scores = _scores(self.study)
        scores["entry"] = [entry(number(row.mean), link=row.link) for row in scores.itertuples()]
        scores["hops"] = [counted(distance, "hop") for distance in scores["distance"]]
        shown = spread(scores.sort_values(["distance", "line"]), ["group", "label"], ["hops"], "Method")
        return table_of(_TITLE, _CAPTION, shown, scores[[*SCORE_COLUMNS, "task", "distance", "reach"]])
