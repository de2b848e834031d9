"""Store the folds of cross-validation."""

from pathlib import Path
from typing import Any

from job_setup import config_of, logged

from isnn.data.dataset import read_prepared
from isnn.study.prepare import write_folds

snakemake: Any

with logged(snakemake):
    arrays_file, csv_file = map(Path, snakemake.output)
    write_folds(read_prepared(Path(snakemake.input[0])), config_of(snakemake).folds, arrays_file, csv_file)
