"""Reads a graph from a networkx graph, a torch-geometric Data or a SciPy matrix, and its node features."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array, issparse

from isnn.data.dataset import Dataset
from isnn.data.matching import index_keys, matches_by_index
from isnn.errors import InputError
from isnn.readers import limits
from isnn.readers.edges import Edges, check_square, matrix_edges
from isnn.readers.formats.feature_array import check_shape, checked
from isnn.readers.graph import Graph, graph_of
from isnn.readers.options import ReadOptions
from isnn.readers.text import some
from isnn.readers.values import with_gaps_filled

log = logging.getLogger(__name__)


def graph_and_features(graph: Any, options: ReadOptions) -> tuple[Graph, Any]:
    """Return the graph, with the nodes in its own order, and any features that it carries. It may be a dataset's."""
    if not isinstance(graph, Dataset):
        edges, features = _read_graph(graph)
        return graph_of(edges, options), features
    if options.directed and graph.arrows is None:
        raise InputError("The dataset's graph is undirected. Give directed=True where the dataset is made.")
    return graph.graph.without_direction() if options.directed is False else graph.graph, graph.features


def node_features(features: Any, node_ids: Sequence[str]) -> np.ndarray:
    if isinstance(features, pd.Series | pd.DataFrame):
        frame = pd.DataFrame(features)
        features = with_gaps_filled(_feature_rows(frame, index_keys(node_ids)), list(map(str, frame)), "`features`")
    array = as_array(features)
    check_shape(array, "`features`")
    if len(array) != len(node_ids):
        raise InputError(f"`features` has {len(array)} rows, and the graph has {len(node_ids)} nodes.")
    return checked(array, node_ids, "`features`")


def as_array(values: Any) -> np.ndarray:
    if issparse(values):
        return values.toarray()
    return values.to_dense().numpy(force=True) if hasattr(values, "detach") else np.asarray(values)


def _read_graph(graph: Any) -> tuple[Edges, Any]:
    """Return the edges, with the nodes in the graph's own order, and any features that the graph carries."""
    is_geometric = hasattr(graph, "edge_index")
    if is_geometric:
        _check_edge_index(graph)
        check_square((graph.num_nodes, graph.num_nodes), "The graph")
        edges = matrix_edges(_geometric_matrix(graph))
    elif hasattr(graph, "is_multigraph"):
        limits.check("nodes", len(graph), "The graph")
        number = {node: index for index, node in enumerate(graph)}
        try:
            table = np.array([(number[u], number[v], w) for u, v, w in graph.edges(data="weight", default=1)], float)
        except (TypeError, ValueError) as error:
            raise InputError(f"The graph has a weight that is not a number ({error}).") from None
        table = table.reshape(-1, 3)
        edges = Edges([str(node) for node in graph], table[:, :2].T.astype(int), table[:, 2], graph.is_directed())
        if len(set(edges.names)) < len(edges.names):
            raise InputError("Two of the graph's nodes are the same as text, like 1 and '1'.")
    elif issparse(graph):
        check_square(graph.shape, "The graph")
        edges = matrix_edges(csr_array(graph).tocoo())
    else:
        raise InputError(f"Expected a networkx graph, a torch-geometric Data or a square SciPy matrix, not {graph!r}.")
    limits.check("edges", edges.ends.shape[1] // 2, "The graph")
    return edges, graph.x if is_geometric else None


def _check_edge_index(data: Any) -> None:
    if data.edge_index is None:
        return
    ends = as_array(data.edge_index)
    if ends.ndim != 2 or len(ends) != 2 or ends.dtype.kind not in "iu":
        advice = " Give its transpose, edge_index.T." if ends.shape[1:] == (2,) and len(ends) != 2 else ""
        raise InputError(
            "The graph's edge_index must have two rows of whole numbers, with a column for each edge, and is "
            f"{ends.dtype} of shape {ends.shape}.{advice}"
        )
    if ends.size and not 0 <= ends.min() <= ends.max() < data.num_nodes:
        raise InputError(
            f"The graph's edge_index has the nodes {ends.min()} to {ends.max()}, and its {data.num_nodes:,} nodes must "
            "be numbered from 0."
        )


def _geometric_matrix(data: Any) -> coo_array:
    shape = (data.num_nodes, data.num_nodes)
    if data.edge_index is None:
        if not hasattr(data.get("adj_t"), "to_sparse_coo"):
            raise InputError("The graph has no edge_index, and no adj_t that is one of torch's own tensors.")
        transposed = data.adj_t.to_sparse_coo().coalesce()
        ends = as_array(transposed.indices())[::-1]
        weights = transposed.values()
    else:
        ends = as_array(data.edge_index)
        # from_networkx keeps the attribute's own name.
        names = [name for name in ("edge_weight", "weight", "edge_attr") if data.get(name) is not None]
        weights = next((data[name] for name in names if len(data[name]) == ends.shape[1]), np.ones(ends.shape[1]))
    values = as_array(weights)
    if values.size != ends.shape[1]:
        raise InputError(
            "The graph's edge_attr has several values for each edge, and an edge takes one weight. Set the graph's "
            "edge_weight to the weights, or delete edge_attr to use none."
        )
    return coo_array((values.reshape(-1), tuple(ends)), shape=shape)


def _feature_rows(frame: Any, nodes: list[str]) -> np.ndarray:
    index = index_keys(frame.index)
    if index != nodes and matches_by_index(frame.index, nodes, "features"):
        if missing := sorted(set(nodes).difference(index)):
            raise InputError(f"`features` is matched by its index, which lacks the nodes {some(missing)}.")
        if frame.index.equals(pd.RangeIndex(len(nodes))):
            log.warning("Row i of `features` is read as node i. For rows in the graph's order, give an array.")
        frame = frame.set_axis(index).loc[nodes]
    try:
        return frame.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"`features` must hold only numbers, with the node ids as its index ({error}).") from None
