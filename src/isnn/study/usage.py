"""Notes the time and memory that each job of the workflow took, beside what it asks a cluster for."""

import logging
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from isnn.errors import DamagedFileError, explain
from isnn.io.files import read_json, write_json
from isnn.io.settings import Value
from isnn.runs.provenance import peak_memory

log = logging.getLogger(__name__)

LOGS = Path("results/logs")
_SUFFIX = ".usage.json"


class Usage(Value):
    """If a job was stopped and went on, its seconds are the sum of its attempts', and its peaks the highest."""

    rule: str
    dataset: str | None
    job: str | None
    what: str | None
    finished: bool
    error: str | None = None
    """A job that was only stopped has not finished, and has no error."""
    attempts: int
    seconds: float
    requested_minutes: int | None
    peak_mb: int
    requested_mb: int | None
    peak_gpu_mb: int | None


def usage_file(log_file: Path) -> Path:
    return log_file.with_suffix(_SUFFIX)


def read_usage(path: Path) -> Usage | None:
    try:
        return Usage.model_validate(read_json(path))
    except (FileNotFoundError, DamagedFileError):
        return None


def all_usages(logs: Path = LOGS) -> list[Usage]:
    """Return every job's, the latest last."""
    paths = sorted(logs.rglob(f"*{_SUFFIX}"), key=lambda path: path.stat().st_mtime)
    return [usage for path in paths if (usage := read_usage(path))]


def job_seconds(key: str, logs: Path = LOGS) -> float:
    """Return the time that a job of the plan has taken, in all the rules that it goes through."""
    usages = map(read_usage, logs.glob(f"*/{key}{_SUFFIX}"))
    return sum(usage.seconds for usage in usages if usage)


@contextmanager
def noting_usage(
    log_file: Path, rule: str, wildcards: Mapping[str, str], what: str | None, requests: Mapping[str, Any]
) -> Iterator[None]:
    """Store what this process has taken beside its log, however the block ends. `requests` are the job's resources."""
    # Up to here the process has only imported modules, so its processor time is about its age.
    started = time.monotonic() - time.process_time()
    finished, cause = False, None
    try:
        yield
        finished = True
    except Exception as error:
        cause = explain(error) or repr(error)
        raise
    finally:
        usage = Usage(
            rule=rule,
            dataset=wildcards.get("dataset"),
            job=wildcards.get("job"),
            what=what,
            finished=finished,
            error=cause,
            attempts=1,
            seconds=time.monotonic() - started,
            requested_minutes=requests.get("runtime"),
            peak_mb=round(peak_memory() / 1e6),
            requested_mb=requests.get("mem_mb"),
            peak_gpu_mb=_peak_gpu_mb(),
        )
        log.info(f"This job's memory peaked at {usage.peak_mb:,} MB.")
        path = usage_file(log_file)
        with suppress(OSError):  # The job may be failing because the disk is full.
            write_json(path, _after(read_usage(path), usage).model_dump())


def _after(earlier: Usage | None, latest: Usage) -> Usage:
    if earlier is None or earlier.finished:
        return latest
    gpu_peaks = [peak for peak in (earlier.peak_gpu_mb, latest.peak_gpu_mb) if peak is not None]
    return latest.replace(
        attempts=earlier.attempts + 1,
        seconds=earlier.seconds + latest.seconds,
        peak_mb=max(earlier.peak_mb, latest.peak_mb),
        peak_gpu_mb=max(gpu_peaks, default=None),
    )


def _peak_gpu_mb() -> int | None:
    """Return the most that torch held on the job's GPU. CUDA's own libraries take some hundreds of MB more."""
    torch = sys.modules.get("torch")
    if torch is None or not torch.cuda.is_initialized():
        return None
    return round(max(map(torch.cuda.max_memory_reserved, range(torch.cuda.device_count()))) / 1e6)
