"""SSNP's network and its views of a subgraph's neighbourhood."""

import numpy as np
import torch
from scipy.sparse import csr_array, vstack
from torch import Tensor, nn

from isnn.graph.matrices import entry_rows, from_pairs, pooling_matrix
from isnn.graph.paths import random_walks
from isnn.graph.problem import Problem
from isnn.methods.ssnp import Params
from isnn.nn.batches import Pool, pools_of, shuffled_batches
from isnn.nn.encoder import Encoder
from isnn.nn.learner import Learner, host_generator


def outside_nodes(members: csr_array, visited: np.ndarray) -> csr_array:
    """From the nodes visited for each stored entry of `members`, keep the ones outside that entry's subgraph."""
    seen = from_pairs(np.repeat(entry_rows(members), visited.shape[1]), visited.ravel(), members.shape)
    return seen - seen.multiply(members)


class Ssnp(Learner):
    saved_walks: Tensor

    def __init__(self, problem: Problem, params: Params) -> None:
        super().__init__(problem, params)
        self.params = params
        self.encoder = Encoder(problem, params)
        self.head = nn.Linear(2 * params.layers * params.width, problem.class_count)
        self.train_members = problem.members[problem.rows("train")]
        rng = host_generator()
        stored = {"ov": 0, "pv": params.views_per_epoch, "pov": params.view_pool}[params.views]
        self.stored_views = [self._draw_view(rng) for _ in range(stored)]
        # Evaluation walks belong to nodes, so a prediction is the same whenever and beside whatever it is made.
        self.evaluation_walks = self._walk(np.arange(problem.members.shape[1]), rng)
        # They are saved with the model, and used from the host's copy.
        self.register_buffer("saved_walks", torch.tensor(self.evaluation_walks))
        self._kept_pools: dict[tuple[str, torch.device], Pool] = {}
        self.register_load_state_dict_post_hook(Ssnp._take_saved_walks)

    def _take_saved_walks(self, _: object) -> None:
        self.evaluation_walks = self.saved_walks.numpy(force=True)
        self._kept_pools.clear()

    def epoch_views(self, rng: np.random.Generator) -> list[csr_array]:
        if not self.stored_views:
            return [self._draw_view(rng)]
        chosen = rng.choice(len(self.stored_views), self.params.views_per_epoch, replace=False)
        return [self.stored_views[index] for index in chosen]

    def train_epoch(self) -> tuple[Tensor, ...]:
        rng = host_generator()
        outside = vstack(self.epoch_views(rng), format="csr")
        views = shuffled_batches(outside.shape[0], self.params.batch_size, rng)
        batches = [numbers % len(self.targets) for numbers in views]
        pools = self._pools(self.train_members, outside, batches, views)
        losses = [
            self.step(self._embed(pool), targets, rows)
            for pool, targets, rows in zip(pools, self.targets_of(batches), batches, strict=True)
        ]
        loss = torch.stack(losses).mean()
        self.optimiser.cut_lr_on_plateau(loss, self.params.lr_cut)
        return (loss,)

    def embed(self, split: str) -> Tensor:
        key = (split, self.targets.device)
        if key not in self._kept_pools:
            self._kept_pools[key] = self._evaluation_pool(self.problem.members[self.problem.rows(split)])
        return self._embed(self._kept_pools[key])

    def embed_new(self, members: csr_array) -> Tensor:
        return self._embed(self._evaluation_pool(members))

    def _evaluation_pool(self, members: csr_array) -> Pool:
        outside = outside_nodes(members, self.evaluation_walks[members.indices])
        all_rows = [np.arange(members.shape[0])]
        return self._pools(members, outside, all_rows, all_rows)[0]

    def _pools(
        self, members: csr_array, outside: csr_array, batches: list[np.ndarray], views: list[np.ndarray]
    ) -> list[Pool]:
        """A batch's pool has its rows of `members`, and then its views, which are rows of `outside`."""
        pooling = pooling_matrix(vstack([members, outside], format="csr"), self.params.pooling)
        rows = [np.append(own, members.shape[0] + seen) for own, seen in zip(batches, views, strict=True)]
        return pools_of(pooling, rows, self.targets.device)

    def _embed(self, pool: Pool) -> Tensor:
        return torch.cat(self.encoder.pooled(pool).chunk(2), dim=1)

    def _draw_view(self, rng: np.random.Generator) -> csr_array:
        return outside_nodes(self.train_members, self._walk(self.train_members.indices, rng))

    def _walk(self, starts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        repeated = np.repeat(starts, self.params.walks)
        return random_walks(self.problem.adjacency, repeated, self.params.walk_length, rng).reshape(len(starts), -1)


def build(problem: Problem, params: Params) -> Ssnp:
    return Ssnp(problem, params)
