"""Classifies new subgraphs, says how far to trust each class, and writes the CSV files of `isnn predict`."""

import logging
import sys
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from isnn.errors import InputError
from isnn.evaluation.explanation import Explanation, explanations
from isnn.evaluation.familiarity import FLAGGED_SHARE, Familiarity
from isnn.evaluation.trust import Tally, TrackRecord
from isnn.graph.matrices import row_counts
from isnn.io.console import counted
from isnn.io.files import write_csv
from isnn.readers.members import Subgraph, match_members, membership_matrix
from isnn.readers.options import ReadOptions, UnknownNodes
from isnn.readers.subgraph_files import read_new_subgraphs
from isnn.readers.text import some
from isnn.runs.saved_model import SavedModel
from isnn.runs.scoring import LABEL_SEPARATOR

log = logging.getLogger(__name__)


class Advice(NamedTuple):
    """The ends of two messages, which differ between the command line and Python."""

    unknown_nodes: str
    covariates: str


_ADVICE_FOR_FILES = Advice(
    unknown_nodes="To leave such members out, give --unknown-nodes drop. "
    "For a graph that has grown, give --edges FILE.",
    covariates="Add a column for each to the file. An empty cell is a gap.",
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
    def embeddings(self) -> np.ndarray:
        return self.model.embed(self.members, self.covariates)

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
    def yardstick(self) -> Familiarity:
        return Familiarity(self.model.dataset, self.model.graph.adjacency)

    @cached_property
    def familiarity(self) -> np.ndarray:
        return self.yardstick.of_new(self.members, self.coverage)

    @cached_property
    def unfamiliar(self) -> np.ndarray:
        return self.familiarity < FLAGGED_SHARE

    @cached_property
    def track_record(self) -> TrackRecord | None:
        return TrackRecord.of(self.model, self.yardstick)

    @cached_property
    def trust(self) -> Tally:
        if self.track_record is None:
            return Tally.empty(len(self.names))
        return self.track_record.tally(self.probabilities, self.predicted, self.familiarity)


def predict_file(model: SavedModel, path: Path, options: ReadOptions) -> Predictions:
    subgraphs = read_new_subgraphs(path, model.node_numbers, options)
    return Predictions(model, subgraphs, options.unknown_nodes, _ADVICE_FOR_FILES)


def warn_of_doubts(new: Predictions) -> None:
    """Say what the top of the page says, for a user who asks for no page."""
    if new.track_record is None:
        log.warning(
            "The column `trust` is empty, as this model has too few predictions on held-out subgraphs, or stored none. "
            "`isnn evaluate` makes a model that has them."
        )
    elif not new.track_record.beats_guessing:
        log.warning("Don't rely on these classes. In held-out tests, the model was not clearly better than guessing.")
    if new.unfamiliar.any():
        names = some(np.array(new.names, object)[new.unfamiliar])
        log.warning(
            f"These are unlike the training subgraphs, so their classes may mean little: {names}. "
            f"That is {new.unfamiliar.sum():,} of {counted(len(new.names), 'subgraph')}, "
            f"and about {FLAGGED_SHARE:.0%} is usual."
        )


def explained(new: Predictions, trials: int) -> list[Explanation]:
    """Explain each prediction, with a progress bar if that takes long."""
    each = explanations(new.model, new.members, new.covariates, trials)
    interval = 0.1 if sys.stderr.isatty() else 15
    return list(tqdm(each, "explaining", len(new.names), unit="subgraph", delay=2, mininterval=interval))


def trust_columns(new: Predictions) -> dict[str, Sequence[object]]:
    """Return the last columns of a file of predictions."""
    return {
        "coverage": new.coverage.round(6).tolist(),
        "unfamiliar": ["true" if flag else "false" for flag in new.unfamiliar],
        "trust": ["" if np.isnan(share) else round(share, 2) for share in new.trust.share.tolist()],
    }


def write_classes(path: Path, new: Predictions) -> None:
    last_columns = trust_columns(new)
    header = ["subgraph", "predicted", *(f"p_{name}" for name in new.model.dataset.classes), *last_columns]
    columns = [new.names, map(LABEL_SEPARATOR.join, new.class_names), *new.probabilities.T, *last_columns.values()]
    write_csv(path, header, zip(*columns, strict=True))


def write_embeddings(path: Path, new: Predictions) -> None:
    header = ["subgraph", *(f"e{column}" for column in range(new.embeddings.shape[1]))]
    write_csv(path, header, zip(new.names, *new.embeddings.T, strict=True))


def write_evidence(path: Path, new: Predictions, neighbours: int) -> None:
    rows = (
        (name, rank, neighbour, LABEL_SEPARATOR.join(classes), round(similarity, 6))
        for name, found in zip(new.names, new.model.evidence(new.embeddings, neighbours), strict=True)
        for rank, (neighbour, classes, similarity) in enumerate(found, 1)
    )
    write_csv(path, ["subgraph", "rank", "neighbour", "label", "similarity"], rows)


def write_explanations(path: Path, new: Predictions, found: Sequence[Explanation]) -> None:
    dataset = new.model.dataset
    rows = (
        (name, new.model.graph.node_ids[node], dataset.classes[column], f"{part:z.6f}")
        for name, explanation in zip(new.names, found, strict=True)
        for column, parts in explanation.ranked().items()
        for node, part in parts.items()
    )
    write_csv(path, ["subgraph", "node", "class", "contribution"], rows)
