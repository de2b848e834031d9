"""From frames to tables. A table has two: what a reader is shown, and its unrounded CSV file."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from isnn.paper.pairs import Family, pairs_of
from isnn.paper.study import METRICS, Study
from isnn.render.table import Entry, Table
from isnn.render.text import listed, number, signed
from isnn.stats.intervals import subgraphs_tested
from isnn.stats.verdicts import growth_needed

SCORE_COLUMNS = [
    *("dataset", "method", "metric", "n", "mean", "sd", "published", "gamma", "ci_low", "ci_high"),
    *("published_plus_minus", "expected", "status", "solver_misses", "uses_held_out_labels", "shuffled"),
]
_TEST_COLUMNS = [
    *("dataset", "first_method", "second_method", "first_gamma", "second_gamma", "first_cross_validated", "first_n"),
    *("second_n", "difference", "ci_low", "ci_high", "holm_p", "holm_p_at_margin", "published_difference"),
    *("holm_p_equivalence", "effect", "reproduced", "first_experiment"),
]
_TEST_HEADINGS = {
    "first_method": "first",
    "second_method": "second",
    "first_cross_validated": "cross_validated",
    "first_experiment": "experiment",
}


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
        entries = [_score_entry(row, noted("95%", interval_text(row)), noted("paper", _paper(row))) for row in rows]
        return spread(scores.assign(entry=entries), ["group", "method", "label"], columns, heading)
    # One column of scores leaves room to set the rest beside it.
    beside = {"95% interval": list(map(interval_text, rows)), "Published": list(map(_paper, rows))}
    grid = {heading: list(scores["label"]), METRICS[rows[0].metric]: list(map(_score_entry, rows))}
    return pd.DataFrame(grid | {name: texts for name, texts in beside.items() if any(texts)}, index=scores["group"])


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
    return number(row.published, row.metric) + error


def entry(text: str, *notes: str, best: bool = False, link: str | None = None) -> Entry:
    return Entry(text, [note for note in notes if note], best, link)


def noted(name: str, text: str) -> str:
    return f"{name}: {text}" if text else ""


def interval_text(row: Any) -> str:
    return "" if pd.isna(row.ci_low) else f"{number(row.ci_low, row.metric)}–{number(row.ci_high, row.metric)}"


def p_text(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def tests_csv(pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs[_TEST_COLUMNS].rename(columns=_TEST_HEADINGS)


def tests_table(study: Study, title: str, families: Sequence[Family]) -> Table:
    pairs = pairs_of(families)
    names_datasets = pairs["dataset"].nunique() > 1
    rows = [_test_row(pair, family, names_datasets) for family in families for pair in family.pairs.itertuples()]
    columns = ["group", "Comparison", "Difference", "95% interval", "p", "p, equivalence", "Effect"]
    return table_of(
        f"Paired tests: {title}",
        f"Differences in test micro-F1 on {listed(list(pairs['first_dataset_label'].unique()))}. Each interval is for "
        "one comparison. The p-values have Holm's correction within each group of rows. The first tests for any "
        f"difference, and the second that it is within ±{families[0].design.margin}.",
        pd.DataFrame(rows, columns=columns).set_index("group"),
        tests_csv(pairs),
        study.warnings_on(pairs["dataset"]),
    )


def _test_row(pair: Any, family: Family, names_dataset: bool) -> list[object]:
    label = f"{pair.first_dataset_label}: {pair.label}" if names_dataset else pair.label
    paper = f"paper: {signed(pair.published_difference)}" if pd.notna(pair.published_difference) else ""
    difference = entry(signed(pair.difference), paper, link=f"runs.html#{pair.anchor}")
    if pair.test is None:
        return [pair.family, label, difference, "too few runs", "", "", pair.effect]
    interval = f"{signed(pair.ci_low)} to {signed(pair.ci_high)}"
    effect = entry(pair.effect, _subgraphs_needed(pair, family))
    return [pair.family, label, difference, interval, p_text(pair.holm_p), p_text(pair.holm_p_equivalence), effect]


def _subgraphs_needed(pair: Any, family: Family) -> str:
    """Say how many it would take to show an undecided gain of at least the margin, if it is as we find it."""
    if pair.effect != "undecided" or pair.difference < pair.margin or not family.is_complete:
        return ""
    undecided = (family.pairs["effect"] == "undecided").sum()
    needed = subgraphs_tested(pair.first_samples) * growth_needed(pair.test.estimate, undecided * family.looks)
    return f"needs about {float(f'{needed:.2g}'):,.0f} subgraphs"
