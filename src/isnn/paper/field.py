"""The field's table: our runs under the protocol of SubGNN and GLASS, beside the published figures."""

import csv
from functools import cache
from pathlib import Path
from typing import NamedTuple

from isnn.io.console import counted
from isnn.paper.leaderboard import Leaderboard
from isnn.paper.outputs import FIELD
from isnn.paper.score_tables import CSV_COLUMNS, LEAK_NOTE, csv_row, data_notes
from isnn.paper.scores import Result, interval_text
from isnn.render.table import Entry, Table
from isnn.render.text import listed, number
from isnn.stats.intervals import Estimate

_COPIED_FROM = (
    "Tables 1 and 3 of GPEN's paper, as a third party transcribed them "
    "(YuliTshuva/color_classification, commit 6c92496)"
)
_SECOND_HAND_NOTE = (
    f"The published figures are means of 10 runs. All are second-hand, and were not checked against the papers: they "
    f"are from {_COPIED_FROM}. The same party elsewhere gives S2N 0.936 on density and 0.857 on coreness. The ISNN "
    "paper's own figure for PPI-BP is higher than these, and is left out, as we could not reproduce it."
)
_MORE_COLUMNS = ("test_subgraphs", "source", "second_hand")


class Published(NamedTuple):
    method: str
    authors: str
    scores: dict[str, float]
    """The test micro-F1 on each dataset."""


@cache
def published_rows() -> list[Published]:
    rows = []
    with Path(__file__).with_name("published_field.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            method, authors = row.pop("method"), row.pop("authors")
            rows.append(Published(method, authors, {dataset: float(score) for dataset, score in row.items()}))
    return rows


class FieldTable(Leaderboard):
    name = FIELD

    def published_on(self, dataset: str) -> dict[str, float]:
        """A user's folder takes on no figures, even if it has a known dataset's name."""
        if self.scores.plan.datasets[dataset].origin == "own":
            return {}
        return {row.method: row.scores[dataset] for row in published_rows() if dataset in row.scores}

    def test_subgraphs(self, dataset: str) -> int | None:
        records = (record for method in self.methods for record in self.results[dataset, method].records)
        return next((record.test.labels.shape[0] for record in records if record.test), None)

    def sentences(self) -> list[str]:
        found = []
        for subject in self.subjects:
            standings: dict[str, list[str]] = {}
            for dataset in self.datasets:
                if standing := self._standing(self.results[dataset, subject]):
                    standings.setdefault(standing, []).append(self.label(dataset))
            parts = [f"{standing} on {listed(datasets)}" for standing, datasets in standings.items()]
            if parts:
                name = self.scores.method_label(subject)
                found.append(f"Against the best published figure in this table, {name} is {'; '.join(parts)}.")
        return found

    def _standing(self, result: Result) -> str | None:
        published = self.published_on(result.cell.dataset)
        if not published or not result.records or result.uses_held_out_labels:
            return None
        best = max(published.values())
        if number(result.mean) == number(best):
            return "level"
        side = "ahead" if result.mean > best else "behind"
        low, high = result.interval or (0, 1)
        return f"{side} by less than its interval" if low <= best <= high else side

    def _score_table(self) -> Table:
        scores = self.scores
        rows: list[tuple[str, list[Entry]]] = [("Our runs", [])]
        rows += [(scores.method_label(name), list(map(self._entry, self.results_of(name)))) for name in self.methods]
        notes = data_notes(scores, self.datasets)
        if any(map(self.published_on, self.datasets)):
            rows += [("Published, and second-hand", []), *self._published_rows(), ("One test split", [])]
            rows += [("Subgraphs", [Entry(str(self.test_subgraphs(name) or "")) for name in self.datasets])]
            rows += [("Interval of the best published", list(map(self._interval_of_one_split, self.datasets)))]
            notes.append(_SECOND_HAND_NOTE)
        if any(result.uses_held_out_labels for result in self.results.values()):
            notes.append(LEAK_NOTE)
        return Table(
            FIELD,
            "The field's protocol",
            "Test micro-F1, as the mean over seeds, with a 95% interval that allows for the seeds and for the test "
            "subgraphs. A real dataset has SubGNN's split. On a synthetic one, each seed draws a half for training, a "
            "quarter for validation and a quarter for testing.",
            ["Method", *map(self.label, self.datasets)],
            rows,
            (*CSV_COLUMNS, *_MORE_COLUMNS),
            self._csv_rows(),
            notes,
        )

    def _entry(self, result: Result) -> Entry:
        if not result.records:
            return Entry(result.status, link=result.link)
        is_short = len(result.records) < self.scores.config.seeds
        seeds = counted(len(result.records), "seed") if is_short else ""
        notes = [interval_text(result), seeds, result.status if result.lost else ""]
        return Entry(number(result.mean), [note for note in notes if note], link=result.link)

    def _published_rows(self) -> list[tuple[str, list[Entry]]]:
        rows = []
        for row in published_rows():
            figures = [self.published_on(dataset).get(row.method) for dataset in self.datasets]
            entries = [Entry("" if figure is None else number(figure)) for figure in figures]
            rows.append((f"{row.method}, by {row.authors}", entries))
        return rows

    def _interval_of_one_split(self, dataset: str) -> Entry:
        """Return Wilson's interval for the best published figure, as if it were one run's share of right answers."""
        published, size = self.published_on(dataset), self.test_subgraphs(dataset)
        if not published or not size:
            return Entry("")
        best = max(published.values())
        ends = Estimate(best, best * (1 - best) / size, float("inf")).share_interval(size)
        return Entry("–".join(map(number, ends)))

    def _csv_rows(self) -> list[list[object]]:
        rows = [
            [*csv_row(result), self.test_subgraphs(result.cell.dataset), "our runs", False]
            for metric in self.scores.metrics(FIELD)
            for result in self.scores.of(FIELD, metric)
            if result.cell.jobs
        ]
        for row in published_rows():
            for dataset in filter(self.published_on, self.datasets):
                cells = {"dataset": dataset, "method": f"{row.method}, as published", "metric": "micro_f1", "n": 10}
                cells |= {"published": row.scores[dataset], "status": "published"}
                cells |= {"source": f"{row.authors}, from {_COPIED_FROM}", "second_hand": True}
                rows.append([cells.get(column) for column in (*CSV_COLUMNS, *_MORE_COLUMNS)])
        return rows
