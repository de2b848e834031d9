"""The files that the workflow's rendering rules write and read. It imports nothing that draws."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from isnn.paper.outputs import contents_digest, data_targets, experiment_outputs, report_outputs, reported
from isnn.study.archive import Archive
from isnn.study.call import Call
from isnn.study.plan import Plan
from isnn.study.rule_inputs import Files, Inputs, Wildcards
from isnn.study.selection import Selection


def _files(preset: str, parts: Sequence[str], subfolder: str, endings: Sequence[str]) -> Files:
    return [f"reports/{preset}/{part}.{ending}" for part in parts if part.startswith(subfolder) for ending in endings]


class Rendering:
    """One rule's tables and figures.

    They keep their paths when the config changes. So the rule has one more output, the stamp: an empty file that is
    named after all that they show, and that is then missing.
    """

    def __init__(self, name: str, plan: Plan, parts: Sequence[str], *also_shown: object) -> None:
        preset = plan.config.preset
        self.name = name
        self.plan = plan
        self.tables = _files(preset, parts, "tables/", ("csv", "tex", "pdf"))
        self.figures = _files(preset, parts, "figures/", ("png", "pdf", "csv", "tex"))
        self.digest = contents_digest(plan, *also_shown)
        self.stamp = f"results/rendered/{preset}/{name}/{self.digest}"

    @property
    def files(self) -> Files:
        return [*self.tables, *self.figures, self.stamp]

    def plan_json(self, wildcards: Wildcards, input: Files) -> str:
        return self.plan.model_dump_json()


class ReportFiles:
    """The renderings of a preset's folder, and their rules' input functions."""

    def __init__(
        self, plan: Plan, archives: Sequence[Archive], selection: Selection, inputs: Inputs, call: Call
    ) -> None:
        config = plan.config
        self._selection = selection
        self._inputs = inputs
        self._call = call
        self._selected = plan.only(config.selected_experiments)
        archived = [path.name for archive in archives for path in archive.files]

        self.folder = f"reports/{config.preset}"
        self.experiments = [
            Rendering(name, plan.only([name]), experiment_outputs(plan, name), archived)
            for name in config.experiment_settings
        ]
        data_plan = self._selected.replace(cells={})
        datasets = [dataset.model_dump_json() for dataset in self._selected.main_datasets.values()]
        self.descriptions = [
            Rendering(name, data_plan, experiment_outputs(plan, name), archived, datasets) for name in data_targets()
        ]
        """These describe the prepared datasets."""
        self.page = Rendering("report", self._selected, report_outputs(self._selected), archived, config.protocol())
        pages = [f"{self.folder}/{name}" for name in ("report.html", "runs.html", "config.yaml", "tables/runs.csv")]
        self.report_files = [*self.page.files, *pages]
        self.notebook = f"{self.folder}/records.ipynb"

    @cached_property
    def _shown(self) -> list[Rendering]:
        by_name = {rendering.name: rendering for rendering in (*self.descriptions, *self.experiments)}
        return [by_name[name] for name in reported(self._selected)]

    @property
    def shown_files(self) -> Files:
        """The other rules' files that the page shows."""
        return [path for rendering in self._shown for path in rendering.files]

    @property
    def shown_tables(self) -> Files:
        return [path for rendering in self._shown for path in rendering.tables if path.endswith(".csv")]

    def records(self, experiment: Rendering | None = None) -> Callable[[Wildcards], Files]:
        """Return an input function for the records of an experiment, or of all that the config selects."""
        names = [experiment.name] if experiment else self._selected.config.selected_experiments
        return lambda wildcards: self._inputs.records(self._selection.add(names).scored_jobs.values())

    def runs(self, wildcards: Wildcards) -> Files:
        return self._inputs.runs(self._selected.scored_jobs.values())

    def datasets(self, wildcards: Wildcards) -> Files:
        return self._inputs.prepared_datasets(self._selected)

    def sources(self, wildcards: Wildcards) -> Files:
        return self._inputs.sources(self._selected)

    def sources_if_due(self, rule: str, plan: Plan, outputs: Files) -> Callable[[Wildcards], Files]:
        """Return an input function for `Inputs.sources`. Their dates must not count while the outputs are current."""

        def sources(wildcards: Wildcards) -> Files:
            is_due = self._call.forces(rule, *outputs) or not all(Path(path).exists() for path in outputs)
            return self._inputs.sources(plan) if is_due else []

        return sources

    def closing_line(self) -> str | None:
        """Say where to look after a call that has succeeded, if it asked for any experiment."""
        folder = Path(self.folder).resolve()
        asked_for = self._selection.forecast.experiments
        if Path(self.page.stamp).exists() and set(self._selected.cells) <= set(asked_for):
            return f"The report is {folder / 'report.html'}"
        return f"The tables and figures are in {folder}" if asked_for else None
