"""Hands runs to joblib, with one progress bar for them all."""

import logging
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from joblib import Parallel, delayed
from tqdm import tqdm

from isnn.errors import RunError
from isnn.io.processes import end_with, own_process
from isnn.runs.driver import drive
from isnn.runs.run import Inputs, Run


class Work(NamedTuple):
    run: Run
    files: dict[str, Path]
    """Where the run's inputs are stored."""


def train_all(works: Sequence[Work], jobs: int, description: str) -> None:
    """Train the runs that are not complete. With one job, they are trained in this process."""
    # Only `drive` can tell whether a finished run still has its model.
    waiting = [work for work in works if work.run.saves_model or not work.run.finished()]
    command = os.getpid()
    parallel = Parallel(
        jobs if len(waiting) > 1 else 1,
        return_as="generator_unordered",
        batch_size=1,
        max_nbytes=None,
        initializer=_start_worker,
        initargs=(command,),
    )
    # A log file gets few updates of the bar.
    interval = 0.1 if sys.stderr.isatty() else 15
    done = len(works) - len(waiting)
    try:
        with _without_progress_of_methods(), warnings.catch_warnings():
            # joblib replaces a worker whose memory has grown, between two runs, which loses nothing.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs")
            finished = parallel(delayed(_train)(work, command) for work in waiting)
            list(tqdm(finished, description, len(works), initial=done, unit="run", mininterval=interval, smoothing=0))
    except BrokenProcessPool:
        raise RunError(
            "A training process was killed, most likely for lack of memory. Give a lower --jobs. "
            "Finished work is kept, and the same command resumes."
        ) from None


@contextmanager
def _without_progress_of_methods() -> Iterator[None]:
    """A run in this process would otherwise write into the bar."""
    logger = logging.getLogger("isnn.methods")
    level = logger.level
    logger.setLevel(logging.WARNING)
    try:
        yield
    finally:
        logger.setLevel(level)


def _start_worker(command: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # A worker shows no bar, and tqdm's usual lock would be reported as leaked when it is stopped.
    tqdm.set_lock(threading.RLock())
    own_process()
    end_with(command)


def _train(work: Work, command: int) -> None:
    try:
        drive(work.run, partial(Inputs.read, work.files))
    except (KeyboardInterrupt, SystemExit):
        if os.getpid() == command:
            raise
        # The loop has written its checkpoint. joblib would keep this worker waiting for another run.
        os._exit(1)
