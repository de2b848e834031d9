"""All that a table or a report is made from, and the one function that builds it for every target."""

from collections.abc import Iterable
from typing import Self

from isnn.errors import RunError
from isnn.io.settings import Value
from isnn.runs.record import AbsentRun, Record
from isnn.study.archive import committed_folders, open_archive
from isnn.study.datasets import DatasetSummary
from isnn.study.plan import Cell, Plan, make_plan
from isnn.study.results import Results
from isnn.study.tuning import Choice


class ReportInput(Value):
    plan: Plan
    summaries: dict[str, DatasetSummary]
    """Each dataset that was run has one."""
    runs: dict[str, list[Record | AbsentRun]]
    """Each scored job has one item for each seed."""
    choices: dict[str, Choice]
    """Each tuning that has finished has one."""
    archive: str = ""
    """The name of the committed archive that it is from, if it is from one."""

    def runs_of(self, cell: Cell) -> list[Record | AbsentRun]:
        return [run for key in cell.jobs for run in self.runs[key]]

    def has_finished(self, experiment: str) -> bool:
        return all(isinstance(run, Record) for cell in self.plan.cells[experiment] for run in self.runs_of(cell))

    def only(self, experiments: Iterable[str]) -> Self:
        """Return the part that those experiments need."""
        plan = self.plan.only(experiments)
        return self.model_copy(
            update={
                "plan": plan,
                "summaries": {name: own for name, own in self.summaries.items() if name in plan.run_datasets},
                "runs": {key: self.runs[key] for key in plan.scored_jobs},
                "choices": {key: choice for key, choice in self.choices.items() if key in plan.tunings},
            }
        )


def report_input(plan: Plan, results: Results, complete: bool = False) -> ReportInput:
    """Gather what the plan's tables expect. With `complete`, a run that has no record is an error."""
    runs = {key: results.records(job) for key, job in plan.scored_jobs.items()}
    for key, job in plan.scored_jobs.items():
        if complete and any(isinstance(run, AbsentRun) for run in runs[key]):
            raise RunError(f"The archives turn out not to have {job.description}. Run the same command to train it.")
    summaries = {name: results.summary(dataset) for name, dataset in plan.run_datasets.items()}
    choices = {job.tuning.key: results.choice_of(job) for job in plan.scored_jobs.values() if job.tuning}
    return ReportInput(
        plan=plan,
        summaries={name: summary for name, summary in summaries.items() if summary},
        runs=runs,
        choices={key: choice for key, choice in choices.items() if choice},
    )


def committed_inputs() -> list[ReportInput]:
    """Return the input of each committed archive, under its own config."""
    inputs = []
    for folder in committed_folders():
        archive = open_archive(folder)
        config = archive.stored_config()
        if folder.name in config.experiment_settings:
            # Other experiments may be complete in it by chance, as they share its runs.
            config = config.model_copy(update={"experiments": [folder.name]})
        source = report_input(make_plan(config).selected(), Results([archive], takes_unhashed=True))
        inputs.append(source.model_copy(update={"archive": folder.name}))
    return inputs
