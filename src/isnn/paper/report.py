"""A report's contents, and the steps that write its folder."""

from functools import cached_property
from pathlib import Path

import pandas as pd

from isnn.io.files import write_csv
from isnn.paper.appendix import report_parts
from isnn.paper.discovery import all_experiments
from isnn.paper.folder import made, write_parts
from isnn.paper.notebook import write_notebook
from isnn.paper.page import write_pages
from isnn.paper.studies import Studies
from isnn.paper.study import Study
from isnn.paper.tables import plain_rows
from isnn.render.chart import Chart
from isnn.render.table import Table
from isnn.study.report_input import ReportInput

_RUN_COLUMNS = [
    *("experiment", "dataset", "method", "gamma", "shuffled", "seed", "fold", "status", "uses_held_out_labels"),
    *("selected_epoch", "epochs_run", "seconds", "val_micro_f1", "val_auroc", "test_micro_f1", "test_auroc"),
    *("commit", "params", "first_selectable_epoch", "pretrain_epochs", "features_sha256", "archive"),
]


class Report:
    """The page of some experiments, with the tables and figures that draw on several of them."""

    def __init__(self, *sources: ReportInput, running: Chart | None = None) -> None:
        """Each source has experiments that were run under a config of its own. `running` shows unfinished seeds."""
        self.running = [running] if running else []
        self.studies = Studies(*sources)
        self.experiments = all_experiments(self.studies)

    @cached_property
    def of_experiments(self) -> list[Table | Chart]:
        return [part for experiment in self.experiments if experiment.is_shown for part in made(experiment.parts())]

    @cached_property
    def own_parts(self) -> list[Table | Chart]:
        return [*made(report_parts(self.studies, self.experiments)), *self.running]

    @property
    def tables(self) -> dict[str, Table]:
        return {part.name: part for part in [*self.of_experiments, *self.own_parts] if isinstance(part, Table)}

    @property
    def figures(self) -> dict[str, Chart]:
        return {part.name: part for part in [*self.of_experiments, *self.own_parts] if isinstance(part, Chart)}

    def write_own_files(self, folder: Path) -> None:
        """Write the pages, and all that they link to but the experiments' files. The page embeds their figures."""
        write_parts(self.own_parts, folder)
        self.write_pages(folder)

    def write(self, folder: Path, processes: int = 1) -> Path:
        """Write the whole folder, and return the page's path."""
        for earlier in folder.glob("figures/running.*"):
            earlier.unlink()
        write_parts([*self.of_experiments, *self.own_parts], folder, processes)
        self.write_pages(folder)
        write_notebook(folder / "records.ipynb")
        return folder / "report.html"

    def write_pages(self, folder: Path) -> None:
        runs = [row for study in self.studies.all for row in plain_rows(_listed_runs(study))]
        write_csv(folder / "tables/runs.csv", _RUN_COLUMNS, runs)
        write_pages(self.studies, self.experiments, self.tables, self.figures, folder)


def _listed_runs(study: Study) -> pd.DataFrame:
    """Runs that only show what rebuilding costs get an experiment's name of their own, as no other table has them."""
    runs = study.runs[_RUN_COLUMNS]
    is_judged = runs["dataset"].isin(study.judged_datasets)
    return runs.assign(experiment=runs["experiment"].where(is_judged, runs["experiment"] + "_beside_rebuilt"))
