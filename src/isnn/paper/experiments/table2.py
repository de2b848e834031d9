"""Table 2: the micro-F1 of ISNN and its baselines, and the two claims that rest on it."""

import pandas as pd

from isnn.paper.claims import PairedClaim, Parts
from isnn.paper.experiment import PAPERS_TABLES, Experiment
from isnn.paper.pairs import IN_FOLDS, ON_SPLIT, Design
from isnn.paper.study import METRICS, in_order, published
from isnn.paper.tables import spread, table_of
from isnn.render.table import Table
from isnn.render.text import number

BASELINES = [
    *("mlp", "gcn_plain", "sub2vec", "glass", "subgnn", "ssnp"),
    *("ignn_plain", "eignn_plain", "soft_ignn", "soft_eignn"),
]
SOFT_AND_PLAIN = [("soft_ignn", "ignn_plain"), ("soft_eignn", "eignn_plain")]
_ISNN_AND_BASELINES = [("isnn", baseline) for baseline in BASELINES]


def main_figures() -> pd.DataFrame:
    """Return the paper's Tables 2 and 3, which other experiments stand beside too."""
    return in_order(published(), "experiment", ["table2", "table3"]).drop(columns="experiment")


class Baselines(PairedClaim):
    name = "baselines"
    text = "ISNN beats the baselines"
    terms = """The baselines are the ten other methods of the paper's Table 2. MLP and GCN-plain pool node features
        without and with the graph, Sub2Vec embeds random walks, GLASS, SubGNN and SSNP are graph neural networks made
        for subgraphs, and IGNN and EIGNN are earlier implicit models."""
    designs = (Design(IN_FOLDS, ["cv"], _ISNN_AND_BASELINES), Design(ON_SPLIT, ["table2"], _ISNN_AND_BASELINES))
    has_published_differences = True


class Bilevel(PairedClaim):
    name = "bilevel"
    text = "Bilevel training beats plain training"
    terms = """An implicit model's embeddings are the fixed point of a map over the graph. Plain training solves for
        that point in every step. The paper's bilevel training only adds a penalty, with the weight γ, for being far
        from it, and the models so trained are called soft."""
    designs = (Design(IN_FOLDS, ["cv"], SOFT_AND_PLAIN), Design(ON_SPLIT, ["table2"], SOFT_AND_PLAIN))
    has_published_differences = True


class Table2(Experiment):
    title = "Micro-F1"
    paper_table = 2
    marks_best = True
    claims = (Baselines, Bilevel)
    section = PAPERS_TABLES
    appendix = '{{ show("not_run", folded=true) }}'
    compares_methods = True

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
