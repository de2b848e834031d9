"""The stages that train a network. Each resumes from whatever intact files its run's folder has."""

import logging
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from isnn.io.console import counted
from isnn.io.files import Arrays, read_arrays, read_if_intact, read_info, write_arrays
from isnn.io.migrations import read_checkpoint
from isnn.runs import problems
from isnn.runs.finishing import History, Selected, store_outcome
from isnn.runs.loop import run_epochs
from isnn.runs.provenance import provenance, timing_conditions
from isnn.runs.run import Inputs, Run
from isnn.runs.torch_state import compute_device
from isnn.runs.trainee import Trainee

log = logging.getLogger(__name__)


def pretrain(run: Run, inputs: Inputs) -> None:
    """Train with an empty E_s, and store the state and the subgraph embeddings."""
    with compute_device(run.resources.for_method(run.method)) as device:
        _drop_times_of_other_hardware(run, device)
        _pretrain(run, inputs, device)


def train(run: Run, inputs: Inputs) -> None:
    """Carry a run through to its outcome, with any earlier stage that is missing."""
    with compute_device(run.resources.for_method(run.method)) as device:
        _drop_times_of_other_hardware(run, device)
        trainee = resume(run, inputs, device)
        if run.resources.cuda_graph:
            trainee.use_cuda_graph()
        run_epochs(trainee, run.epochs, f"{run.identity.method} training, seed {run.identity.seed}", run.resources)
        finish(trainee, inputs)


def _drop_times_of_other_hardware(run: Run, device: torch.device) -> None:
    """Start a timed run again, unless it began on this kind of hardware with as many threads."""
    if not run.identity.timed:
        return
    files = run.files
    state = read_if_intact(files.checkpoint, read_info) or read_if_intact(files.pretrained_state, read_info)
    if state is not None:
        if state.get("timed_on") == timing_conditions(run.resources, device):
            return
        log.warning(
            f"The timed run of {run.identity.method}, seed {run.identity.seed}, began on other hardware or with "
            "another number of threads, so it starts again."
        )
    # The two states go last, so that a deletion that is cut short is taken up again.
    for path in (files.precomputed, files.supernode_edges, files.embeddings, files.pretrained_state, files.checkpoint):
        path.unlink(missing_ok=True)


def _pretrain(run: Run, inputs: Inputs, device: torch.device) -> None:
    trainee = Trainee(run, problems.precomputed_problem(run, inputs), inputs.dataset_of(run.identity), device)
    state = _read_state(run, run.files.checkpoint)
    if state is not None and len(state[1]["seconds"]) <= run.pretrain_epochs:
        trainee.restore(*state)
    description = f"{run.identity.method} pretraining, seed {run.identity.seed}"
    run_epochs(trainee, run.pretrain_epochs, description, run.resources)
    with torch.no_grad():
        write_arrays(run.files.embeddings, {"embeddings": trainee.learner.pooled_members().numpy(force=True)})
    trainee.save(run.files.pretrained_state)


def resume(run: Run, inputs: Inputs, device: torch.device) -> Trainee:
    """Return the run's network as its folder has it, once the stages before training are done."""
    state = _read_state(run, run.files.checkpoint)
    if run.method.pretrains:
        if state is None or len(state[1]["seconds"]) <= run.pretrain_epochs:
            state = _read_state(run, run.files.pretrained_state)
        if state is None or read_if_intact(run.files.embeddings, read_arrays) is None:
            _pretrain(run, inputs, device)
            state = state or _read_state(run, run.files.pretrained_state)
        if not problems.has_supernode_edges(run):
            problems.build_supernode_edges(run, inputs)
    trainee = Trainee(run, problems.final_problem(run, inputs), inputs.dataset_of(run.identity), device)
    if state is not None:
        trainee.restore(*state)
        if trainee.epochs_done > run.pretrain_epochs:
            log.info(f"Resuming {run.identity.method}, seed {run.identity.seed}, after epoch {trainee.epochs_done}.")
    return trainee


def _read_state(run: Run, path: Path) -> tuple[Arrays, dict[str, Any]] | None:
    return read_if_intact(path, partial(read_checkpoint, implementation=run.identity.implementation))


def finish(trainee: Trainee, inputs: Inputs) -> None:
    """Store the history, and the predictions and the model of the best epoch."""
    run = trainee.run
    epochs = int(trainee.selection.epoch)
    history = History(
        columns=trainee.columns,
        figures=trainee.selection.history[:epochs].numpy(force=True),
        seconds=trainee.seconds[:epochs],
        cpu_seconds=trainee.set_up["cpu_seconds"] + trainee.cpu_seconds,
        first_selectable=run.first_selectable_epoch,
        set_up_seconds=trainee.set_up["seconds"],
    )
    _warn_of_missed_tolerance(run, dict(zip(history.columns, history.figures.T, strict=True)))
    selected = None if trainee.selection.diverged else _best_epoch(trainee)
    as_run = replace(run.resources, cuda_graph=trainee.cuda_graph is not None)
    store_outcome(run, inputs, history, selected, provenance(as_run, trainee.device))


@torch.no_grad()
def _best_epoch(trainee: Trainee) -> Selected:
    # This leaves the network in the state of that epoch.
    probabilities = trainee.predict_at_best_epoch()
    embeddings = trainee.learner.pooled_members().numpy(force=True) if trainee.run.method.pretrains else None
    arrays = {name: tensor.numpy(force=True) for name, tensor in trainee.selection.best_state().items()}
    return Selected(int(trainee.selection.best_epoch), arrays, probabilities, embeddings)


def _warn_of_missed_tolerance(run: Run, history: dict[str, np.ndarray]) -> None:
    if epochs := np.count_nonzero(history.get("solver_misses", 0)):
        log.warning(
            f"The solver of {run.identity.method}, seed {run.identity.seed}, stopped short of its tolerance in "
            f"{counted(int(epochs), 'epoch')}, so its fixed points are not exact. "
            f"Raise the parameter max_steps or tolerance."
        )
