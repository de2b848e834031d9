"""Fetch one of the paper's datasets, from its source, a mirror or the upstream archive."""

from pathlib import Path
from typing import Any

from job_setup import config_of, dataset_of, logged

from isnn.data.catalogue import GITHUB_URL
from isnn.data.download import extract_dataset, fetch_dataset

snakemake: Any

with logged(snakemake, progress_on_terminal=True):
    dataset = dataset_of(snakemake)
    wanted = (dataset.settings_name, dataset.raw_files, Path(snakemake.output[0]).parent)
    if snakemake.input:
        extract_dataset(Path(snakemake.input[0]), *wanted)
    else:
        fetch_dataset(config_of(snakemake).data_mirror or GITHUB_URL, *wanted)
