"""Tells other processes, on any host that shares results/, that a seed is running and how far it is.

A seed's folder has a hidden file while its job works on it. The training loop rewrites it between epochs. A thread
renews its date, as one epoch or a precomputation may take long. So a file whose date is old was left by a killed job.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from isnn.io.files import write_text
from isnn.io.settings import Value
from isnn.runs.progress import Progress
from isnn.runs.run import Run

FILE_NAME = ".heartbeat.json"
BEAT_SECONDS = 10.0
# This leaves room for a slow file server, and for hosts whose clocks differ a little.
SILENT_SECONDS = 60.0


class Heartbeat(Value):
    stage: str
    progress: Progress | None = None
    """There is none before the first epoch, nor for work that has no epochs."""
    heard_at: float = 0.0
    """The file's date, which `read_heartbeat` fills in."""

    @property
    def is_alive(self) -> bool:
        return time.time() - self.heard_at < SILENT_SECONDS


@contextmanager
def with_heartbeat(run: Run, stage: str) -> Iterator[Run]:
    """Show a run as running until the block ends. Yield it with resources through which it reports its progress."""
    path = run.folder / FILE_NAME
    note = partial(_write, path, stage)
    note(None)
    ended = threading.Event()
    threading.Thread(target=_beat, args=(path, ended), daemon=True).start()
    try:
        yield replace(run, resources=replace(run.resources, on_progress=note))
    finally:
        ended.set()
        path.unlink(missing_ok=True)


def _write(path: Path, stage: str, progress: Progress | None) -> None:
    with suppress(OSError):  # No run should fail because it can't be watched.
        write_text(path, Heartbeat(stage=stage, progress=progress).model_dump_json(exclude={"heard_at"}))


def _beat(path: Path, ended: threading.Event) -> None:
    while not ended.wait(BEAT_SECONDS):
        with suppress(OSError):
            os.utime(path)


def read_heartbeat(seed_folder: Path) -> Heartbeat | None:
    # NFS may cache a file's date for a minute, but asks the server again when the file is opened.
    with suppress(OSError, ValidationError), (seed_folder / FILE_NAME).open("rb") as file:
        return Heartbeat.model_validate_json(file.read()).replace(heard_at=os.fstat(file.fileno()).st_mtime)
    return None
