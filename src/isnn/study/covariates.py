"""Refuses a job whose method would ignore its dataset's covariates, as `isnn fit` does."""

from collections.abc import Iterable

from isnn.errors import InputError
from isnn.study.job import Job


def refuse_unused_covariates(jobs: Iterable[Job]) -> None:
    """A job that has its records passes, so that finished work can still be reported."""
    for job in jobs:
        if job.dataset.entry.covariates and not job.method.uses_covariates and not job.records_file.exists():
            raise InputError(
                f"Config: dataset_settings.{job.dataset.source_name}.covariates: the method {job.method.name} can't "
                "use covariates. The method auto can. Give methods=auto, or leave the covariates out."
            )
