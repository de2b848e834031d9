"""A 2-layer GIN (Xu et al., 2019) on one-hot nodes, trained to tell edges from random pairs."""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from isnn.graph.matrices import entry_rows, pattern, with_self_loops, without_self_loops
from isnn.nn.sparse import SparseMatrix


class LinkGin(nn.Module):
    edges: Tensor

    def __init__(self, adjacency: csr_array, width: int) -> None:
        super().__init__()
        links = with_self_loops(pattern(without_self_loops(adjacency)))
        self.sum_neighbours = SparseMatrix(links, symmetric=True)
        # A node with no edge is paired with itself alone, which teaches nothing and harms nothing.
        self.register_buffer("edges", torch.from_numpy(np.stack([entry_rows(links), links.indices])), False)
        # The first layer's linear map of one-hot inputs is a table with a row for each node.
        self.table = nn.Parameter(0.1 * torch.randn(adjacency.shape[0], width))
        self.first = nn.Sequential(nn.LayerNorm(width), nn.ReLU(), nn.Linear(width, width))
        self.second = nn.Sequential(nn.LayerNorm(width), nn.ReLU(), nn.Linear(width, width))
        self.log_scale, self.offset = nn.Parameter(torch.tensor(1.5)), nn.Parameter(torch.tensor(0.0))

    def forward(self) -> Tensor:
        """Unit rows. With LayerNorm, this keeps sums over a hub's neighbours from swamping all other nodes."""
        hidden = self.first(self.sum_neighbours @ self.table)
        output = self.second(self.sum_neighbours @ (hidden - hidden.mean(0)))
        return nn.functional.normalize(output - output.mean(0))

    def loss(self, samples: int) -> Tensor:
        nodes, device = self.forward(), self.table.device
        source, target = self.edges[:, torch.randint(self.edges.shape[1], (samples,), device=device)].long()
        stranger = torch.randint(len(nodes), (samples,), device=device)
        rows = nodes.index_select(0, torch.cat([source, target, stranger])).unflatten(0, (3, -1))
        first, second, other = rows.unbind()
        real, fake = (self.log_scale.exp() * (first * end).sum(1) + self.offset for end in (second, other))
        return nn.functional.softplus(-real).mean() + nn.functional.softplus(fake).mean()
