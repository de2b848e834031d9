"""All that a trained estimator says about new subgraphs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from isnn.classifier.keywords import also_named
from isnn.classifier.storing import Storing
from isnn.data.given_subgraphs import GivenSubgraphs
from isnn.data.subgraph_objects import Subgraphs, as_subgraphs
from isnn.errors import InputError
from isnn.evaluation.evidence import Evidence
from isnn.evaluation.explanation import Explanation, explanations
from isnn.evaluation.markers import find_markers
from isnn.evaluation.markers.marker import COLUMNS
from isnn.evaluation.prediction import Advice, Predictions, warn_of_rough_parts
from isnn.readers.ids import plain_number
from isnn.readers.options import ReadOptions, Repeats, UnknownNodes

_ADVICE = Advice(
    unknown_nodes='To leave such members out, call set_params(unknown_nodes="drop"). '
    "If the graph has gained those nodes since training, call with_graph.",
    covariates="Give a DataFrame with those columns, and with the subgraphs in the column nodes.",
)


class _NeighbourFields(NamedTuple):
    subgraph: str
    classes: list[str]
    similarity: float


class Neighbour(_NeighbourFields):
    """A training subgraph that is like a new one, as `SubgraphClassifier.nearest` returns it.

    It unpacks to its first three attributes.

    Attributes:
        subgraph: Its name.
        classes: Its labels.
        similarity: How alike the model treats the two, up to 1. This is the cosine of their vectors from `embed`.
        shared: How many members the two have in common.

    Example:
        >>> import networkx as nx
        >>> import isnn
        >>> subgraphs = [[node, node + 1] for node in [*range(19), *range(20, 39)]]
        >>> labels = ["left"] * 19 + ["right"] * 19
        >>> model = isnn.SubgraphClassifier("membership", graph=nx.barbell_graph(20, 0)).fit(subgraphs, labels)
        >>> (neighbour,) = model.nearest([[3, 4, 15]], count=1)[0]
        >>> neighbour.classes, neighbour.shared
        (['left'], 2)
    """

    shared: int


class MemberParts(dict[Any, dict[str, float]]):
    """For each predicted class, this maps a subgraph's members to their contributions, largest first."""

    rough: bool
    """Whether some of the contributions are estimates, as they are for a large subgraph."""


class Answering(Storing):
    unknown_nodes: UnknownNodes
    directed: bool | None
    repeats: Repeats | None
    covariates: str | Sequence[str] | None

    @also_named("subgraphs")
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

    @also_named("subgraphs")
    def predict_proba(self, X: Subgraphs) -> np.ndarray:
        """Give the probability of each class.

        Args:
            X: Collections of node ids, or a mapping from names to them.

        Returns:
            An array with one row a subgraph, and one column for each of `classes_`.
        """
        return self._in_order_of_classes(self._predictions(X).probabilities)

    @also_named("subgraphs")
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
        """Say how often a prediction like this one was right, when the model was tested during training.

        Those tests are on labelled subgraphs that the model had not learned from. A prediction is alike if it has the
        same class and about the same probability. Unlike the probability, which is the model's own claim, the trust is
        measured.

        Args:
            subgraphs: Collections of node ids, or a mapping from names to them.

        Returns:
            An array with a share from 0 to 1 for each subgraph. It is NaN for one that is `unfamiliar`, was in training
            or gets no class, and where the tests had too few predictions like it.
        """
        return self._predictions(subgraphs).trust

    def unfamiliar(self, subgraphs: Subgraphs) -> np.ndarray:
        """Say which subgraphs are so unlike those in training that their classes may mean little.

        Such a subgraph may be far larger, look like random nodes, or lack a covariate that the model relies on.
        `unfamiliar_because` gives the reason.

        Args:
            subgraphs: Collections of node ids, or a mapping from names to them.

        Returns:
            An array with a boolean for each subgraph.
        """
        return self._predictions(subgraphs).unfamiliar

    def unfamiliar_because(self, subgraphs: Subgraphs) -> list[str]:
        """Say why subgraphs are unfamiliar.

        Args:
            subgraphs: Collections of node ids, or a mapping from names to them.

        Returns:
            A reason for each subgraph, which is an empty text for a familiar one.
        """
        return self._predictions(subgraphs).unfamiliar_because.tolist()

    def in_training(self, subgraphs: Subgraphs) -> np.ndarray:
        """Say which subgraphs the model has learned from. Their classes are remembered, and not predicted.

        Args:
            subgraphs: Collections of node ids, or a mapping from names to them.

        Returns:
            An array that says for each whether a training subgraph has the same members, and the same covariates.
        """
        return self._predictions(subgraphs).in_training

    def explain(self, subgraphs: Subgraphs) -> list[MemberParts]:
        """Say how much each member contributes to a subgraph's predicted class.

        The contribution is how far the log-odds of the class fall when that member is left out. At 0.7 a member doubles
        the odds of the class, and at −0.7 it halves them.

        Args:
            subgraphs: Collections of node ids, or a mapping from names to them.

        Returns:
            For each subgraph, `{class: {node: contribution}}` for each predicted class, with the largest first. For a
            large subgraph, some contributions are estimates. The attribute `rough` of its mapping is then true, and a
            warning is logged.

        Example:
            >>> import networkx as nx
            >>> import isnn
            >>> subgraphs = [[node, node + 1] for node in [*range(19), *range(20, 39)]]
            >>> labels = ["left"] * 19 + ["right"] * 19
            >>> model = isnn.SubgraphClassifier("membership", graph=nx.barbell_graph(20, 0)).fit(subgraphs, labels)
            >>> contributions = model.explain([[3, 8, 15, 24]])[0]["left"]
            >>> [node for node, contribution in contributions.items() if contribution < 0]
            ['24']
        """
        new = self._predictions(subgraphs)
        found = list(explanations(self._model, new.members, new.covariates))
        warn_of_rough_parts(new.names, found)
        return [self._member_parts(explanation) for explanation in found]

    def embed(self, subgraphs: Subgraphs) -> np.ndarray:
        """Give each subgraph's embedding: the numbers from which the trained model computes its probabilities.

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
            A list of `Neighbour` for each subgraph. Those that share its members come first, and then those with the
            most similar embedding.
        """
        if count < 1:
            raise InputError(f"count must be at least 1, not {count}.")
        return [list(map(_neighbour, found)) for found in self._predictions(subgraphs).evidence(count)]

    def markers(self) -> pd.DataFrame:
        """Find what marks each class: the nodes, descriptors and covariates that go with it.

        A descriptor is a measure of the edges within or around a subgraph, such as its density. A marker is listed only
        if it recurs in three unrelated groups of subgraphs, and is too strong for chance given how many were tried. It
        is an association among the subgraphs that the model learned from, and need not be a cause. It does not depend
        on the method.

        Returns:
            A DataFrame with a row for each marker, strongest first, and the columns of the file markers.csv that
            `isnn evaluate` writes. Among them are `class`, `kind`, `name`, `direction` and, in words, `summary`.

        Example:
            >>> import networkx as nx
            >>> import isnn
            >>> subgraphs = [[node, 0] for node in range(1, 31)] + [[node, node + 30] for node in range(31, 61)]
            >>> labels = ["with"] * 30 + ["without"] * 30
            >>> model = isnn.SubgraphClassifier("membership", graph=nx.complete_graph(99)).fit(subgraphs, labels)
            >>> print(*model.markers().loc[0, ["class", "kind", "name", "summary"]], sep="; ")
            with; node; 0; in 100% of this class, and 0% of the others
        """
        dataset = self._model.dataset
        table = pd.DataFrame([marker.row for marker in find_markers(dataset)], columns=list(COLUMNS))
        own_classes = dict(zip(dataset.classes, np.array(self.classes_, object)[self._columns], strict=True))
        return table.assign(**{"class": table["class"].map(own_classes)})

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

    def _member_parts(self, explanation: Explanation) -> MemberParts:
        node_ids = self._model.graph.node_ids
        classes = np.array(self.classes_, object)[self._columns]
        by_class = MemberParts()
        for column, parts in explanation.ranked().items():
            by_class[classes[column]] = {node_ids[node]: part for node, part in parts.items()}
        by_class.rough = explanation.rough
        return by_class

    def _in_order_of_classes(self, columns: np.ndarray) -> np.ndarray:
        """Turn an array with a column for each of the dataset's classes into one with a column for each of ours."""
        result = np.zeros((len(columns), len(self.classes_)), columns.dtype)
        result[:, self._columns] = columns
        return result


def _neighbour(evidence: Evidence) -> Neighbour:
    neighbour = Neighbour(evidence.name, evidence.classes, evidence.similarity)
    neighbour.shared = evidence.shared
    return neighbour
