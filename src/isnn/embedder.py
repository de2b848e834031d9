"""The library's scikit-learn transformer, which needs no labels."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from isnn.data.in_memory import contents_of
from isnn.data.subgraph_objects import Subgraphs, as_subgraphs
from isnn.errors import InputError
from isnn.readers.members import Subgraph, match_members, membership_matrix
from isnn.readers.options import ReadOptions, Repeats, UnknownNodes
from isnn.runs.embedding import fit_embedding, wanted_parts


class SubgraphEmbedder(TransformerMixin, BaseEstimator):
    """Turns subgraphs into vectors, to cluster or to compare them. It is a scikit-learn transformer.

    A subgraph is a collection of the graph's nodes, which are called its members. No labels are needed. `fit` learns
    only how common each node is, and the mean and the scale of each column. After that, a subgraph's vector does not
    depend on the other subgraphs of the call.

    Args:
        graph: A networkx graph, a torch-geometric `Data`, a square SciPy matrix, or a `Dataset`, whose graph and node
            features are used.
        features: Node features, as `make_dataset` takes them.
        parts: What the vectors describe. `members` is which nodes a subgraph has, `place` where it lies in the graph,
            `features` its members' features, `shape` the edges among its members, and `border` the edges that leave
            it. By default they describe all of these that the data has.
        unknown_nodes: What to do with a member that is not in the graph. `"error"` refuses it, and `"drop"` leaves it
            out. `"isolate"` adds it to the graph with no edge in `fit`, and leaves it out in `transform`.
        directed: Whether the graph's edges have a direction. By default the graph's own type decides.
        repeats: What to do with several edges between the same two nodes. They may count `"once"`, or become one edge
            with the `"sum"` or the `"max"` of their weights. By default the vectors say how many there are.

    Example:
        The first subgraph is a triangle, and the second has no edge. Each column is centred on its mean.

        >>> import networkx as nx
        >>> import isnn
        >>> embedder = isnn.SubgraphEmbedder(nx.karate_club_graph(), parts="shape").set_output(transform="pandas")
        >>> vectors = embedder.fit_transform([[0, 1, 2], [14, 15, 16]])
        >>> (vectors["shape_density"] > 0).tolist()
        [True, False]
    """

    def __init__(
        self,
        graph: Any = None,
        *,
        features: Any = None,
        parts: str | Sequence[str] | None = None,
        unknown_nodes: UnknownNodes = "error",
        directed: bool | None = None,
        repeats: Repeats | None = None,
    ) -> None:
        self.graph = graph
        self.features = features
        self.parts = parts
        self.unknown_nodes = unknown_nodes
        self.directed = directed
        self.repeats = repeats

    def fit(self, X: Subgraphs, y: Any = None) -> Self:
        """Learn how common each node is in these subgraphs, and the mean and the scale of each column.

        Args:
            X: Collections of the graph's nodes, or a mapping or a Series from names to them.
            y: This is ignored. It is here for scikit-learn's pipelines.

        Returns:
            This transformer.
        """
        parts = wanted_parts(self.parts)
        subgraphs = as_subgraphs(X)
        if not subgraphs:
            raise InputError("There are no subgraphs to embed.")
        contents = contents_of(self.graph, subgraphs, self.features, self._read_options(), needs_labels=False)
        _refuse_empty(subgraphs)
        self.embedding_ = fit_embedding(contents, parts)
        self._node_numbers = {node: number for number, node in enumerate(contents.graph.node_ids)}
        return self

    def transform(self, X: Subgraphs) -> np.ndarray:
        """Embed subgraphs.

        Args:
            X: Collections of the graph's nodes, or a mapping or a Series from names to them.

        Returns:
            An array with one row a subgraph, and the columns that `get_feature_names_out` names.
        """
        check_is_fitted(self)
        subgraphs = as_subgraphs(X)
        if not subgraphs:
            raise InputError("There are no subgraphs to embed.")
        policy: UnknownNodes = "error" if self._read_options().unknown_nodes == "error" else "drop"
        advice = 'To leave such members out, call set_params(unknown_nodes="drop").'
        match_members(subgraphs, self._node_numbers, policy, advice)
        _refuse_empty(subgraphs)
        return self.embedding_.of(membership_matrix(subgraphs, self._node_numbers))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the columns. Each name starts with its part.

        Those of `shape` and `border` go on in words, as in `shape_density`. The others have a number, as in `place0`.

        Args:
            input_features: This is ignored. It is here for scikit-learn's pipelines.

        Returns:
            An array of names.
        """
        check_is_fitted(self)
        return np.array(self.embedding_.column_names, object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        # The vectors are float32, whatever type the nodes' ids have.
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _read_options(self) -> ReadOptions:
        names = ("unknown_nodes", "directed", "repeats")
        return ReadOptions.parse({name: getattr(self, name) for name in names}, "Options")


def _refuse_empty(subgraphs: Sequence[Subgraph]) -> None:
    """Each subgraph must keep its row, so one that has no member in the graph is always refused."""
    for subgraph in subgraphs:
        if not subgraph.nodes:
            raise InputError(f"{subgraph.where} has no member in the graph, so it can't be embedded.")
