"""From the bundle of records to one tidy result for each place in each table."""

import csv
import statistics
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from scipy.special import stdtrit

Bundle = dict[str, Any]


@dataclass(frozen=True)
class Result:
    dataset: str
    method: str
    gamma: float | None
    shuffled: bool
    metric: str
    values: tuple[float, ...]
    """One for each run that finished. Runs that diverged or failed are counted in `lost`, and never averaged in."""
    expected: int
    lost: dict[str, int]
    solver_misses: int
    """The number of runs in which a fixed-point solver stopped short of its tolerance."""
    uses_held_out_labels: bool
    published: float | None
    published_plus_minus: float | None

    @property
    def mean(self) -> float | None:
        return statistics.fmean(self.values) if self.values else None

    @property
    def sd(self) -> float | None:
        return statistics.stdev(self.values) if len(self.values) > 1 else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """Student's 95% interval for the mean over seeds. It leaves out the luck of the test split."""
        if self.mean is None or self.sd is None:
            return None
        half = float(stdtrit(len(self.values) - 1, 0.975)) * self.sd / len(self.values) ** 0.5
        return max(self.mean - half, 0.0), self.mean + half if self.metric == "seconds" else min(self.mean + half, 1.0)

    @property
    def status(self) -> str:
        if not self.expected:
            return "not run"
        return ", ".join(f"{count} {what}" for what, count in sorted(self.lost.items())) or "ok"


@cache
def _published() -> dict[tuple[str, str, str, float | None, str], tuple[float, float | None]]:
    with Path(__file__).with_name("published.csv").open(newline="") as file:
        return {
            (f"table{row['table']}", row["dataset"], row["method"], _number(row["gamma"]), row["metric"]): (
                float(row["value"]),
                _number(row["plus_minus"]),
            )
            for row in csv.DictReader(file)
        }


def _number(text: str) -> float | None:
    return float(text) if text else None


def cell_records(bundle: Bundle, cell: dict[str, Any]) -> list[dict[str, Any]]:
    return bundle["jobs"][cell["job"]][: cell["seeds"]] if cell["job"] else []


def results_of(bundle: Bundle, name: str) -> list[Result]:
    experiment = bundle["experiments"][name]
    return [_result(bundle, name, cell, metric) for cell in experiment["cells"] for metric in experiment["metrics"]]


def _result(bundle: Bundle, name: str, cell: dict[str, Any], metric: str) -> Result:
    records = cell_records(bundle, cell)
    whole = [record for record in records if record["status"] == "ok"]
    values = [record["seconds"] if metric == "seconds" else record["metrics"]["test"][metric] for record in whole]
    lost = Counter(record["status"] for record in records if record["status"] != "ok")
    lost += Counter(undefined=values.count(None))
    # The audit stands beside the paper's headline figures.
    table = {"micro_f1": "table2", "auroc": "table3"}.get(metric, name) if name == "audit" else name
    comparable = not cell["shuffled"] and bundle["datasets"][cell["dataset"]]["kind"] == "paper"
    key = (table, cell["dataset"], cell["method"], cell["gamma"], metric)
    published = _published()[key] if comparable and key in _published() else (None, None)
    return Result(
        dataset=cell["dataset"],
        method=cell["method"],
        gamma=cell["gamma"],
        shuffled=cell["shuffled"],
        metric=metric,
        values=tuple(value for value in values if value is not None),
        expected=cell["seeds"],
        lost=dict(lost),
        solver_misses=sum(bool(record["diagnostics"].get("solver_misses", {}).get("max")) for record in whole),
        uses_held_out_labels=bundle["methods"][cell["method"]]["uses_held_out_labels"],
        published=published[0],
        published_plus_minus=published[1],
    )
