"""Seeded, stratified splits, for single-label and multi-label data alike."""

from collections.abc import Sequence

import numpy as np


def stratified_parts(labels: np.ndarray, shares: Sequence[float], seed: int = 0) -> np.ndarray:
    """A part for each row, by iterative stratification (Sechidis et al., 2011).

    The rarest label's rows are placed first, each in the part that most wants that label. A label's first row
    goes to the largest part, so every label occurs in training.
    """
    order = np.random.default_rng(seed).permutation(len(labels))
    wanted = np.outer(shares, labels.sum(axis=0))
    room = [share * len(labels) for share in shares]
    parts = np.full(len(labels), -1, np.int8)
    left = labels.sum(axis=0)
    while left.any():
        label = np.where(left > 0, left, len(labels) + 1).argmin()
        for row in order[labels[order, label] & (parts[order] < 0)]:
            # Each part gets its whole rows first. The overall sizes decide who gets the fractions.
            parts[row] = max(range(len(room)), key=lambda part: _claim(wanted[part, label], room[part]))
            wanted[parts[row]] -= labels[row]
            room[parts[row]] -= 1
            left -= labels[row]
    return parts


def _claim(wanted: float, room: float) -> tuple[float, float]:
    return (wanted if wanted > 0.6 else float(wanted > 1e-9) / 2), room
