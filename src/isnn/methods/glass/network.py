"""GLASS's network and its batches."""

import numpy as np
import torch
from scipy.sparse import csr_array, vstack
from torch import Tensor, nn

from isnn.graph.matrices import pooling_matrix
from isnn.graph.problem import Problem
from isnn.methods.glass import Params
from isnn.nn.batches import Pool, pools_of, shuffled_batches
from isnn.nn.encoder import Encoder
from isnn.nn.learner import Learner, host_generator


class Glass(Learner):
    """A node's label is 1 if it is in any subgraph of the batch."""

    def __init__(self, problem: Problem, params: Params) -> None:
        super().__init__(problem, params)
        self.params = params
        self.encoder = Encoder(problem, params, params.label_ratio)
        self.head = nn.Linear(params.layers * params.width, problem.class_count)
        self.pooling = pooling_matrix(problem.members, params.pooling)
        self.train_pooling = self.pooling[problem.rows("train")]
        self._kept_batches: dict[tuple[str, torch.device], tuple[list[Pool], Tensor]] = {}

    def train_epoch(self) -> tuple[Tensor, ...]:
        count, size = len(self.targets), self.params.batch_size
        # A last, short batch is left out, as its nodes would see fewer labels.
        batches = shuffled_batches(count, size, host_generator())[: max(1, count // size)]
        pools = pools_of(self.train_pooling, batches, self.targets.device)
        losses = [
            self.step(self.encoder.pooled(pool), targets, rows)
            for pool, targets, rows in zip(pools, self.targets_of(batches), batches, strict=True)
        ]
        loss = torch.stack(losses).mean()
        self.optimiser.cut_lr_on_plateau(loss, self.params.lr_cut)
        return (loss,)

    def embed(self, split: str) -> Tensor:
        device = self.targets.device
        if (split, device) not in self._kept_batches:
            rows = self.problem.rows(split)
            batches = self._fixed_batches(len(rows))
            pools = pools_of(self.pooling[rows], batches, device)
            self._kept_batches[split, device] = pools, self.upload(np.argsort(np.concatenate(batches)))
        pools, places = self._kept_batches[split, device]
        return torch.cat([self.encoder.pooled(pool) for pool in pools])[places]

    def embed_new(self, members: csr_array) -> Tensor:
        """Each new subgraph joins the same batch of training subgraphs, at the cost of one pass each."""
        company = self.train_pooling[self._fixed_batches(len(self.targets))[0][1:]]
        pooling = vstack([company, pooling_matrix(members, self.params.pooling)], format="csr")
        embeddings = []
        for row in range(company.shape[0], pooling.shape[0]):
            (pool,) = pools_of(pooling, [np.append(row, np.arange(company.shape[0]))], self.targets.device)
            embeddings.append(self.encoder.pooled(pool)[0].clone())
        return torch.stack(embeddings)

    def _fixed_batches(self, count: int) -> list[np.ndarray]:
        # Not the file's order, which may follow the labels.
        return shuffled_batches(count, self.params.batch_size, np.random.default_rng(0))


def build(problem: Problem, params: Params) -> Glass:
    return Glass(problem, params)
