"""The estimator's parameters and its training."""

import os
import tempfile
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

from sklearn.base import BaseEstimator, ClassifierMixin

from isnn.classifier.answering import Answering
from isnn.classifier.keywords import also_named
from isnn.data.dataset import Dataset
from isnn.data.folds import with_validation_rows
from isnn.data.given_subgraphs import GivenSubgraphs
from isnn.data.graph_objects import graph_and_features, node_features
from isnn.data.label_form import LabelForm
from isnn.data.subgraph_objects import Subgraphs
from isnn.errors import InputError
from isnn.io.settings import suggestion
from isnn.methods.registry import ResolvedMethod, load, resolve
from isnn.readers.options import ReadOptions, Repeats, UnknownNodes
from isnn.runs.fitting import FitOptions, fit, identity_of, refuse_if_diverged
from isnn.runs.later_graph import later_options, on_later_graph
from isnn.runs.run import Resources, Run


def _method_name(method: Any) -> str:
    if not isinstance(method, str | PathLike):
        raise InputError(f"method takes a method's name or the path of its Python file, not {method!r}.")
    return os.fspath(method)


class SubgraphClassifier(Answering, ClassifierMixin, BaseEstimator):
    """Learns from labelled subgraphs of a graph, and classifies new ones. It is a scikit-learn estimator.

    A subgraph is a collection of the graph's nodes, which are called its members. What is predicted for one does not
    depend on the other subgraphs of the call, apart from rounding.

    There are two ways to train. Give the graph here, and call `fit(subgraphs, labels)`. Or call `fit(dataset)` with
    what `load_dataset` or `make_dataset` returned, which has its own graph.

    Args:
        method: The name of a built-in method, which `isnn methods` lists, or the path of your own method's Python file.
        graph: For `fit(X, y)`: a networkx graph, a torch-geometric `Data`, a square SciPy matrix, or a
            `Dataset`, whose graph and node features are used.
        features: For `fit(X, y)`: node features, as `make_dataset` takes them.
        unknown_nodes: What to do with a member that is not in the graph. `"error"` refuses it, and `"drop"` leaves it
            out. `"isolate"` adds it to the graph with no edge in `fit`, and leaves it out when predicting.
        directed: Whether the graph's edges have a direction. By default the graph's own type decides.
        repeats: What to do with several edges between the same two nodes. They may count `"once"`, or become one edge
            with the `"sum"` or the `"max"` of their weights. By default `auto` sees how many there are, and for other
            methods they count once.
        covariates: For `fit(X, y)`: further columns of X to predict from, such as `["age", "sex"]`. X is then a
            DataFrame with the subgraphs in the column `nodes`. New subgraphs need the same columns.
        metric: The score to aim for: `micro_f1`, `macro_f1`, `auroc` or `average_precision`. It decides which epoch
            is kept, and how likely a class must be before it is predicted. By default it is average precision if a
            class is rare, and otherwise micro-F1.
        seed: The seed of all that is random in training.
        epochs: The most passes over the training data, for a method that trains a neural network.
        device: One of `auto`, `cpu`, `cuda` and `cuda:N`.
        threads: The number of CPU threads. By default it follows from the graph's size.
        progress: Whether to show progress bars.
        **params: The method's own parameters, which `isnn methods NAME` lists.

    Example:
        The graph has two cliques of 20 nodes, and a subgraph's label says which one it lies in.

        >>> import networkx as nx
        >>> import isnn
        >>> subgraphs = [[node, node + 1] for node in [*range(19), *range(20, 39)]]
        >>> labels = ["left"] * 19 + ["right"] * 19
        >>> model = isnn.SubgraphClassifier("membership", graph=nx.barbell_graph(20, 0)).fit(subgraphs, labels)
        >>> model.predict([[3, 8, 15], [24, 31]]).tolist()
        ['left', 'right']
    """

    # With scikit-learn's metadata routing, `fit` asks for the groups, as GroupKFold does.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}

    def __init__(
        self,
        method: str | PathLike[str] = "auto",
        *,
        graph: Any = None,
        features: Any = None,
        unknown_nodes: UnknownNodes = "error",
        directed: bool | None = None,
        repeats: Repeats | None = None,
        covariates: str | Sequence[str] | None = None,
        metric: str | None = None,
        seed: int = 0,
        epochs: int = 1500,
        device: str = "auto",
        threads: int | None = None,
        progress: bool = False,
        **params: Any,
    ) -> None:
        self.method = method
        self.graph = graph
        self.features = features
        self.unknown_nodes = unknown_nodes
        self.directed = directed
        self.repeats = repeats
        self.covariates = covariates
        self.metric = metric
        self.seed = seed
        self.epochs = epochs
        self.device = device
        self.threads = threads
        self.progress = progress
        self.params = params

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the constructor's arguments, with those of the method's own parameters that were given."""
        return super().get_params(deep=False) | self.params

    def set_params(self, **params: Any) -> Self:
        """Change any of the constructor's arguments, or of the method's own parameters."""
        own = super().get_params(deep=False)
        of_method = {name: value for name, value in params.items() if name not in own}
        if of_method:
            known = resolve(_method_name(params.get("method", self.method)), {}).params
            if unknown := sorted(of_method.keys() - known.keys()):
                raise InputError(f"Invalid parameter {unknown[0]!r}. {suggestion(unknown[0], [*own, *known])}")
        self.__dict__.update({name: params[name] for name in own if name in params}, params=self.params | of_method)
        return self

    @also_named("subgraphs", "dataset")
    def fit(
        self,
        X: Subgraphs | Dataset,
        y: Any = None,
        *,
        groups: Any = None,
        sample_weight: Any = None,
        folder: str | PathLike[str] | None = None,
    ) -> Self:
        """Train, as `fit(X, y)` or as `fit(dataset)`. If that fails, the classifier keeps the model that it had.

        Where the subgraphs have names, a mapping or a pandas object is matched with them by name. Anything else is
        matched by position.

        Args:
            X: Collections of the graph's nodes, or a mapping or a Series from names to them. Or what `load_dataset`
                or `make_dataset` returned, which has its own graph, labels and splits.
            y: The label of each subgraph: a class, a collection of classes, or a row of 0 and 1. With None or NaN, it
                has none.
            groups: A group for each subgraph, such as its patient or its source. Training holds some subgraphs out to
                check itself, and never splits a group when it does. Subgraphs that share more members than chance
                explains stay together too. With `"none"`, subgraphs are held out at random.
            sample_weight: How much each subgraph counts. Only the ratios matter, and 0 is as if it had no label.
            folder: Where to keep the run, so that it resumes if it is killed. By default it is temporary.

        Returns:
            This classifier.

        Raises:
            InputError: A setting is wrong, or the folder holds another run.
            RunError: Training failed, as its numbers grew without bound.
        """
        options = FitOptions.from_attributes(self)
        method = resolve(_method_name(self.method), self.params)
        if isinstance(X, Dataset):
            if any(argument is not None for argument in (y, groups, sample_weight)):
                raise InputError("A dataset has its own labels and splits, so fit takes only folder= beside it.")
            dataset = X
            form = None
        elif self.graph is None:
            raise InputError(
                f"fit takes what load_dataset or make_dataset returns, not {type(X).__name__} alone. "
                "To give it subgraphs and their labels, make the classifier with graph=, and call fit(X, y)."
            )
        elif y is None:
            raise InputError("fit requires y to be passed, but the target y is None. Give each subgraph's label.")
        else:
            form = LabelForm.of(y)
            given = GivenSubgraphs(X)
            labels = form.names_of(given.labels(y))
            dataset = self._training_dataset(given, labels, groups, sample_weight, method, options)

        scratch = None
        if folder is None:
            scratch = tempfile.TemporaryDirectory(prefix="isnn-")
            folder = scratch.name
        resources = Resources(self.device, options.thread_count(len(dataset.node_ids)), progress=self.progress)
        refuse_if_diverged(fit(dataset, method, options, Path(folder), resources))
        if form:
            form.write(Path(folder))
        self._open(Path(folder), Path(method.source), form)
        self._scratch = scratch
        return self

    def with_graph(self, graph: Any, features: Any = None) -> Self:
        """Return a classifier for the graph as it is later, when it has other nodes or edges. Nothing is trained.

        Only the method `auto` can do that. A node that training knew keeps what was learned about it, and a new one is
        taken to be like its neighbours.

        Args:
            graph: The whole later graph, in any form that `graph=` takes. Its direction and its parallel edges are
                taken as in training.
            features: If the model has node features, those of the later graph, as `make_dataset` takes them. They
                are needed if a node is new. With `"none"`, a new node gets the mean of its neighbours'.

        Returns:
            Another classifier. This one stays as it is.
        """
        model = self._model
        options = later_options(model, ReadOptions.parse({"repeats": self.repeats}, "Options"))
        later, own_features = graph_and_features(graph, options)
        features = own_features if features is None else features
        if features is not None and not isinstance(features, str):
            features = node_features(features, later.node_ids)
        copy = object.__new__(type(self))
        copy.__dict__ = vars(self) | {"_saved": on_later_graph(model, later, features, options)}
        return copy

    def __sklearn_clone__(self) -> Self:
        """Clone as scikit-learn does, but share the graph and the features, which may be large and never change."""
        bare = object.__new__(type(self))
        bare.__dict__ = vars(self) | {"graph": None, "features": None}
        return BaseEstimator.__sklearn_clone__(bare).set_params(graph=self.graph, features=self.features)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        return tags

    def _training_dataset(
        self,
        given: GivenSubgraphs,
        labels: Sequence[Sequence[str]],
        groups: Any,
        sample_weight: Any,
        method: ResolvedMethod,
        options: FitOptions,
    ) -> Dataset:
        implementation = load(method.source)
        if sample_weight is not None and not implementation.uses_weights:
            raise InputError(
                f"The method {method.name} can't weight its subgraphs, so leave out sample_weight. "
                "A method that can says so in its file, with USES_WEIGHTS = True."
            )
        dataset = given.for_training(self.graph, self.features, labels, groups, sample_weight, self._read_options())
        run = Run(identity_of(dataset, method, options.seed, options.epochs), implementation, Path())
        return with_validation_rows(dataset) if run.selects_epoch else dataset


def load_model(folder: str | PathLike[str], method_file: str | PathLike[str] | None = None) -> SubgraphClassifier:
    """Open a trained model that `save`, `isnn fit`, `isnn evaluate` or the workflow wrote.

    Args:
        folder: The folder of a saved model or of a finished run.
        method_file: If the model is of your own method, the Python file of that method. You have to name it again,
            as opening a model never runs code that the model's own files point to.

    Returns:
        A trained classifier.

    Example:
        >>> import networkx as nx
        >>> import isnn
        >>> subgraphs = [[node, node + 1] for node in [*range(19), *range(20, 39)]]
        >>> labels = ["left"] * 19 + ["right"] * 19
        >>> isnn.SubgraphClassifier("membership", graph=nx.barbell_graph(20, 0)).fit(subgraphs, labels).save("model")
        >>> isnn.load_model("model").predict([[3, 8, 15]]).tolist()
        ['left']
    """
    classifier = SubgraphClassifier()
    classifier._open(Path(folder), None if method_file is None else Path(method_file), LabelForm.read(Path(folder)))
    identity = classifier._model.run.identity
    classifier.method = classifier._model.source
    classifier.params = identity.params
    classifier.seed = identity.seed
    classifier.epochs = identity.epochs
    return classifier
