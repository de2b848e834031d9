"""Write the table of the datasets."""

from pathlib import Path
from typing import Any

from job_setup import logged, renew_stamp

from isnn.paper.folder import write_experiment
from isnn.study.archive import open_archives
from isnn.study.plan import Plan
from isnn.study.report_input import report_input
from isnn.study.results import Results, read_summary

snakemake: Any

with logged(snakemake):
    plan = Plan.model_validate_json(snakemake.params.plan)
    prepared = [dataset for dataset in plan.datasets.values() if str(dataset.dataset_file) in snakemake.input.datasets]
    summaries = {dataset.name: read_summary(dataset.dataset_file) for dataset in prepared}
    results = Results(open_archives(plan.config.reuse or ()), summaries=summaries)
    write_experiment(report_input(plan, results), snakemake.params.name, Path(snakemake.output.tables[0]).parents[1])
    renew_stamp(snakemake)
