"""WLKS (Kim and Oh, 2025): an SVM on Weisfeiler-Lehman colours, taken in the whole graph and in the subgraph alone."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt
from scipy.sparse import csr_array, hstack

from isnn.graph.induced import induced_graphs
from isnn.graph.matrices import entry_rows
from isnn.graph.pairs import row_blocks
from isnn.graph.problem import Problem
from isnn.io.files import Arrays
from isnn.methods.common import svm
from isnn.methods.common.params import FittedOnceParams
from isnn.methods.common.predictor import Fitted, Predictor
from isnn.nn import meanings

VERSION = 1
USES_FEATURES = False

# With more classes, the SVMs are kept in their dual form, as a weight for each colour and pair soon fills the memory.
# With 150 classes on PPI-BP's subgraphs, `isnn fit` takes 4 s so, and 15 s with weights.
MOST_CLASSES_WITH_PAIR_WEIGHTS = 64


class Params(FittedOnceParams):
    depth: Annotated[int, Field(ge=1, le=5)] = Field(
        default=2,
        description="The number of rounds in which nodes are coloured by their neighbours' colours. An SVM is fitted "
        "after each round, and validation chooses among them.",
    )
    max_epochs: PositiveInt | None = 5
    global_weight: Annotated[float, Field(ge=0, le=1)] = Field(
        default=0.99,
        description="The weight of the colours in the whole graph, from 0 to 1. Those in the subgraph alone have the "
        "rest.",
    )
    unit_length: bool = Field(
        default=True, description="Whether each subgraph's counts of colours are scaled to the length 1."
    )
    c: PositiveFloat = Field(default=1.28, description=meanings.C)


class Vectors:
    """The two kernels are linear, so their mix is the dot product of two weighted histograms side by side."""

    def __init__(self, problem: Problem, params: Params) -> None:
        self.adjacency, self.params = problem.adjacency, params
        self.in_whole_graph = list(refined_colours(problem.adjacency, params.depth))
        self.known = [list(map(np.unique, pair)) for pair in self._colours(problem.members[problem.rows("train")])]

    def __call__(self, members: csr_array) -> list[csr_array]:
        """Return one matrix for each round."""
        weights = np.sqrt([self.params.global_weight, 1 - self.params.global_weight])
        return [
            hstack(
                [
                    weight * histograms(members, own, known, self.params.unit_length)
                    for weight, own, known in zip(weights, colours, vocabularies, strict=True)
                ],
                format="csr",
            )
            for colours, vocabularies in zip(self._colours(members), self.known, strict=True)
        ]

    def _colours(self, members: csr_array) -> list[tuple[np.ndarray, np.ndarray]]:
        alone = refined_colours(induced_graphs(self.adjacency, members), self.params.depth)
        return [(whole[members.indices], own) for whole, own in zip(self.in_whole_graph, alone, strict=True)]


def fit(problem: Problem, params: Params, rng: np.random.Generator) -> Iterator[Fitted]:
    """Yield the model of each round. Its matrix has rows for all rounds, and those of the others are 0."""
    from sklearn.svm import SVC

    if not _votes_in_pairs(problem):
        fit_svm, name = svm.fit_each_class, "weights"
    elif problem.class_count <= MOST_CLASSES_WITH_PAIR_WEIGHTS:
        fit_svm, name = svm.fit_each_pair, "weights"
    else:
        fit_svm, name = svm.fit_each_pair_in_dual, "coefficients"
    vectors = Vectors(problem, params)
    of_all = vectors(problem.members)
    of_train = [matrix[problem.rows("train")] for matrix in of_all]
    heights = [matrix.shape[1 if name == "weights" else 0] for matrix in of_train]
    for place, own in enumerate(of_train):
        matrix, bias = fit_svm(SVC(kernel="linear", C=params.c), own, problem)
        other_rounds = (sum(heights[:place]), sum(heights[place + 1 :]))
        arrays = {name: np.pad(matrix, [other_rounds, (0, 0)]), "bias": bias}
        known = _embeddings(problem, arrays, of_train, of_all)
        yield Fitted(arrays, _predictor(problem, arrays, vectors, of_train)._replace(known_embeddings=known))


def predictor(problem: Problem, params: Params, arrays: Arrays) -> Predictor:
    vectors = Vectors(problem, params)
    of_train = vectors(problem.members[problem.rows("train")]) if "coefficients" in arrays else []
    return _predictor(problem, arrays, vectors, of_train)


def _votes_in_pairs(problem: Problem) -> bool:
    return not problem.multilabel and problem.class_count > 2


def _predictor(problem: Problem, arrays: Arrays, vectors: Vectors, of_train: list[csr_array]) -> Predictor:
    def embed(members: csr_array) -> np.ndarray:
        return _embeddings(problem, arrays, of_train, vectors(members))

    if _votes_in_pairs(problem) and "weights" in arrays:
        return Predictor(embed, partial(svm.votes_from_margins, classes=problem.class_count))
    return Predictor(embed)


def _embeddings(problem: Problem, arrays: Arrays, of_train: list[csr_array], rounds: list[csr_array]) -> np.ndarray:
    """Return the SVMs' margins on some subgraphs' vectors. In the dual form, they are too many, and it is the votes."""
    if "weights" in arrays:
        return hstack(rounds, format="csr", dtype=np.float32) @ arrays["weights"] + arrays["bias"]
    labels = np.tile(problem.train_labels.argmax(axis=1), len(rounds))
    votes = []
    for rows in row_blocks(rounds[0].shape[0], problem.class_count**2):
        kernel = hstack([own[rows] @ train.T for own, train in zip(rounds, of_train, strict=True)], format="csr")
        votes.append(svm.votes_from_kernel(kernel, labels, arrays["coefficients"], arrays["bias"]))
    return np.vstack(votes)


def refined_colours(adjacency: csr_array, depth: int) -> Iterator[np.ndarray]:
    """Yield each node's colour after each round, from one colour for all. Edge weights are ignored."""
    colours = np.ones(adjacency.shape[0], np.uint64)
    for _ in range(depth):
        # A sum of hashes, which wraps around, stands for the multiset of the neighbours' colours.
        sums = np.cumsum(np.concatenate([np.zeros(1, np.uint64), _mixed(colours)[adjacency.indices]]))
        colours = _mixed(_mixed(~colours) + np.diff(sums[adjacency.indptr]))
        yield colours


def histograms(members: csr_array, colours: np.ndarray, known: np.ndarray, unit_length: bool) -> csr_array:
    """Return how often each subgraph has each of the sorted `known` colours.

    `colours` has one for each stored member.
    """
    distinct, columns = np.unique(colours, return_inverse=True)
    counts = csr_array((np.ones(len(colours)), (entry_rows(members), columns)), shape=(members.shape[0], len(distinct)))
    # Unknown colours match no training subgraph, but they count towards the length.
    lengths = np.sqrt(counts.power(2).sum(axis=1)) if unit_length else np.ones(members.shape[0])
    _, own, places = np.intersect1d(distinct, known, assume_unique=True, return_indices=True)
    kept = counts[:, own].tocoo()
    return csr_array((kept.data / lengths[kept.row], (kept.row, places[kept.col])), (len(lengths), len(known)))


def _mixed(values: np.ndarray) -> np.ndarray:
    """Apply SplitMix64's output function."""
    values = (values ^ (values >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> 27)) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> 31)
