"""Where ISNN's score comes from, and whether bilevel training or only its free table of embeddings is what helps."""

import pandas as pd

from isnn.paper.claims import PairedClaim
from isnn.paper.experiment import Experiment
from isnn.paper.experiments.table2 import SOFT_AND_PLAIN
from isnn.paper.pairs import IN_FOLDS, Design

# One dataset of PPI-BP's size can't show two different models to be within 0.02 of each other, whatever the seeds.
MARGIN = 0.05
_CONTROLS = {"real": "ISNN", "rewired": "ISNN on a rewired graph", "no penalty": "ISNN with γ near 0"}
_SOFT_AND_TABLE = [(soft, f"{plain}_table") for soft, plain in SOFT_AND_PLAIN]
_TABLE_AND_PLAIN = [(f"{plain}_table", plain) for plain in ("mlp", "gcn_plain", "ignn_plain", "eignn_plain")]


def _by_control(cells: pd.DataFrame) -> pd.DataFrame:
    """A rewired copy is paired with the dataset that it was made from."""
    isnn = cells[cells["method"] == "isnn"]
    sides = pd.Series("real", isnn.index).mask(isnn["gamma"].notna(), "no penalty")
    sides = sides.mask(isnn["dataset"] != isnn["source_dataset"], "rewired")
    return isnn.assign(side=sides, label=sides.map(_CONTROLS), dataset=isnn["source_dataset"])


class Graph(PairedClaim):
    name = "graph"
    text = "ISNN's score comes from the graph"
    terms = f"""The paper takes this for granted. A rewired graph keeps each node's degree, and its features are
        pretrained anew. With γ near 0, nothing ties the embeddings to the fixed point. The margin is {MARGIN} here."""
    designs = (
        Design(IN_FOLDS, ["graph_controls"], [("real", "rewired"), ("real", "no penalty")], MARGIN, _by_control),
    )
    folded = ("graph_controls",)


class FreeTable(PairedClaim):
    name = "free_table"
    text = "Bilevel training beats plain training with a free table"
    terms = f"""Under a small γ, the soft models' embeddings are nearly a free table with a row for each node, which the
        plain models lack. So we give them one. The margin is {MARGIN} here."""
    designs = (
        Design(IN_FOLDS, ["graph_controls"], _SOFT_AND_TABLE, MARGIN),
        Design("What a free table adds to a plain model", ["graph_controls"], _TABLE_AND_PLAIN, MARGIN),
    )


class GraphControls(Experiment):
    title = "ISNN without its graph, and plain models with a free table"
    claims = (Graph, FreeTable)
    section = None
    summary = """
        {% set scores = experiment.without_the_graph() %}
        {% if scores | length > 1 %}
          <p><strong>Where ISNN's score comes from.</strong>
          {% if experiment.is_mostly_membership(scores) %} Mostly from which nodes a subgraph has. {% endif %}
          Cross-validated, ISNN scores {{ scores.isnn | number }}.
          {% if "rewired" in scores %}
            On a graph rewired at random, it scores {{ scores.rewired | number }}.
          {% endif %}
          {% if "membership" in scores %}
            A linear model that sees only which nodes a subgraph has scores {{ scores.membership | number }}.
          {% endif %}
          </p>
        {% endif %}
    """

    def without_the_graph(self) -> dict[str, float]:
        """Return ISNN's cross-validated score on its first dataset, and those of the controls that use no graph."""
        scores = self.study.by_method("graph_controls", "cv")
        isnn = scores.query("method == 'isnn' and dataset == source_dataset").head(1)
        scores = scores[scores["source_dataset"].isin(isnn["dataset"])]
        rewired = scores.query("method == 'isnn' and dataset != source_dataset")
        found = {"isnn": isnn, "rewired": rewired, "membership": scores.query("method == 'membership'")}
        return {name: rows["mean"].iloc[0] for name, rows in found.items() if not rows.empty}

    def is_mostly_membership(self, scores: dict[str, float]) -> bool:
        return any(scores["isnn"] - score < MARGIN for name, score in scores.items() if name != "isnn")
