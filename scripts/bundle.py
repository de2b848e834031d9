"""Gather the records that the tables expect."""

from pathlib import Path
from typing import Any

from job_setup import logged, plan_of

from isnn.experiments.records import bundle, stored_records
from isnn.storage import write_json

snakemake: Any

with logged(snakemake):
    write_json(Path(snakemake.output[0]), bundle(plan_of(snakemake), stored_records))
