"""Where ISNN's score comes from, and whether bilevel training or only its free table of embeddings is what helps."""

import pandas as pd

from isnn.paper.claims import PairedClaim
from isnn.paper.experiment import SOURCE_OF_SCORE, Experiment
from isnn.paper.experiments.table2 import SOFT_AND_PLAIN
from isnn.paper.pairs import IN_FOLDS, Design

# One dataset of PPI-BP's size can't show two different models to be within 0.02 of each other, whatever the seeds.
LEAST_GAIN = 0.05
_CONTROLS = {"real": "ISNN", "rewired": "ISNN on a rewired graph", "no penalty": "ISNN with γ near 0"}
_SOFT_AND_TABLE = [(soft, f"{plain}_table") for soft, plain in SOFT_AND_PLAIN]
_TABLE_AND_PLAIN = [(f"{plain}_table", plain) for plain in ("mlp", "gcn_plain", "ignn_plain", "eignn_plain")]


def _by_control(cells: pd.DataFrame) -> pd.DataFrame:
    """A rewired copy is paired with the dataset that it was made from."""
    isnn = cells[cells["method"] == "isnn"]
    sides = pd.Series("real", isnn.index).mask(isnn["gamma"].notna(), "no penalty")
    sides = sides.mask(isnn["dataset"] != isnn["source_dataset"], "rewired")
    return isnn.assign(side=sides, label=sides.map(_CONTROLS), dataset=isnn["source_dataset"])


_MEMBERSHIP = Design(
    "Against a linear model on which nodes a subgraph has", ["cv"], [("isnn", "membership")], LEAST_GAIN
)
_CONTROLLED = Design(
    IN_FOLDS, ["graph_controls"], [("real", "rewired"), ("real", "no penalty")], LEAST_GAIN, _by_control
)


class Graph(PairedClaim):
    name = "graph"
    text = "ISNN's score comes from the graph"
    place = 3
    terms = f"""The paper takes this for granted. A rewired graph keeps each node's degree, and its features are
        pretrained anew. With γ near 0, nothing ties the embeddings to the fixed point. A lead counts here if it is at
        least {LEAST_GAIN}."""
    designs = (_CONTROLLED,)
    beside = (_MEMBERSHIP,)
    evidence = """
        {{ family.design.title }}, ISNN's lead over itself is
        {% for pair in family.rows %}
          {{ "and" if not loop.first }} {{ pair | lead }}
          {{ "on a graph that is rewired at random" if pair.second_side == "rewired" else "with γ near 0" }}
        {%- endfor %}
    """
    folded = ("graph_controls",)


class FreeTable(PairedClaim):
    name = "free_table"
    text = "Bilevel training still wins when the plain models get a trainable vector for each node"
    place = 4
    terms = f"""Under a small γ, the soft models' embeddings are nearly free: a table with a trainable vector for each
        node. The plain models lack that, so we give them one. A lead counts here if it is at least {LEAST_GAIN}."""
    designs = (Design(IN_FOLDS, ["graph_controls"], _SOFT_AND_TABLE, LEAST_GAIN),)
    beside = (Design("What such a table adds to a plain model", ["graph_controls"], _TABLE_AND_PLAIN, LEAST_GAIN),)
    evidence = """
        {{ family.design.title }}, the lead over such a plain model is
        {% for pair in family.rows %}
          {{ "and" if not loop.first }} {{ pair | lead }} for {{ pair.first_label }}
        {%- endfor %}
    """


class GraphControls(Experiment):
    title = "ISNN without its graph, and plain models with a trainable vector for each node"
    remarks = (
        "A cell with more runs than folds has several seeds in each, so its mean differs from that of one seed.",
    )
    claims = (Graph, FreeTable)
    section = None
    summary = {  # noqa: RUF012
        SOURCE_OF_SCORE: """
            {% set claim = experiment.made_claims.graph %}
            {% for dataset, family in claim.on_real_graphs.items() %}
              <p>
              {% for pair in claim.pairs_on(dataset, claim.designs[0]) if pair.second_side == "rewired" %}
                {% if pair.outcome == "no gain" %}
                  <strong>Little of ISNN's score on {{ pair.first_dataset_title }} comes from the graph.</strong>
                  Rewiring the graph at random costs it {{ pair | lead }}.
                {% else %}
                  On {{ pair.first_dataset_title }}, rewiring the graph at random costs ISNN {{ pair | lead }}.
                {% endif %}
              {% endfor %}
              {% for pair in claim.pairs_on(dataset, claim.beside[0]) %}
                Its lead over a linear model that sees only which nodes a subgraph has is {{ pair | lead }}.
              {% endfor %}
              <a href="#claim-graph">Details</a></p>
            {% endfor %}
        """
    }
