"""Writes tables and figures into a report's folder."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from joblib import Parallel, delayed

from isnn.paper.claims import Parts
from isnn.paper.discovery import experiment_named
from isnn.paper.studies import Studies
from isnn.render.chart import Chart
from isnn.render.drawing import write_part
from isnn.render.table import Table
from isnn.study.report_input import ReportInput


def made(parts: Parts) -> list[Table | Chart]:
    """Make each part, and name it after its path."""
    return [replace(make(), name=Path(path).name) for path, make in parts.items()]


def write_parts(parts: Iterable[Table | Chart], folder: Path, processes: int = 1) -> None:
    Parallel(processes)(delayed(write_part)(part, folder) for part in parts)


def write_experiment(source: ReportInput, name: str, folder: Path) -> None:
    """Write the tables and figures that need no other experiment's runs."""
    write_parts(made(experiment_named(name, Studies(source)).parts()), folder)
