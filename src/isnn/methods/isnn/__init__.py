"""ISNN as a method: its parameters and its E_s, in which alone the variants differ. The network is in nn/isnn.py."""

from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt
from scipy.sparse import csr_array

from isnn.graph import label_free
from isnn.graph.label_aware import PairRule, label_aware_edges, star_pairs
from isnn.graph.pairs import distinct_random_pairs, most_distant_pairs
from isnn.graph.problem import Problem
from isnn.nn.params import IsnnParams

VERSION = 1


_SIMILARITIES = {
    "position": label_free.position_similarity,
    "neighborhood": label_free.neighborhood_similarity,
    "structure": label_free.structure_similarity,
}


class Params(IsnnParams):
    pretrain_epochs: PositiveInt = Field(
        default=40,
        description="The epochs that are trained before the edges between supernodes are built. They count among the "
        "run's epochs, and take at most a third of them.",
    )
    supernode_edges: Literal[
        "distant", "class_random", "star", "position", "neighborhood", "structure", "random", "none"
    ] = Field(
        default="distant",
        description="Which supernodes are joined. Within each class, distant joins the least alike pairs, as in the "
        "paper, class_random joins random pairs, and star joins the most central one to the others. The "
        "other choices use no label: position, neighborhood and structure join subgraphs that are alike "
        "in that way, random joins any, and none adds no edge.",
    )
    pairs_per_class: PositiveInt = Field(
        default=50, description="The paper's k: how many pairs of supernodes are joined in each class."
    )
    label_columns: PositiveInt = Field(
        default=9,
        description="Where a subgraph can have several labels, each combination of labels counts as a class when "
        "supernodes are joined. At most this many labels are looked at for that.",
    )

    @property
    def attaches_held_out(self) -> bool:
        return self.supernode_edges in ("distant", "class_random", "star")


def supernode_edges(problem: Problem, params: Params, embeddings: np.ndarray, rng: np.random.Generator) -> csr_array:
    kind, size = params.supernode_edges, len(embeddings)
    rules: dict[str, PairRule] = {
        "distant": lambda group: most_distant_pairs(group, params.pairs_per_class),
        "class_random": lambda group: distinct_random_pairs(len(group), params.pairs_per_class, rng),
        "star": star_pairs,
    }
    if kind in rules:
        return label_aware_edges(problem, embeddings, rules[kind], params.label_columns)
    # As many edges as "distant" makes on multi-class data, so that the variants differ in kind and not in size.
    count = params.pairs_per_class * problem.class_count + len(problem.held_out_rows())
    if kind in _SIMILARITIES:
        return label_free.strongest_edges(_SIMILARITIES[kind](problem.adjacency, problem.members), size, count)
    return label_free.random_edges(size, count if kind == "random" else 0, rng)
