"""From a report's input to one result for each place in each table, and how names and numbers are written."""

import csv
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from isnn.io.files import digest
from isnn.paper.hardware import UsualHardware
from isnn.paper.outputs import ON_FIXED_SPLIT
from isnn.render.text import number
from isnn.runs.record import Record
from isnn.stats.intervals import Estimate, Score, auroc_influence, mean_of, micro_f1_influence, subgraphs_tested
from isnn.study.job import Job
from isnn.study.plan import Cell
from isnn.study.report_input import ReportInput

METRICS = {"micro_f1": "Micro-F1", "auroc": "AUROC", "seconds": "Seconds"}
LEAK_MARK = "†"
PUBLISHED_EPOCHS = 1500
OTHER_HARDWARE = "timed on other hardware"


@dataclass(frozen=True, eq=False)
class Result:
    """One metric of one cell's runs."""

    experiment: str
    cell: Cell
    metric: str
    records: Sequence[Record]
    """The runs that finished. Runs that diverged or failed are counted in `lost`, and never averaged in."""
    lost: dict[str, int]
    multilabel: bool
    uses_held_out_labels: bool
    published: float | None
    published_error: float | None
    """The paper's ±, which for a score is a standard error."""

    @property
    def values(self) -> list[float]:
        return [value for record in self.records if (value := value_of(record, self.metric)) is not None]

    @property
    def mean(self) -> float:
        return statistics.fmean(self.values)

    @property
    def sd(self) -> float | None:
        return statistics.stdev(self.values) if len(self.records) > 1 else None

    @cached_property
    def scores(self) -> list[Score]:
        scores = []
        for value, record in zip(self.values, self.records, strict=True):
            score = Score(value, self._influence(record), record.seed)
            if record.folds:
                score = replace(score, folds=record.folds.count, redrawn=record.folds.redrawn)
            scores.append(score)
        return scores

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        """The 95% interval of the mean. That of a score allows for the seeds and for the test subgraphs."""
        if self.sd is None:
            return None
        if self.metric == "seconds":
            low, high = Estimate(self.mean, self.sd**2 / len(self.records), len(self.records) - 1).interval()
            return max(low, 0.0), high
        estimate = mean_of(self.scores)
        return estimate.share_interval(subgraphs_tested(self.scores)) if estimate else None

    @property
    def solver_misses(self) -> int:
        """The number of runs in which a fixed-point solver stopped short of its tolerance."""
        return sum(bool(record.diagnostics.get("solver_misses", {}).get("max")) for record in self.records)

    @property
    def status(self) -> str:
        if not self.cell.jobs:
            return "not run"
        return ", ".join(f"{count} {what}" for what, count in sorted(self.lost.items())) or "ok"

    @property
    def link(self) -> str | None:
        """Where its seeds, its settings and its command are."""
        return f"runs.html#{anchor_of(self.cell)}" if self.cell.jobs else None

    def lead_over(self, rival: "Result") -> float:
        """Return how much better its mean is than a rival's, with both rounded as they are printed.

        Folds differ in how hard they are, so only the test splits that both have count. With none, neither leads.
        """
        shared = {_test_split(record) for record in self.records} & {_test_split(record) for record in rival.records}
        if not shared:
            return 0.0
        lead = self._printed_mean(shared) - rival._printed_mean(shared)
        return -lead if self.metric == "seconds" else lead

    def _printed_mean(self, test_splits: set[int | None]) -> float:
        records = [record for record in self.records if _test_split(record) in test_splits]
        return float(number(replace(self, records=records).mean, self.metric))

    def _influence(self, record: Record) -> np.ndarray:
        assert record.test is not None
        test = record.test
        if self.metric == "auroc":
            # An archive has half precision, and must give the intervals that the runs themselves give.
            return auroc_influence(test.labels.array, test.probabilities.array.astype(np.float16))
        return micro_f1_influence(test.labels.array, test.decisions)


def _test_split(record: Record) -> int | None:
    """Return what tells a run's test split from the others of its dataset. The dataset's own split has None."""
    if record.folds and record.folds.redrawn:
        return record.seed
    return record.fold


def value_of(record: Record, metric: str) -> float | None:
    return record.seconds if metric == "seconds" else record.metrics["test"][metric]


def anchor_of(cell: Cell) -> str:
    return "runs-" + digest(cell.jobs, cell.seeds)[:10]


class Scores:
    """The results of a report's input. An experiment that its plan does not have counts as not run."""

    def __init__(self, source: ReportInput) -> None:
        self.source, self.plan, self.config = source, source.plan, source.plan.config
        self.experiments = self.config.experiment_settings
        self._results: dict[tuple[str, str], list[Result]] = {}

    def of(self, experiment: str, metric: str = "micro_f1") -> list[Result]:
        if (experiment, metric) not in self._results:
            cells = self.plan.cells.get(experiment, [])
            self._results[experiment, metric] = [self._result(experiment, cell, metric) for cell in cells]
        return self._results[experiment, metric]

    def finished(self, *experiments: str, metric: str = "micro_f1", shuffled: bool = False) -> list[Result]:
        found = (result for name in experiments for result in self.of(name, metric))
        return [result for result in found if result.records and result.cell.shuffled == shuffled]

    def by_method(
        self, dataset: str, *experiments: str, metric: str = "micro_f1", shuffled: bool = False
    ) -> dict[str, Result]:
        """Return each method's result from the first of the experiments that has run it on the dataset."""
        found: dict[str, Result] = {}
        for result in self.finished(*experiments, metric=metric, shuffled=shuffled):
            if result.cell.dataset == dataset:
                found.setdefault(result.cell.method, result)
        return found

    def epochs_of(self, experiment: str) -> int:
        limit = self.experiments[experiment].epochs if experiment in self.experiments else None
        return min(self.config.epochs, limit or self.config.epochs)

    @cached_property
    def full_tunings(self) -> dict[str, Job]:
        """The job behind each choice, but for those of an experiment that has fewer epochs than the others."""
        bases = {key: self.plan.tunings[key].base for key in self.source.choices}
        return {key: base for key, base in bases.items() if base.epochs == self.config.epochs}

    def metrics(self, experiment: str) -> list[str]:
        return list(self.experiments[experiment].metrics) if experiment in self.experiments else []

    @cached_property
    def compared(self) -> dict[str, list[Result]]:
        """For each dataset, the micro-F1 of every method that was compared on the dataset's own split."""
        found = {name: self.by_method(name, *ON_FIXED_SPLIT) for name in self.plan.datasets}
        return {name: list(own.values()) for name, own in found.items() if own}

    @property
    def is_cut_short(self) -> bool:
        """Whether the paper's data was run for fewer epochs than the paper's figures are for."""
        on_papers_data = any(dataset.paper_name for dataset in self.plan.main_datasets.values())
        return on_papers_data and self.config.epochs < PUBLISHED_EPOCHS

    def timing_hardware(self, experiment: str, dataset: str) -> UsualHardware:
        cells = (cell for cell in self.plan.cells.get(experiment, []) if cell.dataset == dataset)
        return UsualHardware([run for cell in cells for run in self.source.runs_of(cell) if isinstance(run, Record)])

    @cached_property
    def records(self) -> list[Record]:
        """Every scored run, once. Two jobs can share a run, as when a sweep passes through the tuned value."""
        runs = (run for own in self.source.runs.values() for run in own if isinstance(run, Record))
        return list({run.key: run for run in runs}.values())

    def method_label(self, name: str) -> str:
        method = self.plan.methods[name]
        return method.label + (f" {LEAK_MARK}" if method.uses_held_out_labels else "")

    def dataset_label(self, name: str) -> str:
        dataset = self.plan.datasets[name]
        return dataset.label + (" (generated data)" if dataset.kind == "generated" else "")

    def _result(self, experiment: str, cell: Cell, metric: str) -> Result:
        runs, summary = self.source.runs_of(cell), self.source.summaries.get(cell.dataset)
        finished = [run for run in runs if isinstance(run, Record) and run.status == "ok"]
        defined = [record for record in finished if value_of(record, metric) is not None]
        lost: Counter[str] = Counter(run.status for run in runs if run.status != "ok")
        lost += Counter(undefined=len(finished) - len(defined))
        if metric == "seconds":
            comparable = self.timing_hardware(experiment, cell.dataset).own(defined)
            lost += Counter({OTHER_HARDWARE: len(defined) - len(comparable)})
            defined = comparable
        # The audit and the rivals stand beside the paper's headline figures.
        headline = experiment in ("audit", "rivals")
        table = {"micro_f1": "table2", "auroc": "table3"}.get(metric, "") if headline else experiment
        is_as_published = not cell.shuffled and cell.swept.keys() <= {"gamma"}
        paper_name = self.plan.datasets[cell.dataset].paper_name if is_as_published else None
        value, error = published().get((table, paper_name or "", cell.method, cell.gamma, metric), (None, None))
        multilabel = summary is not None and summary.task == "multilabel"
        leaks = self.plan.methods[cell.method].uses_held_out_labels
        return Result(experiment, cell, metric, defined, dict(lost), multilabel, leaks, value, error)


@cache
def published() -> dict[tuple[str, str, str, float | None, str], tuple[float, float | None]]:
    """Return each figure of the paper with its ±, by table, dataset, method, γ and metric."""

    def optional(text: str) -> float | None:
        return float(text) if text else None

    with Path(__file__).with_name("published.csv").open(newline="") as file:
        return {
            (f"table{row['table']}", row["dataset"], row["method"], optional(row["gamma"]), row["metric"]): (
                float(row["value"]),
                optional(row["plus_minus"]),
            )
            for row in csv.DictReader(file)
        }


def interval_text(result: Result) -> str:
    return "–".join(number(end, result.metric) for end in result.interval or ())


def cut_short_note(scores: Scores) -> str:
    return (
        f"Training was cut short at {scores.config.epochs:,} of the paper's {PUBLISHED_EPOCHS:,} epochs, so these "
        "figures can't be compared with the published ones."
    )
