"""Fetch SubGNN's archive."""

from pathlib import Path
from typing import Any

from job_setup import logged

from isnn.data.download import fetch_archive
from isnn.data.sources import UPSTREAM_URL

snakemake: Any

with logged(snakemake, progress_on_terminal=True):
    fetch_archive(snakemake.config["upstream_archive"] or UPSTREAM_URL, Path(snakemake.output[0]))
