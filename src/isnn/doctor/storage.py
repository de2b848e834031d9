"""Memory, the disk, and locks in the working folder."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import SoftFileLease, Timeout

from isnn.doctor.finding import Finding, gigabytes
from isnn.io import locks
from isnn.io.console import counted
from isnn.io.machine import allowed_cores, machine_bytes

_ELSEWHERE = "Work in a folder on another filesystem, with: snakemake --directory FOLDER"
_LEAST_FREE_BYTES = 10**9
# With these options a filesystem grants locks that other hosts do not see.
_LOCAL_LOCK_OPTIONS = {"localflock", "nolock", "local_lock=all", "local_lock=flock"}


def check_memory(job_mb: int) -> Finding:
    """Compare the free memory with what the largest job asks for."""
    free = min(psutil.virtual_memory().available, machine_bytes())
    cores = allowed_cores()
    text = f"{gigabytes(free)} of memory is free for {counted(cores, 'core')}, and the largest job asks for "
    text += f"{gigabytes(job_mb * 1e6)}."
    if job_mb * 1e6 > free:
        return Finding(
            "problem", text, "Free some memory, or use a cluster: snakemake --workflow-profile profiles/slurm"
        )
    if cores * job_mb * 1e6 > free:
        return Finding("note", text, f"To run only as many jobs as fit, add: --resources mem_mb={free // 10**6}")
    return Finding("ok", text)


def check_disk(download_bytes: int = 0) -> Finding:
    folder, needed = _results_folder(), _LEAST_FREE_BYTES + download_bytes
    free = shutil.disk_usage(folder).free
    text = f"{gigabytes(free)} of disk is free in {folder}"
    if free < needed:
        return Finding("problem", f"{text}, and a run needs at least {gigabytes(needed)}.", _ELSEWHERE)
    return Finding("ok", f"{text}.")


def check_locks() -> Finding:
    folder = _results_folder()
    try:
        with (
            tempfile.TemporaryDirectory(prefix=".isnn-", dir=folder) as scratch,
            locks.locked(Path(scratch, "lock"), wait=False) as lock,
        ):
            if isinstance(lock, SoftFileLease):
                wait = f"So after a job is killed, another machine waits {locks.LEASE_SECONDS:.0f} seconds to go on."
                return Finding("note", f"{folder} has no flock, so a lock there is a file that expires. {wait}")
            with suppress(Timeout), locks.locked(Path(scratch, "lock"), wait=False):
                return Finding(
                    "problem", f"{folder} grants the same lock twice, so two jobs could write one file.", _ELSEWHERE
                )
    except OSError as error:
        return Finding("problem", f"No file can be written and locked in {folder}: {error.strerror}.", _ELSEWHERE)
    mounts = [mount for mount in psutil.disk_partitions(all=True) if folder.is_relative_to(mount.mountpoint)]
    options = max(reversed(mounts), key=lambda mount: len(mount.mountpoint)).opts.split(",") if mounts else []
    if local := _LOCAL_LOCK_OPTIONS.intersection(options):
        text = f"{folder} is mounted with {min(local)}, so a lock there holds on one host only."
        return Finding(
            "note", text, "Before you start a workflow again, see that none of its jobs is left: squeue --me"
        )
    return Finding("ok", f"Locks work in {folder}.")


def _results_folder() -> Path:
    """results/ is often a link to a larger disk."""
    return Path("results" if Path("results").is_dir() else os.curdir).resolve()
