"""The runs on rebuilt graphs, and what rebuilding costs. They are the runs of other experiments."""

from functools import cached_property
from typing import Any

import pandas as pd

from isnn.paper.claims import Parts
from isnn.paper.experiment import LEAK_NOTE, REPRODUCES, Experiment, Section
from isnn.paper.figures import figure_of, line_panels
from isnn.paper.paired_tables import tests_csv
from isnn.paper.pairs import Design, Family, pairs_of
from isnn.paper.prose import lead_interval_text
from isnn.paper.protocol import protocol_of
from isnn.paper.studies import stacked
from isnn.paper.study import METRICS, Study, in_order
from isnn.paper.tables import SCORE_COLUMNS, entry, noted_score_entry, spread, table_of
from isnn.render.chart import Chart
from isnn.render.table import Table
from isnn.render.text import number, signed

_GROUPS = {
    "table2": "Table 2",
    "table3": "Table 3",
    "audit": "The audit",
    "table4": "Table 4",
    "table7": "Table 7",
    "figure4": "Figure 4",
}
_COSTED = ("table2", "audit")
_CAPTION = (
    "Test scores on the real subgraphs and labels, as the mean ± the sample standard deviation over seeds. The "
    "paper's figures are for the real graphs, with its standard errors in brackets."
)


def _by_graph(scores: pd.DataFrame) -> pd.DataFrame:
    graphs = scores["is_rebuilt"].map({True: "rebuilt", False: "real"})
    sides = [f"{method}, {graph}" for method, graph in zip(scores["method"], graphs, strict=True)]
    return scores.assign(side=sides, label=scores["method_label"], dataset=scores["paper_name"])


class Rebuilt(Experiment):
    has_runs = False
    section = Section(25, "rebuilt-graphs", "On rebuilt graphs, which are not the real ones")
    html = """
        <p>Where we don't have a dataset's graph, we rebuild one of its size by joining each node to its nearest ones
        in node embeddings that were trained on the real graph. The subgraphs and labels are the real ones. The edges
        are not, so nothing in this section decides whether a published number is reproduced.</p>
        {% for family in experiment.cost %}
          {% set fair = family.pairs.query("not first_uses_held_out_labels") %}
          {% if not fair.empty %}
            <p>On {{ fair.second_dataset_label.iloc[0] }} we have both graphs. Among the methods that use no
            held-out label, rebuilding changes the micro-F1 by between
            {{ fair.difference.min() | signed }} and {{ fair.difference.max() | signed }}
            {%- for pair in fair.itertuples() if pair.first_method == "isnn" %}, and ISNN's by {{ pair | lead }}
            {%- endfor %}.</p>
          {% endif %}
        {% else %}
          <p>No dataset has finished runs on both graphs here, so it can't say what rebuilding costs.</p>
        {% endfor %}
        {{ show("rebuilt") }} <div>{{ show("claims_rebuilt") }}</div>
        {{ rebuilt_evidence() }}
        {{ show("rebuilt_others", folded=true) }} {{ show("rebuilt_cost", folded=true) }}
        {{ show("tests_rebuilt", folded=true) }}
        {{ figure("rebuilt_gamma", folded=true) }}
    """

    summary = {  # noqa: RUF012
        REPRODUCES: """
            {% if experiment.is_on_page %}
              <p>We also ran on <a href="#rebuilt-graphs">graphs that we rebuilt</a>, which decide nothing about a
              published number.
              {% for isnn in experiment.scores_of_isnn() %}
                {{ "There ISNN has" if loop.first else "and" if loop.last }} {{ isnn.mean | number }} on
                {{ experiment.studies.datasets[isnn.dataset].original.label }}{{ "." if loop.last else "," }}
              {% endfor %}
              </p>
            {% endif %}
        """
    }

    def scores_of_isnn(self) -> list[Any]:
        return list(self.scores().query("experiment == 'table2' and method == 'isnn' and n > 0").itertuples())

    @cached_property
    def _planned(self) -> set[str]:
        """The experiments that run on a rebuilt graph."""
        cells = (study.cells.query("is_run and is_rebuilt") for study in self.studies.all)
        return {name for own in cells for name in own["experiment"]}

    @property
    def is_on_page(self) -> bool:
        return bool(self._planned)

    def joint_parts(self) -> Parts:
        parts: Parts = {"tables/rebuilt": self.table} if self._planned else {}
        if self._planned - {"table2"}:
            parts["tables/rebuilt_others"] = self.others_table
        if self._on_both_graphs:
            parts["tables/rebuilt_cost"] = self.cost_table
        if "figure4" in self._planned:
            parts["figures/rebuilt_gamma"] = self.figure
        return parts

    def scores(self) -> pd.DataFrame:
        """Return every score on a rebuilt graph, in its own experiment's metrics."""
        frames = [
            in_order(study.scores.query("experiment == @name and is_run and is_rebuilt"), "metric", metrics)
            for study in self.studies.all
            for name in study.plan.cells
            if name in self._planned and (metrics := study.config.experiment_settings[name].metrics)
        ]
        return stacked(frames).assign(is_best=False)

    def csv(self) -> pd.DataFrame:
        scores = self.scores().rename(columns={"paper_name": "rebuilt_from"})
        scores["published"] = scores["published"].where(scores["published_remark"].isna())
        return scores[[*SCORE_COLUMNS, "experiment", "rebuilt_from"]].drop(columns=["off_by", "reproduced"])

    def table(self) -> Table:
        """It shows Table 2, and its CSV file has every score."""
        return self._table("Table 2 on rebuilt graphs", self.scores().query("experiment == 'table2'"), self.csv())

    def others_table(self) -> Table:
        shown = self.scores().query("experiment != 'table2' and not (shuffled and metric == 'micro_f1')")
        return self._table("The other experiments on rebuilt graphs", shown, self.csv().query("experiment != 'table2'"))

    def _table(self, title: str, shown: pd.DataFrame, csv: pd.DataFrame) -> Table:
        rows = list(shown.itertuples())
        entries = shown.assign(group=list(map(_group, rows)), entry=list(map(noted_score_entry, rows)))
        notes = [*self.studies.warnings_on(shown["dataset"]), *protocol_of(shown)]
        if shown["uses_held_out_labels"].any():
            notes.append(LEAK_NOTE)
        return table_of(title, _CAPTION, spread(entries, ["group", "label"], ["dataset_label"], "Method"), csv, notes)

    @cached_property
    def _on_both_graphs(self) -> dict[Study, list[str]]:
        """The paper's datasets on whose real and rebuilt graphs one study runs the same method."""
        found = {}
        for study in self.studies.all:
            graphs = study.planned_cells(*_COSTED).groupby(["paper_name", "method"])["is_rebuilt"].nunique()
            if names := list(dict.fromkeys(name for name, _ in graphs.index[graphs == 2])):
                found[study] = names
        return found

    @cached_property
    def cost(self) -> list[Family]:
        """Each method's difference between a rebuilt graph and the real one, under one protocol."""
        families = []
        for study, datasets in self._on_both_graphs.items():
            scores = study.finished(*_COSTED)
            pairs = [(f"{method}, rebuilt", f"{method}, real") for method in scores["method"].unique()]
            families += Design("Rebuilt minus real", _COSTED, pairs, sides=_by_graph).tested_on(scores, datasets)
        return [family for family in families if family.telling_pair]

    def cost_table(self) -> Table:
        title, caption = "What rebuilding costs", "Test micro-F1 on the seeds that ran on both graphs."
        if not self.cost:
            return table_of(title, caption, pd.DataFrame(columns=["Method"]), pd.DataFrame(columns=["dataset"]))
        pairs = pairs_of(self.cost)
        shown = {
            "Method": pairs["first_label"],
            "Rebuilt": [
                entry(number(row.first_mean), link=f"runs.html#{row.first_anchor}") for row in pairs.itertuples()
            ],
            "Real": pairs["second_mean"].map(number),
            "Rebuilt minus real": [
                entry(signed(row.difference), lead_interval_text(row)) for row in pairs.itertuples()
            ],
        }
        scores = stacked([family.scores for family in self.cost])
        notes = [*([LEAK_NOTE] if scores["uses_held_out_labels"].any() else []), *protocol_of(scores)]
        grid = pd.DataFrame(shown).set_axis(pairs["second_dataset_label"].rename("group"))
        return table_of(title, caption, grid, tests_csv(pairs), notes)

    def figure(self) -> Chart:
        scores = self.scores().query("experiment == 'figure4' and metric == 'micro_f1' and n > 0")
        points = scores.assign(label=scores["method_label"], band=scores["sd"]).sort_values("gamma", kind="stable")
        panels = line_panels(points, "dataset_label", ("gamma", "γ"), ("mean", "Test micro-F1"), log_x=True)
        caption = "The mean over the seeds, with a band of one standard deviation. The graph is rebuilt."
        csv = scores[["dataset", "method", "gamma", "mean", "sd"]]
        return figure_of("Figure 4 on a rebuilt graph", caption, panels, csv)


def _group(score: Any) -> str:
    group = f"{_GROUPS.get(score.experiment, score.experiment)}: {METRICS[score.metric]}"
    return f"{group}, labels shuffled" if score.shuffled else group
