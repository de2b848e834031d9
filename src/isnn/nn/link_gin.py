"""The network that pretrains node features."""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn.functional import linear, normalize, softplus

from isnn.graph.matrices import entry_rows, pattern, with_self_loops, without_self_loops
from isnn.nn.sparse import SparseMatrix


class _CentredLinear(nn.Linear):
    """A linear map of the rows, less its mean over them. That cancels the layer's bias."""

    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, -self.weight @ input.mean(0))


class LinkGin(nn.Module):
    """A 2-layer GIN (Xu et al., 2019) on one-hot nodes, trained to tell edges from random pairs."""

    edges: Tensor

    def __init__(self, adjacency: csr_array, width: int) -> None:
        super().__init__()
        links = with_self_loops(pattern(without_self_loops(adjacency)))
        self.sum_neighbours = SparseMatrix(links, symmetric=True)
        # A node with no edge is paired with itself alone, which teaches nothing and harms nothing.
        self.register_buffer("edges", torch.from_numpy(np.stack([entry_rows(links), links.indices])), False)
        # The first layer's linear map of one-hot inputs is a table with a row for each node.
        self.table = nn.Parameter(0.1 * torch.randn(adjacency.shape[0], width))
        self.first = nn.Sequential(nn.LayerNorm(width), nn.ReLU(inplace=True), _CentredLinear(width, width))
        self.second = nn.Sequential(nn.LayerNorm(width), nn.ReLU(inplace=True), _CentredLinear(width, width))
        self.log_scale, self.offset = nn.Parameter(torch.tensor(1.5)), nn.Parameter(torch.tensor(0.0))

    def forward(self) -> Tensor:
        """Return rows of unit length. With LayerNorm, this keeps hubs from swamping all other nodes."""
        hidden = self.first(self.sum_neighbours @ self.table)
        return normalize(self.second(self.sum_neighbours @ hidden))

    def loss(self, samples: int) -> Tensor:
        """Draw so many edges, and for each a random stranger. An edge's ends should have the greater cosine."""
        rows = self.forward()
        drawn = torch.randint(self.edges.shape[1], (samples,), device=rows.device)
        sources, targets = self.edges[:, drawn].long()
        strangers = torch.randint(len(rows), (samples,), device=rows.device)
        source_rows = rows.index_select(0, sources)

        def logits(others: Tensor) -> Tensor:
            cosines = (source_rows * rows.index_select(0, others)).sum(1)
            return self.log_scale.exp() * cosines + self.offset

        return softplus(-logits(targets)).mean() + softplus(logits(strangers)).mean()
