"""The audit variant: E_s as the authors' released code builds it, from validation and test labels.

It follows `get_subgraph_adj` and `get_subgraph_adj_multi_label` in ISNN.py of MLonGraph/ISNN, commit 0138a00.
Its scores do not measure how well anything classifies unseen subgraphs.
"""

from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from isnn.graph.label_aware import label_classes, pairs_to_nearest
from isnn.graph.pairs import most_distant_pairs, undirected
from isnn.graph.problem import Problem
from isnn.methods import isnn

if TYPE_CHECKING:
    from isnn.nn.learner import Learner

# It trains ISNN's network, so a new version of that is a new version of this.
VERSION = isnn.VERSION


class Params(isnn.Params):
    supernode_edges: Literal["distant"] = Field(
        default="distant",
        description="Which supernodes are joined. This method has only distant, which joins the least alike pairs in "
        "each class.",
    )


def build(problem: Problem, params: Params) -> "Learner":
    from isnn.methods.isnn.network import IsnnForNewSubgraphs

    return IsnnForNewSubgraphs(problem, params)


def supernode_edges_from_held_out_labels(
    problem: Problem, params: Params, embeddings: np.ndarray, all_labels: np.ndarray
) -> csr_array:
    labelled = np.flatnonzero(all_labels.any(axis=1))
    classes = label_classes(all_labels[labelled], problem.multilabel, params.label_columns)
    train = problem.rows("train")
    pairs = [pairs_to_nearest(embeddings, problem.rows("unlabelled"), train)]
    for label in np.unique(classes):
        group = labelled[classes == label]
        trains = np.isin(group, train)
        if trains.sum() > 1:
            pairs.append(group[most_distant_pairs(embeddings[group], params.pairs_per_class)])
        if trains.any():
            pairs.append(pairs_to_nearest(embeddings, group[~trains], group[trains]))
    return undirected(np.vstack(pairs), len(embeddings))
