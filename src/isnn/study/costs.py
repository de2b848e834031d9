"""The one model of a job's time, and the memory that it asks for. docs/performance.md has the measurements."""

import math
from contextlib import suppress
from functools import cache
from pathlib import Path

from isnn.data import growth_tasks
from isnn.data.catalogue import SIZES
from isnn.errors import DamagedFileError
from isnn.io.files import read_info
from isnn.runs.memory import READING, Sizes, peak_bytes
from isnn.study.datasets import PlannedDataset
from isnn.study.job import Job

# What CUDA's libraries may add to a job's memory on the host. On an H100 they added up to 1,500.
CUDA_HOST_MB = 3000
# A job that runs out of time resumes from its checkpoint, so no request needs to be longer than queues allow.
_LONGEST_MINUTES = 24 * 60
# An epoch of ISNN passes over the hybrid graph K + 2 times. These are the seconds of a pass on one CPU thread.
_PASS_SECONDS, _SECONDS_A_NODE, _SECONDS_AN_EDGE = 5e-4, 5.5e-7, 6.5e-9
_USUAL_INNER_STEPS = 2


def sizes_of(dataset: PlannedDataset) -> Sizes:
    """Return a dataset's sizes. Until a user's data is prepared, they are guessed from its files', on the high side."""
    if dataset.dataset_file.exists():
        with suppress(OSError, DamagedFileError):
            return _prepared_sizes(dataset.dataset_file.resolve())
    if size := growth_tasks.SIZES.get(dataset.name if dataset.origin == "generated" else ""):
        return Sizes(*size, 10 * size.subgraphs, 4, features=None)
    if dataset.origin != "own":
        return Sizes(
            *SIZES.get(dataset.rebuilt_from or dataset.source_name, (2_000, 3_000, 500, 5_000, 10)), features=None
        )
    packed = (".gz", ".zip", ".xlsx", ".parquet", ".npz")
    edges, *others = (
        path.stat().st_size * (4 if path.suffix in packed else 1) // 10 for path in map(Path, dataset.own_files)
    )
    return Sizes(min(edges, 20_000 + edges // 4), edges, sum(others) // 4, sum(others), 10, None)


@cache
def _prepared_sizes(path: Path) -> Sizes:
    return Sizes.of(read_info(path)["summary"])


def memory_mb(dataset: PlannedDataset, attempt: int, work: str = READING, width: int = 64) -> int:
    """Return what to ask for: the estimated peak of that work with a margin, and twice as much at each new attempt."""
    return math.ceil(2 ** (attempt - 1) * (500 + 1.3 * peak_bytes(work, sizes_of(dataset), width) / 1e6))


def job_memory_mb(job: Job, attempt: int) -> int:
    return memory_mb(job.dataset, attempt, job.method.implementation, job.params["width"])


def epoch_seconds(dataset: PlannedDataset, inner_steps: int = _USUAL_INNER_STEPS) -> float:
    """Estimate the time of an epoch of ISNN on one CPU thread. A method's `cost` is a multiple of this."""
    sizes = sizes_of(dataset)
    nodes = sizes.nodes + sizes.subgraphs
    edges = sizes.edges + sizes.memberships
    return (inner_steps + 2) * (_PASS_SECONDS + nodes * _SECONDS_A_NODE + edges * _SECONDS_AN_EDGE)


def run_seconds(job: Job) -> float:
    """Estimate the time of one of a job's runs on one CPU thread, if it does not stop early."""
    inner_steps = job.params.get("inner_steps", _USUAL_INNER_STEPS)
    return job.most_epochs * job.method.cost * epoch_seconds(job.dataset, inner_steps)


def runtime_minutes(seconds: float, attempt: int) -> int:
    """Return what to ask for: three times the estimate, ten minutes to start, and twice that at each new attempt."""
    return min(math.ceil(2 ** (attempt - 1) * (10 + 3 * seconds / 60)), _LONGEST_MINUTES)
