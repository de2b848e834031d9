"""The tidy frames from which every table and figure comes: the plan's cells, their runs, and their scores."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from statistics import fmean, multimode
from typing import Any

import numpy as np
import pandas as pd

from isnn.io.console import counted
from isnn.io.files import digest
from isnn.render.text import number
from isnn.runs.record import AbsentRun, Record
from isnn.stats.intervals import Estimate, Score, auroc_influence, mean_of, micro_f1_influence, subgraphs_tested
from isnn.study.methods import values_text
from isnn.study.plan import Cell
from isnn.study.report_input import ReportInput

METRICS = {"micro_f1": "Micro-F1", "auroc": "AUROC", "seconds": "Seconds"}
LEAK_MARK = "†"
OTHER_HARDWARE = "timed on other hardware"
PUBLISHED_EPOCHS = 1500

_WARNINGS = {
    "generated": "Generated data: these figures say nothing about real data.",
    "rebuilt": "A rebuilt graph is not the real one, so its figures neither confirm nor refute a published number.",
}
_CELL_TYPES = {
    **dict.fromkeys(["archive", "experiment", "dataset", "source_dataset", "paper_name", "method"], object),
    **dict.fromkeys(["swept", "jobs", "dataset_label", "dataset_title", "method_label", "label"], object),
    **{"anchor": object, "link": object, "gamma": float},
    **dict.fromkeys(["expected", "dataset_number", "tuned_points"], int),
    **dict.fromkeys(["shuffled", "is_run", "cross_validated", "uses_held_out_labels", "is_as_published"], bool),
    **dict.fromkeys(["is_rebuilt", "is_comparable", "is_fitted_once", "uses_features"], bool),
}
_WHOLE_NUMBERS = ["fold", "selected_epoch", "epochs_run", "first_selectable_epoch", "pretrain_epochs"]
_TIMES = ["seconds", "cpu_seconds", "seconds_per_epoch"]
_SCORES = {f"{split}_{metric}": (split, metric) for split in ("val", "test") for metric in ("micro_f1", "auroc")}
_RUN_TYPES = {
    **{"cell": int, "seed": int, "status": object, "record": object, "test_split": float},
    **dict.fromkeys(_WHOLE_NUMBERS, "Int64"),
    **dict.fromkeys([*_TIMES, *_SCORES, "solver_missed"], float),
    **dict.fromkeys(["machine", "commit", "params", "features_sha256"], object),
}


class Study:
    """A plan with the records of its runs. Each frame has all the columns of `cells`."""

    def __init__(self, source: ReportInput, first_cell: int = 0, stands_apart: bool = False) -> None:
        """One that `stands_apart` speaks for its rebuilt graphs alone. Real ones only show what rebuilding costs."""
        self.source = source
        self.first_cell = first_cell
        self.stands_apart = stands_apart
        self.plan = source.plan
        self.config = source.plan.config

    @cached_property
    def cells(self) -> pd.DataFrame:
        """A row for each place in each experiment's table, whether or not it is run. `cell` numbers them."""
        rows = [self._cell_row(name, cell) for name, cells in self.plan.cells.items() for cell in cells]
        cells = pd.DataFrame(rows, columns=list(_CELL_TYPES), dtype=object).astype(_CELL_TYPES)
        cells.insert(0, "cell", self.first_cell + cells.index)
        return cells

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row for each run of each cell. A run that has no record has only its seed and its status."""
        rows = [
            {"cell": cell, **_run_row(run)}
            for cell, jobs in zip(self.cells["cell"], self.cells["jobs"], strict=True)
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

    @cached_property
    def judged_datasets(self) -> list[str]:
        """Those on which its runs may decide a claim."""
        datasets = self.plan.run_datasets
        return [name for name in datasets if datasets[name].origin == "rebuilt" or not self.stands_apart]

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

    @cached_property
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
        origins = {self.plan.datasets[name].origin for name in datasets}
        warnings = [warning for origin, warning in _WARNINGS.items() if origin in origins]
        return [*warnings, self.cut_short] if self.cut_short else warnings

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
        anchor = "runs-" + digest(self.source.archive, cell.jobs, cell.seeds)[:10]
        job = self.plan.scored_jobs[cell.jobs[0]] if cell.jobs else None
        return {
            "archive": self.source.archive,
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
            "cross_validated": bool(job and job.cross_validated),
            "tuned_points": len(job.tuning.points) if job and job.tuning else 0,
            "is_fitted_once": method.is_fitted_once,
            "uses_features": method.uses_features,
            "uses_held_out_labels": method.uses_held_out_labels,
            "paper_name": dataset.paper_name or dataset.rebuilt_from,
            "is_rebuilt": dataset.origin == "rebuilt",
            "is_comparable": dataset.origin not in ("rebuilt", "stand_in") and not self.cut_short,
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
    rows = sorted((places[value], row) for row, value in enumerate(frame[column].tolist()) if value in places)
    return frame.iloc[[row for _, row in rows]]


@cache
def published() -> pd.DataFrame:
    """Return each figure of the paper's tables. Its ± is a standard error, if the figure is a score.

    One with a remark seems to be misprinted, and nothing is held against it.
    """
    names = {"dataset": "paper_name", "value": "published", "plus_minus": "published_plus_minus"}
    names["remark"] = "published_remark"
    return pd.read_csv(Path(__file__).with_name("published.csv")).rename(columns=names)


def with_published(scores: pd.DataFrame, figures: pd.DataFrame) -> pd.DataFrame:
    """Set some of the paper's figures beside the scores of the same settings, in place of any that they have.

    Where the two can be compared, `off_by` is ours less theirs, and `reproduced` says if theirs is in our interval.
    """
    scores = scores.drop(columns=["published", "published_plus_minus", "published_remark"], errors="ignore")
    scores = scores.merge(figures.assign(is_as_published=True), how="left")
    is_held = scores["is_comparable"] & (scores["metric"] != "seconds")
    is_held &= scores["published"].notna() & scores["published_remark"].isna() & scores["ci_low"].notna()
    is_inside = scores["published"].between(scores["ci_low"], scores["ci_high"])
    off_by = scores["mean"] - scores["published"]
    return scores.assign(off_by=off_by.where(is_held), reproduced=is_inside.astype(object).where(is_held, None))


def figures_of(*tables: str) -> pd.DataFrame:
    """Return the figures of some of the paper's tables, for any experiment. Of two for one cell, the first counts."""
    figures = in_order(published(), "experiment", tables).drop(columns="experiment")
    return figures.drop_duplicates(["paper_name", "method", "gamma", "metric"])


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
        "features_sha256": run.provenance.features_sha256,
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
