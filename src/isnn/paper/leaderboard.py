"""The leaderboard: every method on every dataset, with mean ranks, times, and one method's tests against the others."""

import statistics
from functools import cached_property

import numpy as np

from isnn.io.console import counted
from isnn.methods.registry import catalog
from isnn.paper.comparisons import Comparison, Family, family_of
from isnn.paper.designs import Design
from isnn.paper.hardware import UsualHardware
from isnn.paper.outputs import LEADERBOARD
from isnn.paper.score_tables import BEST_NOTE, CSV_COLUMNS, LEAK_NOTE, csv_row, data_notes, is_best
from isnn.paper.scores import Result, Scores
from isnn.paper.tables import TEST_COLUMNS, p_text, test_csv_row
from isnn.render.table import Entry, Table
from isnn.render.text import listed, number, signed
from isnn.stats.intervals import LEVEL

REAL, SYNTHETIC = "real", "synthetic"
_SECONDS_NOTE = (
    "The seconds are the processor time of one fold on each dataset, added up, without tuning and without "
    "pretraining node features."
)
_FEWER_FOLDS_NOTE = (
    "A mean over fewer folds can't be read against the others, as folds differ in how hard they are. "
    "The ranks and the bold compare two methods on the folds that both ran."
)


class Leaderboard:
    name = LEADERBOARD

    def __init__(self, scores: Scores) -> None:
        self.scores = scores
        self.results = {(one.cell.dataset, one.cell.method): one for one in scores.of(self.name) if one.cell.jobs}
        self.hardware = UsualHardware([record for result in self.results.values() for record in result.records])
        datasets = dict.fromkeys(dataset for dataset, _ in self.results)
        self.datasets = sorted(datasets, key=lambda dataset: self.kind_of(dataset) == SYNTHETIC)

    def kind_of(self, dataset: str) -> str:
        return SYNTHETIC if self.scores.plan.datasets[dataset].is_synthetic else REAL

    def datasets_of(self, kind: str) -> list[str]:
        return [dataset for dataset in self.datasets if self.kind_of(dataset) == kind]

    @cached_property
    def methods(self) -> list[str]:
        """The best mean rank comes first."""
        names = dict.fromkeys(method for _, method in self.results)
        return sorted(names, key=lambda name: self.ranks.get(name, np.inf))

    @cached_property
    def ranks_by_kind(self) -> dict[str, dict[str, float]]:
        """Real and synthetic datasets are ranked apart, and the real ones come first."""
        kinds = dict.fromkeys(map(self.kind_of, self.datasets))
        return {kind: self._mean_ranks(self.datasets_of(kind)) for kind in kinds}

    @property
    def ranks(self) -> dict[str, float]:
        """The mean ranks on the real datasets or, if there are none, on the synthetic ones."""
        return next(iter(self.ranks_by_kind.values()), {})

    def _mean_ranks(self, datasets: list[str]) -> dict[str, float]:
        """Only a method with a score on each of them is ranked."""
        ranked = []
        for method in dict.fromkeys(method for _, method in self.results):
            results = [self.results[dataset, method] for dataset in datasets]
            if all(result.records and not result.uses_held_out_labels for result in results):
                ranked.append(method)
        return {
            method: statistics.fmean(self._rank(method, ranked, dataset) for dataset in datasets) for method in ranked
        }

    def _rank(self, method: str, ranked: list[str], dataset: str) -> float:
        """Scores that print alike share their ranks."""
        own = self.results[dataset, method]
        leads = [own.lead_over(self.results[dataset, rival]) for rival in ranked if rival != method]
        return 1 + sum(lead < 0 for lead in leads) + leads.count(0) / 2

    def gap_to_best(self, result: Result) -> float:
        """Return the greatest lead that a method has over this result on its dataset."""
        rivals = (self.results[result.cell.dataset, method] for method in self.methods)
        return max(rival.lead_over(result) for rival in rivals)

    def results_of(self, method: str) -> list[Result]:
        return [self.results[dataset, method] for dataset in self.datasets]

    def seconds_of(self, result: Result) -> float | None:
        """Return the mean processor time of a fold. A record with none gives its time on the clock."""
        times = [record.cpu_seconds or record.seconds for record in self.hardware.own(result.records)]
        return statistics.fmean(times) if times else None

    def total_seconds(self, method: str) -> float | None:
        times = [self.seconds_of(one) for one in self.results_of(method)]
        return None if None in times else sum(filter(None, times))

    @property
    def has_times(self) -> bool:
        """Whether any method ran on the same hardware throughout."""
        return any(self.total_seconds(method) is not None for method in self.methods)

    def label(self, dataset: str) -> str:
        return self.scores.plan.datasets[dataset].label

    @cached_property
    def subjects(self) -> list[str]:
        """The methods that the user added or, with none, `auto`. They are never chosen by their scores."""
        added = [name for name in self.methods if name not in catalog()]
        return added or [name for name in self.methods if name == "auto"]

    @cached_property
    def families(self) -> dict[tuple[str, str], Family]:
        """Holm's correction is over one subject's rivals on one dataset."""
        return {
            (subject, dataset): family_of(self.scores, Design("", [self.name], pairs), [dataset])
            for subject in self.subjects
            for pairs in [[(subject, rival) for rival in self.methods if rival != subject]]
            for dataset in self.datasets
        }

    def sentences(self) -> list[str]:
        name, found = self.scores.method_label, []
        for kind, ranks in self.ranks_by_kind.items():
            if len(ranks) > 1:
                first, second = (f"{name(one)} ({ranks[one]:.1f})" for one in sorted(ranks, key=ranks.__getitem__)[:2])
                datasets = counted(len(self.datasets_of(kind)), f"{kind} dataset")
                found.append(
                    f"By mean rank among {len(ranks)} methods on {datasets}, {first} comes first and {second} second."
                )
        for subject in self.subjects:
            tested = [
                one for dataset in self.datasets for one in self.families[subject, dataset].comparisons if one.test
            ]
            ahead, behind = (sum(_is_clear(one) and sign * one.difference > 0 for one in tested) for sign in (1, -1))
            if tested:
                found.append(
                    f"Of {len(tested)} paired tests against another method on one dataset, {name(subject)} is "
                    f"significantly ahead in {ahead} and behind in {behind or 'none'}."
                )
        return found

    def advice(self) -> str | None:
        """Say which method to use and how clear its lead is, if the one that was tested ranks first."""
        if len(self.ranks) < 2 or self.subjects != self.methods[:1]:
            return None
        best, runner_up = self.methods[:2]
        name = self.scores.method_label
        real = self.datasets_of(REAL)
        comparisons = (comparison for dataset in real for comparison in self.families[best, dataset].comparisons)
        against = (comparison for comparison in comparisons if comparison.second.cell.method == runner_up)
        clear = sum(_is_clear(comparison) and comparison.difference > 0 for comparison in against)
        text = f"{name(best)}, which ranks first of {len(self.ranks)} on"
        if not real:
            return f"{text} {counted(len(self.datasets), 'dataset')}. None of them is real data."
        return (
            f"{text} {counted(len(real), 'real dataset')}. "
            f"Its lead over {name(runner_up)} is significant on {clear or 'none'} of them."
        )

    def tables(self) -> list[Table]:
        return [self._score_table(), self._test_table()]

    def _score_table(self) -> Table:
        scores, shown = self.scores, list(self.results.values())
        rows = []
        for method in self.methods:
            totals = [Entry(f"{own[method]:.1f}" if method in own else "") for own in self.ranks_by_kind.values()]
            if self.has_times:
                seconds = self.total_seconds(method)
                totals.append(Entry("" if seconds is None else f"{seconds:,.1f}"))
            rows.append(
                (scores.method_label(method), [*(self._entry(one) for one in self.results_of(method)), *totals])
            )
        notes = [*data_notes(scores, self.datasets), BEST_NOTE]
        if any(self._has_fewer_folds(result) for result in shown):
            notes.append(_FEWER_FOLDS_NOTE)
        columns = ["Method", *map(self.label, self.datasets), *(f"Rank, {kind}" for kind in self.ranks_by_kind)]
        if self.has_times:
            notes += [_SECONDS_NOTE, *self.hardware.notes]
            columns.append("Seconds")
        return Table(
            LEADERBOARD,
            "The benchmark",
            f"Test micro-F1, as the mean ± the sample standard deviation over {scores.config.folds} folds that all "
            "methods share. Real and synthetic datasets have mean ranks of their own.",
            columns,
            rows,
            (*CSV_COLUMNS, "mean_rank", "seconds_per_fold", "kind"),
            [
                [*csv_row(one), self._rank_beside(one), self.seconds_of(one), self.kind_of(one.cell.dataset)]
                for metric in scores.metrics(LEADERBOARD)
                for one in scores.of(LEADERBOARD, metric)
                if one.cell.jobs
            ],
            notes + [LEAK_NOTE] * any(one.uses_held_out_labels for one in shown),
        )

    def _rank_beside(self, result: Result) -> float | None:
        """Return the method's mean rank on the datasets of this one's kind."""
        ranks = self.ranks_by_kind[self.kind_of(result.cell.dataset)]
        return ranks.get(result.cell.method) if result.metric == "micro_f1" else None

    def _has_fewer_folds(self, result: Result) -> bool:
        return 0 < len(result.records) < self.scores.config.folds

    def _entry(self, result: Result) -> Entry:
        if not result.records:
            return Entry(result.status, link=result.link)
        notes = [] if result.sd is None else [f"± {number(result.sd)}"]
        if self._has_fewer_folds(result):
            notes += [counted(len(result.records), "fold"), *[result.status] * bool(result.lost)]
        return Entry(number(result.mean), notes, is_best(result, list(self.results.values())), result.link)

    def _test_table(self) -> Table:
        name = self.scores.method_label
        rows: list[tuple[str, list[Entry]]] = []
        for subject in self.subjects:
            found = {
                (dataset, one.second.cell.method): one
                for dataset in self.datasets
                for one in self.families[subject, dataset].comparisons
            }
            rivals = [rival for rival in self.methods if any((dataset, rival) in found for dataset in self.datasets)]
            rows += [(f"The lead of {name(subject)}", [])] if rivals and self.subjects[1:] else []
            rows += [(name(one), [_test_entry(found.get((own, one))) for own in self.datasets]) for one in rivals]
        return Table(
            f"tests_{self.name}",
            f"Paired tests: {listed([name(one) for one in self.subjects]) or 'a method'} against each other method",
            "The lead in test micro-F1, on the folds or seeds that both methods ran. The tests have Nadeau and "
            "Bengio's correction where training sets overlap, and Holm's within each dataset. A difference with "
            f"p < {LEVEL} is in bold.",
            ["Against", *map(self.label, self.datasets)],
            rows,
            TEST_COLUMNS,
            [test_csv_row(one) for family in self.families.values() for one in family.comparisons],
            data_notes(self.scores, self.datasets),
        )


def _is_clear(one: Comparison) -> bool:
    return one.test is not None and one.test.p_zero < LEVEL


def _test_entry(one: Comparison | None) -> Entry:
    if one is None:
        return Entry("")
    p = "too few runs" if one.test is None else f"p {'' if one.test.p_zero < 0.001 else '= '}{p_text(one.test.p_zero)}"
    return Entry(signed(one.difference), [p], _is_clear(one), one.link)
