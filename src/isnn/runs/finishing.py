"""Stores what a run came to, whichever way its method learns."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from isnn.io.files import Arrays, link_or_copy, write_arrays, write_json
from isnn.io.migrations import read_times
from isnn.runs.run import Inputs, Run


@dataclass(frozen=True)
class Selected:
    """The model that validation chose."""

    number: int
    """Its row of the history, counted from 1."""
    arrays: Arrays
    probabilities: np.ndarray
    """These are of every subgraph and every class of the dataset."""
    embeddings: np.ndarray | None = None
    model_scores: Sequence[Mapping[str, Any]] = ()


@dataclass(frozen=True)
class History:
    """A row of figures for each epoch or, if the method is fitted once, for each fit."""

    columns: Sequence[str]
    figures: np.ndarray
    seconds: Sequence[float]
    cpu_seconds: float
    first_selectable: int
    set_up_seconds: float = 0.0


def store_outcome(
    run: Run, inputs: Inputs, history: History, selected: Selected | None, provenance: Mapping[str, Any]
) -> None:
    """Store the model and the outcome, and delete what resuming needed. A run that diverged has selected nothing."""
    if selected is not None and not np.isfinite(selected.probabilities).all():
        selected = None
    arrays = {"history": history.figures, "seconds": np.array(history.seconds)}
    validation_score = None
    if selected is not None:
        arrays["probabilities"] = selected.probabilities
        if selected.embeddings is not None:
            arrays["embeddings"] = selected.embeddings
        if run.identity.kept_epoch is None:
            validation_score = float(history.figures[selected.number - 1, 0])
        if run.saves_model:
            _save_model(run, inputs, selected.arrays)
    files = run.files
    stages = [read_times(path) for path in (files.precomputed, files.supernode_edges) if path.exists()]
    outcome = {
        "status": "ok" if selected else "diverged",
        "selected_epoch": selected.number if selected else None,
        "selected_val_micro_f1": validation_score,
        "first_selectable_epoch": history.first_selectable,
        "pretrain_epochs": run.pretrain_epochs,
        "epochs_run": len(history.seconds),
        "seconds": history.set_up_seconds + sum(history.seconds) + sum(times["seconds"] for times in stages),
        "cpu_seconds": history.cpu_seconds + sum(times["cpu_seconds"] for times in stages),
        "seconds_per_epoch": statistics.median(history.seconds),
        "members": selected.model_scores if selected else [],
        "history_columns": history.columns,
        "provenance": {**provenance, **inputs.provenance},
    }
    # This file marks the run as finished, so it comes last.
    write_arrays(files.outcome, arrays, outcome)
    spent = [files.checkpoint, files.pretrained_state, files.failure]
    if not (run.saves_model and run.method.precompute):
        spent.append(files.precomputed)
    for path in spent:
        path.unlink(missing_ok=True)


def _save_model(run: Run, inputs: Inputs, arrays: Arrays) -> None:
    """The folder gets all that prediction needs, so that it can be copied anywhere."""
    write_arrays(run.files.weights, arrays)
    for name, path in inputs.files.items():
        if path.parent != run.folder:
            link_or_copy(path, getattr(run.files, name))
    dataset = inputs.dataset_of(run.identity)
    description = {
        "spec": run.identity.model_dump(mode="json") | {"source": run.method.source},
        "classes": dataset.classes,
        "task": dataset.task,
        "files": {name: getattr(run.files, name).name for name in inputs.files},
        **{key: inputs.provenance[key] for key in ("dataset_sha256", "features_sha256")},
    }
    write_json(run.files.model, description)
