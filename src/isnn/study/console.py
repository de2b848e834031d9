"""Words the console's line for each finished job. The logger plugin `snakemake_logger_plugin_isnn` prints them."""

import math
import statistics
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from isnn.io.files import read_json
from isnn.study.forecast import Forecast, duration_text
from isnn.study.job import Job
from isnn.study.pace import expected_seconds
from isnn.study.results import JobRecords
from isnn.study.usage import LOGS, job_seconds, read_usage, usage_file


class Console:
    def __init__(self, forecast: Forecast) -> None:
        self.forecast = forecast
        # Snakemake may have left its working directory by the time that the last lines are printed.
        self.folder = Path.cwd()

    def finished_line(self, rule: str, message: str, wildcards: Mapping[str, str], logs: Sequence[str]) -> str | None:
        """A job of the plan goes through several rules, and has one line, after the last."""
        job = self.forecast.plan.jobs.get(f"{wildcards.get('dataset')}/{wildcards.get('job')}")
        if job is None:
            usage = read_usage(usage_file(self.folder / logs[0])) if logs else None
            return self._line(message, usage.seconds if usage else None)
        if rule != "score":
            return None
        self._seconds_left.pop(job.key, None)
        return self._line(f"{job.description}: {self._outcome(job)}", job_seconds(job.key, self.folder / LOGS))

    def _line(self, text: str, seconds: float | None) -> str:
        share = ""
        if self._seconds_in_all:
            done = 1 - sum(self._seconds_left.values()) / self._seconds_in_all
            share = f"[{math.floor(100 * done):3}%] "
        return f"{share}{text} ({duration_text(seconds)})" if seconds else f"{share}{text}"

    def _outcome(self, job: Job) -> str:
        runs = JobRecords.model_validate(read_json(self.folder / job.records_file)).runs
        scores = [run.selected_val_micro_f1 for run in runs if run.selected_val_micro_f1 is not None]
        parts = [f"validation micro-F1 {statistics.mean(scores):.3f}"] if scores else []
        if diverged := sum(run.status == "diverged" for run in runs):
            parts.append(f"{diverged} of {len(runs)} diverged")
        return ", ".join(parts) or "done"

    @cached_property
    def _seconds_in_all(self) -> float:
        """The estimate for all the experiments that were asked for, with what earlier calls have done."""
        jobs = self.forecast.plan.only(self.forecast.experiments).jobs.values()
        return sum(expected_seconds(job, len(job.seeds)) for job in jobs)

    @cached_property
    def _seconds_left(self) -> dict[str, float]:
        forecast = self.forecast
        return {job.key: expected_seconds(job, len(forecast.seeds_left(job))) for job in forecast.jobs_left}
