"""The hybrid graph of Section 3.5, as a torch module."""

import copy
from functools import partial
from typing import Self

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from isnn.errors import InputError
from isnn.graph.hybrid import MembershipEdges, hybrid_adjacency
from isnn.graph.label_aware import label_aware_edges
from isnn.graph.matrices import Pooling, degrees, from_pairs, normalised, padded_matrix, pooling_matrix
from isnn.graph.pairs import most_distant_pairs
from isnn.graph.problem import SPLITS, Problem
from isnn.nn.sparse import SparseMatrix

_MOST_LABEL_COLUMNS = 9


class HybridGraph(nn.Module):
    """The graph's n nodes, and then a supernode for each of the m subgraphs, which is joined to its members.

    `graph @ z` is A Z, one step along the normalised edges. `z` has a row for each of `graph.size` = n + m nodes.

    Args:
        edge_index: The 2 × edges node numbers. An edge in either direction joins two nodes.
            It may also be a `Problem`'s `adjacency`.
        members: A 2 × memberships tensor, with a subgraph's number above each of its nodes.
            It may also be a `Problem`'s `members`.
        num_nodes: The number n.
        edge_weight: A positive weight for each edge of `edge_index`. By default all are 1.
        supernode_edges: E_s, as a symmetric m × m matrix. By default there are none.
        membership_edges: Which way the edges between a supernode and its members run.
        pooling: How `pooled` combines a subgraph's members.

    Example:
        >>> import torch
        >>> import isnn
        >>> edge_index = torch.tensor([[0, 1], [1, 2]])  # The path 0-1-2.
        >>> members = torch.tensor([[0, 0], [0, 1]])  # One subgraph, with the nodes 0 and 1.
        >>> graph = isnn.HybridGraph(edge_index, members, num_nodes=3)
        >>> z = torch.tensor([[1.0], [2.0], [4.0], [8.0]])
        >>> graph.pooled(z).tolist(), graph.supernodes(z).tolist()
        ([[3.0]], [[8.0]])
    """

    def __init__(
        self,
        edge_index: Tensor | csr_array,
        members: Tensor | csr_array,
        num_nodes: int,
        edge_weight: Tensor | None = None,
        *,
        supernode_edges: csr_array | None = None,
        membership_edges: MembershipEdges = "both",
        pooling: Pooling = "sum",
    ) -> None:
        super().__init__()
        self.adjacency = _adjacency_matrix(edge_index, edge_weight, num_nodes)
        self.members = _membership_matrix(members, num_nodes)
        self.membership_edges = membership_edges
        self.num_nodes = num_nodes
        subgraphs = self.members.shape[0]
        self.size = num_nodes + subgraphs
        self.member_pool = SparseMatrix(padded_matrix(pooling_matrix(self.members, pooling), subgraphs, self.size))
        self.member_means = SparseMatrix(pooling_matrix(self.members, "mean"))
        self._join(supernode_edges)

    def __matmul__(self, z: Tensor) -> Tensor:
        return self.links @ z

    def features(self, x: Tensor) -> Tensor:
        """Return the n nodes' features, and below them the supernodes', each of which has its members' mean."""
        return torch.cat([x, self.member_means @ x])

    def pooled(self, z: Tensor) -> Tensor:
        """Return for each subgraph its members' rows, pooled. By default that is their sum."""
        return self.member_pool @ z

    def supernodes(self, z: Tensor) -> Tensor:
        """Return for each subgraph its supernode's row."""
        return z[self.num_nodes :]

    def with_label_aware_edges(
        self, z: Tensor, train_mask: Tensor, train_labels: Tensor, pairs_per_class: int = 50
    ) -> Self:
        """Return this graph with E_s (Section 3.5), for which it takes no label but the training subgraphs'.

        In each class, the most distant pairs of training subgraphs are joined. Every other subgraph is joined to the
        nearest training subgraph, of whatever class.

        Args:
            z: The pretrained embeddings, whose pooled rows are compared.
            train_mask: Whether each of the m subgraphs is for training.
            train_labels: For each training subgraph, its class's number or a row of 0 and 1.
            pairs_per_class: How many pairs of each class are joined.
        """
        is_trained = train_mask.numpy(force=True)
        if len(train_labels) != is_trained.sum():
            raise InputError("Give the labels of the training subgraphs alone, as in y[train_mask].")
        multilabel = train_labels.dim() == 2
        label_columns = train_labels if multilabel else nn.functional.one_hot(train_labels)
        problem = Problem(
            self.adjacency,
            self.members,
            features=np.zeros((self.num_nodes, 0), np.float32),
            splits=np.where(is_trained, SPLITS.index("train"), SPLITS.index("unlabelled")),
            train_labels=label_columns.numpy(force=True) > 0,
            multilabel=multilabel,
        )
        embeddings = self.pooled(z).numpy(force=True)
        pairs_of_class = partial(most_distant_pairs, count=pairs_per_class)
        graph = copy.deepcopy(self)
        graph._join(label_aware_edges(problem, embeddings, pairs_of_class, _MOST_LABEL_COLUMNS))
        return graph.to(z)

    def _join(self, supernode_edges: csr_array | None) -> None:
        """Make A from the base edges, the membership edges and these."""
        links = hybrid_adjacency(self.adjacency, self.members, supernode_edges, self.membership_edges)
        self.degrees = degrees(links)
        self.links = SparseMatrix(normalised(links), symmetric=self.membership_edges == "both")


def _adjacency_matrix(edge_index: Tensor | csr_array, edge_weight: Tensor | None, num_nodes: int) -> csr_array:
    if not isinstance(edge_index, Tensor):
        return edge_index
    sources, targets = edge_index.numpy(force=True)
    shape = (num_nodes, num_nodes)
    if edge_weight is None:
        one_way = from_pairs(sources, targets, shape)
    else:
        one_way = csr_array((edge_weight.float().numpy(force=True), (sources, targets)), shape)
    return one_way.maximum(one_way.T).tocsr()


def _membership_matrix(members: Tensor | csr_array, num_nodes: int) -> csr_array:
    if not isinstance(members, Tensor):
        return members
    subgraphs, nodes = members.numpy(force=True)
    return from_pairs(subgraphs, nodes, (int(subgraphs.max()) + 1, num_nodes))
