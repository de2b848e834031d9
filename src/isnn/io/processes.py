"""Settings of a whole process. Only isnn's own programs change them: the library leaves its caller's as they are."""

import atexit
import ctypes
import gc
import os
import platform
import signal
import threading
import time
from contextlib import suppress
from functools import cache

import psutil

_SECONDS_BETWEEN_LOOKS = 0.2

# The numbers of mallopt's two settings, from malloc.h.
_TRIM_THRESHOLD = -1
_MMAP_THRESHOLD = -3
_LARGEST_HEAP_BLOCK = 32 << 20


def end_with(pid: int) -> None:
    """Send this process SIGTERM once another process of this machine has ended, however it ends.

    A training loop then writes its checkpoint and stops, so that no job outlives the program that started it.
    """

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            watched = psutil.Process(pid)
            # A killed process is a zombie until its own parent asks for its status.
            while watched.is_running() and watched.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_SECONDS_BETWEEN_LOOKS)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()


@cache
def own_process() -> None:
    """Set up a process that does nothing but isnn's work. Call it before importing torch. No result changes."""
    collect_garbage_rarely()
    _keep_freed_memory()


def release_freed_memory() -> None:
    """Hand the memory that an earlier run has freed back to the system. This changes no setting, so the library may.

    glibc makes a block of over 32 MB afresh, so a large graph would otherwise be built on top of that memory.
    """
    if glibc := _glibc():
        glibc.malloc_trim(0)


def collect_garbage_rarely() -> None:
    """Spare the collector from searching the objects of large imports, again and again and once more at exit.

    Without this, `isnn predict` with a small model of ISNN takes 1.26 times as long, and a dry run of the paper
    1.2 times.
    """
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _keep_freed_memory() -> None:
    """Keep glibc from handing large blocks back, for which the next epoch would pay a page fault every 4 kB.

    Without this, ISNN takes 1.7 times as long on a graph of EM-USER's size.
    """
    if glibc := _glibc():
        glibc.mallopt(_MMAP_THRESHOLD, _LARGEST_HEAP_BLOCK)
        glibc.mallopt(_TRIM_THRESHOLD, 2**31 - 1)


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
