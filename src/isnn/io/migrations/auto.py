"""The models of `auto` that were saved before format version 3, which did not say what they consist of."""

import json

import numpy as np

from isnn.io.files import Arrays

NODE_TABLES_BEFORE_VERSION_3 = {"hub_degree": np.array([np.inf]), "describes_weights": np.array([False])}
"""No degree made a node a hub, whose edges `auto` would only sample, and weights had no descriptors of their own."""

_FEATURES = ["attributes", "central_attributes", "extreme_attributes"]
_MIXED = ["shape", "border", "place", "central_place", *_FEATURES]
_DIRECTED = ["direction", "flows"]
_ENDS = [f"{end}_{table}" for end in ("senders", "receivers", "heading") for table in ("place", "attributes")]
# Each model's name, its kind, what it sees and its views, in the order of the weights.
_PLANS = [
    ("membership", "membership", "which nodes it has", []),
    ("isnn_plus", "isnn_plus", "what lies near its nodes", []),
    ("place", "similarity", "where it lies in the graph", ["place"]),
    ("features", "similarity", "its nodes' mean features", ["attributes"]),
    ("feature_rules", "forest", "single features, and their extremes", _FEATURES),
    ("shape", "forest", "its own shape", ["shape"]),
    ("border", "forest", "how it is joined to the rest", ["border"]),
    ("place_and_shape", "similarity", "its place and shape together", ["place", "shape"]),
    ("mixed_rules", "forest", "rules that mix all of these", _MIXED),
    ("node_votes", "node_votes", "the classes that its nodes occur in", []),
    ("common_nodes", "common_nodes", "rules among the commonest nodes", []),
    ("direction", "forest", "which way its own edges point", ["direction"]),
    ("flows", "forest", "what flows into it and out of it", ["flows"]),
    ("counterparty_place", "similarity", "where its senders and receivers lie", ["senders_place", "receivers_place"]),
    ("directed_rules", "forest", "rules that mix direction and place", [*_DIRECTED, "place", *_ENDS]),
    ("counterparties", "counterparties", "which nodes send to it and receive from it", []),
    ("covariates", "similarity", "its covariates", ["covariates"]),
    ("covariate_rules", "forest", "single covariates, and rules among them", ["covariates"]),
    ("covariates_and_place", "similarity", "its covariates and place together", ["covariates", "place"]),
    ("covariates_and_shape", "similarity", "its covariates and shape together", ["covariates", "shape"]),
    ("covariates_and_graph", "forest", "rules that mix covariates and the graph", ["covariates", *_MIXED, *_DIRECTED]),
]


def upgrade_auto(arrays: Arrays) -> Arrays:
    fitted = {name.partition(".")[0] for name in arrays}
    # The views of features have no columns if the data has none, but only a directed graph has those of direction.
    lacking = [] if "direction" in fitted else _DIRECTED
    plans = [(*plan, [view for view in views if view not in lacking]) for *plan, views in _PLANS if plan[0] in fitted]
    return arrays | {
        "plans": np.frombuffer(json.dumps(plans).encode(), np.uint8),
        **{f"nodes.{name}": table for name, table in NODE_TABLES_BEFORE_VERSION_3.items()},
        # The rarer categories of a covariate had no columns.
        "code_width": np.array([0]),
    }
