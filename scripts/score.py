"""Score a job's seeds."""

from typing import Any

from job_setup import logged

from isnn.experiments.job import Job
from isnn.experiments.records import write_records

snakemake: Any

with logged(snakemake):
    write_records(Job.from_json(snakemake.params.job))
