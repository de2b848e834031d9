"""Gives what the readers found to the embedding that needs no label."""

from collections.abc import Sequence

import numpy as np

from isnn.errors import InputError
from isnn.graph.problem import SPLITS, Problem
from isnn.io.settings import suggestion
from isnn.methods.auto.embedding import PARTS, Embedding
from isnn.readers.contents import Contents


def wanted_parts(parts: str | Sequence[str] | None) -> list[str] | None:
    """Check the names of an embedding's parts, which may be one text with commas between them."""
    if parts is None:
        return None
    names = [name.strip().lower() for name in (parts.split(",") if isinstance(parts, str) else parts)]
    for name in names or [""]:
        if name not in PARTS:
            raise InputError(f"An embedding has no part {name!r}. {suggestion(name, PARTS)}")
    return [part for part in PARTS if part in names]


def fit_embedding(contents: Contents, parts: list[str] | None) -> Embedding:
    """By default the embedding has all parts that the data allows."""
    graph = contents.graph
    features = contents.features
    if features is None:
        if parts and "features" in parts:
            raise InputError("The data has no node features, so an embedding can't have the part `features`.")
        features = np.zeros((len(graph.node_ids), 0), np.float32)
    splits = np.full(len(contents.subgraphs), SPLITS.index("unlabelled"), np.int8)
    no_labels = np.zeros((0, 0), bool)
    problem = Problem(
        graph.adjacency,
        contents.members,
        features,
        splits,
        no_labels,
        False,
        arrows=graph.arrows,
        edge_repeats=graph.edge_repeats,
    )
    return Embedding(problem, parts or [part for part in PARTS if part != "features" or features.shape[1]])
