"""All that a method is allowed to see."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

SPLITS = ("train", "val", "test", "unlabelled")


@dataclass(frozen=True)
class Problem:
    """All that a method may see: a graph of n nodes, m subgraphs of it, and the labels of the training subgraphs alone.

    isnn makes one for each run, and gives it to the method's `build` or `estimator`.

    Example:
        >>> import numpy as np
        >>> from scipy.sparse import csr_array
        >>> import isnn
        >>> edges, members = csr_array([[0.0, 1.0], [1.0, 0.0]]), csr_array([[1.0, 0.0], [0.0, 1.0], [1.0, 1.0]])
        >>> splits, train_labels = np.array([0, 0, 2]), np.eye(2, dtype=bool)
        >>> problem = isnn.Problem(edges, members, np.ones((2, 4), np.float32), splits, train_labels, multilabel=False)
        >>> problem.members[problem.rows("test")].toarray()
        array([[1., 1.]])
    """

    adjacency: csr_array
    """The graph is a symmetric n × n matrix with positive weights."""
    members: csr_array
    """This m × n matrix has a 1 where a subgraph has a node."""
    features: np.ndarray
    """Each node has one row of float32 features."""
    splits: np.ndarray
    """Each subgraph has an index into SPLITS."""
    train_labels: np.ndarray
    """This has a row of booleans for each of rows("train"), and a column for each class that occurs in training."""
    multilabel: bool
    supernode_edges: csr_array | None = None
    """Once E_s has been built, this holds it as a symmetric m × m matrix."""
    precomputed: Mapping[str, np.ndarray] = field(default_factory=dict)
    """This holds what the method's `precompute` hook returned."""
    train_groups: np.ndarray | None = None
    """Where subgraphs are grouped, this has a number for each of rows("train"). A split must keep a group whole."""
    train_weights: np.ndarray | None = None
    """Where subgraphs are weighted, this says how much each of rows("train") counts. Each is above 0, and near 1."""
    arrows: csr_array | None = None
    """Where the graph is directed, this n × n matrix has the edges from each row's node, with their weights."""
    covariates: np.ndarray | None = None
    """Where there are covariates, each subgraph has a row of them. A category is a number from 0, and a gap is NaN."""
    is_category: tuple[bool, ...] = ()
    """This says of each covariate whether it holds categories."""
    edge_repeats: csr_array | None = None
    """Where edges repeat, this n × n matrix has how often each occurs after its first time. It has their direction."""
    train_families: np.ndarray | None = None
    """Where relatives lie in different groups, this has a number for each of rows("train") that relatives share."""

    def __post_init__(self) -> None:
        for array in (self.features, self.splits, self.train_labels):
            array.setflags(write=False)

    @cached_property
    def reversed_arrows(self) -> csr_array:
        """Each node's row has the edges that end at it. Only a directed graph has this."""
        assert self.arrows is not None
        return self.arrows.T.tocsr()

    @cached_property
    def reversed_edge_repeats(self) -> csr_array:
        assert self.edge_repeats is not None
        return self.edge_repeats.T.tocsr()

    @property
    def class_count(self) -> int:
        return self.train_labels.shape[1]

    def rows(self, split: str) -> np.ndarray:
        """Return the row numbers of the subgraphs in `train`, `val`, `test` or `unlabelled`."""
        return np.flatnonzero(self.splits == SPLITS.index(split))

    def held_out_rows(self) -> np.ndarray:
        return np.flatnonzero(self.splits != SPLITS.index("train"))
