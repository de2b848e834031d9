"""From paired tests to their table."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from isnn.paper.pairs import Family, pairs_of
from isnn.paper.protocol import protocol_of
from isnn.paper.studies import Studies, stacked
from isnn.paper.study import METRICS
from isnn.paper.tables import entry, table_of
from isnn.render.table import Table
from isnn.render.text import listed, number, signed
from isnn.stats.intervals import subgraphs_tested
from isnn.stats.verdicts import growth_needed

_CSV_COLUMNS = [
    *("dataset", "first_method", "second_method", "first_gamma", "second_gamma", "first_cross_validated", "first_n"),
    *("second_n", "difference", "ci_low", "ci_high", "holm_p", "holm_p_below_least_gain", "published_difference"),
    *("least_gain", "outcome", "reproduced", "first_experiment", "metric", "family", "label", "first_own_dataset"),
    *("second_own_dataset", "first_mean", "second_mean", "same_features"),
]
_CSV_HEADINGS = {
    "first_method": "first",
    "second_method": "second",
    "first_cross_validated": "cross_validated",
    "first_experiment": "experiment",
    "label": "comparison",
    "first_own_dataset": "first_dataset",
    "second_own_dataset": "second_dataset",
}
_SECOND_LOOK = "These runs were added after a first look at the scores, so their p-values are doubled."


def p_text(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def tests_csv(pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs[_CSV_COLUMNS].rename(columns=_CSV_HEADINGS)


def tests_table(studies: Studies, title: str, families: Sequence[Family]) -> Table:
    pairs = pairs_of(families)
    rows = [_row(pair, family) for family in families for pair in family.pairs.itertuples()]
    columns = ["group", "Comparison", "Lead", "95% interval", "p", "Outcome"]
    metrics = listed([METRICS[metric] for metric in dict.fromkeys(family.design.metric for family in families)])
    margins = listed([f"{margin:g}" for margin in dict.fromkeys(family.design.margin for family in families)], "or")
    return table_of(
        f"Paired tests: {title}",
        f"{metrics} on the test subgraphs, as the first method's score minus the second's. "
        "Each interval is for one comparison, "
        "and the p-values have Holm's correction within each group of rows. “Ahead” and “behind” are significant "
        f"differences of at least {margins}, and “no gain” rules out a lead of that size.",
        pd.DataFrame(rows, columns=columns).set_index("group"),
        tests_csv(pairs),
        [*studies.warnings_on(pairs["dataset"]), *_protocols(families)],
    )


def _protocols(families: Sequence[Family]) -> list[str]:
    """Say which protocol each design's runs had, and once only where several had the same."""
    titles: dict[str, list[str]] = {}
    for title in dict.fromkeys(family.design.title for family in families):
        own = [family for family in families if family.design.title == title]
        notes = protocol_of(stacked([family.scores for family in own]))
        if any(family.looks > 1 for family in own):
            notes.append(_SECOND_LOOK)
        if notes:
            titles.setdefault(" ".join(notes), []).append(f"“{title}”")
    return [f"Under {listed(own)}: {note}" if len(titles) > 1 else note for note, own in titles.items()]


def _row(pair: Any, family: Family) -> list[object]:
    group = f"{pair.first_dataset_label}. {pair.family}"
    means = f"{number(pair.first_mean)} against {number(pair.second_mean)}"
    features = "other node features" if pair.same_features is False else ""
    if pd.isna(pair.difference):
        return [group, pair.label, "", "no seed or fold in common", "", pair.outcome]
    lead = entry(signed(pair.difference), means, *_against_paper(pair), features, link=f"runs.html#{pair.anchor}")
    if pair.test is None:
        return [group, pair.label, lead, "too few runs", "", pair.outcome]
    interval = f"{signed(pair.ci_low)} to {signed(pair.ci_high)}"
    least_gain = f"least gain: {round(pair.least_gain, 4):g}" if pair.least_gain != family.design.margin else ""
    outcome = entry(pair.outcome, least_gain, _subgraphs_needed(pair, family))
    return [group, pair.label, lead, interval, p_text(pair.holm_p), outcome]


def _against_paper(pair: Any) -> list[str]:
    if pd.isna(pair.published_difference):
        return []
    answer = "ours is larger" if pair.difference > pair.published_difference else "ours is smaller"
    answers = {True: ", reproduced", False: f", and {answer}"}
    return [f"paper: {signed(pair.published_difference)}{answers.get(pair.reproduced, '')}"]


def _subgraphs_needed(pair: Any, family: Family) -> str:
    """Say how many it would take to show a gain that is still open, if it is as we find it."""
    if pair.outcome != "can't tell" or pair.difference < pair.least_gain or not pair.first_cross_validated:
        return ""
    growth = growth_needed(pair.test.estimate, family.count("can't tell") * family.looks)
    needed = subgraphs_tested(pair.first_samples) * growth
    return f"needs about {float(f'{needed:.2g}'):,.0f} subgraphs"
