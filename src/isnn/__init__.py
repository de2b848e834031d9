"""Classifies subgraphs of one large graph, with the Implicit Subgraph Neural Network (ISNN) and other methods.

A subgraph is given as a collection of the graph's nodes, which are its members. `SubgraphClassifier` learns from
subgraphs whose class is known, and gives a class to new ones. `load_dataset` reads a graph and its subgraphs from
files, and `make_dataset` takes them as Python objects.

Example:
    >>> import networkx as nx
    >>> import isnn
    >>> graph = nx.barbell_graph(20, 0)  # Two dense parts, with the nodes 0 to 19 and 20 to 39.
    >>> subgraphs = [[node, node + 1] for node in range(0, 40, 2)]
    >>> labels = ["left"] * 10 + ["right"] * 10
    >>> model = isnn.SubgraphClassifier("label_propagation", graph=graph).fit(subgraphs, labels)
    >>> model.predict([[0, 5, 9], [25, 30]]).tolist()
    ['left', 'right']

The names in `__all__` are the public API, and everything else may change. They are imported on first use,
so that importing the package loads neither torch nor pandas.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from isnn.classifier import Neighbour, SubgraphClassifier, load_model
    from isnn.data.dataset import Dataset
    from isnn.data.in_memory import make_dataset
    from isnn.data.loading import load_dataset
    from isnn.embedder import SubgraphEmbedder
    from isnn.errors import InputError, RunError
    from isnn.graph.problem import Problem
    from isnn.nn.hybrid_graph import HybridGraph
    from isnn.nn.isnn import ImplicitOperator, bilevel_penalty
    from isnn.nn.learner import Learner, PooledLearner
    from isnn.nn.params import MethodParams
    from isnn.nn.sparse import SparseMatrix

if sys.platform == "win32":
    raise SystemExit("isnn runs on Linux and macOS, so on Windows please use it inside WSL.")

__all__ = [
    "Dataset",
    "HybridGraph",
    "ImplicitOperator",
    "InputError",
    "Learner",
    "MethodParams",
    "Neighbour",
    "PooledLearner",
    "Problem",
    "RunError",
    "SparseMatrix",
    "SubgraphClassifier",
    "SubgraphEmbedder",
    "bilevel_penalty",
    "load_dataset",
    "load_model",
    "make_dataset",
]

_MODULES = {
    "Dataset": "data.dataset",
    "HybridGraph": "nn.hybrid_graph",
    "ImplicitOperator": "nn.isnn",
    "InputError": "errors",
    "Learner": "nn.learner",
    "MethodParams": "nn.params",
    "Neighbour": "classifier",
    "PooledLearner": "nn.learner",
    "Problem": "graph.problem",
    "RunError": "errors",
    "SparseMatrix": "nn.sparse",
    "SubgraphClassifier": "classifier",
    "SubgraphEmbedder": "embedder",
    "bilevel_penalty": "nn.isnn",
    "load_dataset": "data.loading",
    "load_model": "classifier",
    "make_dataset": "data.in_memory",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'isnn' has no attribute {name!r}")
    return getattr(import_module(f"isnn.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
