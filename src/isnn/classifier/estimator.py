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
    """Trains one method, and classifies new subgraphs of the same graph. It is a scikit-learn estimator.

    Subgraphs are collections of node ids. Beyond rounding, no result depends on the other subgraphs of the call.

    Args:
        method: A built-in method's name, or the path of a method's Python file.
        graph: For `fit(X, y)`: a networkx graph, a torch-geometric `Data`, a square SciPy matrix, or a
            `Dataset`, whose graph and node features are used.
        features: For `fit(X, y)`: node features, as `make_dataset` takes them.
        unknown_nodes: Whether a member that the graph lacks is an `"error"`, is left out (`"drop"`), or becomes a
            node with no edge in training and is left out later (`"isolate"`).
        directed: Whether the graph's edges have a direction. By default its object says so.
        repeats: Whether parallel edges count `"once"`, or have the `"sum"` or the `"max"` of their weights. By
            default `auto` sees how often an edge occurs, and for other methods it counts once.
        covariates: For `fit(X, y)`: names of columns of X, which is then a DataFrame with the subgraphs in the column
            `nodes`. New subgraphs need the same columns.
        metric: What chooses the epoch and the classes' thresholds: `micro_f1`, `macro_f1`, `auroc` or
            `average_precision`. By default it follows from the data, so that a rare class is not given up.
        seed: The seed of all that is random in training.
        epochs: The most epochs to train for.
        device: One of `auto`, `cpu`, `cuda` and `cuda:N`.
        threads: The number of CPU threads. By default it follows from the graph's size.
        progress: Whether to show progress bars.
        **params: The method's own parameters.

    Example:
        >>> model = SubgraphClassifier(graph=network).fit(gene_sets, topics)
        >>> model.predict([["TP53", "MDM2"]])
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
            y: For each subgraph a class, a collection of classes, a row of 0 and 1, or a missing value.
            groups: A group for each subgraph. The splits that training makes keep each group whole. By default they
                keep relatives together, and with `"none"` they are random.
            sample_weight: How much each subgraph counts. Only the ratios matter, and 0 is as if it had no label.
            folder: Where to keep the run, so that it resumes if it is killed. By default it is temporary.

        Returns:
            This classifier.

        Raises:
            InputError: A setting is wrong, or the folder holds another run.
            RunError: Training diverged.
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
        """Return a classifier for subgraphs of a later graph, with no training. Only the method `auto` can do that.

        Nodes that training knew keep what was learned about them, and new ones are placed by their neighbours.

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
            raise InputError(f"{method.source} takes no sample_weight, as it does not set USES_WEIGHTS = True.")
        dataset = given.for_training(self.graph, self.features, labels, groups, sample_weight, self._read_options())
        run = Run(identity_of(dataset, method, options.seed, options.epochs), implementation, Path())
        return with_validation_rows(dataset) if run.selects_epoch else dataset


def load_model(folder: str | PathLike[str], method_file: str | PathLike[str] | None = None) -> SubgraphClassifier:
    """Open what `save`, `isnn fit` or the workflow wrote.

    Args:
        folder: The folder of a saved model or of a finished run.
        method_file: The file of a method of your own. Such a method is loaded from no other place.

    Returns:
        A trained classifier.
    """
    classifier = SubgraphClassifier()
    classifier._open(Path(folder), None if method_file is None else Path(method_file), LabelForm.read(Path(folder)))
    identity = classifier._model.run.identity
    classifier.method = classifier._model.source
    classifier.params = identity.params
    classifier.seed = identity.seed
    classifier.epochs = identity.epochs
    return classifier
