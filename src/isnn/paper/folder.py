"""Writes tables and figures into a report's folder."""

from pathlib import Path

from isnn.paper.outputs import data_targets
from isnn.paper.report import experiment_parts, write_parts
from isnn.paper.scores import Scores
from isnn.paper.tables import dataset_table
from isnn.study.report_input import ReportInput


def write_experiment(source: ReportInput, name: str, folder: Path) -> None:
    """Write the tables and figures that need no other experiment's runs."""
    scores = Scores(source)
    write_parts([dataset_table(scores)] if name in data_targets() else experiment_parts(scores, name), folder)
