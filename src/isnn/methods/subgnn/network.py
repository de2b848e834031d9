"""SubGNN's network: three channels, each with an internal and a border half."""

from itertools import product

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch_geometric.nn import MLP
from torch_geometric.utils import scatter

from isnn.graph.problem import Problem
from isnn.methods.subgnn import Params
from isnn.methods.subgnn.anchors import HALVES, NO_NODE, subgraph_similarities
from isnn.methods.subgnn.components import Batch, Components
from isnn.methods.subgnn.walk_encoder import WalkEncoder
from isnn.nn.batches import shuffled_batches
from isnn.nn.learner import Learner, host_generator


class SubGnn(Learner):
    walks: Tensor

    def __init__(self, problem: Problem, params: Params) -> None:
        super().__init__(problem, params)
        self.params = params
        self.features = nn.Parameter(torch.tensor(problem.features))
        size = outputs = problem.features.shape[1]
        self.updates, self.readouts = nn.ModuleDict(), nn.ModuleDict()
        for channel, half, layer in product(params.channels, HALVES, range(params.layers)):
            if channel == "neighborhood":
                self.updates[f"{half}{layer}"] = nn.Linear(2 * size, size)
                outputs += size
            else:
                self.readouts[f"{channel}_{half}{layer}"] = nn.Linear(size, 1)
                outputs += params.anchor_count(channel, half)
        if "structure" in params.channels:
            self.constant("walks", np.stack([problem.precomputed[f"structure_{half}_walks"] for half in HALVES]))
            self.walk_encoder = WalkEncoder(size, params.lstm_layers, params.lstm_dropout)
        self.components = Components(problem.precomputed, len(problem.features), params)
        self._kept_batches: dict[tuple[str, torch.device], list[Batch]] = {}
        widths = [outputs, params.width, params.second_width, problem.class_count]
        self.head = MLP(widths, dropout=params.dropout, norm=None)

    def train_epoch(self) -> tuple[Tensor, ...]:
        train = self.problem.rows("train")
        shuffled = shuffled_batches(len(train), self.params.batch_size, host_generator())
        batches = self.components.batches([train[rows] for rows in shuffled], self.targets.device)
        losses = []
        for batch, targets, rows in zip(batches, self.targets_of(shuffled), shuffled, strict=True):
            loss = self.loss(self.head(self._embed(batch, self._patches())), targets, rows)
            loss.backward()
            nn.utils.clip_grad_norm_(self.parameters(), self.params.gradient_clip)
            self.optimiser.step()
            losses.append(loss.detach())
        return (torch.stack(losses).mean(),)

    def embed(self, split: str) -> Tensor:
        key = (split, self.targets.device)
        if key not in self._kept_batches:
            self._kept_batches[key] = self._in_batches(self.components, self.problem.rows(split))
        return self._embed_all(self._kept_batches[key])

    def embed_new(self, members: csr_array) -> Tensor:
        arrays = subgraph_similarities(self.problem.adjacency, members, self.problem.precomputed, self.params)
        components = Components({**self.problem.precomputed, **arrays}, len(self.features), self.params)
        return self._embed_all(self._in_batches(components.to(self.targets.device), np.arange(members.shape[0])))

    def _in_batches(self, components: Components, rows: np.ndarray) -> list[Batch]:
        size = self.params.batch_size
        return components.batches(np.split(rows, np.arange(size, len(rows), size)), self.targets.device)

    def _embed_all(self, batches: list[Batch]) -> Tensor:
        patches = self._patches()
        return torch.cat([self._embed(batch, patches) for batch in batches])

    def _patches(self) -> Tensor | None:
        """Return a tensor of half × layer × patch × features."""
        if "structure" not in self.params.channels:
            return None
        return self.walk_encoder(self._lookup(self.walks.clamp(min=0)) * (self.walks != NO_NODE).unsqueeze(-1))

    def _lookup(self, nodes: Tensor) -> Tensor:
        return self.features.index_select(0, nodes.ravel()).unflatten(0, nodes.shape)

    def _embed(self, batch: Batch, patches: Tensor | None) -> Tensor:
        outputs = self._neighborhood(batch)
        if "position" in self.params.channels:
            own = self._lookup(batch.components.position_internal_anchors[batch.subgraphs])
            outputs += self._read_out(batch, "position", "internal", own, batch.owners)
            shared = self._lookup(batch.components.position_border_anchors)
            outputs += self._read_out(batch, "position", "border", shared)
        if patches is not None:
            for half, anchors in zip(HALVES, patches, strict=True):
                outputs += self._read_out(batch, "structure", half, anchors)
        return scatter(torch.cat(outputs, dim=1), batch.owners, dim=0, dim_size=len(batch.subgraphs))

    def _neighborhood(self, batch: Batch) -> list[Tensor]:
        """Return each component's starting state, and then its state after each layer of this channel."""
        halves = HALVES if "neighborhood" in self.params.channels else ()
        summed = batch.pool.rows @ self._lookup(batch.pool.nodes)
        count = len(batch.parts)
        start, *messages = summed.split([count] + [count * self.params.layers] * len(halves))
        outputs = [start]
        for half, received in zip(halves, messages, strict=True):
            state = start
            for layer, message in enumerate(received.unflatten(0, (len(start), -1)).unbind(1)):
                state = self.updates[f"{half}{layer}"](torch.cat([state, message], dim=1)).relu()
                outputs.append(state)
        return outputs

    def _read_out(
        self, batch: Batch, channel: str, half: str, anchors: Tensor, owners: Tensor | None = None
    ) -> list[Tensor]:
        """Return one number for each anchor: ReLU(w · (similarity × anchor) + b), with no message ever formed."""
        outputs = []
        similarities = batch.similarity(channel, half).unbind(1)
        for layer, (of_layer, similarity) in enumerate(zip(anchors.unbind(-3), similarities, strict=True)):
            readout = self.readouts[f"{channel}_{half}{layer}"]
            assert isinstance(readout, nn.Linear)
            projected = of_layer @ readout.weight[0]
            if owners is not None:
                projected = projected.index_select(0, owners)
            outputs.append((similarity * projected + readout.bias).relu())
        return outputs


def build(problem: Problem, params: Params) -> SubGnn:
    return SubGnn(problem, params)
