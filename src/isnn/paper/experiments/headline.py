"""The first screen: ISNN's published score beside ours. It has no runs of its own."""

from functools import cached_property
from typing import Any

import pandas as pd

from isnn.paper.claims import Parts
from isnn.paper.experiment import Experiment
from isnn.paper.experiments.table2 import BASELINES, main_figures
from isnn.paper.figures import score_dots
from isnn.paper.study import LEAK_MARK, in_order
from isnn.render.chart import Chart, Dot, dot_plot
from isnn.render.text import number
from isnn.study.datasets import PlannedDataset

_SOURCES = ("table2", "table3", "rivals", "audit", "table7")
_RELEASED = {
    "isnn_released_train_labels": "With training labels only",
    "isnn_released": f"With held-out labels {LEAK_MARK}",
}


class Headline(Experiment):
    has_runs = False
    summary = """
        {% set dataset, isnn, baseline = experiment.dataset, experiment.best_of(["isnn"]), experiment.best_baseline %}
        {% set paper = experiment.published.get("isnn") %}
        {% set can_compare = paper and isnn and isnn.n > 1 and not study.cut_short %}
        {% if can_compare and paper > isnn.ci_high %}
          <p class="answer">On {{ dataset.label }}, the paper's main result does not reproduce.</p>
        {% elif can_compare and paper < isnn.ci_low %}
          <p class="answer">On {{ dataset.label }}, we exceed the paper's score for ISNN.</p>
        {% elif can_compare %}
          <p class="answer">On {{ dataset.label }}, we reproduce the paper's score for ISNN.</p>
        {% endif %}

        <p><strong>What was published.</strong> The paper's model, ISNN, classifies subgraphs of a graph.
        {% if paper %}
          On {{ dataset.label }}, it reports a micro-F1 (accuracy, in effect) of {{ paper | number }}, and
          {{ experiment.published.drop("isnn").max() | number }} for the best of its baselines.
        {% else %}
          It has no figures for {{ dataset.label }}, so nothing here confirms or contradicts its scores.
        {% endif %}
        </p>

        <p><strong>What we get.</strong>
        {% if isnn %}
          Built as the paper describes it, ISNN has a micro-F1 of {{ isnn.mean | number }} on {{ isnn.dataset_title }}
          ({{ isnn.n | counted("seed") }}; 95% interval: {{ isnn | interval or "none" }}).
        {% else %}
          ISNN has no score on the fixed split of {{ dataset.label }} in this report.
        {% endif %}
        {% if baseline %} The best baseline here, {{ baseline.label }}, has {{ baseline.mean | number }}. {% endif %}
        </p>
        {{ figure("headline", titled=false) }}

        {% set not_run = study.plan.datasets_not_run | map(attribute="label") | list %}
        {% if not_run or experiment.is_narrowed or experiment.has_own_features %}
          <p><strong>What was not run.</strong>
          {% if not_run %} No method was run on the graph of {{ not_run | listed("or") }}. {% endif %}
          {% if experiment.is_narrowed %} This call ran only some of the methods or experiments. {% endif %}
          {% if experiment.has_own_features %}
            We pretrained the node features, so they are not the paper's own.
          {% endif %}
          </p>
        {% endif %}
    """

    def joint_parts(self) -> Parts:
        return {} if self.study.planned_cells(*_SOURCES).empty else {"figures/headline": self.figure}

    @cached_property
    def dataset(self) -> PlannedDataset:
        """The first on which ISNN, or else any method, has a score."""
        plan, scores = self.study.plan, self.study.by_method(*_SOURCES)
        names = [*scores.query("method == 'isnn'")["dataset"], *scores["dataset"], *plan.run_datasets, *plan.datasets]
        return next(plan.datasets[name] for name in names if not plan.datasets[name].is_auxiliary)

    def scores(self) -> pd.DataFrame:
        return in_order(self.study.by_method(*_SOURCES), "dataset", [self.dataset.name])

    @cached_property
    def published(self) -> pd.Series:
        figures = in_order(main_figures().query("metric == 'micro_f1'"), "paper_name", [self.dataset.paper_name])
        return figures.set_index("method")["published"]

    def best_of(self, methods: list[str]) -> Any:
        return next(in_order(self.scores(), "method", methods).nlargest(1, "mean").itertuples(), None)

    @property
    def best_baseline(self) -> Any:
        return self.best_of(BASELINES)

    @property
    def is_narrowed(self) -> bool:
        of_paper = {*(f"table{number}" for number in range(2, 10)), "figure4", "audit"}
        return bool(self.study.config.methods) or not of_paper <= self.study.plan.cells.keys()

    @property
    def has_own_features(self) -> bool:
        records = self.scores()["records"].explode()
        return bool(self.dataset.paper_name) and any(record.pretraining for record in records)

    def figure(self) -> Chart:
        scores = self.scores()
        labels = {"isnn": "ISNN as described"}
        if baseline := self.best_baseline:
            labels[baseline.method] = f"Best baseline: {baseline.label}"
        others = score_dots(scores.query("not uses_held_out_labels").head())
        paper = self.published.get("isnn")
        groups = [
            ("Published", [Dot("ISNN", number(paper), None, published=paper)] if paper else []),
            ("Measured here", _dots(scores, labels) or others),
            ("The released code's settings, measured here", _dots(scores, _RELEASED)),
        ]
        caption = f"Mean test micro-F1 on {self.dataset.label}, with 95% intervals. Higher is better."
        if "isnn_released" in set(scores["method"]):
            caption += f" {LEAK_MARK} uses validation and test labels, so it is not a fair score."
        caption = " ".join([caption, *self.study.warnings_on([self.dataset.name])])
        return dot_plot("", "The scores at a glance", caption, "Test micro-F1", groups)


def _dots(scores: pd.DataFrame, labels: dict[str, str]) -> list[Dot]:
    return score_dots(in_order(scores.assign(label=scores["method"].map(labels)), "method", labels))
