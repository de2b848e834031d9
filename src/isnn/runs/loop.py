"""The one training loop: timing, progress, checkpoints and stopping."""

import math
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

import torch
from torch import nn
from tqdm import tqdm

from isnn.io.files import Arrays, write_arrays
from isnn.runs.progress import Progress
from isnn.runs.run import Resources

_SECONDS_BETWEEN_REPORTS = 5.0


class Trainable(Protocol):
    """What the loop drives: a run's network, or the network that pretrains node features."""

    @property
    def epochs_done(self) -> int: ...

    @property
    def halted(self) -> bool: ...

    def advance(self, most: int) -> str:
        """Train for at least one epoch and at most `most`. Return a note for the progress bar."""

    def checkpoint(self) -> None: ...

    def progress(self) -> Progress: ...


@contextmanager
def _deferred_signals() -> Iterator[Callable[[], bool]]:
    """Hold SIGTERM and SIGINT back until the block ends. A second SIGINT takes effect at once."""
    if threading.current_thread() is not threading.main_thread():
        yield lambda: False
        return
    caught: list[int] = []

    def hold(number: int, _: object) -> None:
        if number == signal.SIGINT and caught:
            raise KeyboardInterrupt
        caught.append(number)

    previous = {number: signal.signal(number, hold) for number in (signal.SIGTERM, signal.SIGINT)}
    try:
        yield lambda: bool(caught)
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
    if caught:
        raise KeyboardInterrupt if caught[0] == signal.SIGINT else SystemExit(128 + caught[0])


def run_epochs(work: Trainable, until: int, description: str, resources: Resources) -> None:
    """Train until that epoch, or until the work halts. A signal to stop is obeyed once a checkpoint is written."""
    # A log file gets few updates of the bar.
    interval = 0.1 if sys.stderr.isatty() else 15
    bar = tqdm(
        total=until,
        initial=work.epochs_done,
        desc=description,
        unit="epoch",
        disable=not resources.progress,
        mininterval=interval,
    )
    saved = time.monotonic()
    reported = -math.inf
    with bar, _deferred_signals() as told_to_stop:
        while work.epochs_done < until and not work.halted and not told_to_stop():
            before = work.epochs_done
            bar.set_postfix_str(work.advance(until - before), refresh=False)
            bar.update(work.epochs_done - before)
            # Here the device has just been waited for, and the clock of the run's seconds stands still.
            if resources.on_progress and time.monotonic() - reported >= _SECONDS_BETWEEN_REPORTS:
                resources.on_progress(work.progress())
                reported = time.monotonic()
            if time.monotonic() - saved >= resources.checkpoint_seconds:
                work.checkpoint()
                saved = time.monotonic()
        if told_to_stop():
            work.checkpoint()


def save_state(module: nn.Module, device: torch.device, path: Path, info: dict[str, Any]) -> None:
    """Store a module's state with that of the random generators, which is all that resuming needs."""
    state = module.state_dict() | {"rng.cpu": torch.get_rng_state()}
    if device.type == "cuda":
        state["rng.cuda"] = torch.cuda.get_rng_state(device)
    write_arrays(path, {name: tensor.numpy(force=True) for name, tensor in state.items()}, info)


def restore_state(module: nn.Module, device: torch.device, arrays: Arrays) -> None:
    state = {name: torch.from_numpy(array) for name, array in arrays.items()}
    torch.set_rng_state(state.pop("rng.cpu"))
    if (cuda_state := state.pop("rng.cuda", None)) is not None and device.type == "cuda":
        torch.cuda.set_rng_state(cuda_state, device)
    module.load_state_dict(state)
