"""The models of `auto`: the name of each, its kind, and what it sees of a subgraph."""

import json
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np


class Plan(NamedTuple):
    name: str
    kind: str
    """`models.py` has a class for each kind."""
    sees: str
    views: tuple[str, ...] = ()
    """The model needs the first of these. It takes those of the others that the data has."""


_FEATURES = ("attributes", "central_attributes", "extreme_attributes")
_MIXED = ("shape", "border", "place", "central_place", *_FEATURES)
_DIRECTED = ("direction", "flows")
_ENDS = tuple(f"{end}_{table}" for end in ("senders", "receivers", "heading") for table in ("place", "attributes"))

# Direction and covariates only add models, so the others are the same with them and without them.
PLANS = (
    Plan("membership", "membership", "which nodes it has"),
    Plan("spread", "spread", "which nodes lie a few steps from it"),
    Plan("isnn_plus", "isnn_plus", "what lies many steps from it"),
    Plan("place", "similarity", "where it lies in the graph", ("place",)),
    Plan("features", "similarity", "its nodes' mean features", ("attributes",)),
    Plan("feature_rules", "forest", "single features, and their extremes", _FEATURES),
    Plan("shape", "forest", "its own shape", ("shape",)),
    Plan("border", "forest", "how it is joined to the rest", ("border",)),
    Plan("place_and_shape", "similarity", "its place and shape together", ("place", "shape")),
    Plan("mixed_rules", "forest", "rules that mix all of these", _MIXED),
    Plan("node_votes", "node_votes", "the classes that its nodes occur in"),
    Plan("common_nodes", "common_nodes", "rules among the commonest nodes"),
    Plan("flows", "forest", "what flows into it and out of it", ("flows",)),
    Plan("directed_rules", "forest", "which way its edges point, and where they lead", (*_DIRECTED, "place", *_ENDS)),
    Plan("counterparties", "counterparties", "which nodes send to it and receive from it", ("flows",)),
    Plan("covariates", "similarity", "its covariates", ("covariates",)),
    Plan("covariate_rules", "forest", "single covariates, and rules among them", ("covariates",)),
    Plan("covariates_and_place", "similarity", "its covariates and place together", ("covariates", "place")),
    Plan("covariates_and_shape", "similarity", "its covariates and shape together", ("covariates", "shape")),
    Plan(
        "covariates_and_graph", "forest", "rules that mix covariates and the graph", ("covariates", *_MIXED, *_DIRECTED)
    ),
    Plan("categories", "categories", "each category of its covariates", ("categories",)),
)


def plans_for(views: Collection[str]) -> list[Plan]:
    """Return the models that suit data with these views."""
    suited = [plan for plan in PLANS if not plan.views or plan.views[0] in views]
    return [plan._replace(views=tuple(name for name in plan.views if name in views)) for plan in suited]


def plans_as_array(plans: Sequence[Plan]) -> np.ndarray:
    """A saved model keeps its plans, so it predicts as it did whichever models a later version has."""
    return np.frombuffer(json.dumps(plans).encode(), np.uint8).copy()


def plans_from_array(array: np.ndarray) -> list[Plan]:
    return [Plan(name, kind, sees, tuple(views)) for name, kind, sees, views in json.loads(array.tobytes())]
