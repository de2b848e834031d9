"""Sub2Vec (Adhikari et al., 2018): Doc2Vec on walks inside each subgraph, then a classifier."""

from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field, PositiveInt
from scipy.sparse import csr_array

from isnn.graph.induced import induced_graphs
from isnn.graph.matrices import entry_rows, row_counts, without_self_loops
from isnn.graph.paths import random_walks
from isnn.graph.problem import SPLITS, Problem
from isnn.io.settings import CommaList
from isnn.nn.params import MethodParams

if TYPE_CHECKING:
    from isnn.nn.learner import Learner

VERSION = 1
USES_FEATURES = False

DEGREE_BIN_ENDS = (0.05, 0.1, 0.15, 0.2, 0.25, 0.5, 0.75, 1.0)


class Params(MethodParams):
    words: CommaList[Literal["neighborhood", "structure"]] = Field(
        default=["neighborhood", "structure"],
        description="What a walk writes down at each node, joined by commas. With neighborhood, it is the node "
        "itself. With structure, it is the node's degree within the subgraph. Each gives the subgraph a "
        "vector.",
    )
    # Each walk starts from a random member, so that together they cover every component.
    walks: PositiveInt = Field(default=50, description="The number of random walks inside each subgraph.")
    walk_length: PositiveInt = Field(default=20, description="The number of steps in each walk.")
    dimensions: PositiveInt = Field(default=128, description="The length of each vector that Doc2Vec learns.")
    window: PositiveInt = Field(
        default=2, description="How many steps before and after a node Doc2Vec takes as its context."
    )
    doc2vec_epochs: PositiveInt = Field(default=20, description="The most epochs that Doc2Vec trains for.")


def documents(
    adjacency: csr_array, members: csr_array, params: Params, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """For each kind of word, return one row of words a subgraph: node numbers, or bins of degree ÷ size."""
    inside = induced_graphs(without_self_loops(adjacency), members)
    starts = rng.integers(members.indptr[:-1, None], members.indptr[1:, None], (members.shape[0], params.walks))
    visited = random_walks(inside, starts.ravel(), params.walk_length, rng).reshape(members.shape[0], -1)
    bins = np.searchsorted(DEGREE_BIN_ENDS, row_counts(inside) / row_counts(members)[entry_rows(members)])
    return {"neighborhood": members.indices[visited], "structure": bins[visited]}


def precompute(problem: Problem, params: Params, rng: np.random.Generator, epochs: int) -> dict[str, np.ndarray]:
    # Importing gensim would add over a second to every call of Snakemake.
    from gensim.models.doc2vec import Doc2Vec, TaggedDocument

    words = documents(problem.adjacency, problem.members, params, rng)
    vectors = []
    for kind in params.words:
        names = np.array([str(word) for word in range(words[kind].max() + 1)], dtype=object)
        model = Doc2Vec(
            [TaggedDocument(names[row].tolist(), [index]) for index, row in enumerate(words[kind])],
            vector_size=params.dimensions,
            window=params.window,
            epochs=min(params.doc2vec_epochs, epochs),
            min_count=1,
            workers=1,  # more would make the result depend on their timing
            seed=int(rng.integers(2**31)),
        )
        vectors.append(model.dv.vectors)
    return {"vectors": np.hstack(vectors)}


def build(problem: Problem, params: Params) -> "Learner":
    from torch import Tensor

    from isnn.nn.layers import classifier
    from isnn.nn.learner import Learner

    class VectorClassifier(Learner):
        """The 2-layer classifier, on the vectors that `precompute` made."""

        def __init__(self, problem: Problem, params: Params) -> None:
            super().__init__(problem, params)
            for split in SPLITS:
                self.constant(f"{split}_vectors", problem.precomputed["vectors"][problem.rows(split)])
            self.head = classifier(problem.precomputed["vectors"].shape[1], params.width, problem.class_count)

        def embed(self, split: str) -> Tensor:
            return self.get_buffer(f"{split}_vectors")

    return VectorClassifier(problem, params)
