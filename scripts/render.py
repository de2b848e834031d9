"""Render a whole report in one step: from whatever has finished, from an archive, or from the committed records."""

from pathlib import Path
from typing import Any

from job_setup import archives_of, config_of, logged

from isnn.paper.report import Report
from isnn.paper.running_curves import running_curves
from isnn.study.archive import open_archive
from isnn.study.folder_results import FolderResults
from isnn.study.plan import make_plan
from isnn.study.progress import running_seeds
from isnn.study.report_input import committed_inputs, report_input
from isnn.study.results import Results

snakemake: Any

with logged(snakemake):
    if snakemake.params.source == "committed":
        report = Report(*committed_inputs())
    elif snakemake.params.source == "archive":
        results = Results([open_archive(snakemake.params.archive)], takes_unhashed=True)
        report = Report(report_input(make_plan(config_of(snakemake)).selected(), results))
    else:
        plan = make_plan(config_of(snakemake))
        source = report_input(plan.selected(), FolderResults(archives_of(snakemake)))
        report = Report(source, running=running_curves(running_seeds(plan)))
    page = report.write(Path(snakemake.params.folder), snakemake.threads)
    print(f"The report is {page.resolve()}")
