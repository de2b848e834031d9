"""ISNN as plain torch, for a training loop of your own. Every gradient here is autograd's.

The workflow's ISNN takes the same steps with a gradient in closed form (bilevel.py), and is several times as fast.
"""

import copy
from collections.abc import Callable
from typing import Self

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from isnn.errors import InputError
from isnn.graph.hybrid import hybrid_adjacency
from isnn.graph.label_aware import label_aware_edges
from isnn.graph.matrices import from_pairs, normalised, pooling_matrix
from isnn.graph.pairs import most_distant_pairs
from isnn.graph.problem import SPLITS, Problem
from isnn.nn.sparse import SparseMatrix

_MOST_LABEL_COLUMNS = 9


class HybridGraph(nn.Module):
    """The graph's n nodes, and then a supernode for each of the m subgraphs, which is joined to its members.

    `graph @ z` is one step along its normalised edges, for `z` with one row for each of `graph.size` = n + m nodes.

    Args:
        edge_index: The 2 × edges node numbers. An edge in either direction joins two nodes.
        members: A 2 × memberships tensor, with a subgraph's number above each of its nodes.
        num_nodes: The number n.
        edge_weight: A positive weight for each edge. By default all are 1.
    """

    def __init__(self, edge_index: Tensor, members: Tensor, num_nodes: int, edge_weight: Tensor | None = None) -> None:
        super().__init__()
        sources, targets = edge_index.numpy(force=True)
        subgraphs, nodes = members.numpy(force=True)
        shape = (num_nodes, num_nodes)
        if edge_weight is None:
            one_way = from_pairs(sources, targets, shape)
        else:
            one_way = csr_array((edge_weight.float().numpy(force=True), (sources, targets)), shape)
        self._adjacency = one_way.maximum(one_way.T).tocsr()
        self._members = from_pairs(subgraphs, nodes, (int(subgraphs.max()) + 1, num_nodes))
        self.num_nodes = num_nodes
        self.size = num_nodes + self._members.shape[0]
        self.member_sums = SparseMatrix(self._members)
        self.member_means = SparseMatrix(pooling_matrix(self._members, "mean"))
        self.links = self._links(supernode_edges=None)

    def __matmul__(self, z: Tensor) -> Tensor:
        return self.links @ z

    def features(self, x: Tensor) -> Tensor:
        """Return the n nodes' features, and below them the supernodes', each of which has its members' mean."""
        return torch.cat([x, self.member_means @ x])

    def pooled(self, z: Tensor) -> Tensor:
        """Return for each subgraph the sum of its members' rows."""
        return self.member_sums @ z[: self.num_nodes]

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
        labels = (train_labels if multilabel else nn.functional.one_hot(train_labels)).numpy(force=True) > 0
        splits = np.where(is_trained, SPLITS.index("train"), SPLITS.index("unlabelled"))
        no_features = np.zeros((self.num_nodes, 0), np.float32)
        problem = Problem(self._adjacency, self._members, no_features, splits, labels, multilabel)
        embeddings = self.pooled(z).numpy(force=True)
        edges = label_aware_edges(
            problem, embeddings, lambda group: most_distant_pairs(group, pairs_per_class), _MOST_LABEL_COLUMNS
        )
        graph = copy.deepcopy(self)
        graph.links = self._links(edges).to(z)
        return graph

    def _links(self, supernode_edges: csr_array | None) -> SparseMatrix:
        links = hybrid_adjacency(self._adjacency, self._members, supernode_edges, "both")
        return SparseMatrix(normalised(links), symmetric=True)


class ImplicitOperator(nn.Module):
    """The map f(Z) = A Z h(W) + ψ(X) of Equations 2 and 3. It is a contraction, so it has one fixed point.

    Args:
        in_features: The number of each node's features.
        width: The number of Z's columns.
        alpha: The bound on the contraction's factor, between 0 and 1.
    """

    def __init__(self, in_features: int, width: int, alpha: float = 0.95) -> None:
        super().__init__()
        self.alpha = alpha
        self.theta = nn.Parameter(nn.init.xavier_uniform_(torch.empty(in_features, width)))
        self.bias = nn.Parameter(torch.zeros(width))
        self.weight = nn.Parameter(torch.rand(width, width))

    def forward(self, z: Tensor, x: Tensor, graph: HybridGraph) -> Tensor:
        """Return f(Z). `z` has a row for each of the hybrid graph's nodes, and `x` one for each of the first n."""
        gram = self.weight.T @ self.weight
        h = self.alpha * gram / (torch.linalg.matrix_norm(gram) + 1e-5)
        psi = torch.relu(graph @ graph.features(x) @ self.theta + self.bias)
        return graph @ z @ h + psi


def bilevel_penalty(f: Callable[[Tensor], Tensor], z: Tensor, inner_steps: int = 2) -> Tensor:
    """Return g(x, Z) − g(x, Ẑ), which Algorithm 1 adds to the loss, γ times.

    Here g(x, Z) = ‖Z − f(Z)‖² / 2. The proxy Ẑ is `inner_steps` steps of f from Z, and counts as a constant.

    Args:
        f: The operator, as a function of Z alone.
        z: The embeddings, which are trained like any other parameter.
        inner_steps: The paper's K.
    """

    def g(embeddings: Tensor) -> Tensor:
        return (embeddings - f(embeddings)).square().sum() / 2

    proxy = z.detach()
    with torch.no_grad():
        for _ in range(inner_steps):
            proxy = f(proxy)
    return g(z) - g(proxy)
