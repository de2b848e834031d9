"""A method of your own in torch-geometric: a GIN on each subgraph's own edges, trained in mini-batches."""

import numpy as np
import torch
from pydantic import PositiveInt
from scipy.sparse import csr_array
from torch_geometric.data import Batch, Data
from torch_geometric.loader import DataLoader
from torch_geometric.nn import GIN, global_mean_pool
from torch_geometric.utils import from_scipy_sparse_matrix

import isnn


class Params(isnn.MethodParams):
    layers: PositiveInt = 2
    batch_size: PositiveInt = 32


class InducedGin(isnn.Learner):
    def __init__(self, problem: isnn.Problem, params: Params) -> None:
        super().__init__(problem, params)
        self.batch_size = params.batch_size
        self.encoder = GIN(problem.features.shape[1], params.width, params.layers)
        self.head = torch.nn.Linear(params.width, problem.class_count)
        self.graphs = self.as_graphs(problem.members)

    def as_graphs(self, members: csr_array) -> list[Data]:
        graphs = []
        for nodes in np.split(members.indices, members.indptr[1:-1]):
            edge_index, _ = from_scipy_sparse_matrix(self.problem.adjacency[nodes][:, nodes])
            graphs.append(Data(x=torch.tensor(self.problem.features[nodes]), edge_index=edge_index))
        return graphs

    def embed_batch(self, batch: Batch) -> torch.Tensor:
        batch = batch.to(self.targets.device)
        return global_mean_pool(self.encoder(batch.x, batch.edge_index), batch.batch, batch.num_graphs)

    def embed(self, split: str) -> torch.Tensor:
        return self.embed_batch(Batch.from_data_list([self.graphs[row] for row in self.problem.rows(split)]))

    def embed_new(self, members: csr_array) -> torch.Tensor:
        return self.embed_batch(Batch.from_data_list(self.as_graphs(members)))

    def train_epoch(self) -> tuple[torch.Tensor]:
        # Each graph goes with its place among the training subgraphs, which is its row of `targets`.
        pairs = [(self.graphs[row], place) for place, row in enumerate(self.problem.rows("train"))]
        losses = [
            self.step(self.embed_batch(batch), self.targets[places], places.numpy())
            for batch, places in DataLoader(pairs, self.batch_size, shuffle=True)
        ]
        return (torch.stack(losses).mean(),)


def build(problem: isnn.Problem, params: Params) -> isnn.Learner:
    return InducedGin(problem, params)
