"""Render the report from whatever has finished."""

from pathlib import Path
from typing import Any

from job_setup import logged, plan_of

from isnn.experiments.records import bundle, records_so_far
from isnn.report.figures import write_figures
from isnn.report.page import write_page
from isnn.report.tables import write_tables

snakemake: Any

with logged(snakemake):
    content, folder = bundle(plan_of(snakemake), records_so_far), Path(snakemake.params.folder)
    write_tables(content, folder / "tables")
    write_figures(content, folder / "figures")
    write_page(content, folder / "figures" / "figure4.png", folder / "report.html")
    print(f"The report so far is {(folder / 'report.html').resolve()}")
