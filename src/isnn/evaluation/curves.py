"""The ROC and precision-recall curves of the recommended method's held-out predictions.

They are drawn as SVG by a template. matplotlib would add half a second to every evaluation.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from isnn.evaluation.findings import Findings
from isnn.evaluation.pages import template
from isnn.io.files import write_csv, write_text
from isnn.stats.curves import Curve, curve_of

# There are as many colours and dashes.
_MOST_CLASSES = 8
# Points are rounded to a grid of this many steps, so that a picture is small however many subgraphs were tested.
_STEPS = 500
_CSV_HEADER = ("class", "threshold", "false_positive_rate", "recall", "precision")


class Curves(NamedTuple):
    pictures: dict[str, Markup]
    """Each SVG, by the stem of its file."""
    classes: list[str]


class _Line(NamedTuple):
    name: str
    area: float
    points: list[list[float]]


def write_curves(findings: Findings, folder: Path) -> Curves:
    own = findings.recommended.predictions
    dataset = findings.folding.dataset
    curves = {
        dataset.classes[column]: curve_of(own.labels[:, column], own.ranked_by[:, column])
        for column in _drawn_classes(findings)
    }
    rows = ([name, *point] for name, curve in curves.items() for point in np.column_stack(curve).round(6).tolist())
    write_csv(folder / "curves.csv", _CSV_HEADER, rows)

    picture = template("curves.svg.j2")
    # With several classes, each has its own precision by chance.
    chance = next(iter(curves.values())).precision[-1] if len(curves) == 1 else None
    pictures = {
        "roc": picture.render(is_roc=True, lines=[_roc(*item) for item in curves.items()]),
        "precision_recall": picture.render(
            is_roc=False, lines=[_precision_recall(*item) for item in curves.items()], chance=chance
        ),
    }
    for name, text in pictures.items():
        write_text(folder / f"{name}.svg", text + "\n")
    return Curves({name: Markup(text) for name, text in pictures.items()}, list(curves))


def _drawn_classes(findings: Findings) -> np.ndarray:
    """Return the smaller of two classes. Of more, return the rare ones and then the largest, up to a limit."""
    own = findings.recommended.predictions
    sizes = own.labels.sum(axis=0)
    has_curve = (sizes > 0) & (sizes < len(own.labels))
    ordered = np.lexsort((-sizes, ~own.precision_classes))
    return ordered[has_curve[ordered]][: 1 if findings.folding.dataset.task == "binary" else _MOST_CLASSES]


def _roc(name: str, curve: Curve) -> _Line:
    return _Line(name, curve.auroc, _points(np.r_[0, curve.false_positive_rate], np.r_[0, curve.recall]))


def _precision_recall(name: str, curve: Curve) -> _Line:
    """Each gain in recall is a step at the precision that it comes with, so the area is the average precision."""
    gains = np.diff(curve.recall, prepend=0) > 0
    ends = np.r_[0, curve.recall[gains]].repeat(2)[1:-1]
    return _Line(name, curve.average_precision, _points(ends, curve.precision[gains].repeat(2)))


def _points(x: np.ndarray, y: np.ndarray) -> list[list[float]]:
    points = np.round(np.column_stack([x, y]) * _STEPS) / _STEPS
    moves = np.r_[True, np.diff(points, axis=0).any(axis=1)]
    return points[moves].tolist()
