"""A network in training, with all of the state that a checkpoint must hold."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from isnn.data.dataset import Dataset
from isnn.errors import InputError
from isnn.graph.problem import SPLITS, Problem
from isnn.io.files import Arrays
from isnn.io.processes import release_freed_memory
from isnn.nn.learner import Learner
from isnn.nn.optimiser import Adam
from isnn.runs.cuda_graph import EpochGraph
from isnn.runs.loop import restore_state, save_state
from isnn.runs.progress import Progress
from isnn.runs.provenance import timing_conditions
from isnn.runs.record import Stopwatch
from isnn.runs.run import Run
from isnn.runs.selection import Selection, Validation
from isnn.runs.torch_state import seed_generators

# On a GPU the host looks at a run only this often, so that it does not hold the GPU up.
GPU_EPOCHS_PER_LOOK = 10


def build_learner(run: Run, problem: Problem, device: torch.device | None = None) -> Learner:
    seed_generators(run.identity.seed, device)
    learner = run.method.build(problem, run.params)
    if not isinstance(learner, Learner):
        raise InputError(
            f"{run.method.module.__file__}: build must return an isnn.Learner, not {type(learner).__name__}."
        )
    return learner


def to_probabilities(logits: Tensor, multilabel: bool) -> np.ndarray:
    # In float32, the sigmoid rounds equal logits differently by their place in memory, which breaks ties.
    return (logits.double().sigmoid().to(logits.dtype) if multilabel else logits.softmax(dim=1)).numpy(force=True)


class Trainee(nn.Module):
    """The learner gets the problem alone. The dataset's validation labels stay here, to choose the epoch."""

    def __init__(self, run: Run, problem: Problem, dataset: Dataset, device: torch.device) -> None:
        super().__init__()
        self.run = run
        self.dataset = dataset
        self.device = device
        if run.identity.timed and device.type == "cuda":
            # CUDA loads each library and kernel on first use. An epoch that is thrown away keeps that off the clock.
            untimed = replace(run, identity=run.identity.replace(timed=False))
            Trainee(untimed, problem, dataset, device).epoch()
        release_freed_memory()
        watch = Stopwatch()
        self.learner = build_learner(run, problem, device)
        self.set_up = watch.read()
        self.cpu_seconds = 0.0
        self.learner.optimiser = Adam(self.learner.parameters(), run.params.lr, run.params.weight_decay)
        self.validation = Validation(dataset, run.identity.selected_on, run.identity.chooses_threshold)
        self.columns = ("val_micro_f1", "loss", *self.learner.diagnostics, *self.validation.later_columns)
        self.selection = Selection(
            self.learner.model_state(),
            run.epochs,
            len(self.columns),
            run.first_selectable_epoch,
            run.patience,
        )
        self.to(device)
        self.seconds: list[float] = []
        self.cuda_graph: EpochGraph | None = None

    @property
    def epochs_done(self) -> int:
        return len(self.seconds)

    @property
    def halted(self) -> bool:
        return bool(self.selection.halted)

    def use_cuda_graph(self) -> None:
        """Replay the epochs as a CUDA graph, if the method and the device allow that."""
        if self.learner.capturable and self.device.type == "cuda":
            self.cuda_graph = EpochGraph()

    def epoch(self) -> None:
        """Train for one epoch, and validate."""
        if self.cuda_graph is None:
            self._train_and_validate()
        else:
            self.cuda_graph.run(self._train_and_validate)

    def _train_and_validate(self) -> None:
        self.validate(self.learner.train_epoch())

    def advance(self, most: int) -> str:
        """Train until it is time to look at the run, and note how long each epoch took."""
        count = min(GPU_EPOCHS_PER_LOOK, most) if self.device.type == "cuda" else 1
        watch = Stopwatch()
        for _ in range(count):
            self.epoch()
        # Reading the score waits for the device, so the time below is that of finished work.
        best = float(self.selection.best_score)
        taken = watch.read()
        self.seconds += [taken["seconds"] / count] * count
        self.cpu_seconds += taken["cpu_seconds"]
        return f"best validation score {best:.3f}" if best > 0 else ""

    def progress(self) -> Progress:
        epoch = int(self.selection.epoch)
        best = float(self.selection.best_score)
        curve = self.selection.history[:epoch, 0].tolist()
        return Progress(epoch=epoch, seconds=sum(self.seconds), best_score=best if best >= 0 else None, curve=curve)

    def checkpoint(self) -> None:
        self.save(self.run.files.checkpoint)

    @torch.no_grad()
    def validate(self, figures: tuple[Tensor, ...]) -> None:
        self.learner.eval()
        scores = self.validation(self.learner)
        self.learner.train()
        self.selection.observe(scores, figures, self.learner.model_state())

    def save(self, path: Path) -> None:
        info: dict[str, Any] = {"seconds": self.seconds, "cpu_seconds": self.cpu_seconds}
        if self.run.identity.timed:
            info["timed_on"] = timing_conditions(self.run.resources, self.device)
        save_state(self, self.device, path, info)

    def restore(self, arrays: Arrays, info: dict[str, Any]) -> None:
        restore_state(self, self.device, arrays)
        self.seconds = info["seconds"]
        self.cpu_seconds = info["cpu_seconds"]

    @torch.no_grad()
    def predict_at_best_epoch(self) -> np.ndarray:
        """Return the probabilities of every subgraph and every class of the dataset."""
        self.learner.load_state_dict(self.selection.best_state(), strict=False)
        self.learner.eval()
        dataset = self.dataset
        probabilities = np.zeros(dataset.labels.shape, np.float32)
        for split in SPLITS:
            if len(rows := dataset.rows(split)):
                logits = self.learner.head(self.learner.embed(split))
                probabilities[np.ix_(rows, dataset.trained_classes)] = to_probabilities(logits, dataset.multilabel)
        return probabilities
