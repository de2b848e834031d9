"""Write one of the demo's datasets."""

from pathlib import Path
from typing import Any

from job_setup import logged

from isnn.data.generated import write_generated

snakemake: Any

with logged(snakemake):
    write_generated(snakemake.wildcards.dataset, Path(snakemake.output[0]).parent)
