"""Which tables and figures a plan has. The workflow reads this without importing what draws them."""

from functools import cache
from pathlib import Path

from isnn.errors import InputError
from isnn.io.files import digest
from isnn.paper.appendix import FIGURES, report_parts
from isnn.paper.discovery import all_experiments, experiment_classes, experiment_named
from isnn.paper.studies import Studies
from isnn.study.config import Config
from isnn.study.plan import Plan

_RESERVED_NAMES = {
    *("all", "default", "report", "notebook", "partial", "progress", "export", "merged", "reference", "prune"),
    *("download", "generate", "prepare", "folds", "features", "precompute", "pretrain", "hybrid_graph", "train"),
    *("timing", "score", "choose", "runs", "claims", "settings", "running", *FIGURES),
}
_RESERVED_PREFIXES = ("download_", "tests_", "claim_")


def check_experiment_names(config: Config) -> None:
    """An experiment's name is also that of its target, its table and its figure."""
    classes = experiment_classes()
    taken = {name for name in classes if not classes[name].has_runs} | {one.figure_name for one in classes.values()}
    for name in config.experiment_settings:
        if name.lower() in _RESERVED_NAMES | taken or name.startswith(_RESERVED_PREFIXES):
            raise InputError(
                f"Config: experiment_settings: the workflow has the name {name!r} for a rule or a file of its own. "
                "Give your experiment another."
            )


def data_targets() -> list[str]:
    """Return the experiments that describe the prepared datasets, and so have no runs and no config."""
    return [name for name, experiment in experiment_classes().items() if experiment.describes_data]


def reported(plan: Plan) -> list[str]:
    """Return the targets whose tables and figures the page shows."""
    return [experiment.name for experiment in all_experiments(Studies.planned(plan)) if experiment.is_shown]


def experiment_outputs(plan: Plan, name: str) -> list[str]:
    """Return the tables and figures that an experiment makes from its own runs, as paths with no ending."""
    own = plan.model_copy(update={"cells": {name: plan.cells[name]} if name in plan.cells else {}})
    return list(experiment_named(name, Studies.planned(own)).parts())


def report_outputs(plan: Plan) -> list[str]:
    """Return those that the report draws from several experiments."""
    studies = Studies.planned(plan)
    return list(report_parts(studies, all_experiments(studies)))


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
