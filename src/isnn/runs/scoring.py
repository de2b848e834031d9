"""Scores a finished run. Only this, held_out.py and the audit's hook in problems.py read test labels."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from isnn.data.dataset import Dataset
from isnn.graph.problem import SPLITS
from isnn.io.files import read_arrays, read_if_intact, write_csv, write_json
from isnn.runs.held_out import predictions_of, read_thresholds, thresholds_for, write_thresholds
from isnn.runs.identity import SCORING_VERSION
from isnn.runs.record import EmbeddingMap, PackedArray, Predictions, Record
from isnn.runs.run import Inputs, Run
from isnn.stats.metrics import auroc, decide, micro_f1

LABEL_SEPARATOR = "|"
# These parts of a record serve the report's intervals and pictures. run.json leaves them out.
_DETAILS = {"test", "curves", "map"}
# Curves keep epochs that are this factor apart: about 110 of 1,500, and the same ones in every run.
_CURVE_SPACING = 1.05
_CURVES = ("val_micro_f1", "residual", "step_size", "stationarity")
_MAPPED_SUBGRAPHS = 2000


def score(run: Run, inputs: Inputs) -> Record:
    """Write history.csv, predictions.csv and then run.json, and return the whole record."""
    record, dataset = run.unscored_record(), inputs.dataset_of(run.identity)
    assert record is not None
    arrays, outcome = read_arrays(run.files.outcome)
    columns = outcome["history_columns"]
    history = np.column_stack([arrays["history"], arrays["seconds"]]).astype(np.float32)
    write_csv(run.files.history, ["epoch", *columns, "seconds"], ([i, *row] for i, row in enumerate(history, 1)))
    probabilities = arrays.get("probabilities")
    if probabilities is not None and run.identity.chooses_threshold:
        _store_validations_threshold(run, dataset, probabilities)
    thresholds = read_thresholds(run.folder)
    record = record.replace(
        scoring_version=SCORING_VERSION,
        metrics={split: _metrics(dataset, split, probabilities, thresholds) for split in ("val", "test")},
        diagnostics={name: _summary(history[:, place]) for place, name in enumerate(columns) if place > 0},
    )
    if probabilities is not None:
        splits = {"split": [SPLITS[split] for split in dataset.splits]}
        names, classes, rows = dataset.subgraph_ids, dataset.classes, dataset.rows("test")
        path = run.files.predictions
        write_predictions(path, names, classes, probabilities, dataset.multilabel, splits, {}, thresholds)
        predicted = decide(probabilities[rows], dataset.multilabel, thresholds)
        record = record.replace(
            test=Predictions.of(dataset.labels[rows], probabilities[rows], predicted, dataset.multilabel),
            curves=_curves(arrays["history"], columns),
            map=_map(run, dataset, arrays.get("embeddings")),
        )
    write_json(run.files.record, record.model_dump(mode="json", exclude={*_DETAILS, "tuning_val_micro_f1"}))
    return record


def _store_validations_threshold(run: Run, dataset: Dataset, probabilities: np.ndarray) -> None:
    rows = dataset.rows("val")
    validation = predictions_of(dataset, rows, probabilities[rows], np.zeros(len(rows), int), None)
    write_thresholds(run.folder, thresholds_for(dataset, rows, validation, "micro_f1"), "micro_f1")


def _metrics(
    dataset: Dataset, split: str, probabilities: np.ndarray | None, thresholds: np.ndarray | None
) -> dict[str, float | None]:
    rows = dataset.rows(split)
    if probabilities is None or not len(rows):
        return {"micro_f1": None, "auroc": None}
    labels, scores = dataset.labels[rows], probabilities[rows]
    predicted = decide(scores, dataset.multilabel, thresholds)
    return {"micro_f1": micro_f1(labels, predicted), "auroc": auroc(labels, scores)}


def _curves(history: np.ndarray, columns: list[str]) -> dict[str, list[int | float | None]]:
    last = len(history)
    spaced = np.exp(np.arange(0, np.log(last), np.log(_CURVE_SPACING)))
    epochs = np.union1d(spaced.round().astype(int), [last])
    return {"epoch": epochs.tolist()} | {
        name: [float(f"{value:.3g}") if np.isfinite(value) else None for value in history[epochs - 1, place]]
        for place, name in enumerate(columns)
        if name in _CURVES
    }


def _map(run: Run, dataset: Dataset, after: np.ndarray | None) -> EmbeddingMap | None:
    """Only the first seed of an ordinary run on the dataset's own split gets a map."""
    identity = run.identity
    ordinary = identity.seed == 0 and identity.fold is None and not identity.shuffled and not identity.timed
    if after is None or not ordinary or not (before := read_if_intact(run.files.embeddings, read_arrays)):
        return None
    labelled = np.flatnonzero(dataset.labels.any(axis=1))
    rows = np.sort(np.random.default_rng(0).permutation(labelled)[:_MAPPED_SUBGRAPHS])
    return EmbeddingMap(
        before=PackedArray.of(principal_plane(before[0]["embeddings"][rows])),
        after=PackedArray.of(principal_plane(after[rows])),
        first_class=PackedArray.of(dataset.labels[rows].argmax(axis=1).astype(np.int16)),
        trained_on=PackedArray.of(np.isin(rows, dataset.rows("train"))),
    )


def principal_plane(embeddings: np.ndarray) -> np.ndarray:
    """Return the first two principal components of the rows' directions, as E_s is built from cosine distances."""
    directions = embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True).clip(min=1e-12)
    left, sizes, _ = np.linalg.svd(directions - directions.mean(axis=0), full_matrices=False)
    plane = (left * sizes)[:, :2]
    return np.pad(plane, [(0, 0), (0, 2 - plane.shape[1])]).astype(np.float16)


def _summary(values: np.ndarray) -> dict[str, float | None]:
    figures = {"last": values[-1], "max": values.max(), "mean": values.mean(dtype=np.float64)}
    return {name: float(value) if np.isfinite(value) else None for name, value in figures.items()}


def predicted_classes(
    probabilities: np.ndarray, classes: Sequence[str], multilabel: bool, thresholds: np.ndarray | None = None
) -> Iterator[list[str]]:
    for row in decide(probabilities, multilabel, thresholds):
        yield [classes[column] for column in np.flatnonzero(row).tolist()]


def write_predictions(
    path: Path,
    names: Sequence[str],
    classes: Sequence[str],
    probabilities: np.ndarray,
    multilabel: bool,
    first_columns: Mapping[str, Sequence[object]],
    last_columns: Mapping[str, Sequence[object]],
    thresholds: np.ndarray | None = None,
) -> None:
    predicted = map(LABEL_SEPARATOR.join, predicted_classes(probabilities, classes, multilabel, thresholds))
    header = ["subgraph", *first_columns, "predicted", *(f"p_{name}" for name in classes), *last_columns]
    columns = [names, *first_columns.values(), predicted, *probabilities.T, *last_columns.values()]
    write_csv(path, header, zip(*columns, strict=True))
