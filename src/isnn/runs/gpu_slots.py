"""Shares a machine's GPUs between concurrent jobs. Nothing here imports torch.

Snakemake's `gpu` is only a counter, so each job holds a lock on a slot of the GPU with the fewest jobs.
The system frees a lock when its holder ends, however it ends.
"""

import logging
import os
import shutil
import socket
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import count, takewhile
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock, Timeout

from isnn.io.programs import ask

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 0.5
# Two exit statuses of nvidia-smi.
_NO_DEVICE = 6
_NO_DRIVER = 9


def listed_gpus() -> list[str] | None:
    """Return the entries of CUDA_VISIBLE_DEVICES, if it is set. As in CUDA, a negative one ends the list."""
    if (listed := os.environ.get("CUDA_VISIBLE_DEVICES")) is None:
        return None
    entries = (entry.strip() for entry in listed.split(","))
    return list(takewhile(lambda entry: entry.isdigit() or entry.startswith(("GPU-", "MIG-")), entries))


@cache
def machine_has_gpu() -> bool:
    """Say whether this process may have a GPU, without importing torch. Whether torch can use it is another matter.

    nvidia-smi also fails or hangs when one card of several is faulty. So only its word that there is none counts as no.
    """
    if listed_gpus() == [] or not shutil.which("nvidia-smi"):
        return False
    answer = ask("nvidia-smi", "-L")
    lists_a_gpu = any(line.startswith("GPU ") for line in answer.output.splitlines())
    return lists_a_gpu or answer.status not in (0, _NO_DEVICE, _NO_DRIVER)


@contextmanager
def claim_gpu(gpus: Sequence[str], exclusive: bool = False, folder: Path | None = None) -> Iterator[int]:
    """Yield the index of the GPU that has the fewest of this user's jobs, and count this one among them.

    An exclusive claim closes that GPU to new jobs, and waits for the ones on it to end. While every GPU is closed, any
    claim waits.
    """
    folder = folder or _slots_folder()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    slots = [_Slots(folder, gpu) for gpu in gpus]
    with ExitStack() as held:

        def choose() -> int | None:
            # Jobs that start together would otherwise all see the same GPU as free.
            with FileLock(folder / "choosing"):
                # A job that waits chooses afresh each time, as another GPU may have come free first.
                held.close()
                return _take_place(slots, exclusive, held)

        index = choose()
        if index is None:
            _say_why_waiting(exclusive)
        while index is None:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            index = choose()
        yield index


def _slots_folder() -> Path:
    """Hosts may share their temporary folder. SLURM may call a different GPU 0 in each job on one host."""
    parts = ["isnn-gpu-slots", str(os.getuid()), socket.gethostname(), os.environ.get("SLURM_JOB_ID")]
    return Path(tempfile.gettempdir(), "-".join(filter(None, parts)))


class _Slots:
    """The locks of one GPU: one for each of its jobs, and one that closes it to others."""

    def __init__(self, folder: Path, gpu: str) -> None:
        self._folder = folder
        self._name = quote(gpu, safe="")
        self.closing = folder / f"{self._name}.closed"

    def jobs(self) -> int:
        return sum(map(_is_held, self._folder.glob(f"{self._name}.slot*")))

    def free_slot(self) -> Path:
        paths = (self._folder / f"{self._name}.slot{number}" for number in count())
        return next(path for path in paths if not _is_held(path))


def _take_place(slots: Sequence[_Slots], exclusive: bool, held: ExitStack) -> int | None:
    """Take a slot of the least busy GPU that is open. Return its index if the job may start there now."""
    jobs = {index: gpu.jobs() for index, gpu in enumerate(slots) if not _is_held(gpu.closing)}
    if not jobs:
        return None
    index = min(jobs, key=jobs.__getitem__)
    held.enter_context(FileLock(slots[index].free_slot()))
    if exclusive:
        held.enter_context(FileLock(slots[index].closing))
    return None if exclusive and jobs[index] else index


def _say_why_waiting(exclusive: bool) -> None:
    if exclusive:
        log.info("This run is timed, so it waits until it has a GPU to itself.")
    else:
        log.warning("Waiting for a GPU, as each is taken by a run that is being timed.")


def _is_held(path: Path) -> bool:
    try:
        with FileLock(path, blocking=False):
            return False
    except Timeout:
        return True
