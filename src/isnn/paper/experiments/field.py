"""The field's table: our runs under the protocol of SubGNN and GLASS, beside the published figures in field.csv."""

from pathlib import Path
from typing import Any

import pandas as pd

from isnn.io.console import counted
from isnn.paper.experiment import Section
from isnn.paper.experiments.benchmark import Benchmark
from isnn.paper.prose import interval_text
from isnn.paper.tables import SCORE_COLUMNS, entry, spread, table_of
from isnn.render.table import Entry, Table
from isnn.render.text import number
from isnn.stats.intervals import Estimate

_COPIED_FROM = {
    "gpen": "Tables 1 and 3 of GPEN's paper, as a third party transcribed them "
    "(YuliTshuva/color_classification, commit 6c92496)",
    "knot_state": "a third party's code, apparently ChenguangYang96UCR/knotState",
}
_SECOND_HAND_NOTE = (
    f"All published figures are second-hand, and were not checked against the papers. WLKS's are from "
    f"{_COPIED_FROM['knot_state']}. The others are means of 10 runs, from {_COPIED_FROM['gpen']}. The same party "
    "elsewhere gives S2N 0.936 on density and 0.857 on coreness. The ISNN paper's own figures are in its Table 2."
)
_WLKS_NOTE = (
    "On a synthetic dataset, WLKS's code uses the one split that is stored in its file, which tests a tenth of the "
    "subgraphs. So those figures can't be compared with the others, and don't count as the best published. Our WLKS "
    "has the settings that validation chose, which need not be its authors'. The project's docs/benchmark.md says how "
    "that accounts for the difference on PPI-BP."
)


class Field(Benchmark):
    title = "The field's protocol"
    marks_best = False
    figure_name = None
    tests_name = "tests_field"
    section = Section(60, "the-field", "Beside other papers' figures")
    html = """
        <p>Other papers don't cross-validate, so only these runs can stand beside their figures.</p>
        {{ show("field", folded=is_about_paper) }} {{ show("tests_field", folded=true) }}
    """
    summary = {}  # noqa: RUF012

    def published(self) -> pd.DataFrame:
        """Return each published micro-F1. A user's folder takes on none, even if it has a known dataset's name."""
        wide = pd.read_csv(Path(__file__).with_suffix(".csv")).reset_index(names="row")
        figures = wide.melt(["row", "method", "authors", "copied_from"], var_name="dataset", value_name="published")
        known = [name for name, dataset in self.study.plan.datasets.items() if dataset.origin != "own"]
        datasets = self.board.loc[self.board["dataset"].isin(known), ["dataset", "dataset_label", "column", "kind"]]
        figures = figures.dropna(subset="published").merge(datasets.drop_duplicates()).sort_values(["row", "column"])
        return figures.assign(same_split=(figures["method"] != "WLKS") | (figures["kind"] == "real"))

    def test_sizes(self) -> pd.Series:
        scored = self.board.query("n > 0").drop_duplicates("dataset").set_index("dataset")
        return scored["records"].map(lambda records: records[0].test.labels.shape[0]).astype("Int64")

    def csv(self) -> pd.DataFrame:
        ours, theirs = self.scores(), self.published()
        ours = ours.assign(test_subgraphs=ours["dataset"].map(self.test_sizes()), source="our runs")
        ours = ours.assign(second_hand=False, same_split=True)
        theirs = theirs.assign(
            method=theirs["method"] + ", as published",
            metric="micro_f1",
            n=theirs["copied_from"].map({"gpen": 10}).astype("Int64"),
            status="published",
            source=[f"{row.authors}, from {_COPIED_FROM[row.copied_from]}" for row in theirs.itertuples()],
            second_hand=True,
        )
        both = pd.concat([ours.astype(object), theirs.astype(object)])
        return both[[*SCORE_COLUMNS, "test_subgraphs", "source", "second_hand", "same_split"]]

    def table(self) -> Table:
        board, theirs = self.board, self.published()
        best = theirs.query("same_split").groupby(["dataset", "dataset_label"], as_index=False)["published"].max()
        best = best.join(self.test_sizes().rename("size"), on="dataset", how="inner").assign(group="One test split")
        entries = [
            board.assign(group="Our runs", entry=list(map(self._entry, board.itertuples()))),
            theirs.assign(
                group="Published, and second-hand",
                label=theirs["method"] + ", by " + theirs["authors"],
                entry=[
                    entry(number(row.published), "" if row.same_split else "another split")
                    for row in theirs.itertuples()
                ],
            ),
            best.assign(method="", label="Subgraphs", entry=best["size"].map(str)),
            best.assign(
                method="", label="Interval of the best published", entry=list(map(_one_run, best.itertuples()))
            ),
        ]
        return table_of(
            self.heading,
            "Test micro-F1, as the mean over seeds, with a 95% interval that allows for the seeds and for the test "
            "subgraphs. A real dataset has SubGNN's split. On a synthetic one, each seed draws a half for training, a "
            "quarter for validation and a quarter for testing.",
            spread(pd.concat(entries), ["group", "method", "label"], ["dataset", "dataset_label"], "Method"),
            self.csv(),
            self.notes(board) + ([] if theirs.empty else [_SECOND_HAND_NOTE, _WLKS_NOTE]),
        )

    def _entry(self, row: Any) -> Entry:
        if not row.n:
            return entry(row.status, link=row.link)
        fewer = counted(row.n, "seed") if row.n < self.study.config.seeds else ""
        lost = row.status if row.status != "ok" else ""
        return entry(number(row.mean), interval_text(row), fewer, lost, link=row.link)


def _one_run(best: Any) -> str:
    """Return Wilson's interval for a published figure, as if it were one run's share of right answers."""
    estimate = Estimate(best.published, best.published * (1 - best.published) / best.size, float("inf"))
    return "–".join(map(number, estimate.share_interval(best.size)))
