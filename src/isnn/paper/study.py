"""The tidy frames from which every table and figure comes: the plan's cells, their runs, and their scores."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from statistics import fmean, multimode
from typing import Any, Self

import numpy as np
import pandas as pd

from isnn.io.console import counted
from isnn.io.files import digest
from isnn.render.text import number
from isnn.runs.record import AbsentRun, Record
from isnn.stats.intervals import Estimate, Score, auroc_influence, mean_of, micro_f1_influence, subgraphs_tested
from isnn.study.methods import values_text
from isnn.study.plan import Cell, Plan
from isnn.study.report_input import ReportInput

METRICS = {"micro_f1": "Micro-F1", "auroc": "AUROC", "seconds": "Seconds"}
LEAK_MARK = "†"
OTHER_HARDWARE = "timed on other hardware"
PUBLISHED_EPOCHS = 1500

_CELL_TYPES = {
    **dict.fromkeys(["expected", "dataset_number"], int),
    **dict.fromkeys(["shuffled", "is_run", "cross_validated", "uses_held_out_labels", "is_as_published"], bool),
}
_WHOLE_NUMBERS = ["fold", "selected_epoch", "epochs_run", "first_selectable_epoch"]
_TIMES = ["seconds", "cpu_seconds", "seconds_per_epoch"]
_SCORES = {f"{split}_{metric}": (split, metric) for split in ("val", "test") for metric in ("micro_f1", "auroc")}
_RUN_TYPES = {
    **{"cell": int, "seed": int, "status": object, "record": object, "test_split": float},
    **dict.fromkeys(_WHOLE_NUMBERS, "Int64"),
    **dict.fromkeys([*_TIMES, *_SCORES, "solver_missed"], float),
    **dict.fromkeys(["machine", "commit", "params"], object),
}


class Study:
    """A plan with the records of its runs. Each frame has all the columns of `cells`."""

    def __init__(self, source: ReportInput) -> None:
        self.source = source
        self.plan = source.plan
        self.config = source.plan.config

    @classmethod
    def planned(cls, plan: Plan) -> Self:
        """Return a study that has only `cells`, which is enough to tell what it will show."""
        return cls(ReportInput(plan=plan, summaries={}, runs={}, choices={}))

    @cached_property
    def cells(self) -> pd.DataFrame:
        """A row for each place in each experiment's table, whether or not it is run. `cell` numbers them."""
        rows = [self._cell_row(name, cell) for name, cells in self.plan.cells.items() for cell in cells]
        cells = pd.DataFrame(rows, dtype=object).astype({"gamma": float, **_CELL_TYPES})
        return cells.reset_index(names="cell")

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row for each run of each cell. A run that has no record has only its seed and its status."""
        rows = [
            {"cell": cell, **_run_row(run)}
            for cell, jobs in self.cells["jobs"].items()
            for job in jobs
            for run in self.source.runs[job]
        ]
        return self.cells.merge(pd.DataFrame(rows, columns=list(_RUN_TYPES)).astype(_RUN_TYPES), on="cell")

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row for each cell and metric, with the mean of the runs that finished and the paper's figure.

        `records` has those runs, and `samples` what a paired test needs of them. `status` counts the others.
        """
        keys = ["cell", "metric"]
        is_ok = self._values["status"] == "ok"
        values = self._values[is_ok]
        values = values.assign(sample=list(map(self._sample, values.itertuples())))
        means = values.groupby(keys, as_index=False).agg(
            n=("value", "size"),
            mean=("value", fmean),
            sd=("value", "std"),
            solver_misses=("solver_missed", "sum"),
            records=("record", list),
            samples=("sample", list),
        )
        means[["ci_low", "ci_high"]] = np.reshape([_interval(row) for row in means.itertuples()], (-1, 2))
        lost = self._values[~is_ok].groupby(keys, as_index=False).agg(status=("status", _counts_text))

        scores = self.cells.merge(pd.DataFrame({"metric": list(METRICS)}), how="cross")
        scores = scores.merge(means, on=keys, how="left").merge(lost, on=keys, how="left")
        scores[["n", "solver_misses"]] = scores[["n", "solver_misses"]].fillna(0).astype(int)
        scores["status"] = scores["status"].fillna("ok").where(scores["is_run"], "not run")
        return with_published(scores, published())

    @cached_property
    def _values(self) -> pd.DataFrame:
        """A row for each run and metric. Its status is "ok" only if the value may be averaged with its cell's."""
        runs = self.runs.rename(columns={"test_micro_f1": "micro_f1", "test_auroc": "auroc"})
        usual = runs.groupby(["experiment", "dataset"])["machine"].transform(usual_machine)
        runs["is_on_usual_machine"] = runs["machine"] == usual
        kept = ["experiment", "cell", "status", "record", "test_split", "solver_missed", "is_on_usual_machine"]
        values = runs.melt(kept, list(METRICS), var_name="metric", value_name="value")
        is_ok = values["status"] == "ok"
        values.loc[is_ok & values["value"].isna(), "status"] = "undefined"
        values.loc[is_ok & (values["metric"] == "seconds") & ~values["is_on_usual_machine"], "status"] = OTHER_HARDWARE
        return values

    def planned_cells(self, *experiments: str) -> pd.DataFrame:
        """Return the cells that those experiments run, in their order, but for the controls on shuffled labels."""
        return in_order(self.cells[self.cells["is_run"] & ~self.cells["shuffled"]], "experiment", experiments)

    def finished(self, *experiments: str, metric: str = "micro_f1") -> pd.DataFrame:
        """Return one metric's scores for those of the planned cells that have any."""
        scores = self.scores
        is_finished = (scores["metric"] == metric) & (scores["n"] > 0) & ~scores["shuffled"]
        return in_order(scores[is_finished], "experiment", experiments)

    def by_method(self, *experiments: str, metric: str = "micro_f1") -> pd.DataFrame:
        """Return each method's score on each dataset, from the first of the experiments that has one."""
        scores = self.finished(*experiments, metric=metric).drop_duplicates(["dataset", "method"])
        return scores.sort_values("dataset_number", kind="stable")

    def runs_behind(self, scores: pd.DataFrame) -> pd.DataFrame:
        """Return the finished runs of those cells."""
        return in_order(self.runs[self.runs["status"] == "ok"], "cell", scores["cell"].unique())

    def leads(self, scores: pd.DataFrame) -> pd.DataFrame:
        """Return how far each row's cell is ahead of each column's, for some scores of one dataset and metric.

        Folds differ in how hard they are, so two means are over the test splits that both have, and with none neither
        leads. They are rounded as they are printed.
        """
        metric = scores["metric"].iloc[0]
        values = self._values[self._values["status"] == "ok"].merge(scores[["cell", "metric"]])
        rivals = values[["cell", "test_split"]].drop_duplicates().rename(columns={"cell": "rival"})
        means = values.merge(rivals).groupby(["cell", "rival"])["value"].agg(fmean)
        printed = means.map(lambda mean: float(number(mean, metric))).unstack()
        leads = (printed - printed.T).fillna(0)
        return -leads if metric == "seconds" else leads

    def epochs_of(self, experiment: str) -> int:
        return min(self.config.epochs, self.config.experiment_settings[experiment].epochs or self.config.epochs)

    @property
    def cut_short(self) -> str:
        """A warning, if the paper's data was run for fewer epochs than the paper's figures are for."""
        on_papers_data = any(dataset.paper_name for dataset in self.plan.main_datasets.values())
        if not on_papers_data or self.config.epochs >= PUBLISHED_EPOCHS:
            return ""
        return (
            f"Training was cut short at {self.config.epochs:,} of the paper's {PUBLISHED_EPOCHS:,} epochs, so these "
            "figures can't be compared with the published ones."
        )

    def warnings_on(self, datasets: Iterable[str]) -> list[str]:
        """Return what any table or figure of scores on those datasets must say."""
        is_generated = any(self.plan.datasets[name].kind == "generated" for name in datasets)
        generated = "Generated data: these figures say nothing about real data." if is_generated else ""
        return [warning for warning in (generated, self.cut_short) if warning]

    def _sample(self, row: Any) -> Score | None:
        """Return a score with each test subgraph's influence on it. A time has none, nor an AUROC that no table has."""
        test, folds = row.record.test, row.record.folds
        if row.metric == "micro_f1":
            influence = micro_f1_influence(test.labels.array, test.decisions)
        elif row.metric == "auroc" and "auroc" in self.config.experiment_settings[row.experiment].metrics:
            # An archive has half precision, and must give the intervals that the runs themselves give.
            influence = auroc_influence(test.labels.array, test.probabilities.array.astype(np.float16))
        else:
            return None
        score = Score(row.value, influence, row.record.seed)
        return replace(score, folds=folds.count, redrawn=folds.redrawn) if folds else score

    def _cell_row(self, experiment: str, cell: Cell) -> dict[str, Any]:
        dataset = self.plan.datasets[cell.dataset]
        method = self.plan.methods[cell.method]
        method_label = f"{method.label} {LEAK_MARK}" if method.uses_held_out_labels else method.label
        anchor = "runs-" + digest(cell.jobs, cell.seeds)[:10]
        return {
            "experiment": experiment,
            "dataset": cell.dataset,
            "source_dataset": dataset.source_name,
            "method": cell.method,
            "swept": cell.swept,
            "gamma": cell.swept.get("gamma"),
            "shuffled": cell.shuffled,
            "expected": cell.seeds,
            "jobs": cell.jobs,
            "is_run": bool(cell.jobs),
            "cross_validated": any(self.plan.scored_jobs[key].cross_validated for key in cell.jobs),
            "uses_held_out_labels": method.uses_held_out_labels,
            "paper_name": dataset.paper_name,
            "is_as_published": not cell.shuffled and cell.swept.keys() <= {"gamma"},
            "dataset_number": list(self.plan.datasets).index(cell.dataset),
            "dataset_label": dataset.label,
            "dataset_title": f"{dataset.label} (generated data)" if dataset.kind == "generated" else dataset.label,
            "method_label": method_label,
            "label": f"{method_label}, {values_text(cell.swept)}" if cell.swept else method_label,
            "anchor": anchor,
            "link": f"runs.html#{anchor}",
        }


def in_order(frame: pd.DataFrame, column: str, wanted: Iterable[object]) -> pd.DataFrame:
    """Keep the rows that have one of the wanted values in that column, in the order of those."""
    places = {value: place for place, value in enumerate(wanted)}
    kept = frame[frame[column].isin(list(places))]
    return kept.sort_values(column, key=lambda values: values.map(places), kind="stable")


@cache
def published() -> pd.DataFrame:
    """Return each figure of the paper's tables. Its ± is a standard error, if the figure is a score."""
    names = {"dataset": "paper_name", "value": "published", "plus_minus": "published_plus_minus"}
    return pd.read_csv(Path(__file__).with_name("published.csv")).rename(columns=names)


def with_published(scores: pd.DataFrame, figures: pd.DataFrame) -> pd.DataFrame:
    """Set some of the paper's figures beside the scores of the same settings, in place of any that they have."""
    scores = scores.drop(columns=["published", "published_plus_minus"], errors="ignore")
    return scores.merge(figures.assign(is_as_published=True), how="left")


def machine_of(record: Record) -> str:
    hardware = record.provenance.hardware
    return f"{hardware.gpu or hardware.cpu} with {counted(record.provenance.threads, 'thread')}"


def usual_machine(machines: pd.Series) -> str:
    return next(iter(multimode(machines.dropna())), "")


def on_usual_machine(runs: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Keep the runs whose times can be compared, and return them with a note if any are left out."""
    machine = usual_machine(runs["machine"])
    kept = runs[runs["machine"] == machine]
    note = f"Only the times on {machine} are given, as others can't be compared with them."
    return kept, [note] if len(kept) < len(runs) else []


def median_curves(scores: pd.DataFrame, curves: Sequence[str]) -> pd.DataFrame:
    """Return the `median` of each `curve` of each cell, at each `epoch` that more than half of its runs recorded."""
    rows = [
        (row.cell, curve, epoch, value)
        for row in scores.itertuples()
        for record in row.records
        for curve in curves
        for epoch, value in zip(record.curves.get("epoch", ()), record.curves.get(curve, ()), strict=False)
    ]
    points = pd.DataFrame(rows, columns=["cell", "curve", "epoch", "value"]).astype({"cell": int, "value": float})
    medians = points.groupby(["cell", "curve", "epoch"], as_index=False)["value"].agg(["median", "count"])
    return scores.merge(medians, on="cell").query("2 * count > n")


def _run_row(run: Record | AbsentRun) -> dict[str, Any]:
    row = {"seed": run.seed, "status": run.status, "record": run}
    if isinstance(run, AbsentRun):
        return row
    return {
        **row,
        **{name: getattr(run, name) for name in [*_WHOLE_NUMBERS, *_TIMES]},
        **{name: run.metrics.get(split, {}).get(metric) for name, (split, metric) in _SCORES.items()},
        "test_split": run.seed if run.folds and run.folds.redrawn else run.fold,
        "solver_missed": bool(run.diagnostics.get("solver_misses", {}).get("max")),
        "machine": machine_of(run),
        "commit": run.provenance.commit,
        "params": json.dumps(run.params),
    }


def _interval(row: Any) -> tuple[float, float]:
    """Return the 95% interval of a mean. That of a score allows for the seeds and for the test subgraphs."""
    if row.metric == "seconds":
        low, high = Estimate(row.mean, row.sd**2 / row.n, row.n - 1).interval()
        return max(low, 0.0), high
    estimate = mean_of(row.samples) if all(row.samples) else None
    return estimate.share_interval(subgraphs_tested(row.samples)) if estimate else (np.nan, np.nan)


def _counts_text(statuses: pd.Series) -> str:
    return ", ".join(f"{count} {status}" for status, count in sorted(statuses.value_counts().items()))
