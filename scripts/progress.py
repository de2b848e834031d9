"""Print how far the workflow has got."""

from typing import Any

from job_setup import archives_of, config_of, logged

from isnn.study.folder_results import FolderResults
from isnn.study.plan import make_plan
from isnn.study.progress import describe_progress

snakemake: Any

with logged(snakemake):
    plan = make_plan(config_of(snakemake))
    print(describe_progress(plan, FolderResults(archives_of(snakemake))))
