"""Write an experiment's tables and figures."""

from pathlib import Path
from typing import Any

from job_setup import logged, renew_stamp, report_input_of

from isnn.paper.folder import write_experiment

snakemake: Any

with logged(snakemake):
    write_experiment(report_input_of(snakemake), snakemake.params.name, Path(snakemake.output.tables[0]).parents[1])
    renew_stamp(snakemake)
