"""What the training loop needs from a method's network."""

import numpy as np
import torch
from scipy.sparse import csr_array, vstack
from torch import Tensor, nn

from isnn.errors import InputError
from isnn.graph.matrices import Pooling, pooling_matrix
from isnn.graph.problem import SPLITS, Problem
from isnn.nn.layers import classifier
from isnn.nn.optimiser import Adam
from isnn.nn.params import MethodParams
from isnn.nn.sparse import SparseMatrix


class Learner(nn.Module):
    """A network with its training step.

    It is built on the CPU, and the loop moves it. All that changes in training must be a parameter or a
    buffer, and all randomness must come from torch's generator, so that a checkpoint holds the whole state.

    Example:
        This classifies a subgraph by its size alone. A method's `build` returns such a network.

        >>> import torch
        >>> import isnn
        >>> class BySize(isnn.Learner):
        ...     def __init__(self, problem, params):
        ...         super().__init__(problem, params)
        ...         self.constant("sizes", problem.members.sum(axis=1)[:, None])
        ...         self.head = torch.nn.Linear(1, problem.class_count)
        ...
        ...     def embed(self, split):
        ...         return self.sizes[self.problem.rows(split)]
    """

    head: nn.Module
    """This turns `embed`'s rows into logits."""
    optimiser: Adam
    """The loop adds it, over all parameters, once the network is built."""
    targets: Tensor
    row_weights: Tensor
    """A column with the weight of each row of `targets`. It exists only if the problem has `train_weights`."""
    diagnostics: tuple[str, ...] = ()
    """Names for the values that `train_epoch` returns after the loss. They are recorded for each epoch."""
    capturable = False
    """Whether each epoch launches the same kernels and draws no random number. Such a method may be captured
    as a CUDA graph."""

    def __init__(self, problem: Problem, params: MethodParams) -> None:
        super().__init__()
        self.problem = problem
        self.constant("targets", problem.train_labels.astype(np.float32))
        if problem.train_weights is not None:
            self.constant("row_weights", problem.train_weights[:, None])

    def embed(self, split: str) -> Tensor:
        """Embed the subgraphs of one split.

        Args:
            split: One of `train`, `val`, `test` and `unlabelled`.

        Returns:
            One row for each of `problem.rows(split)`, in order.
        """
        raise NotImplementedError

    def embed_new(self, members: csr_array) -> Tensor:
        """Embed subgraphs that were not in the problem. No row may depend on another.

        Args:
            members: One row a subgraph, with a 1 for each of its nodes.

        Returns:
            One row for each of them.
        """
        raise InputError(
            "This method can't classify subgraphs that were not there in training. "
            "Add them to the dataset without labels, and train again."
        )

    def pooled_members(self) -> Tensor:
        """Return the embeddings of all subgraphs, which the hook `supernode_edges` is given."""
        raise NotImplementedError

    def train_epoch(self) -> tuple[Tensor, ...]:
        """Train for one epoch. By default that is one full-batch step.

        Returns:
            The loss, and then a value for each name in `diagnostics`.
        """
        return (self.step(self.embed("train"), self.targets),)

    def step(self, embeddings: Tensor, targets: Tensor, rows: np.ndarray | None = None) -> Tensor:
        """Take one step on a batch.

        Args:
            embeddings: One row for each training subgraph of the batch.
            targets: The same rows of `self.targets`.
            rows: The numbers of those rows, by which their weights are found. By default they are all rows.

        Returns:
            The loss before the step.
        """
        loss = self.loss(self.head(embeddings), targets, rows)
        loss.backward()
        self.optimiser.step()
        return loss.detach()

    def loss(self, logits: Tensor, targets: Tensor, rows: np.ndarray | None = None) -> Tensor:
        """Return the mean loss of a batch. `targets` and `rows` are as in `step`."""
        weights = None
        if self.problem.train_weights is not None:
            weights = self.row_weights if rows is None else self.row_weights[self.upload(rows)]
        if self.problem.multilabel:
            return nn.functional.binary_cross_entropy_with_logits(logits, targets, weights)
        # Cross-entropy is linear in its targets.
        return nn.functional.cross_entropy(logits, targets if weights is None else targets * weights)

    def model_state(self) -> dict[str, Tensor]:
        """Return what prediction needs: all state but the optimiser's, and buffers whose name starts with `scratch`."""
        return {
            name: value
            for name, value in self.state_dict().items()
            if not name.startswith("optimiser.") and not name.rpartition(".")[2].startswith("scratch")
        }

    def constant(self, name: str, array: np.ndarray) -> None:
        """Keep an array as a tensor that moves with the network and is not saved.

        Args:
            name: The attribute that will hold the tensor.
            array: Its values, which are copied.
        """
        self.register_buffer(name, torch.tensor(array), persistent=False)

    def upload(self, array: np.ndarray) -> Tensor:
        return torch.tensor(array).to(self.targets.device, non_blocking=True)

    def targets_of(self, batches: list[np.ndarray]) -> tuple[Tensor, ...]:
        """Return the rows of `targets` that each batch lists."""
        return self.targets[self.upload(np.concatenate(batches))].split([len(rows) for rows in batches])

    def sparse(self, matrix: csr_array) -> SparseMatrix:
        if not self.targets.is_cpu:
            # torch's CSR tensors must have sorted, distinct columns in each row.
            matrix = matrix.tocoo().tocsr()
        return SparseMatrix(matrix).to(self.targets, non_blocking=True)


class SplitMatrices(nn.Module):
    """For each split, its rows of some matrices that have one row a subgraph, one matrix above the next."""

    def __init__(self, problem: Problem, *matrices: csr_array) -> None:
        super().__init__()
        self.matrices = nn.ModuleList(
            SparseMatrix(vstack([matrix[problem.rows(split)] for matrix in matrices], format="csr")) for split in SPLITS
        )

    def forward(self, split: str, dense: Tensor) -> Tensor:
        matrix = self.matrices[SPLITS.index(split)]
        assert isinstance(matrix, SparseMatrix)
        return matrix @ dense


class PooledLearner(Learner):
    """Embed the nodes, pool each subgraph's, and classify with a 2-layer MLP. Subclasses give `embed_nodes`.

    Example:
        This learns a vector for each node. A method's `build` returns such a network.

        >>> import torch
        >>> import isnn
        >>> class NodeVectors(isnn.PooledLearner):
        ...     def __init__(self, problem, params):
        ...         super().__init__(problem, params)
        ...         self.vectors = torch.nn.Parameter(torch.randn(len(problem.features), params.width))
        ...
        ...     def embed_nodes(self):
        ...         return self.vectors
    """

    node_table: nn.Parameter | None

    def __init__(self, problem: Problem, params: MethodParams, pooling: Pooling = "sum") -> None:
        super().__init__(problem, params)
        self.pooling = pooling
        self.pool = SplitMatrices(problem, pooling_matrix(problem.members, pooling))
        self.head = classifier(params.width, params.width, problem.class_count)
        self.register_parameter("node_table", None)

    def add_node_table(self, width: int) -> None:
        """Give each node a trained row of its own, which is added to its embedding. Like ISNN's Z, it starts at 0."""
        self.node_table = nn.Parameter(torch.zeros(self.problem.members.shape[1], width))

    def with_node_table(self, embeddings: Tensor) -> Tensor:
        return embeddings if self.node_table is None else embeddings + self.node_table

    def embed_nodes(self) -> Tensor:
        """Return the embeddings of the nodes, with one row a node and `params.width` columns."""
        raise NotImplementedError

    def embed(self, split: str) -> Tensor:
        return self.pool(split, self.with_node_table(self.embed_nodes()))

    def embed_new(self, members: csr_array) -> Tensor:
        return self.sparse(pooling_matrix(members, self.pooling)) @ self.with_node_table(self.embed_nodes())


def host_generator() -> np.random.Generator:
    """Return a NumPy generator seeded from torch's, which is the one that a checkpoint holds."""
    return np.random.default_rng(int(torch.randint(2**62, ())))
