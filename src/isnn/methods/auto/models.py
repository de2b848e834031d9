"""Makes each model from its plan."""

from dataclasses import replace

import numpy as np

from isnn.graph.problem import Problem
from isnn.io.files import Arrays
from isnn.methods import isnn_plus
from isnn.methods.auto.isnn_plus_model import IsnnPlus
from isnn.methods.auto.linear_models import Categories, Counterparties, Membership
from isnn.methods.auto.model import Model
from isnn.methods.auto.node_models import CommonNodes, NodeVotes
from isnn.methods.auto.params import Params
from isnn.methods.auto.plans import Plan
from isnn.methods.auto.spread import Spread
from isnn.methods.auto.view_models import Forest, Similarity


def model_of(plan: Plan, problem: Problem, params: Params, tables: Arrays) -> Model:
    trees = max(1, int(params.trees * np.clip(500 / len(problem.train_labels), 0.4, 1)))
    match plan.kind:
        case "membership":
            return Membership(problem)
        case "counterparties":
            return Counterparties(problem, tables["hub_degree"].item())
        case "categories":
            return Categories(problem)
        case "spread":
            return Spread(problem)
        case "node_votes":
            return NodeVotes()
        case "common_nodes":
            return CommonNodes(trees, problem.multilabel)
        case "similarity":
            return Similarity(plan.views)
        case "forest":
            return Forest(plan.views, trees, problem.multilabel)
        case "isnn_plus":
            has_features = bool(problem.features.shape[1])
            features = tables["attributes" if has_features else "coordinates"]
            return IsnnPlus(replace(problem, features=features), isnn_plus.Params(width=params.width), has_features)
    raise ValueError(f"auto has no kind of model called {plan.kind!r}.")
