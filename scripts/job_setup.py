"""Turns what Snakemake gives a script into the library's values. Each script imports this first."""

import library_path  # noqa: F401, I001

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from isnn.errors import RunError
from isnn.io.console import reporting
from isnn.io.files import read_if_intact, read_json
from isnn.io.processes import end_with
from isnn.runs.run import Resources
from isnn.study.archive import Archive, open_archives
from isnn.study.call import WORKFLOW_PID
from isnn.study.config import Config
from isnn.study.datasets import PlannedDataset
from isnn.study.execute import JobInputs
from isnn.study.job import Job
from isnn.study.plan import Plan
from isnn.study.report_input import ReportInput, report_input
from isnn.study.results import Results, read_job_records
from isnn.study.tuning import Choice
from isnn.study.usage import noting_usage


@contextmanager
def logged(snakemake: Any, progress_on_terminal: bool = False) -> Iterator[None]:
    """The context of a script's work, which reports to the job's log and ends if the workflow is killed."""
    end_with(int(os.environ[WORKFLOW_PID]))
    log_file = Path(snakemake.log[0])
    wildcards = dict(snakemake.wildcards.items())
    requests = dict(snakemake.resources.items())
    with (
        reporting(log_file, progress_on_terminal),
        noting_usage(log_file, snakemake.rule, wildcards, snakemake.params.get("what"), requests),
    ):
        for handler in logging.getLogger("isnn").handlers:
            handler.addFilter(_each_warning_once())
        yield


def _each_warning_once() -> Callable[[logging.LogRecord], bool]:
    """Each of a job's seeds may give the same warning."""
    given: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        if record.levelno != logging.WARNING:
            return True
        was_given = record.getMessage() in given
        given.add(record.getMessage())
        return not was_given

    return is_new


def config_of(snakemake: Any) -> Config:
    return Config.model_validate_json(snakemake.params.config)


def resources_of(snakemake: Any) -> Resources:
    config = config_of(snakemake)
    return Resources(
        device=snakemake.params.get("device", "cpu"),
        threads=min(config.threads, snakemake.threads),
        checkpoint_seconds=config.checkpoint_seconds,
        cuda_graph=config.cuda_graph,
    )


def dataset_of(snakemake: Any) -> PlannedDataset:
    return PlannedDataset.model_validate_json(snakemake.params.dataset)


def archives_of(snakemake: Any) -> list[Archive]:
    return open_archives(config_of(snakemake).reuse or ())


def job_inputs_of(snakemake: Any, earlier_stages: Sequence[str]) -> JobInputs:
    """`earlier_stages` are the names of the inputs that are other stages' outputs, of which a rule has some."""
    inputs = {name: Path(path) for name, paths in snakemake.input.items() for path in _as_list(paths)}
    return JobInputs(
        job=Job.model_validate_json(snakemake.params.job),
        data_files={name: inputs[name] for name in ("dataset", "features", "folds") if name in inputs},
        choice=_read_choice(inputs["choice"]) if "choice" in inputs else None,
        earlier_stages=[inputs[name] for name in earlier_stages if name in inputs],
        archives=archives_of(snakemake),
    )


def _as_list(paths: str | list[str]) -> list[str]:
    """An input is a list where a job may lack it."""
    return [paths] if isinstance(paths, str) else paths


def _read_choice(path: Path) -> Choice:
    content = read_if_intact(path, read_json)
    if content is None:
        raise RunError(f"{path} was damaged. Run the same command again to make it anew.")
    return Choice.model_validate(content)


def report_input_of(snakemake: Any) -> ReportInput:
    plan = Plan.model_validate_json(snakemake.params.plan)
    records = read_job_records(map(Path, snakemake.input.records))
    return report_input(plan, Results(open_archives(plan.config.reuse or ()), records), complete=True)


def renew_stamp(snakemake: Any) -> None:
    """Note what a rule's files now show. With the earlier note gone, going back to that config renders them again."""
    stamp = Path(snakemake.output.stamp)
    for earlier in stamp.parent.iterdir():
        earlier.unlink()
    stamp.touch()
