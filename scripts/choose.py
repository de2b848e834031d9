"""Choose the best point of a tuning grid."""

from pathlib import Path
from typing import Any

from job_setup import archives_of, logged

from isnn.errors import RunError
from isnn.io.files import write_json
from isnn.study.job import Tuning
from isnn.study.results import Results, read_job_records, read_summary

snakemake: Any

with logged(snakemake):
    tuning = Tuning.model_validate_json(snakemake.params.tuning)
    records = read_job_records(map(Path, snakemake.input.records))
    summaries = {tuning.base.dataset.name: read_summary(Path(snakemake.input.dataset[0]))}
    choice = Results(archives_of(snakemake), records, summaries).choice(tuning)
    if choice is None:
        raise RunError(f"The archives lack runs of {tuning.base.description}. Run the same command to train them.")
    write_json(Path(snakemake.output[0]), choice.model_dump(mode="json", exclude_defaults=True))
