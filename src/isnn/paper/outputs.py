"""Which tables and figures a plan has. The workflow reads this without importing what draws them."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from isnn.errors import InputError
from isnn.io.files import digest
from isnn.paper.designs import CHECKS, CLAIM_NAMES, DESIGNS, paired_cells
from isnn.study.config import Config
from isnn.study.plan import Cell, Plan

LEADERBOARD = "benchmark"
"""This experiment compares methods across datasets, and has a table and a figure of its own kind."""
LEADERBOARD_FIGURE = "benchmark_overview"
FIELD = "field"
"""This one compares them under the protocol of other papers, beside those papers' figures."""
ON_FIXED_SPLIT = ("table2", "table3", "rivals")
"""These experiments compare methods on a dataset's own split."""

_RESERVED_NAMES = {
    *("all", "default", "report", "notebook", "partial", "progress", "export", "merged", "reference", "prune"),
    *("download", "generate", "prepare", "folds", "features", "precompute", "pretrain", "hybrid_graph", "train"),
    *("timing", "score", "choose", "table1", "runs", "claims", "settings", "not_run", "headline", "comparison"),
    *("time", "learning", "convergence", "confusion", "embeddings", "rules", "audit_effects", LEADERBOARD_FIGURE),
}
_RESERVED_PREFIXES = ("download_", "tests_", "claim_")


class Outputs(NamedTuple):
    """The names of some tables and figures."""

    tables: list[str]
    figures: list[str]

    def table_files(self, folder: str) -> list[str]:
        return [f"{folder}/tables/{name}.{kind}" for name in self.tables for kind in ("csv", "tex", "pdf")]

    def figure_files(self, folder: str) -> list[str]:
        return [f"{folder}/figures/{name}.{kind}" for name in self.figures for kind in ("png", "pdf", "csv", "tex")]


def check_experiment_names(config: Config) -> None:
    """An experiment's name is also that of its target, its table and its figure."""
    for name in config.experiment_settings:
        if name.lower() in _RESERVED_NAMES or name.startswith(_RESERVED_PREFIXES):
            raise InputError(f"Config: experiment_settings: the workflow has the name {name!r}. Choose another.")


def experiment_outputs(plan: Plan, name: str) -> Outputs:
    """Return an experiment's table and, if it is a sweep, its curve."""
    if name in data_targets():
        return Outputs([name], [])
    if name == LEADERBOARD:
        return Outputs([name, f"tests_{name}"], [LEADERBOARD_FIGURE])
    if name == FIELD:
        return Outputs([name, f"tests_{name}"], [])
    methods = {cell.method for cell in _run_cells(plan, [name])}
    checks = [
        key
        for key, check in CHECKS.items()
        if check.experiment == name and (not check.pairs or any(map(methods.issuperset, check.pairs)))
    ]
    if checks:
        tests = [f"tests_{check}" for check in checks if name == "graph_controls"]
        return Outputs([name, *tests], [f"claim_{check}" for check in checks])
    has_curve = bool(plan.config.experiment_settings[name].sweep)
    return Outputs([name], [name] if has_curve else [])


def report_outputs(plan: Plan) -> Outputs:
    """Return the tables and figures that the report draws from several experiments, of those that the plan has."""
    if is_leaderboard_alone(plan):
        return Outputs([], [])
    tested = [name for name in DESIGNS if _is_tested(plan, name)]
    compared = _run_cells(plan, ON_FIXED_SPLIT)
    with_audit = _run_cells(plan, [*ON_FIXED_SPLIT, "audit"])
    bilevel = [cell for cell in _run_cells(plan, [*ON_FIXED_SPLIT, "table5"]) if _is_bilevel(plan, cell)]
    tables = {
        "claims": True,
        **{f"tests_{name}": True for name in tested},
        "settings": with_audit,
        "not_run": plan.datasets_not_run,
    }
    figures = {
        "headline": _run_cells(plan, [*ON_FIXED_SPLIT, "audit", "table7"]),
        **{f"claim_{name}": name in tested for name in CLAIM_NAMES},
        "claim_time": "table5" in plan.cells,
        "audit_effects": "audit" in tested,
        "comparison": "cv" in plan.cells,
        "time": compared,
        "learning": compared,
        "confusion": compared,
        "convergence": bilevel,
        "embeddings": any(plan.methods[cell.method].pretrains for cell in with_audit),
        "rules": True,
    }
    return Outputs([name for name in tables if tables[name]], [name for name in figures if figures[name]])


def data_targets() -> list[str]:
    """Return the experiments that describe the prepared datasets, and so have no runs and no config."""
    return ["table1"]


def reported(plan: Plan) -> list[str]:
    """Return the targets whose tables and figures the page shows."""
    return list(plan.cells) if is_leaderboard_alone(plan) else [*data_targets(), *plan.cells]


def is_leaderboard_alone(plan: Plan) -> bool:
    return bool(plan.cells) and set(plan.cells) <= {LEADERBOARD, FIELD}


def _run_cells(plan: Plan, experiments: Iterable[str]) -> list[Cell]:
    return [cell for name in experiments for cell in plan.cells.get(name, []) if cell.jobs and not cell.shuffled]


def _is_tested(plan: Plan, family: str) -> bool:
    return any(
        paired_cells(_run_cells(plan, design.experiments), design, dataset)
        for design in DESIGNS[family]
        for dataset in plan.datasets
    )


def _is_bilevel(plan: Plan, cell: Cell) -> bool:
    return "inner_steps" in plan.scored_jobs[cell.jobs[0]].params


def contents_digest(plan: Plan, *more: object) -> str:
    """Return a digest of all that the tables and figures of a plan show. Its jobs' keys stand for their records."""
    cells = {name: [cell.model_dump() for cell in experiment] for name, experiment in plan.cells.items()}
    experiments = [plan.config.experiment_settings[name].model_dump() for name in plan.cells]
    shown = [cell for experiment in plan.cells.values() for cell in experiment]
    labels = [(plan.datasets[cell.dataset].label, plan.methods[cell.method].label) for cell in shown]
    return digest(cells, experiments, labels, _code_digest(), more)[:10]


@cache
def _code_digest() -> str:
    """Rendering is cheap, so any edit to the code that renders, or to the statistics, renders again."""
    package = Path(__file__).parents[1]
    paths = sorted(path for name in ("paper", "render", "stats") for path in (package / name).rglob("*.*"))
    return digest([path.read_text(encoding="utf-8") for path in paths if path.suffix != ".pyc"])
