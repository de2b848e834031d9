"""A model that classifies subgraphs with NumPy alone."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, softmax

from isnn.graph.problem import Problem
from isnn.io.files import Arrays


def _unchanged(logits: np.ndarray) -> np.ndarray:
    return logits


class Predictor(NamedTuple):
    """What a method's `predictor(problem, params, arrays)` makes of the arrays of a saved model."""

    embed: Callable[..., np.ndarray]
    """This takes some subgraphs' members, and then their covariates if the model has any. It gives a row for each."""
    head: Callable[[np.ndarray], np.ndarray] = _unchanged
    """This turns those rows into logits. By default they are the logits."""
    embed_rests: Callable[..., tuple[np.ndarray, np.ndarray]] | None = None
    """This may embed subgraphs that lack a few members more quickly, as `Ensemble.embed_rests` does.

    It gives their rows, and says for each whether it is rough.
    """
    known_embeddings: np.ndarray | None = None
    """The embeddings of the problem's own subgraphs, if the model keeps them."""
    on_graph: Callable[[Problem], "Predictor"] | None = None
    """If the model can classify subgraphs of a later graph, this gives the predictor for that graph's problem."""
    views: Callable[[csr_array, np.ndarray | None], Arrays] | None = None
    """If the model first describes subgraphs by tables of numbers, this gives those from members and covariates.

    They are named as in `methods/auto/views.py`, from which `evaluation/familiarity.py` tells what each describes.
    """
    embed_views: Callable[[csr_array, Arrays], np.ndarray] | None = None
    """This does the rest of `embed`, given the members and their `views`."""

    def embed_split(self, problem: Problem, split: str) -> np.ndarray:
        rows = problem.rows(split)
        if self.known_embeddings is None:
            return self.embed(problem.members[rows])
        return self.known_embeddings[rows]


class Fitted(NamedTuple):
    """What a method's `fit` yields."""

    arrays: Arrays
    """These are saved, and the method's `predictor` makes the same predictor from them again."""
    predictor: Predictor
    model_scores: Sequence[Mapping[str, Any]] = ()
    """For a method that combines several models, this has the fields of a `ModelScore` for each."""


def softmax_or_sigmoid(logits: np.ndarray, multilabel: bool) -> np.ndarray:
    return expit(logits) if multilabel else softmax(logits, axis=-1)


def probabilities_from(logits: np.ndarray, multilabel: bool) -> np.ndarray:
    """They are computed in double precision, and rounded to the single precision in which they are stored."""
    return softmax_or_sigmoid(logits.astype(np.float64), multilabel).astype(np.float32)


def rows_of(covariates: np.ndarray | None, rows: np.ndarray | list[int]) -> np.ndarray | None:
    return None if covariates is None else covariates[rows]


def channel_sum(bias: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Return the head for embeddings that are several channels' logits side by side."""
    return lambda embeddings: embeddings.reshape(len(embeddings), -1, len(bias)).sum(axis=1) + bias
