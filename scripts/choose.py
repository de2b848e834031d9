"""Choose the best point of a tuning grid."""

from pathlib import Path
from typing import Any

from job_setup import logged

from isnn.experiments.execute import choose_values
from isnn.experiments.job import Job
from isnn.experiments.store import runs_of

snakemake: Any

with logged(snakemake):
    candidates = [runs_of(Job.from_json(job)) for job in snakemake.params.candidates]
    choose_values(snakemake.params.tuned, candidates, Path(snakemake.output[0]))
