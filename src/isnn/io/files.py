"""Atomic writes, hashes, the two versioned containers (JSON and safetensors), and CSV that is safe in a spreadsheet."""

import csv
import hashlib
import io
import json
import logging
import os
import re
import shutil
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from isnn.errors import DamagedFileError, InputError

FORMAT_VERSION = 3
"""Raise this with any change of a stored layout, and let `isnn.io.migrations` read the layout before."""

Arrays = dict[str, np.ndarray]
Content = TypeVar("Content")
log = logging.getLogger(__name__)

_SMALL_FILE_BYTES = 1 << 22
_CLOCK_TICK_SECONDS = 2


@contextmanager
def atomic_writer(path: Path) -> Iterator[IO[bytes]]:
    """Open a file that takes its name only once it is whole and on the disk.

    An existing file is replaced and never edited, so its hard links keep their content. The new one has its mode,
    and a symbolic link goes on pointing to it. A pipe or a device can't be replaced, and is written to directly.
    """
    try:
        with path.open("ab") if is_stream(path) else _replacement(Path(os.path.realpath(path))) as file:
            yield file
    except OSError as error:
        if error.errno and not error.filename:
            error.filename = str(path)
        raise


@contextmanager
def _replacement(path: Path) -> Iterator[IO[bytes]]:
    path.parent.mkdir(parents=True, exist_ok=True)
    # The name is fixed, so that the next attempt removes what a killed one left.
    partial = path.with_name(f".{path.name}.partial")
    partial.unlink(missing_ok=True)
    try:
        with partial.open("wb") as file:
            # There may be no such file yet, and some file systems have no modes.
            with suppress(OSError):
                shutil.copymode(path, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def is_stream(path: Path) -> bool:
    """Say whether a path is a pipe, a device, or an open descriptor such as /dev/stdout, wherever that leads."""
    if not path.exists() or path.is_dir():
        return False
    if not path.is_file() or path.parent.resolve().match("/proc/*/fd") or path.parent.resolve() == Path("/dev/fd"):
        return True
    return path.is_symlink() and is_stream(path.parent / path.readlink())


def check_outputs(outputs: Sequence[Path], inputs: Iterable[Path]) -> None:
    """Refuse an output that is one of the inputs under any name, is a folder, is read-only or is named twice."""
    files = [path for path in outputs if not is_stream(path)]
    places = [os.path.realpath(path) for path in files]
    sources = [path for path in inputs if path.exists()]
    for path, place in zip(files, places, strict=True):
        if path.is_dir() or places.count(place) > 1:
            raise InputError(f"{path} is a folder or is named twice. Each output needs a file of its own.")
        if path.exists() and any(path.samefile(source) for source in sources):
            raise InputError(f"{path} is an input of this command. Choose another name for the output.")
        if path.exists() and not os.access(path, os.W_OK):
            raise InputError(f"{path} is read-only. Choose another name for the output.")


def write_text(path: Path, text: str) -> None:
    """Write a file as UTF-8, unless it has that content already."""
    content = text.encode()
    same_size = path.is_file() and not is_stream(path) and path.stat().st_size == len(content)
    if same_size and path.read_bytes() == content:
        return
    with atomic_writer(path) as file:
        file.write(content)


def link_or_copy(source: Path, target: Path) -> None:
    """Give a file a second name. Files here are replaced and never edited, so a link is as good as a copy."""
    target.unlink(missing_ok=True)
    try:
        target.hardlink_to(source)
    except OSError:
        with source.open("rb") as reader, atomic_writer(target) as writer:
            shutil.copyfileobj(reader, writer)


def check_version(path: Path, version: Any) -> None:
    """Refuse a file that a later release wrote."""
    if version not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{path} has format version {version!r}, and this isnn reads versions up to {FORMAT_VERSION}. Upgrade isnn."
        )


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    versioned = {"format_version": FORMAT_VERSION, **content}
    write_text(path, json.dumps(versioned, indent=1, ensure_ascii=False, allow_nan=False) + "\n")


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
        version = content["format_version"]
    except (ValueError, KeyError, TypeError) as error:
        raise DamagedFileError(f"{path} is damaged: it is not a whole JSON record ({error}).") from error
    check_version(path, version)
    return content


def write_arrays(path: Path, arrays: Mapping[str, np.ndarray], info: Mapping[str, Any] | None = None) -> None:
    packed = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    text = json.dumps(info or {})
    # One metadata entry, because safetensors writes several in a random order.
    header = json.dumps({"format_version": FORMAT_VERSION, "crc32": _checksum(packed, text), "info": text})
    with atomic_writer(path) as file:
        file.write(save(packed, metadata={"isnn": header}))


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Yield a safetensors file and the header that `write_arrays` gave it."""
    try:
        with safe_open(path, framework="numpy") as file:
            yield file, json.loads(file.metadata()["isnn"])
    except (SafetensorError, ValueError, KeyError, TypeError) as error:
        raise DamagedFileError(f"{path} is damaged or cut off ({error}).") from error


def read_arrays(path: Path) -> tuple[Arrays, dict[str, Any]]:
    with _opened(path) as (file, header):
        arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        version, expected, text = header["format_version"], header["crc32"], header["info"]
    check_version(path, version)
    if _checksum(arrays, text) != expected:
        raise DamagedFileError(f"{path} is damaged: its contents do not match its checksum.")
    return arrays, json.loads(text)


def read_info(path: Path) -> dict[str, Any]:
    """Read what `write_arrays` stored beside the arrays, without reading or checking the arrays."""
    with _opened(path) as (_, header):
        return json.loads(header["info"])


def read_format_version(path: Path) -> int:
    """Read the version of a file of arrays."""
    with _opened(path) as (_, header):
        return header["format_version"]


def read_if_intact(path: Path, read: Callable[[Path], Content]) -> Content | None:
    """Read a file that can be made again. A damaged one is set aside, and counts as absent."""
    if not path.exists():
        return None
    try:
        return read(path)
    except DamagedFileError as error:
        aside = path.replace(path.with_name(path.name + ".damaged"))
        log.warning(f"{error} It was moved to {aside.name}, and that step is done again.")
        return None


def file_sha256(path: Path, cache: Path) -> str:
    """Hash a file's content. The hash of a large file is kept in the folder `cache` until the file is touched.

    Each call of the workflow hashes a user's files. That takes 0.7 s a gigabyte, where a dry run takes 2.7 s in all.
    """
    status = path.stat()
    # No program can set the time of the last change of status, so an edit that keeps size and date still shows.
    entry = cache / digest(str(path.resolve()), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    if entry.is_file() and len(known := entry.read_text()) == 64:
        return known
    settled = time.time() - status.st_ctime > _CLOCK_TICK_SECONDS
    with path.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    if settled and status.st_size > _SMALL_FILE_BYTES:
        with suppress(OSError):  # Another process may be writing the same entry.
            write_text(entry, found)
    return found


def digest(*parts: Any) -> str:
    """Return the SHA-256 of arrays and JSON values. The order of a mapping's keys does not matter."""
    sha = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            sha.update(f"{part.dtype}{part.shape}".encode())
            sha.update(np.ascontiguousarray(part).data)
        else:
            sha.update(json.dumps(part, sort_keys=True).encode())
    return sha.hexdigest()


def _checksum(arrays: Arrays, text: str) -> int:
    value = zlib.crc32(text.encode())
    for name in sorted(arrays):
        value = zlib.crc32(arrays[name].data, zlib.crc32(name.encode(), value))
    return value


_NUMBER = re.compile(r"[+-]?\d*\.?\d+([eE][+-]?\d+)?")


def _as_text(cell: object) -> object:
    # A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
    if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) and not _NUMBER.fullmatch(cell):
        return "'" + cell
    return cell


def csv_lines(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_as_text, row) for row in rows)
    return text.getvalue()


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    write_text(path, csv_lines(chain([header], rows)))
