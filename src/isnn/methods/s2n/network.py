"""S2N's network: a GCNII whose nodes are subgraphs."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
import torch
from scipy.sparse import block_array, csr_array, vstack
from torch import Tensor, nn

from isnn.graph.matrices import entry_rows, normalised, row_counts, scaled, with_self_loops, without_self_loops
from isnn.graph.pairs import row_blocks
from isnn.graph.problem import Problem
from isnn.methods.s2n import Params
from isnn.nn.batches import WeightedRows
from isnn.nn.layers import dropout, glorot
from isnn.nn.learner import Learner, host_generator
from isnn.nn.sparse import SparseMatrix

Graph = SparseMatrix | WeightedRows


class Translation:
    """The weights M (A + I) Mᵀ from some subgraphs to the training ones, standardised as among those, and clipped."""

    def __init__(self, problem: Problem, params: Params) -> None:
        train = problem.members[problem.rows("train")]
        self.graph, self.train_columns = with_self_loops(without_self_loops(problem.adjacency)), train.T.tocsr()
        sums = np.sum([(block.sum(), np.square(block).sum()) for block in self._counts(train)], axis=0)
        mean, square = sums / train.shape[0] ** 2
        spread = max(np.sqrt(max(square - mean**2, 0)), 1e-9)
        self.start, self.length = mean + params.threshold * spread, params.ramp * spread
        self.weighs_by_degree = params.weighs_by_degree

    def __call__(self, members: csr_array) -> csr_array:
        blocks = (np.clip((block - self.start) / self.length, 0, 1) for block in self._counts(members))
        return vstack([csr_array(block.astype(np.float32)) for block in blocks], format="csr")

    def pooling(self, members: csr_array) -> csr_array:
        """Return each member's weight in its subgraph's sum."""
        if not self.weighs_by_degree:
            return members
        touched = np.concatenate([np.count_nonzero(block, axis=1) for block in self._counts(members)])
        return scaled(members, (touched + 1) ** -0.5, row_counts(self.graph) ** 0.5)

    def _counts(self, members: csr_array) -> Iterator[np.ndarray]:
        for rows in row_blocks(members.shape[0], max(self.train_columns.shape)):
            yield (members[rows] @ self.graph @ self.train_columns).toarray().astype(np.float64)


class Gcn2Layer(nn.Module):
    """torch-geometric's GCN2Conv with shared weights, on the fast sparse product."""

    def __init__(self, width: int, params: Params, number: int) -> None:
        super().__init__()
        self.alpha, self.beta = params.alpha, math.log(params.theta / number + 1)
        self.weight = glorot(width, width)
        self.norm = nn.BatchNorm1d(width) if params.batch_norm else nn.Identity()
        self.skip = nn.Linear(width, width) if params.skip else None

    def convolve(self, values: Tensor, first: Tensor, graph: Graph) -> Tensor:
        mixed = torch.lerp(graph @ values, first, self.alpha)
        return torch.addmm(mixed, mixed, self.weight, beta=1 - self.beta, alpha=self.beta)

    def forward(self, values: Tensor, first: Tensor, graph: Graph) -> Tensor:
        result = self.norm(self.convolve(values, first, graph))
        return (result if self.skip is None else result + self.skip(values)).relu()


class EdgeDropout(nn.Module):
    """Keeps a graph on the device, and returns it without some edges, with self-loops and normalised."""

    offsets: Tensor
    rows: Tensor
    columns: Tensor
    weights: Tensor

    def __init__(self, edges: csr_array, rate: float) -> None:
        super().__init__()
        graph = with_self_loops(edges)
        self.rate = rate
        self.is_edge = entry_rows(graph) != graph.indices
        parts = {"offsets": graph.indptr, "rows": entry_rows(graph), "columns": graph.indices, "weights": graph.data}
        for name, array in parts.items():
            self.register_buffer(name, torch.from_numpy(array), persistent=False)

    def forward(self, rng: np.random.Generator) -> WeightedRows:
        is_kept = np.ones(len(self.is_edge), bool)
        is_kept[self.is_edge] = rng.random(np.count_nonzero(self.is_edge), np.float32) >= self.rate
        weights = self.weights * torch.from_numpy(is_kept).to(self.weights.device, non_blocking=True)
        thinned = WeightedRows(self.offsets, self.columns, weights)
        scale = (thinned @ weights.new_ones(len(self.offsets) - 1, 1)).ravel().rsqrt()
        return thinned._replace(weights=scale[self.rows] * scale[self.columns] * weights)


class S2n(Learner):
    """Held-out subgraphs receive from training ones and send nothing, so none affects another."""

    def __init__(self, problem: Problem, params: Params, edges_to_train: Translation) -> None:
        super().__init__(problem, params)
        self.params, self.edges_to_train = params, edges_to_train
        features = problem.features
        if params.constant_features:
            features = np.full((len(features), params.width), params.constant_features, np.float32)
        self.features, inputs = nn.Parameter(torch.tensor(features)), features.shape[1]
        self.entry = nn.Identity() if inputs == params.width else nn.Linear(inputs, params.width)
        self.layers = nn.ModuleList(Gcn2Layer(params.width, params, number + 1) for number in range(params.layers))
        self.head = nn.Linear(params.width, problem.class_count)
        self.train_members = problem.members[problem.rows("train")]
        self.train_pool = SparseMatrix(edges_to_train.pooling(self.train_members))
        self.train_edges = without_self_loops(edges_to_train(self.train_members))
        self.edge_dropout = EdgeDropout(self.train_edges, params.edge_dropout)
        val = problem.rows("val")
        self.validation = nn.ModuleList(self._joined(problem.members[val]) if len(val) else ())

    def train_epoch(self) -> tuple[Tensor, ...]:
        rng = host_generator()
        embeddings = self._encode(self.train_pool, (self.edge_dropout(rng) for _ in self.layers))
        loss = self.loss(self.head(dropout(embeddings, self.params.dropout, True)), self.targets)
        loss.backward()
        nn.utils.clip_grad_norm_(self.parameters(), self.params.gradient_clip)
        self.optimiser.step()
        self.optimiser.cut_lr_on_plateau(loss.detach(), 0.7)
        return (loss.detach(),)

    def embed(self, split: str) -> Tensor:
        if split == "train":
            return self._encode(self.train_pool, [self._graph(self.train_edges)] * len(self.layers))
        if split == "val":
            return self._encode_joined(*self.validation)
        return self.embed_new(self.problem.members[self.problem.rows(split)])

    def embed_new(self, members: csr_array) -> Tensor:
        return self._encode_joined(*self._joined(members))

    def _joined(self, members: csr_array) -> tuple[SparseMatrix, SparseMatrix]:
        """Return the pooling and the graph of the training subgraphs with these after them."""
        among_them = csr_array((members.shape[0],) * 2, dtype=np.float32)
        edges = block_array([[self.train_edges, None], [self.edges_to_train(members), among_them]], format="csr")
        pool = self.edges_to_train.pooling(vstack([self.train_members, members], format="csr"))
        return self.sparse(pool), self._graph(edges)

    def _encode_joined(self, pool: SparseMatrix, graph: SparseMatrix) -> Tensor:
        return self._encode(pool, [graph] * len(self.layers))[len(self.targets) :]

    def _encode(self, pool: SparseMatrix, graphs: Iterable[Graph]) -> Tensor:
        values = first = self.entry(pool @ self.features)
        for layer, graph in zip(self.layers, graphs, strict=True):
            values = dropout(layer(values, first, graph), self.params.dropout, self.training)
        return first + values

    def _graph(self, edges: csr_array) -> SparseMatrix:
        return self.sparse(normalised(with_self_loops(edges)))


def build(problem: Problem, params: Params) -> S2n:
    return S2n(problem, params, Translation(problem, params))
