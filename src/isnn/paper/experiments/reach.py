"""How far away each method can use evidence, on generated tasks with two classes."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from statistics import fmean
from typing import Any

import pandas as pd

from isnn.data.reach_tasks import WRONG_SHARE
from isnn.io.console import counted
from isnn.paper.authorship import BASELINES
from isnn.paper.claims import GENERATED, Claim, Parts
from isnn.paper.experiment import RANGE, Experiment
from isnn.paper.figures import figure_of, line_panels
from isnn.paper.prose import interval_text, sentences
from isnn.paper.protocol import protocol_of
from isnn.paper.studies import Studies, stacked
from isnn.paper.study import in_order
from isnn.paper.tables import SCORE_COLUMNS, entry, spread, table_of
from isnn.render.chart import Chart
from isnn.render.table import Table
from isnn.render.text import number
from isnn.stats.intervals import mean_of
from isnn.stats.verdicts import Outcome, Verdict, tested_together, verdict_on_gain

LONG_RANGE = 8
CHANCE = 0.5
# This is a little under half of the way from chance to the best possible score.
LEAST_GAIN = 0.2
TASKS = {"feature": "a node's features", "subgraph": "other subgraphs' labels"}
_CONTROLS = {"feature": "feature_propagation", "subgraph": "label_propagation"}
NO_RANGE_YET = "The runs that measure its range have not finished, or are too few for a test."
_CAPTION = (
    f"Mean test micro-F1 on generated tasks, in which chance is {CHANCE} and the best possible {1 - WRONG_SHARE}. "
    "These figures say nothing about real data."
)
_RANGE_NOTE = (
    "A range is the greatest distance up to which the score is significantly above chance, by at least "
    f"{LEAST_GAIN}, at every distance that was tried."
)


def task_scores(studies: Studies, *experiments: str) -> pd.DataFrame:
    """Return the planned scores with their `task` and `distance`, and the `outcome` of their lead over chance."""
    frames = [in_order(studies.of(name).scores, "experiment", [name]) for name in experiments]
    scores = stacked(frames).query("is_run and metric == 'micro_f1'")
    names = [name.rpartition("_") for name in scores["dataset"]]
    rows = list(scores.itertuples())
    return scores.assign(
        task=[task.removeprefix("reach_") for task, _, _ in names],
        distance=[int(distance) for _, _, distance in names],
        outcome=[_against_chance(row) for row in rows],
        on_validation=[fmean(one.selected_val_micro_f1 or 0 for one in row.records) if row.n else 0 for row in rows],
        is_waiting=["missing" in row.status or "failed" in row.status for row in rows],
    )


def _against_chance(score: Any) -> Outcome:
    estimate = mean_of(score.samples) if score.n else None
    if estimate is None:
        return "can't tell"
    (test,) = tested_together([replace(estimate, value=estimate.value - CHANCE)], [LEAST_GAIN])
    return test.outcome


def best_settings(scores: pd.DataFrame) -> pd.DataFrame:
    """Keep each method's setting that is best on validation, at each distance of each task."""
    places = scores.groupby(["method", "task", "distance"], sort=False)
    return scores.assign(is_waiting=places["is_waiting"].transform("any")).loc[places["on_validation"].idxmax()]


def ranges(scores: pd.DataFrame, by: str = "method") -> pd.DataFrame:
    """Return the `hops` of each range, and its `text`. Until its runs have finished and can be tested, it is open."""
    rows = []
    for (name, task), own in scores.groupby([by, "task"], sort=False):
        own = own.sort_values("distance")
        hops = (own["distance"] * (own["outcome"] == "ahead").cummin()).max()
        is_open = bool(own["is_waiting"].any() or own["ci_low"].isna().any())
        text = "not known" if is_open else _range_text(hops, list(own["distance"]))
        rows.append((name, own["method_label"].iloc[0], task, hops, own["distance"].max(), is_open, text))
    return pd.DataFrame(rows, columns=[by, "method_label", "task", "hops", "farthest", "is_open", "text"])


def _range_text(hops: int, distances: list[int]) -> str:
    if not hops:
        return f"under {counted(distances[0], 'hop')}"
    return f"at least {counted(hops, 'hop')}" if hops == distances[-1] else counted(hops, "hop")


class LongRange(Claim):
    name = "reach"
    text = "ISNN captures long-range dependencies"
    whose = "paper"
    place = 9
    terms = f"""In generated tasks, the evidence of a subgraph's class lies 1, 2, 4, 8, 16 or 32 hops away, in a node's
        features or in other subgraphs' labels. The claim is supported if, at {LONG_RANGE} hops, ISNN is significantly
        above chance in both kinds of task, by at least {LEAST_GAIN}. It has the setting that is best there on
        validation."""
    evidence = """
        ISNN's range is
        {% for row in own %}
          {{ "and" if not loop.first }} {{ row.text }} for evidence in {{ tasks[row.task] }}
        {%- endfor %}, and at {{ long_range }} hops
        it scores {{ far | map(attribute="mean") | map("number") | listed }}, where chance is
        {{ chance }}
        {%- if unsolved %}, but the control fails there too in {{ unsolved | listed }}{% endif %}.
    """
    experiments = ("reach", "reach_steps")
    folded = ("range", "reach")

    @property
    def is_planned(self) -> bool:
        cells = self.studies.of("reach").planned_cells("reach")
        return any(name.endswith(f"_{LONG_RANGE}") for name in cells.loc[cells["method"] == "isnn", "dataset"])

    @cached_property
    def best(self) -> pd.DataFrame:
        return best_settings(task_scores(self.studies, *self.experiments))

    @cached_property
    def ranges(self) -> pd.DataFrame:
        return ranges(self.best)

    def judge(self) -> Iterator[tuple[str, Verdict, str]]:
        at_long_range = in_order(self.best.query("distance == @LONG_RANGE"), "task", TASKS)
        at_long_range = at_long_range[~at_long_range["is_waiting"] & at_long_range["ci_low"].notna()]
        far = list(at_long_range.query("method == 'isnn'").itertuples())
        own = in_order(self.ranges.query("method == 'isnn'"), "task", [row.task for row in far])
        if not far or own["is_open"].any():
            yield GENERATED, "can't tell", NO_RANGE_YET
            return
        controls = at_long_range[at_long_range["method"] == at_long_range["task"].map(_CONTROLS)]
        unsolved = list(controls.loc[controls["outcome"] != "ahead", "task"])
        outcomes: dict[str, Outcome] = dict.fromkeys(TASKS, "can't tell")
        for row in far:
            if row.task not in unsolved:
                # A score below chance is only bad luck.
                outcomes[row.task] = "no gain" if row.outcome == "behind" else row.outcome
        values = {"own": own.itertuples(), "far": far, "unsolved": [TASKS[task] for task in unsolved]}
        evidence = sentences(self.evidence, tasks=TASKS, long_range=LONG_RANGE, chance=CHANCE, **values)
        yield GENERATED, verdict_on_gain(outcomes.values()), evidence

    def parts(self) -> Parts:
        return super().parts() | ({"tables/range": self.range_table} if self.is_planned else {})

    def range_table(self) -> Table:
        found = self.ranges.assign(entry=self.ranges["text"], column="In " + self.ranges["task"].map(TASKS))
        return table_of(
            "How far each method sees",
            f"{_RANGE_NOTE} At each distance, a method has the setting that is best on validation.",
            spread(found, ["method", "method_label"], ["column"], "Method"),
            found[["method", "task", "hops", "farthest", "is_open"]],
            protocol_of(self.best),
        )

    def figure(self) -> Chart:
        """Draw two panels for each task: the forms of ISNN, and the other methods."""
        scores = task_scores(self.studies, "reach").query("n > 0").sort_values("distance", kind="stable")
        titles = [
            f"Evidence in {TASKS[row.task]}\n{'ISNN' if row.method.startswith('isnn') else 'The other methods'}"
            for row in scores.itertuples()
        ]
        points = scores.assign(title=titles).sort_values("title", kind="stable")
        axes = ("distance", "Hops to the evidence"), ("mean", "Test micro-F1")
        panels = line_panels(points, "title", *axes, log_x=True, y_limits=(0.3, 1.02), has_ticks_at_points=True)
        csv = scores[["task", "label", "distance", "mean", "sd"]].rename(columns={"label": "line"})
        return figure_of("Score against the distance of the evidence", _CAPTION, panels, csv, height=3.4)


class ReachTable(Experiment):
    """A row for each setting, with its score at each distance and its range."""

    section = None

    def table(self) -> Table:
        scores = task_scores(self.studies, self.name)
        scores = scores.merge(ranges(scores, by="label")[["label", "task", "hops", "text"]])
        scores = scores.assign(group="Evidence in " + scores["task"].map(TASKS)).sort_values("distance", kind="stable")
        entries = [
            scores.assign(
                column=[counted(distance, "hop") for distance in scores["distance"]],
                entry=[
                    entry(number(row.mean) if row.n else row.status, interval_text(row), link=row.link)
                    for row in scores.itertuples()
                ],
            ),
            scores.assign(column="Range", entry=scores["text"]),
        ]
        return table_of(
            self.heading,
            f"{_CAPTION} Below each is its 95% interval.",
            spread(pd.concat(entries), ["group", "label"], ["column"], "Method"),
            scores.rename(columns={"hops": "reach"})[[*SCORE_COLUMNS, "label", "task", "distance", "reach"]],
            [_RANGE_NOTE, *protocol_of(scores)],
        )


class Reach(ReachTable):
    title = "Score against the distance of the evidence"
    claims = (LongRange,)
    summary = {  # noqa: RUF012
        RANGE: """
            {% set claim = experiment.made_claims.reach %}
            {% if claim.judgements %}
              <p>In our generated tasks, the deciding evidence lies a known number of hops away.
              {{ claim.judgements[0].evidence }}
              {% set tasks = experiment.tasks() %}
              {% for task in tasks if task.baselines %}
                {{ "The longest range of a baseline is" if loop.first else "and" }}
                {{ task.text }} in {{ task.name }} ({{ task.baselines | listed }}){{ "." if loop.last }}
              {% endfor %}
              {% for task in tasks if task.control %}
                {{ "Controls that are built for the tasks have a range of" if loop.first else "and" }}
                {{ task.control }} in {{ task.name }}{{ "." if loop.last }}
              {% endfor %}
              {% set unsolved = tasks | rejectattr("is_solved") | map(attribute="name") | list %}
              {% if unsolved %}
                No method here reaches {{ experiment.long_range }} hops in {{ unsolved | listed("or") }}, so nothing
                shows that this can be done.
              {% endif %}
              <a href="#claim-reach">Details</a></p>
            {% else %}
              <p>This report did not measure that. The target <code>reach</code> does.</p>
            {% endif %}
        """
    }

    long_range = LONG_RANGE

    def tasks(self) -> list[dict[str, object]]:
        """Return, for each task, the baselines that see farthest and the range of its control."""
        claim = self.made_claims["reach"]
        assert isinstance(claim, LongRange)
        tasks = []
        for task, own in in_order(claim.ranges.query("not is_open"), "task", TASKS).groupby("task", sort=False):
            baselines = own[own["method"].isin(BASELINES) & (own["hops"] > 0)]
            farthest = baselines[baselines["hops"] == baselines["hops"].max()]
            facts = {
                "name": TASKS[task],
                "baselines": list(farthest["method_label"]),
                "text": next(iter(farthest["text"]), None),
                "control": next(iter(own.loc[own["method"] == _CONTROLS[task], "text"]), None),
                "is_solved": own["hops"].max() >= LONG_RANGE,
            }
            tasks.append(facts)
        return tasks
