"""Fetch one file of a dataset of the benchmark, or GLASS's features, from its source or a mirror."""

from pathlib import Path
from typing import Any

from job_setup import config_of, logged

from isnn.data.known import fetch_benchmark_file

snakemake: Any

with logged(snakemake, progress_on_terminal=True):
    wildcards = snakemake.wildcards
    fetch_benchmark_file(wildcards.dataset, wildcards.file, Path(snakemake.output[0]), config_of(snakemake).data_mirror)
