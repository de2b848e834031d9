"""Keeps arrays that are slow to make and need no label, under the hash of what they are made from.

An entry takes its name only once it is whole, and is never edited. So runs may share the cache with no lock, and
deleting any of it is safe.
"""

import logging
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from isnn.errors import DamagedFileError, InputError
from isnn.io.files import FORMAT_VERSION, Arrays, digest, read_arrays, write_arrays

log = logging.getLogger(__name__)

_DEFAULT_MEGABYTES = 2000
_ENTRIES = f"isnn-*-{'[0-9a-f]' * 32}.safetensors"
_SCRATCH = ".isnn-writing-"
_ABANDONED_SECONDS = 24 * 3600


def cache_folder() -> Path | None:
    """Return the folder that ISNN_CACHE names, or the user's own cache. It is None if that variable says `off`."""
    if chosen := os.environ.get("ISNN_CACHE"):
        return None if chosen.lower() == "off" else Path(chosen).expanduser()
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "isnn").expanduser()


def cached(kind: str, sources: Sequence[Any], make: Callable[[], Arrays]) -> Arrays:
    """Return what `make` returns, from the cache if it is there.

    Args:
        kind: A word that starts the entry's name.
        sources: The arrays and JSON values that decide the result, the version of the code among them.
        make: Computes the result.
    """
    folder = cache_folder()
    limit = _limit_bytes()
    if folder is None:
        return as_stored(make())
    # An earlier release would refuse a later one's entry, so each format has entries of its own.
    path = folder / f"isnn-{kind}-{digest(FORMAT_VERSION, *sources)[:32]}.safetensors"
    with suppress(OSError, DamagedFileError):  # An entry that is absent or damaged is made again.
        arrays = read_arrays(path)[0]
        with suppress(OSError):  # The date says when it was last used, which a read-only cache need not know.
            os.utime(path)
        return arrays
    arrays = as_stored(make())
    if sum(array.nbytes for array in arrays.values()) < limit:
        try:
            _store(path, arrays)
            _evict(folder, limit)
        except OSError as error:
            log.warning(
                f"Nothing could be kept in the cache {folder} ({error.strerror}). "
                "To use another folder, set the environment variable ISNN_CACHE."
            )
    return arrays


def as_stored(arrays: Arrays) -> Arrays:
    """Return arrays as they would be if they were written and read back: by name, in C order and writable.

    BLAS rounds a product differently by its factors' order in memory. So a result that is used as it was made would
    not give the same bits as that result in a resumed run.
    """
    return {name: np.require(arrays[name], requirements=["C", "W", "E"]) for name in sorted(arrays)}


def _limit_bytes() -> int:
    text = os.environ.get("ISNN_CACHE_MB") or str(_DEFAULT_MEGABYTES)
    if not text.strip().isdecimal():
        raise InputError(f"ISNN_CACHE_MB must be a whole number of megabytes, not {text!r}.")
    return int(text) * 10**6


def _store(path: Path, arrays: Arrays) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=path.parent) as scratch:
        write_arrays(Path(scratch, path.name), arrays)
        Path(scratch, path.name).replace(path)


def _evict(folder: Path, limit: int) -> None:
    """Delete the entries that were used longest ago, and what killed runs left. Other files are never touched."""
    with suppress(FileNotFoundError):  # Another run is doing the same.
        for scratch in folder.glob(f"{_SCRATCH}*"):
            if time.time() - scratch.stat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(scratch)
        entries = {path: path.stat() for path in folder.glob(_ENTRIES)}
        for path in sorted(entries, key=lambda path: -entries[path].st_mtime_ns):
            limit -= entries[path].st_size
            if limit < 0:
                path.unlink(missing_ok=True)
