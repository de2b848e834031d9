"""Opens a saved model, and classifies subgraphs that it has not seen."""

import copy
import logging
import shutil
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from pydantic import ValidationError
from scipy.sparse import csr_array
from threadpoolctl import ThreadpoolController

from isnn.errors import DamagedFileError, InputError
from isnn.graph.matrices import padded_matrix
from isnn.graph.problem import Problem
from isnn.io.files import Arrays, atomic_writer, read_arrays, write_json
from isnn.io.migrations import read_model_description
from isnn.methods import registry
from isnn.methods.common.predictor import Predictor, rows_of
from isnn.readers.graph import Graph
from isnn.runs.held_out import read_thresholds
from isnn.runs.identity import RunIdentity
from isnn.runs.problems import LEAK_WARNING, final_problem
from isnn.runs.run import Inputs, Run, RunFiles
from isnn.stats.metrics import decide

if TYPE_CHECKING:
    from isnn.runs.network_predictor import NetworkPredictor

log = logging.getLogger(__name__)

_ROWS_AT_ONCE = 20_000
_LARGEST_LOGIT = 1e6


class SavedModel:
    """Prediction runs on the CPU, wherever the model was trained."""

    def __init__(self, folder: Path, method_file: Path | None = None) -> None:
        files = RunFiles(folder)
        if not files.model.is_file():
            raise InputError(_why_no_model(files))
        try:
            self.description = read_model_description(files.model)
            spec, task = self.description["spec"], self.description["task"]
            self.source = self._source(spec["source"], method_file)
            method = registry.load(self.source)
            self.inputs = Inputs.read({name: folder / path for name, path in self.description["files"].items()})
            identity = RunIdentity.from_stored(spec, method)
            hashes = {key: self.description[key] for key in ("dataset_sha256", "features_sha256")}
        except (KeyError, TypeError, ValidationError) as error:
            raise DamagedFileError(f"{files.model} is damaged: {error!r}.") from None
        if any(self.inputs.provenance[key] != value for key, value in hashes.items()):
            raise InputError(f"The dataset or the features in {folder} are not those that it was trained on.")
        if method.name == registry.PLUG_IN and not identity.may_be_of(method):
            log.warning(f"{self.source} has changed since this model was trained, so it may predict otherwise.")
        if method.reads_held_out_labels:
            log.warning(LEAK_WARNING.format(method=identity.method))
        self.run, self.dataset = Run(identity, method, folder), self.inputs.dataset_of(identity)
        self.multilabel = task == "multilabel"
        self.thresholds = read_thresholds(folder)
        self._problem = replace(final_problem(self.run, self.inputs), multilabel=self.multilabel)
        self.predictor = _predictor_of(self.run, self._problem)
        self._original: Self | None = None
        self._thread_pools = ThreadpoolController()
        self.graph = self.dataset.graph
        """The graph whose subgraphs it classifies. `on_graph` gives the model a later one."""
        self.guessed_features = False
        self.node_numbers = {node: number for number, node in enumerate(self.graph.node_ids)}
        self.covariates = self.dataset.covariates if method.uses_covariates else None

    def on_graph(self, graph: Graph, features: np.ndarray | None, guessed_features: bool = False) -> Self:
        """Return this model for a later graph and its features. The dataset's nodes come first there.

        With `guessed_features`, those of the new nodes were not given, but taken from their neighbours.
        """
        assert self.predictor.on_graph is not None
        later = replace(
            self._problem,
            adjacency=graph.adjacency,
            arrows=graph.arrows,
            edge_repeats=graph.edge_repeats,
            members=padded_matrix(self._problem.members, len(self._problem.splits), len(graph.node_ids)),
            features=np.zeros((len(graph.node_ids), 0), np.float32) if features is None else features,
        )
        model = copy.copy(self)
        model._original = self.as_trained
        model.graph = graph
        model.guessed_features = guessed_features
        model.node_numbers = {node: number for number, node in enumerate(graph.node_ids)}
        model.predictor = self.predictor.on_graph(later)
        return model

    @property
    def as_trained(self) -> Self:
        """This model on the graph that it was trained on."""
        return self._original or self

    @staticmethod
    def _source(stored: str, method_file: Path | None) -> str:
        """Opening a model must not run code that its files name, so the user has to name such a file again."""
        if stored in registry.catalog():
            return stored
        if method_file is None:
            raise InputError(
                f"This model's method is in {stored}. Name that file with --method-file or, in Python, method_file=."
            )
        return str(method_file.resolve())

    def views(self, members: csr_array, covariates: np.ndarray | None) -> Arrays:
        """Return the tables by which the model describes these subgraphs. Most methods have none."""
        if self.predictor.views is None:
            return {}
        with self._one_blas_thread():
            return self.predictor.views(members, covariates)

    def embed(
        self, members: csr_array, covariates: np.ndarray | None = None, views: Arrays | None = None
    ) -> np.ndarray:
        """Embed new subgraphs. A model that has covariates needs a row of them for each.

        If their `views` are given, they are not made again.
        """
        parts = []
        with self._one_blas_thread():
            if views and self.predictor.embed_views:
                return self.predictor.embed_views(members, views)
            for start in range(0, members.shape[0], _ROWS_AT_ONCE):
                rows = slice(start, start + _ROWS_AT_ONCE)
                inputs = [members[rows]] if covariates is None else [members[rows], covariates[rows]]
                parts.append(self.predictor.embed(*inputs))
        return np.vstack(parts)

    def embed_rests(
        self, rests: csr_array, wholes: csr_array, owners: np.ndarray, covariates: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Embed what is left of subgraphs without a few members, and say for each whether that is rough.

        `owners` has each rest's row of `wholes`.
        """
        if self.predictor.embed_rests is None:
            return self.embed(rests, rows_of(covariates, owners)), np.zeros(len(owners), bool)
        with self._one_blas_thread():
            return self.predictor.embed_rests(rests, wholes, owners, covariates)

    def _one_blas_thread(self) -> AbstractContextManager[object]:
        """The matrices are small, so more threads would mostly spin.

        On two cores, explaining 300 subgraphs of PPI-BP would take 8 s of processor time in place of 5 s, and end no
        sooner.
        """
        return self._thread_pools.limit(limits=1, user_api="blas")

    def probabilities(self, embeddings: np.ndarray) -> np.ndarray:
        return np.exp(-np.logaddexp(0, -self.log_odds(embeddings))).astype(np.float32)

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        """Say for each row and class whether the model gives that class."""
        return decide(probabilities, self.multilabel, self.thresholds)

    def class_names(self, flags: np.ndarray) -> list[str]:
        """Return the names of the classes that are true in a row of labels or of predictions."""
        return [self.dataset.classes[column] for column in np.flatnonzero(flags)]

    def log_odds(self, embeddings: np.ndarray) -> np.ndarray:
        """Unlike probabilities, these still differ where the model is all but sure."""
        logits = self.predictor.head(embeddings).astype(np.float64).clip(-_LARGEST_LOGIT, _LARGEST_LOGIT)
        if not self.multilabel:
            # Each class's rivals are those before it and those after it. Taking it from their total would round to 0.
            padded = np.pad(logits, [(0, 0), (1, 1)], constant_values=-2 * _LARGEST_LOGIT)
            before, after = (np.logaddexp.accumulate(side, axis=1)[:, :-2] for side in (padded, padded[:, ::-1]))
            logits = logits - np.logaddexp(before, after[:, ::-1])
        result = np.full((len(embeddings), len(self.dataset.classes)), -_LARGEST_LOGIT)
        result[:, self.dataset.trained_classes] = logits
        return result

    def copy_to(self, folder: Path) -> None:
        """Write a folder that needs no other file. model.json comes last, so a copy cut short is not a model."""
        if self._original is not None:
            raise InputError("A model is saved with the graph that it was trained on. Save it before with_graph.")
        source, target = self.run.files, RunFiles(folder)
        if folder.resolve() == source.folder.resolve():
            return
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder} exists and is not an empty folder. Choose another.")
        copies = {folder / path.name: path for path in source.folder.glob("[!.]*") if path != source.model}
        names = {name: getattr(target, name).name for name in self.inputs.files}
        copies |= {folder / names[name]: path for name, path in self.inputs.files.items()}
        for new, old in copies.items():
            if old.is_file():
                with old.open("rb") as reader, atomic_writer(new) as writer:
                    shutil.copyfileobj(reader, writer)
        write_json(target.model, self.description | {"files": names})

    @cached_property
    def train_embeddings(self) -> np.ndarray:
        return self.as_trained.predictor.embed_split(self._problem, "train")


def _predictor_of(run: Run, problem: Problem) -> "Predictor | NetworkPredictor":
    arrays = run.model_arrays()
    if run.method.predictor is None:
        from isnn.runs.network_predictor import NetworkPredictor

        return NetworkPredictor(run, problem, arrays)
    try:
        return run.method.predictor(problem, run.params, arrays)
    except KeyError:
        raise InputError(
            f"{run.files.weights} does not hold the weights of the method {run.identity.method}."
        ) from None


def _why_no_model(files: RunFiles) -> str:
    if RunFiles(files.folder / "model").model.is_file():
        return f"{files.folder} has no model.json. Did you mean {files.folder / 'model'}?"
    if not files.outcome.is_file():
        return f"{files.folder} has no model.json. Give the folder of a run that finished."
    if read_arrays(files.outcome)[1]["status"] != "ok":
        return f"The run in {files.folder} diverged, so it has no model."
    return (
        f"The run in {files.folder} finished, but kept no model: the workflow keeps those of the first "
        "`saved_models` seeds or folds of a setting. Use one of those, or raise that key and use --forcerun train."
    )
