"""The node encoder of GLASS, and of SSNP, which is the same without labels.

A layer's dropout only zeroes entries. The scale that goes with it is put on the weights of the next map, which are
far fewer. Constant features stay one row for as long as all nodes are alike. That saves work, and keeps their
variance exactly 0, where the normalisation would magnify its rounding some hundred times.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import elu_, linear

from isnn.graph.matrices import normalised
from isnn.graph.problem import Problem
from isnn.nn.batches import Pool
from isnn.nn.graph_norm import GraphNorm
from isnn.nn.layers import dropout_mask, dropout_scale, glorot
from isnn.nn.params import EncoderParams
from isnn.nn.sparse import SparseMatrix


def _linear_of_two(first: Tensor, second: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """Map two matrices as if they stood side by side, without copying them there."""
    of_first, of_second = weight.split([first.shape[1], second.shape[1]], dim=1)
    return linear(first, of_first, bias).add_(linear(second, of_second))


class Maps(nn.Module):
    """A layer's two maps, for SSNP: one before aggregation and one after."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.before, self.after = nn.Linear(inputs, width), nn.Linear(width + inputs, width)
        for layer in (self.before, self.after):
            layer.weight = glorot(layer.out_features, layer.in_features)

    def transform(self, values: Tensor, scale: float, labelled: Tensor, nodes: int) -> Tensor:
        return elu_(linear(values, scale * self.before.weight, self.before.bias)).expand(nodes, -1)

    def combine(self, spread: Tensor, values: Tensor, scale: float, labelled: Tensor) -> Tensor:
        return _linear_of_two(spread, values, scale * self.after.weight, self.after.bias)


class MixedMaps(nn.Module):
    """A layer's two maps, for GLASS. Each has a twin, and a node takes `ratio` of the one for its own label."""

    def __init__(self, inputs: int, width: int, ratio: float) -> None:
        super().__init__()
        self.ratio = ratio
        self.before0, self.before1 = nn.Linear(inputs, width), nn.Linear(inputs, width)
        self.after0, self.after1 = nn.Linear(width + inputs, width), nn.Linear(width + inputs, width)

    def transform(self, values: Tensor, scale: float, labelled: Tensor, nodes: int) -> Tensor:
        zero, one = (linear(values, scale * twin.weight, twin.bias) for twin in (self.before0, self.before1))
        share_of_zero = values.new_full((nodes, 1), self.ratio).index_fill_(0, labelled, 1 - self.ratio)
        return torch.lerp(elu_(one), elu_(zero), share_of_zero)

    def combine(self, spread: Tensor, values: Tensor, scale: float, labelled: Tensor) -> Tensor:
        # These maps are linear, so mix the weights once, and correct only the few labelled rows.
        zero, one = self.after0, self.after1
        weight, bias = one.weight.lerp(zero.weight, self.ratio), one.bias.lerp(zero.bias, self.ratio)
        own_values = values.expand(len(labelled), -1) if len(values) == 1 else values.index_select(0, labelled)
        rows = torch.cat([spread.index_select(0, labelled), own_values], dim=1)
        change = linear(rows, scale * (one.weight - zero.weight), one.bias - zero.bias)
        mixed = _linear_of_two(spread, values, scale * weight, bias)
        return mixed.index_add_(0, labelled, change, alpha=2 * self.ratio - 1)


class Layer(nn.Module):
    def __init__(self, maps: Maps | MixedMaps, inputs: int, params: EncoderParams, first: bool) -> None:
        super().__init__()
        self.maps, self.rate, self.first = maps, params.dropout, first
        self.input_norm, self.norm = GraphNorm(inputs), GraphNorm(params.width)

    def forward(self, values: Tensor, graph: SparseMatrix, labelled: Tensor) -> Tensor:
        scale, values, nodes = dropout_scale(self.rate, self.training), self.input_norm(values), graph.times.shape[0]
        # ELU keeps a zero, so dropout may come before it, where it can work in place.
        if scale > 1:
            values = values if len(values) == nodes else values.repeat(nodes, 1)
            values.mul_(dropout_mask(values, self.rate))
        values = values if self.first else elu_(values)
        spread = self.norm(graph @ self.maps.transform(values, scale, labelled, nodes))
        if scale > 1:
            spread.mul_(dropout_mask(spread, self.rate))
        return self.maps.combine(spread, values, scale, labelled)


class Encoder(nn.Module):
    """Fine-tunes the node features. Returns each layer's normalised output at some nodes, for jumping knowledge."""

    def __init__(self, problem: Problem, params: EncoderParams, label_ratio: float | None = None) -> None:
        super().__init__()
        self.graph = SparseMatrix(normalised(problem.adjacency, params.aggregation), params.aggregation != "mean")
        constant = params.node_features == "constant"
        self.features = nn.Parameter(torch.randn(1, params.width) if constant else torch.tensor(problem.features))
        self.layers = nn.ModuleList()
        for index, inputs in enumerate([self.features.shape[1]] + [params.width] * (params.layers - 1)):
            maps = Maps(inputs, params.width) if label_ratio is None else MixedMaps(inputs, params.width, label_ratio)
            self.layers.append(Layer(maps, inputs, params, first=index == 0))
        self.output_norms = nn.ModuleList(GraphNorm(params.width) for _ in self.layers)

    def forward(self, nodes: Tensor) -> list[Tensor]:
        outputs, values = [], self.features
        for layer, norm in zip(self.layers, self.output_norms, strict=True):
            values = layer(values, self.graph, nodes)
            outputs.append(norm(values, nodes))
        return outputs

    def pooled(self, pool: Pool) -> Tensor:
        """Return each layer's pooled output, side by side. For GLASS, the nodes that are pooled have the label 1."""
        return pool.rows @ torch.cat(self(pool.nodes), dim=1)
