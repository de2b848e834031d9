"""From frames to tables. A table has two: what a reader is shown, and its unrounded CSV file."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from isnn.paper.prose import interval_text
from isnn.paper.study import METRICS
from isnn.render.table import Entry, Table
from isnn.render.text import number

SCORE_COLUMNS = [
    *("dataset", "method", "metric", "n", "mean", "sd", "published", "gamma", "ci_low", "ci_high"),
    *("published_plus_minus", "expected", "status", "solver_misses", "uses_held_out_labels", "shuffled"),
    *("off_by", "reproduced"),
]


def table_of(title: str, caption: str, shown: pd.DataFrame, csv: pd.DataFrame, notes: Sequence[str] = ()) -> Table:
    """The first column of `shown` labels its rows, and the others have entries or text.

    If its index is named `group`, each group of rows gets that heading.
    """
    groups = shown.index if shown.index.name == "group" else pd.Index([""] * len(shown))
    rows: list[tuple[str, list[Entry]]] = []
    for heading, part in shown.groupby(groups, sort=False):
        if heading:
            rows.append((heading, []))
        for label, *cells in plain_rows(part):
            rows.append((label, [cell if isinstance(cell, Entry) else Entry(cell or "") for cell in cells]))
    return Table("", title, caption, list(shown.columns), rows, list(csv.columns), plain_rows(csv), notes)


def plain_rows(frame: pd.DataFrame) -> list[list[Any]]:
    """Return a frame's rows as Python's own values, with None for each that is missing."""
    values = frame.astype(object).to_numpy(copy=True)
    values[pd.isna(values)] = None
    return values.tolist()


def spread(frame: pd.DataFrame, rows: list[str], columns: list[str], heading: str) -> pd.DataFrame:
    """Pivot a frame's `entry` into what a table shows, in the frame's own order.

    The last of `rows` labels a row under that heading, and the last of `columns` heads a column.
    """
    row_keys, column_keys = (frame[keys].drop_duplicates().set_index(keys).index for keys in (rows, columns))
    grid = frame.drop_duplicates([*rows, *columns]).pivot(index=rows, columns=columns, values="entry")
    grid = grid.reindex(index=row_keys, columns=column_keys)
    grid.columns = column_keys.get_level_values(-1)
    grid.insert(0, heading, row_keys.get_level_values(-1), allow_duplicates=True)
    return grid.set_axis(row_keys.get_level_values(0))


def score_grid(scores: pd.DataFrame, heading: str, datasets_across: bool) -> pd.DataFrame:
    """Lay out scores that have a `group`, a `label` and `is_best`, with the datasets across or else the metrics."""
    columns = ["dataset", "dataset_label"]
    if not datasets_across:
        columns = ["measure"]
        shuffled = scores["shuffled"].map({True: ", labels shuffled", False: ""})
        scores = scores.assign(measure=scores["metric"].map(METRICS) + shuffled)
    if not datasets_across and scores["dataset"].nunique() > 1:
        scores = scores.assign(group=(scores["dataset_label"] + ", " + scores["group"]).str.removesuffix(", "))
    rows = list(scores.itertuples())
    if scores[columns[0]].nunique() > 1:
        entries = [noted_score_entry(row) for row in rows]
        return spread(scores.assign(entry=entries), ["group", "method", "label"], columns, heading)
    # One column of scores leaves room to set the rest beside it.
    beside = {
        "95% interval": list(map(interval_text, rows)),
        "Published": list(map(_paper, rows)),
        "Reproduced?": [_against_paper(row, "yes", "no") for row in rows],
    }
    grid = {heading: list(scores["label"]), METRICS[rows[0].metric]: list(map(_score_entry, rows))}
    return pd.DataFrame(grid | {name: texts for name, texts in beside.items() if any(texts)}, index=scores["group"])


def noted_score_entry(row: Any) -> Entry:
    """Return a score with its interval, and with the paper's figure and our distance from it."""
    paper = noted("paper, real graph" if row.is_rebuilt else "paper", _paper(row))
    answer = _against_paper(row, "reproduced", "not reproduced")
    return _score_entry(row, noted("95%", interval_text(row)), paper, answer)


def _against_paper(row: Any, yes: str, no: str) -> str:
    if pd.isna(row.off_by):
        return ""
    return f"{yes if row.reproduced else no}, {number(abs(row.off_by))} {'higher' if row.off_by > 0 else 'lower'}"


def _score_entry(row: Any, *notes: str) -> Entry:
    if not row.n:
        return entry(row.status, *notes, link=row.link)
    text = " ± ".join(number(value, row.metric) for value in (row.mean, row.sd) if pd.notna(value))
    lost = f"n = {row.n}, {row.status}" if row.status != "ok" else ""
    missed = f"solver missed its tolerance in {row.solver_misses}" if row.solver_misses else ""
    return entry(text, *notes, lost, missed, best=row.is_best, link=row.link)


def _paper(row: Any) -> str:
    if pd.isna(row.published):
        return ""
    error = f" ({number(row.published_plus_minus, row.metric)})" if row.published_plus_minus > 0 else ""
    remark = f", {row.published_remark}" if pd.notna(row.published_remark) else ""
    return number(row.published, row.metric) + error + remark


def entry(text: str, *notes: str, best: bool = False, link: str | None = None) -> Entry:
    return Entry(text, [note for note in notes if note], best, link)


def noted(name: str, text: str) -> str:
    return f"{name}: {text}" if text else ""
