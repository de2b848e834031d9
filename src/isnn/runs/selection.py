"""Validation, and the choice of the best epoch. With micro-F1 it stays on the device, so no epoch waits for it.

An epoch that waited could not be replayed as a CUDA graph, which makes ISNN ten times as fast on an H100.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from isnn.data.dataset import Dataset
from isnn.nn.learner import Learner
from isnn.stats.metrics import Metric, decide, measure, precision_classes
from isnn.stats.thresholds import best_cut

# A loss that has grown to this multiple of the first epoch's has diverged, even if it is still finite.
_MOST_GROWTH_OF_LOSS = 1e6


class Validation(nn.Module):
    """Scores the validation split. Only the loop holds this, and it gives out nothing but scores."""

    labels: Tensor
    weights: Tensor | None
    positives: float

    def __init__(self, dataset: Dataset, metric: Metric = "micro_f1", at_best_threshold: bool = False) -> None:
        super().__init__()
        self.dataset, self.metric = dataset, metric
        self.at_best_threshold = at_best_threshold
        self.precision_classes = precision_classes(dataset.labels[dataset.rows("train")])
        # Micro-F1 is the history's first column. Another metric is its last.
        self.later_columns = () if metric == "micro_f1" else (f"val_{metric}",)
        labels = dataset.labels[dataset.rows("val")]
        self.multilabel, self.positives = dataset.multilabel, int(labels.sum())
        self.register_buffer("labels", torch.tensor(np.ascontiguousarray(labels[:, dataset.trained_classes])), False)
        weights = None
        if dataset.weights is not None:
            weights = torch.tensor(dataset.weights[dataset.rows("val"), None])
            self.positives = float(dataset.weights[dataset.rows("val")] @ labels.sum(axis=1))
        self.register_buffer("weights", weights, False)

    def forward(self, learner: Learner) -> list[Tensor]:
        """Return micro-F1, and then a score for each of `later_columns`. With no validation rows, all are 0."""
        if not len(self.labels):
            return [self.labels.sum().float()] * (1 + len(self.later_columns))
        logits = learner.head(learner.embed("val"))
        return [self._micro_f1(logits), *(self._on_host(logits) for _ in self.later_columns)]

    def _on_host(self, logits: Tensor) -> Tensor:
        labels = self.dataset.labels[self.dataset.rows("val")]
        probabilities, exact = np.zeros(labels.shape), logits.cpu().double()
        probabilities[:, self.dataset.trained_classes] = (
            exact.sigmoid() if self.multilabel else exact.softmax(1)
        ).numpy()
        predicted = decide(probabilities, self.multilabel)
        score = measure(self.metric, labels, probabilities, predicted, self.precision_classes)
        # A split with one class has no AUROC, and must not make the run count as diverged.
        return self._micro_f1(logits) if score is None else logits.new_tensor(score)

    def _micro_f1(self, logits: Tensor) -> Tensor:
        if self.multilabel:
            threshold = self._best_threshold(logits) if self.at_best_threshold else 0
            predicted = logits > threshold
        else:
            predicted = torch.zeros_like(self.labels).scatter_(1, logits.argmax(dim=1, keepdim=True), True)
        if self.weights is not None:
            predicted = predicted * self.weights
        score = 2 * (predicted * self.labels).sum() / (predicted.sum() + self.positives)
        return torch.where(logits.isfinite().all(), score, torch.nan)

    def _best_threshold(self, logits: Tensor) -> float:
        """Return the logit above which a label is best called present. This waits for the device."""
        return best_cut(self.labels.numpy(force=True).ravel(), logits.numpy(force=True).ravel())


class Selection(nn.Module):
    """Keeps each epoch's figures, and the state at the earliest epoch with the best validation score.

    Once a run has diverged or run out of patience, further epochs change nothing here.
    """

    history: Tensor
    epoch: Tensor
    best_epoch: Tensor
    best_score: Tensor
    halted: Tensor
    diverged: Tensor

    def __init__(
        self, state: Mapping[str, Tensor], epochs: int, columns: int, first_epoch: int, patience: int | None
    ) -> None:
        super().__init__()
        self.names, self.first_epoch, self.patience = list(state), first_epoch, min(patience or epochs, epochs)
        self.register_buffer("history", torch.zeros(epochs + 1, columns))
        for name, value in {
            "epoch": 0,
            "best_epoch": 0,
            "best_score": -1.0,
            "halted": False,
            "diverged": False,
        }.items():
            self.register_buffer(name, torch.tensor(value))
        for index, tensor in enumerate(state.values()):
            self.register_buffer(f"best{index}", tensor.clone())

    def best_state(self) -> dict[str, Tensor]:
        return {name: self.get_buffer(f"best{index}") for index, name in enumerate(self.names)}

    def observe(self, scores: Sequence[Tensor], figures: Sequence[Tensor], state: Mapping[str, Tensor]) -> None:
        """`scores` are what `Validation` gave. The last of them chooses the epoch."""
        row, running, score = torch.stack([scores[0], *figures, *scores[1:]]).float(), ~self.halted, scores[-1]
        self.history.index_copy_(0, self.epoch[None], row[None])
        self.epoch.add_(running)
        bounded = row[1] <= _MOST_GROWTH_OF_LOSS * self.history[0, 1].clamp(min=1)
        self.diverged.logical_or_(running & ~(row.isfinite().all() & bounded))
        improved = running & ~self.diverged & (self.epoch >= self.first_epoch) & (score > self.best_score)
        # On the CPU, asking is free and saves the copies.
        if not improved.is_cpu or improved:
            self.keep_if(improved, score, state)
        waited = (self.best_epoch > 0) & (self.epoch - self.best_epoch >= self.patience)
        self.halted.logical_or_(self.diverged | waited)

    def keep_if(self, improved: Tensor, score: Tensor, state: Mapping[str, Tensor]) -> None:
        pairs = [(self.best_score, score.float()), (self.best_epoch, self.epoch)]
        for kept, current in [*pairs, *zip(self.best_state().values(), state.values(), strict=True)]:
            torch.where(improved, current, kept, out=kept)
