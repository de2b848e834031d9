"""What the target `progress` prints: the runs that are left, those that run or have failed, and when all will end.

It only reads results/, and so is safe beside a running workflow.
"""

import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from isnn.errors import DamagedFileError
from isnn.io.console import counted
from isnn.io.files import read_info, read_json, write_json
from isnn.io.settings import Value
from isnn.runs.run import RunFiles
from isnn.study.folder_results import FolderResults
from isnn.study.forecast import Forecast, duration_text
from isnn.study.heartbeat import Heartbeat, read_heartbeat
from isnn.study.job import RUNS, UNFINISHED, Job
from isnn.study.pace import Capacity, Pace, Sample
from isnn.study.plan import Plan
from isnn.study.usage import LOGS, all_usages, job_seconds

_STAGES = {
    "precompute": "precomputing",
    "pretrain": "pretraining",
    "hybrid_graph": "joining the subgraphs' supernodes",
    "train": "training",
}
# A run's first epochs also load libraries, so it tells its pace only after this long.
_WARM_UP_SECONDS = 3.0


class BegunSeed(NamedTuple):
    """A seed that a job is working on, or was until it was killed."""

    job: Job
    seed: int
    heartbeat: Heartbeat

    @property
    def description(self) -> str:
        return self.job.replace(seeds=(self.seed,)).description

    @property
    def epochs_done(self) -> int:
        return self.heartbeat.progress.epoch if self.heartbeat.progress else 0


def begun_seeds(plan: Plan) -> list[BegunSeed]:
    jobs = [job for job in plan.jobs.values() if (UNFINISHED / job.key).exists()]
    heard = ((job, seed, read_heartbeat(UNFINISHED / job.key / f"seed{seed}")) for job in jobs for seed in job.seeds)
    return [BegunSeed(job, seed, heartbeat) for job, seed, heartbeat in heard if heartbeat]


def running_seeds(plan: Plan) -> list[BegunSeed]:
    return [begun for begun in begun_seeds(plan) if begun.heartbeat.is_alive]


class LastCall(Value):
    """What the call that asks for progress can't know of the call that does the work."""

    experiments: list[str]
    capacity: Capacity


def note_call(forecast: Forecast, capacity: Capacity) -> None:
    """Store what this call of the workflow works on, and with how many jobs at once, if it asks for any runs."""
    if forecast.experiments:
        call = LastCall(experiments=forecast.experiments, capacity=capacity)
        write_json(_call_file(forecast.plan), call.model_dump())


def _last_call(plan: Plan) -> LastCall | None:
    try:
        return LastCall.model_validate(read_json(_call_file(plan)))
    except (FileNotFoundError, DamagedFileError):
        return None


def _call_file(plan: Plan) -> Path:
    return LOGS / f"call-{plan.config.preset}.json"


def describe_progress(whole_plan: Plan, results: FolderResults) -> str:
    """Describe the experiments that a running workflow was asked for or, if none runs, those of the config."""
    call = _last_call(whole_plan)
    plan = whole_plan.selected()
    if call and running_seeds(asked := whole_plan.only(call.experiments)):
        plan = asked
    forecast = Forecast(plan, results)
    left = forecast.describe(plan.cells)
    begun = begun_seeds(plan)
    running = [one for one in begun if one.heartbeat.is_alive]
    paragraphs = [
        left,
        [_running_line(one) for one in running] or ["Nothing is being trained now."],
        [*_failed_preparations(plan), *_failed_seeds(forecast, begun), *_killed_seeds(forecast, begun)],
    ]
    if not forecast.jobs_left:
        paragraphs.append(["Every run has finished."])
    elif call:
        paragraphs.append(_time_left(forecast, running, call.capacity))
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def _running_line(running: BegunSeed) -> str:
    line = f"Running: {running.description}: {_STAGES[running.heartbeat.stage]}"
    if progress := running.heartbeat.progress:
        line += f", epoch {progress.epoch:,} of {running.job.most_epochs:,}"
        if progress.best_score is not None:
            line += f", best validation micro-F1 {progress.best_score:.3f}"
    return line


def _failed_preparations(plan: Plan) -> Iterator[str]:
    """Say which downloads and other steps on a dataset failed when they last ran."""
    latest = {(usage.rule, usage.dataset): usage for usage in all_usages() if usage.job is None}
    labels = {dataset.slug: dataset.label for dataset in plan.run_datasets.values()}
    for usage in latest.values():
        if usage.error and usage.dataset in labels:
            yield f"Failed: the rule {usage.rule} on {labels[usage.dataset]}. {usage.error}"


def _failed_seeds(forecast: Forecast, begun: list[BegunSeed]) -> Iterator[str]:
    """A seed keeps the note of its failure while it is tried again."""
    tried_again = {(one.job.key, one.seed) for one in begun}
    for job in forecast.jobs_left:
        for run in forecast.results.failures(job):
            if (job.key, run.seed) not in tried_again:
                yield f"Failed: {job.replace(seeds=(run.seed,)).description}. {run.error}"


def _killed_seeds(forecast: Forecast, begun: list[BegunSeed]) -> Iterator[str]:
    for one in begun:
        if not one.heartbeat.is_alive and one.seed in forecast.seeds_left(one.job):
            when = f"after epoch {one.epochs_done:,}" if one.epochs_done else f"while {_STAGES[one.heartbeat.stage]}"
            yield f"Killed: {one.description}, {when}. It has been silent since {_clock_text(one.heartbeat.heard_at)}."


def _time_left(forecast: Forecast, running: list[BegunSeed], capacity: Capacity) -> list[str]:
    samples, starts = _finished_work(forecast.plan)
    for one in running:
        if (progress := one.heartbeat.progress) and progress.seconds >= _WARM_UP_SECONDS:
            samples.append(Sample(one.job, progress.seconds, progress.epoch, has_finished=False))
    seconds = capacity.seconds_for(_work_left(forecast, running, Pace(samples, starts)))

    at_once = f"{counted(capacity.jobs, 'job')} at a time"
    if 0 < capacity.gpu_jobs < capacity.jobs:
        at_once += f", {capacity.gpu_jobs} with a GPU"
    if capacity.on_cluster:
        at_once += " and no wait in the queue"
    end = f" All will end at about {_clock_text(time.time() + seconds)}." if running else ""
    lines = [f"Time left: about {duration_text(seconds)}, with {at_once}.{end}"]
    if samples:
        lines.append(f"That goes by the pace of {counted(len(samples), 'run')} so far.")
    else:
        lines.append("No run has shown its pace yet, so that assumes a CPU, and that no training stops early.")
    return lines


def _finished_work(plan: Plan) -> tuple[list[Sample], list[tuple[Job, float]]]:
    """Return the runs that were trained in this folder, and what each finished job took beyond its runs' time."""
    samples, starts = [], []
    for job in plan.jobs.values():
        is_recorded = job.records_file.exists()
        runs = list(_finished_runs(job, (RUNS if is_recorded else UNFINISHED) / job.key))
        samples += runs
        if not is_recorded:
            continue
        beyond_runs = job_seconds(job.key) - sum(run.seconds for run in runs)
        # A job that took its runs over from another can have taken less than they did.
        if beyond_runs > 0:
            starts.append((job, beyond_runs))
    return samples, starts


def _finished_runs(job: Job, folder: Path) -> Iterator[Sample]:
    for seed_folder in folder.glob("seed*"):
        with suppress(FileNotFoundError, DamagedFileError):
            outcome = read_info(RunFiles(seed_folder).outcome)
            if outcome["status"] == "ok":
                yield Sample(job, outcome["seconds"], outcome.get("epochs_run") or job.most_epochs, has_finished=True)


def _work_left(forecast: Forecast, running: list[BegunSeed], pace: Pace) -> list[tuple[Job, float]]:
    """Return each unfinished job with its seconds: first those that run, and then the others as they will start."""
    running_in = {one.job.key: one for one in running}
    work = []
    for job in sorted(forecast.jobs_left, key=lambda job: job.key not in running_in):
        epochs_a_run = pace.epochs(job)
        epochs = len(forecast.seeds_left(job)) * epochs_a_run
        if job.key in running_in:
            epochs -= min(running_in[job.key].epochs_done, epochs_a_run)
        work.append((job, pace.start_seconds(job) + epochs * pace.epoch_seconds(job)))
    return work


def _clock_text(moment: float) -> str:
    then = datetime.fromtimestamp(moment)
    return f"{then:%H:%M}" if then.date() == datetime.now().date() else f"{then:%H:%M on %a} {then.day} {then:%b}"
