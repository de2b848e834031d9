"""One run in its folder, and the data that it is given. Nothing here imports torch."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from isnn.data.dataset import Dataset, read_prepared
from isnn.io.files import Arrays, digest, read_arrays, read_if_intact
from isnn.io.migrations import read_model_arrays
from isnn.methods.registry import Implementation
from isnn.nn.params import MethodParams
from isnn.runs.identity import RunIdentity
from isnn.runs.progress import Progress
from isnn.runs.record import Record


@dataclass(frozen=True)
class Resources:
    """How a run is carried out. None of this is part of its identity."""

    device: str = "cpu"
    threads: int = 1
    checkpoint_seconds: float = 60.0
    progress: bool = True
    cuda_graph: bool = False
    holds_gpu: bool = False
    """Whether `device` is a GPU that `one_device` has claimed already."""
    exclusive: bool = False
    """Whether the run has its GPU to itself or, on a CPU, the machine. `one_device` then waits until a GPU is free."""
    on_progress: Callable[[Progress], None] | None = None
    """The training loop calls this every few seconds, between epochs."""

    def for_method(self, method: Implementation) -> Self:
        """Return these resources, with the CPU as the device if the method has no use for a GPU."""
        return self if method.uses_gpu else replace(self, device="cpu", holds_gpu=False)


@dataclass(frozen=True)
class Inputs:
    """A prepared dataset with its node features and folds. It is read once, and handed down to every stage."""

    dataset: Dataset
    features: np.ndarray | None = None
    features_origin: dict[str, Any] | None = None
    folds: np.ndarray | None = None
    files: dict[str, Path] = field(default_factory=dict)
    """Where `dataset`, `features` and `folds` are stored. A saved model takes these files along."""

    @classmethod
    def read(cls, files: dict[str, Path], dataset: Dataset | None = None) -> Self:
        """Read the files. A caller that has the dataset in memory passes it."""
        arrays, origin = read_arrays(files["features"]) if "features" in files else ({}, None)
        folds = read_arrays(files["folds"])[0]["folds"] if "folds" in files else None
        return cls(dataset or read_prepared(files["dataset"]), arrays.get("features"), origin, folds, files)

    @cached_property
    def provenance(self) -> dict[str, Any]:
        return {
            "dataset_sha256": self.dataset.sha256,
            "features_sha256": None if self.features is None else digest(self.features),
            "features": self.features_origin,
            "folds_sha256": None if self.folds is None else digest(self.folds),
        }

    def dataset_of(self, identity: RunIdentity) -> Dataset:
        """Return the dataset with the splits and labels that this run has."""
        dataset = self.dataset
        if identity.folds and identity.fold is not None:
            folds = dataset.random_folds(identity.folds.count, identity.seed) if identity.folds.redrawn else self.folds
            assert folds is not None
            dataset = dataset.with_fold_held_out(folds, identity.fold, validates=identity.kept_epoch is None)
        return dataset.with_held_out_labels_shuffled(identity.seed) if identity.shuffled else dataset


class RunFiles:
    """Names the files of a run's folder. docs/stored-files.md describes them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.lock = folder / ".lock"
        self.settings = folder / "settings.json"
        self.dataset = folder / "dataset.safetensors"
        self.features = folder / "features.safetensors"
        self.folds = folder / "folds.safetensors"
        self.precomputed = folder / "precomputed.safetensors"
        self.pretrained_state = folder / "pretrained_state.safetensors"
        self.embeddings = folder / "pretrained_embeddings.safetensors"
        self.supernode_edges = folder / "supernode_edges.safetensors"
        self.checkpoint = folder / "checkpoint.safetensors"
        self.weights = folder / "model.safetensors"
        self.model = folder / "model.json"
        self.outcome = folder / "outcome.safetensors"
        self.thresholds = folder / "thresholds.json"
        self.held_out = folder / "held_out.safetensors"
        self.failure = folder / "failure.json"
        self.splits = folder / "splits.csv"
        self.history = folder / "history.csv"
        self.predictions = folder / "predictions.csv"
        self.record = folder / "run.json"

    def present(self) -> list[Path]:
        """Return those of the run's files that exist, but for its lock."""
        return [path for path in vars(self).values() if path.is_file() and path != self.lock]


@dataclass(frozen=True)
class Run:
    """An identity, the code that carries it out, and the folder that holds its state."""

    identity: RunIdentity
    method: Implementation
    folder: Path
    resources: Resources = field(default_factory=Resources)
    saves_model: bool = True

    @cached_property
    def files(self) -> RunFiles:
        return RunFiles(self.folder)

    @cached_property
    def params(self) -> MethodParams:
        return self.method.params.parse(self.identity.params, self.identity.method)

    @property
    def epochs(self) -> int:
        limit = None if self.identity.timed else self.params.max_epochs
        return min(self.identity.epochs, limit or self.identity.epochs)

    @property
    def pretrain_epochs(self) -> int:
        """These count towards `epochs`, and take at most a third of them."""
        return min(getattr(self.params, "pretrain_epochs", 0), self.epochs // 3) if self.method.pretrains else 0

    @property
    def first_selectable_epoch(self) -> int:
        usual = max(min(self.params.select_from, self.epochs // 2), self.pretrain_epochs + 1)
        return self.identity.kept_epoch or usual

    @property
    def selects_epoch(self) -> bool:
        """Whether validation has anything to choose. If not, the run needs no validation rows."""
        return self.first_selectable_epoch < self.epochs

    @property
    def patience(self) -> int | None:
        if self.identity.kept_epoch:
            # With no validation score nothing improves, so the run ends as soon as it can.
            return 1
        return None if self.identity.timed else self.params.patience

    def model_arrays(self) -> Arrays:
        """Return the arrays of the run's saved model."""
        return read_model_arrays(self.files.weights, self.identity.implementation)

    def unscored_record(self) -> Record | None:
        """Return the record that training left, or None if the run has not finished."""
        stored = read_if_intact(self.files.outcome, read_arrays)
        if stored is None:
            return None
        leaks = {"uses_held_out_labels": self.method.reads_held_out_labels}
        return Record.model_validate(stored[1] | self.identity.model_dump() | leaks)

    def finished(self) -> bool:
        return self.unscored_record() is not None
