"""A report's contents, and the steps that write its folder.

Each table has a process of its own, so what only some of them need is imported late.
"""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from isnn.io.files import write_csv
from isnn.paper import tables
from isnn.paper.claims import claims
from isnn.paper.comparisons import families
from isnn.paper.designs import CHECKS
from isnn.paper.field import FieldTable
from isnn.paper.leaderboard import Leaderboard
from isnn.paper.leaderboard_figure import leaderboard_figure
from isnn.paper.outputs import FIELD, LEADERBOARD, experiment_outputs, is_leaderboard_alone, report_outputs
from isnn.paper.score_tables import floor_table, score_table
from isnn.paper.scores import Scores
from isnn.paper.summary import Summary
from isnn.paper.sweep_curves import sweep_curve
from isnn.render.chart import Chart
from isnn.render.drawing import write_figure, write_table_pdf
from isnn.render.table import Table
from isnn.study.report_input import ReportInput

Part = Table | Chart


def experiment_parts(scores: Scores, name: str) -> list[Part]:
    """Return the tables and figures of one experiment, which need no other experiment's runs."""
    if name == LEADERBOARD:
        leaderboard = Leaderboard(scores)
        return [*leaderboard.tables(), leaderboard_figure(leaderboard)]
    if name == FIELD:
        return [*FieldTable(scores).tables()]
    if any(check.experiment == name for check in CHECKS.values()):
        from isnn.paper.checks import check_parts

        wanted = experiment_outputs(scores.plan, name)
        return [part for part in check_parts(scores, name) if part.name in (*wanted.tables, *wanted.figures)]
    table = floor_table(scores) if name == "floor" else score_table(scores, name)
    if experiment_outputs(scores.plan, name).figures:
        return [table, sweep_curve(scores, name)]
    return [table]


def write_parts(parts: Iterable[Part], folder: Path) -> None:
    for part in parts:
        if isinstance(part, Table):
            part.write(folder / "tables")
            write_table_pdf(part, folder / "tables")
        else:
            write_figure(part, folder / "figures")


class Report:
    """The page of some experiments, with the tables and figures that draw on several of them."""

    def __init__(self, source: ReportInput, *others: ReportInput) -> None:
        """`others` are the benchmark and the field's table, if they were run under configs of their own."""
        from isnn.paper.checks import checked_claims

        self.scores = Scores(source)
        self.sources = [self.scores, *map(Scores, others)]
        source_of = {name: scores for scores in self.sources for name in scores.plan.cells}
        self.leaderboard = Leaderboard(source_of.get(LEADERBOARD, self.scores))
        self.field = FieldTable(source_of.get(FIELD, self.scores))
        self.families = families(self.scores)
        self.claims = [*claims(self.scores, self.families), *checked_claims(self.scores)]
        self.summary = Summary(self.scores, self.families)

    @cached_property
    def of_experiments(self) -> list[Part]:
        parts: list[Part] = [] if is_leaderboard_alone(self.scores.plan) else [tables.dataset_table(self.scores)]
        for scores in self.sources:
            for name in scores.plan.cells:
                parts += experiment_parts(scores, name)
        return parts

    @cached_property
    def own_parts(self) -> list[Part]:
        from isnn.paper.dot_plots import dot_plots
        from isnn.paper.panels import panel_figures

        wanted = report_outputs(self.scores.plan)
        all_tables = tables.report_tables(self.scores, self.families, self.claims)
        charts = [*dot_plots(self.summary, self.families, self.claims), *panel_figures(self.scores)]
        return [
            *(table for table in all_tables if table.name in wanted.tables),
            *(chart for chart in charts if chart.name in wanted.figures),
        ]

    @property
    def tables(self) -> dict[str, Table]:
        return {part.name: part for part in [*self.of_experiments, *self.own_parts] if isinstance(part, Table)}

    @property
    def figures(self) -> dict[str, Chart]:
        return {part.name: part for part in [*self.of_experiments, *self.own_parts] if isinstance(part, Chart)}

    def write_own_files(self, folder: Path) -> None:
        """Write the pages, and all that they link to but the experiments' files. The page embeds their figures."""
        from isnn.paper.page import write_pages

        write_parts(self.own_parts, folder)
        rows = (row for scores in self.sources for row in tables.run_rows(scores))
        write_csv(folder / "tables/runs.csv", tables.RUNS_HEADER, rows)
        boards = (self.leaderboard, self.field)
        write_pages(self.summary, self.families, self.claims, boards, self.tables, self.figures, folder)

    def write(self, folder: Path) -> Path:
        """Write the whole folder, and return the page's path."""
        from isnn.paper.notebook import write_notebook

        write_parts(self.of_experiments, folder)
        self.write_own_files(folder)
        write_notebook(folder / "records.ipynb")
        return folder / "report.html"
