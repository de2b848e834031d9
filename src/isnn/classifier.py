"""The library's scikit-learn estimator."""

import os
import tempfile
from collections.abc import Callable, Sequence
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, ParamSpec, Self, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError

from isnn.data.dataset import Dataset
from isnn.data.folds import with_validation_rows
from isnn.data.given_subgraphs import GivenSubgraphs
from isnn.data.graph_objects import graph_and_features, node_features
from isnn.data.label_form import LabelForm
from isnn.data.subgraph_objects import Subgraphs, as_subgraphs
from isnn.errors import InputError
from isnn.evaluation.explanation import explanations
from isnn.evaluation.prediction import Advice, Predictions
from isnn.io.files import read_json
from isnn.io.settings import suggestion
from isnn.methods.registry import ResolvedMethod, load, resolve
from isnn.readers.ids import plain_number
from isnn.readers.options import ReadOptions, Repeats, UnknownNodes
from isnn.runs.fitting import FitOptions, fit, identity_of, refuse_if_diverged
from isnn.runs.later_graph import later_options, on_later_graph
from isnn.runs.run import Resources, Run
from isnn.runs.saved_model import SavedModel

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_ADVICE = Advice(
    unknown_nodes='To leave such members out, call set_params(unknown_nodes="drop"). '
    "For a graph that has grown, call with_graph.",
    covariates="Give a DataFrame with those columns, and with the subgraphs in the column nodes.",
)


class Neighbour(NamedTuple):
    """A training subgraph that is near a new one, by the cosine similarity of their embeddings."""

    subgraph: str
    classes: list[str]
    similarity: float


class _NotTrainedError(InputError, NotFittedError):
    """scikit-learn's tools expect the second, and this library's users the first."""


def _also_named(*names: str) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Let the argument that scikit-learn calls X also be given by a name that says what it is, as in other methods."""

    def decorate(method: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        @wraps(method)
        def renaming(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
            for name in names:
                if name in keywords and "X" not in keywords:
                    keywords["X"] = keywords.pop(name)
            return method(*arguments, **keywords)

        return renaming

    return decorate


def _method_name(method: Any) -> str:
    if not isinstance(method, str | PathLike):
        raise InputError(f"method takes a method's name or the path of its Python file, not {method!r}.")
    return os.fspath(method)


class SubgraphClassifier(ClassifierMixin, BaseEstimator):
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
        repeats: Whether parallel edges count `"once"`, or have the `"sum"` or the `"max"` of their weights.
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

    classes_: tuple[str, ...] | np.ndarray
    """The classes, in the order of `predict_proba`'s columns. After `fit(dataset)` they are a tuple of text."""
    record_: dict[str, Any]
    """The content of run.json: scores, the selected epoch and provenance."""
    _saved: SavedModel | None = None
    _form: LabelForm | None = None
    _scratch: tempfile.TemporaryDirectory[str] | None = None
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

    @_also_named("subgraphs", "dataset")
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

    @_also_named("subgraphs")
    def predict(self, X: Subgraphs) -> list[str] | list[list[str]] | np.ndarray:
        """Classify new subgraphs.

        Args:
            X: Collections of node ids, or a mapping from names to them.

        Returns:
            After `fit(X, y)`, an array of the form and the type that `y` had. After `fit(dataset)`, a list with a
            class for each subgraph or, for multi-label data, a list of classes.
        """
        new = self._predictions(X)
        if self._form:
            return self._form.labels_for(self._in_order_of_classes(new.predicted))
        return new.class_names if self._model.multilabel else [only for (only,) in new.class_names]

    @_also_named("subgraphs")
    def predict_proba(self, X: Subgraphs) -> np.ndarray:
        """Give the probability of each class.

        Args:
            X: Collections of node ids, or a mapping from names to them.

        Returns:
            An array with one row a subgraph, and one column for each of `classes_`.
        """
        return self._in_order_of_classes(self._predictions(X).probabilities)

    @_also_named("subgraphs")
    def score(self, X: Subgraphs, y: Any, sample_weight: Any = None) -> float:
        """Give micro-F1, which is the accuracy where each subgraph has one label.

        Args:
            X: Collections of node ids, or a mapping from names to them.
            y: Their labels, in any form that `fit` takes. A subgraph with none is not scored.
            sample_weight: A weight for each subgraph.

        Returns:
            A score from 0 to 1.
        """
        given = GivenSubgraphs(X)
        labels = [{plain_number(str(value)) for value in row} for row in given.labels(y)]
        weights = given.weights(sample_weight, labels)
        predicted = [set(map(plain_number, names)) for names in self._predictions(X).class_names]
        hits = [len(own & found) for own, found in zip(labels, predicted, strict=True)]
        totals = [len(own) + len(found) for own, found in zip(labels, predicted, strict=True)]
        return float(2 * (weights @ hits) / (weights @ totals))

    def trust(self, subgraphs: Subgraphs) -> np.ndarray:
        """Say how often the model was right on held-out subgraphs like each of these.

        Args:
            subgraphs: Collections of node ids, or a mapping from names to them.

        Returns:
            An array with a share from 0 to 1 for each subgraph. It is NaN where the model was not tested on any such
            subgraph, where it gives no class, and throughout if it has too few held-out predictions or stored none.
        """
        return self._predictions(subgraphs).trust.share

    def unfamiliar(self, subgraphs: Subgraphs) -> np.ndarray:
        """Say which subgraphs are unlike those in training. About 5% of ordinary ones are.

        Args:
            subgraphs: Collections of node ids, or a mapping from names to them.

        Returns:
            An array with a boolean for each subgraph.
        """
        return self._predictions(subgraphs).unfamiliar

    def explain(self, subgraphs: Subgraphs) -> list[dict[Any, dict[str, float]]]:
        """Give each member's part in the prediction: how far the class's log-odds fall without it.

        Args:
            subgraphs: Collections of node ids, or a mapping from names to them.

        Returns:
            For each subgraph, a mapping from each predicted class to its members' parts, largest first.
        """
        new = self._predictions(subgraphs)
        node_ids = self._model.graph.node_ids
        classes = np.array(self.classes_, object)[self._columns]
        return [
            {
                classes[column]: {node_ids[node]: part for node, part in parts.items()}
                for column, parts in explanation.ranked().items()
            }
            for explanation in explanations(self._model, new.members, new.covariates)
        ]

    def embed(self, subgraphs: Subgraphs) -> np.ndarray:
        """Give the vectors that the method's last layers classify.

        Args:
            subgraphs: Collections of node ids, or a mapping from names to them.

        Returns:
            An array with one row a subgraph.
        """
        return self._predictions(subgraphs).embeddings

    def nearest(self, subgraphs: Subgraphs, count: int = 3) -> list[list[Neighbour]]:
        """Find the training subgraphs that are most like each new one.

        Args:
            subgraphs: Collections of node ids, or a mapping from names to them.
            count: How many to find for each.

        Returns:
            A list of neighbours for each subgraph, nearest first.
        """
        if count < 1:
            raise InputError(f"count must be at least 1, not {count}.")
        return [[Neighbour(*fields) for fields in row] for row in self._model.evidence(self.embed(subgraphs), count)]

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

    def save(self, folder: str | PathLike[str]) -> None:
        """Write a folder that `load_model` and `isnn predict` can open.

        Args:
            folder: A folder that is empty, or does not exist yet.
        """
        self._model.copy_to(Path(folder))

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

    def __sklearn_is_fitted__(self) -> bool:
        return self._saved is not None

    def __getstate__(self) -> dict[str, Any]:
        """Carry the saved model's files, so that another process needs neither our folder nor our objects."""
        state = {name: value for name, value in vars(self).items() if name != "_scratch"}
        if self._saved is not None:
            with tempfile.TemporaryDirectory(prefix="isnn-") as copy:
                self._saved.copy_to(Path(copy))
                state["_saved"] = self._saved.source, {path.name: path.read_bytes() for path in Path(copy).iterdir()}
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if isinstance(state.get("_saved"), tuple):
            source, files = state["_saved"]
            self._scratch = tempfile.TemporaryDirectory(prefix="isnn-")
            for name, content in files.items():
                Path(self._scratch.name, name).write_bytes(content)
            self._open(Path(self._scratch.name), Path(source), self._form)

    @property
    def _model(self) -> SavedModel:
        if self._saved is None:
            raise _NotTrainedError("This classifier is not trained yet. Call fit, or use load_model.")
        return self._saved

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

    def _read_options(self) -> ReadOptions:
        if not isinstance(self.covariates, str | list | tuple | None):
            raise InputError("covariates takes the names of columns. Put their values in X, beside its column nodes.")
        names = ("unknown_nodes", "directed", "repeats", "covariates")
        return ReadOptions.parse({name: getattr(self, name) for name in names}, "Options")

    def _predictions(self, subgraphs: Subgraphs) -> Predictions:
        """Each subgraph must keep its row, so one that has no member in the graph is always refused."""
        policy: UnknownNodes = "error" if self._read_options().unknown_nodes == "error" else "drop"
        new = Predictions(self._model, as_subgraphs(subgraphs), policy, _ADVICE)
        if new.left_out:
            raise InputError(f"{new.left_out[0].where} has no member in the graph, so it can't be classified.")
        return new

    def _in_order_of_classes(self, columns: np.ndarray) -> np.ndarray:
        """Turn an array with a column for each of the dataset's classes into one with a column for each of ours."""
        result = np.zeros((len(columns), len(self.classes_)), columns.dtype)
        result[:, self._columns] = columns
        return result

    def _open(self, folder: Path, method_file: Path | None, form: LabelForm | None) -> None:
        model = SavedModel(folder, method_file)
        stored = model.dataset.classes
        record = model.run.files.record
        self.record_ = read_json(record) if record.exists() else {}
        # A dataset sorts its classes in its own way, and lacks one that no subgraph has.
        places = {name: place for place, name in enumerate(form.names if form else stored)}
        self._columns = [places[name] for name in stored]
        self.classes_ = form.classes if form else stored
        self._form = form
        self._saved = model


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
