"""Keeps a second workflow from writing the same files.

Snakemake's own lock is a file that outlives `kill -9`, and then blocks the command that would resume. These locks end
with their process. The shipped profiles turn Snakemake's off.
"""

import atexit
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from filelock import Timeout

from isnn.errors import RunError
from isnn.io.locks import locked
from isnn.study.datasets import PlannedDataset

_held = ExitStack()
atexit.register(_held.close)


def hold_dataset_locks(datasets: Iterable[PlannedDataset]) -> None:
    for dataset in datasets:
        hold_lock(f"dataset-{dataset.slug}")


def hold_lock(name: str) -> None:
    """Hold the lock of that name until this process ends."""
    try:
        _held.enter_context(locked(Path("results/locks") / name, wait=False))
    except Timeout:
        raise RunError(
            f"Another workflow is working in this folder, and has the lock {name}. Wait for it, or stop it."
        ) from None
