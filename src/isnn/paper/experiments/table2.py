"""Table 2: the micro-F1 of ISNN and its baselines, and the two claims that rest on it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import pandas as pd

from isnn.paper.authorship import BASELINES, whose
from isnn.paper.claims import PairedClaim, Parts
from isnn.paper.experiment import ADVICE, PAPERS_TABLES, Experiment
from isnn.paper.pairs import IN_FOLDS, ON_SPLIT, Design
from isnn.paper.prose import sentences
from isnn.paper.study import METRICS, figures_of
from isnn.paper.tables import spread, table_of
from isnn.render.table import Table
from isnn.render.text import number

ISNN_AND_BASELINES = [("isnn", baseline) for baseline in BASELINES]
SOFT_AND_PLAIN = [("soft_ignn", "ignn_plain"), ("soft_eignn", "eignn_plain")]
# An epoch is well after E_s is built if it comes this many later. That is longer than PPI-BP's pretraining.
WELL_AFTER = 50
_LATE_SELECTIONS = """
    {% for dataset, own in runs.groupby("dataset_label", sort=false) %}
      On {{ dataset }}, ISNN's selected epoch comes at least {{ well_after }} epochs after Eₛ is built in
      {{ (own.wait >= well_after).sum() }} of {{ own | length | counted("run") }}, and the median wait is
      {{ "%g" % own.wait.median() }} {{ "epoch" if own.wait.median() == 1 else "epochs" }}.
    {% endfor %}
"""


def main_figures() -> pd.DataFrame:
    """Return the paper's Tables 2 and 3, which other experiments stand beside too."""
    return figures_of("table2", "table3")


def in_folds_and_on_split(pairs: Sequence[tuple[str, str]], table: str, metric: str = "micro_f1") -> list[Design]:
    return [
        Design(IN_FOLDS, ["cv"], pairs, metric=metric, paper_tables=[table]),
        Design(ON_SPLIT, [table], pairs, metric=metric, paper_tables=[table]),
    ]


class Baselines(PairedClaim):
    name = "baselines"
    text = "ISNN has a higher micro-F1 than every baseline"
    whose = "paper"
    place = 1
    terms = """The baselines are the ten other methods of the paper's Table 2. MLP and GCN-plain pool node features
        without and with the graph, Sub2Vec embeds random walks, GLASS, SubGNN and SSNP are graph neural networks made
        for subgraphs, and IGNN and EIGNN are earlier implicit models."""
    designs = in_folds_and_on_split(ISNN_AND_BASELINES, "table2")


class Bilevel(PairedClaim):
    name = "bilevel"
    text = "Bilevel training beats plain training"
    whose = "paper"
    place = 3
    terms = """An implicit model's embeddings are the fixed point of a map over the graph. Plain training solves for
        that point in every step. The paper's bilevel training, Algorithm 1, only adds a penalty, with the weight γ, for
        being far from it, and the models so trained are called soft."""
    designs = in_folds_and_on_split(SOFT_AND_PLAIN, "table2")
    qualified_by = "free_table"


class Table2(Experiment):
    title = "Micro-F1"
    paper_table = 2
    marks_best = True
    claims = (Baselines, Bilevel)
    section = PAPERS_TABLES
    appendix = '{{ show("not_run", folded=true) }}'
    compares_methods = True
    summary = {  # noqa: RUF012
        ADVICE: """
            {% if "benchmark" not in tables %}
              <p>
              {% for best, seconds in experiment.highest %}
                {{ "The highest mean in Table 2 is that" if loop.first else "and" if loop.last }}
                of {{ best.label }} on {{ best.dataset_title }} ({{ best.mean | number }}
                {%- if seconds %}, at {{ "%.1f" % seconds }} s a run{% endif %}){{ "." if loop.last else "," }}
                {{ "One test split is little to go by." if loop.last }}
              {% endfor %}
              {% for label, whose in experiment.whose_are_highest().items() %} {{ label }} is {{ whose }}. {% endfor %}
              The preset <code>benchmark</code> compares methods on many
              datasets, among them this project's own <code>auto</code>.</p>
            {% endif %}
            {% for family in experiment.added_families if family.telling_pair %}
              <p>On {{ family.telling_pair.first_dataset_title }}, your method {{ family.telling_pair.first_label }} is
              clearly ahead of {{ family.count("ahead") or "none" }} of the {{ family.size() | counted("other") }} in
              Table 2, and clearly behind {{ family.count("behind") or "none" }}.
              <a href="#tests_added_table2">Details</a></p>
            {% endfor %}
        """
    }

    @cached_property
    def highest(self) -> list[tuple[Any, float | None]]:
        """Each real graph's score that is marked as the best, with the mean time of its runs."""
        if not self.is_shown:
            return []
        seconds = self.study.finished("table2", metric="seconds").set_index("cell")["mean"]
        best_scores = self.shown().query("is_best and not is_rebuilt")
        return [(best, seconds.get(best.cell)) for best in best_scores.itertuples()]

    def whose_are_highest(self) -> dict[str, str]:
        return {best.label: whose(best.method) for best, _ in self.highest}

    def notes(self, shown: pd.DataFrame) -> list[str]:
        runs = self.study.runs_behind(shown.query("method == 'isnn'"))
        runs = runs.assign(wait=runs["selected_epoch"] - runs["pretrain_epochs"]).dropna(subset="wait")
        late = [] if runs.empty else [sentences(_LATE_SELECTIONS, runs=runs, well_after=WELL_AFTER)]
        return [*super().notes(shown), *late]

    def joint_parts(self) -> Parts:
        not_run: Parts = {"tables/not_run": self.not_run_table} if self.study.plan.datasets_not_run else {}
        return super().joint_parts() | not_run

    def not_run_table(self) -> Table:
        """Keep the published figures of the datasets that were not run, out of the other tables' way."""
        plan = self.study.plan
        labels = {dataset.name: dataset.label for dataset in plan.datasets_not_run}
        figures = main_figures().rename(columns={"paper_name": "dataset"})
        figures = figures[figures["dataset"].isin(list(labels))]
        shown = figures.assign(
            group=figures["metric"].map(METRICS),
            label=figures["method"].map(lambda name: plan.methods[name].label),
            column=figures["dataset"].map(labels),
            entry=figures["published"].map(number),
        )
        return table_of(
            "Published figures for the other datasets",
            "These are from the paper's Tables 2 and 3. None of them was measured here.",
            spread(shown, ["group", "label"], ["column"], "Method"),
            figures[["dataset", "method", "metric", "published", "published_plus_minus"]],
        )
