"""The network that pretrains node features."""

from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn.functional import embedding, embedding_bag, linear, normalize, softplus

from isnn.graph.matrices import entry_rows, pattern, with_self_loops, without_self_loops
from isnn.nn.sparse import SparseMatrix

# The rows of so many pairs stay in the processor's cache.
_PAIRS_AT_ONCE = 2048


class _CentredLinear(nn.Linear):
    """A linear map of the rows, less its mean over them. That cancels the layer's bias."""

    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, -self.weight @ input.mean(0))


class _PairCosines(torch.autograd.Function):
    """Return the cosine of each source's row with that of each of its `ends`.

    The gradient is a sparse product, so no matrix with a row for each pair is kept, filled or scattered for it.
    """

    @staticmethod
    def forward(ctx: Any, nodes: Tensor, sources: Tensor, ends: Tensor) -> Tensor:
        blocks = zip(sources.split(_PAIRS_AT_ONCE), ends.split(_PAIRS_AT_ONCE, dim=1), strict=True)
        products = torch.cat([embedding(others, nodes).mul_(embedding(own, nodes)).sum(2) for own, others in blocks], 1)
        inverse = nodes.norm(dim=1).clamp(min=1e-12).reciprocal()
        scales = inverse.take(sources) * inverse.take(ends)
        ctx.save_for_backward(nodes, sources, ends, inverse, scales, cosines := products * scales)
        return cosines

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        nodes, sources, ends, inverse, scales, cosines = ctx.saved_tensors
        first, second, itself = sources.repeat(len(ends)), ends.ravel(), torch.arange(len(nodes), device=nodes.device)
        receivers, order = torch.cat([first, second, itself]).int().sort(stable=True)
        offsets = torch.searchsorted(receivers, itself.int())
        # A row moves towards its partners, less the part of that which lies along the row itself.
        shares = torch.cat([(gradient * cosines).ravel().repeat(2), torch.zeros_like(inverse)])
        along = embedding_bag(order, shares[:, None], offsets, mode="sum")[:, 0]
        weights = torch.cat([(gradient * scales).ravel().repeat(2), -along * inverse.square()]).take(order)
        senders = torch.cat([second, first, itself]).take(order)
        return embedding_bag(senders, nodes, offsets, mode="sum", per_sample_weights=weights), None, None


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
        return normalize(self._rows())

    def _rows(self) -> Tensor:
        return self.second(self.sum_neighbours @ self.first(self.sum_neighbours @ self.table))

    def loss(self, samples: int) -> Tensor:
        nodes, device = self._rows(), self.table.device
        source, target = self.edges[:, torch.randint(self.edges.shape[1], (samples,), device=device)].long()
        stranger = torch.randint(len(nodes), (samples,), device=device)
        cosines = _PairCosines.apply(nodes, source, torch.stack([target, stranger]))
        real, fake = self.log_scale.exp() * cosines + self.offset
        return softplus(-real).mean() + softplus(fake).mean()
