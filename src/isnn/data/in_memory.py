"""Makes a dataset from Python objects: a networkx graph, a torch-geometric Data or a SciPy matrix."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import coo_array, csr_array, issparse

from isnn.data import limits
from isnn.data.assemble import Subgraph, assemble, parse_split, symmetric_adjacency
from isnn.data.dataset import Dataset
from isnn.data.feature_files import check_shape, checked
from isnn.data.text import shown
from isnn.errors import InputError

NodeSets = Iterable[Iterable[Any]] | Mapping[Any, Iterable[Any]]


def make_dataset(
    graph: Any,
    subgraphs: NodeSets,
    labels: Iterable[Any],
    *,
    splits: Iterable[str | None] | None = None,
    features: Any = None,
) -> Dataset:
    """Make a dataset from a networkx graph, a torch-geometric `Data` or a square SciPy matrix.

    `subgraphs` holds collections of nodes, or maps names to them. Each label is a class, a collection of
    classes, or None. With no `splits`, seeded stratified ones are made. `features` has one row a node, in the
    graph's order, and defaults to a `Data`'s `x`. Ids and classes become text. Bad input raises `InputError`.
    """
    node_ids, adjacency, own_features = _read_graph(graph)
    items = as_subgraphs(subgraphs)
    for item, label in zip(items, _one_each(labels, items, "labels"), strict=True):
        values = label if isinstance(label, list | tuple | set | frozenset) else [label]
        item.labels = {str(value) for value in values if value is not None and value == value}  # NaN is no label
    for item, split in zip(
        items, _one_each([None] * len(items) if splits is None else splits, items, "splits"), strict=True
    ):
        item.split = parse_split("" if split is None else str(split), item.where)
    dataset = assemble(node_ids, adjacency, items, "The list of subgraphs", allow_isolated=False)
    features = own_features if features is None else features
    if features is None:
        return dataset
    array = _as_array(features)
    check_shape(array, "`features`")
    if len(array) != len(node_ids):
        raise InputError(f"`features` has {len(array)} rows, and the graph has {len(node_ids)} nodes.")
    return replace(dataset, features=checked(array, node_ids, "`features`"))


def as_subgraphs(node_sets: NodeSets) -> list[Subgraph]:
    subgraphs = []
    for name, nodes in node_sets.items() if isinstance(node_sets, Mapping) else enumerate(node_sets):
        where = f"Subgraph {name}"
        if isinstance(nodes, str) or not isinstance(nodes, Iterable):
            raise InputError(f"{where}: expected a collection of nodes, and found {shown(str(nodes))}.")
        subgraphs.append(Subgraph(str(name), where, dict.fromkeys(map(str, _plain(nodes)), where)))
    return subgraphs


def _plain(values: Iterable[Any]) -> list[Any]:
    """Arrays and tensors give Python's own numbers, which print plainly."""
    return values.tolist() if hasattr(values, "tolist") else list(values)


def _as_array(values: Any) -> np.ndarray:
    if issparse(values):
        return values.toarray()
    return values.numpy(force=True) if hasattr(values, "detach") else np.asarray(values)


def _one_each(values: Iterable[Any], subgraphs: list[Subgraph], name: str) -> list[Any]:
    if isinstance(values, Mapping):
        by_name = {str(key): value for key, value in values.items()}
        return [by_name.get(subgraph.name) for subgraph in subgraphs]
    if (axes := getattr(values, "ndim", 1)) != 1:
        raise InputError(f"`{name}` has {axes} axes. Give one entry a subgraph; several labels go in a list.")
    listed = _plain(values)
    if len(listed) != len(subgraphs):
        raise InputError(f"There are {len(subgraphs)} subgraphs and {len(listed)} {name}.")
    return listed


def _read_graph(graph: Any) -> tuple[list[str], csr_array, Any]:
    features = None
    if hasattr(graph, "edge_index"):
        from torch_geometric.utils import to_scipy_sparse_matrix

        matrix = to_scipy_sparse_matrix(graph.edge_index, graph.edge_weight, graph.num_nodes)
        nodes, features = range(graph.num_nodes), graph.x
    elif hasattr(graph, "is_multigraph"):
        nodes = graph.nodes
        number = {node: index for index, node in enumerate(nodes)}
        edges = np.array([(number[u], number[v], w) for u, v, w in graph.edges(data="weight", default=1)], float)
        *pairs, weights = edges.reshape(-1, 3).T
        matrix = coo_array((weights, np.array(pairs, int)), shape=(len(number), len(number)))
    elif issparse(graph) and graph.shape == (graph.shape[0], graph.shape[0]):
        limits.check("nodes", graph.shape[0], "The graph")
        nodes, matrix = range(graph.shape[0]), csr_array(graph).tocoo()
    else:
        raise InputError(f"Expected a networkx graph, a torch-geometric Data or a square SciPy matrix, not {graph!r}.")
    limits.check("nodes", len(nodes), "The graph")
    limits.check("edges", matrix.nnz // 2, "The graph")
    node_ids = [str(node) for node in nodes]
    if len(set(node_ids)) < len(node_ids):
        raise InputError("Two of the graph's nodes are the same as text, like 1 and '1'.")
    kept = matrix.data != 0
    weights = matrix.data[kept].astype(np.float32)
    for weight in weights[~(np.isfinite(weights) & (weights > 0))][:1]:
        raise InputError(f"The graph has the weight {weight}. Weights must be positive and finite.")
    ends = np.stack([matrix.row[kept], matrix.col[kept]])
    return node_ids, symmetric_adjacency(ends, weights, len(node_ids)), features
