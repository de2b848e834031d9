"""Fetch one of the paper's datasets, from its source, a mirror or the upstream archive."""

from pathlib import Path
from typing import Any

from job_setup import logged

from isnn.data.download import extract_dataset, fetch_dataset
from isnn.data.sources import GITHUB_URL, expected_files

snakemake: Any

with logged(snakemake, progress_on_terminal=True):
    dataset, folder = snakemake.wildcards.dataset, Path(snakemake.output[0]).parent
    files = expected_files(dataset, with_features=snakemake.config["data_source"] == "upstream")
    if snakemake.input:
        extract_dataset(Path(snakemake.input[0]), dataset, files, folder)
    else:
        fetch_dataset(snakemake.config["data_mirror"] or GITHUB_URL, dataset, files, folder)
