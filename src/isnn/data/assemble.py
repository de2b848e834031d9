"""Makes a Dataset of what the readers found."""

import numpy as np

from isnn.data.dataset import Dataset
from isnn.data.splits import given_splits, with_splits
from isnn.readers.contents import Contents


def assemble(
    contents: Contents, groups: str | None = None, *, holds_out: bool = True, validates: bool = True
) -> Dataset:
    """Make the dataset, with its groups and splits. The other arguments are those of `with_splits`."""
    subgraphs = contents.subgraphs
    names = tuple(subgraph.name for subgraph in subgraphs)
    dropped = np.array([len(subgraph.dropped) for subgraph in subgraphs], np.int32)
    dataset = Dataset(
        contents.graph.node_ids,
        contents.graph.adjacency,
        names,
        contents.members,
        contents.classes,
        contents.labels,
        given_splits(contents),
        features=contents.features,
        arrows=contents.graph.arrows,
        edge_repeats=contents.graph.edge_repeats,
        edge_reading=contents.graph.reading,
        covariates=contents.covariates,
        dropped=dropped if dropped.any() else None,
    )
    return with_splits(dataset, contents, groups, holds_out, validates)
