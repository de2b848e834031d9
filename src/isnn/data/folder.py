"""Reads a dataset from a folder."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

from isnn.data.assemble import assemble
from isnn.data.dataset import Dataset
from isnn.data.edge_list import read_edge_list
from isnn.data.feature_files import read_features
from isnn.data.layout import find_files
from isnn.data.subgraph_files import read_subgraphs


def load_dataset(folder: str | PathLike[str], *, allow_isolated: bool = False) -> Dataset:
    """Read an edge list, subgraphs and any features. docs/formats.md describes the files.

    With `allow_isolated`, a subgraph may name a node that is in no edge. Bad input raises `InputError`.
    """
    files = find_files(Path(folder))
    node_ids, adjacency = read_edge_list(files.edges)
    subgraphs = read_subgraphs(files.subgraphs, set(node_ids))
    dataset = assemble(node_ids, adjacency, subgraphs, " with ".join(map(str, files.subgraphs)), allow_isolated)
    if files.features is None:
        return dataset
    return replace(dataset, features=read_features(files.features, dataset.node_ids))
