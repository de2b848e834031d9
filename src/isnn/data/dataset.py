"""A whole dataset, held-out labels included, and its stored form."""

import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from scipy.sparse import csr_array

from isnn.data.groups import families
from isnn.data.kinship import Kinship
from isnn.data.parts import USUAL_FOLDS, drawn_folds
from isnn.data.relatives import Links
from isnn.graph.matrices import from_pairs, row_counts
from isnn.graph.problem import SPLITS, Problem
from isnn.io.files import Arrays, digest, read_arrays, write_arrays
from isnn.io.migrations import upgrade_dataset_info
from isnn.io.settings import Value
from isnn.readers.covariates import Covariate, Covariates
from isnn.readers.graph import EdgeReading, Graph

if TYPE_CHECKING:
    from torch_geometric.data import Data

_OPTIONAL_ARRAYS = ("features", "groups", "weights", "folds")


class Grouping(Value):
    """Says how a dataset's groups and held-out rows came about. It is not hashed."""

    origin: Literal["column", "folds", "relatives", "none"] = "none"
    column: str = "group"
    """The name of the user's column of groups."""
    fold_names: tuple[str, ...] = ()
    own_test_rows: bool = False
    """Whether the user's data says which rows are tested, by a column of splits or of times."""
    tested_from: str | None = None
    """Where the latest subgraphs are the test rows, this is the earliest of their times, as it was written."""
    left_out: int = 0
    """How many labelled subgraphs training leaves out, as they are relatives of test rows or in their groups."""
    parted: int = 0
    """How many subgraphs have a relative in another group, or in another of the user's folds."""
    inseparable: tuple[str, ...] = ()
    """The classes that are in effect one group, of which the data has no unrelated subgraphs to test on."""
    grouplike_column: str | None = None
    """An unused column whose values repeat and nearly fix the label."""
    grouplike_values: int = 0
    """How many values that column has."""
    parts_grouplike_column: bool = False

    @property
    def has_given_test_rows(self) -> bool:
        """Whether a column of splits names the test rows. Training then keeps their relatives."""
        return self.own_test_rows and self.tested_from is None


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A graph and its subgraphs, with their labels and their splits. Make one with `load_dataset` or `make_dataset`.

    `SubgraphClassifier.fit` takes it. Of its attributes, only these will stay as they are in later releases.

    Attributes:
        node_ids: The nodes' ids, as text.
        subgraph_ids: The subgraphs' names, as text.
        classes: The classes' names, as text.
        task: `"binary"`, `"multiclass"`, or `"multilabel"` if a training subgraph has several labels.

    Example:
        >>> import networkx as nx
        >>> import isnn
        >>> dataset = isnn.make_dataset(nx.path_graph(8), [[0, 1], [2, 3], [4, 5], [6, 7]], ["a", "a", "b", "b"])
        >>> dataset.subgraph_ids, dataset.classes, dataset.task
        (('0', '1', '2', '3'), ('a', 'b'), 'binary')
        >>> dataset.summary()["edges"]
        7
        >>> dataset.to_pyg().members  # A subgraph's number stands above each of its nodes.
        tensor([[0, 0, 1, 1, 2, 2, 3, 3],
                [0, 1, 2, 3, 4, 5, 6, 7]])
    """

    node_ids: tuple[str, ...]
    adjacency: csr_array
    subgraph_ids: tuple[str, ...]
    members: csr_array
    classes: tuple[str, ...]
    labels: np.ndarray
    splits: np.ndarray
    features: np.ndarray | None = None
    groups: np.ndarray | None = None
    """Where subgraphs are grouped, this has a number for each. No split of the training rows parts a group."""
    weights: np.ndarray | None = None
    """Where subgraphs are weighted, this says how much each counts. Those of the labelled ones have a mean of 1."""
    folds: np.ndarray | None = None
    """Where the user gave folds, this has each subgraph's, or -1."""
    dropped: np.ndarray | None = None
    """Where members that the graph lacks were left out, this has their number for each subgraph. It is not hashed."""
    grouping: Grouping = field(default_factory=Grouping)
    arrows: csr_array | None = None
    """Where the graph is directed, this has its edges from each row's node. `adjacency` is symmetric all the same."""
    edge_reading: EdgeReading = field(default_factory=EdgeReading)
    covariates: Covariates | None = None
    edge_repeats: csr_array | None = None
    """Where the graph's file repeats edges, this says how often each occurs after its first time."""
    kinship: Kinship | None = None
    """Unless splits are to be random, this says which subgraphs are related. It is stored only if `parts_relatives`."""

    @property
    def parts_relatives(self) -> bool:
        """Whether some relatives are not held out together, so that training must leave out those of tested rows."""
        return self.kinship is not None and self.grouping.parted > 0

    @property
    def graph(self) -> Graph:
        return Graph(self.node_ids, self.adjacency, self.arrows, self.edge_reading, self.edge_repeats)

    @cached_property
    def multilabel(self) -> bool:
        """The training rows alone decide this, as it chooses the loss."""
        return bool((self.labels[self.rows("train")].sum(axis=1) > 1).any())

    @property
    def task(self) -> str:
        return "multilabel" if self.multilabel else "binary" if len(self.classes) == 2 else "multiclass"

    @cached_property
    def trained_classes(self) -> np.ndarray:
        """The classes that occur in training. A method is not even told that there are others."""
        return np.flatnonzero(self.labels[self.rows("train")].any(axis=0))

    @property
    def known_labels(self) -> np.ndarray:
        """The labels of the training and validation rows, on which choices may be made."""
        return self.labels[np.union1d(self.rows("train"), self.rows("val"))]

    @cached_property
    def sha256(self) -> str:
        return digest(*self._arrays().values())

    def rows(self, split: str) -> np.ndarray:
        return np.flatnonzero(self.splits == SPLITS.index(split))

    def summary(self) -> dict[str, Any]:
        """Return the sizes, the task, the classes, the splits and the hash, as `isnn inspect --json` prints them."""
        self_loops = int(np.count_nonzero(self.adjacency.diagonal()))
        sizes = row_counts(self.members)
        counts = {split: len(self.rows(split)) for split in SPLITS}
        return {
            "nodes": len(self.node_ids),
            "edges": (int(self.adjacency.nnz) + self_loops) // 2,
            "self_loops": self_loops,
            "weighted": bool((self.adjacency.data != 1).any()),
            "directed": self.arrows is not None,
            "subgraphs": len(self.subgraph_ids),
            "subgraph_size": {"min": int(sizes.min()), "mean": float(sizes.mean()), "max": int(sizes.max())},
            "task": self.task,
            "classes": list(self.classes),
            "class_sizes": self.labels.sum(axis=0).tolist(),
            "unlabelled": counts.pop("unlabelled"),
            "splits": counts,
            "features": None if self.features is None else self.features.shape[1],
            "covariates": [] if self.covariates is None else self.covariates.names,
            "sha256": self.sha256,
            "sha256_without_groups": self.as_the_papers_methods_see_it().sha256,
        }

    def to_pyg(self) -> "Data":
        """Return the graph as torch-geometric's `Data`, with the subgraphs, their labels, their splits and their folds.

        Nodes, subgraphs and classes are numbered as in `node_ids`, `subgraph_ids` and `classes`. docs/library.md has
        each attribute.
        """
        # Only this needs torch, whose import would more than double the time of `isnn inspect`.
        import torch
        from torch_geometric.data import Data

        edges = (self.adjacency if self.arrows is None else self.arrows).tocoo()
        is_labelled = self.labels.sum(axis=1) > 0
        has_several_labels = (self.labels.sum(axis=1) > 1).any()
        one_class_each = np.where(is_labelled, self.labels.argmax(axis=1), -1)
        arrays = {
            "edge_index": np.array(edges.coords, np.int64),
            "edge_weight": edges.data,
            "x": self.features,
            "members": np.array(self.members.tocoo().coords, np.int64),
            "y": self.labels.astype(np.float32) if has_several_labels else one_class_each,
            **{f"{split}_mask": self.splits == SPLITS.index(split) for split in ("train", "val", "test")},
            "fold": self._usual_folds(is_labelled).astype(np.int64),
            "group": None if self.groups is None else self.groups.astype(np.int64),
        }
        tensors = {name: torch.tensor(array) for name, array in arrays.items() if array is not None}
        return Data(num_nodes=len(self.node_ids), **tensors)

    def _usual_folds(self, is_labelled: np.ndarray) -> np.ndarray:
        """Return the user's folds, or else those that the workflow draws by default."""
        if self.folds is not None:
            return self.folds
        groups = None if self.groups is None else self.groups[is_labelled]
        folds = np.full(len(self.labels), -1)
        folds[is_labelled] = drawn_folds(self.labels[is_labelled], groups, USUAL_FOLDS, seed=0)
        return folds

    def problem(self, features: np.ndarray) -> Problem:
        train_labels = self.labels[np.ix_(self.rows("train"), self.trained_classes)]
        groups = None if self.groups is None else self.groups[self.rows("train")]
        parts = (self.adjacency, self.members, features, self.splits.copy(), train_labels, self.multilabel)
        weights = None if self.weights is None else self.weights[self.rows("train")]
        problem = Problem(
            *parts, train_groups=groups, train_weights=weights, arrows=self.arrows, edge_repeats=self.edge_repeats
        )
        if self.kinship is not None and self.parts_relatives and self.grouping.origin != "relatives":
            of_all_rows = np.full(len(self.labels), -1)
            of_all_rows[self.kinship.rows] = families(self.kinship)
            problem = replace(problem, train_families=of_all_rows[self.rows("train")])
        if self.covariates is None:
            return problem
        return replace(problem, covariates=self.covariates.values, is_category=self.covariates.is_category)

    def as_the_papers_methods_see_it(self) -> Self:
        """Return the dataset with the same splits, but with no groups, folds, direction, repeats or covariates."""
        parts = ("groups", "folds", "kinship", "arrows", "edge_repeats", "covariates")
        if all(getattr(self, name) is None for name in parts):
            return self
        return replace(self, groups=None, folds=None, kinship=None, arrows=None, edge_repeats=None, covariates=None)

    def with_val_and_test_swapped(self) -> Self:
        order = [SPLITS.index(name) for name in ("train", "test", "val", "unlabelled")]
        return replace(self, splits=np.array(order, np.int8)[self.splits])

    def random_folds(self, count: int, seed: int) -> np.ndarray:
        """Deal the labelled subgraphs, or their groups, into folds by chance alone. Labels have no part in it."""
        rows = np.flatnonzero(self.labels.any(axis=1))
        units = np.unique(rows if self.groups is None else self.groups[rows], return_inverse=True)[1]
        folds = np.full(len(self.labels), -1)
        folds[rows] = np.random.default_rng(seed).permutation(units.max() + 1)[units] % count
        return folds

    def with_fold_held_out(self, folds: np.ndarray, fold: int, validates: bool = True) -> Self:
        """That fold is the test split, the next one validates if any does, and the others train.

        A fold of -1 takes no part.
        """
        places = [folds < 0, folds == fold, validates & (folds == (fold + 1) % (folds.max() + 1))]
        splits = np.select(
            places, [SPLITS.index(name) for name in ("unlabelled", "test", "val")], SPLITS.index("train")
        )
        dataset = replace(self, splits=splits.astype(np.int8))
        return dataset.without_relatives_of_test_rows() if self.parts_relatives else dataset

    def without_relatives_of_test_rows(self) -> Self:
        """Leave out of training the rows that are related to a test row. They are predicted, like unlabelled ones."""
        assert self.kinship is not None
        is_left_out = self.kinship.related(self.splits == SPLITS.index("train"), self.splits == SPLITS.index("test"))
        splits = self.splits.copy()
        splits[is_left_out] = SPLITS.index("unlabelled")
        return replace(self, splits=splits, grouping=self.grouping.replace(left_out=int(is_left_out.sum())))

    def with_held_out_labels_shuffled(self, seed: int) -> Self:
        """This is the audit's control: nothing about a held-out subgraph can predict its label any more."""
        rows = np.union1d(self.rows("val"), self.rows("test"))
        labels = self.labels.copy()
        labels[rows] = labels[np.random.default_rng(seed).permutation(rows)]
        return replace(self, labels=labels)

    def with_graph_shuffled(self, seed: int) -> Self:
        """Return the dataset with the nodes at random places of its graph, so that the edges say nothing about them."""
        places = np.random.default_rng(seed).permutation(len(self.node_ids))
        return replace(self, **{name: edges[places][:, places].sorted_indices() for name, edges in self._edges.items()})

    def with_covariates_and_sizes_alone(self) -> Self:
        """Return the dataset in which every subgraph is the same one node, and its size is one more covariate."""
        assert self.covariates is not None
        columns = (*self.covariates.columns, Covariate(name="size of the subgraph"))
        covariates = Covariates(columns, np.column_stack([self.covariates.values, row_counts(self.members)]))
        rows = np.arange(len(self.subgraph_ids))
        members = from_pairs(rows, np.zeros_like(rows), (len(rows), 2))
        one_edge = from_pairs(np.array([0, 1]), np.array([1, 0]), (2, 2))
        no_graph = replace(self, node_ids=("0", "1"), adjacency=one_edge, arrows=None, edge_repeats=None)
        return replace(no_graph, features=None, members=members, covariates=covariates)

    def __repr__(self) -> str:
        return f"<Dataset: {len(self.node_ids)} nodes, {len(self.subgraph_ids)} subgraphs, {self.task}>"

    @property
    def _edges(self) -> dict[str, Any]:
        matrices = {"adjacency": self.adjacency, "arrows": self.arrows, "edge_repeats": self.edge_repeats}
        return {name: matrix for name, matrix in matrices.items() if matrix is not None}

    def _arrays(self) -> Arrays:
        names = json.dumps([self.node_ids, self.subgraph_ids, self.classes]).encode()
        arrays = {"names": np.frombuffer(names, np.uint8), "labels": self.labels, "splits": self.splits}
        arrays |= sparse_arrays("adjacency", self.adjacency) | sparse_arrays("members", self.members)
        if self.arrows is not None:
            arrays |= sparse_arrays("arrows", self.arrows)
        if self.edge_repeats is not None:
            arrays |= sparse_arrays("edge_repeats", self.edge_repeats)
        if self.covariates is not None:
            columns = json.dumps([column.model_dump() for column in self.covariates.columns]).encode()
            arrays |= {"covariates.columns": np.frombuffer(columns, np.uint8), "covariates": self.covariates.values}
        if self.kinship is not None and self.parts_relatives:
            arrays |= _kinship_arrays(self.kinship)
        optional = {name: getattr(self, name) for name in _OPTIONAL_ARRAYS}
        return arrays | {name: array for name, array in optional.items() if array is not None}


def sparse_arrays(name: str, matrix: csr_array) -> Arrays:
    return {
        f"{name}.data": matrix.data.astype(np.float32, copy=False),
        f"{name}.indices": matrix.indices.astype(np.int32, copy=False),
        f"{name}.indptr": matrix.indptr.astype(np.int32, copy=False),
    }


def sparse_from(arrays: Arrays, name: str, columns: int) -> csr_array:
    data, indices, indptr = (arrays[f"{name}.{part}"] for part in ("data", "indices", "indptr"))
    return csr_array((data, indices, indptr), shape=(len(indptr) - 1, columns))


def _kinship_arrays(kinship: Kinship) -> Arrays:
    """A control has other members than the subgraphs', so the kinship keeps its own."""
    rows = np.array([kinship.rows, kinship.given, kinship.crowds], np.int32)
    links = np.array([kinship.links.first, kinship.links.second], np.int32)
    arrays = {"kinship.rows": rows, "kinship.links": links, "kinship.jaccard": kinship.links.jaccard}
    return arrays | sparse_arrays("kinship.members", kinship.members)


def _kinship_from(arrays: Arrays) -> Kinship:
    rows, given, crowds = arrays["kinship.rows"]
    first, second = arrays["kinship.links"]
    members = sparse_from(arrays, "kinship.members", arrays["kinship.members.indices"].max() + 1)
    return Kinship(rows, members, given, crowds, Links(first, second, arrays["kinship.jaccard"]))


def write_prepared(path: Path, dataset: Dataset) -> None:
    """Store a dataset with its summary, so that no later reader has to hash it again."""
    arrays = dataset._arrays()
    if dataset.dropped is not None:
        arrays["dropped"] = dataset.dropped
    accounts = {name: getattr(dataset, name).model_dump(mode="json") for name in ("grouping", "edge_reading")}
    write_arrays(path, arrays, {"summary": dataset.summary(), **accounts})


def read_prepared(path: Path) -> Dataset:
    arrays, stored_info = read_arrays(path)
    info = upgrade_dataset_info(stored_info)
    node_ids, subgraph_ids, classes = (tuple(names) for names in json.loads(arrays["names"].tobytes()))
    adjacency, members = (sparse_from(arrays, name, len(node_ids)) for name in ("adjacency", "members"))
    covariates = None
    if "covariates" in arrays:
        columns = map(Covariate.model_validate, json.loads(arrays["covariates.columns"].tobytes()))
        covariates = Covariates(tuple(columns), arrays["covariates"])
    dataset = Dataset(
        node_ids,
        adjacency,
        subgraph_ids,
        members,
        classes,
        arrays["labels"],
        arrays["splits"],
        **{name: arrays.get(name) for name in (*_OPTIONAL_ARRAYS, "dropped")},
        grouping=Grouping.model_validate(info["grouping"]),
        arrows=sparse_from(arrays, "arrows", len(node_ids)) if "arrows.data" in arrays else None,
        edge_reading=EdgeReading.model_validate(info["edge_reading"]),
        covariates=covariates,
        edge_repeats=sparse_from(arrays, "edge_repeats", len(node_ids)) if "edge_repeats.data" in arrays else None,
        kinship=_kinship_from(arrays) if "kinship.rows" in arrays else None,
    )
    if sha256 := info["summary"]["sha256"]:
        vars(dataset)["sha256"] = sha256
    return dataset
