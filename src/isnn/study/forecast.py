"""Says how many runs each experiment needs, how many are left, and what they will cost."""

from collections.abc import Iterable, Sequence

from isnn.io.console import counted
from isnn.study.folder_results import FolderResults
from isnn.study.job import Job
from isnn.study.pace import expected_seconds
from isnn.study.plan import Plan

_MOST_REASONS = 3


class Forecast:
    """A run that several experiments share is counted as left in the first of them alone."""

    def __init__(self, plan: Plan, results: FolderResults) -> None:
        self.plan = plan
        self.results = results
        self.experiments: list[str] = []
        """Those that were described so far."""
        self._seeds_left: dict[str, list[int]] = {}

    @property
    def jobs_left(self) -> list[Job]:
        return [self.plan.jobs[key] for key, seeds in self._seeds_left.items() if seeds]

    def seeds_left(self, job: Job) -> list[int]:
        return self._seeds_left[job.key]

    def describe(self, experiments: Iterable[str]) -> list[str]:
        """Return a line for each of those experiments that was not described before, and the total."""
        new = [name for name in experiments if name not in self.experiments]
        if not new:
            return []
        seen = set(self._seeds_left)
        lines = [self._line(name) for name in new]
        self.experiments += new
        jobs = self.jobs_left
        if jobs and len(self.experiments) > 1:
            lines.append(f"In all: {self._work_left(jobs)}. It takes less with a GPU, or where training stops early.")
        new_jobs = [job for job in jobs if job.key not in seen]
        if timed := [job for job in new_jobs if job.timed]:
            lines.append(
                f"Timed runs: {self._work_left(timed)}. Each has a GPU to itself. Without GPUs they run one at a time, "
                "however many cores the machine has."
            )
        return lines + self._why_not_reused(new_jobs)

    def _line(self, experiment: str) -> str:
        jobs = self.plan.only([experiment]).jobs.values()
        shared = sum(len(self._seeds_left[job.key]) for job in jobs if job.key in self._seeds_left)
        unseen = [job for job in jobs if job.key not in self._seeds_left]
        for job in unseen:
            left = self.results.seeds_left(job)
            self._seeds_left[job.key] = [seed for seed in left if seed not in self._coming_from_tuning(job)]
        runs = sum(len(job.seeds) for job in jobs if job.scored)
        line = f"{experiment}: {counted(runs, 'run')}"
        if tuning_runs := sum(len(job.seeds) for job in jobs if not job.scored):
            line += f" and {tuning_runs:,} for tuning"
        if shared:
            line += f", {shared:,} shared with the experiments above"
        return f"{line}; {self._work_left(unseen)}."

    def _coming_from_tuning(self, job: Job) -> Sequence[int]:
        """Return the seeds that a job will take over from its grid's winner, once that grid has run."""
        if job.tuning is None or self.results.choice_of(job) or job.timed or job.shuffled:
            return ()
        base = job.tuning.base
        return base.seeds if job.method == base.method and not job.varied else ()

    def _work_left(self, jobs: Sequence[Job]) -> str:
        runs = sum(len(self._seeds_left[job.key]) for job in jobs)
        if not runs:
            return "none to train"
        seconds = sum(expected_seconds(job, len(self._seeds_left[job.key])) for job in jobs)
        return f"{runs:,} to train, in {_core_time_text(seconds)}"

    def _why_not_reused(self, jobs: Sequence[Job]) -> list[str]:
        """Say what keeps the archives' runs of the same methods on the same data from being taken.

        If some of a method's runs are taken, then the archives merely lack its others, and there is nothing to explain.
        """
        taken = {(job.method.name, job.dataset.name) for job in self.plan.jobs.values() if self.results.reuses(job)}
        methods_by_reason: dict[str, set[str]] = {}
        for job in jobs:
            if (job.method.name, job.dataset.name) in taken:
                continue
            for identity in self.results.identities(job)[:1]:
                for archive in self.results.archives:
                    if differences := archive.differences_from(identity, job.method.load()):
                        methods_by_reason.setdefault("; ".join(differences), set()).add(job.method.name)
                        break
        return [
            f"The runs of {', '.join(sorted(methods))} in the archives of `reuse` can't be taken, as {reason}."
            for reason, methods in list(methods_by_reason.items())[:_MOST_REASONS]
        ]


def _core_time_text(seconds: float) -> str:
    if seconds < 60:
        return "under a core-minute"
    if seconds < 5400:
        return f"about {counted(round(seconds / 60), 'core-minute')}"
    hours = seconds / 3600
    return f"about {hours:,.{1 if hours < 10 else 0}f} core-hours"


def duration_text(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    if seconds < 5400:
        return f"{seconds / 60:.0f} min"
    hours = seconds / 3600
    return f"{hours:.1f} h" if hours < 48 else f"{hours / 24:.1f} days"
