"""A table for each family of paired tests."""

from isnn.report.comparisons import MARGIN, Comparison, Family
from isnn.report.labels import comparison_label, signed
from isnn.report.results import Bundle
from isnn.report.table import Entry, Table
from isnn.report.tables import data_notes

_CSV_COLUMNS = (
    *("dataset", "first", "second", "first_gamma", "second_gamma", "cross_validated", "first_n", "second_n"),
    *("difference", "ci_low", "ci_high", "holm_p", "holm_p_at_margin", "published_difference"),
)


def family_table(bundle: Bundle, family: Family) -> Table:
    datasets = {one.first.dataset for one in family.comparisons}
    rows = [(comparison_label(bundle, one, len(datasets) > 1), _entries(one)) for one in family.comparisons]
    only = f" on {bundle['datasets'][min(datasets)]['label']}" if len(datasets) == 1 else ""
    return Table(
        f"tests_{family.name}",
        f"Paired tests: {family.title}",
        f"Differences in test micro-F1{only}. The intervals are for one comparison each. The p-values are two-sided, "
        "with Holm's correction for this table.",
        "Comparison",
        ("Difference", "95% interval", "p, against 0", f"p, against {MARGIN}"),
        rows or [("not run", [])],
        _CSV_COLUMNS,
        [_csv_row(one) for one in family.comparisons],
        data_notes(bundle, datasets),
    )


def _entries(one: Comparison) -> list[Entry]:
    counts = [f"n = {len(one.first.records)} and {len(one.second.records)}"]
    difference = Entry(signed(one.difference), counts, None if one.published is None else signed(one.published))
    if one.estimate is None:
        return [difference, Entry("too few runs", absent=True), Entry(""), Entry("")]
    p_values = (Entry("< 0.001" if p < 0.001 else f"{p:.3f}") for p in (one.p_value or 0, one.margin_p_value or 0))
    return [difference, Entry(" to ".join(map(signed, one.estimate.interval()))), *p_values]


def _csv_row(one: Comparison) -> list[object]:
    first, second = one.first, one.second
    return [
        *(first.dataset, first.method, second.method, first.gamma, second.gamma, first.cross_validated),
        *(len(first.records), len(second.records), one.difference),
        *(one.estimate.interval() if one.estimate else (None, None)),
        *(one.p_value, one.margin_p_value, one.published),
    ]
