"""Fetches files from a URL, a folder or an archive. A file gets its name only once its checksum is right."""

import hashlib
import shutil
import zipfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from isnn.data.transfer import Transfer
from isnn.errors import InputError, RunError
from isnn.io.files import atomic_writer

ADVICE = (
    "If you have a copy, or another address for it, use --config data_mirror=FOLDER_OR_URL (in Python, "
    "data_mirror=...), laid out as <mirror>/<dataset>/<file>. To try isnn with no download, run `make demo` or use "
    "--config preset=demo."
)
ARCHIVE_ADVICE = (
    "Get the archive in another way, such as with a browser, and name it with --config upstream_archive=FILE_OR_URL."
)


def is_url(source: str) -> bool:
    return source.startswith(("http://", "https://"))


def local_path(source: str) -> Path:
    return Path(source.removeprefix("file://")).expanduser().resolve()


def blob_id(path: Path) -> str:
    start = hashlib.sha1(b"blob %d\0" % path.stat().st_size, usedforsecurity=False)
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: start).hexdigest()


def fetch_dataset(base: str, dataset: str, files: Mapping[str, str | None], folder: Path) -> None:
    for name, expected in files.items():
        fetch(f"{base.rstrip('/')}/{dataset}/{name}", folder / name, partial(_check_blob, expected))


def fetch_by_sha256(source: str, target: Path, expected: str) -> None:
    def check(path: Path) -> str | None:
        with path.open("rb") as file:
            found = hashlib.file_digest(file, "sha256").hexdigest()
        return None if found == expected else f"its SHA-256 is {found}, and should be {expected}"

    fetch(source, target, check)


def fetch_archive(source: str, target: Path) -> None:
    def check(path: Path) -> str | None:
        return None if zipfile.is_zipfile(path) else "it is not a whole zip archive"

    fetch(source, target, check, ARCHIVE_ADVICE)


def extract_dataset(archive: Path, dataset: str, files: Mapping[str, str | None], folder: Path) -> None:
    try:
        with zipfile.ZipFile(archive) as zipped:
            for name, expected in files.items():
                found = [entry for entry in zipped.namelist() if PurePosixPath(entry).parts[-2:] == (dataset, name)]
                if not found:
                    raise RunError(f"{archive} has no {dataset}/{name}.")
                with zipped.open(min(found, key=len)) as member:
                    copy = partial(shutil.copyfileobj, member)
                    _write(copy, folder / name, partial(_check_blob, expected), f"{dataset}/{name} in {archive}")
    except zipfile.BadZipFile as error:
        raise RunError(f"{archive} is damaged ({error}).") from None


def fetch(source: str, target: Path, check: Callable[[Path], str | None], advice: str = ADVICE) -> None:
    """Copy or download a file. `check` says what is wrong with it, if anything is, and `advice` what to do then."""
    if not is_url(source):
        path = local_path(source)
        if not path.is_file():
            raise InputError(f"There is no file {path}. {advice}")
        with path.open("rb") as file:
            return _write(partial(shutil.copyfileobj, file), target, check, source)
    try:
        return Transfer(source, target).complete(check)
    except RunError as error:
        raise RunError(f"{error}\n{advice}") from None


def _check_blob(expected: str | None, path: Path) -> str | None:
    if not path.stat().st_size:
        return "it is empty"
    if expected and (found := blob_id(path)) != expected:
        return f"its checksum (git blob id) is {found}, and should be {expected}"
    return None


def _write(copy: Callable[[IO[bytes]], object], target: Path, check: Callable[[Path], str | None], source: str) -> None:
    with atomic_writer(target) as file:
        copy(file)
        file.flush()
        if fault := check(Path(file.name)):
            raise RunError(f"{source} is the wrong file: {fault}.")
