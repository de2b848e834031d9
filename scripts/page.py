"""Render the HTML report."""

from pathlib import Path
from typing import Any

from job_setup import logged

from isnn.report.page import write_page
from isnn.storage import read_json

snakemake: Any

with logged(snakemake):
    write_page(read_json(Path(snakemake.input.bundle)), Path(snakemake.input.figure), Path(snakemake.output[0]))
