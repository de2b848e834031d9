"""The workflow's steps from raw files to a prepared dataset and its folds."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from isnn.data.assemble import assemble
from isnn.data.catalogue import SIZES
from isnn.data.dataset import Dataset, read_prepared, write_prepared
from isnn.data.folder import DatasetReader
from isnn.data.folds import NO_GROUPS, make_folds
from isnn.data.known import as_published, read_benchmark_dataset
from isnn.data.rebuilt_graph import rebuilt_graph
from isnn.errors import RunError
from isnn.graph.rewiring import rewired
from isnn.io.files import read_arrays, write_arrays, write_csv
from isnn.readers.contents import checked_contents
from isnn.readers.graph import Graph
from isnn.readers.subgraph_files import read_subgraphs
from isnn.study.datasets import PlannedDataset


def prepare(planned: PlannedDataset, output: Path) -> None:
    """Read and store a dataset. Later jobs read the stored copy, so an edit to the files can't disturb them."""
    # The datasets that isnn knows keep their published splits, and random folds.
    groups = planned.entry.groups or (None if planned.origin == "own" else NO_GROUPS)
    if planned.origin == "no_graph":
        dataset = _subgraphs_on(Graph((), csr_array((0, 0), dtype=np.float32)), planned, groups)
        if planned.has_glass_features:
            rows = [int(node) for node in dataset.node_ids]
            dataset = replace(dataset, features=_glass_features(planned.glass_features_file)[rows])
    elif planned.origin == "rebuilt":
        dataset = _on_rebuilt_graph(planned, groups)
    elif planned.origin == "benchmark":
        dataset = read_benchmark_dataset(planned.source_name, planned.raw_folder, planned.entry.groups)
    else:
        options = planned.entry if planned.origin == "own" else as_published(planned.entry)
        dataset = DatasetReader(planned.folder, options, groups).read()
    if planned.hashed().own_files != planned.own_files:
        raise RunError(
            f"{planned.folder or planned.name} has changed since the workflow started. Run the same command again."
        )
    if planned.is_rewired:
        # The paper's own features were pretrained on the real graph, so they go with it.
        features = None if planned.origin == "upstream" else dataset.features
        adjacency = rewired(dataset.adjacency, np.random.default_rng(0))
        dataset = replace(dataset, adjacency=adjacency, arrows=None, edge_repeats=None, features=features)
    write_prepared(output, dataset.with_val_and_test_swapped() if planned.entry.swap_val_test else dataset)


def _subgraphs_on(graph: Graph, planned: PlannedDataset, groups: str | None) -> Dataset:
    path = planned.raw_folder / "subgraphs.pth"
    return assemble(checked_contents(graph, read_subgraphs([path], ()), path, "isolate"), groups)


def _on_rebuilt_graph(planned: PlannedDataset, groups: str | None) -> Dataset:
    """Return the real subgraphs and labels, on a graph that has as many edges as the real one."""
    assert planned.original
    if planned.is_rebuilt_from_glass:
        embeddings = _glass_features(planned.embeddings_file)
        node_ids = tuple(map(str, range(len(embeddings))))
    else:
        embeddings = read_arrays(planned.embeddings_file)[0]["features"]
        node_ids = read_prepared(planned.original.dataset_file).node_ids
    _, edge_count, *_ = SIZES[planned.original.name]
    graph = Graph(node_ids, rebuilt_graph(embeddings, edge_count))
    return replace(_subgraphs_on(graph, planned, groups), features=embeddings)


def _glass_features(path: Path) -> np.ndarray:
    """Read a saved tensor, whose hash the download has checked. Row i is node i.

    Only this imports torch, which would add 1.6 s to the 6.5 s in which the workflow prepares and describes a dataset.
    """
    import torch

    return torch.load(path, map_location="cpu", weights_only=True).detach().float().numpy()


def _as_in_config(**settings: object) -> str:
    return ", ".join(f"`{key}: {value}`" for key, value in settings.items())


def write_folds(dataset: Dataset, count: int, arrays_file: Path, csv_file: Path) -> None:
    """Store the folds of all labelled subgraphs, whatever their split, and a CSV file of them."""
    labelled = np.flatnonzero(dataset.labels.any(axis=1))
    folds = make_folds(dataset, labelled, count, 0, _as_in_config)
    rows = zip(dataset.subgraph_ids, folds.tolist(), strict=True)
    write_csv(csv_file, ["subgraph", "fold"], (row for row in rows if row[1] >= 0))
    write_arrays(arrays_file, {"folds": folds})
