"""How long jobs will take: by the model of time alone, as corrected by this folder's runs, and side by side."""

import heapq
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from isnn.io.settings import Value
from isnn.study import costs
from isnn.study.job import Job

# Each rule that a job goes through starts a process, which imports the libraries and reads the data.
START_SECONDS = 3.0


def expected_seconds(job: Job, runs: int) -> float:
    """Estimate a job's time for that many runs, on one CPU thread and with no early stop."""
    return len(job.rules) * START_SECONDS + runs * costs.run_seconds(job) if runs else 0.0


class Sample(NamedTuple):
    """The time that one run has taken here, for that many epochs."""

    job: Job
    seconds: float
    epochs: int
    has_finished: bool


class Pace:
    """Corrects the model of time by the runs that are most like a job's, of those that have run in this folder.

    Args:
        samples: The runs that have finished or are running.
        starts: For each finished job, the seconds that it took beyond those of its runs.
    """

    def __init__(self, samples: Iterable[Sample], starts: Iterable[tuple[Job, float]]) -> None:
        self._samples: dict[tuple[object, ...], list[Sample]] = defaultdict(list)
        for sample in samples:
            for kind in _kinds(sample.job):
                self._samples[kind].append(sample)
        self._starts: dict[str, list[float]] = defaultdict(list)
        for job, seconds in starts:
            self._starts[job.dataset.name].append(seconds / len(job.rules))

    def epoch_seconds(self, job: Job) -> float:
        alike = next(filter(None, map(self._samples.get, _kinds(job))), [])
        expected = sum(sample.epochs * _modelled_epoch_seconds(sample.job) for sample in alike)
        correction = sum(sample.seconds for sample in alike) / expected if expected else 1
        return correction * _modelled_epoch_seconds(job)

    def epochs(self, job: Job) -> float:
        """Return how many epochs a run is likely to have. Only the same method's runs tell when it stops early."""
        if job.timed:
            return job.most_epochs
        for kind in _kinds_of_method(job):
            stopped = [run for run in self._samples.get(kind, ()) if run.has_finished and not run.job.timed]
            if stopped:
                return job.most_epochs * statistics.mean(run.epochs / run.job.most_epochs for run in stopped)
        return job.most_epochs

    def start_seconds(self, job: Job) -> float:
        return len(job.rules) * statistics.median(self._starts.get(job.dataset.name, [START_SECONDS]))


def _modelled_epoch_seconds(job: Job) -> float:
    return costs.run_seconds(job) / job.most_epochs


def _kinds_of_method(job: Job) -> list[tuple[object, ...]]:
    method, dataset = job.method, job.dataset.name
    return [
        ("method", method.name, dataset),
        ("implementation", method.implementation, dataset),
        ("implementation", method.implementation),
    ]


def _kinds(job: Job) -> list[tuple[object, ...]]:
    """Return the kinds of run that a job's are of, the narrowest first."""
    uses_gpu = job.method.uses_gpu
    return [*_kinds_of_method(job), ("device", uses_gpu, job.dataset.name), ("device", uses_gpu)]


class Capacity(Value):
    """How many jobs a call of the workflow runs at once."""

    jobs: int
    gpu_jobs: int
    """How many of them may have a GPU. It is 0 if every job runs on the CPU."""
    jobs_per_gpu: int = 1
    """How many of those share one GPU. A timed job takes the places of all of them."""
    on_cluster: bool = False

    def gives_gpu(self, job: Job) -> bool:
        return self.gpu_jobs > 0 and job.method.uses_gpu

    def gives_machine(self, job: Job) -> bool:
        """Say whether nothing else runs beside this job. On a cluster it has a node, and the other nodes go on."""
        return job.timed and not self.gives_gpu(job) and not self.on_cluster

    def seconds_for(self, work: Sequence[tuple[Job, float]]) -> float:
        """Return how long some jobs, each with its seconds, take if they start in this order."""
        alone = sum(seconds for job, seconds in work if self.gives_machine(job))
        shared = [seconds for job, seconds in work if not self.gives_machine(job)]
        on_gpus = []
        for job, seconds in work:
            if self.gives_gpu(job):
                on_gpus += [seconds] * (self.jobs_per_gpu if job.timed else 1)
        return alone + max(_side_by_side(shared, self.jobs), _side_by_side(on_gpus, self.gpu_jobs))


def _side_by_side(durations: Sequence[float], places: int) -> float:
    """Return when the last job ends, if each starts in the place that is free first."""
    ends = [0.0] * min(places, len(durations))
    for seconds in durations:
        heapq.heapreplace(ends, ends[0] + seconds)
    return max(ends, default=0.0)
