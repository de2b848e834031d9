"""Fetch SubGNN's archive."""

from pathlib import Path
from typing import Any

from job_setup import config_of, logged

from isnn.data.catalogue import UPSTREAM_URL
from isnn.data.download import fetch_archive

snakemake: Any

with logged(snakemake, progress_on_terminal=True):
    fetch_archive(config_of(snakemake).upstream_archive or UPSTREAM_URL, Path(snakemake.output[0]))
