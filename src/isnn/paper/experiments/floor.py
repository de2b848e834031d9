"""Methods that need no graph, on the subgraphs and labels of the paper's datasets."""

import pandas as pd

from isnn.paper.authorship import BASELINES
from isnn.paper.experiment import OUR_COMPARISON, Experiment
from isnn.paper.experiments.table2 import main_figures
from isnn.paper.prose import interval_text
from isnn.paper.protocol import protocol_of
from isnn.paper.study import METRICS, in_order, with_published
from isnn.paper.tables import SCORE_COLUMNS, entry, noted, table_of
from isnn.render.table import Table
from isnn.render.text import number

_BESIDE = ["published_lowest_baseline", "published_highest_baseline", "published_isnn"]
_GLASS_NOTE = "GLASS's features are another paper's: Wang and Zhang (ICLR 2022) pretrained them on the real HPO graph."


class Floor(Experiment):
    title = "What can be scored without the graph"
    section = OUR_COMPARISON
    html = """
        <p>Membership needs only the subgraphs and their labels, so it also runs where the graph is not at hand. A graph
        model should do better than that.</p>
        {{ show("floor", folded=true) }}
    """

    def table(self) -> Table:
        figures = main_figures().pivot(index=["paper_name", "metric"], columns="method", values="published")
        baselines = figures[BASELINES].agg(["min", "max"], axis="columns")
        beside = baselines.join(figures["isnn"]).set_axis(_BESIDE, axis="columns").reset_index()
        scores = in_order(self.scores().query("is_run"), "metric", self.settings.metrics).merge(beside)
        with_glass = [name for name, dataset in self.study.plan.datasets.items() if dataset.has_glass_features]
        scores["features"] = scores["dataset"].map(dict.fromkeys(with_glass, "glass"))

        rows = []
        for row in with_published(scores, main_figures()).itertuples():
            paper = number(row.published) if pd.notna(row.published) else ""
            notes = noted("95%", interval_text(row)), noted("paper", paper)
            ours = entry(number(row.mean) if row.n else row.status, *notes, link=row.link)
            span = f"{number(row.published_lowest_baseline)}–{number(row.published_highest_baseline)}"
            label = f"{row.method_label} on {row.dataset_label}"
            rows.append([METRICS[row.metric], label, ours, span, number(row.published_isnn)])
        columns = ["group", "Method", "Ours", "Published baselines", "Published ISNN"]
        return table_of(
            self.heading,
            "Test scores on the real subgraphs and labels, beside published figures. Validation chose the settings.",
            pd.DataFrame(rows, columns=columns).set_index("group"),
            scores.assign(dataset=scores["paper_name"])[[*SCORE_COLUMNS, *_BESIDE, "features"]],
            [*([_GLASS_NOTE] if scores["features"].notna().any() else []), *protocol_of(scores)],
        )
