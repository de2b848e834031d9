"""Classifies new subgraphs, and says how far to trust each class."""

import logging
import sys
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from isnn.errors import InputError
from isnn.evaluation.evidence import Evidence, find_evidence, training_twins
from isnn.evaluation.explanation import Explanation, explanations
from isnn.evaluation.familiarity import NewSubgraphs, unfamiliar_because
from isnn.evaluation.trust import Calls, TrackRecord
from isnn.graph.matrices import row_counts
from isnn.io.console import counted
from isnn.io.files import Arrays
from isnn.readers.members import Subgraph, match_members, membership_matrix
from isnn.readers.options import ReadOptions, UnknownNodes
from isnn.readers.subgraph_files import read_new_subgraphs
from isnn.readers.text import some
from isnn.runs.saved_model import SavedModel

log = logging.getLogger(__name__)


class Advice(NamedTuple):
    """The ends of two messages, which differ between the command line and Python."""

    unknown_nodes: str
    covariates: str


_ADVICE_FOR_FILES = Advice(
    unknown_nodes="To leave such members out, give --unknown-nodes drop. "
    "If the graph has gained those nodes since training, give its new file with --edges.",
    covariates="Add a column for each to the file. Leave a cell empty where its value is not known.",
)


class Predictions:
    """New subgraphs, and what a model makes of them. Each array has one row a subgraph, and is computed when needed.

    A subgraph with no member in the graph is left out.
    """

    def __init__(
        self, model: SavedModel, subgraphs: Sequence[Subgraph], unknown_nodes: UnknownNodes, advice: Advice
    ) -> None:
        if not subgraphs:
            raise InputError("There are no subgraphs to classify.")
        given_sizes = np.array([len(subgraph.nodes) for subgraph in subgraphs])
        kept = match_members(subgraphs, model.node_numbers, unknown_nodes, advice.unknown_nodes)[0]
        self.model = model
        self.names = [subgraph.name for subgraph in kept]
        self.left_out = [subgraph for subgraph in subgraphs if not subgraph.nodes]
        self.members = membership_matrix(kept, model.node_numbers)
        self.given_sizes = given_sizes[[bool(subgraph.nodes) for subgraph in subgraphs]]
        self.coverage = row_counts(self.members) / self.given_sizes
        self.covariates = None if model.covariates is None else model.covariates.of_new(kept, advice.covariates)

    @cached_property
    def _views(self) -> Arrays:
        return self.model.views(self.members, self.covariates)

    @cached_property
    def embeddings(self) -> np.ndarray:
        return self.model.embed(self.members, self.covariates, self._views)

    @cached_property
    def probabilities(self) -> np.ndarray:
        return self.model.probabilities(self.embeddings)

    @cached_property
    def predicted(self) -> np.ndarray:
        """This has a boolean for each class."""
        return self.model.decide(self.probabilities)

    @cached_property
    def class_names(self) -> list[list[str]]:
        return [self.model.class_names(row) for row in self.predicted]

    @cached_property
    def calls(self) -> Calls:
        return Calls.of(self.probabilities, self.predicted)

    @cached_property
    def twins(self) -> list[int | None]:
        """The dataset's row of the training subgraph that each one is, or None."""
        return training_twins(self.model, self.members, self.covariates)

    @cached_property
    def in_training(self) -> np.ndarray:
        return np.array([twin is not None for twin in self.twins])

    @cached_property
    def unfamiliar_because(self) -> np.ndarray:
        """This has a reason for each unfamiliar subgraph, and an empty text for the others."""
        new = NewSubgraphs(self.members, self.coverage, self.covariates, self._views)
        return np.where(self.in_training, "", unfamiliar_because(self.model, new))

    @cached_property
    def unfamiliar(self) -> np.ndarray:
        return self.unfamiliar_because != ""

    @cached_property
    def track_record(self) -> TrackRecord | None:
        return TrackRecord.of(self.model)

    @cached_property
    def trust(self) -> np.ndarray:
        """The record is of ordinary subgraphs that the model had not learned from, so it is NaN for any other."""
        if self.track_record is None:
            return np.full(len(self.names), np.nan)
        return np.where(self.unfamiliar | self.in_training, np.nan, self.track_record.trust(self.calls))

    def evidence(self, count: int) -> list[list[Evidence]]:
        return find_evidence(self.model, self.members, self.embeddings, count)


def predict_file(model: SavedModel, path: Path, options: ReadOptions) -> Predictions:
    subgraphs = read_new_subgraphs(path, model.node_numbers, options)
    return Predictions(model, subgraphs, options.unknown_nodes, _ADVICE_FOR_FILES)


def warn_of_doubts(new: Predictions) -> None:
    """Say what the top of the page says, for a user who asks for no page."""
    if new.track_record is None:
        log.warning(
            "The column `trust` is empty. It comes from tests on subgraphs that the model had not learned from, and "
            "this model has stored too few. A model that `isnn evaluate` makes has them."
        )
    elif not new.track_record.beats_guessing:
        log.warning("Don't rely on these classes. In held-out tests, the model was not clearly better than guessing.")
    names = np.array(new.names, object)
    for reason, count in Counter(new.unfamiliar_because[new.unfamiliar].tolist()).most_common():
        log.warning(
            f"A subgraph is unfamiliar to the model, and its class may mean little, if {reason}. That holds for "
            f"{count:,} of {len(names):,}: {some(names[new.unfamiliar_because == reason])}."
        )
    if new.in_training.any():
        log.warning(
            f"The model has learned from {counted(int(new.in_training.sum()), 'subgraph')} of this file: "
            f"{some(names[new.in_training])}. The class of such a subgraph is remembered and not predicted, and the "
            "column `in_training` says so."
        )


def warn_of_rough_parts(names: Sequence[str], found: Sequence[Explanation]) -> None:
    if rough := [name for name, explanation in zip(names, found, strict=True) if explanation.rough]:
        log.warning(
            f"The explanation is marked as rough for {counted(len(rough), 'large subgraph')}: {some(rough)}. "
            "Leaving out each member in turn would take too long, so some contributions are estimates."
        )


def explained(new: Predictions, trials: int) -> list[Explanation]:
    """Explain each prediction, with a progress bar if that takes long."""
    each = explanations(new.model, new.members, new.covariates, trials)
    interval = 0.1 if sys.stderr.isatty() else 15
    return list(tqdm(each, "explaining", len(new.names), unit="subgraph", delay=2, mininterval=interval))
