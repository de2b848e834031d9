"""What is kept of a finished run. Every number of a report comes from these records."""

import base64
import time
from typing import Any, Literal, Self

import numpy as np

from isnn.io.settings import Value
from isnn.runs.identity import RunIdentity
from isnn.stats.metrics import decide


class Stopwatch:
    """Takes a record's two times, from when it is made."""

    def __init__(self) -> None:
        self.start, self.cpu_start = time.perf_counter(), time.process_time()

    def read(self) -> dict[str, float]:
        return {"seconds": time.perf_counter() - self.start, "cpu_seconds": time.process_time() - self.cpu_start}


class PackedArray(Value):
    """Holds a small array inside JSON, exactly and compactly."""

    dtype: str
    shape: tuple[int, ...]
    base64: str

    @classmethod
    def of(cls, array: np.ndarray) -> Self:
        return cls(dtype=array.dtype.str, shape=array.shape, base64=base64.b64encode(array.tobytes()).decode())

    @property
    def array(self) -> np.ndarray:
        return np.frombuffer(base64.b64decode(self.base64), self.dtype).reshape(self.shape)


class Hardware(Value):
    system: str
    cpu: str
    cores: int | None
    gpu: str | None


class Provenance(Value):
    finished: str
    commit: str | None
    versions: dict[str, str | None]
    hardware: Hardware
    device: str
    threads: int
    peak_memory_bytes: int
    peak_gpu_memory_bytes: int | None
    dataset_sha256: str
    features_sha256: str | None
    features: dict[str, Any] | None
    folds_sha256: str | None = None
    exclusive: bool | None = None
    """Whether the run had its GPU to itself or, on a CPU, the machine. This and the next are None if not noted."""
    cuda_graph: bool | None = None


class Predictions(Value):
    """Holds one row for each test subgraph, in the dataset's order."""

    labels: PackedArray
    probabilities: PackedArray
    multilabel: bool
    predicted: PackedArray | None = None
    """The classes that were predicted, if they are not those that the plain rule gives on `probabilities`."""

    @classmethod
    def of(cls, labels: np.ndarray, probabilities: np.ndarray, predicted: np.ndarray, multilabel: bool) -> Self:
        is_plain = np.array_equal(predicted, decide(probabilities, multilabel))
        return cls(
            labels=PackedArray.of(labels),
            probabilities=PackedArray.of(probabilities),
            multilabel=multilabel,
            predicted=None if is_plain else PackedArray.of(predicted),
        )

    @property
    def decisions(self) -> np.ndarray:
        return self.predicted.array if self.predicted else decide(self.probabilities.array, self.multilabel)

    def in_half_precision(self) -> Self:
        """Return these with the same decisions, and with probabilities that take half the room."""
        halves = self.probabilities.array.astype(np.float16)
        return self.of(self.labels.array, halves, self.decisions, self.multilabel)


class EmbeddingMap(Value):
    """Holds two principal components of some subgraphs' embeddings, before and after E_s is built."""

    before: PackedArray
    after: PackedArray
    first_class: PackedArray
    trained_on: PackedArray


class ModelScore(Value):
    """One of the models that a method combines. Its scores are out of fold, on the training rows."""

    name: str
    sees: str
    micro_f1: float
    loss_explained: float
    """The share that it takes away of the log loss of a guess by class sizes. A rare class can't hide from this."""
    weight: float
    """Its share in the combined logits. The shares add up to 1, unless no model is of any use."""


class Record(RunIdentity):
    """A run's identity with its outcome. Until the run is scored, nothing in it comes from a test label."""

    status: Literal["ok", "diverged"]
    selected_val_micro_f1: float | None
    seconds: float
    provenance: Provenance
    selected_epoch: int | None = None
    first_selectable_epoch: int | None = None
    pretrain_epochs: int | None = None
    epochs_run: int | None = None
    seconds_per_epoch: float | None = None
    cpu_seconds: float | None = None
    """The processor time of the same work as `seconds`, which other jobs on the machine hardly change."""
    uses_held_out_labels: bool = False
    members: list[ModelScore] = []  # noqa: RUF012
    """The stored key of `models`."""
    tuning_val_micro_f1: float | None = None
    """In an archive, the score that tuning judged this run by, if the run was trained again and then had another."""

    scoring_version: int | None = None
    metrics: dict[str, dict[str, float | None]] = {}  # noqa: RUF012
    """For `val` and `test`, this has `micro_f1` and `auroc`."""
    diagnostics: dict[str, dict[str, float | None]] = {}  # noqa: RUF012
    test: Predictions | None = None
    curves: dict[str, list[int | float | None]] = {}  # noqa: RUF012
    map: EmbeddingMap | None = None

    @property
    def models(self) -> list[ModelScore]:
        """The models that the method combines, as `auto` does."""
        return self.members

    @property
    def tuning_score(self) -> float | None:
        return self.selected_val_micro_f1 if self.tuning_val_micro_f1 is None else self.tuning_val_micro_f1


class AbsentRun(Value):
    """Stands in for a run that a table expects and that has no record."""

    status: Literal["missing", "failed"]
    seed: int
    error: str | None = None
